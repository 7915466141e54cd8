use std::path::PathBuf;

use super::read_tree_argument;
use crate::Result;
use crate::cli::output::json::write_json_line;
use crate::cli::output::session::Session;
use crate::dcs::{TupleDescription, World};

/// Compute the denotation of a tree in a table of facts or a corpus
#[derive(clap::Args)]
#[command(after_help = "\
Prints the tuples of the tree's root. For a tree with ?, it prints the words that can fill the ?.

Examples:
  polysem dcs denote 'drug(COMP of ban(SUBJ: country))' facts.tsv
  polysem dcs denote 'otter eat ?' book.conllu")]
pub struct Args {
    /// A tree in DCS notation, or a .conllu file of one sentence
    tree: String,
    /// Tables of subject, verb, object (with `is` for class membership), CoNLL-U, or trees in DCS
    /// notation
    #[arg(required = true)]
    facts: Vec<PathBuf>,
    /// Print a line of JSON for each tuple or answer
    #[arg(long)]
    json: bool,
    /// Skip malformed sentences with a warning
    #[arg(long)]
    skip_bad: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let tree = read_tree_argument(&self.tree, session)?;
        let is_question = tree.find_hole()?.is_some();
        let sources = session.configure_sources(&self.facts);
        let world = World::read(&sources, self.skip_bad, &session.progress)?;
        let tuples = world.denote(&tree)?;
        if tuples.is_empty() {
            session.print_note(&match world.find_unknown_words(&tree).join(", ") {
                words if words.is_empty() => "The denotation is empty.".to_owned(),
                words => format!(
                    "The denotation is empty, because no fact contains: {words}. Words are matched \
                     literally, and a corpus is indexed by lemma."
                ),
            });
        }
        if is_question {
            let answers = world.answers(&tree)?;
            return session.print(|output| {
                answers.iter().try_for_each(|answer| {
                    if self.json {
                        write_json_line(output, answer)
                    } else {
                        writeln!(output, "{:6}  {}", answer.count, answer.word)
                    }
                })
            });
        }
        let mut descriptions = tuples.iter().filter_map(|&tuple| world.describe_tuple(tuple));
        session.print(|output| {
            descriptions.try_for_each(|description| {
                if self.json {
                    write_json_line(output, &description)
                } else {
                    writeln!(output, "{}", format_tuple(&description))
                }
            })
        })
    }
}

fn format_tuple(tuple: &TupleDescription) -> String {
    let fields =
        tuple.fields.iter().map(|(field, values)| format!("{field} = {}", values.join(" & ")));
    format!("{}({})", tuple.word, Vec::from_iter(fields).join(", "))
}
