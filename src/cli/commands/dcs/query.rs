//! The commands that compose a query vector.

use std::fmt::Display;
use std::path::PathBuf;

use serde::Serialize;

use super::{ModelOption, open_model, read_query_tree};
use crate::Result;
use crate::cli::output::json::write_json_line;
use crate::cli::output::session::Session;
use crate::dcs::Tree;

/// Rank the candidate words for the ? of a tree, or for its root if it has no ?
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  polysem dcs answers 'eat(COMP: ?)' --model trees.psm
  polysem dcs answers 'drug(COMP of ban(SUBJ: country))' --model trees.psm")]
pub struct AnswersArgs {
    #[command(flatten)]
    query: QueryOptions,
}

/// Find the words and phrases whose query vectors are nearest to a tree's
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  polysem dcs neighbours 'win(COMP: election)' --model trees.psm"
)]
pub struct NeighboursArgs {
    #[command(flatten)]
    query: QueryOptions,
    /// File of candidate trees [default: the model's words and most frequent two-word phrases]
    #[arg(long, value_name = "FILE")]
    among: Option<PathBuf>,
}

/// Print the cosine similarity of the query vectors of two trees
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  polysem dcs similarity 'dog bites man' 'man bites dog' --model trees.psm"
)]
pub struct SimilarityArgs {
    /// A tree in DCS notation, or a .conllu file of one sentence
    a: String,
    /// The tree to compare it with, in either form
    b: String,
    #[command(flatten)]
    model: ModelOption,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
struct QueryOptions {
    /// A tree in DCS notation, or a .conllu file of one sentence
    tree: String,
    #[command(flatten)]
    model: ModelOption,
    /// Number of results to print
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// Print a line of JSON for each result
    #[arg(long)]
    json: bool,
}

impl AnswersArgs {
    pub fn run(self, session: &Session) -> Result<()> {
        let QueryOptions { tree, model, top, .. } = &self.query;
        let model = open_model(&model.model, session)?;
        let answers = model.answers(&read_query_tree(tree, &model, session)?, *top)?;
        self.query.print(&answers, |answer| (&answer.word, answer.score), session)
    }
}

impl NeighboursArgs {
    pub fn run(self, session: &Session) -> Result<()> {
        let QueryOptions { tree, model, top, .. } = &self.query;
        let model = open_model(&model.model, session)?;
        let tree = read_query_tree(tree, &model, session)?;
        let nearest = match &self.among {
            None => model.neighbours(&tree, *top)?,
            Some(file) => {
                let among = Tree::read_all(&session.configure_source(file), &session.progress)?;
                let nearest = model.find_nearest(&tree, &among, *top)?;
                if nearest.len() < among.len().min(*top) {
                    session.print_note("The query tree and trees without a vector are excluded.");
                }
                nearest
            }
        };
        self.query.print(&nearest, |neighbour| (&neighbour.tree, neighbour.score), session)
    }
}

impl SimilarityArgs {
    pub fn run(self, session: &Session) -> Result<()> {
        let model = open_model(&self.model.model, session)?;
        let a = read_query_tree(&self.a, &model, session)?;
        let b = read_query_tree(&self.b, &model, session)?;
        let similarity = model.compare_trees(a, b)?;
        session.print(|output| {
            if self.json {
                write_json_line(output, &similarity)
            } else {
                writeln!(output, "{:.4}", similarity.cosine)
            }
        })
    }
}

impl QueryOptions {
    /// Prints `rows`. `get_columns` returns the label and the score of a row.
    fn print<T: Serialize>(
        &self,
        rows: &[T],
        get_columns: fn(&T) -> (&dyn Display, f64),
        session: &Session,
    ) -> Result<()> {
        session.print(|output| {
            for row in rows {
                if self.json {
                    write_json_line(output, row)?;
                } else {
                    let (label, score) = get_columns(row);
                    writeln!(output, "{score:.4}  {label}")?;
                }
            }
            Ok(())
        })
    }
}
