//! Compact storage for the values of a CSR matrix.

use std::ops::Range;

use polysem_io::internal::SpillBuffer;
use polysem_io::store::{StoreReader, StoreWriter, Stored};
use polysem_io::{Array, MemoryBudget, Result};

/// The values of a CSR matrix's entries.
#[derive(Clone, Debug)]
pub enum CsrValues {
    /// Nearly all counts are small, so each takes one byte. The others are in a side table.
    Counts {
        small: Array<u8>,
        large_indices: Array<u64>,
        large: Array<f64>,
    },
    Single(Array<f32>),
    Double(Array<f64>),
}

/// The byte that marks a count as stored in the side table.
const LARGE_MARKER: u8 = u8::MAX;
/// The bound up to which an `f64` represents every integer exactly.
const MAX_EXACT_INTEGER: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// A value type of [`RowBuffer`](super::RowBuffer): `u64` for counts, `f32` or `f64` for weights.
pub trait CsrValue: Copy + Default + Send {
    #[doc(hidden)]
    fn pack(values: &[Self]) -> CsrValues;
}

impl CsrValue for u64 {
    fn pack(counts: &[u64]) -> CsrValues {
        CsrValues::from_counts(
            counts,
            |count| count.min(LARGE_MARKER.into()) as u8,
            |count| count as f64,
        )
    }
}

impl CsrValue for f32 {
    fn pack(weights: &[f32]) -> CsrValues {
        CsrValues::Single(weights.to_vec().into())
    }
}

impl CsrValue for f64 {
    fn pack(weights: &[f64]) -> CsrValues {
        CsrValues::Double(weights.to_vec().into())
    }
}

impl CsrValues {
    /// Stores `values` as counts if they are all non-negative integers, and otherwise as `f64`.
    pub fn from_vec(values: Vec<f64>) -> Self {
        if values.iter().all(|&value| {
            (0.0..=MAX_EXACT_INTEGER).contains(&value) && value as i64 as f64 == value
        }) {
            Self::from_counts(&values, |count| count as u8, |count| count)
        } else {
            Self::Double(values.into())
        }
    }

    /// Packs `counts` into bytes and a side table. `clamp` returns a count's byte, which is
    /// [`LARGE_MARKER`] if it does not fit.
    fn from_counts<T: Copy>(
        counts: &[T],
        clamp: impl Fn(T) -> u8,
        to_float: impl Fn(T) -> f64,
    ) -> Self {
        let small: Array<u8> = counts.iter().copied().map(clamp).collect();
        let large_indices: Array<u64> =
            memchr::memchr_iter(LARGE_MARKER, &small).map(|index| index as u64).collect();
        let large = large_indices.iter().map(|&index| to_float(counts[index as usize])).collect();
        Self::Counts { small, large_indices, large }
    }

    /// Returns whether the side table has exactly the marked counts.
    pub fn is_valid(&self) -> bool {
        let Self::Counts { small, large_indices, .. } = self else { return true };
        memchr::memchr_iter(LARGE_MARKER, small)
            .map(|index| index as u64)
            .eq(large_indices.iter().copied())
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Counts { small, .. } => small.len(),
            Self::Single(values) => values.len(),
            Self::Double(values) => values.len(),
        }
    }

    /// Calls `visit` with each item of `keys` and the corresponding value in `range`.
    #[inline]
    pub fn for_each_with_key<K>(
        &self,
        range: Range<usize>,
        keys: impl Iterator<Item = K>,
        mut visit: impl FnMut(K, f64),
    ) {
        match self {
            Self::Counts { small, large_indices, large } => {
                let skipped_count =
                    large_indices.partition_point(|&index| (index as usize) < range.start);
                let mut large = large[skipped_count..].iter().copied();
                for (key, &count) in keys.zip(&small[range]) {
                    let large_count = if count == LARGE_MARKER { large.next() } else { None };
                    visit(key, large_count.unwrap_or(count.into()));
                }
            }
            Self::Single(values) => keys.zip(&values[range]).for_each(|(k, &v)| visit(k, v.into())),
            Self::Double(values) => keys.zip(&values[range]).for_each(|(k, &v)| visit(k, v)),
        }
    }

    pub fn evict(&self, range: Range<usize>) {
        match self {
            Self::Counts { small, large_indices, large } => {
                small.evict(range);
                large_indices.evict(0..large.len());
                large.evict(0..large.len());
            }
            Self::Single(values) => values.evict(range),
            Self::Double(values) => values.evict(range),
        }
    }
}

/// Concatenates parts that were packed from the same [`CsrValue`] type.
pub struct ValueSpillBuffer {
    small: SpillBuffer<u8>,
    large_indices: SpillBuffer<u64>,
    singles: SpillBuffer<f32>,
    doubles: SpillBuffer<f64>,
}

impl ValueSpillBuffer {
    pub fn new(budget: &MemoryBudget) -> Self {
        Self {
            small: budget.create_spill_buffer(),
            large_indices: budget.create_spill_buffer(),
            singles: budget.create_spill_buffer(),
            doubles: budget.create_spill_buffer(),
        }
    }

    pub fn extend(&mut self, part: &CsrValues) -> Result<()> {
        match part {
            CsrValues::Counts { small, large_indices, large } => {
                let start = self.small.len() as u64;
                self.large_indices
                    .extend(&large_indices.iter().map(|index| start + index).collect::<Vec<_>>())?;
                self.doubles.extend(large)?;
                self.small.extend(small)
            }
            CsrValues::Single(values) => self.singles.extend(values),
            CsrValues::Double(values) => self.doubles.extend(values),
        }
    }

    pub fn finish(self) -> Result<CsrValues> {
        let Self { small, large_indices, singles, doubles } = self;
        Ok(if !small.is_empty() {
            CsrValues::Counts {
                small: small.finish()?,
                large_indices: large_indices.finish()?,
                large: doubles.finish()?,
            }
        } else if !singles.is_empty() {
            CsrValues::Single(singles.finish()?)
        } else {
            CsrValues::Double(doubles.finish()?)
        })
    }
}

impl Stored for CsrValues {
    fn pack(&self, name: &str, file: &mut StoreWriter) {
        match self {
            Self::Counts { small, large_indices, large } => {
                file.insert(name, small);
                file.insert(&format!("{name}.large_at"), large_indices);
                file.insert(&format!("{name}.large"), large);
            }
            Self::Single(values) => file.insert(name, values),
            Self::Double(values) => file.insert(name, values),
        }
    }

    fn unpack(name: &str, file: &StoreReader) -> Result<Self> {
        if file.has_element_type::<f32>(name) {
            return file.read(name).map(Self::Single);
        }
        if file.has_element_type::<f64>(name) {
            return file.read(name).map(Self::Double);
        }
        let large_indices: Array<u64> = file.read(&format!("{name}.large_at"))?;
        let large: Array<f64> = file.read(&format!("{name}.large"))?;
        file.ensure_valid(large_indices.len() == large.len(), name)?;
        Ok(Self::Counts { small: file.read(name)?, large_indices, large })
    }
}
