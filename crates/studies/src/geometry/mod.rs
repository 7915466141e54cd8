//! Studies of a word space, and of the shapes in Maeda (2023).

mod analogy;
mod conditions;
mod gold;
mod parallelograms;
mod similarity;
mod tabular;
mod toy;

pub use analogy::study_analogy;
pub use conditions::describe_conditions;
pub use gold::{Analogies, Relation};
pub use parallelograms::{ParallelogramStudy, study_parallelograms};
pub use similarity::study_similarity;
pub use tabular::{ReportSection, TabularResults};
pub use toy::{ToyCorpora, study_toy};
