//! The distance of analogies from parallelograms: chapter 4 of Maeda (2023).

mod contrast;
mod sample;
mod section_tables;
mod tables;
mod thesis;

use std::num::NonZeroUsize;

use foldhash::HashSet;
use itertools::Itertools;
use polysem_geometry::{Quadrilateral, Reduction, VectorSource, WordSpace, WordSpaceOptions};
use polysem_io::{Error, Labels, MemoryBudget, Progress, Result, Source};
use polysem_matrix::internal::{RowBuffer, RowwiseBuilder, select_top_k};
use polysem_matrix::{Matrix, Model, Weight, Weighting};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::gold::CaseInsensitiveIndex;
use super::{Analogies, TabularResults};
use crate::Report;
use sample::{AnalogySample, QuadrupleKind};
use tables::TableBuilder;

/// The options of [`study_parallelograms`]. The defaults are those of Maeda (2023).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ParallelogramStudy {
    /// The vocabulary sizes. For a size *n*, the vocabulary is the *n* most frequent words plus the
    /// words of the analogies. The detailed tables use the first size.
    pub sizes: Vec<NonZeroUsize>,
    /// The weighting of a model's counts.
    pub weighting: Weighting,
    /// The SVD that gives a second, reduced space for each size.
    pub reduction: Reduction,
    /// The section whose best and worst analogies are listed. The default is `family` if it exists,
    /// and otherwise the first section.
    pub section: Option<String>,
    /// The random seed for the control quadruples.
    pub seed: u64,
}

impl ParallelogramStudy {
    /// Takes the weighting and the reduction from `options`, and returns `source`, reduced if it
    /// holds vectors and `options` have a rank.
    ///
    /// # Errors
    ///
    /// Fails if `options` limit the words of a model, or if the reduction fails.
    pub fn apply_space_options(
        &mut self,
        source: VectorSource,
        options: &WordSpaceOptions,
        progress: &Progress,
    ) -> Result<VectorSource> {
        self.weighting = options.weighting.unwrap_or(self.weighting);
        self.reduction.rank = options.rank.unwrap_or(self.reduction.rank);
        self.reduction.power = options.power.unwrap_or(self.reduction.power);
        match source {
            VectorSource::Vectors(space) if options.rank.is_some() => {
                Ok(VectorSource::Vectors(space.reduce(&self.reduction, progress)?.into()))
            }
            VectorSource::Model(_) if options.max_words.is_some() => Err(Error::invalid(
                "`vocabulary` applies only to vectors; use `sizes` to limit the words of a model",
            )),
            other => Ok(other),
        }
    }
}

impl Default for ParallelogramStudy {
    fn default() -> Self {
        Self {
            sizes: [10_000, 1000].into_iter().filter_map(NonZeroUsize::new).collect(),
            weighting: Weighting { weight: Weight::Log, ..Weighting::default() },
            reduction: Reduction { power: 1.0, ..Reduction::default() },
            section: None,
            seed: 0,
        }
    }
}

/// The quadruples in one space and their distances, indexed by [`QuadrupleKind`].
struct SpaceMeasurements {
    name: String,
    vocabulary_size: usize,
    quadruples: [Vec<[u32; 4]>; 4],
    /// `None` for a quadruple of four equal vectors.
    quadrilaterals: [Vec<Option<Quadrilateral>>; 4],
}

/// Measures the normalized distance from a parallelogram for the analogies in `files` and for three
/// kinds of control quadruple.
///
/// Vectors that do not come from a model are used unchanged, and are assumed to be in descending
/// order of frequency.
///
/// # Errors
///
/// Returns `Io` or `Malformed` if a gold file cannot be read, and `Empty` if there is no item to
/// score. Returns `UnknownLabel` for an unknown `section`.
pub fn study_parallelograms(
    source: &VectorSource,
    files: &[Source],
    study: &ParallelogramStudy,
    progress: &Progress,
) -> Result<Report<TabularResults>> {
    if files.is_empty() {
        return Err(Error::empty(
            "no gold file was given; expected a file with four words on each line",
        ));
    }
    if study.sizes.is_empty() {
        return Err(Error::empty("`sizes` must contain at least one vocabulary size"));
    }
    let mut report = Report::new(
        "parallelograms",
        TabularResults::new("Analogies as parallelograms", &tables::ITEM_HEADER),
    );
    let mut gold = Analogies::read_all(files, progress)?;
    if gold.iter().any(has_sections) {
        for file in gold.extract_if(.., |file| !has_sections(file)) {
            report.notes.push(format!("{} has no sections, and is left out.", file.name));
        }
    }
    let (words, words_by_frequency): (&Labels, Vec<u32>) = match source {
        VectorSource::Model(model) => {
            (model.words(), select_most_frequent(model.frequencies(), usize::MAX).collect())
        }
        VectorSource::Vectors(space) => (space.words(), (0..space.len() as u32).collect()),
    };
    let mut rng = fastrand::Rng::with_seed(study.seed);
    let sample = AnalogySample::new(&gold, &CaseInsensitiveIndex::new(words), &mut rng);
    if sample.analogies.is_empty() {
        return Err(Error::empty("no analogy has all its words in the space"));
    }
    let section_index = sample.select_section(study.section.as_deref())?;

    let mut spaces = Vec::new();
    let mut reduced_spaces = Vec::new();
    let analogy_words = HashSet::from_iter(sample.pairs.iter().flatten().copied());
    for size in study.sizes.iter().unique().map(|size| size.get()) {
        let vocabulary: Vec<u32> = words_by_frequency
            .iter()
            .enumerate()
            .filter(|&(rank, word)| rank < size || analogy_words.contains(word))
            .map(|(_, &word)| word)
            .collect();
        let quadruples =
            QuadrupleKind::ALL.map(|kind| sample.draw_quadruples(kind, &vocabulary, &mut rng));
        let measure_quadruples = |prefix: &str, space: &WordSpace| {
            measure_space(format!("{prefix}{size}"), space, vocabulary.len(), &quadruples, progress)
        };
        match source {
            VectorSource::Vectors(space) => spaces.push(measure_quadruples("vectors", space)?),
            VectorSource::Model(model) => {
                let space = build_space(model, &vocabulary, size, &study.weighting, progress)?;
                let prefix = match study.weighting.weight {
                    Weight::Log => "logfreq".to_owned(),
                    weight => weight.to_string(),
                };
                spaces.push(measure_quadruples(&prefix, &space)?);
                reduced_spaces
                    .push(measure_quadruples("svd", &space.reduce(&study.reduction, progress)?)?);
            }
        }
    }
    spaces.extend(reduced_spaces);
    TableBuilder { sample: &sample, words, spaces: &spaces, section_index }.add_tables(&mut report);
    Ok(report)
}

fn has_sections(file: &Analogies) -> bool {
    file.relations.iter().any(|relation| relation.name.is_some())
}

/// Returns the indices of the `limit` largest `frequencies`, in descending order of frequency.
fn select_most_frequent(frequencies: &[f64], limit: usize) -> impl Iterator<Item = u32> {
    select_top_k((0..).zip(frequencies.iter().copied()), limit).into_iter().map(|(index, _)| index)
}

fn measure_space(
    name: String,
    space: &WordSpace,
    vocabulary_size: usize,
    quadruples: &[Vec<[u32; 4]>; 4],
    progress: &Progress,
) -> Result<SpaceMeasurements> {
    let quadruple_count: usize = quadruples.iter().map(Vec::len).sum();
    progress.start_stage(&format!("Measuring {name}"), quadruple_count as u64);
    let mut quadrilaterals: [Vec<_>; 4] = Default::default();
    for (quadrilaterals, quadruples) in quadrilaterals.iter_mut().zip(quadruples) {
        *quadrilaterals = quadruples
            .par_iter()
            .map(|words| {
                progress.advance(1).map(|()| Quadrilateral::new(space.gather_points(words).view()))
            })
            .collect::<Result<_>>()?;
    }
    Ok(SpaceMeasurements { name, vocabulary_size, quadruples: quadruples.clone(), quadrilaterals })
}

/// Returns the weighted rows of `vocabulary`, restricted to the contexts that represent its words.
/// If the contexts are not words, they are restricted to the `size` most frequent.
///
/// The rows of all other words are empty, so word indices are those of `model`.
fn build_space(
    model: &Model,
    vocabulary: &[u32],
    size: usize,
    weighting: &Weighting,
    progress: &Progress,
) -> Result<WordSpace> {
    let mut columns: Vec<u32> =
        vocabulary.iter().flat_map(|&word| model.find_word_contexts(word)).collect();
    if columns.is_empty() {
        columns.extend(select_most_frequent(&model.marginals().column_sums, size));
    }
    columns.sort_unstable();
    let mut new_columns = vec![None; model.contexts().len()];
    for (new_column, &column) in (0..).zip(&columns) {
        new_columns[column as usize] = Some(new_column);
    }
    let mut is_in_vocabulary = vec![false; model.words().len()];
    for &word in vocabulary {
        is_in_vocabulary[word as usize] = true;
    }

    let weighter = model.create_weighter(weighting)?;
    let counts = model.counts()?.csr();
    let fill_row = |(): &mut (), word: u32, row: &mut RowBuffer<f32>| {
        if !is_in_vocabulary[word as usize] {
            return;
        }
        for (column, weight) in weighter.weigh_row(word) {
            if let Some(new_column) = new_columns[column as usize] {
                row.push(new_column, weight as f32);
            }
        }
    };
    let shape = [model.words().len(), columns.len()];
    let budget = &MemoryBudget::default();
    let builder = RowwiseBuilder { stage: "Weighting", shape, inputs: &[], budget, progress };
    let weights = builder.build(|word| counts.row_len(word), || (), fill_row)?;
    let contexts = columns.iter().map(|&column| &model.contexts()[column]).collect();
    WordSpace::from_matrix(&Matrix::new(model.words().clone(), contexts, weights)?)
}
