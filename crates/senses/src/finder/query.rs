//! Inducing the senses of one word, or of many.

use polysem_concepts::ConceptRef;
use polysem_io::{Error, Labels, Partition, Progress, Result};
use polysem_matrix::Model;
use rayon::prelude::*;

use crate::tagging::TaggingRule;
use crate::{Inventory, Sense, SenseFinder, SenseOptions, SenseTagger, WordConcept};

/// Returns the indices in one `part` of `words`, or of the whole vocabulary if `words` is `None`,
/// for [`SenseFinder::for_each_inventory`].
///
/// # Errors
///
/// Fails as [`select_known_words`] does.
pub fn select_word_indices(
    model: &Model,
    words: Option<&[String]>,
    part: Partition,
    progress: &Progress,
) -> Result<Vec<u32>> {
    select_label_indices(model.words(), words, |word| model.lookup_word(word), part, progress)
}

/// Like [`select_word_indices`], for any `vocabulary`.
pub fn select_label_indices(
    vocabulary: &Labels,
    words: Option<&[String]>,
    look_up: impl FnMut(&str) -> Result<u32>,
    part: Partition,
    progress: &Progress,
) -> Result<Vec<u32>> {
    let indices = match words {
        Some(words) => select_known_words(words, look_up, progress)?,
        None => Vec::from_iter(0..vocabulary.len() as u32),
    };
    Ok(part.select_slice(&indices).to_vec())
}

/// Runs `process_word` on all threads, and passes its results to `sink` in order.
pub fn for_each_word<T: Send>(
    words: &[u32],
    progress: &Progress,
    process_word: impl Fn(u32) -> Result<T> + Sync,
    mut sink: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    const WORDS_PER_THREAD: usize = 64;
    progress.start_stage("Finding senses", words.len() as u64);
    for chunk in words.chunks(WORDS_PER_THREAD * rayon::current_num_threads()) {
        let results = chunk.par_iter().map(|&word| {
            let result = process_word(word);
            progress.advance(1).and(result)
        });
        results.collect::<Result<Vec<T>>>()?.into_iter().try_for_each(&mut sink)?;
    }
    Ok(())
}

/// Returns the result of `look_up` for each of `words` that is known, and warns of the others.
///
/// # Errors
///
/// Returns [`Error::UnknownLabel`] if no word is known, and any other error of `look_up`.
pub fn select_known_words<T>(
    words: &[String],
    mut look_up: impl FnMut(&str) -> Result<T>,
    progress: &Progress,
) -> Result<Vec<T>> {
    let mut results = Vec::new();
    let mut errors = Vec::new();
    for word in words {
        match look_up(word) {
            Err(error @ Error::UnknownLabel { .. }) => errors.push(error),
            result => results.push(result?),
        }
    }
    let fatal_error = if results.is_empty() { errors.pop() } else { None };
    for error in errors {
        progress.warn(&error.to_string());
    }
    fatal_error.map_or(Ok(results), Err)
}

impl SenseFinder {
    /// The maximum number of concepts in [`inventory_from_concepts`](Self::inventory_from_concepts).
    pub const MAX_CONCEPTS: usize = 1000;

    /// Returns a word's senses, the largest share first. A rare word may have none.
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownLabel`] if the model lacks `word`.
    pub fn senses(&self, word: &str) -> Result<Vec<Sense>> {
        self.senses_with(word, self.options)
    }

    /// Like [`senses`](Self::senses), with `options` for this query alone.
    ///
    /// # Errors
    ///
    /// Fails if `options` are invalid, or if the model lacks `word`.
    pub fn senses_with(&self, word: &str, options: SenseOptions) -> Result<Vec<Sense>> {
        Ok(self.inventory_with(word, options)?.senses)
    }

    /// Returns a word's senses, with the data to tag its occurrences and to draw them.
    ///
    /// # Errors
    ///
    /// Returns [`Error::UnknownLabel`] if the model lacks `word`.
    pub fn inventory(&self, word: &str) -> Result<Inventory> {
        self.inventory_with(word, self.options)
    }

    /// Like [`inventory`](Self::inventory), with `options` for this query alone.
    ///
    /// # Errors
    ///
    /// Fails if `options` are invalid, or if the model lacks `word`.
    pub fn inventory_with(&self, word: &str, options: SenseOptions) -> Result<Inventory> {
        options.validate()?;
        let word = self.model().lookup_word(word)?;
        self.build_inventory(
            &[word],
            self.space.find_concepts(word),
            &options,
            &Progress::default(),
        )
    }

    /// Like [`inventory`](Self::inventory), for a word index.
    ///
    /// # Errors
    ///
    /// Fails if `word` is out of range, or if the encoder fails.
    pub fn inventory_by_index(&self, word: u32) -> Result<Inventory> {
        self.pool_inventory(word, &[], &Progress::default())
    }

    /// Returns the senses of `word` together with its other `forms`, such as its plural. Their
    /// occurrences are sampled in proportion to their frequencies.
    ///
    /// # Errors
    ///
    /// Fails if an index is out of range, if there are `forms` but no occurrence index, if the
    /// encoder fails, or if `progress` is cancelled.
    pub fn pool_inventory(
        &self,
        word: u32,
        forms: &[u32],
        progress: &Progress,
    ) -> Result<Inventory> {
        let forms = self.list_forms(word, forms)?;
        self.build_inventory(&forms, self.space.find_concepts(word), &self.options, progress)
    }

    /// Returns the [tagger](Inventory::tagger) of [`pool_inventory`](Self::pool_inventory), without
    /// the work of describing the senses.
    ///
    /// # Errors
    ///
    /// Fails as [`pool_inventory`](Self::pool_inventory) does.
    pub fn build_tagger(
        &self,
        word: u32,
        forms: &[u32],
        progress: &Progress,
    ) -> Result<SenseTagger> {
        let forms = self.list_forms(word, forms)?;
        let rule = match self.cluster_sample(&forms, progress)? {
            Some(sample) => {
                TaggingRule::Nearest(sample.clustering.partition(&self.options).classifier)
            }
            None => self
                .cluster_concepts(word, self.space.find_concepts(word))
                .build_rule(&self.options),
        };
        Ok(SenseTagger::new(forms, rule))
    }

    /// Returns the index of each of `forms` that the model has, and warns of the others.
    pub fn find_forms(&self, forms: &[String], progress: &Progress) -> Vec<u32> {
        let mut indices = Vec::new();
        for form in forms {
            match self.model().lookup_word(form.trim()) {
                Ok(index) => indices.push(index),
                Err(error) => progress.warn(&error.to_string()),
            }
        }
        indices
    }

    /// Returns `word`, and then the other `forms` without repeats.
    fn list_forms(&self, word: u32, forms: &[u32]) -> Result<Vec<u32>> {
        let mut all_forms = Vec::new();
        for &form in [word].iter().chain(forms) {
            self.space.check_word(form)?;
            if !all_forms.contains(&form) {
                all_forms.push(form);
            }
        }
        if all_forms.len() > 1 {
            self.require_index("`forms`")?;
        }
        Ok(all_forms)
    }

    /// Returns the senses of `word` that come from the caller's `concepts`, of which
    /// [`select_concepts`](crate::Space::select_concepts) selects the word's.
    ///
    /// # Errors
    ///
    /// Fails as [`select_concepts`](crate::Space::select_concepts) does, and returns
    /// [`Error::LimitExceeded`] if the word has over [`MAX_CONCEPTS`](Self::MAX_CONCEPTS).
    pub fn inventory_from_concepts<'a>(
        &self,
        word: u32,
        concepts: impl IntoIterator<Item = ConceptRef<'a>>,
    ) -> Result<Inventory> {
        let concepts = self.space.select_concepts(word, concepts)?;
        if concepts.len() > Self::MAX_CONCEPTS {
            let quantity = "the number of a word's concepts";
            return Err(Error::limit_exceeded(quantity, Self::MAX_CONCEPTS, concepts.len()));
        }
        self.build_inventory(&[word], concepts, &self.options, &Progress::default())
    }

    /// Finds the senses of many words, given by index, on all threads. The result of `convert` for
    /// each goes to `sink` in order, so that few are held at a time.
    ///
    /// # Errors
    ///
    /// Fails if a word index is out of range, if the encoder, `convert` or `sink` fails, or if
    /// `progress` is cancelled.
    pub fn for_each_inventory<T: Send>(
        &self,
        words: &[u32],
        progress: &Progress,
        convert: impl Fn(Inventory) -> Result<T> + Sync,
        sink: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        for &word in words {
            self.space.check_word(word)?;
        }
        let process_word = |word| convert(self.pool_inventory(word, &[], &progress.to_silent())?);
        for_each_word(words, progress, process_word, sink)
    }

    /// Induces the senses of `forms`. `concepts` are those of `forms[0]`, the queried word.
    fn build_inventory(
        &self,
        forms: &[u32],
        concepts: Vec<WordConcept>,
        options: &SenseOptions,
        progress: &Progress,
    ) -> Result<Inventory> {
        match self.cluster_sample(forms, progress)? {
            Some(sample) => self.describe_sample(sample, &concepts, options),
            None => Ok(self.describe_concepts(
                forms,
                self.cluster_concepts(forms[0], concepts),
                options,
            )),
        }
    }
}
