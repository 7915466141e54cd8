//! The memory limit of a decomposition.

use polysem_io::{Error, Result};

/// The maximum number of values in the factors: 8 GB.
const MAX_VALUE_COUNT: usize = 1 << 31;

/// Fails unless `copy_count` matrices of `row_count` × `rank` values can be allocated.
pub fn check_memory(row_count: usize, rank: usize, copy_count: usize) -> Result<()> {
    let value_count = row_count.saturating_mul(rank);
    if value_count > MAX_VALUE_COUNT {
        let max_rank = MAX_VALUE_COUNT / row_count;
        return Err(Error::limit_exceeded("`rank` for a tensor of this size", max_rank, rank));
    }
    let mut buffer = Vec::<f32>::new();
    if std::hint::black_box(&mut buffer).try_reserve_exact(copy_count * value_count).is_err() {
        let megabytes = (copy_count * value_count * size_of::<f32>()).div_ceil(1_000_000);
        return Err(Error::invalid(format!(
            "cannot allocate the {megabytes} MB that `rank` {rank} needs"
        )));
    }
    Ok(())
}
