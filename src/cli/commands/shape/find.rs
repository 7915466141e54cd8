//! `shape --find`: the pairs that complete a parallelogram.

use std::num::NonZeroUsize;

use super::{Args, Norm};
use crate::cli::output::json::write_json_line;
use crate::cli::output::session::Session;
use crate::geometry::{CornerOrder, PairSearch, Shape, ShapeOptions, WordPair};
use crate::subspace::find_pairs_in_sense;
use crate::{Error, Result};

#[derive(clap::Args)]
#[command(next_help_heading = "Parallelogram search")]
pub struct SearchOptions {
    /// Search the vocabulary for pairs that form a parallelogram with A and B
    #[arg(long, num_args = 2, value_names = ["A", "B"], action = clap::ArgAction::Set)]
    pub find: Vec<String>,
    /// Number of pairs to print
    #[arg(long, value_name = "N", default_value_t = PairSearch::default().limit, requires = "find")]
    top: usize,
    /// Number of nearest neighbours of A, and of B, to pair with every other word
    #[arg(long, value_name = "N", default_value_t = PairSearch::default().candidates, requires = "find")]
    candidates: NonZeroUsize,
    /// Restrict the candidates to those closest to the subspace of sense N of A, numbered as in
    /// `polysem senses A`
    #[arg(long, value_name = "N", requires = "find")]
    sense: Option<NonZeroUsize>,
}

pub fn run(args: &Args, session: &Session) -> Result<()> {
    let SearchOptions { find, top, candidates, sense } = &args.search;
    let progress = &session.progress;
    let (space, model) = args.space.open_with_model(session)?;
    let query_pair = [space.word(&find[0])?, space.word(&find[1])?];
    let search =
        PairSearch { limit: *top, candidates: *candidates, unit: args.norm != Some(Norm::Given) };
    let pairs = match (sense, &model) {
        (None, _) => space.find_pairs(query_pair, &search, |_| true, progress)?,
        (Some(sense), Some(model)) => {
            find_pairs_in_sense(&space, model, query_pair, *sense, &search, progress)?
        }
        (Some(_), None) => {
            return Err(Error::invalid(
                "--sense requires a count model, but --model is a vector file",
            ));
        }
    };
    if *top == 0 {
        return Ok(());
    }
    let best_pair = pairs.first().ok_or_else(|| {
        Error::empty("the search requires at least 2 other words with nonzero vectors")
    })?;
    let corners = space.words().pick(&[query_pair, best_pair.indices].concat());
    let options = ShapeOptions { order: Some(CornerOrder::Given), unit: search.unit };
    let measurement = space.measure_shape(&Shape::Parallelogram, &corners, &options, progress)?;
    args.write_results(&measurement, session, |output| {
        if args.json {
            return pairs.iter().try_for_each(|pair| write_json_line(output, pair));
        }
        writeln!(output, "corrected  normalized  pair")?;
        for WordPair { words, normalized, corrected, .. } in &pairs {
            writeln!(output, "{corrected:9.3}{normalized:12.3}  {}", words.join(" : "))?;
        }
        Ok(())
    })
}
