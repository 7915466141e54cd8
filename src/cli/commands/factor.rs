use std::io;
use std::path::PathBuf;

use crate::cli::args::parsers::parse_variant;
use crate::cli::output::json::write_json_line;
use crate::cli::output::session::Session;
use crate::io::{Destination, Output};
use crate::tensor::{
    DecompositionFit, FactorMethod, FactorOptions, TensorDecomposition, TensorWeight,
};
use crate::{Result, Tensor};

/// Decompose a tensor, and print each component's top words and the fit
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  polysem factor triples.pst --rank 50
  polysem factor triples.pst --method tucker --rank 4,3,6 -o factors.json")]
pub struct Args {
    /// A stored tensor, a table of triples, CoNLL-U or a FROSTT .tns file
    tensor: PathBuf,
    /// Number of components, from 1 to 2048; Tucker also accepts one rank per mode, such as 4,3,6
    #[arg(long, value_name = "R", value_delimiter = ',', required = true)]
    rank: Vec<usize>,
    /// Non-negative CP with a Poisson likelihood, or Tucker by higher-order SVD
    #[arg(long, value_parser = parse_variant::<FactorMethod>(), default_value_t)]
    method: FactorMethod,
    /// Weighting applied before the decomposition [default: count for cp, log for tucker]
    #[arg(long, value_parser = parse_variant::<TensorWeight>())]
    weight: Option<TensorWeight>,
    /// Number of words to print per component and mode
    #[arg(long, value_name = "N", default_value_t = FactorOptions::default().top)]
    top: usize,
    /// Maximum number of CP iterations per start, at least 1
    #[arg(long, value_name = "N", default_value_t = FactorOptions::default().iterations)]
    iterations: usize,
    /// Number of random CP initialisations, of which the best fit is kept [default: 1, or up to 64
    /// for a small tensor]
    #[arg(long, value_name = "N")]
    starts: Option<usize>,
    /// Random seed for the initialisation
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Write the full decomposition to this JSON file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let progress = &session.progress;
        let sources = [session.configure_source(&self.tensor)];
        let destination = self.output.as_ref().map(Destination::from);
        if let Some(destination) = &destination {
            destination.check_text(&sources)?;
            destination.check_extension(&["json"])?;
        }
        let tensor = Tensor::read(&sources, progress)?;
        let decomposition = tensor.factor(&self.to_options(), progress)?;
        if let Some(destination) = destination {
            destination.write(|output| write_json_line(output, &decomposition.with_factors()))?;
        }
        session.print(|output| {
            if self.json {
                write_json_line(output, &decomposition)
            } else {
                print_decomposition(output, &decomposition)
            }
        })
    }

    fn to_options(&self) -> FactorOptions {
        let Self { method, weight, top, iterations, starts, seed, .. } = *self;
        let rank = self.rank.clone();
        FactorOptions { method, rank, weight, top, iterations, starts, seed, ..Default::default() }
    }
}

fn print_decomposition(output: &mut Output, decomposition: &TensorDecomposition) -> io::Result<()> {
    for (number, component) in (1..).zip(&decomposition.components) {
        let mut prefix = format!("{number:3}. {:5.1}%", 100.0 * component.share);
        for (axis, words) in decomposition.axes.iter().zip(&component.words) {
            let signed_words = words.iter().map(|&(word, value)| {
                format!("{}{}", if value < 0.0 { "−" } else { "" }, &axis.words()[word])
            });
            let words = Vec::from_iter(signed_words).join(", ");
            writeln!(output, "{:13}{:9}{words}", std::mem::take(&mut prefix), axis.name())?;
        }
    }
    let percent = 100.0 * decomposition.fit.explained();
    match &decomposition.fit {
        DecompositionFit::Cp { rank, log_likelihood, .. } => writeln!(
            output,
            "Rank {rank} explains {percent:.2}% of the deviance; the log-likelihood is {log_likelihood:.2}."
        ),
        DecompositionFit::Tucker { rank, .. } => {
            let ranks = Vec::from_iter(rank.iter().map(usize::to_string)).join(",");
            writeln!(output, "Rank [{ranks}] explains {percent:.2}% of the sum of squares.")
        }
    }
}
