//! Subject-verb-object triples from a stream of trees.

use polysem_io::{Progress, Result, TextReader, case_fold, normalize};
use serde::{Deserialize, Serialize};

use super::clause::{Clause, for_each_clause};
use super::tree::DependencyTree;
use super::{ConlluSentence, ConlluSummary, ConlluWord, read_sentences};

/// The options of [`read_triples`]. All are off by default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TripleOptions {
    /// Whether to include the objects of adpositions, as in `king live_in palace`.
    pub prepositions: bool,
    /// Whether pronouns can be subjects and objects, besides nouns and proper nouns.
    pub pronouns: bool,
    /// Whether to preserve case, instead of case-folding words as the default tokeniser does.
    pub keep_case: bool,
    /// Whether a malformed sentence is skipped with a warning, instead of being an error.
    pub skip_bad: bool,
}

/// Calls `visit` with the subject, the verb and the object of each triple in a CoNLL-U file.
///
/// Words are lemmas. A passive with an agent is converted to the active voice, each combination of
/// conjuncts gives a triple, a relative clause takes the noun it modifies as an argument, and a
/// verb includes its particle, as in `dig_up` and `angreifen`. Negation is ignored. Blocks are
/// parsed in parallel, and visited in the order of the file.
///
/// ```
/// use polysem_io::{Progress, Source};
/// use polysem_corpus::conllu::{TripleOptions, read_triples};
///
/// let text = "1\tOtters\totter\tNOUN\t_\t_\t2\tnsubj\t_\t_\n\
///             2\teat\teat\tVERB\t_\t_\t0\troot\t_\t_\n\
///             3\teels\teel\tNOUN\t_\t_\t2\tobj\t_\t_";
/// let progress = Progress::default();
/// let mut triples = Vec::new();
/// let reader = Source::text(text).open()?.into_text(&progress)?;
/// read_triples(reader, &TripleOptions::default(), &progress, |triple| {
///     triples.push(triple.join(" "));
/// })?;
/// assert_eq!(triples, ["otter eat eel"]);
/// # Ok::<(), polysem_io::Error>(())
/// ```
///
/// # Errors
///
/// Returns the errors of [`read_sentences`].
pub fn read_triples(
    reader: TextReader,
    options: &TripleOptions,
    progress: &Progress,
    mut visit: impl FnMut([&str; 3]),
) -> Result<ConlluSummary> {
    let add_sentence = |batch: &mut TripleBatch, sentence: &ConlluSentence| {
        batch.add_sentence(sentence, options);
        Ok(())
    };
    read_sentences(reader, options.skip_bad, progress, add_sentence, |batch| {
        let mut words = batch.triples.split('\t');
        while let [Some(subject), Some(verb), Some(object)] = [(); 3].map(|()| words.next()) {
            visit([subject, verb, object]);
        }
        Ok(())
    })
}

/// The triples of one block.
#[derive(Default)]
struct TripleBatch {
    /// The words of the triples, each terminated by a tab.
    triples: String,
}

impl TripleBatch {
    fn add_sentence(&mut self, sentence: &ConlluSentence, options: &TripleOptions) {
        let tree = DependencyTree::new(sentence);
        for_each_clause(&tree, options.prepositions, |clause| {
            let has_arguments = !clause.subjects.is_empty() && !clause.objects.is_empty();
            if has_arguments && !is_withheld(&tree.words[clause.verb]) {
                self.add_clause(&tree, &clause, options);
            }
        });
    }

    fn add_clause(&mut self, tree: &DependencyTree, clause: &Clause, options: &TripleOptions) {
        let words = tree.words;
        let mut verb = options.normalize_lemma(&words[clause.verb]);
        if let Some(particle) = tree.dependents(clause.verb, "compound:prt").next() {
            let spelling = options.normalize_lemma(&words[particle]);
            words[clause.verb].attach_particle(&mut verb, &words[particle], &spelling);
        }
        for &subject_index in clause.subjects {
            let Some(subject) = options.normalize_argument(&words[subject_index]) else { continue };
            for object in clause.objects {
                let Some(object_noun) = options.normalize_argument(&words[object.noun]) else {
                    continue;
                };
                self.triples.extend([&subject, "\t", &verb]);
                if let Some(adposition) = &object.adposition {
                    self.triples.extend(["_", adposition]);
                }
                self.triples.extend(["\t", &object_noun, "\t"]);
            }
        }
    }
}

impl TripleOptions {
    /// Returns the normalised lemma of `word`, or `None` if it cannot be a subject or an object.
    fn normalize_argument(&self, word: &ConlluWord) -> Option<String> {
        let is_nominal =
            matches!(word.upos, "NOUN" | "PROPN" | "_") || self.pronouns && word.upos == "PRON";
        (is_nominal && !is_withheld(word) && !word.is_bound_noun())
            .then(|| self.normalize_lemma(word))
    }

    fn normalize_lemma(&self, word: &ConlluWord) -> String {
        let lemma = word.strip_inflection();
        if self.keep_case { normalize(&lemma).into_owned() } else { case_fold(&lemma) }
    }
}

/// Returns whether the lemma is `_`, as in treebanks whose licence excludes the text.
fn is_withheld(word: &ConlluWord) -> bool {
    word.lemma == "_"
}
