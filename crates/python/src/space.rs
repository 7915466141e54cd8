//! Words as vectors: neighbours, analogies and reduction.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use numpy::{IntoPyArray, PyArray2, PyArrayMethods};
use polysem::geometry::{AnalogyOptions, CandidateFilter, VectorFormat, WordSpaceOptions};
use polysem::io::Labels;
use polysem::subspace::{Lens, LensTerms, NeighbourOptions};
use polysem::{Dataset, Error, Result, Weight, WordSpace};
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;

use crate::arrays::{MAX_INLINE_ENTRIES, WeightingKeywords};
use crate::cache::Cache;
use crate::data::Data;
use crate::error::to_exception;
use crate::inputs::DataInput;
use crate::keywords::Keywords;
use crate::results::{Ranking, to_ranking};
use crate::work::{self, Task};

/// The number of word comparisons below which a search runs on the calling thread.
const MAX_INLINE_WORDS: usize = 2_000;
/// The number of neighbour queries between two checks for cancellation.
const QUERIES_PER_CHUNK: usize = 32;

#[derive(Default)]
pub struct SpaceState {
    spaces: Cache<WordSpaceOptions, Arc<WordSpace>>,
    lenses: Cache<(WordSpaceOptions, LensTerms), Arc<Lens>>,
}

pub fn read_space_options(keywords: &Keywords) -> PyResult<WordSpaceOptions> {
    let weighting = WeightingKeywords::new(keywords)?;
    Ok(WordSpaceOptions {
        format: keywords.get_choice("from_")?,
        max_words: keywords.get("vocab")?,
        weighting: weighting.is_given().then(|| weighting.to_weighting(Weight::Ppmi)),
        rank: keywords.get("rank")?,
        power: keywords.get("power")?,
        ..WordSpaceOptions::default()
    })
}

fn get_space_with_options(
    py: Python,
    data: &Data,
    options: WordSpaceOptions,
) -> PyResult<Arc<WordSpace>> {
    data.prepared.spaces.spaces.get_or_build(py, options, || {
        let data = data.clone();
        work::run(py, move |progress| {
            WordSpace::from_source(&data.to_vector_source()?, &options, progress).map(Arc::new)
        })
    })
}

/// Returns the space of a model or of vectors that the keywords describe.
pub fn get_space(data: &Data, keywords: &Keywords) -> PyResult<Arc<WordSpace>> {
    get_space_with_options(keywords.py(), data, read_space_options(keywords)?)
}

pub fn read_lens_terms(keywords: &Keywords) -> PyResult<LensTerms> {
    Ok(LensTerms { within: keywords.get_terms("within")?, without: keywords.get_terms("without")? })
}

/// Returns the projection of `within` and `without`, whose senses are those of the model `senses`
/// or else of `data`.
pub fn get_lens(data: &Data, keywords: &Keywords) -> PyResult<Arc<Lens>> {
    let py = keywords.py();
    let terms = read_lens_terms(keywords)?;
    let sense_model = keywords.get_data("senses")?;
    if terms.is_empty() {
        return Ok(Arc::default());
    }
    let options = read_space_options(keywords)?;
    let space = get_space_with_options(py, data, options)?;
    let key = (options, terms.clone());
    let is_cached = sense_model.is_none();
    let default_model = data.model().is_ok().then(|| DataInput::Loaded(data.clone()));
    let build = || {
        work::run(py, move |progress| {
            let model = sense_model.or(default_model).map(DataInput::open_model).transpose()?;
            terms.build_lens(&space, model.as_ref(), progress).map(Arc::new)
        })
    };
    if is_cached { data.prepared.spaces.lenses.get_or_build(py, key, build) } else { build() }
}

/// Returns the words of `among` or `except_`. A single string is a file, unless there is no such
/// file and it is a word or a list with commas.
fn read_candidates(
    keywords: &Keywords,
    name: &'static str,
    vocabulary: &Labels,
) -> PyResult<Option<Vec<String>>> {
    if let Some(Ok(text)) = keywords.get_object(name)?.map(|value| value.extract::<String>())
        && (text.contains(',') || vocabulary.find(&text).is_some())
        && !Path::new(&text).is_file()
    {
        return keywords.get_terms(name).map(Some);
    }
    let Some(list) = keywords.get_word_list(name)? else { return Ok(None) };
    let is_small = list.sources.is_empty();
    work::run_inline_if(keywords.py(), is_small, move |progress| {
        list.read(Labels::read_words, progress)
    })
    .map(Some)
}

pub fn read_candidate_filter(
    keywords: &Keywords,
    vocabulary: &Labels,
) -> PyResult<CandidateFilter> {
    Ok(CandidateFilter {
        among: read_candidates(keywords, "among", vocabulary)?,
        except: read_candidates(keywords, "except_", vocabulary)?.unwrap_or_default(),
        prefix: keywords.get("prefix")?,
    })
}

/// Returns the dense rows of `words`, or all rows.
#[pyfunction]
pub fn get_vectors<'py>(
    py: Python<'py>,
    data: &Data,
    words: Option<Vec<String>>,
) -> PyResult<Bound<'py, PyArray2<f32>>> {
    let space = get_space_with_options(py, data, WordSpaceOptions::default())?;
    let indices: Vec<u32> = match words {
        Some(words) => words
            .iter()
            .map(|word| space.word(word))
            .collect::<Result<_>>()
            .map_err(to_exception)?,
        None => (0..space.len() as u32).collect(),
    };
    let shape = [indices.len(), space.dimensions()];
    let value_count = shape[0].saturating_mul(shape[1]);
    let mut values = Vec::new();
    // A model's rows are sparse, and a failed allocation would abort the interpreter.
    values.try_reserve_exact(value_count).map_err(|_| {
        PyMemoryError::new_err(format!("dense rows of shape {shape:?} do not fit in memory"))
    })?;
    let values = work::run_inline_if(py, value_count < 10 * MAX_INLINE_ENTRIES, move |progress| {
        for index in indices {
            progress.advance(0)?;
            let start = values.len();
            values.resize(start + shape[1], 0.0);
            space.for_each_entry(index, |column, value| {
                values[start + column as usize] = value as f32
            });
        }
        Ok(values)
    })?;
    values.into_pyarray(py).reshape(shape)
}

/// Returns the cosine of each pair, which is NaN if a vector is zero.
#[pyfunction]
pub fn compute_cosines(
    py: Python,
    data: &Data,
    firsts: Vec<String>,
    seconds: Vec<String>,
) -> PyResult<Vec<f64>> {
    let space = get_space_with_options(py, data, WordSpaceOptions::default())?;
    let pairs = Vec::from_iter(firsts.into_iter().zip(seconds));
    let is_small = pairs.len() < MAX_INLINE_WORDS;
    work::run_inline_if(py, is_small, move |progress| {
        work::map_in_parallel(pairs, progress, |(a, b)| {
            Ok(space.cosine(space.word(&a)?, space.word(&b)?).unwrap_or(f64::NAN))
        })
    })
}

#[pyfunction]
pub fn find_neighbours(
    py: Python,
    data: &Data,
    words: Vec<String>,
    keywords: Keywords,
) -> PyResult<Vec<Ranking>> {
    let space = get_space(data, &keywords)?;
    let options = NeighbourOptions {
        top: keywords.get_or("top", NeighbourOptions::default().top)?,
        project_all: keywords.is_true("project_all")?,
        candidates: read_candidate_filter(&keywords, space.words())?,
    };
    let lens = get_lens(data, &keywords)?;
    if options.project_all && lens.projects_all_by_default() {
        return Err(PyValueError::new_err("`project_all` requires `within`"));
    }
    work::run_inline_if(py, space.len() * words.len() < MAX_INLINE_WORDS, move |progress| {
        let chunks = Vec::from_iter(words.chunks(QUERIES_PER_CHUNK));
        let lists = work::map_in_parallel(chunks, progress, |chunk| {
            lens.find_neighbours(
                &space,
                &Vec::from_iter(chunk.iter().map(String::as_str)),
                &options,
            )
        })?;
        Ok(lists.into_iter().flatten().map(|list| to_ranking(list.neighbours)).collect())
    })
}

#[pyfunction]
pub fn solve_analogies(
    py: Python,
    data: &Data,
    questions: Vec<[String; 3]>,
    keywords: Keywords,
) -> PyResult<Vec<Ranking>> {
    let options = AnalogyOptions {
        method: keywords.get_choice("method")?.unwrap_or_default(),
        keep_given: keywords.is_true("keep_given")?,
        top: keywords.get_or("top", AnalogyOptions::default().top)?,
    };
    let space = get_space_with_options(py, data, WordSpaceOptions::default())?;
    work::run_inline_if(py, space.len() * questions.len() < MAX_INLINE_WORDS, move |progress| {
        work::map_in_parallel(questions, progress, |[a, b, c]| {
            space.solve_analogy([&a, &b, &c], &options).map(to_ranking)
        })
    })
}

#[pyfunction]
pub fn reduce_space(
    py: Python,
    data: Data,
    stored_path: Option<PathBuf>,
    keywords: Keywords,
) -> PyResult<Data> {
    let mut options = read_space_options(&keywords)?;
    if let Some(rounds) = keywords.get::<std::num::NonZeroUsize>("rounds")? {
        options.svd.rounds = rounds.get();
    }
    options.svd.seed = keywords.get_or("seed", options.svd.seed)?;
    let mut output = None;
    let format = keywords.get_choice::<VectorFormat>("to")?;
    if let Some(destination) = keywords.get_destination("output")? {
        let message = "unknown format; use the extension .psv, .txt, .vec or .bin, or give `to`";
        let format = format.or(VectorFormat::from_file_name(&destination));
        let format =
            format.ok_or_else(|| to_exception(Error::in_file(destination.name(), message)))?;
        // Refuse to overwrite the input, or a stored file of another kind.
        match destination.extension().as_deref() {
            Some("psv") => {
                destination.check_writable(stored_path.map(polysem::Source::from).as_slice())
            }
            _ => destination.check_text(&[]),
        }
        .map_err(to_exception)?;
        output = Some((destination, format));
    }
    Task::from_keywords(&keywords)?.run(py, move |progress| {
        let space = WordSpace::from_source_dense(&data.to_vector_source()?, &options, progress)?;
        if let Some((destination, format)) = output {
            space.save(destination.with_progress(progress), format, progress)?;
        }
        Ok(Data::new(Dataset::Vectors(space.into())))
    })
}
