//! Reads the trees of a file.

use polysem_corpus::conllu::{self, ConlluSentence};
use polysem_io::TextReader;
use polysem_io::{Error, Progress, Result, Source};

use super::Tree;

/// A tree with its location and its source text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LocatedTree {
    /// The tree.
    pub tree: Tree,
    /// The number of its first line.
    pub line: u64,
    /// The space-separated words of its sentence, or its original notation.
    pub text: String,
}

impl LocatedTree {
    /// Parses the notation of one tree, and keeps it as the text.
    ///
    /// # Errors
    ///
    /// Returns [`Error::InvalidEntry`], with the character index, for a syntax error.
    pub fn from_notation(notation: &str) -> Result<Self> {
        Ok(Self { tree: notation.parse()?, line: 1, text: notation.to_owned() })
    }
}

/// Returns whether `argument` is the name of a file of trees, and not a tree in the notation.
/// A bare word is never a file.
pub fn is_tree_file(argument: &str) -> bool {
    let source = Source::from(argument);
    let path = source.path();
    argument == "-"
        || argument.contains(['.', '/']) && path.exists() && !path.is_dir()
        || polysem_corpus::conllu::has_conllu_extension(&source)
        || source.extension().as_deref() == Some("txt")
}

impl Tree {
    /// Reads a file that has exactly one tree.
    ///
    /// # Errors
    ///
    /// Fails if the file has no tree or several, and as [`read_trees`] does.
    pub fn read_one(source: &Source, progress: &Progress) -> Result<Self> {
        let mut first = None;
        read_trees(source, false, progress, |LocatedTree { tree, line, .. }| {
            if first.replace(tree).is_some() {
                return Err(Error::at_line(
                    source.name(),
                    line,
                    "expected one tree, but a second tree starts here",
                ));
            }
            Ok(())
        })?;
        first.ok_or_else(|| {
            Error::in_file(source.name(), "expected one tree, but the file has no content word")
        })
    }

    /// Reads every tree of a file.
    ///
    /// # Errors
    ///
    /// Fails as [`read_trees`] does.
    pub fn read_all(source: &Source, progress: &Progress) -> Result<Vec<Self>> {
        let mut trees = Vec::new();
        read_trees(source, false, progress, |located| {
            trees.push(located.tree);
            Ok(())
        })?;
        Ok(trees)
    }
}

/// Calls `visit` with each tree of a file, in order. The file is CoNLL-U, or has a tree in the
/// notation on each line. With `skip_bad`, a malformed CoNLL-U sentence is skipped with a
/// warning.
///
/// # Errors
///
/// Fails if the file is unreadable or malformed, if `visit` fails, or if it is cancelled.
pub fn read_trees(
    source: &Source,
    skip_bad: bool,
    progress: &Progress,
    mut visit: impl FnMut(LocatedTree) -> Result<()>,
) -> Result<()> {
    read_tree_batches(
        source,
        source.open()?.into_text(progress)?,
        skip_bad,
        progress,
        |trees: &mut Vec<LocatedTree>, tree, line, words| {
            trees.push(LocatedTree { tree, line, text: words.join(" ") });
        },
        |trees| trees.into_iter().try_for_each(&mut visit),
    )?;
    Ok(())
}

/// Calls `add_tree(batch, tree, line, words)` for each tree, on any thread, and passes the batches
/// to `consume_batch` in order. Returns the number of tokens.
pub(crate) fn read_tree_batches<B: Default + Send>(
    source: &Source,
    mut reader: TextReader,
    skip_bad: bool,
    progress: &Progress,
    add_tree: impl Fn(&mut B, Tree, u64, &[&str]) + Sync,
    mut consume_batch: impl FnMut(B) -> Result<()>,
) -> Result<u64> {
    if conllu::has_conllu_extension(source) || conllu::starts_like_conllu(reader.peek()?) {
        let add_sentence = |batch: &mut B, sentence: &ConlluSentence| {
            if sentence.words.len() > Tree::MAX_NODES {
                return Err(format!(
                    "the sentence has {} words, which exceeds the limit of {}",
                    sentence.words.len(),
                    Tree::MAX_NODES
                ));
            }
            if let Some(tree) = Tree::from_sentence(sentence) {
                let words = Vec::from_iter(sentence.words.iter().map(|word| word.form));
                add_tree(batch, tree, sentence.line, &words);
            }
            Ok(())
        };
        return Ok(conllu::read_sentences(
            reader,
            skip_bad,
            progress,
            add_sentence,
            consume_batch,
        )?
        .words);
    }
    let mut line_number = 0;
    let mut token_count = 0;
    while let Some(lines) = reader.next_lines()? {
        let mut batch = B::default();
        for text in lines.lines().map(str::trim) {
            line_number += 1;
            if text.is_empty() || text.starts_with('#') {
                continue;
            }
            let tree: Tree = text.parse().map_err(|error| {
                let hint = "the file is not CoNLL-U, so each line is parsed as a tree";
                Error::at_line(source.name(), line_number, format!("{error} ({hint})"))
            })?;
            token_count += tree.nodes.len() as u64;
            add_tree(&mut batch, tree, line_number, &[text]);
        }
        consume_batch(batch)?;
    }
    reader.require_content()?;
    Ok(token_count)
}
