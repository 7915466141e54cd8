//! Gold data in one table.

use std::collections::{BTreeMap, BTreeSet};

use polysem_io::internal::Interner;
use polysem_io::table::{Column, Schema, Table};
use polysem_io::{Progress, Result, Source, case_fold};
use polysem_senses::TextOccurrence;

use super::{GoldItem, GoldSet};
use crate::senses::metrics::{GradedLabel, parse_graded_label};

const SCHEMA: Schema = Schema::new(&[
    Column::label(&["word", "target", "lemma"]),
    Column::label(&["sense", "goldsenseids", "goldsenseid", "senseid", "lexsn", "label", "gold"]),
    Column::label(&["sentence", "context", "text", "example", "substitutes"]),
    Column::label(&["position", "targetposition", "positions"]).optional(),
    Column::label(&["pos", "targetpos"]).optional(),
]);

struct Row {
    sense: String,
    text: String,
    position: Option<String>,
}

/// Reads labelled sentences, or an inventory if most texts are lists of substitutes.
pub fn read_table(
    source: &Source,
    name: String,
    notes: &mut Vec<String>,
    progress: &Progress,
) -> Result<GoldSet> {
    let mut rows_by_item: BTreeMap<[String; 2], Vec<Row>> = BTreeMap::new();
    Table::open(source.clone(), progress)?.for_each_record(&SCHEMA, progress, |record| {
        let key =
            [case_fold(&record.read_label(0)?), record.read_optional_label(4)?.unwrap_or_default()];
        rows_by_item.entry(key).or_default().push(Row {
            sense: record.read_label(1)?.into_owned(),
            text: record.read_label(2)?.into_owned(),
            position: record.read_optional_label(3)?,
        });
        Ok(())
    })?;
    let rows = rows_by_item.values().flatten();
    let is_inventory =
        2 * rows.clone().filter_map(|row| parse_substitutes(&row.text)).count() > rows.count();

    let mut items = Vec::new();
    let mut unmatched_count = 0;
    for ([word, part_of_speech], rows) in &rows_by_item {
        let is_unique = rows_by_item.keys().filter(|[other, _]| other == word).count() == 1;
        let name = if is_unique { word.clone() } else { format!("{word}.{part_of_speech}") };
        let mut item = GoldItem { name, word: word.clone(), ..GoldItem::default() };
        let mut senses = Interner::default();
        for row in rows {
            if is_inventory {
                item.substitutes.push(parse_substitutes(&row.text).unwrap_or_default());
            } else if let Ok(Some(occurrence)) =
                TextOccurrence::locate(word, &row.text, row.position.as_deref())
            {
                item.occurrences.push(occurrence);
                item.labels.push(parse_label(&row.sense, &mut senses));
            } else {
                unmatched_count += 1;
            }
        }
        items.push(item);
    }
    if unmatched_count > 0 {
        notes.push(format!("{name}: left out {unmatched_count} sentences without their word."));
    }
    Ok(GoldSet { name, items })
}

/// Parses graded WordNet senses such as `add%1/2,add%2/4`, or else takes the whole label as one.
fn parse_label(label: &str, senses: &mut Interner) -> GradedLabel {
    let graded = parse_graded_label(label).ok();
    let graded = graded.filter(|entries| label.contains('%') && !entries.is_empty());
    let mut entries = graded.unwrap_or_else(|| vec![(label, 1.0)]);
    entries.sort_by(|(_, a), (_, b)| b.total_cmp(a));
    entries.into_iter().map(|(sense, weight)| (senses.intern(sense), weight)).collect()
}

/// Returns the words of a list such as `skill:19, power:15`.
fn parse_substitutes(text: &str) -> Option<BTreeSet<String>> {
    let words = Vec::from_iter(text.split(',').filter_map(|entry| {
        let (word, count) = entry.rsplit_once(':')?;
        count.trim().parse::<f64>().is_ok().then(|| case_fold(word.trim()))
    }));
    (2 * words.len() > text.split(',').count()).then(|| words.into_iter().collect())
}
