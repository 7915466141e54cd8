//! Restricts a search to a subset of the vocabulary.

use polysem_io::{Error, Labels, Result, case_fold};
use serde::{Deserialize, Serialize};

/// The words that a search may return. The default accepts every word.
///
/// ```
/// use polysem_geometry::{CandidateFilter, Labels};
///
/// let filter = CandidateFilter { prefix: Some("O".into()), except: vec!["owl".into()], among: None };
/// assert_eq!(filter.to_mask(&Labels::from_iter(["otter", "heron", "owl"]))?, [true, false, false]);
/// # Ok::<(), polysem_geometry::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CandidateFilter {
    /// The only words to accept, if set. Words outside the vocabulary are ignored.
    pub among: Option<Vec<String>>,
    /// The words to reject.
    pub except: Vec<String>,
    /// The prefix that an accepted word must have, ignoring case.
    pub prefix: Option<String>,
}

impl CandidateFilter {
    /// Returns, for each word of `vocabulary`, whether the filter accepts it.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Empty`] if it accepts no word.
    pub fn to_mask(&self, vocabulary: &Labels) -> Result<Vec<bool>> {
        let mut mask = vec![self.among.is_none(); vocabulary.len()];
        for index in self.among.iter().flatten().filter_map(|word| vocabulary.find(word)) {
            mask[index as usize] = true;
        }
        for index in self.except.iter().filter_map(|word| vocabulary.find(word)) {
            mask[index as usize] = false;
        }
        if let Some(prefix) = self.prefix.as_deref().map(case_fold) {
            for (is_accepted, word) in mask.iter_mut().zip(vocabulary.iter()) {
                *is_accepted &= case_fold(word).starts_with(&prefix);
            }
        }
        if !mask.contains(&true) {
            return Err(Error::empty("the candidate filter excludes every word of the vocabulary"));
        }
        Ok(mask)
    }
}
