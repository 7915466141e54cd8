//! Tensors and their matrices, against a dense array.

use ndarray::{Array2, Array3};
use polysem_tensor::{Error, Mode, Tensor, TensorBuilder, TensorWeight};

const WORDS: [&str; 6] = ["otter", "fish", "duck", "eat", "bank", "eel/verb"];

fn generate_triples(rng: &mut fastrand::Rng) -> Vec<([&'static str; 3], f64)> {
    let length = rng.usize(1..25);
    let mut generate_triple =
        || ([(); 3].map(|()| rng.choice(WORDS).unwrap()), f64::from(rng.u8(1..9)) / 2.0);
    (0..length).map(|_| generate_triple()).collect()
}

#[test]
fn unfold_uses_kolda_bader_column_order() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let triples = generate_triples(&mut rng);
        let tensor = Tensor::from_triples(triples.iter().copied()).unwrap();
        let mut dense = Array3::<f64>::zeros(Mode::ALL.map(|mode| tensor.words(mode).len()));
        for (triple, weight) in &triples {
            let get_index =
                |mode: Mode| tensor.words(mode).position(triple[mode as usize]).unwrap();
            dense[Mode::ALL.map(|mode| get_index(mode) as usize)] += weight;
        }
        for (mode, axes) in Mode::ALL.into_iter().zip([[0, 2, 1], [1, 2, 0], [2, 1, 0]]) {
            let unfolding = tensor.unfold(mode).unwrap();
            let mut full = Array2::zeros((
                tensor.words(mode).len(),
                unfolding.full_column_count().unwrap() as usize,
            ));
            for (row, column, weight) in unfolding.matrix().csr().entries() {
                full[[row as usize, unfolding.compute_column_position(column).unwrap() as usize]] =
                    weight;
            }
            assert!(full.iter().eq(dense.view().permuted_axes(axes)));

            let refolded = unfolding.refold().unwrap();
            assert_eq!(refolded.to_triples().unwrap(), tensor.to_triples().unwrap());
            assert_eq!(refolded.weights(), tensor.weights());
            let encoded = unfolding
                .matrix()
                .to_dense()
                .dot(&unfolding.compute_encoding_matrix().unwrap().to_dense());
            assert_eq!(encoded, tensor.compute_direct_sum(mode).unwrap().to_dense());
        }
    }
}

#[test]
fn to_model_without_a_mode_sums_every_pair_of_roles() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..200 {
        let triples = generate_triples(&mut rng);
        let model = Tensor::from_triples(triples.iter().copied()).unwrap().to_model(None).unwrap();
        let counts = model.counts().unwrap();
        for (context, name) in (0..).zip(model.words().iter()) {
            let roles: Vec<_> = (0..3)
                .filter(|&role| triples.iter().any(|(triple, _)| triple[role] == name))
                .collect();
            let columns = model.find_word_contexts(context);
            assert_eq!(columns.len(), roles.len());
            for (&role, &column) in roles.iter().zip(&columns) {
                if roles.len() > 1 {
                    assert_eq!(model.contexts()[column], Mode::ALL[role].format_label(name));
                }
                for (row, word) in (0..).zip(model.words().iter()) {
                    let count_occurrences = |triple: &[&str; 3]| {
                        (0..3)
                            .filter(|&other_role| other_role != role && triple[other_role] == word)
                            .count()
                    };
                    let with_context = triples.iter().filter(|(triple, _)| triple[role] == name);
                    let expected: f64 = with_context
                        .map(|(triple, weight)| count_occurrences(triple) as f64 * weight)
                        .sum();
                    assert_eq!(counts.csr().get(row, column), expected);
                }
            }
        }
    }
}

#[test]
fn unfold_gives_distinct_labels_to_words_with_spaces() {
    let triples = [(["otter", "swim in", "river"], 1.0), (["otter", "swim", "in river"], 1.0)];
    let unfolding = Tensor::from_triples(triples).unwrap().unfold(Mode::Subject).unwrap();
    assert!(unfolding.matrix().column_labels().iter().eq(["swim in | river", "swim | in river"]));
}

#[test]
fn from_triples_rejects_invalid_and_all_zero_weights() {
    let build = |weight| Tensor::from_triples([(["otter", "eat", "eel"], weight)]);
    for weight in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(build(weight), Err(Error::InvalidEntry { .. })));
    }
    assert!(matches!(build(0.0), Err(Error::Empty(_))));
}

#[test]
fn from_triples_normalizes_words_to_nfc() {
    let spellings = ["café", "cafe\u{301}"].map(|word| (["otter", "visit", word], 1.0));
    assert_eq!(
        Tensor::from_triples(spellings).unwrap().get(&["Otter", "visit", "café"]).unwrap(),
        2.0
    );
}

#[test]
fn finish_rejects_duplicate_mode_names() {
    let mut builder = TensorBuilder::new(["animal", "animal"]);
    builder.add(&["otter", "eel"], 1.0).unwrap();
    assert_eq!(
        builder.finish().unwrap_err().to_string(),
        "`modes` must be distinct, got \"animal\" twice"
    );
}

#[test]
fn weigh_reports_the_reason_for_an_empty_result() {
    let tensor = Tensor::from_triples([(["otter", "eat", "eel"], 3.0)]).unwrap();
    let get_message = |weight, min_count| tensor.weigh(weight, min_count).unwrap_err().to_string();
    assert_eq!(get_message(TensorWeight::Count, 4.0), "every count is below `min_count` 4");
    assert_eq!(
        get_message(TensorWeight::Ppmi, 0.0),
        "no remaining entry has a positive ppmi weight"
    );
}

#[test]
fn refold_uses_and_validates_replaced_weights() {
    let unfolding =
        Tensor::from_triples([(["otter", "eat", "eel"], 3.0)]).unwrap().unfold(Mode::Verb).unwrap();
    let refold_with_weight = |weight| {
        let csr = polysem_matrix::CsrMatrix::from_triplets([1, 1], vec![(0, 0, weight)])?;
        unfolding.clone().with_csr(csr)?.refold()
    };
    assert_eq!(refold_with_weight(0.5).unwrap().weights(), [0.5]);
    assert!(matches!(refold_with_weight(-0.5), Err(Error::InvalidEntry { .. })));
}

#[test]
fn from_triples_accepts_arrays_and_tuples_with_optional_weights() {
    let words = ["otter", "eat", "eel"];
    let owned_words = words.map(String::from);
    let counts = std::collections::BTreeMap::from([(owned_words.clone(), 2usize)]);
    let tensors = [
        Tensor::from_triples([words; 2]),
        Tensor::from_triples([&owned_words; 2]),
        Tensor::from_triples([("otter", "eat", "eel"); 2]),
        Tensor::from_triples([("otter".to_owned(), "eat", "eel", 2)]),
        Tensor::from_triples([(("otter", "eat", "eel"), 2f32)]),
        Tensor::from_triples(&counts),
        Tensor::from_triples(counts),
    ];
    for tensor in tensors {
        assert_eq!(tensor.unwrap().get(&words).unwrap(), 2.0);
    }
}

#[test]
fn from_triples_reports_the_index_of_an_invalid_weight() {
    let result = Tensor::from_triples([1, 0, -1].map(|count| ("otter", "eat", "eel", count)));
    assert!(matches!(result, Err(Error::InvalidEntry { index, .. }) if index == [2]));
    assert!(matches!(Tensor::from_triples([[""; 3]; 0]), Err(Error::Empty(_))));
}
