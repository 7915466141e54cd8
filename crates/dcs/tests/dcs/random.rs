//! Small random trees and worlds, over a vocabulary so small that many trees have a denotation.

use fastrand::Rng;
use polysem_dcs::{Field, Tree, World, WorldBuilder};

pub const WORDS: [&str; 3] = ["otter", "eel", "eat"];
const NAMES: [&str; 3] = ["x", "y", "z"];

pub fn list_fields() -> [Field; 4] {
    ["ARG", "SUBJ", "COMP", "in"].map(Field::from_name)
}

pub fn generate_field(rng: &mut Rng) -> Field {
    rng.choice(list_fields()).unwrap()
}

pub fn generate_tree(node_count: usize, rng: &mut Rng) -> Tree {
    if node_count <= 1 {
        return Tree::from_word(rng.choice(WORDS).unwrap(), None);
    }
    let child_size = rng.usize(1..node_count);
    generate_tree(node_count - child_size, rng).with_child(
        generate_field(rng),
        generate_field(rng),
        generate_tree(child_size, rng),
    )
}

/// Each field has at most one value, as in Tian, Okazaki and Inui.
pub fn generate_world(rng: &mut Rng) -> World {
    let mut builder = WorldBuilder::default();
    for _ in 0..rng.usize(4..16) {
        let mut features =
            Vec::from(list_fields().map(|field| (field, rng.choice(NAMES).unwrap())));
        features.retain(|_| rng.f64() < 0.8);
        builder.add_tuple(rng.choice(WORDS).unwrap(), &features);
    }
    builder.finish()
}
