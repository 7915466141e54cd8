//! Small checkpoints with random weights.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use half::{bf16, f16};
use polysem_io::{Progress, Result};
use polysem_transformer::MaskedLanguageModel;
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::{Value, json};

/// The sizes are odd or not multiples of a tile, so that padding is tested.
pub const HIDDEN_SIZE: usize = 38;
pub const INTERMEDIATE_SIZE: usize = 45;
pub const HEAD_COUNT: usize = 2;
pub const LAYER_COUNT: usize = 2;
pub const POSITION_COUNT: usize = 80;
pub const VOCABULARY: [&str; 27] = [
    "[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "(", ")", "[", "]", "/", ".", "a", "42", "##s",
    "##side", "the", "bank", "banks", "river", "rivers", "River", "new", "news", "mask", "sep",
    "川", "банк",
];

/// The module names of an architecture.
pub struct ModuleNames {
    pub embeddings: &'static str,
    pub layers: &'static str,
    /// The query, key, value, attention output, intermediate and output modules.
    pub linear: [&'static str; 6],
    pub norms: [&'static str; 2],
    /// The transform, its normalization and the decoder.
    pub head: [&'static str; 3],
}

pub const BERT: ModuleNames = ModuleNames {
    embeddings: "bert.embeddings",
    layers: "bert.encoder.layer",
    linear: [
        "attention.self.query",
        "attention.self.key",
        "attention.self.value",
        "attention.output.dense",
        "intermediate.dense",
        "output.dense",
    ],
    norms: ["attention.output.LayerNorm", "output.LayerNorm"],
    head: [
        "cls.predictions.transform.dense",
        "cls.predictions.transform.LayerNorm",
        "cls.predictions.decoder",
    ],
};

pub const DISTILBERT: ModuleNames = ModuleNames {
    embeddings: "distilbert.embeddings",
    layers: "distilbert.transformer.layer",
    linear: [
        "attention.q_lin",
        "attention.k_lin",
        "attention.v_lin",
        "attention.out_lin",
        "ffn.lin1",
        "ffn.lin2",
    ],
    norms: ["sa_layer_norm", "output_layer_norm"],
    head: ["vocab_transform", "vocab_layer_norm", "vocab_projector"],
};

pub struct Tensor {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

pub struct Fixture {
    pub names: ModuleNames,
    pub config: Value,
    pub tensors: BTreeMap<String, Tensor>,
    pub dtype: Dtype,
    rng: fastrand::Rng,
}

impl Fixture {
    pub fn create_bert() -> Self {
        let config = json!({
            "model_type": "bert", "vocab_size": VOCABULARY.len(), "hidden_size": HIDDEN_SIZE,
            "intermediate_size": INTERMEDIATE_SIZE, "num_hidden_layers": LAYER_COUNT,
            "num_attention_heads": HEAD_COUNT, "max_position_embeddings": POSITION_COUNT,
            "type_vocab_size": 2,
        });
        let mut fixture = Self::new(BERT, config);
        fixture.add_tensor("bert.embeddings.token_type_embeddings.weight", &[2, HIDDEN_SIZE]);
        fixture
    }

    pub fn create_distilbert() -> Self {
        let config = json!({
            "model_type": "distilbert", "vocab_size": VOCABULARY.len(), "dim": HIDDEN_SIZE,
            "hidden_dim": INTERMEDIATE_SIZE, "n_layers": LAYER_COUNT, "n_heads": HEAD_COUNT,
            "max_position_embeddings": POSITION_COUNT,
        });
        Self::new(DISTILBERT, config)
    }

    fn new(names: ModuleNames, config: Value) -> Self {
        let ModuleNames { embeddings, layers, linear, norms, head } = names;
        let rng = fastrand::Rng::with_seed(1);
        let mut fixture = Self { names, config, tensors: BTreeMap::new(), dtype: Dtype::F32, rng };
        for (table, row_count) in [("word", VOCABULARY.len()), ("position", POSITION_COUNT)] {
            let name = format!("{embeddings}.{table}_embeddings.weight");
            fixture.add_tensor(&name, &[row_count, HIDDEN_SIZE]);
        }
        fixture.add_norm(&format!("{embeddings}.LayerNorm"));
        let square = [HIDDEN_SIZE; 2];
        let intermediate_shape = [INTERMEDIATE_SIZE, HIDDEN_SIZE];
        let output_shape = [HIDDEN_SIZE, INTERMEDIATE_SIZE];
        let shapes = [square, square, square, square, intermediate_shape, output_shape];
        for layer_index in 0..LAYER_COUNT {
            for (module, shape) in linear.iter().zip(shapes) {
                fixture.add_module(&format!("{layers}.{layer_index}.{module}"), &shape);
            }
            for module in norms {
                fixture.add_norm(&format!("{layers}.{layer_index}.{module}"));
            }
        }
        let [transform, head_norm, _] = head;
        fixture.add_module(transform, &square);
        fixture.add_norm(head_norm);
        fixture
    }

    /// Adds random multiples of 1/128, which all three float types represent exactly.
    pub fn add_tensor(&mut self, name: &str, shape: &[usize]) {
        let length = shape.iter().product();
        let values = (0..length).map(|_| self.rng.i32(-48..=48) as f32 / 128.0).collect();
        self.tensors.insert(name.to_owned(), Tensor { shape: shape.to_vec(), values });
    }

    fn add_module(&mut self, module: &str, shape: &[usize]) {
        self.add_tensor(&format!("{module}.weight"), shape);
        self.add_tensor(&format!("{module}.bias"), &shape[..1]);
    }

    fn add_norm(&mut self, module: &str) {
        self.add_module(module, &[HIDDEN_SIZE]);
        let weights = self.get_values_mut(&format!("{module}.weight"));
        for weight in weights.iter_mut() {
            *weight += 1.0;
        }
        // BERT has outlier channels.
        weights[3] = 8.0;
    }

    pub fn get_values_mut(&mut self, name: &str) -> &mut Vec<f32> {
        &mut self.tensors.get_mut(name).unwrap().values
    }

    pub fn write(&self, directory: &Path) {
        let buffers: Vec<Vec<u8>> =
            self.tensors.values().map(|tensor| encode_values(&tensor.values, self.dtype)).collect();
        let views = self.tensors.iter().zip(&buffers).map(|((name, tensor), buffer)| {
            (name, TensorView::new(self.dtype, tensor.shape.clone(), buffer).unwrap())
        });
        let weights = safetensors::serialize(views, None).unwrap();
        fs::write(directory.join("model.safetensors"), weights).unwrap();
        fs::write(directory.join("config.json"), self.config.to_string()).unwrap();
        fs::write(directory.join("vocab.txt"), VOCABULARY.join("\n")).unwrap();
    }

    pub fn open(&self) -> Result<MaskedLanguageModel> {
        self.open_modified(|_| ())
    }

    /// Opens the checkpoint after `modify` has changed its directory.
    pub fn open_modified(&self, modify: impl FnOnce(&Path)) -> Result<MaskedLanguageModel> {
        let directory = tempfile::tempdir().unwrap();
        self.write(directory.path());
        modify(directory.path());
        MaskedLanguageModel::open(directory.path(), &Progress::default())
    }
}

fn encode_values(values: &[f32], dtype: Dtype) -> Vec<u8> {
    let mut bytes = Vec::new();
    for &value in values {
        match dtype {
            Dtype::F16 => bytes.extend(f16::from_f32(value).to_le_bytes()),
            Dtype::BF16 => bytes.extend(bf16::from_f32(value).to_le_bytes()),
            _ => bytes.extend(value.to_le_bytes()),
        }
    }
    bytes
}

/// Returns the ids of space-separated tokens.
pub fn find_token_ids(tokens: &str) -> Vec<u32> {
    let positions = tokens.split(' ').map(|token| VOCABULARY.iter().position(|&t| t == token));
    positions.map(|position| position.unwrap() as u32).collect()
}

#[track_caller]
pub fn assert_error_contains<T: std::fmt::Debug>(result: Result<T>, expected: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(expected), "expected {expected:?} in {message:?}");
}
