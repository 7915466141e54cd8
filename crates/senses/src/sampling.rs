//! Deterministic stratified sampling.

/// Returns `limit` ascending indices below `count`, or all of them if `count <= limit`.
///
/// One index is drawn from each of `limit` equal strata, with a fixed seed. A fixed stride would
/// miss a sense if the rows alternate between two senses.
pub fn sample_indices(count: usize, limit: usize) -> Vec<usize> {
    let size = count.min(limit);
    let mut rng = fastrand::Rng::with_seed(0);
    let strata = (0..size).map(|index| index * count / size..(index + 1) * count / size);
    strata.map(|stratum| stratum.start + rng.u64(..stratum.len() as u64) as usize).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sample_indices_is_ascending_and_not_periodic() {
        assert_eq!(sample_indices(3, 5), [0, 1, 2]);
        let indices = sample_indices(2000, 1000);
        assert!(indices.iter().enumerate().all(|(stratum, index)| index / 2 == stratum));
        assert!((450..550).contains(&indices.iter().filter(|&&index| index % 2 == 0).count()));
    }
}
