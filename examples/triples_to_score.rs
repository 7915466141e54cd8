//! The whole pipeline: triples, a tensor, an unfolding, concepts, subspaces and an asymmetric score.
//!
//! `cargo run --example triples_to_score`
#![allow(clippy::print_stdout)]

use polysem::subspace::Space;
use polysem::{Context, Measure, Miner, Mode, Result, Subspace, Tensor};

fn main() -> Result<()> {
    let tensor = Tensor::from_triples([
        ["angler", "catch", "bass"],
        ["angler", "catch", "trout"],
        ["heron", "eat", "bass"],
        ["heron", "eat", "trout"],
        ["busker", "play", "bass"],
        ["busker", "play", "guitar"],
        ["heron", "build", "nest"],
    ])?;
    let model = tensor.to_model(Some(Mode::Object))?;
    let concepts = Miner::new(&Context::from_model(&model)?).min_extent(2).collect()?;

    let space = Space::new(&model)?;
    let trout = Subspace::from_concepts(&space, model.lookup_word("trout")?, concepts.iter())?;
    let bass = Subspace::from_concepts(&space, model.lookup_word("bass")?, concepts.iter())?;
    let scores = trout.compare(&bass, Measure::Trace)?;
    println!("trout → bass {:.2}, bass → trout {:.2}", scores.forward, scores.backward);
    // "trout" has one sense, which is one of the two senses of "bass".
    assert!((scores.forward - 1.0).abs() < 1e-6 && (scores.backward - 0.5).abs() < 1e-6);
    Ok(())
}
