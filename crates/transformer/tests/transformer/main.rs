//! Tests of the masked language model. Only the ignored test in `reference` needs a network.

mod errors;
mod fixture;
mod forward;
mod hub;
mod reference;
mod substitutes;
