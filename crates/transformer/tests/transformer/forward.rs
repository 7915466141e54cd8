//! Compares the network with a naive forward pass in `f64`.

use std::ops::Range;

use safetensors::Dtype;

use crate::fixture::{
    Fixture, HEAD_COUNT, HIDDEN_SIZE, LAYER_COUNT, POSITION_COUNT, VOCABULARY, find_token_ids,
};

type Vector = Vec<f64>;

fn read_rows(fixture: &Fixture, name: &str) -> Vec<Vector> {
    let tensor = &fixture.tensors[name];
    let rows = tensor.values.chunks(*tensor.shape.last().unwrap());
    rows.map(|row| row.iter().copied().map(f64::from).collect()).collect()
}

fn compute_dot_product(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

fn add_vectors(left: &[f64], right: &[f64]) -> Vector {
    left.iter().zip(right).map(|(left, right)| left + right).collect()
}

fn multiply_weights(fixture: &Fixture, module: &str, input: &[f64]) -> Vector {
    let rows = read_rows(fixture, &format!("{module}.weight"));
    rows.iter().map(|row| compute_dot_product(row, input)).collect()
}

fn apply_linear(fixture: &Fixture, module: &str, input: &[f64]) -> Vector {
    let bias = &read_rows(fixture, &format!("{module}.bias"))[0];
    add_vectors(&multiply_weights(fixture, module, input), bias)
}

fn apply_norm(fixture: &Fixture, module: &str, input: &[f64]) -> Vector {
    let mean = input.iter().sum::<f64>() / HIDDEN_SIZE as f64;
    let variance = input.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / HIDDEN_SIZE as f64;
    let weights = &read_rows(fixture, &format!("{module}.weight"))[0];
    let scaled: Vector = input
        .iter()
        .zip(weights)
        .map(|(x, weight)| (x - mean) / variance.sqrt() * weight)
        .collect();
    add_vectors(&scaled, &read_rows(fixture, &format!("{module}.bias"))[0])
}

/// Returns `x` times the normal distribution function, integrated by the midpoint rule.
fn compute_gelu(x: f64) -> f64 {
    const STEP_COUNT: u32 = 100;
    let step = x / f64::from(STEP_COUNT);
    let midpoints = (0..STEP_COUNT).map(|index| (f64::from(index) + 0.5) * step);
    let integral: f64 = midpoints.map(|t| (-t * t / 2.0).exp() * step).sum();
    x * (0.5 + integral / std::f64::consts::TAU.sqrt())
}

fn apply_activated_linear(fixture: &Fixture, module: &str, input: &[f64]) -> Vector {
    apply_linear(fixture, module, input).into_iter().map(compute_gelu).collect()
}

fn compute_attention(query: &[f64], keys: &[Vector], values: &[Vector]) -> Vector {
    let head_size = HIDDEN_SIZE / HEAD_COUNT;
    let mut context = Vector::new();
    for head_index in 0..HEAD_COUNT {
        let columns = head_index * head_size..(head_index + 1) * head_size;
        let weights: Vector = keys
            .iter()
            .map(|key| compute_dot_product(&query[columns.clone()], &key[columns.clone()]))
            .map(|score| (score / (head_size as f64).sqrt()).exp())
            .collect();
        for column in columns {
            let components: Vector = values.iter().map(|value| value[column]).collect();
            context.push(compute_dot_product(&weights, &components) / weights.iter().sum::<f64>());
        }
    }
    context
}

/// Returns the layer's output for each of `states`, the last of which is the mask token's.
fn apply_layer(
    fixture: &Fixture,
    layer_index: usize,
    states: &[Vector],
    target: &Range<usize>,
) -> Vec<Vector> {
    let prefix = format!("{}.{layer_index}", fixture.names.layers);
    let [query, key, value, attention_output, intermediate, output] =
        fixture.names.linear.map(|module| format!("{prefix}.{module}"));
    let [attention_norm, output_norm] =
        fixture.names.norms.map(|module| format!("{prefix}.{module}"));
    let keys: Vec<_> = states.iter().map(|x| apply_linear(fixture, &key, x)).collect();
    let values: Vec<_> = states.iter().map(|x| apply_linear(fixture, &value, x)).collect();
    let mut outputs = Vec::new();
    let mask_index = states.len() - 1;
    for (index, state) in states.iter().enumerate() {
        let ignored_keys =
            if index == mask_index { target.clone() } else { mask_index..states.len() };
        let mut keys = keys.clone();
        let mut values = values.clone();
        keys.drain(ignored_keys.clone());
        values.drain(ignored_keys);
        let context = compute_attention(&apply_linear(fixture, &query, state), &keys, &values);
        let update = apply_linear(fixture, &attention_output, &context);
        let attended = apply_norm(fixture, &attention_norm, &add_vectors(state, &update));
        let activations = apply_activated_linear(fixture, &intermediate, &attended);
        let update = apply_linear(fixture, &output, &activations);
        outputs.push(apply_norm(fixture, &output_norm, &add_vectors(&attended, &update)));
    }
    outputs
}

/// Returns the unmasked logits followed by the masked ones.
fn compute_naive_logits(fixture: &Fixture, token_ids: &[u32], target: Range<usize>) -> Vector {
    let prefix = fixture.names.embeddings;
    let word_module = format!("{prefix}.word_embeddings");
    let words = read_rows(fixture, &format!("{word_module}.weight"));
    let positions = read_rows(fixture, &format!("{prefix}.position_embeddings.weight"));
    let type_tensor = format!("{prefix}.token_type_embeddings.weight");
    let mut states = Vec::new();
    let mask = (find_token_ids("[MASK]")[0], &positions[target.start]);
    for (token_id, position) in token_ids.iter().copied().zip(&positions).chain([mask]) {
        let mut state = add_vectors(&words[token_id as usize], position);
        if fixture.tensors.contains_key(&type_tensor) {
            state = add_vectors(&state, &read_rows(fixture, &type_tensor)[0]);
        }
        states.push(apply_norm(fixture, &format!("{prefix}.LayerNorm"), &state));
    }
    for layer_index in 0..LAYER_COUNT {
        states = apply_layer(fixture, layer_index, &states, &target);
    }
    let [transform, norm, decoder] = fixture.names.head;
    let is_untied = fixture.config["tie_word_embeddings"] == false;
    let decoder = if is_untied { decoder } else { &word_module };
    let mut logits = Vector::new();
    for index in [target.start, token_ids.len()] {
        let activations = apply_activated_linear(fixture, transform, &states[index]);
        logits.extend(multiply_weights(fixture, decoder, &apply_norm(fixture, norm, &activations)));
    }
    logits
}

fn assert_matches_naive_pass(fixture: &Fixture) {
    let model = fixture.open().unwrap();
    let mut rng = fastrand::Rng::with_seed(2);
    for length in [1, 6, 13, POSITION_COUNT] {
        let token_ids: Vec<_> = (0..length).map(|_| rng.u32(..VOCABULARY.len() as u32)).collect();
        let start = rng.usize(..length);
        let target = start..length.min(start + 2);
        let logits = model.compute_logits(&token_ids, target.clone()).unwrap();
        let actual = [logits.unmasked, logits.masked].concat();
        let expected = compute_naive_logits(fixture, &token_ids, target);
        assert_eq!(actual.len(), expected.len());
        for (actual, expected) in actual.into_iter().zip(expected) {
            assert!((f64::from(actual) - expected).abs() < 0.005, "{actual} != {expected}");
        }
    }
}

#[test]
fn compute_logits_matches_naive_bert() {
    assert_matches_naive_pass(&Fixture::create_bert());
}

#[test]
fn compute_logits_matches_naive_distilbert() {
    assert_matches_naive_pass(&Fixture::create_distilbert());
}

#[test]
fn compute_logits_uses_untied_decoder() {
    let mut fixture = Fixture::create_bert();
    fixture.config["tie_word_embeddings"] = false.into();
    fixture.add_tensor("cls.predictions.decoder.weight", &[VOCABULARY.len(), HIDDEN_SIZE]);
    assert_matches_naive_pass(&fixture);
}

#[test]
fn open_accepts_half_precision_and_legacy_names() {
    let mut fixture = Fixture::create_bert();
    let expected = fixture.open().unwrap().compute_logits(&[2, 16, 3], 1..2).unwrap();
    for (name, tensor) in std::mem::take(&mut fixture.tensors) {
        let name = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
        fixture.tensors.insert(name, tensor);
    }
    for dtype in [Dtype::F16, Dtype::BF16] {
        fixture.dtype = dtype;
        assert_eq!(fixture.open().unwrap().compute_logits(&[2, 16, 3], 1..2).unwrap(), expected);
    }
}
