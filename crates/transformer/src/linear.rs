//! Linear layers, computed by matrix multiplication in 16-bit integers.
//!
//! Each row of the input and of the weights is scaled to the Euclidean norm [`QUANTIZED_NORM`] and
//! rounded. By the Cauchy-Schwarz inequality, a dot product then fits in an `i32`, whatever
//! outliers the rows have. The precision is about that of `f16`, and x86 multiplies 16-bit integers
//! at twice the rate of `f32`. Integer sums are exact, so an output row does not depend on the
//! other rows of its batch.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, i16x16, i32x8};
use fearless_simd_macros::simd;

use crate::kernels::compute_dot_product;

/// The norm of a quantized row. It leaves a margin below `i16::MAX` for rounding errors.
const QUANTIZED_NORM: f32 = 32_700.0;
/// The input rows in a tile. Its 12 accumulators and their operands fill 16 vector registers.
const TILE_ROWS: usize = 6;
/// The output columns in a tile.
const TILE_COLUMNS: usize = 16;

/// Two consecutive quantized components of a row.
type Pair = [i16; 2];

/// One pair from each row of a weight panel, aligned to a cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct WeightPairs([Pair; TILE_COLUMNS]);

/// The affine map `x W^T + b`, with `W` quantized and packed in panels of [`TILE_COLUMNS`] rows.
pub(crate) struct Linear {
    input_size: usize,
    output_size: usize,
    panels: Vec<WeightPairs>,
    /// The dequantization factor of each output, padded to whole panels.
    scales: Vec<f32>,
    /// The bias of each output, padded to whole panels.
    bias: Vec<f32>,
}

/// Input rows, quantized and packed in tiles of [`TILE_ROWS`] rows.
struct PackedInput {
    tiles: Vec<[Pair; TILE_ROWS]>,
    /// The dequantization factor of each row.
    scales: Vec<f32>,
}

impl Linear {
    /// Packs row-major `weights`, which have one row for each component of `bias`.
    pub(crate) fn new(weights: &[f32], mut bias: Vec<f32>) -> Self {
        let output_size = bias.len();
        let input_size = weights.len() / output_size;
        let pair_count = input_size.div_ceil(2);
        let panel_count = output_size.div_ceil(TILE_COLUMNS);
        let mut panels = vec![WeightPairs::default(); panel_count * pair_count];
        let mut scales = vec![0.0; panel_count * TILE_COLUMNS];
        let mut pairs = vec![Pair::default(); pair_count];
        for (row_index, row) in weights.chunks_exact(input_size).enumerate() {
            scales[row_index] = quantize_row(row, &mut pairs);
            let panel = &mut panels[row_index / TILE_COLUMNS * pair_count..];
            for (packed, pair) in panel.iter_mut().zip(&pairs) {
                packed.0[row_index % TILE_COLUMNS] = *pair;
            }
        }
        bias.resize(scales.len(), 0.0);
        Self { input_size, output_size, panels, scales, bias }
    }

    /// Applies the map to each row of the row-major matrix `input`.
    pub(crate) fn apply(&self, input: &[f32]) -> Vec<f32> {
        let input = pack_input(input, self.input_size);
        let mut output = vec![0.0; input.scales.len() * self.output_size];
        dispatch!(Level::new(), simd => multiply_matrices(simd, self, &input, &mut output));
        output
    }
}

fn pack_input(input: &[f32], input_size: usize) -> PackedInput {
    let row_count = input.len() / input_size;
    let pair_count = input_size.div_ceil(2);
    let mut tiles = vec![[Pair::default(); TILE_ROWS]; row_count.div_ceil(TILE_ROWS) * pair_count];
    let mut scales = Vec::with_capacity(row_count);
    let mut pairs = vec![Pair::default(); pair_count];
    for (row_index, row) in input.chunks_exact(input_size).enumerate() {
        scales.push(quantize_row(row, &mut pairs));
        let tile = &mut tiles[row_index / TILE_ROWS * pair_count..];
        for (packed, pair) in tile.iter_mut().zip(&pairs) {
            packed[row_index % TILE_ROWS] = *pair;
        }
    }
    PackedInput { tiles, scales }
}

/// Writes the quantized `row` to `pairs`, and returns the dequantization factor.
fn quantize_row(row: &[f32], pairs: &mut [Pair]) -> f32 {
    dispatch!(Level::new(), simd => quantize_row_simd(simd, row, pairs.as_flattened_mut()))
}

#[simd]
fn quantize_row_simd<S: Simd>(simd: S, row: &[f32], output: &mut [i16]) -> f32 {
    /// Adding 1.5 * 2^23 leaves the nearest integer in the low bits of the significand.
    const ROUNDING_OFFSET: f32 = 12_582_912.0;
    // The lower bound covers a zero row, and one whose squares underflow.
    let norm = compute_dot_product(simd, row, row).sqrt().max(1e-15);
    let factor = QUANTIZED_NORM / norm;
    for (quantized, value) in output.iter_mut().zip(row) {
        *quantized = (value * factor + ROUNDING_OFFSET).to_bits() as i16;
    }
    norm / QUANTIZED_NORM
}

#[simd]
fn multiply_matrices<S: Simd>(simd: S, layer: &Linear, input: &PackedInput, output: &mut [f32]) {
    let pair_count = layer.input_size.div_ceil(2);
    // A weight panel is read from memory once, and stays in the cache for all input tiles.
    for (panel_index, panel) in layer.panels.chunks_exact(pair_count).enumerate() {
        let first_column = panel_index * TILE_COLUMNS;
        let column_count = TILE_COLUMNS.min(layer.output_size - first_column);
        let column_scales = &layer.scales[first_column..][..TILE_COLUMNS];
        let bias = &layer.bias[first_column..][..TILE_COLUMNS];
        let tiles = input.tiles.chunks_exact(pair_count).zip(input.scales.chunks(TILE_ROWS));
        for (tile_index, (tile, row_scales)) in tiles.enumerate() {
            let sums = multiply_tile(simd, tile, panel);
            // Dequantize, add the bias, and store all but the padding.
            for (row_offset, (row_sums, &row_scale)) in sums.iter().zip(row_scales).enumerate() {
                let mut values = [0.0; TILE_COLUMNS];
                for (half, start) in [0, 8].into_iter().enumerate() {
                    let scales = f32x8::from_slice(simd, &column_scales[start..start + 8]);
                    let offsets = f32x8::from_slice(simd, &bias[start..start + 8]);
                    let products: f32x8<S> = row_sums[half].to_float();
                    (products * scales * row_scale + offsets)
                        .store_slice(&mut values[start..start + 8]);
                }
                let row_index = tile_index * TILE_ROWS + row_offset;
                let destination = &mut output[row_index * layer.output_size + first_column..];
                match destination.first_chunk_mut() {
                    Some(chunk) if column_count == TILE_COLUMNS => *chunk = values,
                    _ => destination[..column_count].copy_from_slice(&values[..column_count]),
                }
            }
        }
    }
}

/// Returns the dot products of the rows of an input tile with the rows of a weight panel.
#[inline(always)]
fn multiply_tile<S: Simd>(
    simd: S,
    tile: &[[Pair; TILE_ROWS]],
    panel: &[WeightPairs],
) -> [[i32x8<S>; 2]; TILE_ROWS] {
    let mut sums = [[i32x8::splat(simd, 0); 2]; TILE_ROWS];
    for (input_pairs, weight_pairs) in tile.iter().zip(panel) {
        let weights = weight_pairs.0.as_flattened();
        let low_weights = i16x16::from_slice(simd, &weights[..16]);
        let high_weights = i16x16::from_slice(simd, &weights[16..]);
        for row_index in 0..TILE_ROWS {
            // Broadcast one pair of the input row, and multiply it by that pair of 16 weight rows.
            let pair: i32 = bytemuck::cast(input_pairs[row_index]);
            let inputs: i16x16<S> = i32x8::splat(simd, pair).bitcast();
            sums[row_index][0] += inputs.pairwise_dot_product(low_weights);
            sums[row_index][1] += inputs.pairwise_dot_product(high_weights);
        }
    }
    sums
}
