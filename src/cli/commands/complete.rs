use crate::Result;
use crate::cli::args::model::ModelOption;
use crate::cli::args::parsers::parse_variant;
use crate::cli::args::ranking::RankingOptions;
use crate::cli::output::session::Session;
use crate::senses::{CompletionMethod, CompletionOptions, Space};

/// Complete a category from seed words
#[derive(clap::Args)]
#[command(after_help = "\
The method fuzzy ranks words by cosine similarity to the seeds' fuzzy intent (their minimum PPMI \
in each context) plus their centroid. The method intent uses only the intent, and cosine only the \
centroid. The method closure lists the extent of the seeds' formal concept.

Examples:
  polysem complete bass trout
  polysem complete mercury venus --top 20 --model corpus.psm")]
pub struct Args {
    /// Seed words of one category
    #[arg(required = true)]
    words: Vec<String>,
    #[command(flatten)]
    model: ModelOption,
    /// Ranking method
    #[arg(long, value_parser = parse_variant::<CompletionMethod>(), default_value_t)]
    method: CompletionMethod,
    #[command(flatten)]
    ranking: RankingOptions,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let model = self.model.open(session)?;
        let seeds: Vec<&str> = self.words.iter().map(String::as_str).collect();
        let options = CompletionOptions { method: self.method, top: self.ranking.top };
        let ranking = Space::new(&model)?.complete(&seeds, options)?;
        if ranking.is_empty() && self.ranking.top > 0 {
            session.print_note("No other word has the contexts that the seed words share.");
        }
        self.ranking.print(&ranking, session)
    }
}
