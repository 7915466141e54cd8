//! Induces senses from a dense matrix of counts. `Matrix::from_sprs` accepts a sparse matrix.
//!
//! `cargo run --example senses_of_a_matrix`
#![allow(clippy::print_stdout)]

use polysem::ndarray::array;
use polysem::{Labels, Matrix, Model, Result, SenseFinder};

fn main() -> Result<()> {
    let words = Labels::from_iter(["bass", "trout", "perch", "carp", "guitar", "cello", "banjo"]);
    let contexts = Labels::from_iter(["river", "swim", "fin", "band", "play", "string", "thing"]);
    let counts = array![
        [9., 8., 7., 6., 5., 6., 1.],
        [8., 9., 6., 0., 0., 0., 30.],
        [7., 6., 9., 0., 0., 0., 30.],
        [9., 7., 8., 0., 0., 0., 30.],
        [0., 0., 0., 9., 8., 7., 30.],
        [0., 0., 0., 6., 9., 9., 30.],
        [0., 0., 0., 7., 8., 6., 30.],
    ];
    let model = Model::from_matrix(Matrix::from_dense(words, contexts, counts.view())?)?;
    for sense in SenseFinder::new(&model)?.senses("bass")? {
        println!("{:.0}% {:?}, like {:?}", 100.0 * sense.share, sense.contexts, sense.similar);
    }
    Ok(())
}
