//! Builds a [`Network`] from the tensors of a checkpoint.

use std::path::Path;

use polysem_io::{Progress, Result};
use rayon::prelude::*;

use crate::checkpoint::Checkpoint;
use crate::config::{Architecture, Config};
use crate::kernels::LayerNorm;
use crate::linear::Linear;
use crate::network::{Embeddings, Head, Layer, Network};

/// The module names of an architecture. Those from `query` to `output_norm` are within a layer.
struct ModuleNames {
    embeddings: &'static str,
    layers: &'static str,
    query: &'static str,
    key: &'static str,
    value: &'static str,
    attention_output: &'static str,
    attention_norm: &'static str,
    intermediate: &'static str,
    output: &'static str,
    output_norm: &'static str,
    head_transform: &'static str,
    head_norm: &'static str,
    decoder: &'static str,
}

const BERT_NAMES: ModuleNames = ModuleNames {
    embeddings: "bert.embeddings",
    layers: "bert.encoder.layer",
    query: "attention.self.query",
    key: "attention.self.key",
    value: "attention.self.value",
    attention_output: "attention.output.dense",
    attention_norm: "attention.output.LayerNorm",
    intermediate: "intermediate.dense",
    output: "output.dense",
    output_norm: "output.LayerNorm",
    head_transform: "cls.predictions.transform.dense",
    head_norm: "cls.predictions.transform.LayerNorm",
    decoder: "cls.predictions.decoder",
};

const ROBERTA_NAMES: ModuleNames = ModuleNames {
    embeddings: "roberta.embeddings",
    layers: "roberta.encoder.layer",
    head_transform: "lm_head.dense",
    head_norm: "lm_head.layer_norm",
    decoder: "lm_head.decoder",
    ..BERT_NAMES
};

const DISTILBERT_NAMES: ModuleNames = ModuleNames {
    embeddings: "distilbert.embeddings",
    layers: "distilbert.transformer.layer",
    query: "attention.q_lin",
    key: "attention.k_lin",
    value: "attention.v_lin",
    attention_output: "attention.out_lin",
    attention_norm: "sa_layer_norm",
    intermediate: "ffn.lin1",
    output: "ffn.lin2",
    output_norm: "output_layer_norm",
    head_transform: "vocab_transform",
    head_norm: "vocab_layer_norm",
    decoder: "vocab_projector",
};

/// Loads the weights in `directory`, in parallel.
pub(crate) fn load_network(
    directory: &Path,
    config: Config,
    progress: &Progress,
) -> Result<Network> {
    let checkpoint = Checkpoint::open(directory)?;
    let names = match config.architecture {
        Architecture::Bert => BERT_NAMES,
        Architecture::DistilBert => DISTILBERT_NAMES,
        Architecture::Roberta => ROBERTA_NAMES,
    };
    let head_tensor = format!("{}.weight", names.head_transform);
    if !checkpoint.contains(&head_tensor) {
        return Err(checkpoint.create_error(format!(
            "the checkpoint has no masked language model head: the tensor {head_tensor} is missing"
        )));
    }
    progress.start_stage("loading the transformer", config.layer_count as u64);
    let loader = Loader { checkpoint, config: &config, names };
    let (outer_modules, layers) =
        rayon::join(|| loader.load_embeddings_and_head(), || loader.load_layers(progress));
    let (embeddings, head) = outer_modules?;
    Ok(Network { config, embeddings, layers: layers?, head })
}

struct Loader<'a> {
    checkpoint: Checkpoint,
    config: &'a Config,
    names: ModuleNames,
}

impl Loader<'_> {
    fn load_embeddings_and_head(&self) -> Result<(Embeddings, Head)> {
        let embeddings = self.load_embeddings()?;
        let head = self.load_head(&embeddings.words)?;
        Ok((embeddings, head))
    }

    fn load_embeddings(&self) -> Result<Embeddings> {
        let prefix = self.names.embeddings;
        let config = self.config;
        let words =
            self.read_table(&format!("{prefix}.word_embeddings"), config.vocabulary_size)?;
        let positions =
            self.read_table(&format!("{prefix}.position_embeddings"), config.position_count)?;
        let token_types = match config.token_type_count {
            0 => vec![0.0; config.hidden_size],
            count => self.read_table(&format!("{prefix}.token_type_embeddings"), count)?,
        };
        let norm = self.load_norm(&format!("{prefix}.LayerNorm"))?;
        Ok(Embeddings { words, positions, token_types, norm })
    }

    fn load_head(&self, word_embeddings: &[f32]) -> Result<Head> {
        let Config { hidden_size, vocabulary_size, has_tied_decoder, .. } = *self.config;
        // The decoder's bias is omitted: it favours frequent tokens in every context.
        let bias = vec![0.0; vocabulary_size];
        let decoder = if has_tied_decoder {
            Linear::new(word_embeddings, bias)
        } else {
            Linear::new(&self.read_table(self.names.decoder, vocabulary_size)?, bias)
        };
        Ok(Head {
            transform: self.load_linear("", &[self.names.head_transform], [hidden_size; 2])?,
            norm: self.load_norm(self.names.head_norm)?,
            decoder,
        })
    }

    fn load_layers(&self, progress: &Progress) -> Result<Vec<Layer>> {
        (0..self.config.layer_count)
            .into_par_iter()
            .map(|layer_index| {
                progress.advance(1)?;
                self.load_layer(&format!("{}.{layer_index}.", self.names.layers))
            })
            .collect()
    }

    fn load_layer(&self, prefix: &str) -> Result<Layer> {
        let names = &self.names;
        let Config { hidden_size, intermediate_size, .. } = *self.config;
        let square_shape = [hidden_size; 2];
        let intermediate_shape = [intermediate_size, hidden_size];
        Ok(Layer {
            query: self.load_linear(prefix, &[names.query], square_shape)?,
            key_and_value: self.load_linear(prefix, &[names.key, names.value], square_shape)?,
            attention_output: self.load_linear(prefix, &[names.attention_output], square_shape)?,
            attention_norm: self.load_norm(&format!("{prefix}{}", names.attention_norm))?,
            intermediate: self.load_linear(prefix, &[names.intermediate], intermediate_shape)?,
            output: self.load_linear(prefix, &[names.output], [hidden_size, intermediate_size])?,
            output_norm: self.load_norm(&format!("{prefix}{}", names.output_norm))?,
        })
    }

    /// Loads linear `modules` of one `shape` as a single map whose output concatenates theirs.
    fn load_linear(&self, prefix: &str, modules: &[&str], shape: [usize; 2]) -> Result<Linear> {
        let mut weights = Vec::new();
        let mut bias = Vec::new();
        for module in modules {
            let name = format!("{prefix}{module}");
            let module_weights = self.checkpoint.read_tensor(&format!("{name}.weight"), &shape)?;
            if weights.is_empty() {
                weights = module_weights;
            } else {
                weights.extend(module_weights);
            }
            bias.extend(self.checkpoint.read_tensor(&format!("{name}.bias"), &shape[..1])?);
        }
        Ok(Linear::new(&weights, bias))
    }

    fn load_norm(&self, module: &str) -> Result<LayerNorm> {
        let shape = [self.config.hidden_size];
        Ok(LayerNorm {
            weight: self.checkpoint.read_tensor(&format!("{module}.weight"), &shape)?,
            bias: self.checkpoint.read_tensor(&format!("{module}.bias"), &shape)?,
            epsilon: self.config.epsilon,
        })
    }

    fn read_table(&self, module: &str, row_count: usize) -> Result<Vec<f32>> {
        let shape = [row_count, self.config.hidden_size];
        self.checkpoint.read_tensor(&format!("{module}.weight"), &shape)
    }
}
