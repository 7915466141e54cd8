//! Bounds on the size of a concept, and the pruning tests that follow from them.

/// Inclusive bounds. Rows are objects and columns are attributes, unless the problem is transposed.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    pub min_rows: usize,
    pub max_rows: usize,
    pub min_columns: usize,
    pub max_columns: usize,
    pub min_area: u64,
}

// The tests run at every node, so they use `&` instead of `&&` to avoid branches.
impl Bounds {
    pub const NONE: Self = Self {
        min_rows: 0,
        max_rows: usize::MAX,
        min_columns: 0,
        max_columns: usize::MAX,
        min_area: 0,
    };

    pub fn transpose(self) -> Self {
        Self {
            min_rows: self.min_columns,
            max_rows: self.max_columns,
            min_columns: self.min_rows,
            max_columns: self.max_rows,
            ..self
        }
    }

    /// Returns whether a concept of `row_count` rows and `intent_len` columns is within the bounds.
    #[inline(always)]
    pub fn accepts(&self, row_count: usize, intent_len: usize) -> bool {
        (row_count >= self.min_rows)
            & (row_count <= self.max_rows)
            & (intent_len >= self.min_columns)
            & (intent_len <= self.max_columns)
            & (row_count as u64 * intent_len as u64 >= self.min_area)
    }

    /// Returns whether adding up to `candidate_count` columns to a node of `row_count` rows and
    /// `intent_len` columns may give a descendant within the bounds.
    #[inline(always)]
    pub fn may_accept_descendant(
        &self,
        row_count: usize,
        intent_len: usize,
        candidate_count: usize,
    ) -> bool {
        (candidate_count > 0)
            & (intent_len < self.max_columns)
            & (intent_len + candidate_count >= self.min_columns)
            & (row_count as u64 * (intent_len + candidate_count) as u64 >= self.min_area)
    }

    /// Returns whether every descendant with at least `min_rows` rows is within the bounds. It
    /// tests the largest and the smallest possible size.
    #[inline(always)]
    pub fn accepts_all_descendants(
        &self,
        row_count: usize,
        intent_len: usize,
        candidate_count: usize,
    ) -> bool {
        self.accepts(row_count, intent_len + candidate_count)
            & self.accepts(self.min_rows.max(1), intent_len + 1)
    }

    /// Splits the bounds into *bands*, which are disjoint ranges of the row count. `min_area`
    /// prunes little by itself, but in a narrow band it implies a `min_columns`, which prunes well.
    ///
    /// `max_support` is the length of the longest column, and `max_row_len` that of the longest
    /// row.
    pub fn split_into_bands(
        self,
        max_support: usize,
        max_row_len: usize,
    ) -> impl Iterator<Item = Self> {
        let min_rows = self.min_rows.max(self.compute_min_side_len(max_row_len));
        std::iter::successors(self.build_band(min_rows, max_support), move |previous| {
            self.build_band(previous.max_rows.checked_add(1)?, max_support)
        })
    }

    /// Returns the band that starts at `min_rows`, or `None` if no concept has that many rows.
    fn build_band(self, min_rows: usize, max_support: usize) -> Option<Self> {
        // `min_columns` is what `min_area` requires at 1.5 × `min_rows` rows. The band ends at the
        // last row count that requires as many columns.
        let target_rows = min_rows.saturating_add(min_rows / 2).min(max_support);
        let min_columns = self.compute_min_side_len(target_rows).max(self.min_columns);
        let is_last = min_columns <= self.min_columns.max(self.compute_min_side_len(max_support));
        let max_rows =
            if is_last { usize::MAX } else { self.compute_min_side_len(min_columns - 1) - 1 };
        let max_rows = max_rows.min(self.max_rows);
        (min_rows <= max_support.min(max_rows)).then_some(Self {
            min_rows,
            max_rows,
            min_columns,
            ..self
        })
    }

    /// Returns the minimum length of one side of a concept that reaches `min_area` with `side_len`
    /// members on the other side.
    fn compute_min_side_len(&self, side_len: usize) -> usize {
        self.min_area.div_ceil(side_len.max(1) as u64) as usize
    }
}
