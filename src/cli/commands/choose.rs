use std::io;
use std::path::PathBuf;

use crate::cli::args::parsers::parse_variant;
use crate::cli::args::space::SpaceOptions;
use crate::cli::output::json::write_json_line;
use crate::cli::output::session::Session;
use crate::io::{Destination, Output};
use crate::tasks::{Choice, ChoiceMethod, ChoiceSummary};
use crate::{Error, Result};

/// Choose the option that is most related to a target word
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  polysem choose gull sea pond waterfall field
  polysem choose blackboard school factory store -m corpus.psv -o choice.svg")]
pub struct Args {
    /// Target word
    target: String,
    /// Option words, at least 2
    #[arg(required = true, num_args = 2..)]
    options: Vec<String>,
    /// Scoring method that selects the answer; the scores of all methods are printed
    #[arg(long, value_parser = parse_variant::<ChoiceMethod>(), default_value_t)]
    method: ChoiceMethod,
    /// Write an SVG plot of the words before and after projection
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    space: SpaceOptions,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let plot_file = self.output.as_ref().map(Destination::from);
        if let Some(plot_file) = &plot_file {
            self.space.file.check_output(plot_file, &[])?;
            if plot_file.extension().as_deref() != Some("svg") {
                return Err(Error::in_file(
                    plot_file.name(),
                    "the plot file must have the extension .svg",
                ));
            }
        }
        let space = self.space.open(session)?;
        let options = Vec::from_iter(self.options.iter().map(String::as_str));
        let choice = Choice::from_words(&space, &self.target, &options)?;
        if let Some(plot_file) = plot_file {
            let svg = choice.to_svg(self.method)?;
            plot_file.write(|output| writeln!(output, "{svg}"))?;
        }
        let summary = choice.summarize(self.method);
        session.print(|output| {
            if self.json {
                write_json_line(output, &summary)
            } else {
                print_table(output, &summary)
            }
        })
    }
}

fn print_table(output: &mut Output, summary: &ChoiceSummary) -> io::Result<()> {
    let choice = summary.choice.as_deref().unwrap_or("No choice: all the options score alike.");
    writeln!(output, "{choice}\n")?;
    for method in ChoiceMethod::ALL {
        write!(output, "{method:>11}")?;
    }
    writeln!(output)?;
    for option in &summary.options {
        for &method in ChoiceMethod::ALL {
            write!(output, "{:11.3}", option.score(method))?;
        }
        writeln!(output, "  {}", option.word)?;
    }
    Ok(())
}
