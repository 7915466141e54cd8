//! The cross-table plot of a word's concepts.

use polysem_draw::{CrossTableBlock, CrossTablePlot};

use crate::{Inventory, SenseFinder};

/// The approximate number of concepts in the plot.
const MAX_CONCEPT_COUNT: usize = 9;
/// The maximum number of words, and of contexts, that one concept adds to it.
const MAX_MEMBER_COUNT: usize = 5;

impl SenseFinder {
    /// Returns the best characteristic concepts of each sense as blocks of the default context.
    pub(super) fn build_blocks(&self, inventory: &Inventory) -> CrossTablePlot<'_> {
        let model = self.model();
        let word = inventory.word;
        let concept_limit = MAX_CONCEPT_COUNT.div_ceil(inventory.senses.len());
        let mut concepts = Vec::new();
        for (group, sense) in inventory.senses.iter().enumerate() {
            for concept in sense.concepts.iter().take(concept_limit.min(sense.characteristic_count))
            {
                concepts.push((group, concept));
            }
        }
        let mut rows = vec![word];
        let mut columns = Vec::new();
        for (_, concept) in &concepts {
            let new_rows = concept.extent.iter().copied().filter(|other| !rows.contains(other));
            rows.extend(Vec::from_iter(new_rows.take(MAX_MEMBER_COUNT)));
            let new_columns =
                concept.intent.iter().copied().filter(|column| !columns.contains(column));
            columns.extend(self.select_top_contexts(word, new_columns, MAX_MEMBER_COUNT));
        }
        let mut crosses = Vec::new();
        for (row_index, &row) in rows.iter().enumerate() {
            for column_index in find_indices(&columns, self.space.top_ppmi.by_word.row(row)) {
                crosses.push([row_index, column_index]);
            }
        }
        let blocks = concepts.iter().map(|&(group, concept)| CrossTableBlock {
            row_indices: find_indices(&rows, &concept.extent),
            column_indices: find_indices(&columns, &concept.intent),
            group,
        });
        CrossTablePlot {
            crosses,
            blocks: blocks.collect(),
            row_labels: model.words().pick(&rows),
            column_labels: model.contexts().pick(&columns),
        }
    }
}

/// Returns the indices of the `items` that are in `sorted_members`.
fn find_indices(items: &[u32], sorted_members: &[u32]) -> Vec<usize> {
    (0..items.len()).filter(|&index| sorted_members.binary_search(&items[index]).is_ok()).collect()
}
