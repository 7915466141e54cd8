//! Compares a real model with the values that `record_reference.py` took from PyTorch.

use polysem_io::Progress;
use polysem_transformer::MaskedLanguageModel;
use serde::Deserialize;

/// The largest error of a logit, relative to the best logit.
const RELATIVE_TOLERANCE: f32 = 0.003;

#[derive(Deserialize)]
struct ReferenceCase {
    model: String,
    text: String,
    token_ids: Vec<u32>,
    target: (usize, usize),
    /// The best token ids with their logits, in descending order.
    unmasked: Vec<(usize, f32)>,
    masked: Vec<(usize, f32)>,
}

fn assert_top_logits(mut logits: Vec<f32>, expected_top: &[(usize, f32)]) {
    let tolerance = RELATIVE_TOLERANCE * expected_top[0].1.abs();
    for &(token_id, expected) in expected_top {
        let actual = std::mem::replace(&mut logits[token_id], f32::NEG_INFINITY);
        assert!((actual - expected).abs() < tolerance, "{actual} != {expected}");
    }
    // No other token ranks above the recorded ones.
    let (_, lowest_logit) = expected_top.last().unwrap();
    assert!(logits.iter().all(|&logit| logit < lowest_logit + tolerance));
}

/// `POLYSEM_TRANSFORMER_REFERENCE` may name a file that was recorded for another model.
#[test]
#[ignore = "downloads DistilBERT (268 MB)"]
fn real_model_matches_pytorch() {
    let reference = match std::env::var_os("POLYSEM_TRANSFORMER_REFERENCE") {
        Some(path) => std::fs::read_to_string(path).unwrap(),
        None => include_str!("reference.jsonl").to_owned(),
    };
    let cases: Vec<ReferenceCase> =
        reference.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let progress = Progress::default();
    let model = MaskedLanguageModel::open(&cases[0].model, &progress).unwrap();
    for case in cases {
        assert_eq!(model.tokenize(&case.text).unwrap(), case.token_ids, "{}", case.text);
        let (start, end) = case.target;
        let logits = model.compute_logits(&case.token_ids, start..end).unwrap();
        assert_top_logits(logits.unmasked, &case.unmasked);
        assert_top_logits(logits.masked, &case.masked);
    }

    let occurrences =
        [("He plays bass in a jazz band.", 9..13), ("We fished for bass in the lake.", 14..18)];
    let predictions = model.predict_substitutes("bass", &occurrences, &progress).unwrap();
    for (prediction, expected) in predictions.iter().zip(["guitar", "fish"]) {
        let labels: Vec<&str> = prediction.substitutes[..20]
            .iter()
            .map(|substitute| &*model.substitute_labels()[substitute.id as usize])
            .collect();
        assert!(labels.contains(&expected), "expected {expected:?} in {labels:?}");
    }
}
