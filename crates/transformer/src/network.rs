//! The forward pass of a BERT encoder and its masked language model head.
//!
//! Matrices are row-major, with a row for each token. The sequences of a batch are concatenated
//! without padding, and only attention needs their boundaries.
//!
//! Each sequence gets one more row: a mask token with the position embedding of the target. It
//! attends to everything but the target, and nothing else attends to it. The other rows are thus
//! exactly those of the plain model, and one pass gives both an unmasked and a masked prediction.

use std::ops::Range;

use polysem_io::{Progress, Result};

use crate::config::Config;
use crate::kernels::{Attention, LayerNorm, add_scaled, apply_gelu};
use crate::linear::Linear;

/// The input of the network. Its ids, positions and length must be within the model's ranges.
pub(crate) struct Sequence {
    pub token_ids: Vec<u32>,
    /// The tokens of the target, as a non-empty range of `token_ids`.
    pub target: Range<usize>,
}

impl Sequence {
    /// Returns the number of rows, with that of the mask token.
    fn count_rows(&self) -> usize {
        self.token_ids.len() + 1
    }
}

/// The rows whose output a layer computes.
#[derive(Clone, Copy)]
enum Queries<'a> {
    All,
    /// These rows: the first token of the target and the mask token, for each sequence.
    TargetAndMask(&'a [f32]),
}

pub(crate) struct Network {
    pub config: Config,
    pub embeddings: Embeddings,
    pub layers: Vec<Layer>,
    pub head: Head,
}

pub(crate) struct Embeddings {
    pub words: Vec<f32>,
    pub positions: Vec<f32>,
    /// Only the first row is used, since a sequence has one segment.
    pub token_types: Vec<f32>,
    pub norm: LayerNorm,
}

pub(crate) struct Layer {
    pub query: Linear,
    pub key_and_value: Linear,
    pub attention_output: Linear,
    pub attention_norm: LayerNorm,
    pub intermediate: Linear,
    pub output: Linear,
    pub output_norm: LayerNorm,
}

pub(crate) struct Head {
    pub transform: Linear,
    pub norm: LayerNorm,
    pub decoder: Linear,
}

impl Network {
    /// Returns the decoder's input, with two rows for each sequence: one for the first token of the
    /// target, and one for the token `mask_id`. Cancellation is checked before each layer.
    pub(crate) fn run(
        &self,
        batch: &[Sequence],
        mask_id: u32,
        progress: &Progress,
    ) -> Result<Vec<f32>> {
        let mut states = self.embed_tokens(batch, mask_id);
        let last_index = self.layers.len() - 1;
        for layer in &self.layers[..last_index] {
            progress.advance(0)?;
            states = layer.apply(&self.config, batch, &states, Queries::All);
        }

        // The last layer needs the keys and values of all tokens, but only two queries.
        let output_rows = self.select_output_rows(batch, &states);
        let queries = Queries::TargetAndMask(&output_rows);
        states = self.layers[last_index].apply(&self.config, batch, &states, queries);

        let mut head_states = self.head.transform.apply(&states);
        apply_gelu(&mut head_states);
        self.head.norm.apply(&mut head_states);
        Ok(head_states)
    }

    pub(crate) fn get_word_embedding(&self, token_id: u32) -> &[f32] {
        self.get_row(&self.embeddings.words, token_id as usize)
    }

    fn get_row<'a>(&self, matrix: &'a [f32], row_index: usize) -> &'a [f32] {
        &matrix[row_index * self.config.hidden_size..][..self.config.hidden_size]
    }

    fn embed_tokens(&self, batch: &[Sequence], mask_id: u32) -> Vec<f32> {
        let mut states = Vec::new();
        for sequence in batch {
            let tokens = sequence.token_ids.iter().copied().enumerate();
            for (index, token_id) in tokens.chain([(sequence.target.start, mask_id)]) {
                let position = self.config.first_position + index;
                let row_start = states.len();
                states.extend_from_slice(self.get_word_embedding(token_id));
                let row = &mut states[row_start..];
                add_scaled(row, self.get_row(&self.embeddings.positions, position), 1.0);
                add_scaled(row, self.get_row(&self.embeddings.token_types, 0), 1.0);
            }
        }
        self.embeddings.norm.apply(&mut states);
        states
    }

    fn select_output_rows(&self, batch: &[Sequence], states: &[f32]) -> Vec<f32> {
        let mut rows = Vec::new();
        let mut first_row = 0;
        for sequence in batch {
            for index in [sequence.target.start, sequence.token_ids.len()] {
                rows.extend_from_slice(self.get_row(states, first_row + index));
            }
            first_row += sequence.count_rows();
        }
        rows
    }
}

impl Layer {
    /// Returns the layer's output for `queries`, given the input `states` of all rows of `batch`.
    fn apply(
        &self,
        config: &Config,
        batch: &[Sequence],
        states: &[f32],
        queries: Queries,
    ) -> Vec<f32> {
        let (query_states, query_count) = match queries {
            Queries::All => (states, None),
            Queries::TargetAndMask(rows) => (rows, Some(2)),
        };

        // Self-attention, within each sequence.
        let queries = self.query.apply(query_states);
        let keys_and_values = self.key_and_value.apply(states);
        let mut contexts = vec![0.0; queries.len()];
        let mut query_range = 0..0;
        let mut key_range = 0..0;
        for sequence in batch {
            let key_count = sequence.count_rows();
            let query_count = query_count.unwrap_or(key_count);
            query_range = query_range.end..query_range.end + query_count * config.hidden_size;
            key_range = key_range.end..key_range.end + key_count * 2 * config.hidden_size;
            let attention = Attention {
                queries: &queries[query_range.clone()],
                keys_and_values: &keys_and_values[key_range.clone()],
                target: sequence.target.clone(),
                hidden_size: config.hidden_size,
                head_size: config.hidden_size / config.head_count,
            };
            attention.apply(&mut contexts[query_range.clone()]);
        }
        let mut attended = self.attention_output.apply(&contexts);
        add_scaled(&mut attended, query_states, 1.0);
        self.attention_norm.apply(&mut attended);

        // The feed-forward block, with its residual connection.
        let mut activations = self.intermediate.apply(&attended);
        apply_gelu(&mut activations);
        let mut output = self.output.apply(&activations);
        add_scaled(&mut output, &attended, 1.0);
        self.output_norm.apply(&mut output);
        output
    }
}
