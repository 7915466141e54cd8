//! Saving a report, and opening a study's inputs.

use std::{fmt, fs, io};

use polysem_studies::{
    Error, Output, Progress, Report, Source, StudyResults, open_model_or_tensor,
    prepare_output_directory, read_nouns,
};
use polysem_tensor::Tensor;
use serde_json::{Value, json};

struct Accuracy(f64);

impl fmt::Display for Accuracy {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "accuracy {}", self.0)
    }
}

impl StudyResults for Accuracy {
    fn to_json_fields(&self, notes: &[String]) -> Value {
        json!({"accuracy": self.0, "notes": notes})
    }

    fn write_items(&self, output: &mut Output) -> io::Result<()> {
        writeln!(output, "score\n{}", self.0)
    }

    fn render_html(&self, study: &str, _notes: &[String]) -> String {
        format!("<h1>{study}</h1>")
    }

    fn list_figures(&self) -> Vec<(&str, &str)> {
        vec![("plot", "<svg/>")]
    }
}

#[test]
fn report_saves_and_serializes_custom_results() {
    let directory = tempfile::tempdir().unwrap();
    let output_directory = directory.path().join("report");
    let mut report = Report::new("custom", Accuracy(0.5));
    report.notes.push("2 items".to_owned());
    report.save(&output_directory).unwrap();

    let expected_json = r#"{"study":"custom","accuracy":0.5,"notes":["2 items"]}"#;
    assert_eq!(serde_json::to_string(&report).unwrap(), expected_json);
    assert_eq!(report.to_string(), "accuracy 0.5");
    let read_file = |name| fs::read_to_string(output_directory.join(name)).unwrap();
    assert_eq!(read_file("results.json"), format!("{:#}\n", report.to_json()));
    assert_eq!(read_file("items.tsv"), "score\n0.5\n");
    assert_eq!(read_file("report.html"), "<h1>custom</h1>");
    assert_eq!(read_file("plot.svg"), "<svg/>");

    let input = Source::from(output_directory.join("items.tsv"));
    let error = prepare_output_directory(&output_directory, &[input]).unwrap_err();
    assert!(matches!(&error, Error::Malformed { file, .. } if file.ends_with("items.tsv")));
}

#[test]
fn open_model_or_tensor_unfolds_a_stored_tensor() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("triples.pst");
    let tensor = Tensor::from_triples([("otter", "eat", "eel", 3)]).unwrap();
    tensor.save(&path, &Progress::default()).unwrap();
    let (model, opened_tensor) = open_model_or_tensor(&path).unwrap();
    assert_eq!(model.counts().unwrap().get("otter", "eel").unwrap(), 3.0);
    assert_eq!(opened_tensor.unwrap().weights(), [3.0]);
}

#[test]
fn read_nouns_reads_a_word_list() {
    let nouns = read_nouns(Some(Source::text("otter\nheron\n")), &Progress::default()).unwrap();
    assert!(nouns.unwrap().iter().eq(["otter", "heron"]));
}
