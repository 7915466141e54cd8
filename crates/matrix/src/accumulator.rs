//! Sums of sparse vectors.

/// A sparse accumulator (Gilbert, Moler and Schreiber, 1992): sums sparse vectors in a dense array.
/// Adding an entry takes O(1) time, and draining skips untouched regions of 4,096 columns.
///
/// ```
/// let mut sum = polysem_matrix::internal::SparseAccumulator::new(1000);
/// for (column, value) in [(700, 1.0), (3, 2.0), (700, 0.5)] {
///     sum.add(column, value);
/// }
/// let mut entries = Vec::new();
/// sum.drain(|column, value| entries.push((column, value)));
/// assert_eq!(entries, [(3, 2.0), (700, 1.5)]);
/// ```
#[derive(Clone, Debug)]
pub struct SparseAccumulator {
    sums: Vec<f64>,
    /// One bit for each column that was added to.
    touched_bits: Vec<u64>,
    /// For each 64 words of `touched_bits`, whether any bit is set.
    touched_regions: Vec<bool>,
}

impl SparseAccumulator {
    /// Returns a zero vector. Methods panic unless their column is below `dimension`.
    pub fn new(dimension: usize) -> Self {
        Self {
            sums: vec![0.0; dimension],
            touched_bits: vec![0; dimension.div_ceil(64)],
            touched_regions: vec![false; dimension.div_ceil(64 * 64)],
        }
    }

    /// Returns the number of columns.
    pub fn dimension(&self) -> usize {
        self.sums.len()
    }

    /// Adds `value` to `column`.
    #[inline]
    pub fn add(&mut self, column: u32, value: f64) {
        let column = column as usize;
        self.sums[column] += value;
        self.touched_bits[column / 64] |= 1 << (column % 64);
        self.touched_regions[column / (64 * 64)] = true;
    }

    /// Returns the sum in `column`.
    #[inline]
    pub fn get(&self, column: u32) -> f64 {
        self.sums[column as usize]
    }

    /// Sets `column` to zero.
    pub fn clear(&mut self, column: u32) {
        self.sums[column as usize] = 0.0;
    }

    /// Calls `visit` with each nonzero sum in column order, and resets the accumulator.
    #[inline]
    pub fn drain(&mut self, mut visit: impl FnMut(u32, f64)) {
        let regions =
            self.touched_regions.iter_mut().zip(self.touched_bits.chunks_mut(64)).enumerate();
        for (region, (is_touched, words)) in regions.filter(|(_, (is_touched, _))| **is_touched) {
            *is_touched = false;
            for (index, word) in (region * 64..).zip(words) {
                while *word != 0 {
                    // Take the lowest set bit.
                    let column = index * 64 + word.trailing_zeros() as usize;
                    *word &= *word - 1;
                    if self.sums[column] != 0.0 {
                        visit(column as u32, std::mem::take(&mut self.sums[column]));
                    }
                }
            }
        }
    }
}
