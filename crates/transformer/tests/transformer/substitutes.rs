//! Tokenization, windows and the cleaning of substitutes.

use std::fs;
use std::ops::Range;

use polysem_io::Progress;
use polysem_transformer::{MaskedLanguageModel, Prediction};

use crate::fixture::{Fixture, HIDDEN_SIZE, VOCABULARY, find_token_ids};

const WORD_EMBEDDINGS: &str = "bert.embeddings.word_embeddings.weight";

fn predict_one(model: &MaskedLanguageModel, text: &str, span: Range<usize>) -> Prediction {
    model.predict_substitutes("bank", &[(text, span)], &Progress::default()).unwrap().remove(0)
}

fn collect_labels<'a>(model: &'a MaskedLanguageModel, prediction: &Prediction) -> Vec<&'a str> {
    let labels = model.substitute_labels();
    prediction.substitutes.iter().map(|substitute| &*labels[substitute.id as usize]).collect()
}

fn find_embedding_range(token: &str) -> Range<usize> {
    let start = find_token_ids(token)[0] as usize * HIDDEN_SIZE;
    start..start + HIDDEN_SIZE
}

#[test]
fn tokenize_treats_special_tokens_as_text() {
    let model = Fixture::create_bert().open().unwrap();
    let expected = find_token_ids("[CLS] [ mask ] the ##side [ sep ] [UNK] 川 банк [SEP]");
    assert_eq!(model.tokenize("[MASK] Théside [SEP] 山川 БАНК").unwrap(), expected);
}

#[test]
fn tokenize_keeps_case_for_cased_vocabulary() {
    let model = Fixture::create_bert().open_modified(|path| {
        fs::write(path.join("tokenizer_config.json"), r#"{"do_lower_case": false}"#).unwrap();
    });
    assert_eq!(model.unwrap().tokenize("River").unwrap(), find_token_ids("[CLS] River [SEP]"));
}

#[test]
fn predict_substitutes_returns_stems_other_than_the_word() {
    // "banks" and "rivers" have the embeddings of their stems, and "news" does not.
    let mut fixture = Fixture::create_bert();
    for (stem, form) in [("bank", "banks"), ("river", "rivers")] {
        let destination = find_embedding_range(form).start;
        fixture
            .get_values_mut(WORD_EMBEDDINGS)
            .copy_within(find_embedding_range(stem), destination);
    }
    let model = fixture.open().unwrap();
    let expected = ["the", "bank", "river", "new", "news", "mask", "sep", "川", "банк"];
    assert_eq!(model.substitute_labels(), expected);
    // Of the 8 other words, the worst has zero weight.
    let labels = collect_labels(&model, &predict_one(&model, "the banks", 4..9));
    assert_eq!(labels.len(), 7);
    assert!(!labels.contains(&"bank"));
}

#[test]
fn predict_substitutes_weights_by_mean_logit() {
    let model = Fixture::create_bert().open().unwrap();
    let token_ids = find_token_ids("[CLS] the mask ##side . [SEP]");
    let logits = model.compute_logits(&token_ids, 2..4).unwrap();
    // "bank" is excluded as the word, and "river" takes the better logit of its two tokens.
    let mut ranking = Vec::new();
    for &token in &VOCABULARY[15..] {
        let id = find_token_ids(token)[0] as usize;
        ranking.push((0.65 * logits.unmasked[id] + 0.35 * logits.masked[id], token.to_lowercase()));
    }
    ranking.sort_by(|(left, _), (right, _)| right.total_cmp(left));
    ranking.remove(ranking.iter().rposition(|(_, label)| label == "river").unwrap());
    ranking.retain(|(_, label)| label != "bank");

    let prediction = predict_one(&model, "the maskside.", 4..12);
    assert_eq!(prediction.substitutes.len(), ranking.len() - 1);
    let min_logit = ranking[ranking.len() - 1].0;
    for (substitute, (logit, label)) in prediction.substitutes.iter().zip(&ranking) {
        assert_eq!(model.substitute_labels()[substitute.id as usize], *label);
        let expected = (logit - min_logit) / (ranking[0].0 - min_logit);
        assert!((substitute.weight - expected).abs() < 0.005);
    }
}

#[test]
fn predict_substitutes_ignores_text_outside_the_window() {
    let model = Fixture::create_bert().open().unwrap();
    let [short_prediction, long_prediction] = [40, 10_000].map(|phrase_count| {
        let context = "川 банк ".repeat(phrase_count);
        predict_one(&model, &format!("{context}bank {context}"), context.len()..context.len() + 4)
    });
    assert_eq!(short_prediction, long_prediction);
}

#[test]
fn predict_substitutes_accepts_unusual_targets() {
    let model = Fixture::create_bert().open().unwrap();
    for target in ["山", " ", "\0", "[MASK]", &"the ".repeat(500)] {
        assert!(!predict_one(&model, target, 0..target.len()).substitutes.is_empty());
    }
    assert_eq!(model.predict_substitutes("bank", &[], &Progress::default()).unwrap(), []);
}

#[test]
fn predict_substitutes_is_independent_of_batch_and_thread_count() {
    let model = Fixture::create_distilbert().open().unwrap();
    let mut rng = fastrand::Rng::with_seed(3);
    let mut texts = Vec::new();
    for length in 0..40 {
        let tokens: Vec<_> = (0..length).map(|_| rng.choice(VOCABULARY).unwrap()).collect();
        texts.push(format!("bank {}", tokens.join(" ")));
    }
    let occurrences: Vec<_> = texts.iter().map(|text| (text.as_str(), 0..4)).collect();
    let expected: Vec<_> = texts.iter().map(|text| predict_one(&model, text, 0..4)).collect();
    for thread_count in [1, 5] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        let actual =
            pool.install(|| model.predict_substitutes("bank", &occurrences, &Progress::default()));
        assert_eq!(actual.unwrap(), expected);
    }
}

#[test]
fn embed_word_averages_tokens() {
    let fixture = Fixture::create_bert();
    let model = fixture.open().unwrap();
    let table = &fixture.tensors[WORD_EMBEDDINGS].values;
    let pairs = find_embedding_range("the").zip(find_embedding_range("##side"));
    let expected = pairs.map(|(left, right)| (table[left] + table[right]) / 2.0).collect();
    assert_eq!(model.embed_word("theside").unwrap(), Some(expected));
    assert_eq!(model.embed_word("山").unwrap(), None);
}
