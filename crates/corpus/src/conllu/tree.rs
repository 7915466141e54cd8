//! A sentence's tree with the labels of UD 2, for any input scheme.

use std::iter::successors;

use polysem_io::case_fold;

use super::scheme::{self, DependencyLink};
use super::{ConlluSentence, ConlluWord};

/// The maximum number of `case` dependents of a noun, and of words per dependent. The adposition
/// is copied for every conjunct, so this bounds the output for a malformed tree.
const MAX_ADPOSITION_LENGTH: usize = 4;

/// The links of a sentence, converted to UD 2 and traversable in both directions.
/// Words are identified by their indices in `words`.
#[derive(Debug)]
pub struct DependencyTree<'s, 'a> {
    /// The words in order.
    pub words: &'s [ConlluWord<'a>],
    /// The link of each word.
    pub links: Vec<DependencyLink<'a>>,
    first_child: Vec<Option<usize>>,
    next_sibling: Vec<Option<usize>>,
}

impl<'s, 'a> DependencyTree<'s, 'a> {
    /// Builds the tree of a parsed sentence.
    pub fn new(sentence: &'s ConlluSentence<'a>) -> Self {
        let words = &sentence.words[..];
        let links = scheme::convert_to_ud2(words);
        let mut first_child = vec![None; words.len()];
        let mut next_sibling = vec![None; words.len()];
        for (word, link) in links.iter().enumerate().rev() {
            next_sibling[word] = link.head.and_then(|head| first_child[head].replace(word));
        }
        Self { words, links, first_child, next_sibling }
    }

    /// Returns the dependents of `head` from left to right, each with its relation.
    ///
    /// # Panics
    ///
    /// Panics if `head` is not an index of `words`.
    pub fn children(&self, head: usize) -> impl Iterator<Item = (usize, &'a str)> {
        successors(self.first_child[head], |&child| self.next_sibling[child])
            .map(|child| (child, self.links[child].relation))
    }

    /// Like [`children`](Self::children), but returns `None` if `head` is out of range.
    pub fn get_children(&self, head: usize) -> Option<impl Iterator<Item = (usize, &'a str)>> {
        (head < self.words.len()).then(|| self.children(head))
    }

    /// Returns the dependents of `head` that have `relation`.
    ///
    /// # Panics
    ///
    /// Panics if `head` is not an index of `words`.
    pub fn dependents(&self, head: usize, relation: &str) -> impl Iterator<Item = usize> {
        self.children(head)
            .filter(move |&(_, child_relation)| child_relation == relation)
            .map(|(child, _)| child)
    }

    /// Returns every word in breadth-first order, so that each follows its head.
    pub fn list_breadth_first(&self) -> Vec<usize> {
        let roots = (0..self.words.len()).filter(|&word| self.links[word].head.is_none());
        self.collect_descendants(roots.collect(), |_| true)
    }

    /// Returns `words` and their conjuncts, whether those form a chain or all depend on the first.
    pub(super) fn with_conjuncts(&self, words: Vec<usize>) -> Vec<usize> {
        self.collect_descendants(words, |relation| relation == "conj")
    }

    /// Returns `words` and their descendants in breadth-first order, along the relations that
    /// `should_follow` accepts.
    fn collect_descendants(
        &self,
        mut words: Vec<usize>,
        should_follow: impl Fn(&str) -> bool,
    ) -> Vec<usize> {
        let mut visited_count = 0;
        while let Some(&word) = words.get(visited_count) {
            let children = self.children(word).filter(|&(_, relation)| should_follow(relation));
            words.extend(children.map(|(child, _)| child));
            visited_count += 1;
        }
        words
    }

    /// Returns the case-folded adposition of `noun`, such as `in`, `out_of`, `according_to` or
    /// `について`.
    ///
    /// # Panics
    ///
    /// Panics if `noun` is not an index of `words`.
    pub fn find_adposition(&self, noun: usize) -> Option<String> {
        let mut marker = String::new();
        let cases =
            self.dependents(noun, "case").filter(|&case| !is_focus_particle(&self.words[case]));
        for case in cases.take(MAX_ADPOSITION_LENGTH) {
            for part in
                [case].into_iter().chain(self.dependents(case, "fixed")).take(MAX_ADPOSITION_LENGTH)
            {
                let form = self.words[part].strip_article();
                if !marker.is_empty() && !form.starts_with(is_written_without_spaces) {
                    marker.push('_');
                }
                marker.push_str(&case_fold(form));
            }
        }
        Some(marker).filter(|marker| !marker.is_empty())
    }

    /// Returns whether the relation of `word` takes its adposition as a subtype, as in `obl:in`.
    ///
    /// # Panics
    ///
    /// Panics if `word` is not an index of `words`.
    pub fn is_prepositional(&self, word: usize) -> bool {
        matches!(self.links[word].relation, "obl" | "obl:arg" | "obl:mod" | "nmod")
    }

    fn is_punctuation(&self, word: usize) -> bool {
        self.links[word].relation == "punct" || self.words[word].upos == "PUNCT"
    }

    /// Returns whether `word` is an adposition, or part of one.
    fn is_adposition(&self, word: usize) -> bool {
        let DependencyLink { head, relation } = self.links[word];
        relation == "case"
            || relation == "fixed" && head.is_some_and(|head| self.links[head].relation == "case")
    }
}

/// Japanese particles such as は, も and だけ are labelled `case`, but do not mark a noun's role.
fn is_focus_particle(particle: &ConlluWord) -> bool {
    matches!(particle.xpos, "助詞-係助詞" | "助詞-副助詞") && particle.form != "まで"
}

/// Returns whether `letter` is kana or a CJK ideograph.
fn is_written_without_spaces(letter: char) -> bool {
    ('\u{3040}'..='\u{9fff}').contains(&letter)
}

/// Calls `visit` with the head, the dependent and the relation of each edge, in order of
/// dependent. The numbers are indices of [`ConlluSentence::words`].
///
/// Whichever annotation scheme the sentence has, the edges are those of UD 2:
/// `nsubj`, `obj`, `nsubj:pass`, `obl:agent`, `acl:relcl` and so on. An adposition has no edge,
/// and is the subtype of its noun's relation: `obl:in`, `nmod:of`. Punctuation and roots have no
/// edge.
///
/// ```
/// use polysem_io::InputBlock;
/// use polysem_corpus::conllu::{ConlluReader, for_each_dependency};
///
/// let spacy = "1\tSwim\tswim\tVERB\t_\t_\t0\tROOT\t_\t_\n\
///              2\tin\tin\tADP\t_\t_\t1\tprep\t_\t_\n\
///              3\tponds\tpond\tNOUN\t_\t_\t2\tpobj\t_\t_";
/// let mut reader = ConlluReader::new(InputBlock::from_whole_file("pond.conllu", spacy));
/// let mut edges = Vec::new();
/// for_each_dependency(reader.next_sentence()?.unwrap(), |head, dependent, relation| {
///     edges.push(format!("{head} {relation} {dependent}"));
/// });
/// assert_eq!(edges, ["0 obl:in 2"]);
/// # Ok::<(), polysem_io::Error>(())
/// ```
pub fn for_each_dependency(sentence: &ConlluSentence, mut visit: impl FnMut(usize, usize, &str)) {
    let tree = DependencyTree::new(sentence);
    // The first word of each word's coordination.
    let mut first_conjunct: Vec<usize> = (0..tree.words.len()).collect();
    for (word, &DependencyLink { head, relation }) in tree.links.iter().enumerate() {
        let Some(mut head) = head else { continue };
        // spaCy chains conjuncts, while UD attaches them all to the first.
        if relation == "conj" {
            head = first_conjunct[head];
            first_conjunct[word] = head;
        }
        if [word, head]
            .into_iter()
            .any(|index| tree.is_punctuation(index) || tree.is_adposition(index))
        {
            continue;
        }
        match tree.is_prepositional(word).then(|| tree.find_adposition(word)).flatten() {
            Some(adposition) => {
                let base = relation.split_once(':').map_or(relation, |(base, _)| base);
                visit(head, word, &[base, &adposition].join(":"));
            }
            None => visit(head, word, relation),
        }
    }
}
