use std::io;
use std::path::PathBuf;

use super::{open_model, read_tree_argument};
use crate::Result;
use crate::cli::output::json::write_json_line;
use crate::cli::output::session::Session;
use crate::dcs::{AlignedClaim, Inference, entail};
use crate::io::Output;

/// The maximum width to which a column is padded. Longer values are not truncated.
const MAX_COLUMN_WIDTH: usize = 80;

/// Classify whether a premise entails a hypothesis, and print their alignment
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  polysem dcs entail 'sell(SUBJ: man, COMP: drug(COMP of ban))' 'man sell drug'
  polysem dcs entail premise.conllu 'no man sell drug' --model trees.psm")]
pub struct Args {
    /// Premise: a tree in DCS notation, or a .conllu file of one sentence
    premise: String,
    /// Hypothesis, in either form
    hypothesis: String,
    /// Model from `polysem dcs train`, which allows similar words to be aligned
    #[arg(long, short, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let premise = read_tree_argument(&self.premise, session)?;
        let hypothesis = read_tree_argument(&self.hypothesis, session)?;
        let model = self.model.map(|path| open_model(&path, session)).transpose()?;
        let inference = entail(&premise, &hypothesis, model.as_ref())?;
        session.print(|output| {
            if self.json {
                write_json_line(output, &inference)
            } else {
                write_inference(output, &inference)
            }
        })
    }
}

fn write_inference(output: &mut Output, inference: &Inference) -> io::Result<()> {
    let Inference { verdict, entailment, contradiction, alignment, .. } = inference;
    if inference.proved {
        writeln!(output, "{verdict}, proved")?;
    } else {
        writeln!(
            output,
            "{verdict} (entailment {entailment:.2}, contradiction {contradiction:.2})"
        )?;
    }
    let mut rows =
        vec![["claim", "support", "grounds", "word cost", "edge cost"].map(str::to_owned)];
    rows.extend(alignment.iter().map(format_row));
    let [claim_width, support_width] = [0, 1].map(|column| {
        let widths = rows.iter().map(|row| row[column].chars().count());
        widths.max().unwrap_or(0).min(MAX_COLUMN_WIDTH)
    });
    for [claim, support, match_kind, word_cost, edge_cost] in &rows {
        writeln!(
            output,
            "  {claim:claim_width$}  {support:support_width$}  {match_kind:8}  {word_cost:>9}  {edge_cost:>9}"
        )?;
    }
    Ok(())
}

fn format_row(aligned: &AlignedClaim) -> [String; 5] {
    [
        aligned.claim.clone(),
        aligned.support.clone().unwrap_or("-".to_owned()),
        aligned.match_kind.to_string(),
        format!("{:.2}", aligned.word_cost),
        format!("{:.2}", aligned.edge_cost),
    ]
}
