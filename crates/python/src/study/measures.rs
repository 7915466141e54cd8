//! The user's own measures: tables of scores, and Python callables.

use std::sync::Arc;

use polysem::Result;
use polysem::io::Labels;
use polysem::ndarray::Array2;
use polysem::subspace::{ScoreTable, Scorer, Scores};
use pyo3::prelude::*;

use crate::work::CallbackSender;

/// The cues, the targets and the scores of a table, or a function of a cue and a target.
#[derive(FromPyObject)]
pub enum CustomMeasure {
    Table(Vec<String>, Vec<String>, Vec<f64>),
    Callable(Py<PyAny>),
}

impl CustomMeasure {
    pub fn into_scorer(
        self,
        vocabulary: &Labels,
        callback_sender: &CallbackSender,
    ) -> Result<Box<dyn Scorer>> {
        Ok(match self {
            Self::Table(cues, targets, scores) => {
                let rows = cues.iter().zip(&targets).zip(scores);
                Box::new(ScoreTable::new(
                    vocabulary,
                    rows.map(|((cue, target), score)| (&**cue, &**target, score)),
                )?)
            }
            Self::Callable(function) => Box::new(CallableScorer {
                function: function.into(),
                vocabulary: vocabulary.clone(),
                callback_sender: callback_sender.clone(),
            }),
        })
    }
}

struct CallableScorer {
    function: Arc<Py<PyAny>>,
    vocabulary: Labels,
    callback_sender: CallbackSender,
}

impl CallableScorer {
    /// Returns NaN for an undefined score. After an exception, which ends the study, all are NaN.
    fn score_pairs(&self, pairs: Vec<[u32; 2]>) -> Vec<f64> {
        let pair_count = pairs.len();
        let function = self.function.clone();
        let vocabulary = self.vocabulary.clone();
        let scores = self.callback_sender.call(move |py| {
            let mut scores = Vec::with_capacity(pairs.len());
            for [cue, target] in pairs {
                let score = function.bind(py).call1((&vocabulary[cue], &vocabulary[target]))?;
                scores.push(score.extract::<Option<f64>>()?.unwrap_or(f64::NAN));
            }
            Ok(scores)
        });
        scores.unwrap_or_else(|_| vec![f64::NAN; pair_count])
    }
}

impl Scorer for CallableScorer {
    fn score(&self, cue: u32, target: u32) -> Option<f64> {
        self.score_pairs(vec![[cue, target]]).pop().filter(|score| !score.is_nan())
    }

    fn score_both_directions(&self, a: u32, b: u32) -> Option<Scores> {
        let scores = self.score_pairs(vec![[a, b], [b, a]]);
        Some(Scores { forward: scores[0], backward: scores[1] })
    }

    fn score_matrix(&self, cues: &[u32], targets: &[u32]) -> Array2<f32> {
        let mut table = Array2::zeros((cues.len(), targets.len()));
        for (row, &cue) in table.outer_iter_mut().zip(cues) {
            let scores = self.score_pairs(targets.iter().map(|&target| [cue, target]).collect());
            for (entry, score) in row.into_iter().zip(scores) {
                *entry = score as f32;
            }
        }
        table
    }

    fn is_slow(&self) -> bool {
        true
    }
}
