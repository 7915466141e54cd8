//! The highest-weighted contexts of each word, on which queries operate.

use std::num::NonZeroUsize;

use super::Origin;
use crate::internal::{RowBuffer, RowwiseBuilder};
use crate::ranking::retain_top_k;
use crate::{BinaryCsrMatrix, CsrMatrix, RowWeighter, Weight, Weighting};
use polysem_io::store::{StoreReader, StoreWriter, Stored};
use polysem_io::{MemoryBudget, Progress, Result};

/// The number of a word's highest-weighted contexts that are its attributes in the formal context.
const MAX_ATTRIBUTES_PER_WORD: NonZeroUsize = NonZeroUsize::new(300).unwrap();
/// The number of a word's highest-weighted contexts that form its vector.
pub(super) const MAX_VECTOR_ENTRIES: NonZeroUsize = NonZeroUsize::new(1000).unwrap();

/// The number of most frequent columns that a model keeps if it was not counted from text.
const MAX_COLUMNS: NonZeroUsize = NonZeroUsize::new(30_000).unwrap();
/// The number of most frequent columns that an unfolding keeps.
const MAX_UNFOLDING_COLUMNS: NonZeroUsize = NonZeroUsize::new(10_000).unwrap();
/// The smoothing exponent of an unfolding with more than [`MAX_UNFOLDING_COLUMNS`] columns.
const UNFOLDING_SMOOTHING: f64 = 0.75;

/// The total counts at which the default `min_count` increases. The first threshold is lower for
/// text, which has about ten pairs for each token, and far fewer of them occur only once.
const MEDIUM_TEXT_TOTAL: f64 = 1e5;
const MEDIUM_TOTAL: f64 = 1e6;
const LARGE_TOTAL: f64 = 1e8;

/// The number of most frequent columns that are dropped as function words.
const FUNCTION_WORD_COUNT: usize = 100;
const TENSOR_FUNCTION_WORD_COUNT: usize = 20;
/// At most `column_count / COLUMNS_PER_FUNCTION_WORD` columns are dropped as function words.
const COLUMNS_PER_FUNCTION_WORD: usize = 200;

/// The highest-weighted contexts of each word, by PPMI unless the model has another weighting.
#[derive(Clone, Debug)]
pub struct TopPpmiIndex {
    /// The weights of each word's top 1,000 contexts.
    pub vectors: CsrMatrix,
    /// The default formal context: each word's top 300 contexts.
    pub by_word: BinaryCsrMatrix,
    /// The transpose of `by_word`.
    pub by_column: BinaryCsrMatrix,
}

/// Returns the weighting of the default formal context. Pruning scales with the data, since a small
/// corpus needs both its rare entries and its frequent words.
pub(super) fn choose_default_weighting(
    counts: &CsrMatrix,
    total: f64,
    origin: &Origin,
) -> Weighting {
    if *origin == Origin::Weights {
        let row_top = Some(MAX_ATTRIBUTES_PER_WORD);
        return Weighting { weight: Weight::Count, row_top, ..Weighting::default() };
    }
    let is_text = matches!(origin, Origin::Text(_));
    let column_count = counts.shape()[1];
    let medium_total = if is_text { MEDIUM_TEXT_TOTAL } else { MEDIUM_TOTAL };
    let size_class = u32::from(total >= medium_total) + u32::from(total >= LARGE_TOTAL);
    let min_count = match origin {
        // With distance decay, one co-occurrence adds about 0.5.
        Origin::Text(_) if !counts.has_integer_counts() => size_class,
        // Other fractional counts have no known unit.
        _ if !counts.has_integer_counts() => 0,
        // Most entries of an unfolding occur only once.
        Origin::Unfolding { .. } => 0,
        _ if size_class == 0 => 0,
        _ => size_class + 1,
    };
    let function_word_count = match origin {
        Origin::Text { .. } | Origin::Matrix => FUNCTION_WORD_COUNT,
        Origin::Tensor { .. } => TENSOR_FUNCTION_WORD_COUNT,
        Origin::Unfolding { .. } | Origin::Weights => 0,
    };
    // In an unfolding, a frequent word has its highest PMI with pairs that are unique to it, which
    // form no concept. A lower column limit and smoothing favour the pairs that words share.
    let has_rare_pairs =
        matches!(origin, Origin::Unfolding { .. }) && column_count > MAX_UNFOLDING_COLUMNS.get();
    let max_columns = if has_rare_pairs { MAX_UNFOLDING_COLUMNS } else { MAX_COLUMNS };
    Weighting {
        weight: Weight::Ppmi,
        smoothing: has_rare_pairs.then_some(UNFOLDING_SMOOTHING),
        min_count,
        drop_commonest: function_word_count.min(column_count / COLUMNS_PER_FUNCTION_WORD),
        // The vocabulary of a text model already excludes the rarest contexts. In other models they
        // would be a frequent word's top entries, although no other word shares them.
        keep_commonest: (!is_text).then_some(max_columns),
        row_top: Some(MAX_ATTRIBUTES_PER_WORD),
        ..Weighting::default()
    }
}

/// Returns the number of entries that remain if each row keeps at most `limit`.
pub(super) fn count_top_k_entries(counts: &CsrMatrix, limit: NonZeroUsize) -> usize {
    (0..counts.shape()[0] as u32).map(|word| counts.row_len(word).min(limit.get())).sum()
}

impl TopPpmiIndex {
    /// Returns the peak memory for computing and storing the index of `counts`, excluding spill
    /// buffers.
    pub(super) fn estimate_bytes(counts: &CsrMatrix) -> usize {
        3 * size_of::<u32>() * count_top_k_entries(counts, MAX_ATTRIBUTES_PER_WORD)
    }

    /// Returns whether the weights are finite, and `by_column` is the transpose of `by_word`.
    pub(super) fn is_valid(&self) -> bool {
        self.vectors.all_entries_satisfy(|_, _, weight| weight.is_finite())
            && self.by_word.transpose().rows().eq(self.by_column.rows())
    }

    /// Computes the vectors with `weighter`, and the formal context from the
    /// `context_weighting.row_top` largest weights of each.
    pub(super) fn compute(
        weighter: &RowWeighter,
        context_weighting: &Weighting,
        progress: &Progress,
    ) -> Result<Self> {
        let vectors = weighter.weigh_all_rows(|weight| weight as f32, progress)?;
        let max_attributes = context_weighting.row_top.map_or(usize::MAX, NonZeroUsize::get);
        let fill_row = |(): &mut (), word, buffer: &mut RowBuffer<u64>| {
            let mut entries = vectors.row(word);
            retain_top_k(&mut entries, max_attributes);
            for (column, _) in entries {
                buffer.push(column, 1);
            }
        };
        let builder = RowwiseBuilder {
            stage: "Weighing",
            shape: vectors.shape(),
            inputs: std::slice::from_ref(&vectors),
            budget: &MemoryBudget::default(),
            progress,
        };
        let by_word = builder.build(|_| 0, || (), fill_row)?.to_binary();
        Ok(Self { vectors, by_column: by_word.transpose(), by_word })
    }
}

impl Stored for TopPpmiIndex {
    fn pack(&self, name: &str, file: &mut StoreWriter) {
        file.insert(&format!("{name}.vectors"), &self.vectors);
        file.insert(&format!("{name}.by_word"), &self.by_word);
        file.insert(&format!("{name}.by_column"), &self.by_column);
    }

    fn unpack(name: &str, file: &StoreReader) -> Result<Self> {
        let vectors: CsrMatrix = file.read(&format!("{name}.vectors"))?;
        let by_word: BinaryCsrMatrix = file.read(&format!("{name}.by_word"))?;
        let by_column: BinaryCsrMatrix = file.read(&format!("{name}.by_column"))?;
        let [row_count, column_count] = vectors.shape();
        let are_shapes_equal = by_word.shape() == [row_count, column_count]
            && by_column.shape() == [column_count, row_count];
        file.ensure_valid(are_shapes_equal, name)?;
        Ok(Self { vectors, by_word, by_column })
    }
}
