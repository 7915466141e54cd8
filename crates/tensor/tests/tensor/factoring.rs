//! Decompositions of tensors of any order, against their dense reconstructions.

use ndarray::{ArrayD, Dimension};
use polysem_tensor::{
    DecompositionFit, Error, FactorMethod, FactorOptions, Progress, Result, Tensor, TensorBuilder,
    TensorDecomposition, TensorWeight,
};
use serde_json::json;

fn fit_cp(tensor: &Tensor, rank: usize, options: &FactorOptions) -> Result<TensorDecomposition> {
    tensor.factor(&FactorOptions { rank: vec![rank], ..options.clone() }, &Progress::default())
}

fn fit_tucker(tensor: &Tensor, rank: &[usize]) -> Result<TensorDecomposition> {
    let options = FactorOptions {
        method: FactorMethod::Tucker,
        rank: rank.to_vec(),
        weight: Some(TensorWeight::Count),
        top: 1,
        ..FactorOptions::default()
    };
    tensor.factor(&options, &Progress::default())
}

fn get_log_likelihood(cp: &TensorDecomposition) -> f64 {
    let DecompositionFit::Cp { log_likelihood, .. } = cp.fit else { panic!("expected CP: {cp:?}") };
    log_likelihood
}

fn generate_tensor(
    order: usize,
    word_count: u32,
    entry_count: usize,
    rng: &mut fastrand::Rng,
) -> Tensor {
    let mut builder = TensorBuilder::new((0..order).map(|mode| format!("m{mode}")));
    for _ in 0..entry_count {
        let entry: Vec<String> = (0..order).map(|_| rng.u32(..word_count).to_string()).collect();
        builder
            .add(&Vec::from_iter(entry.iter().map(String::as_str)), rng.u8(1..5).into())
            .unwrap();
    }
    builder.finish().unwrap()
}

fn to_dense(tensor: &Tensor) -> ArrayD<f64> {
    let mut dense = ArrayD::zeros(Vec::from_iter(tensor.shape().iter().map(|&n| n as usize)));
    for (entry, &weight) in tensor.weights().iter().enumerate() {
        let index = (0..tensor.order()).map(|mode| tensor.coordinates(mode)[entry] as usize);
        dense[&Vec::from_iter(index)[..]] = weight;
    }
    dense
}

#[test]
fn cp_log_likelihood_matches_the_dense_reconstruction() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..30 {
        let tensor = generate_tensor(rng.usize(1..5), 4, 30, &mut rng);
        let rank = rng.usize(1..20);
        let options = FactorOptions { starts: Some(1), ..FactorOptions::default() };
        let cp = fit_cp(&tensor, rank, &options).unwrap();
        let mut likelihood = 0.0;
        for (index, &count) in to_dense(&tensor).indexed_iter() {
            let compute_term = |r: usize| {
                let values =
                    cp.factors.iter().zip(index.slice()).map(|(f, &i)| f64::from(f[[i, r]]));
                cp.core[r] * values.product::<f64>()
            };
            let modelled: f64 = (0..rank).map(compute_term).sum();
            likelihood += count * modelled.ln() - modelled;
        }
        assert!((likelihood - get_log_likelihood(&cp)).abs() < 1e-2, "{likelihood} {cp:?}");
    }
}

#[test]
fn tucker_at_full_rank_reconstructs_the_tensor() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..30 {
        let tensor = generate_tensor(rng.usize(1..5), 4, rng.usize(1..30), &mut rng);
        let tucker = fit_tucker(&tensor, &[4]).unwrap();
        for (index, count) in to_dense(&tensor).indexed_iter() {
            let terms = tucker.core.indexed_iter().map(|(core_index, core_value)| {
                let get_factor_value =
                    |mode: usize| f64::from(tucker.factors[mode][[index[mode], core_index[mode]]]);
                core_value * (0..tensor.order()).map(get_factor_value).product::<f64>()
            });
            assert!((terms.sum::<f64>() - count).abs() < 1e-3);
        }
    }
}

#[test]
fn factor_is_independent_of_thread_count() {
    let tensor = generate_tensor(3, 700, 5000, &mut fastrand::Rng::with_seed(3));
    let options = FactorOptions { iterations: 5, starts: Some(2), ..FactorOptions::default() };
    let [one, three] = [1, 3].map(|thread_count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        let results =
            pool.install(|| [fit_cp(&tensor, 5, &options), fit_tucker(&tensor, &[3, 4, 5])]);
        results.map(Result::unwrap).map(|result| (result.fit, result.core, result.factors))
    });
    assert_eq!(one, three);
}

#[test]
fn factor_fits_a_single_entry_at_any_valid_rank() {
    let options = FactorOptions::default();
    let tensor = Tensor::from_triples([(["otter", "eat", "eel"], 3.0)]).unwrap();
    for rank in [1, 2, 100] {
        let cp = fit_cp(&tensor, rank, &options).unwrap();
        assert!((cp.core.sum() - 3.0).abs() < 1e-4 && cp.fit.explained() == 1.0);
        let tucker = fit_tucker(&tensor, &[rank]).unwrap();
        assert!(tucker.core.len() == 1 && (tucker.core.sum() - 3.0).abs() < 1e-4);
    }
    for rank in [0, 2049, usize::MAX] {
        for result in [fit_cp(&tensor, rank, &options), fit_tucker(&tensor, &[rank])] {
            assert!(matches!(result, Err(Error::InvalidParameter { name: "rank", .. })));
        }
    }
}

#[test]
fn cp_with_extreme_weights_returns_distributions_or_an_error() {
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..300 {
        let order = rng.choice([3, 6, 12, 32]).unwrap();
        let mut builder = TensorBuilder::new((0..order).map(|mode| format!("m{mode}")));
        for _ in 0..rng.usize(1..8) {
            let entry = Vec::from_iter((0..order).map(|_| rng.choice(["a", "b", "c"]).unwrap()));
            builder.add(&entry, rng.choice([1e-100, 1e-9, 1.0, 1e6, 1e120]).unwrap()).unwrap();
        }
        let options = FactorOptions { starts: Some(1), ..FactorOptions::default() };
        match fit_cp(&builder.finish().unwrap(), rng.usize(1..6), &options) {
            Ok(cp) => {
                let mut sums = cp.factors.iter().flat_map(|f| f.sum_axis(ndarray::Axis(0)));
                assert!(sums.all(|sum| (sum - 1.0).abs() < 1e-3), "{cp:?}");
                assert!(
                    get_log_likelihood(&cp).is_finite()
                        && (0.0..=1.0).contains(&cp.fit.explained())
                );
            }
            Err(error) => assert!(order > 3 && error.to_string().contains("too uneven")),
        }
    }
}

#[test]
fn tucker_components_are_the_largest_core_entries() {
    let triples = [(["otter", "eat", "eel"], 4.0), (["heron", "eat", "newt"], 3.0)];
    let tucker = fit_tucker(&Tensor::from_triples(triples).unwrap(), &[2]);
    let actual = tucker.unwrap().components.into_iter().map(|component| {
        let words = Vec::from_iter(component.words.iter().map(|words| words[0].0));
        format!("{:.2} {words:?}", component.share)
    });
    assert!(actual.eq(["0.64 [0, 0, 0]", "0.36 [1, 0, 1]"]));
}

#[test]
fn decomposition_serializes_its_summary_and_its_factors() {
    let tensor = Tensor::from_triples([("otter", "eat", "eel", 2)]).unwrap();
    let tucker = fit_tucker(&tensor, &[1]).unwrap();
    let fit = r#"{"method":"tucker","weight":"count","rank":[1,1,1],"explained":1.0"#;
    let components = r#""components":[{"share":1.0,"subject":[["otter",1.0]],"verb":[["eat",1.0]],"object":[["eel",1.0]]}]"#;
    assert_eq!(serde_json::to_string(&tucker).unwrap(), format!("{fit},{components}}}"));
    let actual = json!(tucker.with_factors());
    assert_eq!(actual["core"], json!([2.0]));
    assert_eq!(actual["words"], json!([["otter"], ["eat"], ["eel"]]));
    assert_eq!(actual["factors"], json!([[[1.0]], [[1.0]], [[1.0]]]));
}

#[test]
fn factor_names_the_invalid_option() {
    let tensor = Tensor::from_triples([["otter", "eat", "eel"]]).unwrap();
    for (expected_name, value) in
        [("starts", json!(0)), ("iterations", json!(0)), ("rank", json!([1, 2]))]
    {
        let options = serde_json::from_value(json!({expected_name: value})).unwrap();
        let result = tensor.factor(&options, &Progress::default());
        assert!(
            matches!(result, Err(Error::InvalidParameter { name, .. }) if name == expected_name)
        );
    }
    let result = fit_tucker(&tensor, &[1, 2]);
    assert!(matches!(result, Err(Error::DimensionMismatch { expected: 3, actual: 2, .. })));
}
