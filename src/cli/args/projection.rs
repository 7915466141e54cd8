//! The flags that project a word space, or restrict its candidate words.

use std::path::{Path, PathBuf};

use crate::cli::output::session::Session;
use crate::geometry::CandidateFilter;
use crate::io::Labels;
use crate::subspace::{Lens, LensTerms};
use crate::{Error, Model, Progress, Result, WordSpace};

#[derive(clap::Args)]
pub struct ProjectionFlags {
    /// Project onto the span of these terms: words, senses such as apple#2, or concepts such as
    /// venus+mars
    #[arg(long, value_name = "A,B,..", value_delimiter = ',', help_heading = "Context")]
    within: Vec<String>,
    /// Project onto the orthogonal complement of the span of these terms
    #[arg(long, value_name = "A,B,..", value_delimiter = ',', help_heading = "Context")]
    without: Vec<String>,
    /// Model that defines the senses and concepts in --within and --without [default: --model]
    #[arg(long, value_name = "FILE", help_heading = "Context")]
    senses: Option<PathBuf>,
}

impl ProjectionFlags {
    pub fn to_terms(&self) -> LensTerms {
        LensTerms {
            within: remove_blank_terms(&self.within),
            without: remove_blank_terms(&self.without),
        }
    }

    pub fn has_sense_model(&self) -> bool {
        self.senses.is_some()
    }

    pub fn build_projection(
        &self,
        space: &WordSpace,
        model: Option<&Model>,
        progress: &Progress,
    ) -> Result<Lens> {
        let sense_model = self.senses.as_ref().map(Model::open).transpose()?;
        self.to_terms().build_lens(space, sense_model.as_ref().or(model), progress)
    }
}

fn remove_blank_terms(terms: &[String]) -> Vec<String> {
    terms.iter().filter(|term| !term.trim().is_empty()).cloned().collect()
}

#[derive(clap::Args)]
pub struct CandidateOptions {
    /// Restrict the candidates to these words: a word list file, or a,b,c
    #[arg(long, value_name = "WORDS")]
    among: Option<String>,
    /// Exclude these words from the candidates: a word list file, or a,b,c
    #[arg(long, value_name = "WORDS")]
    except: Option<String>,
    /// Restrict the candidates to words with this prefix
    #[arg(long, value_name = "TEXT")]
    prefix: Option<String>,
}

impl CandidateOptions {
    /// Reads the word lists, and reports how many words of `--among` are in `vocabulary`.
    pub fn read(&self, vocabulary: &Labels, session: &Session) -> Result<CandidateFilter> {
        let mut filter = CandidateFilter { prefix: self.prefix.clone(), ..Default::default() };
        if let Some(argument) = &self.among {
            let words = read_word_argument(argument, vocabulary, session)?;
            let known_count = words.iter().filter_map(|word| vocabulary.find(word)).count();
            if known_count < words.len() {
                session.print_note(&format!(
                    "{known_count} of the {} listed words have a vector.",
                    words.len()
                ));
            }
            filter.among = Some(words.iter().map(str::to_owned).collect());
        }
        if let Some(argument) = &self.except {
            let words = read_word_argument(argument, vocabulary, session)?;
            filter.except = words.iter().map(str::to_owned).collect();
        }
        Ok(filter)
    }
}

/// Reads an argument that is either words separated by commas or the name of a file of words.
fn read_word_argument(argument: &str, vocabulary: &Labels, session: &Session) -> Result<Labels> {
    let items: Labels =
        argument.split(',').map(str::trim).filter(|item| !item.is_empty()).collect();
    let are_words = argument != "-"
        && !items.is_empty()
        && items.iter().all(|item| vocabulary.find(item).is_some());
    let is_file = Path::new(argument).is_file();
    if are_words && is_file {
        return Err(Error::invalid(format!(
            "{argument:?} is both a word list and a file; write ./{argument} for the file, or \
             {argument}, with a final comma for the words"
        )));
    }
    if !is_file && (are_words || argument.contains(',')) {
        return Ok(items);
    }
    Labels::read_words(session.configure_source(argument), &session.progress)
}
