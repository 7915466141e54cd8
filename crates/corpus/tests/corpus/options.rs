//! Deserialising, validating and loading the options of a count.

use polysem_corpus::{CountOptions, Error, MergeOptions, Progress, Source, VocabularyFiles, count};
use serde_json::{from_value, json};

#[test]
fn deserialized_options_use_defaults_for_missing_fields() {
    let input = json!({"words": {"max_size": 2, "stop": ["the"]}, "reading": {"format": "text"}});
    let options: CountOptions = from_value(input).unwrap();
    assert_eq!(options.memory.total_bytes(), CountOptions::default().memory.total_bytes());
    let text = Source::text("the otter eats the eel\nthe otter eats");
    let model = count(&[text], &options, &Progress::default()).unwrap();
    assert!(model.words().iter().eq(["eats", "otter"]));
    assert_eq!(json!(MergeOptions::default()), json!({"min_count": 1, "keep_text": 100_000_000}));
}

#[test]
fn count_names_the_conflicting_option() {
    let options = from_value(json!({"words": {"fixed": ["eel"], "min_word_count": 2}})).unwrap();
    let result = count(&[Source::text("eel eel")], &options, &Progress::default());
    assert!(matches!(result, Err(Error::InvalidParameter { name: "min_word_count", .. })));
}

#[test]
fn vocabulary_files_concatenate_their_lists() {
    let files = VocabularyFiles {
        fixed: Some(Source::text("otter\neel\n")),
        stop: vec![Source::text("the\n"), Source::text("of\n")],
        include: vec![Source::text("heron\n")],
    };
    let options = files.read(&Progress::default()).unwrap();
    assert!(options.fixed.unwrap().iter().eq(["otter", "eel"]));
    assert!(options.stop.iter().eq(["the", "of"]) && options.include.iter().eq(["heron"]));
}
