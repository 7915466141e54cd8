//! `polysem dcs` and its subcommands.

mod denote;
mod entail;
mod query;
mod score;
mod train;
mod tree;

use std::path::{Path, PathBuf};

use crate::cli::output::session::Session;
use crate::dcs::{Model, Tree, is_tree_file};
use crate::{Result, Source};

/// Dependency-based compositional semantics (DCS), with sets and with vectors
#[derive(clap::Args)]
#[command(after_help = "\
A TREE is a .conllu file of one sentence, or is written in DCS notation:
  dog bites man                        a subject, a verb and an object
  play(SUBJ: kid, in: park)            a word and the values of its fields
  drug(COMP of ban(SUBJ: country))     a drug that a country bans
  eat(SUBJ: otter, COMP: ?)            ? marks the queried position

Examples:
  polysem dcs train corpus.conllu -o trees.psm
  polysem dcs answers 'drug(COMP of ban(SUBJ: country))' --model trees.psm
  polysem dcs entail 'sell(SUBJ: man, COMP: drug(COMP of ban))' 'man sell drug'")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Tree(tree::Args),
    Denote(denote::Args),
    Train(train::Args),
    Answers(query::AnswersArgs),
    Similarity(query::SimilarityArgs),
    Neighbours(query::NeighboursArgs),
    Score(score::Args),
    Entail(entail::Args),
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        match self.command {
            Command::Tree(args) => args.run(session),
            Command::Denote(args) => args.run(session),
            Command::Train(args) => args.run(session),
            Command::Answers(args) => args.run(session),
            Command::Similarity(args) => args.run(session),
            Command::Neighbours(args) => args.run(session),
            Command::Score(args) => args.run(session),
            Command::Entail(args) => args.run(session),
        }
    }
}

#[derive(clap::Args)]
struct ModelOption {
    /// Model from `polysem dcs train`
    #[arg(long, short, value_name = "FILE")]
    model: PathBuf,
}

pub(super) fn open_model(path: &Path, session: &Session) -> Result<Model> {
    let model = Model::open(path)?;
    let history = model.history();
    if history.steps_done < history.steps {
        let name = path.display();
        let percent = 100 * history.steps_done / history.steps;
        session.print_note(&format!(
            "{name} is a checkpoint, {percent}% trained; continue with `dcs train --resume`."
        ));
    }
    Ok(model)
}

/// Returns the file that `argument` names, or `None` if it is a tree in DCS notation.
fn find_tree_file(argument: &str, session: &Session) -> Option<Source> {
    is_tree_file(argument).then(|| session.configure_source(argument))
}

/// Parses `argument` as a tree, or reads the single tree of the file that it names.
fn read_tree_argument(argument: &str, session: &Session) -> Result<Tree> {
    match find_tree_file(argument, session) {
        Some(source) => Tree::read_one(&source, &session.progress),
        None => argument.parse(),
    }
}

/// Like [`read_tree_argument`], but warns about the parts of the tree that `model` does not
/// support.
fn read_query_tree(argument: &str, model: &Model, session: &Session) -> Result<Tree> {
    let tree = read_tree_argument(argument, session)?;
    model.warn_of_unsupported(&tree, &session.progress);
    Ok(tree)
}
