//! Prints the lattice and the implications of a small context.
//!
//! `cargo run -p polysem-concepts --example lattice`
#![allow(clippy::print_stdout)]

use polysem_concepts::{Basis, Context, Lattice, Miner, Progress, Result};

fn main() -> Result<()> {
    let pond = Context::from_crosses([
        ("otter", "swims"),
        ("heron", "flies"),
        ("heron", "lays eggs"),
        ("newt", "swims"),
        ("newt", "lays eggs"),
    ]);
    let objects = pond.objects();
    let attributes = pond.attributes();

    let lattice = Lattice::new(&Miner::new(&pond))?;
    for concept in 0..lattice.len() as u32 {
        let extent = objects.pick(&lattice.extent(concept));
        let intent = attributes.pick(lattice.intent(concept));
        println!("{concept}: {extent:?} × {intent:?}, above {:?}", lattice.lower(concept));
    }
    for rule in Basis::new(&pond, 1, &Progress::default())?.iter() {
        println!("{:?} → {:?}", attributes.pick(&rule.premise), attributes.pick(&rule.conclusion));
    }
    Ok(())
}
