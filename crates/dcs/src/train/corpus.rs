//! The integer-encoded trees of a corpus.

use std::sync::Arc;

use polysem_io::internal::{Interner, SpillBuffer};
use polysem_io::{Array, Error, Labels, MemoryBudget, Progress, Result, Source};

use crate::model::{Lexicon, WordUsage};
use crate::tree::read_tree_batches;
use crate::{Field, Tree, WordClass};

/// `[word, parent, parent_field, child_field]`, where `parent` is a node index within the tree.
pub type EncodedNode = [u32; 4];

/// The trees of some files, encoded for training.
///
/// The files are streamed once. A node takes 16 bytes, in memory up to the [`MemoryBudget`] and then
/// in a temporary file.
///
/// Clones share their data.
#[derive(Clone, Debug)]
pub struct TreeCorpus {
    nodes: Array<EncodedNode>,
    /// Tree `i` is `nodes[offsets[i]..offsets[i + 1]]`.
    offsets: Array<u64>,
    pub(super) words: Labels,
    pub(super) usage: Arc<[WordUsage]>,
    pub(super) fields: Labels,
    pub(super) field_counts: Vec<u64>,
    pub(super) file_names: Vec<String>,
    pub(super) token_count: u64,
    /// Identifies the corpus when training is resumed.
    pub(super) checksum: u32,
}

struct CorpusBuilder {
    nodes: SpillBuffer<EncodedNode>,
    offsets: SpillBuffer<u64>,
    words: Interner,
    usage: Vec<WordUsage>,
    fields: Interner,
    field_counts: Vec<u64>,
    checksum: crc32fast::Hasher,
}

impl TreeCorpus {
    /// Reads files as [`read_trees`](crate::read_trees) does. A source may be a directory.
    ///
    /// # Errors
    ///
    /// Fails if a file is unreadable or malformed, if no tree has an edge, or if it is cancelled.
    pub fn read(
        sources: &[Source],
        skip_bad: bool,
        budget: &MemoryBudget,
        progress: &Progress,
    ) -> Result<Self> {
        let files = Source::expand_directories(sources)?;
        let sizes: Vec<_> = files.iter().map(Source::query_size).collect::<Result<_>>()?;
        progress.start_stage("Reading", sizes.into_iter().sum::<Option<u64>>());
        let mut builder = CorpusBuilder::new(budget);
        let mut token_count = 0;
        for source in &files {
            token_count += read_tree_batches(
                source,
                source.open()?.into_text(progress)?,
                skip_bad,
                progress,
                |trees: &mut Vec<Tree>, tree, _, _| trees.push(tree),
                |trees| builder.add_trees(&trees),
            )?;
        }
        if builder.nodes.is_empty() {
            let names = Vec::from_iter(sources.iter().map(Source::name));
            return Err(Error::in_file(names.join(", "), "no tree has two content words"));
        }
        builder.offsets.extend(&[builder.nodes.len() as u64])?;
        let words = builder.words.finish();
        for word in words.iter() {
            builder.checksum.update(word.as_bytes());
        }
        Ok(Self {
            nodes: builder.nodes.finish()?,
            offsets: builder.offsets.finish()?,
            words,
            usage: builder.usage.into(),
            fields: builder.fields.finish(),
            field_counts: builder.field_counts,
            file_names: files.iter().map(Source::file_name).collect(),
            token_count,
            checksum: builder.checksum.finalize(),
        })
    }

    /// Returns the number of trees that have at least one edge. The others are not stored.
    pub fn tree_count(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Returns the total number of nodes in the stored trees.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn tree(&self, index: usize) -> &[EncodedNode] {
        &self.nodes[self.offsets[index] as usize..self.offsets[index + 1] as usize]
    }
}

impl CorpusBuilder {
    fn new(budget: &MemoryBudget) -> Self {
        let mut fields = Interner::default();
        for name in Lexicon::FIXED_FIELDS {
            fields.intern(name);
        }
        Self {
            nodes: budget.create_spill_buffer(),
            offsets: budget.create_spill_buffer(),
            words: Interner::default(),
            usage: Vec::new(),
            fields,
            field_counts: vec![0; Lexicon::FIXED_FIELDS.len()],
            checksum: crc32fast::Hasher::new(),
        }
    }

    fn add_trees(&mut self, trees: &[Tree]) -> Result<()> {
        let mut encoded = Vec::new();
        let mut key = String::new();
        for tree in trees.iter().filter(|tree| tree.nodes().len() > 1) {
            self.offsets.extend(&[(self.nodes.len() + encoded.len()) as u64])?;
            for (node, class) in tree.nodes().iter().zip(tree.infer_classes()) {
                Lexicon::write_key(&node.word, class, &mut key);
                let word = self.words.intern(&key);
                self.usage.resize(self.usage.len().max(word as usize + 1), WordUsage::default());
                let usage = &mut self.usage[word as usize];
                usage.total += 1;
                let Some(edge) = &node.edge else {
                    // The root has no edge, so its parent and its fields are never read.
                    encoded.push([word, 0, 0, 0]);
                    continue;
                };
                if tree.nodes()[edge.parent].class != Some(WordClass::Modifier) {
                    usage.as_subject += u64::from(edge.parent_field == Field::Subj);
                    usage.as_object += u64::from(edge.parent_field == Field::Comp);
                }
                let parent_field = self.record_field(&edge.parent_field);
                let child_field = self.record_field(&edge.child_field);
                encoded.push([word, edge.parent as u32, parent_field, child_field]);
            }
        }
        self.checksum.update(bytemuck::cast_slice(&encoded));
        self.nodes.extend(&encoded)
    }

    /// Counts one occurrence of `field`, and returns its ID.
    fn record_field(&mut self, field: &Field) -> u32 {
        let id = self.fields.intern(field.as_str());
        self.field_counts.resize(self.field_counts.len().max(id as usize + 1), 0);
        self.field_counts[id as usize] += 1;
        id
    }
}
