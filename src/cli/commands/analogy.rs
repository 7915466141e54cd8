use crate::Result;
use crate::cli::args::parsers::parse_variant;
use crate::cli::args::space::SpaceOptions;
use crate::cli::output::json::write_json_line;
use crate::cli::output::session::Session;
use crate::geometry::{Analogy, AnalogyOptions};

/// Solve the analogy "A is to B as C is to ?"
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  polysem analogy man woman king
  polysem analogy paris france tokyo --method 3cosmul --model corpus.psv")]
pub struct Args {
    /// First word of the example pair
    a: String,
    /// Second word of the example pair
    b: String,
    /// First word of the pair to complete
    c: String,
    /// Scoring function: 3cosadd is cos(x, B − A + C), and 3cosmul is cos(x, B) cos(x, C) / cos(x,
    /// A)
    #[arg(long, value_parser = parse_variant::<Analogy>(), default_value_t)]
    method: Analogy,
    /// Allow A, B and C as answers
    #[arg(long)]
    keep_given: bool,
    /// Number of answers to print
    #[arg(long, value_name = "N", default_value_t = AnalogyOptions::default().top)]
    top: usize,
    /// Print a line of JSON for each answer
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    space: SpaceOptions,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let space = self.space.open(session)?;
        let options =
            AnalogyOptions { method: self.method, keep_given: self.keep_given, top: self.top };
        let answers = space.solve_analogy([&self.a, &self.b, &self.c], &options)?;
        if answers.is_empty() && self.top > 0 {
            session.print_note("No candidate answers remain.");
        }
        session.print(|output| {
            for answer in &answers {
                if self.json {
                    write_json_line(output, answer)?;
                } else {
                    writeln!(output, "{:.3}  {}", answer.score, answer.word)?;
                }
            }
            Ok(())
        })
    }
}
