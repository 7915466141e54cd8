//! Experiments that evaluate polysem's methods against their baselines.
//!
//! The items of a study are divided into two [splits](Split): settings are tuned on the dev split,
//! and results are reported on the test split. Every study returns a [`Report`].

mod categories;
mod choice;
mod comparison;
mod entailment;
mod geometry;
mod inputs;
mod order_effects;
mod phrases;
mod report;
mod senses;
mod statistics;
mod usf;

pub use categories::study_categories;
pub use choice::study_choice;
pub use comparison::{
    Benchmark, BenchmarkMetric, ComparisonResults, MethodComparison, MethodScores, MethodSummary,
    StudyItem,
};
pub use entailment::study_entailment;
pub use geometry::{
    Analogies, ParallelogramStudy, Relation, ReportSection, TabularResults, ToyCorpora,
    describe_conditions, study_analogy, study_parallelograms, study_similarity, study_toy,
};
pub use inputs::{list_gold_files, open_model_or_tensor};
pub use order_effects::{
    InitialState, OrderEffectResults, OrderEffectStudy, Simulation, study_order_effects,
};
pub use phrases::{PhraseStudy, study_phrases};
pub use report::{Report, StudyResults, prepare_output_directory, save_report_files};
pub use senses::{SenseProtocol, SenseStudy, read_nouns, read_wordnet_nouns, study_senses};
pub use statistics::{Estimate, Split, compute_adjusted_rand_index, compute_spearman};
pub use usf::{
    MeasureOutcome, SubspaceTrial, UsfMetrics, UsfPair, UsfResults, UsfStudy, study_usf,
};

pub use polysem_dcs as dcs;
pub use polysem_geometry::{CorpusConditions, Reduction, VectorSource, WordSpace};
pub use polysem_io::{Error, Labels, Output, Progress, Result, Source};
pub use polysem_matrix::{Model, Weighting};
pub use polysem_senses::{OccurrenceEncoder, SenseOptions};
pub use polysem_subspace::{CompareOptions, Measure, Norms, Scorer};
pub use polysem_tensor::Tensor;
pub use serde_json;
