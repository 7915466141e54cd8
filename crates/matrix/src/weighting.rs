//! Weighting schemes and pruning for count matrices.

use std::num::NonZeroUsize;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use crate::csr::{CsrValue, RowBuffer, RowwiseBuilder};
use crate::ranking::retain_top_k;
use crate::{CsrMatrix, Marginals};
use polysem_io::{Array, Error, MemoryBudget, Progress, Result};

/// The function that converts a count *n* to a weight, given its row sum *r*, its column sum *c*
/// and the total *t*. A zero count has weight zero under every scheme.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[derive(Serialize, Deserialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Weight {
    /// *n* itself.
    Count,
    /// ln(1 + *n*).
    Log,
    /// *n* / *r*: the probability of the column, given the row.
    Conditional,
    /// Pointwise mutual information (Church and Hanks, 1990), ln(*n t* / *r c*).
    Pmi,
    /// Positive PMI, max(PMI, 0).
    #[default]
    Ppmi,
    /// *n* ln(*D* / *d*), where the row is nonzero in *d* of the *D* non-empty columns.
    Tfidf,
}

/// A weighting scheme and pruning options. The default is PPMI without pruning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Weighting {
    /// The weighting scheme.
    pub weight: Weight,
    /// The exponent of the column sums in PMI, such as 0.75. This is context distribution smoothing
    /// (Levy, Goldberg and Dagan, 2015).
    pub smoothing: Option<f64>,
    /// Subtracts ln(`shift`) from PMI. `shift` corresponds to the number of negative
    /// samples in word2vec (Levy and Goldberg, 2014).
    pub shift: Option<f64>,
    /// The minimum count of an entry. Entries with a lower count are dropped.
    pub min_count: u32,
    /// The number of columns with the largest sums to drop.
    pub drop_commonest: usize,
    /// The number of columns with the largest sums to keep. `None` keeps all.
    pub keep_commonest: Option<NonZeroUsize>,
    /// The minimum weight of an entry. PMI is in nats.
    pub threshold: Option<f64>,
    /// The number of largest weights to keep in each row. Ties go to the earlier column.
    pub row_top: Option<NonZeroUsize>,
}

impl Weighting {
    pub(crate) fn validate(&self) -> Result<()> {
        if let Some(threshold) = self.threshold.filter(|threshold| threshold.is_nan()) {
            return Err(Error::invalid_parameter("threshold", threshold, "a number"));
        }
        if let Some(power) = self.smoothing.filter(|power| !(0.0..=1.0).contains(power)) {
            return Err(Error::invalid_parameter("smoothing", power, "from 0 to 1, such as 0.75"));
        }
        if let Some(shift) = self.shift.filter(|shift| !(1e-9..=1e9).contains(shift)) {
            return Err(Error::invalid_parameter("shift", shift, "from 1e-9 to 1e9, such as 5"));
        }
        let is_pmi = matches!(self.weight, Weight::Pmi | Weight::Ppmi);
        if !is_pmi && self.smoothing.or(self.shift).is_some() {
            let expected = "pmi or ppmi if `smoothing` or `shift` is set";
            return Err(Error::invalid_parameter("weight", self.weight, expected));
        }
        Ok(())
    }
}

/// Applies a validated [`Weighting`] to single rows of a count matrix. Cloning it copies no
/// entries.
#[derive(Clone, Debug)]
pub struct RowWeighter {
    weighting: Weighting,
    counts: CsrMatrix,
    row_sums: Array<f64>,
    /// The smoothed sum of each column, or NaN if the column is dropped.
    column_sums: Arc<[f64]>,
    /// The sum of the smoothed column sums, divided by the shift.
    total: f64,
    nonempty_column_count: f64,
    budget: MemoryBudget,
}

impl RowWeighter {
    pub(crate) fn new(
        weighting: Weighting,
        counts: &CsrMatrix,
        marginals: &Marginals,
    ) -> Result<Self> {
        weighting.validate()?;
        let smooth = |sum: f64| match weighting.smoothing {
            Some(power) if sum > 0.0 => sum.powf(power),
            _ => sum,
        };
        let total = match weighting.smoothing {
            Some(_) => marginals.column_sums.iter().copied().map(smooth).sum(),
            None => marginals.total(),
        };
        // Every column starts as dropped. Restore the `keep_commonest` largest, and then drop the
        // `drop_commonest` largest of those.
        let mut column_sums = vec![f64::NAN; marginals.column_sums.len()];
        let mut top_columns: Vec<_> = (0..).zip(marginals.column_sums.iter().copied()).collect();
        retain_top_k(
            &mut top_columns,
            weighting.keep_commonest.map_or(usize::MAX, NonZeroUsize::get),
        );
        for &(column, sum) in &top_columns {
            column_sums[column as usize] = smooth(sum);
        }
        retain_top_k(&mut top_columns, weighting.drop_commonest);
        for &(column, _) in &top_columns {
            column_sums[column as usize] = f64::NAN;
        }
        Ok(Self {
            weighting,
            counts: counts.clone(),
            row_sums: marginals.row_sums.clone(),
            column_sums: column_sums.into(),
            total: total / weighting.shift.unwrap_or(1.0),
            budget: MemoryBudget::default(),
            nonempty_column_count: marginals.column_sums.iter().filter(|&&sum| sum > 0.0).count()
                as f64,
        })
    }

    /// Returns whether `column` survives column pruning. Panics if it is out of range.
    pub fn keeps_column(&self, column: u32) -> bool {
        !self.column_sums[column as usize].is_nan()
    }

    /// Returns the `(column, weight)` entries of `row` after pruning. Panics if it is out of range.
    pub fn weigh_row(&self, row: u32) -> Vec<(u32, f64)> {
        self.weigh_row_with_min_count(row, self.weighting.min_count)
    }

    /// Like [`weigh_row`](Self::weigh_row), but overrides `min_count`.
    pub fn weigh_row_with_min_count(&self, row: u32, min_count: u32) -> Vec<(u32, f64)> {
        let Weighting { weight, threshold, row_top, .. } = self.weighting;
        let threshold = threshold.unwrap_or(f64::NEG_INFINITY);
        let min_count = if min_count > 0 { min_count.into() } else { f64::NEG_INFINITY };

        // This filter is branchless, since most entries fail it and the branch is unpredictable.
        let mut entries = vec![(0, 0.0); self.counts.row_len(row)];
        let mut write_index = 0;
        self.counts.for_each_in_row(row, |column, count| {
            entries[write_index] = (column, count);
            write_index += usize::from(count >= min_count);
        });
        entries.truncate(write_index);

        let row_sum = self.row_sums[row as usize];
        let idf = (self.nonempty_column_count / self.counts.row_len(row) as f64).ln();
        entries.retain_mut(|(column, value)| {
            let column_sum = self.column_sums[*column as usize];
            let observed = *value * self.total;
            let expected = row_sum * column_sum;
            *value = match weight {
                Weight::Count => *value,
                Weight::Log => value.ln_1p(),
                Weight::Conditional => *value / row_sum,
                Weight::Ppmi if observed <= expected => 0.0,
                Weight::Pmi | Weight::Ppmi => (observed / expected).ln(),
                Weight::Tfidf => *value * idf,
            };
            !column_sum.is_nan() && *value != 0.0 && *value >= threshold
        });
        retain_top_k(&mut entries, row_top.map_or(usize::MAX, NonZeroUsize::get));
        entries
    }

    /// Returns the weights of every row, converted to their storage type by `convert`.
    pub(crate) fn weigh_all_rows<V: CsrValue>(
        &self,
        convert: impl Fn(f64) -> V + Sync,
        progress: &Progress,
    ) -> Result<CsrMatrix> {
        let fill_row = |(): &mut (), row, buffer: &mut RowBuffer<V>| {
            for (column, weight) in self.weigh_row(row) {
                buffer.push(column, convert(weight));
            }
        };
        let builder = RowwiseBuilder {
            stage: "Weighing",
            shape: self.counts.shape(),
            inputs: std::slice::from_ref(&self.counts),
            budget: &self.budget,
            progress,
        };
        builder.build(|_| 0, || (), fill_row)
    }

    pub(crate) fn with_budget(self, budget: &MemoryBudget) -> Self {
        Self { budget: budget.clone(), ..self }
    }
}
