//! Opening a file of any kind that polysem reads.

use super::contents::Dataset;
use super::detect;
use super::format::Format;
use crate::corpus::conllu;
use crate::geometry::WordSpaceOptions;
use crate::io::store::StoreReader;
use crate::io::table::Table;
use crate::matrix::OccurrenceIndex;
use crate::subspace::{AssociationModel, Fitted, Metric};
use crate::{Context, Matrix, Model, Progress, Result, Source, Tensor, WordSpace, dcs};

impl Dataset {
    /// Reads a file. Without a `format`, MatrixMarket, `.npz`, `.cxt` and CoNLL-U are detected from
    /// the extension or the contents, and FROSTT from the extension. Lines of integers are read as
    /// FIMI, and delimited text as the table format that matches its columns.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read, is malformed, or is text of no known format.
    pub fn open(
        source: impl Into<Source>,
        format: Option<Format>,
        progress: &Progress,
    ) -> Result<Self> {
        let mut input = source.into().open()?;
        if input.is_stored() {
            let file = StoreReader::new(input)?;
            return Ok(match file.kind() {
                OccurrenceIndex::KIND => {
                    Self::OccurrenceIndex(OccurrenceIndex::from_stored(file)?.into())
                }
                Tensor::KIND => Self::Tensor(Tensor::from_stored(&file)?.into()),
                Fitted::KIND | Metric::KIND => {
                    Self::AssociationModel(AssociationModel::from_stored(&file)?.into())
                }
                WordSpace::KIND => Self::Vectors(WordSpace::from_stored(&file)?.into()),
                dcs::Model::KIND => Self::Dcs(dcs::Model::from_stored(&file)?.into()),
                _ => Self::Model(Model::from_stored(file)?.into()),
            });
        }
        let source = input.source().clone();
        let format = format.or(match source.extension().as_deref() {
            _ if input.is_zip() => Some(Format::Npz),
            Some("npz") => Some(Format::Npz),
            Some("mtx") => Some(Format::Mtx),
            Some("cxt") => Some(Format::Cxt),
            Some("tns") => Some(Format::Tns),
            Some("vec" | "w2v" | "glove") => Some(Format::Vectors),
            Some("txt" | "bin") | None if WordSpace::is_vector_file(&mut input)? => {
                Some(Format::Vectors)
            }
            _ => conllu::has_conllu_extension(&source).then_some(Format::Conllu),
        });
        if format == Some(Format::Vectors) {
            return Ok(Self::Vectors(
                WordSpace::read(input, &WordSpaceOptions::default(), progress)?.into(),
            ));
        }
        if format == Some(Format::Npz) {
            return Matrix::from_npz(input, progress).map(Self::Matrix);
        }
        if format == Some(Format::Mtx) {
            return Matrix::from_matrix_market(input, progress).map(Self::Matrix);
        }
        let text = input.read_text(progress)?;
        if format.is_none() && Matrix::is_matrix_market(&text) {
            return Self::open(Source::memory(&source.name(), text), Some(Format::Mtx), progress);
        }
        if format.map_or_else(|| Context::is_cxt(&text), |format| format == Format::Cxt) {
            return Context::from_cxt(&text, &source, progress).map(Self::Context);
        }
        if format == Some(Format::Tns) {
            return Ok(Self::Tensor(Tensor::from_tns(&text, &source, progress)?.into()));
        }
        if format
            .map_or_else(|| conllu::starts_like_conllu(&text), |format| format == Format::Conllu)
        {
            let trees = Source::memory(&source.name(), text);
            return Ok(Self::Tensor(Tensor::read(&[trees], progress)?.into()));
        }
        if format.map_or_else(|| detect::is_fimi(&text, &source), |format| format == Format::Fimi) {
            return Context::from_fimi(&text, &source).map(Self::Context);
        }
        if format.is_none() {
            detect::require_table(&text, &source)?;
        }
        let is_graph = format == Some(Format::Edges) || detect::has_edge_list_name(&source);
        let table =
            Table::from_text(if is_graph { replace_percent_comments(text) } else { text }, source);
        if let Some(format) = format {
            return Self::from_table(&table, format, progress);
        }
        let format = detect::detect_table_format(&table)?;
        Self::from_table(&table, format, progress)
            .map_err(|error| detect::explain_format(error, &table, format))
    }

    fn from_table(table: &Table, format: Format, progress: &Progress) -> Result<Self> {
        match format {
            Format::Cells => Matrix::from_table(table, progress).map(Self::Matrix),
            Format::Cross => Context::from_cross_table(table, progress).map(Self::Context),
            Format::Edges => Context::from_edge_list(table, progress).map(Self::Context),
            _ => Ok(Self::Tensor(Tensor::from_table(table, progress)?.into())),
        }
    }
}

/// Replaces the leading `%` comment lines of a graph file with `#` lines, which the table reader
/// skips. Line numbers are preserved.
fn replace_percent_comments(text: String) -> String {
    let comments: Vec<&str> = text.lines().take_while(|line| line.starts_with('%')).collect();
    let length = comments.iter().map(|line| line.len() + 1).sum();
    if comments.is_empty() {
        text
    } else {
        "#\n".repeat(comments.len()) + text.get(length..).unwrap_or("")
    }
}
