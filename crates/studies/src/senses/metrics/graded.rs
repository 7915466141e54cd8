//! Graded labels, which give an instance several weighted senses.

use std::fmt;

use super::divide_or_zero;

/// The distinct senses of one instance, each with a finite, non-negative weight.
///
/// The metrics divide the weights by their maximum, so the scale is arbitrary. An empty label marks
/// an unlabelled instance.
pub type GradedLabel = Vec<(u32, f64)>;

/// The error of [`parse_graded_label`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidWeight {
    /// The `sense/weight` entry whose weight is invalid.
    pub entry: String,
}

impl fmt::Display for InvalidWeight {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the weight in {:?} must be a finite, non-negative number", self.entry)
    }
}

impl std::error::Error for InvalidWeight {}

/// Parses comma-separated `sense/weight` entries, such as `add%2:32:01::/4,add%2:30:00::/2`.
///
/// Returns the distinct senses in their input order, with unnormalized weights. As in the
/// SemEval-2013 scorers, every weight is 1 if a sense is repeated or has no weight.
///
/// # Errors
///
/// Returns [`InvalidWeight`] if the text after a `/` is not a finite, non-negative number.
pub fn parse_graded_label(label: &str) -> Result<Vec<(&str, f64)>, InvalidWeight> {
    let mut senses: Vec<(&str, f64)> = Vec::new();
    let mut is_uniform = false;
    for entry in label.split(',').map(str::trim).filter(|entry| !entry.is_empty()) {
        let (sense, weight) = parse_entry(entry)?;
        let is_repeated = senses.iter().any(|&(previous, _)| previous == sense);
        is_uniform |= is_repeated || weight.is_none();
        if !is_repeated {
            senses.push((sense, weight.unwrap_or(1.0)));
        }
    }
    if is_uniform {
        for (_, weight) in &mut senses {
            *weight = 1.0;
        }
    }
    Ok(senses)
}

fn parse_entry(entry: &str) -> Result<(&str, Option<f64>), InvalidWeight> {
    let Some((sense, weight)) = entry.split_once('/') else {
        return Ok((entry, None));
    };
    match weight.parse::<f64>() {
        Ok(weight) if weight.is_finite() && weight >= 0.0 => Ok((sense, Some(weight))),
        _ => Err(InvalidWeight { entry: entry.to_owned() }),
    }
}

/// Divides the weights of `label` by their maximum. Weights that are all 0 remain 0.
pub(super) fn normalize_label(label: &[(u32, f64)]) -> GradedLabel {
    let max_weight = label.iter().map(|&(_, weight)| weight).fold(0.0, f64::max);
    label.iter().map(|&(sense, weight)| (sense, divide_or_zero(weight, max_weight))).collect()
}
