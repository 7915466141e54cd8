//! Writing concepts and rules as lines of text or JSON.

mod concepts;
mod labels;
mod rules;
mod views;

pub use concepts::{Notation, Writer};
pub(crate) use labels::{FormattedLabels, quote_if_needed, quote_json};
pub use rules::RuleWriter;
