//! Reading and writing contexts in the standard file formats.

mod cells;
mod checks;
mod cross;
mod cxt;
mod edges;
mod fimi;
mod marks;
mod scale;
mod scaled_column;

pub(crate) use fimi::assign_fimi_numbers;
pub use scale::{Scale, Scaling, XMeaning};
