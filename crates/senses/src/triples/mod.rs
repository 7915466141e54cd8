//! The senses of a tensor's words, with their triples as their occurrences.

mod describe;
mod encoder;
mod index;
mod space;
mod triconcept;

use std::sync::{Arc, OnceLock};

use polysem_io::{Error, Labels, Partition, Progress, Result};
use polysem_matrix::{Mode, Model, Origin};
use polysem_tensor::Tensor;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantNames};

use crate::finder::{for_each_word, select_label_indices};
use crate::induction::{Classifier, Clustering, SensePartition};
use crate::{ClusteringOptions, Linkage, SenseLabel, SenseOptions};
use encoder::TripleEncoder;
use index::{TripleIndex, TripleOccurrence};
use space::SubstituteSpace;

/// The proportion of a word's triples from which it is a verb by default, and from which a note
/// names its other word class.
const MIN_ROLE_PROPORTION: f64 = 0.1;
/// The minimum number of triples for [`Linkage::Overlap`].
const MIN_OVERLAP_COUNT: usize = 50;
/// The similarity down to which the clusters of a word of up to 400 triples are then merged.
const THRESHOLD: f64 = 0.31;

/// The modes in which a word's triples are its occurrences.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[derive(Serialize, Deserialize, Display, EnumString, IntoStaticStr, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum WordRole {
    /// The verb.
    Verb,
    /// The subject or the object.
    Noun,
    /// The subject only.
    Subject,
    /// The object only.
    Object,
}

impl WordRole {
    fn modes(self) -> &'static [Mode] {
        match self {
            Self::Verb => &[Mode::Verb],
            Self::Noun => &[Mode::Subject, Mode::Object],
            Self::Subject => &[Mode::Subject],
            Self::Object => &[Mode::Object],
        }
    }

    /// Returns [`Verb`](Self::Verb) or [`Noun`](Self::Noun).
    fn to_word_class(self) -> Self {
        if self == Self::Verb { self } else { Self::Noun }
    }
}

/// The options of a query to a [`TripleSenseFinder`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TripleSenseOptions {
    /// The word's role. By default it is a verb if it is one in a tenth of its triples, and
    /// otherwise a noun.
    pub role: Option<WordRole>,
    /// The level of the cluster hierarchy.
    pub level: SenseOptions,
}

/// Finds the senses of the words of a subject × verb × object tensor. It is cheap to clone.
///
/// Each triple of a word is described by the words that can replace it there, and the triples are
/// clustered as a [`SenseFinder`](crate::SenseFinder) clusters occurrences in text.
///
/// ```
/// use polysem_senses::{Progress, TripleSenseFinder};
/// use polysem_tensor::Tensor;
///
/// let mut triples = Vec::new();
/// for object in ["waltz", "tango"] {
///     triples.extend([["band", "play", object], ["band", "perform", object]]);
/// }
/// for object in ["match", "final", "derby"] {
///     triples.extend([["team", "play", object], ["team", "win", object]]);
/// }
/// let finder = TripleSenseFinder::new(&Tensor::from_triples(triples)?)?;
/// let play = finder.inventory("play", &Default::default(), &Progress::default())?;
/// let senses = play.build_report().senses;
/// assert_eq!([&senses[0].similar, &senses[1].similar], [&["win"], &["perform"]]);
/// assert_eq!(play.label_triples(&[["band", "play", "polka"]])[0].sense, Some(1));
/// # Ok::<(), polysem_senses::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct TripleSenseFinder {
    index: Arc<TripleIndex>,
    /// The spaces of verbs and of nouns, each computed when it is first needed.
    spaces: Arc<[OnceLock<Arc<SubstituteSpace>>; 2]>,
}

/// The senses of one word of a tensor, and the sense of each of its triples.
#[derive(Debug)]
pub struct TripleInventory {
    index: Arc<TripleIndex>,
    encoder: TripleEncoder,
    word: u32,
    role: WordRole,
    occurrences: Vec<TripleOccurrence>,
    labels: Vec<SenseLabel>,
    clustering: Clustering,
    /// The dendrogram node of each sense.
    nodes: Vec<usize>,
    classifier: Classifier,
}

impl TripleSenseFinder {
    /// Indexes `tensor`. Unless its modes are named `subject`, `verb` and `object`, they are taken
    /// in that order.
    ///
    /// # Errors
    ///
    /// Fails unless `tensor` has three labelled modes.
    pub fn new(tensor: &Tensor) -> Result<Self> {
        Ok(Self { index: Arc::new(TripleIndex::new(tensor)?), spaces: Arc::default() })
    }

    /// Warns that the tensor gives better senses, if `model` was unfolded from one.
    pub fn report_unfolded_model(model: &Model, progress: &Progress) {
        if matches!(model.origin(), Origin::Tensor { .. } | Origin::Unfolding { .. }) {
            progress.warn(
                "this model was unfolded from a tensor and has no triples; \
                 query the tensor (.pst) itself for more accurate senses",
            );
        }
    }

    /// Returns the distinct words of all modes.
    pub fn words(&self) -> &Labels {
        &self.index.words
    }

    /// Returns the senses of `word`. The first query for a verb, and for a noun, computes an SVD.
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownLabel`] if the tensor lacks `word` in the given role. Fails if
    /// `options` are invalid, or if `progress` is cancelled.
    pub fn inventory(
        &self,
        word: &str,
        options: &TripleSenseOptions,
        progress: &Progress,
    ) -> Result<TripleInventory> {
        options.level.validate()?;
        let word = self.lookup_word(word, options.role, progress)?;
        self.build_inventory(word, options, progress)
    }

    /// Finds the senses of one `part` of `words`, or of all words in the given role if that is
    /// `None`, on all threads. The result of `convert` for each goes to `sink` in order.
    ///
    /// # Errors
    ///
    /// Fails as [`select_known_words`](crate::select_known_words) does, if `options` are invalid,
    /// if `convert` or `sink` fails, or if `progress` is cancelled.
    pub fn for_each_inventory<T: Send>(
        &self,
        words: Option<&[String]>,
        part: Partition,
        options: &TripleSenseOptions,
        progress: &Progress,
        convert: impl Fn(TripleInventory) -> Result<T> + Sync,
        sink: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        options.level.validate()?;
        let look_up = |word: &str| self.lookup_word(word, options.role, progress);
        let mut words = select_label_indices(self.words(), words, look_up, part, progress)?;
        words.retain(|&word| self.count_triples(word, self.select_role(word, options.role)) > 0);
        // Otherwise each thread would compute the same space.
        for &word in &words {
            self.prepare_space(self.select_role(word, options.role), progress)?;
        }
        let process_word =
            |word| convert(self.build_inventory(word, options, &progress.to_silent())?);
        for_each_word(&words, progress, process_word, sink)
    }

    fn count_triples(&self, word: u32, role: WordRole) -> usize {
        self.index.count_occurrences(word, role.modes())
    }

    fn is_common_role(&self, word: u32, role: WordRole) -> bool {
        let total_count = self.index.count_occurrences(word, &Mode::ALL);
        self.count_triples(word, role) as f64 >= MIN_ROLE_PROPORTION * total_count as f64
    }

    fn select_role(&self, word: u32, role: Option<WordRole>) -> WordRole {
        let is_verb = self.is_common_role(word, WordRole::Verb);
        role.unwrap_or(if is_verb { WordRole::Verb } else { WordRole::Noun })
    }

    fn lookup_word(&self, query: &str, role: Option<WordRole>, progress: &Progress) -> Result<u32> {
        let word = self.words().require("word", query)?;
        if let Some(role) = role.filter(|&role| self.count_triples(word, role) == 0) {
            let (kind, label) = (role.into(), query.to_owned());
            return Err(Error::UnknownLabel { kind, label, suggestions: Vec::new() });
        }
        let is_ambiguous =
            [WordRole::Verb, WordRole::Noun].iter().all(|&role| self.is_common_role(word, role));
        if role.is_none() && is_ambiguous {
            let count = self.count_triples(word, WordRole::Noun);
            progress.note(&format!(
                "{query:?} is also a noun, in {count} triples; set `role` to noun for those"
            ));
        }
        Ok(word)
    }

    fn prepare_space(&self, role: WordRole, progress: &Progress) -> Result<Arc<SubstituteSpace>> {
        let cache = &self.spaces[usize::from(role == WordRole::Verb)];
        if let Some(space) = cache.get() {
            return Ok(space.clone());
        }
        let space = SubstituteSpace::new(&self.index, role.to_word_class().modes(), progress)?;
        Ok(cache.get_or_init(|| Arc::new(space)).clone())
    }

    fn build_inventory(
        &self,
        word: u32,
        options: &TripleSenseOptions,
        progress: &Progress,
    ) -> Result<TripleInventory> {
        let index = self.index.clone();
        let role = self.select_role(word, options.role);
        let space = self.prepare_space(role, progress)?;
        let occurrences = Vec::from_iter(index.iter_occurrences(word, role.modes()));
        let triples = index.list_triples(occurrences.iter().copied());
        let encoder = TripleEncoder::new(space, word, &triples);
        let encoding = encoder.encode(&triples);
        let clustering = Clustering::new(&encoding, None, select_clustering(occurrences.len()));
        let SensePartition { nodes, classifier } = clustering.partition(&options.level);
        let labels = classifier.label_checked_rows(&encoding);
        Ok(TripleInventory {
            index,
            encoder,
            word,
            role,
            occurrences,
            labels,
            clustering,
            nodes,
            classifier,
        })
    }
}

fn select_clustering(triple_count: usize) -> ClusteringOptions {
    let options = ClusteringOptions { adapts_threshold: false, ..ClusteringOptions::default() };
    if triple_count < MIN_OVERLAP_COUNT {
        return ClusteringOptions { threshold: 0.08, min_count: 2, min_share: 0.15, ..options };
    }
    // A frequent word has more senses, and more triples that lie between them.
    let frequency_factor = (triple_count as f64 / 400.0).clamp(1.0, 10.0).powf(0.15);
    ClusteringOptions {
        linkage: Linkage::Overlap,
        threshold: THRESHOLD * frequency_factor,
        min_count: 10,
        prior_weight: 0.06,
        ..options
    }
}

impl TripleInventory {
    /// Returns the number of senses.
    pub fn sense_count(&self) -> usize {
        self.nodes.len()
    }

    /// Returns the sense of the word in each `[subject, verb, object]`. A triple has none if it
    /// lacks the word in the inventory's role, or if both other words are unknown. A noun that is
    /// both the subject and the object is labelled as the subject.
    pub fn label_triples(&self, triples: &[[&str; 3]]) -> Vec<SenseLabel> {
        const UNKNOWN_WORD: u32 = u32::MAX;
        let triples = triples.iter().map(|labels| {
            let triple = labels.map(|label| self.index.words.find(label).unwrap_or(UNKNOWN_WORD));
            let mode = self.role.modes().iter().find(|&&mode| triple[mode as usize] == self.word);
            mode.map_or(([UNKNOWN_WORD; 3], Mode::Verb), |&mode| (triple, mode))
        });
        self.classifier.label_checked_rows(&self.encoder.encode(&Vec::from_iter(triples)))
    }
}
