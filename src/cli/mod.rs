//! The command line: flags, calls to the library, and printing.

#![allow(
    missing_docs,
    missing_debug_implementations,
    clippy::missing_errors_doc,
    reason = "only the hidden module `embed` exports more than `run`"
)]

mod args;
mod commands;
#[doc(hidden)]
pub mod embed;
mod output;

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::{Error, Result};
use args::input::InputOptions;
use commands::Command;
use output::session::Session;

/// Finds formal concepts, word senses and asymmetric similarity in word co-occurrence.
#[derive(Parser)]
#[command(name = "polysem", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Number of threads, from 1 to 1024; only the result of `dcs train` depends on it [default:
    /// all]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=i64::from(embed::MAX_THREADS)))]
    threads: Option<u16>,
    #[command(flatten)]
    input: InputOptions,
}

const EXAMPLES: &str = "\
Examples:
  polysem senses bass
  polysem count corpus.txt -o corpus.psm
  polysem similarity japan china --model corpus.psm";

/// Runs the command line, whose first argument is the program's name, and returns its exit code:
/// 0 on success or a closed pipe, and 2 on any error.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let (cli, command_path) = match parse_arguments(arguments.into_iter().map(Into::into).collect())
    {
        Ok(parsed) => parsed,
        Err(message) => {
            let _ = message.print();
            return if message.use_stderr() { 2 } else { 0 };
        }
    };
    let session = Session::new(cli.input.clone(), command_path);
    let code = match cli.execute(&session) {
        // Only a closed pipe cancels a command.
        Ok(()) | Err(Error::Cancelled) => 0,
        Err(error) if error.is_closed_pipe() => 0,
        Err(error) => {
            session.print_error(&error);
            2
        }
    };
    session.clear_progress();
    code
}

/// Returns the parsed command, and the names of its nested subcommands.
fn parse_arguments(arguments: Vec<OsString>) -> Result<(Cli, Vec<String>), clap::Error> {
    let matches = Cli::command().try_get_matches_from(arguments)?;
    let subcommands = std::iter::successors(matches.subcommand(), |(_, inner)| inner.subcommand());
    let command_path = subcommands.map(|(name, _)| name.to_owned()).collect();
    Ok((Cli::from_arg_matches(&matches)?, command_path))
}

impl Cli {
    fn execute(self, session: &Session) -> Result<()> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from));
        pool.build().map_err(Error::invalid)?.install(|| self.command.run(session))
    }
}
