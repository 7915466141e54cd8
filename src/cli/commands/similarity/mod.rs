mod options;
mod output;

use std::path::PathBuf;

use options::ComparerOptions;

use crate::cli::args::parsers::parse_variant;
use crate::cli::args::space::SpaceOptions;
use crate::cli::output::message::format_no_concept;
use crate::cli::output::session::Session;
use crate::geometry::VectorSource;
use crate::io::Labels;
use crate::subspace::{AssociationModel, Fitted, MissingScoreReasons, PairScores, WordPairs};
use crate::{Comparer, Error, Measure, Model, Result};

/// The maximum number of words that a note lists.
const MAX_LISTED_WORDS: usize = 5;

/// Score the asymmetric similarity of two words in both directions
#[derive(clap::Args)]
#[command(after_help = "\
The forward score has A as the cue, and the backward score has B as the cue.

Examples:
  polysem similarity trout fish
  polysem similarity mercury zinc --without venus,planet --model corpus.psm
  polysem similarity --pairs pairs.csv --measure trace --model corpus.psm")]
pub struct Args {
    /// First word
    #[arg(required_unless_present = "pairs", requires = "b")]
    a: Option<String>,
    /// Second word
    b: Option<String>,
    /// Score the pairs in the first two columns of a table, and print TSV
    #[arg(long, value_name = "FILE", conflicts_with = "a")]
    pairs: Option<PathBuf>,
    /// Similarity measure; may be repeated [default: all]
    #[arg(long, value_name = "NAME", value_parser = parse_variant::<Measure>())]
    measure: Vec<Measure>,
    /// Association model from `polysem fit` [default: word frequency as salience]
    #[arg(long, value_name = "FILE")]
    fitted: Option<PathBuf>,
    /// Print a line of JSON for each pair and measure
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    comparer: ComparerOptions,
    #[command(flatten)]
    space: SpaceOptions,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let fitted = self.fitted.as_ref().map(AssociationModel::open).transpose()?;
        if let Some(AssociationModel::Metric(metric)) = &fitted {
            self.require_only_measure(Measure::Metric, "a fitted metric")?;
            if !self.comparer.projection.to_terms().is_empty() {
                return Err(Error::invalid(
                    "--within and --without cannot be used with a fitted metric",
                ));
            }
            let pairs = self.read_pairs(metric.mapped_space().words(), session)?;
            return self.print(&metric.compare_pairs(&pairs), session);
        }
        match self.space.open_source(session)? {
            VectorSource::Model(model)
                if self.space.uses_default_vectors()
                    && !self.comparer.projection.has_sense_model() =>
            {
                self.compare(&model, fitted.as_ref().and_then(AssociationModel::salience), session)
            }
            source => {
                self.require_only_measure(Measure::Cosine, "a word space")?;
                if fitted.is_some() {
                    return Err(Error::invalid(
                        "--fitted cannot be used with a word space, whose only measure is cosine",
                    ));
                }
                let (space, model) = self.space.build_space(source, session)?;
                let projection = self.comparer.projection.build_projection(
                    &space,
                    model.as_ref(),
                    &session.progress,
                )?;
                let pairs = self.read_pairs(space.words(), session)?;
                self.print(&projection.compare_pairs(&space, &pairs, &session.progress), session)
            }
        }
    }

    fn require_only_measure(&self, measure: Measure, input_kind: &str) -> Result<()> {
        match self.measure.iter().find(|&&other| other != measure) {
            Some(other) => Err(Error::invalid(format!(
                "--measure must be {measure} for {input_kind}, got {other}"
            ))),
            None => Ok(()),
        }
    }

    fn compare(&self, model: &Model, fitted: Option<&Fitted>, session: &Session) -> Result<()> {
        let progress = &session.progress;
        let pairs = self.read_pairs(model.words(), session)?;
        let options = self.comparer.to_options();
        let comparer = Comparer::with_progress(model, &options, progress)?;
        let scores = comparer.compare_pairs(&pairs, &self.measure, fitted, progress)?;
        report_missing_scores(&comparer.explain_missing_scores(&scores, fitted), session);
        self.print(&scores, session)?;
        if self.pairs.is_none() && !self.json && self.measure.is_empty() {
            // A comparer that uses senses has already reported a missing index.
            let progress = if options.uses_senses() { &progress.to_silent() } else { progress };
            let words = pairs.as_slice()[0].each_ref().map(String::as_str);
            let shared = output::format_shared_senses(model, words, progress)?;
            session.print(|output| write!(output, "\n{shared}"))?;
        }
        Ok(())
    }

    fn print(&self, scores: &PairScores, session: &Session) -> Result<()> {
        session.print(|output| match self.pairs {
            _ if self.json => output::write_json(output, scores),
            Some(_) => output::write_table(output, scores),
            None => output::write_pair(output, scores),
        })
    }

    fn read_pairs(&self, vocabulary: &Labels, session: &Session) -> Result<WordPairs> {
        let Some(file) = &self.pairs else {
            let a = vocabulary.require("word", self.a.as_deref().unwrap_or_default())?;
            let b = vocabulary.require("word", self.b.as_deref().unwrap_or_default())?;
            return Ok(WordPairs::from_iter([[&vocabulary[a], &vocabulary[b]]]));
        };
        let pairs = WordPairs::read(session.configure_source(file), &session.progress)?;
        let unknown_words = pairs.find_unknown_words(vocabulary);
        if !unknown_words.is_empty() {
            session.print_note(&format!("Not in the model: {}.", format_word_list(&unknown_words)));
        }
        Ok(pairs)
    }
}

/// Quotes the first few `words`, and counts the rest.
fn format_word_list(words: &[impl AsRef<str>]) -> String {
    let quoted = Vec::from_iter(
        words.iter().take(MAX_LISTED_WORDS).map(|word| format!("{:?}", word.as_ref())),
    );
    match words.len().saturating_sub(MAX_LISTED_WORDS) {
        0 => quoted.join(", "),
        rest_count => format!("{} and {rest_count} more", quoted.join(", ")),
    }
}

fn report_missing_scores(reasons: &MissingScoreReasons, session: &Session) {
    if reasons.lacks_word_columns {
        session.print_note(
            "Conditional probability is undefined: the columns of a mode unfolding are not words.",
        );
    }
    for word in &reasons.words_without_concepts {
        session.print_note(&format_no_concept(word));
    }
    if !reasons.non_responses.is_empty() {
        session.print_note(&format!(
            "No association score for targets outside the response set of the fitted measure: \
             {}. `fit --responses FILE` adds words.",
            format_word_list(&reasons.non_responses)
        ));
    }
}
