//! Saving a dataset in any format that can hold it.

use super::contents::Dataset;
use super::format::OutputFormat;
use crate::corpus::sample_on_save;
use crate::geometry::VectorFormat;
use crate::io::Destination;
use crate::io::table::Separator;
use crate::{Context, Error, Matrix, Model, Progress, Result};

impl Dataset {
    /// Writes the dataset in `output_format`, or by default in the format of the extension.
    ///
    /// A model is written as its counts in a matrix format, and as its default context in a context
    /// format. Fitted measures and DCS models have only their stored format, and word vectors the
    /// formats of [`VectorFormat`], so those take no `output_format`.
    ///
    /// # Errors
    ///
    /// Fails if the format is unknown or cannot hold this kind of dataset, or if writing fails.
    pub fn save(
        &self,
        destination: impl Into<Destination>,
        output_format: Option<OutputFormat>,
        progress: &Progress,
    ) -> Result<()> {
        let destination = destination.into().with_progress(progress);
        match (self, output_format) {
            (_, Some(format)) => self.convert(destination, format, progress),
            (Self::Vectors(space), None) => {
                let format = VectorFormat::from_file_name(&destination).ok_or_else(|| {
                    let message = "unknown format; use the extension .psv, .txt, .vec or .bin";
                    Error::in_file(destination.name(), message)
                })?;
                space.save(destination, format, progress)
            }
            (Self::Dcs(model), None) => model.save(destination, progress),
            (Self::AssociationModel(model), None) => model.save(destination, progress),
            (_, None) => {
                let format = OutputFormat::from_destination(&destination)?;
                self.convert(destination, format, progress)
            }
        }
    }

    fn convert(
        &self,
        destination: Destination,
        format: OutputFormat,
        progress: &Progress,
    ) -> Result<()> {
        use OutputFormat::{Bits, Cross, Csv, Cxt, Edges, Fimi, Tns, Tsv};
        let separator = select_separator(format, &destination);
        match (self, format) {
            (Self::Vectors(_), _) => Err(Error::invalid(
                "cannot convert word vectors to this format; use `polysem vectors`",
            )),
            (Self::Tensor(tensor), OutputFormat::Tensor) => tensor.save(destination, progress),
            (Self::Tensor(tensor), Tns) => tensor.save_tns(destination, progress),
            (Self::Tensor(tensor), Tsv | Csv) => {
                destination.write(|output| tensor.write_table(output, separator))
            }
            (_, OutputFormat::Tensor | Tns) => Err(Error::invalid(format!(
                "cannot convert a dataset of kind {:?} to a tensor",
                self.kind()
            ))),
            (Self::Model(model), OutputFormat::Model) => {
                sample_on_save(Model::clone(model)).save(destination, progress)
            }
            (_, Fimi | Cxt | Cross | Bits | Edges) | (Self::Context(_), Csv | Tsv) => {
                save_context(&self.to_context()?, &destination, format)
            }
            (Self::Model(model), _) => save_matrix(model.counts()?, destination, format, progress),
            (Self::Matrix(matrix), _) => save_matrix(matrix, destination, format, progress),
            _ => save_matrix(&self.to_context()?.to_matrix()?, destination, format, progress),
        }
    }
}

fn select_separator(format: OutputFormat, destination: &Destination) -> Separator {
    use OutputFormat::{Bits, Cross, Csv, Edges};
    match (format, destination.extension().as_deref()) {
        (Cross | Bits, Some("tsv" | "tab")) => Separator::Tab,
        (Csv | Cross | Bits, _) | (Edges, Some("csv")) => Separator::Comma,
        _ => Separator::Tab,
    }
}

fn save_context(context: &Context, destination: &Destination, format: OutputFormat) -> Result<()> {
    let separator = select_separator(format, destination);
    destination.write(|output| match format {
        OutputFormat::Fimi => context.write_fimi(output),
        OutputFormat::Cxt => context.write_cxt(output),
        OutputFormat::Edges => context.write_edge_list(output, separator),
        OutputFormat::Bits => context.write_bit_table(output, separator),
        OutputFormat::Tsv => context.write_table(output, separator),
        _ => context.write_cross_table(output, separator),
    })
}

fn save_matrix(
    matrix: &Matrix,
    destination: Destination,
    format: OutputFormat,
    progress: &Progress,
) -> Result<()> {
    // A progress bar would be drawn over standard output.
    let write_progress =
        if destination.is_stdout() { progress.to_silent() } else { progress.clone() };
    match format {
        OutputFormat::Model => Model::import(matrix.clone(), progress)?.save(destination, progress),
        OutputFormat::Mtx => matrix.save_matrix_market(destination, &write_progress),
        OutputFormat::Npz => matrix.save_npz(destination, &write_progress),
        _ => {
            let separator = select_separator(format, &destination);
            destination.write(|output| matrix.write_table(output, separator))
        }
    }
}
