//! End-to-end tests of the `polysem` binary.

mod association;
mod concepts;
mod corpus_formats;
mod counting;
mod datasets;
mod dcs;
mod encodings;
mod errors;
mod formal_contexts;
mod lattices;
mod occurrence_index;
mod outputs;
mod phrases;
mod projection;
mod queries;
mod sense_induction;
mod senses;
mod shapes;
mod shell;
mod space_studies;
mod stored;
mod tables;
mod tensors;
mod triple_senses;
mod vectors;
mod word_units;
