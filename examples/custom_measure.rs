//! Evaluates a custom measure in the study of association, with frequency and cosine as baselines.
//!
//! `cargo run --release --example custom_measure -- corpus.psm usf/ report/`
#![allow(clippy::print_stdout)]

use polysem::studies::{UsfStudy, study_usf};
use polysem::subspace::{Norms, Scorer};
use polysem::{Error, Measure, Model, Progress, Result};

/// Scores a target by the reciprocal of its length.
struct Brevity<'a>(&'a Model);

impl Scorer for Brevity<'_> {
    fn score(&self, _cue: u32, target: u32) -> Option<f64> {
        Some(1.0 / self.0.words()[target].chars().count() as f64)
    }
}

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [model_path, norms_path, output_directory] = &arguments[..] else {
        return Err(Error::invalid("usage: custom_measure MODEL NORMS OUTPUT_DIRECTORY"));
    };
    let progress = Progress::default();
    let model = Model::open(model_path)?;
    let norms = Norms::read(&[norms_path.into()], &progress)?;
    let brevity = Brevity(&model);
    let study = UsfStudy {
        measures: vec![Measure::Cosine],
        custom: vec![("brevity", &brevity)],
        ..UsfStudy::default()
    };
    let report = study_usf(&model, &norms, &study, &progress)?;
    for outcome in &report.outcomes {
        if let Some(direction) = outcome.test.direction {
            println!("{:10} {:.3}", outcome.name, direction.mean);
        }
    }
    report.save(output_directory)
}
