//! Category completion from two seed members.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use polysem_io::table::{Column, Schema, Table};
use polysem_io::{Error, Progress, Result, Source};
use polysem_matrix::Model;
use polysem_senses::{CompletionMethod, Space};
use rayon::prelude::*;

use crate::inputs::make_unique_names;
use crate::{ComparisonResults, MethodComparison, MethodScores, Report, StudyItem};

const SCHEMA: Schema = Schema::new(&[
    Column::label(&["category", "class", "group", "label"]),
    Column::label(&["word", "member", "item", "exemplar", "response"]),
])
.with_extra_columns();

const SEED_COUNT: usize = 2;
const TOP_K: usize = 10;
const DRAW_COUNT: usize = 32;
/// The minimum size of a scored category. A smaller one has too few distinct seed sets.
const MIN_MEMBERS: usize = 6;

/// The word indices of the in-vocabulary members of each category.
type Categories = BTreeMap<String, BTreeSet<u32>>;

/// Scores each [`CompletionMethod`] by precision at 10 on tables of `category, word`.
///
/// Two members of a category are drawn as seeds, and the other words are ranked. Each table gives
/// two comparisons: one ranks the whole vocabulary, and one ranks only the words of the table.
///
/// # Errors
///
/// Returns `Empty` if `tables` is empty, `Io` or `Malformed` if a table cannot be read, and
/// `Malformed` if none of its categories has 6 words in `model`.
pub fn study_categories(
    model: &Model,
    tables: &[Source],
    progress: &Progress,
) -> Result<Report<ComparisonResults>> {
    if tables.is_empty() {
        return Err(Error::empty("no gold file was given; expected a table of category, word"));
    }
    let space = Space::new(model)?;
    let mut report = Report::from_origin("categories", model.origin());
    for (source, name) in tables.iter().zip(make_unique_names(tables)) {
        let mut categories = read_categories(source, model, progress)?;
        let table_words = HashSet::from_iter(categories.values().flatten().copied());
        let listed_count = categories.len();
        categories.retain(|_, members| members.len() >= MIN_MEMBERS);
        let skipped_count = listed_count - categories.len();
        if skipped_count > 0 {
            report.notes.push(format!(
                "{name}: {skipped_count} of {listed_count} categories have under {MIN_MEMBERS} \
                 words in the model, and are left out."
            ));
        }
        if categories.is_empty() {
            let message = format!("no category has {MIN_MEMBERS} words in the model");
            return Err(Error::in_file(source.name(), message));
        }
        for candidates in [None, Some(&table_words)] {
            let comparison = compare_methods(&space, &name, &categories, candidates, progress)?;
            report.comparisons.push(comparison);
        }
    }
    Ok(report.finish())
}

fn read_categories(source: &Source, model: &Model, progress: &Progress) -> Result<Categories> {
    let mut categories = Categories::new();
    Table::open(source.clone(), progress)?.for_each_record(&SCHEMA, progress, |record| {
        let members = categories.entry(record.read_label(0)?.into_owned()).or_default();
        if record.is_filled(1) {
            members.extend(model.words().find(&record.read_label(1)?));
        }
        Ok(())
    })?;
    Ok(categories)
}

/// Scores each method on `categories`. It ranks `candidates`, or all words if that is `None`.
fn compare_methods(
    space: &Space,
    table_name: &str,
    categories: &Categories,
    candidates: Option<&HashSet<u32>>,
    progress: &Progress,
) -> Result<MethodComparison> {
    let (name, scope) = match candidates {
        Some(_) => (format!("{table_name}, among its words"), "of the table"),
        None => (table_name.to_owned(), "of the whole vocabulary"),
    };
    progress.start_stage(&name, (CompletionMethod::ALL.len() * categories.len()) as u64);
    let description = format!(
        "For each category, {DRAW_COUNT} draws of {SEED_COUNT} of its words in the model. The \
         score is the share of the {TOP_K} best other words {scope} that are in it. Words are \
         ranked by their cosine with the seeds' fuzzy intent (intent), with their centroid \
         (cosine), or with the sum of those two (fuzzy)."
    );
    let mut comparison = MethodComparison::new(&name, "precision at 10", &description);
    comparison.items = categories.keys().map(StudyItem::from_name).collect();
    for &completion in CompletionMethod::ALL.iter() {
        let scores = categories
            .par_iter()
            .map(|(_, members)| {
                let precision = compute_precision(space, members, completion, candidates);
                progress.advance(1).map(|()| precision)
            })
            .collect::<Result<_>>()?;
        comparison.methods.push(MethodScores { method: completion.into(), setting: None, scores });
    }
    Ok(comparison)
}

/// Returns the mean precision at [`TOP_K`] over random seed sets from `members`.
fn compute_precision(
    space: &Space,
    members: &BTreeSet<u32>,
    completion: CompletionMethod,
    candidates: Option<&HashSet<u32>>,
) -> f64 {
    // The fixed random seed gives every method the same draws.
    let mut rng = fastrand::Rng::with_seed(0);
    let seed_sets: Vec<_> =
        (0..DRAW_COUNT).map(|_| rng.choose_multiple(members.iter().copied(), SEED_COUNT)).collect();
    let rankings = space.complete_batch(&seed_sets, completion, TOP_K, |word| {
        candidates.is_none_or(|candidates| candidates.contains(&word))
    });
    let hit_count = rankings.iter().flatten().filter(|(word, _)| members.contains(word)).count();
    hit_count as f64 / (DRAW_COUNT * TOP_K) as f64
}
