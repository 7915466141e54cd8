//! Tables of the conditions under which a corpus gives its words a shape.

use itertools::Itertools;
use polysem_geometry::{CorpusConditions, ProbabilityConditions, ProbabilityKind};

use super::ReportSection;
use super::tabular::{format_trimmed, row};

/// The maximum number of phrases in a table, and of sentences in a group.
const MAX_LISTED: usize = 12;

/// Formats the conditions on a corpus and its factors as tables.
pub fn describe_conditions(corpus: &CorpusConditions) -> Vec<ReportSection> {
    let basis_names = Vec::from_iter((1..=corpus.basis.ncols()).map(|number| format!("b{number}")));
    let description = "Each column is a way in which a context may occur with the words. They have \
        the shape exactly if the counts of every context are a mix of these.";
    let basis_section = ReportSection::new("B, a basis of the kernel", description).with_matrix(
        corpus.targets.iter().map(String::as_str),
        &basis_names,
        corpus.basis.view(),
    );
    vec![
        basis_section,
        tabulate_factors(corpus, basis_names),
        tabulate_conditions(corpus, &corpus.joint, ProbabilityKind::Joint),
        tabulate_conditions(corpus, &corpus.conditional, ProbabilityKind::Conditional),
    ]
}

fn tabulate_factors(corpus: &CorpusConditions, basis_names: Vec<String>) -> ReportSection {
    let mut rows = Vec::new();
    let phrases = corpus.phrases.iter().zip(corpus.coordinates.columns());
    for (index, (words, coordinates)) in phrases.enumerate().take(MAX_LISTED) {
        let in_kernel = if corpus.phrases_outside_kernel.contains(&index) { "no" } else { "yes" };
        let mut row = vec![words.join(" ")];
        row.extend(coordinates.iter().copied().map(format_trimmed));
        row.extend(row![format_trimmed(corpus.scales[index]), in_kernel]);
        rows.push(row);
    }
    let mut heading = "A and D".to_owned();
    if corpus.phrases.len() > MAX_LISTED {
        heading += &format!(", for {MAX_LISTED} of {} phrases", corpus.phrases.len());
    }
    let description = "C = B A D Uᵀ, where Uᵀ says which words each phrase has. A row here is a \
        phrase's column of A, and its cell of the diagonal D. If the words do not have the shape, \
        this gives the nearest C that has.";
    let header = [row!["phrase"], basis_names, row!["D", "in the kernel"]].concat();
    ReportSection::new(heading, description).with_table(header, rows)
}

fn tabulate_conditions(
    corpus: &CorpusConditions,
    conditions: &ProbabilityConditions,
    kind: ProbabilityKind,
) -> ReportSection {
    let (quantity, description) = match kind {
        ProbabilityKind::Joint => (
            "counts",
            "The words have the shape exactly if the sentences of each row are equally likely.",
        ),
        ProbabilityKind::Conditional => (
            "conditional probabilities",
            "The same when each word's vector is divided by its sum. A value is then a sentence's \
             count over that sum.",
        ),
    };
    // The sentences of group k, numbered from 1, share the variable `dk`.
    let mut group_numbers = vec![1; corpus.sentences.len()];
    for (number, group) in (1..).zip(&conditions.groups) {
        for &sentence in &group.sentences {
            group_numbers[sentence] = number;
        }
    }
    let mut rows = Vec::new();
    for group in &conditions.groups {
        let mut value = format!("d{}", group_numbers[group.sentences[0]]);
        if let Some(terms) = &group.sum_of {
            value += " =";
            for (index, &(sentence, weight)) in terms.iter().enumerate() {
                value += &format_term(weight, group_numbers[sentence], index == 0);
            }
        }
        rows.push(vec![value, format_sentences(corpus, &group.sentences)]);
    }
    if !conditions.impossible.is_empty() {
        rows.push(row!["0", format_sentences(corpus, &conditions.impossible)]);
    }
    let heading = format!(
        "The conditions for {quantity}: {} free of {}",
        conditions.freedom,
        corpus.sentences.len()
    );
    ReportSection::new(heading, description).with_table(["value", "sentences"], rows)
}

/// Formats one term of a linear combination, such as ` − 2 d3`.
fn format_term(weight: f64, group_number: usize, is_first: bool) -> String {
    let sign = match (weight < 0.0, is_first) {
        (true, _) => " − ",
        (false, true) => " ",
        (false, false) => " + ",
    };
    let coefficient =
        if weight.abs() == 1.0 { String::new() } else { format_trimmed(weight.abs()) + " " };
    format!("{sign}{coefficient}d{group_number}")
}

fn format_sentences(corpus: &CorpusConditions, indices: &[usize]) -> String {
    let mut text =
        indices.iter().take(MAX_LISTED).map(|&index| &corpus.sentences[index].text).join(", ");
    if indices.len() > MAX_LISTED {
        text += &format!(", {} more", indices.len() - MAX_LISTED);
    }
    text
}
