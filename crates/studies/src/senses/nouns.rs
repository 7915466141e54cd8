//! The nouns that have one or two senses in WordNet.

use std::path::Path;
use std::str::Split;

use foldhash::HashSet;
use polysem_io::{Labels, Progress, Result, Source};

const MAX_SENSES: u32 = 2;
/// The minimum byte length of a noun. Shorter words are often abbreviations.
const MIN_WORD_LENGTH: usize = 4;

/// The directory of Debian's and Ubuntu's `wordnet-base`.
const SYSTEM_WORDNET_DIRECTORY: &str = "/usr/share/wordnet";

/// Reads [`SenseStudy::nouns`](crate::SenseStudy::nouns) from a word list or a WordNet directory.
/// Without a `source`, it reads the system's WordNet, or returns `None` if that is not installed.
///
/// # Errors
///
/// Returns `Io` or `Malformed` if a file cannot be read.
pub fn read_nouns(source: Option<Source>, progress: &Progress) -> Result<Option<Labels>> {
    let system_directory = Path::new(SYSTEM_WORDNET_DIRECTORY);
    let nouns = match source {
        Some(source) if source.path().is_dir() => read_wordnet_nouns(source.path(), progress)?,
        Some(source) => Labels::read_words(source, progress)?,
        None if system_directory.join("index.noun").exists() => {
            read_wordnet_nouns(system_directory, progress)?
        }
        None => return Ok(None),
    };
    Ok(Some(nouns))
}

/// Returns the common nouns of a WordNet database that have at most two senses. Excludes a word
/// that is also another part of speech, a proper noun or an inflected form.
///
/// # Errors
///
/// Returns `Io` if a file of the database cannot be read.
pub fn read_wordnet_nouns(directory: &Path, progress: &Progress) -> Result<Labels> {
    let read_file = |name: &str| Source::from(directory.join(name)).open()?.read_text(progress);
    let noun_index = read_file("index.noun")?;
    let noun_synsets = read_file("data.noun")?;
    let other_indices =
        [read_file("index.verb")?, read_file("index.adj")?, read_file("index.adv")?].concat();

    let noun_lemmas = collect_lemmas(&noun_index);
    let other_lemmas = collect_lemmas(&other_indices);
    let proper_nouns = collect_proper_nouns(&noun_synsets);
    let nouns = parse_records(&noun_index).filter_map(|mut fields| {
        // An index record starts with the lemma, the part of speech and the number of senses.
        let word = fields.next()?;
        let sense_count: u32 = fields.nth(1)?.parse().ok()?;
        let is_selected = sense_count <= MAX_SENSES
            && word.len() >= MIN_WORD_LENGTH
            && word.chars().all(char::is_alphabetic)
            && !other_lemmas.contains(word)
            && !proper_nouns.contains(word)
            && !is_inflected(word, |stem| {
                noun_lemmas.contains(stem) || other_lemmas.contains(stem)
            });
        is_selected.then_some(word)
    });
    Ok(nouns.collect())
}

/// Returns the fields of each line. Lines that start with a space are the licence, and are skipped.
fn parse_records(text: &str) -> impl Iterator<Item = Split<'_, char>> {
    text.lines().filter(|line| !line.starts_with(' ')).map(|line| line.split(' '))
}

fn collect_lemmas(index: &str) -> HashSet<&str> {
    parse_records(index).filter_map(|mut fields| fields.next()).collect()
}

/// Returns, in lower case, the lemmas that have a capital letter in some synset.
fn collect_proper_nouns(synsets: &str) -> HashSet<String> {
    parse_records(synsets)
        .flat_map(|mut fields| {
            // Field 3 is the lemma count, in hexadecimal. Each lemma is followed by its `lex_id`.
            let lemma_count = fields.nth(3).and_then(|count| usize::from_str_radix(count, 16).ok());
            fields.step_by(2).take(lemma_count.unwrap_or(0))
        })
        .filter(|lemma| lemma.contains(char::is_uppercase))
        .map(str::to_lowercase)
        .collect()
}

fn is_inflected(word: &str, is_lemma: impl Fn(&str) -> bool) -> bool {
    let mut stems = ["s", "es"].into_iter().filter_map(|suffix| word.strip_suffix(suffix));
    (stems.any(is_lemma) && !word.ends_with("ss")) || word.ends_with("ing")
}
