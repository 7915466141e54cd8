use crate::Result;
use crate::cli::args::projection::{CandidateOptions, ProjectionFlags};
use crate::cli::args::space::SpaceOptions;
use crate::cli::output::json::write_json_line;
use crate::cli::output::session::Session;
use crate::subspace::NeighbourOptions;

/// List the nearest neighbours of words by cosine similarity
#[derive(clap::Args)]
#[command(
    alias = "neighbors",
    after_help = "\
Examples:
  polysem neighbours river
  polysem neighbours mercury apple --top 20 --model corpus.psm
  polysem neighbours Paris --model GoogleNews.bin.gz --vocab 200000
  polysem neighbours mercury --without venus,jupiter,planet --model corpus.psm
  polysem neighbours apple --within apple#2 --model corpus.psm
  polysem neighbours 雨 --among onomatopoeia.txt --model japanese.vec"
)]
pub struct Args {
    /// Query words, each searched separately
    #[arg(required = true)]
    words: Vec<String>,
    /// Print a line of JSON for each neighbour
    #[arg(long)]
    json: bool,
    /// Number of neighbours per query word
    #[arg(long, value_name = "N", default_value_t = NeighbourOptions::default().top)]
    top: usize,
    #[command(flatten)]
    candidates: CandidateOptions,
    /// Apply --within to the candidates as well as the query
    #[arg(long, requires = "within", help_heading = "Context")]
    project_all: bool,
    #[command(flatten)]
    projection: ProjectionFlags,
    #[command(flatten)]
    space: SpaceOptions,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let (space, model) = self.space.open_with_model(session)?;
        let projection =
            self.projection.build_projection(&space, model.as_ref(), &session.progress)?;
        let options = NeighbourOptions {
            top: self.top,
            project_all: self.project_all,
            candidates: self.candidates.read(space.words(), session)?,
        };
        let words = Vec::from_iter(self.words.iter().map(String::as_str));
        let lists = projection.find_neighbours(&space, &words, &options)?;
        if self.top > 0 && lists.iter().any(|list| list.neighbours.is_empty()) {
            session.print_note("No candidate neighbours remain.");
        }
        session.print(|output| {
            for (index, list) in lists.iter().enumerate() {
                if lists.len() > 1 && !self.json {
                    writeln!(output, "{}{}", if index > 0 { "\n" } else { "" }, list.query)?;
                }
                for record in list.records() {
                    if self.json {
                        write_json_line(output, &record)?;
                    } else {
                        writeln!(output, "{:.3}  {}", record.score, record.word)?;
                    }
                }
            }
            Ok(())
        })
    }
}
