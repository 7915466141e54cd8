//! Reading and writing delimited text tables.
//!
//! A table may use tabs, semicolons, commas, bars or spaces. It may have a header in any case and
//! column order, a title above that, comments at the top and blank rows anywhere. Where the layout
//! is ambiguous, reading fails unless [`TableOptions`] specify it.

mod dialect;
mod escape;
mod grid;
mod header;
mod number;
mod record;
mod records;
mod rows;
mod schema;
mod text;
mod words;
mod writer;

pub use crate::table_options::{Delimiter, TableOptions};
pub use escape::escape_label;
pub use grid::{Grid, GridRow};
pub use number::serialize_count;
#[doc(hidden)]
pub use number::{as_integer, push_number};
pub use record::Record;
pub use schema::{Column, Schema};
pub use text::Table;
pub use writer::{Separator, TableWriter};
