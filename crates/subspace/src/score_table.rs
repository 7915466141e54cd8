//! A scorer that looks up precomputed scores.

use foldhash::HashMap;
use polysem_io::{Error, Labels, Result};

use crate::scorer::Scorer;

/// The scores of some ordered pairs of words, from any source. Other pairs have no score.
///
/// ```
/// use polysem_subspace::{Labels, ScoreTable, Scorer};
///
/// let vocabulary = Labels::from_iter(["trout", "fish"]);
/// let table = ScoreTable::new(&vocabulary, [("trout", "fish", 0.9), ("trout", "yeti", 0.1)])?;
/// assert_eq!([table.score(0, 1), table.score(1, 0)], [Some(0.9), None]);
/// # Ok::<(), polysem_subspace::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ScoreTable(HashMap<[u32; 2], f64>);

impl ScoreTable {
    /// Collects rows of cue, target and score. It skips a row whose score is NaN, or that has a
    /// word outside `vocabulary`.
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidEntry`] if a pair has two different scores.
    pub fn new<'a>(
        vocabulary: &Labels,
        rows: impl IntoIterator<Item = (&'a str, &'a str, f64)>,
    ) -> Result<Self> {
        let mut scores = HashMap::default();
        for (index, (cue, target, score)) in rows.into_iter().enumerate() {
            let pair = vocabulary.find(cue).zip(vocabulary.find(target));
            let Some(pair) = pair.filter(|_| !score.is_nan()) else { continue };
            if let Some(previous) = scores.insert(pair.into(), score)
                && !is_close(previous, score)
            {
                let message = format!(
                    "the cue {cue:?} has two scores for the target {target:?}: {previous} and {score}"
                );
                return Err(Error::invalid_entry([index], message));
            }
        }
        Ok(Self(scores))
    }
}

/// Returns whether two scores differ only by rounding, as in a table that lists a pair in both orders.
fn is_close(first: f64, second: f64) -> bool {
    first == second || (first - second).abs() <= 1e-4 * first.abs().min(second.abs()) + 1e-9
}

impl Scorer for ScoreTable {
    fn score(&self, cue: u32, target: u32) -> Option<f64> {
        self.0.get(&[cue, target]).copied()
    }
}
