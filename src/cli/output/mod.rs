//! Printing results, progress and messages.

pub mod json;
pub mod message;
mod progress;
pub mod senses;
pub mod session;
