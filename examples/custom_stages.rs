//! The pipeline of `triples_to_score`, with each stage in turn replaced by a custom one.
//!
//! `cargo run --example custom_stages`
#![allow(clippy::print_stdout)]

use polysem::concepts::ConceptRef;
use polysem::ndarray::array;
use polysem::subspace::{Scorer, Scores};
use polysem::{Comparer, Context, Labels, Matrix, Measure, Miner, Model, Result, Subspace};

/// A custom measure: the proportion of the cue's dimensions that the target also has.
struct SharedDimensions(Vec<Subspace>);

impl Scorer for SharedDimensions {
    fn score(&self, cue: u32, target: u32) -> Option<f64> {
        let cue = self.0.get(cue as usize)?;
        let cosines = cue.compute_principal_cosines(self.0.get(target as usize)?).ok()?;
        let shared_count = cosines.iter().filter(|&&cosine| cosine > 0.99).count();
        Some(shared_count as f64 / cue.dimension() as f64)
    }
}

fn main() -> Result<()> {
    // Weights: any non-negative ndarray or sprs matrix can replace PPMI.
    let words = Labels::from_iter(["trout", "bass", "guitar"]);
    let contexts = Labels::from_iter(["catch", "eat", "play", "tune", "sell", "buy"]);
    let weights = array![
        [0.9f32, 0.9, 0.0, 0.0, 0.0, 0.0],
        [0.5, 0.5, 0.7, 0.7, 0.2, 0.2],
        [0.0, 0.0, 0.8, 0.8, 0.3, 0.3],
    ];
    let model = Model::from_weights(Matrix::from_dense(words, contexts, weights.view())?)?;
    let mined_concepts = Miner::new(&Context::from_model(&model)?).min_extent(2).collect()?;
    let comparer = Comparer::new(&model)?.with_concepts(mined_concepts.iter())?;
    check_scores("weights", comparer.compare("trout", "bass", Measure::Trace)?, [1.0, 1.0 / 2.0]);

    // Concepts: sets of word indices with sets of context indices, from any source.
    let concepts = [
        ConceptRef { extent: &[0, 1], intent: &[0, 1] },
        ConceptRef { extent: &[1, 2], intent: &[2, 3] },
        ConceptRef { extent: &[1, 2], intent: &[4, 5] },
    ];
    let with_concepts = comparer.with_concepts(concepts)?;
    check_scores(
        "concepts",
        with_concepts.compare("trout", "bass", Measure::Trace)?,
        [1.0, 1.0 / 3.0],
    );

    // Basis vectors: the rows of a matrix, in a space of any dimension.
    let trout = Subspace::from_dense(array![[1.0f32, 0.0, 1.0]].view())?;
    let bass = Subspace::from_dense(array![[1.0f32, 0.0, 0.0], [0.0, 1.0, 0.0]].view())?;
    let with_bases = comparer.with_subspaces([(0, trout), (1, bass)])?;
    check_scores("bases", with_bases.compare("trout", "bass", Measure::Trace)?, [0.5, 0.25]);

    // The measure: a `Scorer`, which the study of association also accepts.
    let mut subspaces = Vec::new();
    for word in ["guitar", "bass"] {
        subspaces.extend(with_concepts.find_subspace(word)?);
    }
    check_scores(
        "measure",
        SharedDimensions(subspaces).score_both_directions(0, 1),
        [1.0, 2.0 / 3.0],
    );
    Ok(())
}

/// Prints `scores`, and asserts that they are the `expected` forward and backward values.
fn check_scores(stage: &str, scores: Option<Scores>, expected: [f64; 2]) {
    let Scores { forward, backward } = scores.expect("both words should have a subspace");
    println!("custom {stage:8}  forward {forward:.2}  backward {backward:.2}");
    assert!((forward - expected[0]).abs() < 1e-6 && (backward - expected[1]).abs() < 1e-6);
}
