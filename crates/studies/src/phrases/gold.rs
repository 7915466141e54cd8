//! Reading the gold sets of phrases, as trees.

use std::collections::BTreeMap;

use polysem_corpus::conllu;
use polysem_dcs::{Field, Tree, TripleRow, WordClass};
use polysem_io::table::{Column, Record, Schema, Table};
use polysem_io::{Error, Progress, Result, Source};
use polysem_tensor::Tensor;

const RATING_COLUMN: Column = Column::number(&["rating", "score", "similarity", "input"]);
/// Grefenstette and Sadrzadeh's format: a sentence and a replacement verb, called the landmark.
const LANDMARK_SCHEMA: Schema = Schema::new(&[
    RATING_COLUMN,
    Column::label(&["subject"]),
    Column::label(&["verb"]),
    Column::label(&["object"]),
    Column::label(&["landmark"]),
])
.with_extra_columns();
/// Kartsaklis and Sadrzadeh's format: two transitive sentences.
const SENTENCE_SCHEMA: Schema = Schema::new(&[
    RATING_COLUMN,
    Column::label(&["subject1"]),
    Column::label(&["verb1"]),
    Column::label(&["object1"]),
    Column::label(&["subject2"]),
    Column::label(&["verb2"]),
    Column::label(&["object2"]),
])
.with_extra_columns();
/// Mitchell and Lapata's format: two phrases of two words.
const TWO_WORD_SCHEMA: Schema = Schema::new(&[
    RATING_COLUMN,
    Column::label(&["s1lemma1"]),
    Column::label(&["s1lemma2"]),
    Column::label(&["s2lemma1"]),
    Column::label(&["s2lemma2"]),
    Column::label(&["type"]),
])
.with_extra_columns();
/// Two phrases in tree notation.
const TREE_SCHEMA: Schema = Schema::new(&[
    RATING_COLUMN,
    Column::label(&["phrase1", "tree1"]),
    Column::label(&["phrase2", "tree2"]),
])
.with_extra_columns();
/// RELPRON (Rimell et al. 2016): `OBJ garrison_N: organization_N that army_N install_V`.
const RELPRON_SCHEMA: Schema = Schema::new(&[
    Column::label(&["gap"]),
    Column::label(&["term"]),
    Column::label(&["head"]),
    Column::label(&["pronoun"]),
    Column::label(&["first"]),
    Column::label(&["second"]),
]);
/// The number of leading lines in which the RELPRON format is detected.
const DETECTION_LINE_COUNT: usize = 20;

/// The contents of a gold file.
pub enum PhraseSet {
    /// The rated pairs, by test name and then by pair name.
    Ratings(BTreeMap<String, BTreeMap<String, RatedPair>>),
    /// Terms, each with a relative clause that defines it.
    Properties(Vec<(String, Tree)>),
    /// Attested triples.
    Triples(Vec<TripleRow>),
}

pub struct RatedPair {
    pub trees: [Tree; 2],
    /// One rating for each annotator.
    pub ratings: Vec<f64>,
}

/// The text of a phrase and its tree.
type Phrase = (String, Tree);
/// The phrase type, if the file has several tests, and two phrases.
type RatedPhrases = (Option<String>, [Phrase; 2]);
type RowParser = fn(&Record) -> Result<RatedPhrases>;

const RATING_FORMATS: [(Schema, RowParser); 4] = [
    (LANDMARK_SCHEMA, parse_landmark_row),
    (SENTENCE_SCHEMA, parse_sentence_row),
    (TWO_WORD_SCHEMA, parse_two_word_row),
    (TREE_SCHEMA, parse_tree_row),
];

/// Detects the format of `source` and reads it. `name` is the prefix of its test names.
pub fn read_set(source: &Source, name: &str, progress: &Progress) -> Result<PhraseSet> {
    let input = source.open()?;
    if input.is_stored() || conllu::has_conllu_extension(source) {
        return read_triples(source.clone(), progress);
    }
    let text = input.read_text(progress)?;
    let table = Table::from_text(text.clone(), source.clone());
    for (schema, parse_row) in &RATING_FORMATS {
        if table.has_header(schema) {
            return read_ratings(&table, schema, *parse_row, name, progress);
        }
    }
    if table.has_header(&Tensor::SCHEMA) || conllu::starts_like_conllu(&text) {
        let options = *source.table_options();
        let source = Source::memory(&source.name(), text).with_table_options(options);
        return read_triples(source, progress);
    }
    let mut leading_lines = text.lines().take(DETECTION_LINE_COUNT);
    if leading_lines.any(|line| line.starts_with("SBJ") || line.starts_with("OBJ")) {
        let mut properties = Vec::new();
        table.for_each_record(&RELPRON_SCHEMA, progress, |record| {
            properties.push(parse_property(record)?);
            Ok(())
        })?;
        return Ok(PhraseSet::Properties(properties));
    }
    let message = "unknown format of phrases; expected a header such as `phrase1, phrase2, rating` \
                   or `subject, verb, object`";
    Err(Error::in_file(source.name(), message))
}

fn read_triples(source: Source, progress: &Progress) -> Result<PhraseSet> {
    let tensor = Tensor::read(&[source], progress)?;
    let triples = (0..tensor.nonzero_count()).filter_map(|index| {
        let [subject, verb, object] =
            Vec::from_iter(tensor.entry(index).map(str::to_owned)).try_into().ok()?;
        Some(TripleRow { subject, verb, object })
    });
    Ok(PhraseSet::Triples(triples.collect()))
}

fn read_ratings(
    table: &Table,
    schema: &Schema,
    parse_row: RowParser,
    name: &str,
    progress: &Progress,
) -> Result<PhraseSet> {
    let mut tests: BTreeMap<String, BTreeMap<String, RatedPair>> = BTreeMap::new();
    table.for_each_record(schema, progress, |record| {
        let (phrase_type, [(first_text, first_tree), (second_text, second_tree)]) =
            parse_row(record)?;
        let test_name = match phrase_type {
            Some(phrase_type) => format!("{name}, {phrase_type}"),
            None => name.to_owned(),
        };
        let pairs = tests.entry(test_name).or_default();
        let pair = pairs
            .entry(format!("{first_text} / {second_text}"))
            .or_insert(RatedPair { trees: [first_tree, second_tree], ratings: Vec::new() });
        pair.ratings.push(record.read_number(0)?);
        Ok(())
    })?;
    Ok(PhraseSet::Ratings(tests))
}

/// Parses the subject, the verb and the object in `columns`.
fn parse_clause(record: &Record, columns: [usize; 3]) -> Result<Phrase> {
    let [subject, verb, object] = columns.map(|column| record.read_label(column));
    let words = [subject?, verb?, object?];
    let tree = Tree::from_clause(
        Tree::from_word(&words[0], WordClass::Noun),
        Tree::from_word(&words[1], WordClass::Verb),
        Tree::from_word(&words[2], WordClass::Noun),
    );
    Ok((words.join(" "), tree))
}

fn parse_landmark_row(record: &Record) -> Result<RatedPhrases> {
    Ok((None, [parse_clause(record, [1, 2, 3])?, parse_clause(record, [1, 4, 3])?]))
}

fn parse_sentence_row(record: &Record) -> Result<RatedPhrases> {
    Ok((None, [parse_clause(record, [1, 2, 3])?, parse_clause(record, [4, 5, 6])?]))
}

/// Parses a row of [`TWO_WORD_SCHEMA`]. The head of each phrase is its second word, even a verb.
fn parse_two_word_row(record: &Record) -> Result<RatedPhrases> {
    let phrase_type = record.read_label(5)?.to_lowercase();
    let ([child_class, head_class], head_field, child_field) = match &*phrase_type {
        "adjectivenouns" => ([WordClass::Modifier, WordClass::Noun], Field::Arg, Field::Subj),
        "compoundnouns" => ([WordClass::Noun, WordClass::Noun], Field::Arg, Field::Arg),
        "verbobjects" => ([WordClass::Noun, WordClass::Verb], Field::Comp, Field::Arg),
        _ => {
            return Err(record.row_error(format!(
                "the type must be adjectivenouns, compoundnouns or verbobjects, got {phrase_type:?}"
            )));
        }
    };
    let parse_phrase = |column: usize| -> Result<Phrase> {
        let words = [record.read_label(column)?, record.read_label(column + 1)?];
        let child = Tree::from_word(&words[0], child_class);
        let head = Tree::from_word(&words[1], head_class);
        Ok((words.join(" "), head.with_child(head_field.clone(), child_field.clone(), child)))
    };
    Ok((Some(phrase_type), [parse_phrase(1)?, parse_phrase(3)?]))
}

fn parse_tree_row(record: &Record) -> Result<RatedPhrases> {
    Ok((None, [parse_tree(record, 1)?, parse_tree(record, 2)?]))
}

fn parse_tree(record: &Record, column: usize) -> Result<Phrase> {
    let text = record.read_label(column)?;
    let tree = text.parse().map_err(|error: Error| record.row_error(error.to_string()))?;
    Ok((text.into_owned(), tree))
}

/// Parses a line of RELPRON into its term and the tree of its property.
fn parse_property(record: &Record) -> Result<(String, Tree)> {
    let (gap_field, noun_field, [verb_column, noun_column]) =
        match &*record.read_label(0)?.to_uppercase() {
            "SBJ" => (Field::Subj, Field::Comp, [4, 5]),
            "OBJ" => (Field::Comp, Field::Subj, [5, 4]),
            other => {
                return Err(record.row_error(format!("expected SBJ or OBJ first, got {other:?}")));
            }
        };
    let verb = parse_tagged_word(record, verb_column, WordClass::Verb)?;
    let noun = parse_tagged_word(record, noun_column, WordClass::Noun)?;
    let clause = verb.with_child(noun_field, Field::Arg, noun);
    let term = parse_tagged_word(record, 1, WordClass::Noun)?.nodes()[0].word.clone();
    let head = parse_tagged_word(record, 2, WordClass::Noun)?;
    Ok((term, head.with_child(Field::Arg, gap_field, clause)))
}

/// Parses a word such as `army_N`, and ignores its tag.
fn parse_tagged_word(record: &Record, column: usize, class: WordClass) -> Result<Tree> {
    let text = record.read_label(column)?;
    Ok(Tree::from_word(text.rsplit_once('_').map_or(&text, |(word, _)| word), class))
}
