use std::num::NonZeroUsize;
use std::path::PathBuf;

use strum::{Display, EnumString, VariantNames};

use crate::cli::args::parsers::parse_variant;
use crate::cli::args::storage::{StorageOptions, resolve_stored_destination};
use crate::cli::output::session::Session;
use crate::corpus::{
    CorpusFormat, CorpusReadOptions, MecabDictionary, MergeOptions, Phrases, VocabularyFiles,
    VocabularyOptions,
};
use crate::io::Destination;
use crate::matrix::{Boundary, Contexts, CooccurrenceOptions, Decay, Tokens, Window, WordUnit};
use crate::{CountOptions, Result, Source};

/// Count word-context co-occurrences in a corpus, and save the model
#[derive(clap::Args)]
#[command(after_help = "\
The model (corpus.psm) stores only counts. The text is stored next to it in an occurrence index \
(corpus.psi) that only its owner can read.
By default a window never crosses a line break, except in a hard-wrapped book.

Examples:
  polysem count corpus.txt.zst -o corpus.psm
  polysem count books/ --stop-at sentence --window 10 --vocab 50000 -o books.psm
  polysem count parsed.conllu --lemmas --contexts dependencies -o syntax.psm")]
pub struct Args {
    /// Files or directories of text, markup, subtitles, JSON Lines, CoNLL-U or vertical text,
    /// optionally compressed; - is standard input
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Output model file (.psm)
    #[arg(long, short, value_name = "MODEL")]
    output: PathBuf,
    #[command(flatten)]
    storage: StorageOptions,
    #[command(flatten)]
    reading: CorpusInputOptions,
    #[command(flatten)]
    contexts: ContextOptions,
    #[command(flatten)]
    words: WordOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Corpus input")]
struct CorpusInputOptions {
    /// Corpus format [default: detected from each file's name or contents]
    #[arg(long, value_name = "FORMAT", value_parser = parse_variant::<CorpusFormat>())]
    from: Option<CorpusFormat>,
    /// Tokeniser: words splits at Unicode word boundaries and lower-cases, whitespace splits
    /// only at white space, and words-v1 is the previous version of words
    #[arg(long, value_parser = parse_variant::<Tokens>(), default_value_t)]
    tokens: Tokens,
    /// JSON Lines field that contains the text
    #[arg(long, value_name = "NAME", default_value_t = CorpusReadOptions::default().field)]
    field: String,
    /// Column names of a vertical file in order, such as word,tag,lemma [default: detected]
    #[arg(long, value_name = "NAMES")]
    columns: Option<String>,
    /// Count each token as its form, its lemma, or its lemma and part of speech (run/VERB); lemmas
    /// come from CoNLL-U, a vertical file or --dictionary [default: form, or lemma with --dictionary]
    #[arg(long, value_parser = parse_variant::<WordUnit>())]
    unit: Option<WordUnit>,
    /// Same as --unit lemma
    #[arg(long)]
    lemmas: bool,
    /// Analyze Japanese with the MeCab source dictionary in this directory, such as
    /// /usr/share/mecab/dic/ipadic
    #[arg(long, value_name = "DIR")]
    dictionary: Option<PathBuf>,
    /// Skip malformed records and sentences with a warning
    #[arg(long)]
    skip_bad: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Contexts")]
struct ContextOptions {
    /// Context type; a document is the text between two --stop-at boundaries
    #[arg(long, value_parser = parse_variant::<Contexts>(), default_value_t)]
    contexts: Contexts,
    /// Window size in tokens per side: N, or LEFT,RIGHT, or `line` for all tokens up to the
    /// boundary
    #[arg(long, value_name = "SIZE", default_value_t)]
    window: Window,
    /// Side of the window to count
    #[arg(long, value_parser = parse_variant::<Side>(), default_value_t = Side::Both)]
    side: Side,
    /// Distance weighting: harmonic as in GloVe, or linear as in word2vec
    #[arg(long, value_parser = parse_variant::<Decay>(), default_value_t)]
    decay: Decay,
    /// Boundaries that a window never crosses; combine them as in `sentence,line` [default: line]
    #[arg(long, value_name = "BOUNDARY", value_parser = parse_variant::<Boundary>(), value_delimiter = ',')]
    stop_at: Vec<Boundary>,
}

#[derive(Clone, Copy, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
enum Side {
    Left,
    Right,
    Both,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Vocabulary")]
struct WordOptions {
    /// Vocabulary size: keep the N most frequent words
    #[arg(long, value_name = "N", default_value_t = VocabularyOptions::default().max_size)]
    vocab: NonZeroUsize,
    /// Minimum frequency of a vocabulary word
    #[arg(long, value_name = "N", default_value_t = VocabularyOptions::default().min_word_count)]
    min_word_count: u64,
    /// Use the fixed vocabulary of this word list or model, so that shards can be merged
    #[arg(long, value_name = "FILE", conflicts_with_all = ["vocab", "min_word_count"])]
    vocab_file: Option<PathBuf>,
    /// Exclude the words of this list from the vocabulary
    #[arg(long, value_name = "FILE")]
    stop_words: Vec<PathBuf>,
    /// Add the words of this list, test set or directory to the vocabulary, regardless of frequency
    #[arg(long, value_name = "FILE")]
    include: Vec<PathBuf>,
    /// Count each phrase of this list or model as one word; `auto` learns them from the corpus
    #[arg(long, value_name = "FILE|auto")]
    phrases: Option<PathBuf>,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let words = &self.words;
        let sources = session.configure_sources(&self.files);
        let lists = words
            .vocab_file
            .iter()
            .chain(&words.stop_words)
            .chain(&words.include)
            .chain(words.get_phrase_file());
        let inputs = Source::expand_directories(
            &[sources.clone(), lists.map(Source::from).collect()].concat(),
        )?;
        let destination = resolve_stored_destination(&inputs, &self.output, "psm")?;
        let options = self.read_options(&destination, session)?;
        if options.keeps_text() {
            destination.check_index(&inputs)?;
        }
        session.save_model(&crate::count(&sources, &options, &session.progress)?, &destination)
    }

    /// Converts the flags to options, and reads the word lists.
    fn read_options(self, destination: &Destination, session: &Session) -> Result<CountOptions> {
        let Self { storage, reading, contexts, words, .. } = self;
        let MergeOptions { min_count, keep_text, memory } =
            storage.to_merge_options(destination)?;
        let CorpusInputOptions { from, tokens, field, columns, unit, lemmas, dictionary, skip_bad } =
            reading;
        let ContextOptions { contexts, window, side, decay, stop_at } = contexts;
        let window = match side {
            Side::Left => Window { right: 0, ..window },
            Side::Right => Window { left: 0, ..window },
            Side::Both => window,
        };
        Ok(CountOptions {
            rules: CooccurrenceOptions {
                tokens,
                lemmas,
                unit,
                dictionary: None,
                contexts,
                window,
                decay,
                stop_at,
            },
            words: words.read(session)?,
            phrases: words.read_phrases(session)?,
            reading: CorpusReadOptions {
                format: from,
                field,
                columns,
                skip_bad,
                dictionary: dictionary.map(MecabDictionary::new),
            },
            min_count,
            keep_text,
            memory,
        })
    }
}

impl WordOptions {
    fn get_phrase_file(&self) -> Option<&PathBuf> {
        self.phrases.as_ref().filter(|path| path.as_os_str() != Phrases::AUTO_NAME)
    }

    fn read_phrases(&self, session: &Session) -> Result<Phrases> {
        match self.get_phrase_file() {
            Some(file) => Phrases::read_list(session.configure_source(file), &session.progress)
                .map(Phrases::List),
            None if self.phrases.is_some() => Ok(Phrases::Auto),
            None => Ok(Phrases::None),
        }
    }

    fn read(&self, session: &Session) -> Result<VocabularyOptions> {
        let files = VocabularyFiles {
            fixed: self.vocab_file.as_ref().map(|file| session.configure_source(file)),
            stop: session.configure_sources(&self.stop_words),
            include: session.configure_sources(&self.include),
        };
        Ok(VocabularyOptions {
            max_size: self.vocab,
            min_word_count: self.min_word_count,
            ..files.read(&session.progress)?
        })
    }
}
