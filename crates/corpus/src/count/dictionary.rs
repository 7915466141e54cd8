//! Compiles the source files of a MeCab dictionary.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use polysem_io::{Encoding, Error, Progress, Result, Source};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use vibrato::SystemDictionaryBuilder;

/// The encodings that are tried for each file, in order.
const ENCODINGS: [&str; 3] = ["utf-8", "euc-jp", "shift_jis"];
/// The maximum proportion of lines with invalid bytes in a UTF-8 file.
const MAX_INVALID_LINE_PROPORTION: f64 = 0.05;
/// vibrato's limits on the number of character categories, and on the `LENGTH` of one.
const MAX_CATEGORY_COUNT: usize = 18;
const MAX_CATEGORY_LENGTH: u16 = 15;
/// MeCab's default limit on the characters that are grouped into one unknown word.
const MAX_GROUPING_LENGTH: usize = 24;
/// The number of columns before the features: the form, two connection ids and the cost.
const KEY_COLUMN_COUNT: usize = 4;

/// A MeCab dictionary of Japanese: a directory with `*.csv`, `matrix.def`, `char.def` and
/// `unk.def`, in the layout of IPADIC, UniDic or JUMAN.
///
/// It is compiled on first use, and clones share the result. It serializes as its path.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct MecabDictionary {
    directory: PathBuf,
    #[serde(skip)]
    compiled: Arc<OnceLock<vibrato::Tokenizer>>,
}

impl fmt::Debug for MecabDictionary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("MecabDictionary").field(&self.directory).finish()
    }
}

impl MecabDictionary {
    /// Returns the dictionary in `directory`, without reading it.
    pub fn new(directory: impl Into<PathBuf>) -> Self {
        Self { directory: directory.into(), compiled: Arc::default() }
    }

    /// Returns the name that a model records, which is that of the directory.
    pub(super) fn resolve_name(&self) -> String {
        let directory = self.directory.canonicalize().unwrap_or_else(|_| self.directory.clone());
        directory.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Returns the analyzer. The feature of each of its words is a tag, a comma and a lemma.
    pub(super) fn load(&self, progress: &Progress) -> Result<&vibrato::Tokenizer> {
        if let Some(analyzer) = self.compiled.get() {
            return Ok(analyzer);
        }
        progress.start_stage("Compiling the dictionary", None);
        let analyzer = compile_dictionary(&self.directory, progress)?;
        Ok(self.compiled.get_or_init(|| analyzer))
    }
}

fn compile_dictionary(directory: &Path, progress: &Progress) -> Result<vibrato::Tokenizer> {
    let lexicon_paths = list_lexicon_files(directory)?;
    let lexicons: Vec<String> = (lexicon_paths.par_iter().with_max_len(1))
        .map(|path| progress.advance(0).and_then(|()| read_lexicon(path, false)))
        .collect::<Result<_>>()?;
    let unknown_words = read_lexicon(&directory.join("unk.def"), true)?;
    let characters = read_text(&directory.join("char.def"))?;
    check_categories(&characters, &unknown_words, directory)?;
    let mut matrix = Source::from(directory.join("matrix.def")).open()?;
    if matrix.peek(1)?.is_empty() {
        return Err(Error::in_file(matrix.source().name(), "the file is empty"));
    }
    SystemDictionaryBuilder::from_readers(
        sort_rows(&lexicons).as_bytes(),
        matrix.into_reader(),
        characters.as_bytes(),
        unknown_words.as_bytes(),
    )
    .and_then(|dictionary| vibrato::Tokenizer::new(dictionary).ignore_space(true))
    .map(|analyzer| analyzer.max_grouping_len(MAX_GROUPING_LENGTH))
    .map_err(|error| Error::in_file(directory.display(), format!("invalid dictionary: {error}")))
}

/// Joins `lexicons` with their rows in order of form, in which vibrato indexes them twice as fast.
fn sort_rows(lexicons: &[String]) -> String {
    let rows = lexicons.iter().flat_map(|lexicon| lexicon.split_inclusive('\n'));
    let mut rows = Vec::from_iter(rows.map(|row| (row.split(',').next(), row)));
    rows.par_sort_by_key(|&(form, _)| form);
    rows.into_iter().map(|(_, row)| row).collect()
}

/// Returns the CSV files of `directory`, in order of name.
fn list_lexicon_files(directory: &Path) -> Result<Vec<PathBuf>> {
    let create_error = |error| Error::io(directory.display(), error);
    let mut paths = Vec::new();
    for entry in directory.read_dir().map_err(create_error)? {
        let entry = entry.map_err(create_error)?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if name.ends_with(".csv") && !name.starts_with('.') {
            paths.push(entry.path());
        }
    }
    if paths.is_empty() {
        let message = "`dictionary` must have MeCab's source files (*.csv, matrix.def, char.def \
            and unk.def), and not only a compiled sys.dic; Debian's mecab-ipadic installs them in \
            /usr/share/mecab/dic/ipadic";
        return Err(Error::in_file(directory.display(), message));
    }
    paths.sort();
    Ok(paths)
}

fn read_text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).map_err(|error| Error::io(path.display(), error))?;
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    for name in ENCODINGS {
        if let Some(text) = name.parse::<Encoding>()?.decode(bytes) {
            return Ok(text.into_owned());
        }
    }
    // Debian's JUMAN has a few truncated characters, in rows that no text matches.
    let text = String::from_utf8_lossy(bytes);
    let invalid_count =
        text.lines().filter(|line| line.contains(char::REPLACEMENT_CHARACTER)).count();
    if invalid_count as f64 <= MAX_INVALID_LINE_PROPORTION * text.lines().count() as f64 {
        return Ok(text.into_owned());
    }
    Err(Error::in_file(path.display(), format!("expected one of the encodings {ENCODINGS:?}")))
}

/// Returns the rows of a lexicon file with only the tag and the lemma as features, which is half
/// of the text to parse and to store. The rows of `unk.def` have no lemma.
fn read_lexicon(path: &Path, is_unknown_words: bool) -> Result<String> {
    let text = read_text(path)?;
    let mut rows = String::with_capacity(text.len() / 2);
    let mut fields = Vec::new();
    for (line_number, line) in (1..).zip(text.lines()) {
        split_fields(line, &mut fields);
        if matches!(fields[0], "" | "\"\"") {
            continue;
        }
        let create_error = |message| Error::at_line(path.display(), line_number, message);
        let (key, features) = fields.split_at(KEY_COLUMN_COUNT.min(fields.len()));
        if features.len() < 2 || key[1..].iter().any(|number| number.parse::<i32>().is_err()) {
            return Err(create_error("expected a form, two connection ids, a cost and features"));
        }
        let lemma = if is_unknown_words { Some("") } else { select_lemma(features) };
        let lemma = lemma.ok_or_else(|| {
            create_error(
                "expected the features of JUMAN (7), IPADIC (9 to 16) or UniDic (17 or more)",
            )
        })?;
        let is_redundant = lemma == key[0] || lemma == "*" || lemma.contains('"');
        for field in key {
            rows.extend([field, ","]);
        }
        rows.extend([
            features[0],
            "-",
            features[1],
            ",",
            if is_redundant { "" } else { lemma },
            "\n",
        ]);
    }
    Ok(rows)
}

/// Splits a CSV row at the commas outside quotes. A field keeps its quotes.
fn split_fields<'a>(line: &'a str, fields: &mut Vec<&'a str>) {
    fields.clear();
    let mut start = 0;
    let mut is_quoted = false;
    for (offset, byte) in line.bytes().enumerate() {
        is_quoted ^= byte == b'"';
        if byte == b',' && !is_quoted {
            fields.push(&line[start..offset]);
            start = offset + 1;
        }
    }
    fields.push(&line[start..]);
}

/// Returns the lemma among `features`, or `None` if no known dictionary has that many.
fn select_lemma<'a>(features: &[&'a str]) -> Option<&'a str> {
    match features.len() {
        7 => Some(features[4]),
        9..=16 => Some(features[6]),
        // UniDic's lemma of a name is its reading, so use `orthBase`.
        17.. if features[1] == "固有名詞" => Some(features[10]),
        // A gloss may follow the lemma, as in ライト-light.
        17.. => features[7].split('-').next(),
        _ => None,
    }
}

/// Fails on the lines of `char.def` on which vibrato would panic, or leave a text without any
/// analysis.
fn check_categories(characters: &str, unknown_words: &str, directory: &Path) -> Result<()> {
    let mut categories = Vec::new();
    for (line_number, line) in (1..).zip(characters.lines()) {
        let fields =
            Vec::from_iter(line.split_whitespace().take_while(|field| !field.starts_with('#')));
        let (is_valid, expected) = match fields[..] {
            [] => continue,
            [range, ref names @ ..] if range.starts_with("0x") => (
                range.len() <= "0x0000..0xFFFF".len()
                    && !names.is_empty()
                    && names.iter().all(|name| categories.contains(name)),
                "a range of 16-bit characters, and categories that are defined above",
            ),
            [name, ref settings @ ..] => {
                categories.push(name);
                let length = settings.get(2).and_then(|length| length.parse::<u16>().ok());
                let is_valid = length.is_some_and(|length| length <= MAX_CATEGORY_LENGTH)
                    && categories.len() < MAX_CATEGORY_COUNT
                    && unknown_words.lines().any(|row| row.split(',').next() == Some(name));
                (
                    is_valid,
                    "one of at most 17 categories, with a row in unk.def and a length up to 15",
                )
            }
        };
        if !is_valid {
            let message = format!("expected {expected}, got {line:?}");
            return Err(Error::at_line(directory.join("char.def").display(), line_number, message));
        }
    }
    Ok(())
}
