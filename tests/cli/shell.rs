//! A temporary working directory in which tests run `polysem`.

use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

pub struct Shell(TempDir);

impl Shell {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Returns a directory with the toy corpus as `toy.txt` and `toy.tsv`, and its model as
    /// `toy.psm`.
    pub fn with_toy() -> Self {
        let shell = Self::new();
        shell.write("toy.txt", include_str!("../../datasets/toy/parallelepiped.txt"));
        shell.write("toy.tsv", include_str!("../../datasets/toy/parallelepiped.tsv"));
        shell.run("count toy.txt -o toy.psm");
        shell
    }

    pub fn directory(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn read_text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// Runs a command that must exit with `code`, and returns its standard output and error.
    #[track_caller]
    pub fn run_with_input(
        &self,
        code: i32,
        arguments: &str,
        input: impl Into<Vec<u8>>,
    ) -> [String; 2] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_polysem"));
        command.current_dir(self.directory()).args(arguments.split(' ')).write_stdin(input);
        let output = command.assert().code(code).get_output().clone();
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
    }

    #[track_caller]
    pub fn run(&self, arguments: &str) -> String {
        let [output, _] = self.run_with_input(0, arguments, "");
        output
    }

    /// Runs a command with `--json`, and parses each line of its output.
    #[track_caller]
    pub fn run_json(&self, arguments: &str) -> Vec<Value> {
        let output = self.run(&format!("{arguments} --json"));
        output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Returns the DOM of `page` after Chromium has run its scripts.
    pub fn render_in_browser(&self, page: &str) -> String {
        self.write("checked.html", page);
        let mut browser = std::process::Command::new("chromium");
        browser.args([
            "--headless",
            "--disable-gpu",
            "--disable-background-networking",
            "--dump-dom",
        ]);
        browser.arg(format!("--user-data-dir={}", self.path("profile").display()));
        // Chromium's sandbox does not start as root.
        #[cfg(unix)]
        browser.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        String::from_utf8(browser.arg(self.path("checked.html")).output().unwrap().stdout).unwrap()
    }

    /// Asserts that a command exits with 2, prints no result, and reports `message`.
    #[track_caller]
    pub fn assert_fails(&self, arguments: &str, message: &str) {
        let [output, errors] = self.run_with_input(2, arguments, "");
        assert!(output.is_empty() && errors.contains(message), "{arguments}: {errors}");
    }
}

/// Returns the index of the first sense that has one of `context_words` among its contexts.
#[track_caller]
pub fn find_sense_index(report: &Value, context_words: &[&str]) -> usize {
    let has_context_word = |sense: &Value| {
        sense["contexts"]
            .as_array()
            .unwrap()
            .iter()
            .any(|word| context_words.contains(&word.as_str().unwrap()))
    };
    let index = report["senses"].as_array().unwrap().iter().position(has_context_word);
    index.unwrap_or_else(|| panic!("{} has no sense with {context_words:?}", report["word"]))
}

fn find_entry<'a>(list: &'a Value, key: &str, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|entry| entry[key] == name).unwrap()
}

/// Returns the mean score of `method` on the test split of a study's results.
pub fn get_test_score(results: &Value, test: &str, method: &str) -> f64 {
    let methods = &find_entry(&results["tests"], "name", test)["methods"];
    find_entry(methods, "method", method)["test"]["mean"].as_f64().unwrap()
}

/// Returns polysem's score on all items in the first benchmark of `data_set` in a study's results.
pub fn get_benchmark_score(results: &Value, data_set: &str, metric: &str) -> f64 {
    let metrics = &find_entry(&results["benchmarks"], "name", data_set)["metrics"];
    find_entry(metrics, "name", metric)["polysem"][2].as_f64().unwrap()
}

/// Returns the metrics of a measure on both splits, from the results of `study usf`.
pub fn get_measure_results<'a>(results: &'a Value, name: &str) -> &'a Value {
    &find_entry(&results["measures"], "measure", name)["both"]
}
