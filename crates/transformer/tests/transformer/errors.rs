//! Invalid checkpoints and arguments give errors.

use std::fs;

use polysem_io::{Error, Progress};
use polysem_transformer::MaskedLanguageModel;
use safetensors::Dtype;
use serde_json::json;

use crate::fixture::{Fixture, HIDDEN_SIZE, POSITION_COUNT, VOCABULARY, assert_error_contains};

#[test]
fn open_rejects_missing_directory() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("model");
    assert_error_contains(MaskedLanguageModel::open(&path, &Progress::default()), "does not exist");
    fs::write(&path, "").unwrap();
    assert_error_contains(MaskedLanguageModel::open(&path, &Progress::default()), "got a file");
}

#[test]
fn open_rejects_invalid_config() {
    for (key, value, expected) in [
        ("model_type", json!("gpt2"), "unsupported architecture: `model_type`"),
        ("hidden_act", json!("relu"), "`hidden_act` must be \"gelu\", got \"relu\""),
        ("position_embedding_type", json!("relative_key"), "`position_embedding_type`"),
        ("num_attention_heads", json!(0), "`num_attention_heads` must be an integer"),
        ("num_attention_heads", json!(5), "must divide `hidden_size`"),
        ("num_hidden_layers", json!(3), "layer.2.attention.self.query.weight is missing"),
        ("intermediate_size", json!(44), "has shape [45, 38], but config.json implies [44, 38]"),
        ("tie_word_embeddings", json!(false), "decoder.weight is missing"),
    ] {
        let mut fixture = Fixture::create_bert();
        fixture.config[key] = value;
        assert_error_contains(fixture.open(), expected);
    }
}

#[test]
fn open_rejects_too_few_positions() {
    let mut fixture = Fixture::create_bert();
    fixture.config["max_position_embeddings"] = 8.into();
    fixture.add_tensor("bert.embeddings.position_embeddings.weight", &[8, HIDDEN_SIZE]);
    assert_error_contains(fixture.open(), "`max_position_embeddings` must allow");
}

#[test]
fn open_rejects_checkpoint_without_head() {
    let mut fixture = Fixture::create_distilbert();
    fixture.tensors.retain(|name, _| !name.starts_with("vocab_"));
    assert_error_contains(fixture.open(), "no masked language model head");
}

#[test]
fn open_rejects_invalid_tensor_values() {
    let mut fixture = Fixture::create_distilbert();
    fixture.get_values_mut("vocab_transform.bias")[0] = f32::NAN;
    assert_error_contains(fixture.open(), "vocab_transform.bias has a non-finite value");
    fixture.dtype = Dtype::I32;
    assert_error_contains(fixture.open(), "has type I32");
}

#[test]
fn open_rejects_missing_and_truncated_files() {
    let fixture = Fixture::create_bert();
    for file in ["config.json", "model.safetensors", "vocab.txt"] {
        let result = fixture.open_modified(|path| fs::remove_file(path.join(file)).unwrap());
        assert_error_contains(result, file);
        for length in [0, 20] {
            let result = fixture.open_modified(|path| {
                fs::write(path.join(file), &fs::read(path.join(file)).unwrap()[..length]).unwrap();
            });
            assert_error_contains(result, file);
        }
    }
    let result = fixture.open_modified(|path| {
        let weights = fs::read(path.join("model.safetensors")).unwrap();
        fs::write(path.join("model.safetensors"), &weights[..weights.len() - 1]).unwrap();
    });
    assert_error_contains(result, "corrupt safetensors file: expected");
}

#[test]
fn open_rejects_invalid_tokenizer() {
    let fixture = Fixture::create_bert();
    let result =
        fixture.open_modified(|path| fs::write(path.join("tokenizer.json"), "{}").unwrap());
    assert_error_contains(result, "tokenizer.json");
    let vocabulary = VOCABULARY.join("\n") + "\nextra";
    let result =
        fixture.open_modified(|path| fs::write(path.join("vocab.txt"), vocabulary).unwrap());
    assert_error_contains(result, "\"extra\" has id 27, but `vocab_size` is 27");
}

#[test]
fn compute_logits_rejects_arguments_out_of_range() {
    let model = Fixture::create_bert().open().unwrap();
    assert_error_contains(model.compute_logits(&[], 0..1), "`target`");
    assert_error_contains(model.compute_logits(&[27], 0..1), "`token_ids` must be less than 27");
    assert_error_contains(
        model.compute_logits(&[0; POSITION_COUNT + 1], 0..1),
        "exceeds the limit",
    );
}

#[test]
fn predict_substitutes_rejects_invalid_ranges() {
    let model = Fixture::create_bert().open().unwrap();
    for span in [0..0, 0..1, 0..9] {
        let occurrences = [("bank", 0..4), ("банк", span)];
        let result = model.predict_substitutes("bank", &occurrences, &Progress::default());
        assert_error_contains(result, "`occurrences[1]`");
    }
}

#[test]
fn predict_substitutes_stops_when_cancelled() {
    let model = Fixture::create_bert().open().unwrap();
    let progress = Progress::default();
    progress.cancel();
    let result = model.predict_substitutes("bank", &[("bank", 0..4)], &progress);
    assert!(matches!(result, Err(Error::Cancelled)));
}
