//! Close-by-One (Kuznetsov 1993): a depth-first search that reaches each concept once.
//!
//! A *node* is a concept, with the columns that could still be added to its intent: first its
//! *candidates*, then the *excluded* columns, which other branches add. The *support* of a column
//! is its number of rows in the node. A column is *full* if it has all rows of the node, and
//! *partial* if it has at least the minimum support but is not full.
//!
//! The child that adds candidate *i*, its *generator*, is built in three steps.
//!
//! 1. Restriction: the child keeps the rows of the generator. Its candidates are those before *i*,
//!    and all columns after *i* are excluded.
//! 2. Canonicity test: if an excluded column is full in the child, another branch reaches the same
//!    concept, and the child is skipped.
//! 3. Closure: the full candidates join the intent, and only the partial columns are passed on.
//!
//! Each node has the layout of least estimated cost, and its descendants may switch to another.
//!
//! | Layout | Used for | Switches to |
//! | --- | --- | --- |
//! | [`lists`] of rows | sparse nodes | any other |
//! | a [`bit_matrix`] with several words per column | over 64 rows | `lanes` or `weighted` |
//! | one vector lane per column, in [`lanes`] | up to 64 rows | [`subsets`] of the rows |
//! | [`weighted`] rows | many rows and few columns | a [`table`] of candidate subsets, or a bit matrix |

mod bit_matrix;
mod columns;
mod lanes;
mod lists;
mod root;
mod state;
mod subsets;
mod table;
mod weighted;

pub use state::{Flow, Search, SharedState, Visitor};
