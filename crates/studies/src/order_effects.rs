//! The three simulations of Maeda, Torii and Hidaka, on random subspaces.

use std::{fmt, io};

use fastrand::Rng;
use ndarray::{Array1, Array2};
use polysem_draw::{Markup, draw_scatter_plot, html, page};
use polysem_io::table::{Separator, TableWriter};
use polysem_io::{Error, Output, Progress, Result};
use polysem_senses::internal::vector::{Vector, sample_unit_vector};
use polysem_subspace::{Norms, Subspace};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strum::{Display, VariantArray};

use crate::{Report, StudyResults};

const MAX_TRIALS: usize = 1_000_000;
const AMBIENT_DIMENSION: usize = 10;
/// The dimensions of the subspaces *a* and *b*. The first pair is simulation 1.
const SUBSPACE_SIZES: [[usize; 2]; 7] = [[1, 1], [2, 1], [3, 2], [4, 2], [5, 4], [5, 2], [8, 2]];
/// The pair of dimensions in figures 4 and 5.
const PLOTTED_SIZES: [usize; 2] = [5, 2];
/// The difference below which two similarities are treated as equal.
const TIE_TOLERANCE: f64 = 1e-12;
/// Power iteration raises the matrix to the power 2^`SQUARING_COUNT`.
const SQUARING_COUNT: usize = 30;
const AXIS_LABELS: [&str; 2] = ["sim(a, b)", "sim(b, a)"];

/// The options of [`study_order_effects`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct OrderEffectStudy {
    /// The number of trials of each simulation, from 1 to 1,000,000.
    pub trials: usize,
    /// The random seed for the subspaces and the states.
    pub seed: u64,
}

impl Default for OrderEffectStudy {
    fn default() -> Self {
        Self { trials: 5000, seed: 0 }
    }
}

/// The state vector that a simulation projects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum InitialState {
    /// A random vector, projected twice.
    Random,
    /// The neutral combination of the top and the bottom eigenvector of *P*ₐ − *P*ᵦ, projected
    /// twice.
    Neutral,
    /// The centroid of the cue, projected once.
    Centroid,
}

/// The trials for one initial state and one pair of dimensions.
#[derive(Clone, Debug, Serialize)]
pub struct Simulation {
    /// The dimensions of *a* and of *b*.
    pub sizes: [usize; 2],
    /// The initial state of each trial.
    pub state: InitialState,
    /// For each trial, sim(*a*, *b*) and sim(*b*, *a*).
    pub points: Vec<[f64; 2]>,
}

impl Simulation {
    /// Returns the proportion of trials with sim(*a*, *b*) < sim(*b*, *a*), in which the smaller
    /// subspace is more similar to the larger than the reverse.
    pub fn compute_proportion_towards_larger(&self) -> f64 {
        let count = self.points.iter().filter(|[x, y]| *x < y - TIE_TOLERANCE).count();
        count as f64 / self.points.len() as f64
    }

    /// Returns the maximum of |sim(*a*, *b*) − sim(*b*, *a*)| over the trials.
    pub fn compute_max_asymmetry(&self) -> f64 {
        self.points.iter().map(|[x, y]| (x - y).abs()).fold(0.0, f64::max)
    }

    fn to_json(&self) -> Value {
        json!({
            "m": self.sizes[0],
            "n": self.sizes[1],
            "state": self.state.to_string(),
            "trials": self.points.len(),
            "towards_larger": self.compute_proportion_towards_larger(),
            "largest_gap": self.compute_max_asymmetry(),
        })
    }
}

/// The results of [`study_order_effects`].
#[derive(Clone, Debug)]
pub struct OrderEffectResults {
    /// One simulation for each pair of dimensions and each initial state.
    pub simulations: Vec<Simulation>,
    /// The forward and backward association strengths in the norms, for figure 3b.
    pub human_strengths: Vec<[f64; 2]>,
}

/// Runs each simulation in ten dimensions. With `norms`, the page also plots human strengths.
///
/// # Errors
///
/// Returns `InvalidParameter` if `trials` is out of range.
pub fn study_order_effects(
    norms: Option<&Norms>,
    study: &OrderEffectStudy,
    progress: &Progress,
) -> Result<Report<OrderEffectResults>> {
    let OrderEffectStudy { trials, seed } = *study;
    if !(1..=MAX_TRIALS).contains(&trials) {
        return Err(Error::invalid_parameter("trials", trials, format!("from 1 to {MAX_TRIALS}")));
    }
    progress.start_stage("Simulating", (SUBSPACE_SIZES.len() * trials) as u64);
    let mut simulations = Vec::new();
    for sizes in SUBSPACE_SIZES {
        // One generator for each trial makes the results independent of the thread count.
        let mut parent_rng = Rng::with_seed(seed);
        let rngs = Vec::from_iter((0..trials).map(|_| parent_rng.fork()));
        let points_by_trial: Vec<_> = rngs
            .into_par_iter()
            .map(|mut rng| progress.advance(1).and_then(|()| run_trial(sizes, &mut rng)))
            .collect::<Result<_>>()?;
        for (index, &state) in InitialState::VARIANTS.iter().enumerate() {
            let points = points_by_trial.iter().map(|points| points[index]).collect();
            simulations.push(Simulation { sizes, state, points });
        }
    }
    let human_strengths = norms.into_iter().flat_map(Norms::iter_strength_pairs).collect();
    Ok(Report::new("order-effects", OrderEffectResults { simulations, human_strengths }))
}

/// Returns sim(*a*, *b*) and sim(*b*, *a*) of two random subspaces for each [`InitialState`].
fn run_trial([size_a, size_b]: [usize; 2], rng: &mut Rng) -> Result<[[f64; 2]; 3]> {
    let a = generate_subspace(size_a, rng)?;
    let b = generate_subspace(size_b, rng)?;
    Ok([
        project_in_both_orders(&a, &b, &sample_unit_vector(AMBIENT_DIMENSION, rng))?,
        project_in_both_orders(&a, &b, &compute_neutral_state(&a, &b, rng)?)?,
        [a.compute_centroid_projection(&b)?, b.compute_centroid_projection(&a)?],
    ])
}

/// Returns the span of `dimension` random vectors, orthogonalized by modified Gram–Schmidt.
fn generate_subspace(dimension: usize, rng: &mut Rng) -> Result<Subspace> {
    let mut axes: Vec<Vector> = Vec::new();
    while axes.len() < dimension {
        let mut residual = sample_unit_vector(AMBIENT_DIMENSION, rng);
        for axis in &axes {
            residual = &residual - &axis.map(|x| x * axis.dot(&residual) / axis.squared_l2_norm());
        }
        axes.push(residual);
    }
    Subspace::span(&axes)
}

fn project_in_both_orders(a: &Subspace, b: &Subspace, state: &Vector) -> Result<[f64; 2]> {
    Ok([a.compute_sequential_projection(b, state)?, b.compute_sequential_projection(a, state)?])
}

/// Returns the combination of the top and the bottom eigenvector of *P*ₐ − *P*ᵦ in which their
/// eigenvalues cancel.
fn compute_neutral_state(a: &Subspace, b: &Subspace, rng: &mut Rng) -> Result<Vector> {
    let mut columns = Vec::with_capacity(AMBIENT_DIMENSION);
    for index in 0..AMBIENT_DIMENSION {
        let axis = Vector::new(AMBIENT_DIMENSION, vec![index], vec![1.0]);
        columns.push((&a.project(&axis)? - &b.project(&axis)?).to_dense());
    }
    let difference =
        Array2::from_shape_fn([AMBIENT_DIMENSION; 2], |(row, column)| columns[column][row]);
    let (top_vector, top_magnitude) = compute_extreme_eigenpair(&difference, 1.0, rng);
    let (bottom_vector, bottom_magnitude) = compute_extreme_eigenpair(&difference, -1.0, rng);
    let state = top_vector * bottom_magnitude.sqrt() + bottom_vector * top_magnitude.sqrt();
    Ok(Vector::new(AMBIENT_DIMENSION, (0..AMBIENT_DIMENSION).collect(), state.to_vec()))
}

/// Returns the top eigenvector of `sign * matrix` and the magnitude of its eigenvalue, by power
/// iteration with repeated squaring. `matrix` is symmetric, with eigenvalues from -1 to 1.
fn compute_extreme_eigenpair(matrix: &Array2<f64>, sign: f64, rng: &mut Rng) -> (Array1<f64>, f64) {
    // Adding the identity makes every eigenvalue non-negative, so the top one dominates.
    let mut power: Array2<f64> = Array2::eye(AMBIENT_DIMENSION) + matrix * sign;
    for _ in 0..SQUARING_COUNT {
        power = power.dot(&power) / power.diag().sum().powi(2);
    }
    let vector = power.dot(&sample_unit_vector(AMBIENT_DIMENSION, rng).to_dense());
    let eigenvector = &vector / vector.dot(&vector).sqrt();
    let magnitude = eigenvector.dot(&matrix.dot(&eigenvector)).abs();
    (eigenvector, magnitude)
}

impl OrderEffectResults {
    fn plot_simulation(&self, title: &str, sizes: [usize; 2], state: InitialState) -> Markup {
        html! {
            @for simulation in &self.simulations {
                @if simulation.sizes == sizes && simulation.state == state {
                    (draw_scatter_plot(&simulation.points, title, AXIS_LABELS))
                }
            }
        }
    }
}

impl StudyResults for OrderEffectResults {
    fn to_json_fields(&self, _notes: &[String]) -> Value {
        let simulations = Vec::from_iter(self.simulations.iter().map(Simulation::to_json));
        json!({"dimensions": AMBIENT_DIMENSION, "simulations": simulations})
    }

    /// Returns a page with figures 3 to 5 of Maeda, Torii and Hidaka.
    fn render_html(&self, _study: &str, _notes: &[String]) -> String {
        let body = html! {
            p {
                "Two random subspaces a and b, of m and n dimensions in " (AMBIENT_DIMENSION)
                ", are compared both ways."
            }
            h2 { "Figure 3: two lines" }
            p { "From any state, the two directions of a sequential projection differ by at most 0.385. People's can differ by far more." }
            figure {
                (self.plot_simulation("(a) random state", SUBSPACE_SIZES[0], InitialState::Random))
                @if !self.human_strengths.is_empty() {
                    (draw_scatter_plot(&self.human_strengths, "(b) people", AXIS_LABELS))
                }
            }
            h2 { "Figures 4 and 5: " (PLOTTED_SIZES[0]) " dimensions against " (PLOTTED_SIZES[1]) }
            p {
                "The paper does not say which neutral state it takes. This one mixes the top and the bottom eigenvector of the "
                "difference of the projections, and always favours the larger subspace. Other neutral states need not."
            }
            figure {
                (self.plot_simulation("4 (a) neutral state", PLOTTED_SIZES, InitialState::Neutral))
                (self.plot_simulation("4 (b) random state", PLOTTED_SIZES, InitialState::Random))
                (self.plot_simulation("5: centroid", PLOTTED_SIZES, InitialState::Centroid))
            }
            h2 { "The share of trials with sim(a, b) < sim(b, a)" }
            table {
                thead { tr { th { "m, n" } @for state in InitialState::VARIANTS { th { (state) } } } }
                @for row in self.simulations.chunks(InitialState::VARIANTS.len()) { tr {
                    td { (row[0].sizes[0]) ", " (row[0].sizes[1]) }
                    @for simulation in row {
                        td { (format!("{:.3}", simulation.compute_proportion_towards_larger())) }
                    }
                } }
            }
        };
        page("Study of order effects", body).into_string()
    }

    fn write_items(&self, output: &mut Output) -> io::Result<()> {
        let header = ["state", "m", "n", "forward", "backward"];
        let mut table = TableWriter::new(output, Separator::Tab, &header)?;
        for Simulation { sizes: [m, n], state, points } in &self.simulations {
            let state = state.to_string();
            for &[forward, backward] in points {
                table.write_record(
                    &[&state],
                    &[*m as f64, *n as f64, forward, backward].map(Some),
                )?;
            }
        }
        table.finish()
    }
}

impl fmt::Display for OrderEffectResults {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "m  n  state     a→b < b→a  largest gap")?;
        for simulation in &self.simulations {
            let Simulation { sizes: [m, n], state, .. } = simulation;
            let proportion = simulation.compute_proportion_towards_larger();
            let max_asymmetry = simulation.compute_max_asymmetry();
            writeln!(f, "{m}  {n}  {state:10}{proportion:9.3}{max_asymmetry:13.3}")?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn study_order_effects_rejects_zero_trials() {
        let study = OrderEffectStudy { trials: 0, seed: 0 };
        let error = study_order_effects(None, &study, &Progress::default()).unwrap_err();
        assert_eq!(error.to_string(), "`trials` must be from 1 to 1000000, got 0");
    }

    #[test]
    fn study_order_effects_matches_known_proportions_and_bounds() {
        let study = OrderEffectStudy { trials: 1500, seed: 1 };
        let report = study_order_effects(None, &study, &Progress::default()).unwrap();
        for simulation in &report.simulations {
            let Simulation { sizes, state, points } = simulation;
            let expected = match (state, sizes) {
                (InitialState::Centroid, [1, 1]) => 0.0,
                (InitialState::Neutral, [1, 1]) => continue,
                (InitialState::Random, _) => 0.5,
                (InitialState::Neutral, _) | (_, [2, 1]) => 1.0,
                (_, [3, 2]) => 0.719,
                (_, [4, 2]) => 0.839,
                (_, [5, 2]) => 0.914,
                (_, [5, 4]) => 0.647,
                _ => 0.993,
            };
            let standard_error = f64::sqrt(expected * (1.0 - expected) / study.trials as f64);
            let actual = simulation.compute_proportion_towards_larger();
            assert!(
                (actual - expected).abs() <= 4.0 * standard_error,
                "{sizes:?} {state}: expected {expected}, got {actual}"
            );
            if *state != InitialState::Centroid {
                assert!(simulation.compute_max_asymmetry() <= 2.0 / 27f64.sqrt());
                assert!(points.iter().all(|[x, y]| (x.sqrt() - y.sqrt()).abs() <= 0.5));
            }
        }
    }
}
