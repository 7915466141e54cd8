//! Lattices, implications, measures and formats, tested against brute force on random contexts.

mod contexts;
mod descent;
mod implications;
mod iterator;
mod lattices;
mod measures;
mod naive;
mod options;
