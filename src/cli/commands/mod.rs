//! The subcommands. Each turns its flags into options, calls the library, and prints.

pub mod analogy;
pub mod associates;
pub mod choose;
pub mod coin;
pub mod compare;
pub mod complete;
pub mod completions;
pub mod concepts;
pub mod convert;
pub mod count;
pub mod dcs;
pub mod factor;
pub mod fit;
pub mod implications;
pub mod induce;
pub mod info;
pub mod lattice;
pub mod merge;
pub mod neighbours;
pub mod recall;
pub mod senses;
pub mod shape;
pub mod similarity;
pub mod study;
pub mod tag;
pub mod tensor;
pub mod triconcepts;
pub mod unfold;
pub mod vectors;
pub mod words;

use clap::Subcommand;

use crate::Result;
use crate::cli::output::session::Session;

#[derive(Subcommand)]
pub enum Command {
    Count(count::Args),
    Merge(merge::Args),
    Tensor(tensor::Args),
    Unfold(unfold::Args),
    Factor(factor::Args),
    Triconcepts(triconcepts::Args),
    Info(info::Args),
    Words(words::Args),
    Convert(convert::Args),
    Concepts(concepts::Args),
    Lattice(lattice::Args),
    Implications(implications::Args),
    Senses(senses::Args),
    Tag(tag::Args),
    Induce(induce::Args),
    Compare(compare::Args),
    Complete(complete::Args),
    Similarity(similarity::Args),
    Associates(associates::Args),
    Fit(fit::Args),
    Vectors(vectors::Args),
    Neighbours(neighbours::Args),
    Analogy(analogy::Args),
    Shape(shape::Args),
    Choose(choose::Args),
    Recall(recall::Args),
    Coin(coin::Args),
    Dcs(dcs::Args),
    Study(study::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, session: &Session) -> Result<()> {
        match self {
            Self::Count(args) => args.run(session),
            Self::Merge(args) => args.run(session),
            Self::Tensor(args) => args.run(session),
            Self::Unfold(args) => args.run(session),
            Self::Factor(args) => args.run(session),
            Self::Triconcepts(args) => args.run(session),
            Self::Info(args) => args.run(session),
            Self::Words(args) => args.run(session),
            Self::Convert(args) => args.run(session),
            Self::Concepts(args) => args.run(session),
            Self::Lattice(args) => args.run(session),
            Self::Implications(args) => args.run(session),
            Self::Senses(args) => args.run(session),
            Self::Tag(args) => args.run(session),
            Self::Induce(args) => args.run(session),
            Self::Compare(args) => args.run(session),
            Self::Complete(args) => args.run(session),
            Self::Associates(args) => args.run(session),
            Self::Fit(args) => args.run(session),
            Self::Vectors(args) => args.run(session),
            Self::Neighbours(args) => args.run(session),
            Self::Analogy(args) => args.run(session),
            Self::Shape(args) => args.run(session),
            Self::Choose(args) => args.run(session),
            Self::Recall(args) => args.run(session),
            Self::Coin(args) => args.run(session),
            Self::Dcs(args) => args.run(session),
            Self::Study(args) => args.run(session),
            Self::Similarity(args) => args.run(session),
            Self::Completions(args) => args.run(session),
        }
    }
}
