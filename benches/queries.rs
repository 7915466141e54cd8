//! Warm queries in a loop, for `queries.py` to compare with the same calls from Python.
//!
//! Its arguments are a model and some words. For each query that standard input names, it prints
//! the seconds of one loop over the words.
#![allow(missing_docs, clippy::print_stdout)]

use std::hint::black_box;
use std::time::Instant;

use polysem::geometry::{AnalogyOptions, CandidateFilter, Shape, ShapeOptions};
use polysem::senses::{CompletionOptions, SenseReportOptions, SenseTagger};
use polysem::subspace::{Association, Lens, NeighbourOptions};
use polysem::tasks::{Choice, ChoiceMethod, Recall};
use polysem::{Comparer, Measure, Model, Progress, Result, SenseFinder, WordSpace};

struct PreparedModel {
    space: WordSpace,
    comparer: Comparer,
    association: Association,
    finder: SenseFinder,
    taggers: Vec<SenseTagger>,
    progress: Progress,
}

impl PreparedModel {
    fn new(model: &Model, words: &[&str]) -> Result<Self> {
        let progress = Progress::default();
        let comparer = Comparer::new(model)?;
        let finder = SenseFinder::new(model)?;
        let mut taggers = Vec::new();
        for word in words {
            taggers.push(finder.build_tagger(model.lookup_word(word)?, &[], &progress)?);
        }
        let space = WordSpace::of_model(model, &progress)?;
        let association = comparer.prepare_association(None, &progress)?;
        Ok(Self { space, comparer, association, finder, taggers, progress })
    }

    fn run_query(&self, query: &str, index: usize, words: &[&str]) -> Result<()> {
        let Self { space, comparer, association, finder, taggers, progress } = self;
        let [a, b, c, _] = words else { return Ok(()) };
        match query {
            "cosine" => discard(space.cosine(space.word(a)?, space.word(b)?)),
            "neighbours" => discard(Lens::Identity.find_neighbours(
                space,
                &[a],
                &NeighbourOptions::default(),
            )?),
            "analogy" => discard(space.solve_analogy([a, b, c], &AnalogyOptions::default())?),
            "vectors_of" => discard(space.vector(space.word(a)?)),
            "choose" => discard(
                Choice::from_words(space, a, &words[1..])?.summarize(ChoiceMethod::default()),
            ),
            "fit_shape" => discard(space.measure_shape(
                &Shape::Parallelogram,
                words,
                &ShapeOptions::default(),
                progress,
            )?),
            "recall" => {
                let view = Lens::Identity.view(space, true);
                discard(Recall::default().generate_words(
                    &view,
                    Some(a),
                    &CandidateFilter::default(),
                    progress,
                )?);
            }
            "complete" => {
                discard(comparer.space().complete(&words[..2], CompletionOptions::default())?)
            }
            "associates" => discard(association.find_associates(a, 10)?),
            "subspace" => {
                discard(comparer.find_subspace(a)?.map(|subspace| subspace.to_dense_basis()))
            }
            "senses" => {
                let options = SenseReportOptions { all_concepts: true, vector_parts: true };
                discard(finder.build_report(&finder.inventory(a)?, options));
            }
            "tag" => discard(finder.label_lines(&taggers[index], &[&words.join(" ")], progress)?),
            measure => {
                let measure: Measure =
                    measure.trim_start_matches("similarity ").parse().expect("unknown query name");
                discard(comparer.compare(a, b, measure)?);
            }
        }
        Ok(())
    }
}

fn discard<T>(result: T) {
    black_box(result);
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments =
        Vec::from_iter(std::env::args().skip(1).filter(|argument| argument != "--bench"));
    let Some((path, words)) = arguments.split_first() else { return Ok(()) };
    let words = Vec::from_iter(words.iter().map(String::as_str));
    let model = PreparedModel::new(&Model::open(path)?, &words)?;
    for query in std::io::stdin().lines() {
        let query = query?;
        let start_time = Instant::now();
        for (index, window) in words.windows(4).enumerate() {
            model.run_query(&query, index, window)?;
        }
        println!("{}", start_time.elapsed().as_secs_f64());
    }
    Ok(())
}
