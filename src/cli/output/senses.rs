//! Human-readable text output of senses.

use std::fmt::Write;

use super::message::format_no_concept;
use crate::Result;
use crate::io::Destination;
use crate::senses::{
    Citation, InducedWord, SenseChange, SenseDefinition, SenseFrame, SenseReport, Separator,
    WordComparison,
};

/// The maximum number of contexts and of similar words that are printed for a sense.
const MAX_WORD_COUNT: usize = 8;
/// The number of labels to which an extent or an intent is abbreviated.
const MAX_CONCEPT_LABELS: usize = 4;
const MAX_DEFINITION_LABELS: usize = 6;
const MAX_FRAME_LABELS: usize = 5;

/// Returns the separator for the extension of `destination`, or fails if it is not a table.
pub fn select_separator(destination: &Destination) -> Result<Separator> {
    destination.check_extension(&["tsv", "tab", "txt", "csv"])?;
    let is_csv = destination.extension().as_deref() == Some("csv");
    Ok(if is_csv { Separator::Comma } else { Separator::Tab })
}

/// Formats `report`. Unless `is_complete`, a sense shows one characteristic concept, abbreviated.
pub fn format_report(report: &SenseReport, is_complete: bool) -> String {
    let summary = match (report.explained, report.role.zip(report.triple_count)) {
        (Some(explained), _) => {
            format!("its senses explain {:.0}% of its vector", 100.0 * explained)
        }
        (None, Some((role, count))) => format!("{role}, triples: {count}"),
        (None, None) => return format_no_concept(&report.word) + "\n",
    };
    let word = [std::slice::from_ref(&report.word), &report.forms].concat().join(", ");
    let mut text = format!("{word}  ({summary})\n");
    let limit = if is_complete { usize::MAX } else { MAX_CONCEPT_LABELS };
    for (index, sense) in report.senses.iter().enumerate() {
        let mut fields = Vec::new();
        if let Some(SenseFrame { subject, verb, object }) = &sense.triconcept {
            let sets = [subject, verb, object].map(|words| format_set(words, limit));
            fields.push(("defined", sets.join(" × ")));
        } else if let Some(definition) = &sense.definition {
            let suffix = if sense.is_name { ", a proper name" } else { "" };
            fields.push(("defined", format_definition(definition, is_complete) + suffix));
        }
        fields.extend(sense.frames.iter().map(|frame| ("frame", format_frame(frame))));
        // Frames already list the contexts.
        let contexts = if sense.frames.is_empty() { &sense.contexts[..] } else { &[] };
        for (name, words) in [("contexts", contexts), ("similar", &sense.similar)] {
            if !words.is_empty() {
                fields.push((name, words[..words.len().min(MAX_WORD_COUNT)].join(", ")));
            }
        }
        for concept in
            sense.concepts.iter().filter(|concept| concept.is_characteristic || is_complete)
        {
            let [extent, intent] =
                [&concept.extent, &concept.intent].map(|side| format_set(side, limit));
            fields.push(("concept", format!("{extent} × {intent}")));
        }
        if let Some(example) = sense.examples.first() {
            fields.push(("example", format_example(example, sense.citations.first())));
        }
        if let Some(split) = &sense.split {
            let [first, second] = split.parts.each_ref().map(|words| words.join(", "));
            fields.push(("splits", format!("at --detail {}: {first} | {second}", split.detail)));
        }
        push_sense(&mut text, index, &[sense.share], &fields);
    }
    text
}

pub fn format_comparison(comparison: &WordComparison) -> String {
    let WordComparison { word, change, occurrences: [first_count, second_count], .. } = comparison;
    let change = format_change(change);
    let mut text = format!("{word}  ({first_count} and {second_count} occurrences)  {change}\n");
    for (index, sense) in comparison.senses.iter().enumerate() {
        let mut fields = vec![("defined", format_optional_definition(sense.definition.as_ref()))];
        for (corpus, name) in ["model", "against"].into_iter().enumerate() {
            if let Some(example) = &sense.examples[corpus] {
                fields.push((name, format_example(example, sense.citations[corpus].as_ref())));
            }
        }
        push_sense(&mut text, index, &sense.shares, &fields);
    }
    text
}

pub fn format_induced_word(word: &InducedWord) -> String {
    let mut text = format!("{}  (sentences: {})", word.word, word.sentences);
    if let Some(change) = &word.change {
        let _ = write!(text, "  {}", format_change(change));
    }
    text.push('\n');
    for (index, sense) in word.senses.iter().enumerate() {
        let mut fields = vec![("defined", format_optional_definition(sense.definition.as_ref()))];
        if !word.groups.is_empty() {
            let counts =
                word.groups.iter().map(|(name, counts)| format!("{name}: {}", counts[index]));
            fields.push(("groups", Vec::from_iter(counts).join(", ")));
        }
        push_sense(&mut text, index, &[sense.share], &fields);
    }
    text
}

/// Appends a line for each of `fields`. The first starts with the sense number and `proportions`.
fn push_sense(text: &mut String, index: usize, proportions: &[f64], fields: &[(&str, String)]) {
    let mut prefix = format!("{:>3}.", index + 1);
    for proportion in proportions {
        let _ = write!(prefix, " {:>3.0}%", 100.0 * proportion);
    }
    let width = prefix.len();
    for (name, value) in fields {
        // Remove control characters, so that corpus text cannot inject terminal escape sequences.
        let value = value.replace(char::is_control, " ");
        let _ = writeln!(text, "{:width$}  {name:10}{value}", std::mem::take(&mut prefix));
    }
}

fn format_frame(SenseFrame { subject, verb, object }: &SenseFrame) -> String {
    let slots = [subject, verb, object];
    slots.map(|words| words[..words.len().min(MAX_FRAME_LABELS)].join("/")).join("  ")
}

fn format_change(SenseChange { change, p_value, distance, .. }: &SenseChange) -> String {
    format!("change {change:.2} (p = {p_value}), distance {distance:.2}")
}

fn format_definition(definition: &SenseDefinition, is_complete: bool) -> String {
    let intent = format_set(
        &definition.intent,
        if is_complete { usize::MAX } else { MAX_DEFINITION_LABELS },
    );
    format!("{intent} in {:.0}% of its uses", 100.0 * definition.coverage)
}

fn format_optional_definition(definition: Option<&SenseDefinition>) -> String {
    definition.map_or("-".to_owned(), |definition| format_definition(definition, false))
}

fn format_example(example: &str, citation: Option<&Citation>) -> String {
    citation.map_or(example.to_owned(), |citation| format!("{example}  ({citation})"))
}

/// Formats `labels` in braces. If there are two or more beyond `limit`, those are only counted.
fn format_set(labels: &[String], limit: usize) -> String {
    if labels.len().saturating_sub(1) <= limit {
        return format!("{{{}}}", labels.join(", "));
    }
    format!("{{{}, {} more}}", labels[..limit].join(", "), labels.len() - limit)
}
