//! The multiple-choice task: selecting the option that is most related to a target word.

use ndarray::{Array1, Array2, Axis, s};
use polysem_draw::{Markup, Wireframe, draw_side_by_side};
use polysem_geometry::{PrincipalCoordinates, WordSpace};
use polysem_io::{Error, Result};
use polysem_linalg::compute_left_singular_vectors;
use polysem_senses::internal::vector;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray, VariantNames};

/// The largest squared norm, or difference of two scores, that is treated as zero.
const EPSILON: f64 = 1e-12;
const MAX_OPTIONS: usize = 200;

/// A method of scoring the options of a [`Choice`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[derive(Display, EnumString, IntoStaticStr, VariantArray, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum ChoiceMethod {
    /// The cosine with the target.
    Cosine,
    /// The cosine with the projection of the target onto the span of the options, as in Asakawa and
    /// Kondo. It is the plain cosine times a constant, so the ranking is the same.
    Projection,
    /// The least-squares coefficient of the option in that projection, which measures what only
    /// this option explains.
    Regression,
    /// The cosine of the projection with the option minus the mean of the options.
    #[default]
    Centred,
}

impl ChoiceMethod {
    /// All methods.
    pub const ALL: &[Self] = <Self as VariantArray>::VARIANTS;
}

/// The result of [`Choice::summarize`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ChoiceSummary {
    /// The target word.
    pub target: String,
    /// The best option, or `None` if all scores are equal.
    pub choice: Option<String>,
    /// See [`Choice::explained_proportion`].
    pub explained: f64,
    /// The options, in the given order.
    pub options: Vec<OptionScores>,
}

/// The score of one option under each [`ChoiceMethod`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OptionScores {
    /// The option.
    pub word: String,
    /// The score under [`ChoiceMethod::Cosine`].
    pub cosine: f64,
    /// The score under [`ChoiceMethod::Projection`].
    pub projection: f64,
    /// The score under [`ChoiceMethod::Regression`].
    pub regression: f64,
    /// The score under [`ChoiceMethod::Centred`].
    pub centred: f64,
}

impl OptionScores {
    /// Returns the score under `method`.
    pub fn score(&self, method: ChoiceMethod) -> f64 {
        match method {
            ChoiceMethod::Cosine => self.cosine,
            ChoiceMethod::Projection => self.projection,
            ChoiceMethod::Regression => self.regression,
            ChoiceMethod::Centred => self.centred,
        }
    }
}

/// A multiple-choice question: a target word and its options.
///
/// ```
/// use ndarray::array;
/// use polysem_geometry::WordSpace;
/// use polysem_tasks::{Choice, ChoiceMethod};
///
/// let words = ["gull", "sea", "pond"].into_iter().collect();
/// let space = WordSpace::from_dense(words, array![[4., 3., 12.], [1., 0., 0.], [0., 1., 0.]].view())?;
/// let choice = Choice::new(&space, 0, &[1, 2])?;
/// assert_eq!(format!("{:.2?}", choice.compute_scores(ChoiceMethod::Cosine)), "[0.31, 0.23]");
/// assert_eq!(format!("{:.2?}", choice.compute_scores(ChoiceMethod::Projection)), "[0.80, 0.60]");
/// # Ok::<(), polysem_io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Choice {
    space: WordSpace,
    /// The target, and then the options.
    words: Vec<u32>,
    /// The cosines of the options with one another.
    gram: Array2<f64>,
    /// The cosine of each option with the target.
    cosines: Array1<f64>,
    /// The minimum-norm coefficients of the options in the projection of the target. Duplicate
    /// options get equal coefficients.
    coefficients: Array1<f64>,
}

impl Choice {
    /// Like [`new`](Self::new), with the words given by their labels.
    ///
    /// # Errors
    ///
    /// Fails if a word is unknown, and as [`new`](Self::new) does.
    pub fn from_words(space: &WordSpace, target: &str, options: &[&str]) -> Result<Self> {
        let target = space.word(target)?;
        let options: Vec<u32> =
            options.iter().map(|word| space.word(word)).collect::<Result<_>>()?;
        Self::new(space, target, &options)
    }

    /// Projects `target` onto the span of `options`, which are word indices in `space`. The
    /// pseudoinverse takes O(*n*³) time for *n* options.
    ///
    /// # Errors
    ///
    /// Fails if an index is out of range or has a zero vector, or unless there are 2 to 200
    /// options.
    pub fn new(space: &WordSpace, target: u32, options: &[u32]) -> Result<Self> {
        if !(2..=MAX_OPTIONS).contains(&options.len()) {
            let expected = format!("a list of 2 to {MAX_OPTIONS} words");
            return Err(Error::invalid_parameter("options", options.len(), expected));
        }
        let words = [&[target], options].concat();
        for &word in &words {
            space.require_nonzero(word)?;
        }
        let vectors = Vec::from_iter(
            words.iter().map(|&word| vector::normalize(vector::from_word(space, word))),
        );
        let gram =
            Array2::from_shape_fn([options.len(); 2], |(a, b)| vectors[a + 1].dot(&vectors[b + 1]));
        let cosines = Array1::from_iter(vectors[1..].iter().map(|option| option.dot(&vectors[0])));
        // Solve the normal equations with the pseudoinverse of the Gram matrix.
        let (eigenvectors, eigenvalues) = compute_left_singular_vectors(gram.view())
            .ok_or_else(|| Error::invalid("a vector of `options` has a NaN or infinite entry"))?;
        let inverses = Array1::from(eigenvalues)
            .mapv(|value| if value > EPSILON { value.recip() } else { 0.0 });
        let coefficients = eigenvectors.dot(&(cosines.dot(&eigenvectors) * inverses));
        Ok(Self { space: space.clone(), words, gram, cosines, coefficients })
    }

    /// Returns the proportion of the squared norm of the target that is in the span of the options.
    pub fn explained_proportion(&self) -> f64 {
        self.coefficients.dot(&self.cosines).clamp(0.0, 1.0)
    }

    /// Returns the score of each option under `method`.
    pub fn compute_scores(&self, method: ChoiceMethod) -> Vec<f64> {
        let projected =
            self.cosines.mapv(|cosine| divide_by_norm(cosine, self.explained_proportion()));
        let option_count = self.cosines.len() as f64;
        match method {
            ChoiceMethod::Cosine => self.cosines.to_vec(),
            ChoiceMethod::Projection => projected.to_vec(),
            ChoiceMethod::Regression => self.coefficients.to_vec(),
            ChoiceMethod::Centred => {
                // For a unit vector x and the mean m, |x − m|² = 1 − 2 x·m + m·m.
                let mean_products = self.gram.sum_axis(Axis(1)) / option_count;
                let squared_norms = 1.0 - 2.0 * &mean_products + mean_products.sum() / option_count;
                let centred = &projected - projected.sum() / option_count;
                centred
                    .iter()
                    .zip(squared_norms)
                    .map(|(&product, squared_norm)| divide_by_norm(product, squared_norm))
                    .collect()
            }
        }
    }

    /// Returns the index of the first option with the highest score, or `None` if all are tied.
    pub fn select_best(&self, method: ChoiceMethod) -> Option<usize> {
        let scores = self.compute_scores(method);
        let max_score = scores.iter().copied().reduce(f64::max)?;
        let is_best = |&score: &f64| score >= max_score - EPSILON;
        scores.iter().position(is_best).filter(|_| !scores.iter().all(is_best))
    }

    /// Returns every score of every option, and the best option under `method`.
    pub fn summarize(&self, method: ChoiceMethod) -> ChoiceSummary {
        let labels = self.space.words().pick(&self.words);
        let [cosine, projection, regression, centred] = [
            ChoiceMethod::Cosine,
            ChoiceMethod::Projection,
            ChoiceMethod::Regression,
            ChoiceMethod::Centred,
        ]
        .map(|method| self.compute_scores(method));
        let options = labels[1..].iter().enumerate().map(|(index, &word)| OptionScores {
            word: word.to_owned(),
            cosine: cosine[index],
            projection: projection[index],
            regression: regression[index],
            centred: centred[index],
        });
        ChoiceSummary {
            target: labels[0].to_owned(),
            choice: self.select_best(method).map(|index| labels[index + 1].to_owned()),
            explained: self.explained_proportion(),
            options: options.collect(),
        }
    }

    /// Returns an SVG plot of the words before and after the target is projected onto the span of
    /// the options. Each panel has its own two principal axes, and a line from the target to the
    /// choice.
    ///
    /// # Errors
    ///
    /// Fails if all the points of a panel coincide.
    pub fn to_svg(&self, method: ChoiceMethod) -> Result<String> {
        let before = self.space.gather_unit_points(&self.words)?;
        let mut after = before.clone();
        let projected = self.coefficients.dot(&before.slice(s![1.., ..]));
        after.row_mut(0).assign(&(projected / self.explained_proportion().max(EPSILON).sqrt()));

        let labels = Vec::from_iter(self.words.iter().map(|&word| &self.space.words()[word]));
        let draw_panel = |rows: Array2<f64>, method, title| -> Result<Markup> {
            let edges = Vec::from_iter(self.select_best(method).map(|best| [0, best + 1]));
            let points = PrincipalCoordinates::new(rows.view())?.project_to_3d();
            Ok(Wireframe { points: &points, labels: &labels, edges: &edges }.draw_flat(title))
        };
        let panels = [
            draw_panel(before, ChoiceMethod::Cosine, "Before projection")?,
            draw_panel(after, method, "After projection")?,
        ];
        Ok(draw_side_by_side(&panels, "A target and its options, before and after projection").0)
    }
}

/// Returns `value` divided by the square root of `squared_norm`, or 0 if that is zero.
fn divide_by_norm(value: f64, squared_norm: f64) -> f64 {
    if squared_norm > EPSILON { value / squared_norm.sqrt() } else { 0.0 }
}
