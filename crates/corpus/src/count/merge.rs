//! Sums models that were counted from the shards of a corpus.

use std::collections::{BTreeSet, HashMap};

use polysem_io::store::StoreReader;
use polysem_io::{Error, Labels, MemoryBudget, Progress, Result, Source};
use polysem_matrix::internal::{CsrValue, FormTable, RowBuffer, RowwiseBuilder, SparseAccumulator};
use polysem_matrix::{Contexts, CountProvenance, CsrMatrix, Decay, Model, Origin, Tokens};
use serde::{Deserialize, Serialize};

use super::finish::UnprunedModel;
use super::merge_text::merge_indexes;
use super::{CountOptions, MAX_FILE_NAMES, require_entries};
use crate::Tokenizer;

/// The number of rows that are summed between evictions of the shards' mapped pages.
const EVICTION_INTERVAL: u32 = 16;

/// The options of [`merge`]. Each has the same meaning as in [`CountOptions`].
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct MergeOptions {
    /// The minimum count of an entry in the sum.
    pub min_count: u32,
    /// The maximum number of tokens of the shards' text in the occurrence index.
    pub keep_text: u64,
    /// The memory budget for merging and for saving the sum. It is not serialised.
    #[serde(skip)]
    pub memory: MemoryBudget,
}

impl Default for MergeOptions {
    fn default() -> Self {
        let CountOptions { min_count, keep_text, memory, .. } = CountOptions::default();
        Self { min_count, keep_text, memory }
    }
}

pub(super) struct Shard<'a> {
    pub name: &'a str,
    pub model: &'a Model,
    pub provenance: &'a CountProvenance,
}

/// Sums stored models of text, and returns the model that counting all their text would give.
///
/// # Errors
///
/// Returns `Malformed` if the sum would differ from that model: if a shard is given twice, if the
/// shards were counted with different options, if they dropped rare entries or rare words, or if
/// one did not count a word that another has. Shards with the same
/// [fixed](crate::VocabularyOptions::fixed) vocabulary always agree on their words.
pub fn merge(sources: &[Source], options: &MergeOptions, progress: &Progress) -> Result<Model> {
    let mut models = Vec::new();
    for source in sources {
        let model = Model::from_stored(StoreReader::new_evictable(source.open()?)?)?;
        models.push((source.name(), model));
    }
    let named_models = Vec::from_iter(models.iter().map(|(name, model)| (name.as_str(), model)));
    merge_models(&named_models, options, progress)
}

/// Sums models in memory, like [`merge`]. Each has a name for error messages.
///
/// # Errors
///
/// Returns the errors of [`merge`].
pub fn merge_models(
    models: &[(&str, &Model)],
    options: &MergeOptions,
    progress: &Progress,
) -> Result<Model> {
    let shards: Vec<Shard> = models.iter().map(Shard::new).collect::<Result<_>>()?;
    let first =
        shards.first().ok_or_else(|| Error::empty("expected at least 1 model to merge, got 0"))?;
    let files = shards.iter().flat_map(|shard| &shard.provenance.files);
    // The sum has the latest token rules of any shard.
    let reference =
        shards.iter().find(|shard| shard.provenance.token_version.is_some()).unwrap_or(first);
    let provenance = CountProvenance {
        files: files.take(MAX_FILE_NAMES).cloned().collect(),
        options: reference.provenance.options.clone(),
        phrases: reference.provenance.phrases,
        token_version: reference.provenance.token_version,
        unwrapped_file_count: shards
            .iter()
            .map(|shard| shard.provenance.unwrapped_file_count)
            .sum(),
        fixed_vocabulary: shards.iter().all(|shard| shard.provenance.fixed_vocabulary),
        min_word_count: shards
            .iter()
            .try_fold(1, |max, shard| Some(shard.provenance.min_word_count?.max(max))),
        min_count: options.min_count,
        tokens_read: shards.iter().map(|shard| shard.provenance.tokens_read).sum(),
        distinct_words: None,
    };
    let (words, frequencies) = merge_vocabularies(&shards, provenance.fixed_vocabulary);
    for shard in &shards {
        shard.check_options(reference)?;
        shard.check_token_version(reference)?;
        shard.check_vocabulary(&words)?;
    }
    check_rare_words(&shards)?;
    check_distinct(&shards, progress)?;
    let (contexts, column_maps) = merge_contexts(&shards, &words);

    let shape = [words.len(), contexts.len()];
    let budget = &options.memory;
    let builder = RowwiseBuilder { stage: "Adding", shape, inputs: &[], budget, progress };
    let counts = match provenance.options.decay {
        Decay::None => sum_counts(builder, &shards, &words, &column_maps, |count| count as u64)?,
        _ => sum_counts(builder, &shards, &words, &column_maps, |weight| weight)?,
    };
    let index = merge_indexes(&shards, &words, options, progress)?;
    let unpruned = UnprunedModel { words, contexts, frequencies, counts, provenance, index };
    let sources = Vec::from_iter(shards.iter().map(|shard| Source::from(shard.name)));
    let forms = merge_forms(&shards, progress);
    require_entries(unpruned.finish(budget, progress)?.with_forms(forms), &sources)
}

/// Returns the sum of the form tables, or `None` if a non-empty shard has none, since a partial
/// table would give incorrect analyses.
fn merge_forms(shards: &[Shard], progress: &Progress) -> Option<FormTable> {
    let mut nonempty_shards = shards.iter().filter(|shard| shard.provenance.tokens_read > 0);
    let tables = Vec::from_iter(nonempty_shards.clone().filter_map(|shard| shard.model.forms()));
    if tables.is_empty() {
        return None;
    }
    if let Some(shard) = nonempty_shards.find(|shard| shard.model.forms().is_none()) {
        progress.warn(&format!(
            "{} has no form table, so the sum has none and cannot find inflected forms; count that shard again",
            shard.name
        ));
        return None;
    }
    Some(FormTable::from_keys(tables.iter().flat_map(|table| table.iter_keys())))
}

/// Fails if a shard is given twice. Two shards with equal counts from files of the same names may
/// come from equal texts, and get a warning.
fn check_distinct(shards: &[Shard], progress: &Progress) -> Result<()> {
    let mut shards_by_contents: HashMap<_, Vec<&Shard>> = HashMap::new();
    for shard in shards.iter().filter(|shard| shard.provenance.tokens_read > 0) {
        let contents = (shard.model.compute_fingerprint()?, &shard.provenance.files);
        let equal_shards = shards_by_contents.entry(contents).or_default();
        if let Some(same) = equal_shards.iter().find(|other| shard.is_same(other)) {
            let message =
                format!("duplicate input: the same shard as {} would be counted twice", same.name);
            return Err(Error::in_file(shard.name, message));
        }
        if let Some(equal) = equal_shards.first() {
            progress.warn(&format!(
                "{} is a copy of {}, so its text counts twice",
                shard.name, equal.name
            ));
        }
        equal_shards.push(shard);
    }
    Ok(())
}

/// Fails if a minimum frequency selected the vocabulary, since a word that is rare in every shard
/// may be frequent enough in their sum.
fn check_rare_words(shards: &[Shard]) -> Result<()> {
    if shards.len() == 1 || shards.iter().any(|shard| shard.provenance.fixed_vocabulary) {
        return Ok(());
    }
    for shard in shards.iter().filter(|shard| !shard.has_every_word()) {
        let reason = match shard.provenance.min_word_count {
            Some(..=1) => continue,
            Some(minimum) => format!("the shard was counted with `words.min_word_count` {minimum}"),
            None => "the shard may have been counted with `words.min_word_count`".to_owned(),
        };
        let message = format!(
            "{reason}, and a pruned word may reach that minimum in the sum; count every \
             shard with the same `words.fixed`"
        );
        return Err(Error::in_file(shard.name, message));
    }
    Ok(())
}

impl<'a> Shard<'a> {
    fn new(&(name, model): &(&'a str, &'a Model)) -> Result<Self> {
        let Origin::Text(provenance) = model.origin() else {
            let message = "only models of text can be merged; give all the triples to `tensor`, \
                           or concatenate the tables of cells";
            return Err(Error::in_file(name, message));
        };
        if provenance.min_count > 1 {
            let message = format!(
                "the entries below {} were pruned, but may reach that count in the sum; count \
                 each shard without `min_count`, and pass it to `merge` instead",
                provenance.min_count
            );
            return Err(Error::in_file(name, message));
        }
        Ok(Self { name, model, provenance })
    }

    /// Returns whether `self` and `other` are the same model in memory, or the same file.
    fn is_same(&self, other: &Self) -> bool {
        let paths = self.model.path().zip(other.model.path());
        std::ptr::eq(self.model, other.model)
            || paths.is_some_and(|(path, other_path)| {
                Source::from(path).is_same_file(&other_path.into())
            })
    }

    /// Returns whether every token that was read is a word of the model.
    fn has_every_word(&self) -> bool {
        self.model.frequencies().iter().sum::<f64>() == self.provenance.tokens_read as f64
    }

    /// Fails if the co-occurrence options differ from those of `reference`.
    fn check_options(&self, reference: &Self) -> Result<()> {
        if self.provenance.phrases != reference.provenance.phrases {
            let message = format!(
                "it was counted with other phrases than {}; give every shard the same list or model as `phrases`",
                reference.name
            );
            return Err(Error::in_file(self.name, message));
        }
        let [actual, expected] = [self, reference].map(|shard| {
            let mut options = shard.provenance.options.clone();
            if options.tokens == Tokens::WordsV1 {
                options.tokens = Tokens::Words;
            }
            serde_json::json!(options)
        });
        // An option at its default may be absent from either.
        for (key, _) in
            [&actual, &expected].into_iter().filter_map(|json| json.as_object()).flatten()
        {
            let value = &actual[key];
            if expected[key] != *value {
                let message = format!(
                    "the option {key} is {value}, but {} has {}",
                    reference.name, expected[key]
                );
                return Err(Error::in_file(self.name, message));
            }
        }
        Ok(())
    }

    /// Fails if the shard has older token rules than `reference`, unless its text has the same
    /// tokens under both.
    fn check_token_version(&self, reference: &Self) -> Result<()> {
        let tokens = reference.provenance.tokens();
        if self.provenance.tokens() == tokens {
            return Ok(());
        }
        let tokenizer = Tokenizer::new(tokens);
        let is_unchanged = |word| tokenizer.tokenize(word) == [word];
        if self.has_every_word() && self.model.words().iter().all(is_unchanged) {
            return Ok(());
        }
        let message = format!(
            "it was counted with older token rules than {0}; count it again, or count {0} with \
             `tokens` {1}",
            reference.name,
            self.provenance.tokens()
        );
        Err(Error::in_file(self.name, message))
    }

    /// Fails if one of `words` may occur in the shard's text, but was not counted.
    fn check_vocabulary(&self, words: &Labels) -> Result<()> {
        if !self.has_every_word()
            && let Some(word) = words.iter().find(|word| !self.model.words().contains(word))
        {
            let message = format!(
                "the vocabulary lacks {word:?}, which another shard has, so the sum would be \
                 incorrect; count every shard with the same `words.fixed`"
            );
            return Err(Error::in_file(self.name, message));
        }
        Ok(())
    }
}

/// Returns the index in `merged_labels` of each of `labels`, which must be a subset.
pub(super) fn map_labels(labels: &Labels, merged_labels: &Labels) -> Vec<u32> {
    labels.iter().filter_map(|label| merged_labels.position(label)).collect()
}

/// Returns every word and its frequency, in the order that a single count would give.
fn merge_vocabularies(shards: &[Shard], is_fixed: bool) -> (Labels, Vec<f64>) {
    let union = Labels::from_distinct(shards.iter().flat_map(|shard| shard.model.words().iter()));
    let mut words: Vec<(&str, f64)> = union.iter().map(|word| (word, 0.0)).collect();
    for Shard { model, .. } in shards {
        let indices = map_labels(model.words(), &union);
        for (index, frequency) in indices.into_iter().zip(model.frequencies()) {
            let (_, total_frequency) = &mut words[index as usize];
            *total_frequency += frequency;
        }
    }
    if !is_fixed {
        words.sort_unstable_by(|(word_a, frequency_a), (word_b, frequency_b)| {
            frequency_b.total_cmp(frequency_a).then(word_a.cmp(word_b))
        });
    }
    (
        words.iter().map(|&(word, _)| word).collect(),
        words.iter().map(|&(_, frequency)| frequency).collect(),
    )
}

/// Returns the contexts of the sum, and for each shard a map from its column indices to those of
/// the sum.
fn merge_contexts(shards: &[Shard], words: &Labels) -> (Labels, Vec<Vec<u32>>) {
    let shard_contexts = Vec::from_iter(shards.iter().map(|shard| shard.model.contexts()));
    let contexts = match shards[0].provenance.options.contexts {
        Contexts::Words => words.clone(),
        Contexts::Dependencies => {
            // Sort the `word/relation` labels by the index of their word.
            let sorted: BTreeSet<_> = (shard_contexts.iter().flat_map(|labels| labels.iter()))
                .map(|label| {
                    (label.rsplit_once('/').and_then(|(word, _)| words.position(word)), label)
                })
                .collect();
            sorted.into_iter().map(|(_, label)| label).collect()
        }
        Contexts::Documents => return concatenate_documents(&shard_contexts),
    };
    let column_maps = shard_contexts.iter().map(|labels| map_labels(labels, &contexts)).collect();
    (contexts, column_maps)
}

/// Like [`merge_contexts`], for documents. They keep their file names if all are distinct, and are
/// otherwise numbered from 1.
fn concatenate_documents(shard_contexts: &[&Labels]) -> (Labels, Vec<Vec<u32>>) {
    let mut column_maps = Vec::new();
    let mut document_count = 0u32;
    for labels in shard_contexts {
        column_maps.push((document_count..).take(labels.len()).collect());
        document_count += labels.len() as u32;
    }
    let names = Labels::from_distinct(shard_contexts.iter().flat_map(|labels| labels.iter()));
    let are_numbered = shard_contexts.iter().any(|labels| labels.iter().next() == Some("1"));
    if names.len() == document_count as usize && !are_numbered {
        (names, column_maps)
    } else {
        (Labels::from_numbers(1..=document_count.into()), column_maps)
    }
}

fn sum_counts<V: CsrValue>(
    builder: RowwiseBuilder,
    shards: &[Shard],
    words: &Labels,
    column_maps: &[Vec<u32>],
    convert: fn(f64) -> V,
) -> Result<CsrMatrix> {
    let matrices: Vec<_> =
        shards.iter().map(|shard| shard.model.counts()).collect::<Result<_>>()?;
    let find_shard_rows = |word: u32| {
        matrices.iter().zip(column_maps).filter_map(move |(matrix, column_map)| {
            Some((matrix.csr(), matrix.row_labels().position(&words[word])?, column_map))
        })
    };
    builder.build(
        |word| find_shard_rows(word).map(|(counts, row_index, _)| counts.row_len(row_index)).sum(),
        || SparseAccumulator::new(builder.shape[1]),
        |sums: &mut SparseAccumulator, word, row: &mut RowBuffer<V>| {
            for (counts, row_index, column_map) in find_shard_rows(word) {
                counts.for_each_in_row(row_index, |column, count| {
                    sums.add(column_map[column as usize], count);
                });
                // Each shard has a different row order, so the rows that were read are scattered.
                if word % EVICTION_INTERVAL == 0 {
                    counts.evict(0..counts.shape()[0] as u32);
                }
            }
            sums.drain(|column, count| row.push(column, convert(count)));
        },
    )
}
