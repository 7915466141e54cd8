use std::path::PathBuf;

use crate::cli::args::parsers::parse_variant;
use crate::cli::args::storage::resolve_stored_destination;
use crate::cli::output::session::Session;
use crate::corpus::conllu::TripleOptions;
use crate::io::Destination;
use crate::io::table::Separator;
use crate::tensor::{ColumnOrder, TensorReadOptions, TensorSelectOptions, TensorWeight};
use crate::{Progress, Result, Source, Tensor};

/// Count triples into a subject × verb × object tensor, or slice and filter a tensor
#[derive(clap::Args)]
#[command(after_help = "\
A table has the columns subject, verb, object and optionally a count, in that order or under a header.

Examples:
  polysem tensor triples.tsv -o triples.pst
  polysem tensor parsed.conllu --prepositions -o triples.pst
  polysem tensor triples.pst --slice verb=play --keep object --top 10")]
pub struct Args {
    /// Tables, CoNLL-U, stored tensors, FROSTT .tns files or directories; - is standard input
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Output tensor file (.pst); the extension .tns writes a FROSTT file
    #[arg(long, short, value_name = "TENSOR", required_unless_present = "top")]
    output: Option<PathBuf>,
    /// Print the N largest entries
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Column order of a table without a header, such as count,verb,subject,object
    #[arg(long, value_name = "LIST")]
    columns: Option<ColumnOrder>,
    /// Fix MODE at WORD, and remove that mode; may be repeated
    #[arg(long, value_name = "MODE=WORD")]
    slice: Vec<String>,
    /// Keep these modes, and sum over the others
    #[arg(long, value_name = "MODES", value_delimiter = ',')]
    keep: Vec<String>,
    /// Weighting scheme, applied after --keep and before --slice
    #[arg(long, value_parser = parse_variant::<TensorWeight>(), default_value_t)]
    weight: TensorWeight,
    /// Minimum count of an entry
    #[arg(long, value_name = "N", default_value_t = 0)]
    min_count: u32,
    #[command(flatten)]
    trees: TreeOptions,
}

#[derive(clap::Args, Clone, Copy)]
#[command(next_help_heading = "Triples from CoNLL-U")]
struct TreeOptions {
    /// Also extract prepositional objects, as in king live_in palace
    #[arg(long)]
    prepositions: bool,
    /// Also extract pronouns as subjects and objects
    #[arg(long)]
    pronouns: bool,
    /// Do not lower-case words
    #[arg(long)]
    keep_case: bool,
    /// Skip malformed sentences with a warning
    #[arg(long)]
    skip_bad: bool,
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let sources = session.configure_sources(&self.files);
        match &self.output {
            Some(path) if has_tns_extension(path) => {
                Destination::from(path).check_writable(&sources)?
            }
            Some(path) => {
                drop(resolve_stored_destination(&Tensor::list_input_files(&sources)?, path, "pst")?)
            }
            None => {}
        }
        let tensor = self.read_tensor(&sources, &session.progress)?;
        if let Some(path) = &self.output {
            if has_tns_extension(path) {
                tensor.save_tns(path, &session.progress)?;
            } else {
                tensor.save(path, &session.progress)?;
            }
            session.report_saved(&path.into(), &tensor.shape(), tensor.nonzero_count());
        }
        let Some(top) = self.top else { return Ok(()) };
        let entries = tensor.find_top_entries(top);
        session.print(|output| tensor.write_entries(entries, output, Separator::Tab))
    }

    /// Reads `sources`, and applies the selection flags.
    fn read_tensor(&self, sources: &[Source], progress: &Progress) -> Result<Tensor> {
        let TreeOptions { prepositions, pronouns, keep_case, skip_bad } = self.trees;
        let triples = TripleOptions { prepositions, pronouns, keep_case, skip_bad };
        let options = TensorReadOptions { columns: self.columns.clone(), triples };
        Tensor::read_with(sources, &options, progress)?.select(&self.to_select_options()?)
    }

    fn to_select_options(&self) -> Result<TensorSelectOptions> {
        let mut options = TensorSelectOptions {
            slices: Vec::new(),
            keep: self.keep.clone(),
            weight: self.weight,
            min_count: self.min_count.into(),
        };
        for assignment in &self.slice {
            options.add_slice(assignment)?;
        }
        Ok(options)
    }
}

fn has_tns_extension(path: &PathBuf) -> bool {
    Destination::from(path).extension().as_deref() == Some("tns")
}
