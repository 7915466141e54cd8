use std::path::PathBuf;

use super::find_tree_file;
use crate::cli::output::session::Session;
use crate::dcs::{LocatedTree, Tree, read_trees};
use crate::io::{Destination, case_fold};
use crate::{Error, Result};

const MAX_TREES_PER_PAGE: usize = 1000;

/// Print or draw DCS trees
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  polysem dcs tree book.conllu > trees.txt
  polysem dcs tree 'sell(SUBJ: man, COMP: drug(COMP of ban))' --outline
  polysem dcs tree sentence.conllu -o tree.svg")]
pub struct Args {
    /// A tree in DCS notation, or a file of such trees or of CoNLL-U; - is standard input
    tree: String,
    /// Re-root each tree at this word, and skip trees that do not contain it
    #[arg(long, value_name = "WORD")]
    root: Option<String>,
    /// Print one word per line, with the fields at both ends of its edge
    #[arg(long, conflicts_with_all = ["json", "output"])]
    outline: bool,
    /// Print each word with its word class, as in ban/v
    #[arg(long, conflicts_with_all = ["json", "output", "outline"])]
    classes: bool,
    /// Print a line of JSON for each tree
    #[arg(long, conflicts_with = "output")]
    json: bool,
    /// Draw one tree as .svg, or several as .html
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Skip malformed sentences with a warning
    #[arg(long)]
    skip_bad: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        if let Some(output) = &self.output {
            return self.draw(&output.into(), session);
        }
        session.stream(&"-".into(), |write| {
            self.for_each_tree(session, |located| write(&self.format_tree(&located)?))
        })
    }

    fn format_tree(&self, located: &LocatedTree) -> Result<String> {
        let LocatedTree { text, tree, .. } = located;
        Ok(if self.json {
            serde_json::to_string(located).map_err(Error::invalid)? + "\n"
        } else if self.outline {
            format!("# {text}\n{}\n", tree.format_outline())
        } else if self.classes {
            format!("{tree:#}\n")
        } else {
            format!("{tree}\n")
        })
    }

    /// Calls `visit` with each tree that `--root` selects. Fails if there is none.
    fn for_each_tree(
        &self,
        session: &Session,
        mut visit: impl FnMut(LocatedTree) -> Result<()>,
    ) -> Result<()> {
        let mut has_tree = false;
        let mut select = |mut located: LocatedTree| {
            if let Some(root) = &self.root {
                let Some(tree) = located.tree.into_rooted_at_word(root) else { return Ok(()) };
                located.tree = tree;
            }
            has_tree = true;
            visit(located)
        };
        match find_tree_file(&self.tree, session) {
            Some(source) => read_trees(&source, self.skip_bad, &session.progress, select)?,
            None => select(LocatedTree::from_notation(&self.tree)?)?,
        }
        match &self.root {
            _ if has_tree => Ok(()),
            Some(root) => Err(Error::empty(format!("no tree has the word {:?}", case_fold(root)))),
            None => Err(Error::in_file(&self.tree, "no sentence has a content word")),
        }
    }

    fn draw(&self, output: &Destination, session: &Session) -> Result<()> {
        let (max_count, limit_message) = match output.extension().as_deref() {
            Some("svg") => {
                (1, "an .svg file holds one tree; use the extension .html for several".to_owned())
            }
            Some("html" | "htm") => (
                MAX_TREES_PER_PAGE,
                format!("an .html file holds at most {MAX_TREES_PER_PAGE} trees"),
            ),
            _ => return Err(Error::in_file(output.name(), "expected the extension .svg or .html")),
        };
        output.check_text(find_tree_file(&self.tree, session).as_slice())?;
        let mut trees = Vec::new();
        self.for_each_tree(session, |located| {
            trees.push((located.text, located.tree));
            if trees.len() > max_count {
                Err(Error::in_file(output.name(), &limit_message))
            } else {
                Ok(())
            }
        })?;
        let markup = if max_count == 1 { trees[0].1.to_svg() } else { Tree::render_page(&trees) };
        output.write(|output| output.write_all(markup.as_bytes()))?;
        session.print_note(&format!("Wrote {}.", output.name()));
        Ok(())
    }
}
