//! Two-sample statistics for the distances of the analogies and of a control.

use ndarray::Array1;
use serde::Serialize;

use super::sample::AnalogySample;
use crate::Estimate;
use crate::statistics::{Bootstrap, compute_ranks, count_draws};

const BOOTSTRAP: Bootstrap = Bootstrap::Parallel(1000);

/// The size, mean and unbiased variance of a sample.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Moments {
    pub count: usize,
    pub mean: Option<f64>,
    pub variance: Option<f64>,
}

impl Moments {
    pub fn from_values(values: impl IntoIterator<Item = f64>) -> Self {
        let values = Array1::from_iter(values);
        Self {
            count: values.len(),
            mean: values.mean(),
            variance: (values.len() > 1).then(|| values.var(1.0)),
        }
    }
}

/// A comparison of a control with the analogies. An effect is positive if the control is farther
/// from parallelograms.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Contrast {
    /// Welch's *t*, which assumes that the quadruples are independent.
    pub t: f64,
    /// The Welch–Satterthwaite approximation.
    pub degrees_of_freedom: f64,
    pub cohens_d: f64,
    /// The probability that a control has a larger distance than an analogy.
    pub auc: f64,
    /// The difference of the means, with an interval from resampling the word pairs.
    pub difference: Option<Estimate>,
    /// The one-sided bootstrap p-value: the add-one proportion of resamples in which the difference
    /// is at most 0.
    pub p: f64,
}

impl Contrast {
    /// Compares `control_distances` with `analogy_distances`. Each has an entry per analogy of
    /// `sample`. Returns `None` if either has fewer than two distances, or if both are constant.
    pub fn compute(
        sample: &AnalogySample,
        analogy_distances: &[Option<f64>],
        control_distances: &[Option<f64>],
    ) -> Option<Self> {
        let analogy_values = analogy_distances.iter().flatten().copied();
        let control_values = control_distances.iter().flatten().copied();
        let analogy = Moments::from_values(analogy_values.clone());
        let control = Moments::from_values(control_values.clone());
        let n = analogy.count as f64;
        let m = control.count as f64;
        let difference = control.mean? - analogy.mean?;
        let analogy_mean_variance = analogy.variance? / n;
        let control_mean_variance = control.variance? / m;
        let squared_error =
            Some(analogy_mean_variance + control_mean_variance).filter(|&error| error > 0.0)?;
        // The AUC is the Mann–Whitney U statistic divided by n m.
        let control_rank_sum: f64 =
            compute_ranks(analogy_values.chain(control_values))[analogy.count..].iter().sum();

        // The word pairs are resampled within each section.
        let strata = Vec::from_iter(sample.sections.iter().map(|(_, pairs)| pairs.clone()));
        let mut replicates = BOOTSTRAP.compute_replicates(&strata, |resample| {
            let pair_counts = count_draws(resample);
            compute_resampled_mean(sample, control_distances, &pair_counts)
                - compute_resampled_mean(sample, analogy_distances, &pair_counts)
        });
        replicates.retain(|replicate| replicate.is_finite());
        let nonpositive_count = replicates.iter().filter(|&&replicate| replicate <= 0.0).count();
        Some(Self {
            t: difference / squared_error.sqrt(),
            degrees_of_freedom: squared_error.powi(2)
                / (analogy_mean_variance.powi(2) / (n - 1.0)
                    + control_mean_variance.powi(2) / (m - 1.0)),
            cohens_d: difference / analogy.variance?.midpoint(control.variance?).sqrt(),
            auc: (control_rank_sum - m * (m + 1.0) / 2.0) / (n * m),
            p: (1 + nonpositive_count) as f64 / (1 + replicates.len()) as f64,
            difference: Estimate::from_replicates(difference, replicates.into_iter()),
        })
    }
}

/// Returns the mean of `distances`, each weighted by the product of the counts of its two pairs.
fn compute_resampled_mean(
    sample: &AnalogySample,
    distances: &[Option<f64>],
    pair_counts: &[f64],
) -> f64 {
    let mut weight_sum = 0.0;
    let mut weighted_sum = 0.0;
    for (&(_, [a, b]), distance) in sample.analogies.iter().zip(distances) {
        if let Some(distance) = distance {
            let weight = pair_counts[a] * pair_counts[b];
            weight_sum += weight;
            weighted_sum += weight * distance;
        }
    }
    weighted_sum / weight_sum
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build_sample() -> AnalogySample {
        AnalogySample {
            sections: vec![(String::new(), 0..3)],
            pairs: vec![[0; 2]; 3],
            analogies: vec![(0, [0, 1]), (0, [0, 2]), (0, [1, 2])],
            listed_pair_count: 3,
        }
    }

    #[test]
    fn contrast_matches_closed_form_statistics() {
        let analogy_distances = [1.0, 2.0, 3.0].map(Some);
        let control_distances = [3.0, 4.0, 5.0].map(Some);
        let contrast =
            Contrast::compute(&build_sample(), &analogy_distances, &control_distances).unwrap();
        for (actual, expected) in [
            (contrast.t, 6f64.sqrt()),
            (contrast.degrees_of_freedom, 4.0),
            (contrast.cohens_d, 2.0),
            (contrast.auc, 8.5 / 9.0),
            (contrast.difference.unwrap().low, 2.0),
        ] {
            assert!((actual - expected).abs() < 1e-9, "{contrast:?}");
        }
    }

    #[test]
    fn contrast_is_none_for_constant_distances() {
        assert!(Contrast::compute(&build_sample(), &[Some(1.0); 3], &[Some(2.0); 3]).is_none());
    }
}
