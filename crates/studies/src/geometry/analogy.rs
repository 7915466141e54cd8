//! Accuracy on word analogy questions.

use polysem_draw::{IntervalPlotRow, draw_intervals};
use polysem_geometry::{Analogy, WordSpace};
use polysem_io::{Error, Progress, Result, Source};
use serde_json::{Value, json};

use super::gold::CaseInsensitiveIndex;
use super::tabular::{format_fixed, format_interval, row};
use super::{Analogies, ReportSection, TabularResults};
use crate::statistics::compute_mean;
use crate::{Estimate, Report, Split};

/// The last method is a baseline that ignores the pair *a*, *b*.
const METHODS: [&str; 3] = ["3cosadd", "3cosmul", "nearest to c"];
const ITEM_HEADER: [&str; 10] =
    ["test", "section", "half", "a", "b", "c", "d", METHODS[0], METHODS[1], METHODS[2]];

/// A question whose four words are in the space.
struct AnalogyQuestion<'a> {
    relation_index: usize,
    texts: &'a [String; 4],
    words: [u32; 4],
}

struct QuestionResult {
    relation_index: usize,
    split: Split,
    is_correct: [bool; METHODS.len()],
}

/// Scores 3CosAdd and 3CosMul (Levy and Goldberg 2014) on files of [`Analogies`].
///
/// As in gensim's `evaluate_word_analogies`, case is ignored, the three query words are excluded
/// from the answers, and a question with an unknown word is skipped.
///
/// # Errors
///
/// Returns `Io` or `Malformed` if a gold file cannot be read, and `Empty` if there is no item to
/// score.
pub fn study_analogy(
    space: &WordSpace,
    files: &[Source],
    progress: &Progress,
) -> Result<Report<TabularResults>> {
    if files.is_empty() {
        return Err(Error::empty(
            "no gold file was given; expected a file with four words on each line",
        ));
    }
    let word_index = CaseInsensitiveIndex::new(space.words());
    let mut tests = Vec::new();
    let mut report = Report::new("analogy", TabularResults::new("Analogies", &ITEM_HEADER));
    for gold in Analogies::read_all(files, progress)? {
        let results = answer_questions(space, &word_index, &gold, &mut report, progress)?;
        if results.is_empty() {
            let note = format!("{}: no question has all its words in the space.", gold.name);
            report.notes.push(note);
        } else {
            tests.push(summarize_file(&gold, &results, &mut report));
        }
    }
    if tests.is_empty() {
        return Err(Error::empty(report.notes.join(" ")));
    }
    report.values["space"] = json!({"words": space.len(), "dimensions": space.dimensions()});
    report.values["tests"] = tests.into();
    Ok(report)
}

/// Answers the in-vocabulary questions of `gold` by each method, and adds them to `report`.
fn answer_questions(
    space: &WordSpace,
    word_index: &CaseInsensitiveIndex,
    gold: &Analogies,
    report: &mut Report<TabularResults>,
    progress: &Progress,
) -> Result<Vec<QuestionResult>> {
    let mut questions = Vec::new();
    let mut queries = Vec::new();
    for (relation_index, relation) in gold.relations.iter().enumerate() {
        for texts in &relation.questions {
            let Some(words @ [a, b, c, _]) = word_index.find_all(texts) else { continue };
            questions.push(AnalogyQuestion { relation_index, texts, words });
            queries.extend([
                (Analogy::Add, [a, b, c]),
                (Analogy::Multiply, [a, b, c]),
                (Analogy::Add, [c; 3]),
            ]);
        }
    }
    let is_candidate = |query_index: usize, word: u32| {
        let query_words = &questions[query_index / METHODS.len()].words[..3];
        !query_words.contains(&word_index.canonicalize(word))
    };
    let answers = space.solve_analogies(&queries, is_candidate, progress)?;
    let answers: &[[_; METHODS.len()]] = answers.as_chunks().0;

    let mut results = Vec::with_capacity(questions.len());
    for (question, answers) in questions.iter().zip(answers) {
        let AnalogyQuestion { relation_index, texts: [a, b, c, d], words: [.., expected] } =
            *question;
        let split = Split::from_name(c);
        let section = gold.section_name(&gold.relations[relation_index]);
        let [add, multiply, nearest] =
            answers.map(|answer| answer.map_or("", |word| &space.words()[word]));
        report.add_item(
            &[&gold.name, section, &split.to_string(), a, b, c, d, add, multiply, nearest],
            &[],
        );
        let is_correct = answers
            .map(|answer| answer.is_some_and(|word| word_index.canonicalize(word) == expected));
        results.push(QuestionResult { relation_index, split, is_correct });
    }
    Ok(results)
}

fn collect_scores<'a>(
    method_index: usize,
    results: impl Iterator<Item = &'a QuestionResult>,
) -> Vec<f64> {
    results.map(|result| f64::from(result.is_correct[method_index])).collect()
}

/// Adds the tables of one file to `report`, and returns their values.
fn summarize_file(
    gold: &Analogies,
    results: &[QuestionResult],
    report: &mut Report<TabularResults>,
) -> Value {
    let listed_count: usize = gold.relations.iter().map(|relation| relation.questions.len()).sum();
    if results.len() < listed_count {
        report.notes.push(format!(
            "{}: {} of {listed_count} questions have an unknown word, and are left out.",
            gold.name,
            listed_count - results.len()
        ));
    }
    let mut sections = summarize_groups(gold, results, report);
    // The last group is the whole file.
    let mut test = sections.pop().unwrap_or_default();
    test["name"] = gold.name.clone().into();
    test["methods"] = summarize_splits(&gold.name, results, report);
    test["sections"] = sections.into();
    test
}

/// Returns the name and the relation indices of each row of the accuracy table.
fn group_relations(gold: &Analogies) -> Vec<(&str, Vec<usize>)> {
    let mut groups = Vec::new();
    if gold.relations.len() > 1 {
        for (index, relation) in gold.relations.iter().enumerate() {
            groups.push((gold.section_name(relation), vec![index]));
        }
    }
    // In Google's test set, the names of the syntactic sections start with "gram".
    let (syntactic, semantic): (Vec<usize>, Vec<usize>) = (0..gold.relations.len())
        .partition(|&index| gold.section_name(&gold.relations[index]).starts_with("gram"));
    if !syntactic.is_empty() && !semantic.is_empty() {
        groups.extend([("semantic", semantic), ("syntactic", syntactic)]);
    }
    groups.push(("all", (0..gold.relations.len()).collect()));
    groups
}

/// Adds the accuracy on each group of relations to `report`, and returns it.
fn summarize_groups(
    gold: &Analogies,
    results: &[QuestionResult],
    report: &mut Report<TabularResults>,
) -> Vec<Value> {
    let mut results_by_relation = vec![Vec::new(); gold.relations.len()];
    for result in results {
        results_by_relation[result.relation_index].push(result);
    }
    let mut rows = Vec::new();
    let mut summaries = Vec::new();
    for (name, indices) in group_relations(gold) {
        let listed_count: usize =
            indices.iter().map(|&index| gold.relations[index].questions.len()).sum();
        let results = indices.iter().flat_map(|&index| &results_by_relation[index]).copied();
        let scored_count = results.clone().count();
        let [add, multiply, nearest] = [0, 1, 2]
            .map(|method_index| compute_mean(collect_scores(method_index, results.clone())));
        rows.push(row![
            name,
            listed_count,
            scored_count,
            format_fixed(add),
            format_fixed(multiply),
            format_fixed(nearest)
        ]);
        summaries.push(json!({
            "name": name,
            "questions": listed_count,
            "asked": scored_count,
            "accuracy": {METHODS[0]: add, METHODS[1]: multiply, METHODS[2]: nearest},
        }));
    }
    let description =
        "The share of right answers, among the questions whose four words are in the space.";
    let header = ["section", "questions", "asked"].into_iter().chain(METHODS);
    report.sections.push(ReportSection::new(&gold.name, description).with_table(header, rows));
    summaries
}

/// Adds each method's accuracy on the dev and the test split to `report`, and returns it.
fn summarize_splits(
    file_name: &str,
    results: &[QuestionResult],
    report: &mut Report<TabularResults>,
) -> Value {
    let mut bars = Vec::new();
    let mut rows = Vec::new();
    let mut summaries = Vec::new();
    for (method_index, name) in METHODS.into_iter().enumerate() {
        let [dev, test] = Split::ALL.map(|split| {
            let results = results.iter().filter(|result| result.split == split);
            Estimate::from_binary_scores(&collect_scores(method_index, results))
        });
        if let Some(Estimate { mean, low, high }) = test {
            bars.push(IntervalPlotRow { name, values: [low, mean, high] });
        }
        let [dev_text, test_text] =
            [dev, test].map(|estimate| format_fixed(estimate.map(|estimate| estimate.mean)));
        rows.push(row![name, dev_text, test_text, format_interval(test)]);
        summaries.push(json!({"method": name, "dev": dev, "test": test}));
    }
    let description = "Questions are split by a hash of their third word. They share words, so the \
        intervals are too narrow.";
    let mut section = ReportSection::new(format!("{file_name}, by half"), description);
    if !bars.is_empty() {
        let figure = draw_intervals(&bars, "accuracy on the test half");
        section = section.with_figure(format!("analogy-{file_name}"), figure);
    }
    report.sections.push(section.with_table(["method", "dev", "test", "95% on test"], rows));
    summaries.into()
}
