use std::path::PathBuf;

use crate::cli::args::model::{FinderOptions, FormsOption, ModelOption};
use crate::cli::args::parsers::parse_variant;
use crate::cli::output::json::to_json_line;
use crate::cli::output::message::format_no_concept;
use crate::cli::output::senses::{format_report, select_separator};
use crate::cli::output::session::Session;
use crate::geometry::VectorFormat;
use crate::io::store::StoreReader;
use crate::io::{Destination, Partition};
use crate::senses::{
    ConcordanceLine, Inventory, SavedInventory, SenseReport, SenseReportOptions, SenseVectors,
    TripleInventory, TripleSenseFinder, TripleSenseOptions, WordRole, select_word_indices,
    write_concordance,
};
use crate::{Error, Model, Result, SenseFinder, Source, Tensor};

/// Find the senses of words, in a model or in a tensor of triples
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  polysem senses bass
  polysem senses java apple --model corpus.psm -o senses.html
  polysem senses crane --forms cranes -m corpus.psm --concordance crane.tsv
  polysem senses play charge --model triples.pst
  polysem senses --all --model corpus.psm -o senses.jsonl --vectors senses.txt
  polysem senses bass tie --model corpus.psm --save-inventory inventory.jsonl")]
pub struct Args {
    /// Words to analyse
    #[arg(required_unless_present = "all")]
    words: Vec<String>,
    /// Analyse every word of the model
    #[arg(long, conflicts_with = "words")]
    all: bool,
    /// Analyse only partition I of N of the words, for a job array
    #[arg(long, value_name = "I/N")]
    part: Option<Partition>,
    #[command(flatten)]
    model: ModelOption,
    /// In a tensor, the role of the word; a noun is a subject or an object [default: verb if the
    /// word is one in a tenth of its triples, otherwise noun]
    #[arg(long, value_parser = parse_variant::<WordRole>())]
    role: Option<WordRole>,
    /// Write HTML (.html), JSON Lines (.json, .jsonl) or text to this file instead of standard
    /// output
    #[arg(long, short, value_name = "FILE", default_value = "-", hide_default_value = true)]
    output: PathBuf,
    /// Also write a dense vector for each sense, in word2vec text format, or binary format for .bin
    #[arg(long, value_name = "FILE")]
    vectors: Option<PathBuf>,
    /// Also write every sampled occurrence with its source, line, sense and score (.tsv, .csv)
    #[arg(long, value_name = "FILE", conflicts_with = "all")]
    concordance: Option<PathBuf>,
    /// Also write the sense inventory (.jsonl), for `tag --inventory`
    #[arg(long, value_name = "FILE")]
    save_inventory: Option<PathBuf>,
    #[command(flatten)]
    forms: FormsOption,
    /// Print every formal concept of each sense, and in JSON each sense's part of the word vector
    /// [default: in JSON, unless --all]
    #[arg(long)]
    concepts: bool,
    /// Print a line of JSON for each word
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    finder: FinderOptions,
}

#[derive(Clone, Copy, PartialEq)]
enum ReportFormat {
    Text,
    Json,
    Html,
}

/// The data that is accumulated for the HTML page and the export files.
#[derive(Default)]
struct Exports {
    page_inventories: Vec<Inventory>,
    vectors: Vec<(String, Vec<f32>)>,
    concordance: Vec<ConcordanceLine>,
    inventory_lines: String,
}

impl Exports {
    fn append(&mut self, other: Self) {
        self.page_inventories.extend(other.page_inventories);
        self.vectors.extend(other.vectors);
        self.concordance.extend(other.concordance);
        self.inventory_lines.push_str(&other.inventory_lines);
    }
}

impl Args {
    pub fn run(self, session: &Session) -> Result<()> {
        let format = self.validate_outputs_and_select_format(&Destination::from(&self.output))?;
        self.forms.check_word_count(self.words.len())?;
        let Some(path) = &self.model.model else {
            return self.query_model(&self.model.open(session)?, format, session);
        };
        let file = StoreReader::new(Source::from(path).open()?)?;
        if file.kind() == Tensor::KIND {
            return self.query_tensor(&Tensor::from_stored(&file)?, format, session);
        }
        self.query_model(&Model::from_stored(file)?, format, session)
    }

    fn query_model(&self, model: &Model, format: ReportFormat, session: &Session) -> Result<()> {
        if self.role.is_some() {
            return Err(Error::invalid("--role requires a tensor (.pst) as --model"));
        }
        let progress = &session.progress;
        TripleSenseFinder::report_unfolded_model(model, progress);
        let labels = (!self.all).then_some(&self.words[..]);
        let words =
            select_word_indices(model, labels, self.part.unwrap_or(Partition::WHOLE), progress)?;
        let finder = self.finder.open_finder(model, progress)?;
        let forms = finder.find_forms(&self.forms.forms, progress);
        let vectors =
            self.vectors.as_ref().map(|_| SenseVectors::new(&finder, progress)).transpose()?;
        let process_inventory = |inventory: Inventory| {
            if inventory.senses.is_empty() && !self.all && format != ReportFormat::Text {
                session.print_status(&format_no_concept(&model.words()[inventory.word]));
            }
            let report = self.format_inventory(&finder, &inventory, format)?;
            Ok((report, self.build_exports(&finder, vectors.as_ref(), inventory, format)?))
        };

        let exports = self.stream_reports(format, session, |sink| match words[..] {
            [word] => sink(process_inventory(finder.pool_inventory(word, &forms, progress)?)?),
            _ => finder.for_each_inventory(&words, progress, process_inventory, sink),
        })?;
        if format == ReportFormat::Html {
            let page = finder.render_page(&exports.page_inventories)?;
            session.stream(&Destination::from(&self.output), |output| output(&page))?;
            if exports.page_inventories.iter().any(Inventory::is_from_text) {
                session.print_note(
                    "The page quotes each sampled sentence of the corpus, with its file name.",
                );
            }
        }
        self.write_exports(&finder, &exports, session)
    }

    fn query_tensor(&self, tensor: &Tensor, format: ReportFormat, session: &Session) -> Result<()> {
        for (name, is_set) in [
            ("--forms", !self.forms.forms.is_empty()),
            ("--transformer", self.finder.transformer.is_some()),
            ("--vectors", self.vectors.is_some()),
            ("--save-inventory", self.save_inventory.is_some()),
            ("HTML output", format == ReportFormat::Html),
        ] {
            if is_set {
                return Err(Error::invalid(format!("{name} requires a model, got a tensor")));
            }
        }
        let finder = TripleSenseFinder::new(tensor)?;
        let words = (!self.all).then_some(&self.words[..]);
        let part = self.part.unwrap_or(Partition::WHOLE);
        let options = TripleSenseOptions { role: self.role, level: self.finder.to_options() };
        let process_inventory = |inventory: TripleInventory| {
            let mut exports = Exports::default();
            if self.concordance.is_some() {
                exports.concordance = inventory.build_concordance();
            }
            Ok((self.format_report(&inventory.build_report(), format)?, exports))
        };
        let exports = self.stream_reports(format, session, |sink| {
            let progress = &session.progress;
            finder.for_each_inventory(words, part, &options, progress, process_inventory, sink)
        })?;
        self.write_concordance(&exports, session)
    }

    /// Writes each report that `produce` passes to its sink, and returns all their exports.
    fn stream_reports(
        &self,
        format: ReportFormat,
        session: &Session,
        produce: impl FnOnce(&mut dyn FnMut((String, Exports)) -> Result<()>) -> Result<()>,
    ) -> Result<Exports> {
        let mut exports = Exports::default();
        if format == ReportFormat::Html {
            produce(&mut |(_, word_exports)| {
                exports.append(word_exports);
                Ok(())
            })?;
            return Ok(exports);
        }
        // The exports are still needed when the reader of the reports has exited.
        let has_exports = self.list_export_files().next().is_some();
        let ignore_closed_pipe =
            |error: Error| if has_exports && error.is_closed_pipe() { Ok(()) } else { Err(error) };
        let result = session.stream(&Destination::from(&self.output), |output| {
            let mut separator = "";
            produce(&mut |(report, word_exports)| {
                exports.append(word_exports);
                let result = output(&format!("{separator}{report}"));
                separator = if format == ReportFormat::Text { "\n" } else { "" };
                result.or_else(ignore_closed_pipe)
            })
        });
        result.or_else(ignore_closed_pipe).map(|()| exports)
    }

    fn list_export_files(&self) -> impl Iterator<Item = Destination> {
        [&self.vectors, &self.concordance, &self.save_inventory]
            .into_iter()
            .flatten()
            .map(Destination::from)
    }

    /// Checks every output before any work, and returns the format of `destination`.
    fn validate_outputs_and_select_format(
        &self,
        destination: &Destination,
    ) -> Result<ReportFormat> {
        let format = match destination.extension().as_deref() {
            Some("html" | "htm") if self.all || self.json => {
                return Err(Error::invalid("HTML output cannot be used with --all or --json"));
            }
            Some("html" | "htm") => ReportFormat::Html,
            Some("json" | "jsonl" | "ndjson") => ReportFormat::Json,
            _ if self.json => ReportFormat::Json,
            _ => ReportFormat::Text,
        };
        let mut files = vec![destination.clone()];
        for file in self.list_export_files() {
            if files.iter().any(|other| other.is_same_file(&file)) {
                return Err(Error::invalid(format!(
                    "{} is given for two outputs; each output needs a separate file",
                    file.name()
                )));
            }
            files.push(file);
        }
        if let Some(file) = self.vectors.as_ref().map(Destination::from) {
            self.model.check_vector_output(&file)?;
            file.check_extension(&["txt", "vec", "bin", "psv"])?;
        }
        if let Some(file) = self.concordance.as_ref().map(Destination::from) {
            self.model.check_output(&file, &[])?;
            select_separator(&file)?;
        }
        if let Some(file) = self.save_inventory.as_ref().map(Destination::from) {
            self.model.check_output(&file, &[])?;
            file.check_extension(&["jsonl", "json", "ndjson"])?;
        }
        self.model.check_output(destination, &[])?;
        destination.check_extension(&["txt", "json", "jsonl", "ndjson", "html", "htm"])?;
        Ok(format)
    }

    fn format_inventory(
        &self,
        finder: &SenseFinder,
        inventory: &Inventory,
        format: ReportFormat,
    ) -> Result<String> {
        let is_json = format == ReportFormat::Json;
        let is_complete = self.concepts || is_json && !self.all;
        let options =
            SenseReportOptions { all_concepts: is_complete, vector_parts: is_complete && is_json };
        self.format_report(&finder.build_report(inventory, options), format)
    }

    fn format_report(&self, report: &SenseReport, format: ReportFormat) -> Result<String> {
        match format {
            ReportFormat::Text => Ok(format_report(report, self.concepts)),
            ReportFormat::Json => to_json_line(report),
            ReportFormat::Html => Ok(String::new()),
        }
    }

    fn build_exports(
        &self,
        finder: &SenseFinder,
        vectors: Option<&SenseVectors>,
        inventory: Inventory,
        format: ReportFormat,
    ) -> Result<Exports> {
        let mut exports = Exports::default();
        if let Some(vectors) = vectors {
            exports.vectors = vectors.compute_vectors(&inventory);
        }
        if self.concordance.is_some() {
            exports.concordance = finder.build_concordance(&inventory)?;
        }
        if self.save_inventory.is_some() {
            exports.inventory_lines = SavedInventory::format_line(inventory.tagger())?;
        }
        if format == ReportFormat::Html {
            exports.page_inventories.push(inventory);
        }
        Ok(exports)
    }

    fn write_concordance(&self, exports: &Exports, session: &Session) -> Result<()> {
        let Some(file) = self.concordance.as_ref().map(Destination::from) else { return Ok(()) };
        let separator = select_separator(&file)?;
        session.write(&file, |output| write_concordance(output, separator, &exports.concordance))
    }

    fn write_exports(
        &self,
        finder: &SenseFinder,
        exports: &Exports,
        session: &Session,
    ) -> Result<()> {
        self.write_concordance(exports, session)?;
        if let Some(file) = self.save_inventory.as_ref().map(Destination::from) {
            let header = SavedInventory::format_header(finder)?;
            session.stream(&file, |output| {
                output(&header).and_then(|()| output(&exports.inventory_lines))
            })?;
        }
        if let Some(file) = self.vectors.as_ref().map(Destination::from) {
            let format = VectorFormat::from_file_name(&file).unwrap_or(VectorFormat::Word2vec);
            SenseVectors::build_word_space(&exports.vectors)?.save(
                file,
                format,
                &session.progress,
            )?;
        }
        Ok(())
    }
}
