use fastrand::Rng;
use polysem_concepts::{BinaryCsrMatrix, DescentOptions, Error, LatticeDescent};

use super::naive;

#[test]
fn cover_object_returns_concepts_with_their_uncovered_weight() {
    let mut rng = Rng::with_seed(1);
    // In the last shape, an object has more than `MAX_ATTRIBUTES` attributes.
    for shape in [[30, 20], [200, 70], [12, 900]] {
        let context = naive::generate_context(&mut rng, shape, 0.5);
        let mut weights: Vec<f32> = (0..shape[1]).map(|_| f32::from(rng.u8(1..9))).collect();
        let options = DescentOptions { min_other_objects: 2, min_intent: 4, max_concepts: 5 };
        let cover = LatticeDescent::new(&context)
            .cover_object(3, |attribute| weights[attribute as usize], &options)
            .unwrap();
        assert!((1..=5).contains(&cover.len()));

        let mut searched_attributes = context.crosses().row(3).to_vec();
        searched_attributes.sort_by(|&a, &b| weights[b as usize].total_cmp(&weights[a as usize]));
        searched_attributes.truncate(LatticeDescent::MAX_ATTRIBUTES);
        for step in cover.iter() {
            let [extent, intent] = naive::to_lists(step.concept);
            assert_eq!(extent, naive::derive_extent(&context, &intent));
            assert_eq!(intent, naive::derive_intent(&context, &extent));
            assert!(extent.contains(&3) && extent.len() >= 3 && intent.len() >= 4);
            let mut expected_gain = 0.0;
            for &attribute in
                intent.iter().filter(|attribute| searched_attributes.contains(attribute))
            {
                expected_gain += f64::from(std::mem::take(&mut weights[attribute as usize]));
            }
            assert_eq!(step.gain, expected_gain);
        }
    }
}

#[test]
fn cover_object_rejects_invalid_arguments() {
    let context = naive::build_context(vec![vec![0, 1], vec![1]], 2);
    let descent = LatticeDescent::new(&context);
    let options = DescentOptions::default();
    assert!(descent.cover_object(0, |_| 1.0, &options).unwrap().is_empty());
    let error = descent.cover_object(2, |_| 1.0, &options).unwrap_err();
    assert_eq!(error.to_string(), "`object` must be less than 2, got 2");
    let error = descent.cover_object(1, |_| f32::NAN, &options).unwrap_err();
    assert!(matches!(error, Error::InvalidEntry { index, .. } if index == [1]));
    let error =
        descent.cover_object(0, |_| 1.0, &DescentOptions { min_intent: 0, ..options }).unwrap_err();
    assert!(matches!(error, Error::InvalidParameter { name: "min_intent", .. }));
    let error =
        LatticeDescent::from_matrices(context.crosses(), &BinaryCsrMatrix::from_rows([[0]], 2))
            .unwrap_err();
    assert!(matches!(error, Error::DimensionMismatch { expected: 2, actual: 1, .. }));
}
