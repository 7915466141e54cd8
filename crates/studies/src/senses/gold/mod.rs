//! Gold data: labelled sentences and sense inventories.

mod dwug;
mod table;

use std::collections::BTreeSet;

use polysem_io::{Progress, Result, Source};
use polysem_senses::TextOccurrence;

use super::metrics::GradedLabel;
use crate::inputs::make_unique_names;

/// One data set.
pub struct GoldSet {
    pub name: String,
    pub items: Vec<GoldItem>,
}

/// The gold data of one word, or of one word in one part of speech. It has either occurrences or
/// substitutes.
#[derive(Default)]
pub struct GoldItem {
    pub name: String,
    pub word: String,
    pub occurrences: Vec<TextOccurrence>,
    /// The senses of each occurrence, in descending order of rating. Empty for noise.
    pub labels: Vec<GradedLabel>,
    /// Whether each occurrence is from the later period, and the rated change between the periods.
    pub change: Option<(Vec<bool>, f64)>,
    /// The substitutes of each sense of an inventory.
    pub substitutes: Vec<BTreeSet<String>>,
}

impl GoldSet {
    pub fn is_inventory(&self) -> bool {
        self.items.iter().any(|item| !item.substitutes.is_empty())
    }
}

impl GoldItem {
    /// Returns the index and the best-rated sense of each occurrence that has one.
    pub fn list_main_senses(&self) -> Vec<(usize, u32)> {
        let labels = self.labels.iter().enumerate();
        labels
            .filter_map(|(index, label)| label.first().map(|&(sense, _)| (index, sense)))
            .collect()
    }

    pub fn has_several_senses(&self) -> bool {
        self.list_main_senses().windows(2).any(|pair| matches!(pair, [(_, a), (_, b)] if a != b))
    }
}

/// Reads the data sets in `sources`, and appends to `notes` the data that were skipped.
pub fn read_sets(
    sources: &[Source],
    notes: &mut Vec<String>,
    progress: &Progress,
) -> Result<Vec<GoldSet>> {
    let mut sets = Vec::new();
    let mut files = sources.to_vec();
    while let Some(root) = files.iter().find_map(|file| dwug::find_root(file.path())) {
        let members = Vec::from_iter(files.extract_if(.., |file| file.path().starts_with(&root)));
        sets.push(dwug::read_directory(&root, &members, progress)?);
    }
    for (source, name) in files.iter().zip(make_unique_names(&files)) {
        match source.extension().as_deref() {
            Some("tar") => sets.push(dwug::read_archive(source, name, progress)?),
            Some("key") => {
                notes.push(format!("{name}: left out, since a key file has no sentences."))
            }
            _ => sets.push(table::read_table(source, name, notes, progress)?),
        }
    }
    Ok(sets)
}
