//! Reading labelled sentence pairs and their trees.

use foldhash::HashMap;
use itertools::Itertools;
use polysem_corpus::conllu;
use polysem_dcs::{Inference, Tree, Verdict, read_trees};
use polysem_io::table::{Column, Record, Schema, Table};
use polysem_io::{Error, Progress, Result, Source, case_fold};

use crate::inputs::strip_extensions;

const SCHEMA: Schema = Schema::new(&[
    Column::label(&["premise", "sentencea", "sentence1"]),
    Column::label(&["hypothesis", "sentenceb", "sentence2"]),
    Column::label(&["label", "entailmentjudgment", "entailmentlabel", "goldlabel"]),
])
.with_extra_columns();

/// The label in SNLI and MultiNLI for a pair on which the annotators disagree.
const NO_LABEL: &str = "-";

const PARSING_HINT: &str = "give the sentences' trees as a .conllu file beside the table: write each \
    sentence as a paragraph, and parse them with datasets/text_to_conllu.py";

/// A premise and a hypothesis, with their gold label.
pub struct LabelledPair {
    pub texts: [String; 2],
    pub trees: [Tree; 2],
    pub label: Verdict,
}

pub struct EntailmentSet {
    pub name: String,
    pub pairs: Vec<LabelledPair>,
    /// The number of skipped pairs for each reason.
    pub notes: Vec<String>,
}

/// Reads all tables in `sources` as one set. If there are CoNLL-U files, the tables contain their
/// sentences. Otherwise the tables contain trees in tree notation.
pub fn read_set(sources: &[Source], progress: &Progress) -> Result<EntailmentSet> {
    let (treebanks, tables): (Vec<_>, Vec<_>) =
        sources.iter().partition(|source| conllu::has_conllu_extension(source));
    if tables.is_empty() {
        return Err(Error::empty(
            "no gold table was given; expected a table of premise, hypothesis, label",
        ));
    }
    let mut trees_by_sentence: HashMap<String, Tree> = HashMap::default();
    for source in &treebanks {
        read_trees(source, false, progress, |sentence| {
            trees_by_sentence.entry(normalize_sentence(&sentence.text)).or_insert(sentence.tree);
            Ok(())
        })?;
    }
    let name = tables.iter().map(|table| strip_extensions(table)).join(" and ");
    let mut pairs = Vec::new();
    let mut unparsed_count = 0;
    let mut too_long_count = 0;
    let mut unlabelled_count = 0;
    for source in tables {
        Table::open(source.clone(), progress)?.for_each_record(&SCHEMA, progress, |record| {
            let texts = [record.read_label(0)?, record.read_label(1)?].map(String::from);
            let label = record.read_label(2)?;
            if label == NO_LABEL {
                unlabelled_count += 1;
                return Ok(());
            }
            let label = label.parse().map_err(|_| {
                record.row_error(format!(
                    "the label must be entailment, contradiction or neutral, got {label:?}"
                ))
            })?;
            let trees = if treebanks.is_empty() {
                [Some(parse_tree(record, &texts[0])?), Some(parse_tree(record, &texts[1])?)]
            } else {
                texts
                    .each_ref()
                    .map(|text| trees_by_sentence.get(&normalize_sentence(text)).cloned())
            };
            let [Some(premise), Some(hypothesis)] = trees else {
                unparsed_count += 1;
                return Ok(());
            };
            let trees = [premise, hypothesis];
            if trees.iter().any(|tree| tree.nodes().len() > Inference::MAX_NODES) {
                too_long_count += 1;
            } else {
                pairs.push(LabelledPair { texts, trees, label });
            }
            Ok(())
        })?;
    }
    let mut notes = Vec::new();
    for (count, reason) in [
        (unparsed_count, "a sentence with no tree"),
        (too_long_count, "a sentence that is too long for inference"),
        (unlabelled_count, "no label"),
    ] {
        if count > 0 {
            notes.push(format!("{count} pairs have {reason}, and are left out."));
        }
    }
    if pairs.is_empty() {
        let message =
            if unparsed_count > 0 { PARSING_HINT } else { "no sentence pair can be scored" };
        return Err(Error::empty(format!("{message}\n  {}", notes.join("\n  "))));
    }
    Ok(EntailmentSet { name, pairs, notes })
}

/// Returns a lookup key that does not depend on case or tokenization.
fn normalize_sentence(text: &str) -> String {
    case_fold(text).chars().filter(|character| character.is_alphanumeric()).collect()
}

fn parse_tree(record: &Record, text: &str) -> Result<Tree> {
    text.parse().map_err(|_| {
        record.row_error(format!("{text:?} is not valid tree notation; {PARSING_HINT}"))
    })
}
