//! Converts integer counts into a model: distance weighting, marginals and pruning.

use polysem_io::{Labels, MemoryBudget, Progress, Result};
use polysem_matrix::internal::{CsrValue, RowBuffer, RowwiseBuilder};
use polysem_matrix::{
    Contexts, CountProvenance, CsrMatrix, Decay, Marginals, Matrix, Model, ModelParts,
    OccurrenceIndex, Origin,
};

/// The parts of a model before `min_count` is applied.
pub struct UnprunedModel {
    pub words: Labels,
    pub contexts: Labels,
    pub frequencies: Vec<f64>,
    pub counts: CsrMatrix,
    pub provenance: CountProvenance,
    pub index: Option<OccurrenceIndex>,
}

impl UnprunedModel {
    /// Computes the marginals, and then drops the entries below `min_count`.
    pub fn finish(self, budget: &MemoryBudget, progress: &Progress) -> Result<Model> {
        let Self { words, contexts, frequencies, mut counts, provenance, index } = self;
        let options = &provenance.options;
        let is_symmetric =
            options.contexts == Contexts::Words && options.window.left == options.window.right;
        let marginals = if is_symmetric {
            Marginals::from_symmetric_matrix(&counts)
        } else {
            Marginals::from_matrix(&counts)
        };
        let min_count = f64::from(provenance.min_count);
        if min_count > 1.0 {
            let inputs = std::slice::from_ref(&counts);
            let shape = counts.shape();
            let builder = RowwiseBuilder { stage: "Pruning", shape, inputs, budget, progress };
            counts = match options.decay {
                Decay::None => prune_entries(builder, min_count, |count| count as u64)?,
                _ => prune_entries(builder, min_count, |weight| weight)?,
            };
        }
        let model = Model::new(ModelParts {
            counts: Matrix::new(words, contexts, counts)?,
            marginals,
            frequencies: frequencies.into(),
            origin: Origin::Text(provenance),
            index,
        })?;
        Ok(crate::samples::sample_on_save(model.with_budget(budget)))
    }
}

fn prune_entries<V: CsrValue>(
    builder: RowwiseBuilder,
    min_count: f64,
    convert: fn(f64) -> V,
) -> Result<CsrMatrix> {
    builder.build(
        |_| 0,
        || (),
        |(): &mut (), word, row: &mut RowBuffer<V>| {
            builder.inputs[0].for_each_in_row(word, |column, count| {
                if count >= min_count {
                    row.push(column, convert(count));
                }
            });
        },
    )
}

/// Weights the counts by distance, and sums the `radius` slots of each column. This is the only
/// step of a count that rounds.
pub fn apply_decay(
    slot_counts: CsrMatrix,
    decay: Decay,
    radius: usize,
    budget: &MemoryBudget,
    progress: &Progress,
) -> Result<CsrMatrix> {
    let radius = radius as u32;
    let shape = [slot_counts.shape()[0]; 2];
    let inputs = std::slice::from_ref(&slot_counts);
    RowwiseBuilder { stage: "Weighing", shape, inputs, budget, progress }.build(
        |_| 0,
        || (),
        |(): &mut (), word, row: &mut RowBuffer<f64>| {
            // A slot is `column * radius + gap`, where `gap` is the distance minus 1.
            for slots in slot_counts.row(word).chunk_by(|(a, _), (b, _)| a / radius == b / radius) {
                let terms = slots.iter().map(|&(slot, count)| (f64::from(slot % radius), count));
                let weight = if decay == Decay::Harmonic {
                    terms.map(|(gap, count)| count / (gap + 1.0)).sum()
                } else {
                    terms.map(|(gap, count)| count * (f64::from(radius) - gap)).sum::<f64>()
                        / f64::from(radius)
                };
                let (first_slot, _) = slots[0];
                row.push(first_slot / radius, weight);
            }
        },
    )
}
