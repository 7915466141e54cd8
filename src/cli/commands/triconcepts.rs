use std::path::PathBuf;

use super::concepts::{MAX_TERMINAL_CONCEPTS, print_stream};
use crate::cli::output::session::Session;
use crate::concepts::{TriContext, TriMiner};
use crate::{Error, Result, Tensor};

/// List or count triadic concepts: maximal sets of subjects, verbs and objects that all co-occur
#[derive(clap::Args)]
#[command(after_help = "Example:\n  polysem triconcepts triples.pst --min-size 2,2,2")]
pub struct Args {
    /// A stored tensor, a table of triples or a FROSTT .tns file
    tensor: PathBuf,
    /// Minimum numbers of subjects, verbs and objects in a concept
    #[arg(long, value_name = "S,V,O", value_delimiter = ',', default_value = "0,0,0")]
    min_size: Vec<usize>,
    /// Print only the number of concepts
    #[arg(long)]
    count: bool,
    /// Print a line of JSON for each concept
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let size_count = self.min_size.len();
        let min_sizes = <[usize; 3]>::try_from(self.min_size).map_err(|_| {
            Error::invalid(format!(
                "--min-size requires three numbers, such as 2,2,2, got {size_count}"
            ))
        })?;
        session.cancel_on_closed_pipe();
        let source = session.configure_source(&self.tensor);
        let tensor = Tensor::read(std::slice::from_ref(&source), &session.progress)?;
        let triples = tensor.to_triples().map_err(|error| Error::in_file(source.name(), error))?;
        let axes = [0, 1, 2].map(|mode| &tensor.axes()[mode]);
        let context = TriContext::new(axes.map(|axis| axis.words().clone()), triples)?;
        let mut miner = TriMiner::new(&context).min_sizes(min_sizes).progress(&session.progress);
        if self.count {
            let count = miner.count()?;
            return session.print(|output| writeln!(output, "{count}"));
        }
        if session.is_terminal() {
            if miner.count_up_to(MAX_TERMINAL_CONCEPTS + 1)? > MAX_TERMINAL_CONCEPTS {
                return Err(Error::invalid(format!(
                    "there are over {MAX_TERMINAL_CONCEPTS} concepts: too many for a terminal\n  \
                     --min-size 2,2,2 filters them, and `> FILE` writes them all"
                )));
            }
            // A progress bar would be drawn between the concepts.
            miner = miner.progress(&session.progress.to_silent());
        }
        let keys = self.json.then(|| axes.map(|axis| axis.name()));
        print_stream(session, |output| miner.write(keys, output))
    }
}
