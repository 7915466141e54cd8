//! The `.tns` files of FROSTT: for each entry, a line of its indices from 1 and its value.

mod sidecar;

use std::io::Write;

use foldhash::HashMap;
use polysem_io::internal::PendingFile;
use polysem_io::{Destination, Error, Labels, Progress, Result, Source};
use polysem_matrix::Marginals;

use crate::tensor::{EXPECTED_WEIGHT, check_order, create_default_names};
use crate::{Tensor, TensorAxis};
use sidecar::Sidecar;

impl Tensor {
    /// Reads the `text` of a FROSTT file, with the label files next to `source` if they exist.
    ///
    /// ```
    /// use polysem_io::{Progress, Source};
    /// use polysem_tensor::Tensor;
    ///
    /// let text = "# Two entries\n1 1 1 1 2.5\n2 1 1 9000000000 1\n";
    /// let tensor = Tensor::from_tns(text, &Source::from("-"), &Progress::default())?;
    /// assert_eq!(tensor.shape(), [2, 1, 1, 9_000_000_000]);
    /// # Ok::<(), polysem_io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns `Malformed` if `text` or a label file is invalid, and `Io` if a label file cannot be
    /// read.
    pub fn from_tns(text: &str, source: &Source, progress: &Progress) -> Result<Self> {
        const PROGRESS_INTERVAL: u64 = 1 << 16;
        let file = source.name();
        let lines = (1..).zip(text.lines()).filter_map(|(line_number, line)| {
            let data =
                line.split(['#', '%']).next()?.trim_matches([' ', '\t', '\u{a0}', '\u{feff}']);
            (!data.is_empty()).then_some((line_number, data))
        });
        let header = Header::detect(lines.clone().take(3).collect(), &file)?;
        let header_line_count = if header.sizes.is_some() { 2 } else { 0 };
        let entries = lines.skip(header_line_count);

        let mut modes = Vec::new();
        for (index, name) in create_default_names(header.order).into_iter().enumerate() {
            let Sidecar { name, words } = Sidecar::read(source, index, name, progress)?;
            let size = header.sizes.as_ref().map(|sizes| sizes[index]);
            modes.push(IndexedMode { name, words, size, ..IndexedMode::default() });
        }
        progress.start_stage("Parsing", None);
        let mut weights = Vec::new();
        let mut entry_count = 0;
        for (line_number, line) in entries {
            add_entry(line, &mut modes, &mut weights)
                .map_err(|error| Error::at_line(&file, line_number, error))?;
            entry_count += 1;
            if entry_count % PROGRESS_INTERVAL == 0 {
                progress.advance(PROGRESS_INTERVAL)?;
            }
        }
        if let Some(declared_count) =
            header.entry_count.filter(|&declared_count| declared_count != entry_count)
        {
            let message =
                format!("the header declares {declared_count} entries, but {entry_count} follow");
            return Err(Error::in_file(file, message));
        }
        let modes = modes.into_iter().map(IndexedMode::finish).collect();
        Self::from_entries(modes, &weights, vec![source.file_name()])
            .map_err(|error| Error::in_file(file, error))
    }

    /// Writes a FROSTT file. For `a.tns`, the words are written to `a.mode1.labels` and so on.
    ///
    /// # Errors
    ///
    /// Returns `Io` if a file cannot be written, and `Malformed` if a label file cannot represent a
    /// word.
    pub fn save_tns(&self, destination: impl Into<Destination>, progress: &Progress) -> Result<()> {
        let destination = destination.into();
        let axes = self.axes.iter().enumerate().filter(|_| destination.directory().is_some());
        let mut sidecars = Vec::new();
        for (index, axis) in axes {
            sidecars.push(Sidecar::write_pending(&destination.name(), index, axis)?);
        }
        progress.start_stage("Writing", None);
        progress.advance(0)?;
        let entries = destination.write_pending(|output| {
            let mut line = Vec::new();
            let mut digits = itoa::Buffer::new();
            for (entry, &weight) in self.weights.iter().enumerate() {
                line.clear();
                for (axis, ids) in self.axes.iter().zip(&self.coordinates) {
                    line.extend(
                        digits.format(axis.compute_position(ids[entry]) + 1).bytes().chain([b' ']),
                    );
                }
                writeln!(line, "{weight:?}")?;
                output.write_all(&line)?;
            }
            Ok(())
        })?;
        sidecars.into_iter().chain([entries]).try_for_each(PendingFile::commit)
    }
}

/// The shape that the first lines of a file imply. Some files start with a line of the order,
/// perhaps with the number of entries, and a line of the sizes.
struct Header {
    order: usize,
    sizes: Option<Vec<u64>>,
    entry_count: Option<u64>,
}

impl Header {
    /// Detects the header from `first_lines`, the line numbers and the text of up to three
    /// non-comment lines.
    fn detect(first_lines: Vec<(u64, &str)>, file: &str) -> Result<Self> {
        let Some(&(line_number, _)) = first_lines.first() else {
            return Err(Error::in_file(file, "there are no entries"));
        };
        let [first, second, third] =
            [0, 1, 2].map(|index| first_lines.get(index).map_or("", |&(_, text)| text));
        let field_count = first.split_whitespace().count();
        // Two fields may also be an entry of a vector, so the third line must match the order.
        let header = if let (1..=2, Some(counts), Some(sizes)) =
            (field_count, parse_integers(first), parse_integers(second))
            && counts[0] == sizes.len() as u64
            && (field_count == 1 || third.split_whitespace().count() == sizes.len() + 1)
        {
            Self { order: sizes.len(), sizes: Some(sizes), entry_count: counts.get(1).copied() }
        } else if field_count >= 2 {
            Self { order: field_count - 1, sizes: None, entry_count: None }
        } else {
            let message =
                "expected indices and a value, or the order above a line of as many sizes";
            return Err(Error::at_line(file, line_number, message));
        };
        check_order(header.order).map_err(|error| Error::at_line(file, line_number, error))?;
        Ok(header)
    }
}

fn parse_integers(line: &str) -> Option<Vec<u64>> {
    line.split_whitespace().map(|field| field.parse().ok()).collect()
}

fn add_entry(line: &str, modes: &mut [IndexedMode], weights: &mut Vec<f64>) -> Result<(), String> {
    let mut fields = line.split_whitespace();
    let field_count = fields.clone().count();
    let expected = modes.len() + 1;
    let Some(value) = fields.next_back().filter(|_| field_count == expected) else {
        return Err(format!("expected {expected} numbers, got {field_count}"));
    };
    let weight = (value.parse().ok())
        .filter(|weight| *weight == 0.0 || Marginals::COUNT_RANGE.contains(weight))
        .ok_or_else(|| format!("the value {value:?} is not {EXPECTED_WEIGHT}"))?;
    for (mode, field) in modes.iter_mut().zip(fields) {
        let id = mode.parse_id(field)?;
        if weight > 0.0 {
            mode.ids.push(id);
        }
    }
    if weight > 0.0 {
        weights.push(weight);
    }
    Ok(())
}

/// A mode that is being read. Without labels, its indices get ids in order of first occurrence.
#[derive(Default)]
struct IndexedMode {
    name: String,
    words: Option<Labels>,
    size: Option<u64>,
    index_ids: HashMap<u64, u32>,
    indices: Vec<u64>,
    ids: Vec<u32>,
}

impl IndexedMode {
    fn parse_id(&mut self, field: &str) -> Result<u32, String> {
        let Ok(index @ 1..) = field.parse::<u64>() else {
            return Err(format!("the index {field:?} is not an integer from 1 to 2^64 - 1"));
        };
        let name = &self.name;
        match (&self.words, self.size) {
            (_, Some(size)) if index > size => {
                Err(format!("the {name} index {index} exceeds the header's size, {size}"))
            }
            (Some(words), _) if index > words.len() as u64 => Err(format!(
                "the {name} index {index} exceeds the {} labels in its label file",
                words.len()
            )),
            (Some(_), _) => Ok((index - 1) as u32),
            (None, _) => Ok(*self.index_ids.entry(index).or_insert_with(|| {
                self.indices.push(index);
                self.indices.len() as u32 - 1
            })),
        }
    }

    fn finish(self) -> (TensorAxis, Vec<u32>) {
        let size = self.size.or(self.indices.iter().copied().max());
        let (words, index_count) = match self.words {
            Some(words) => (words, None),
            None => (Labels::from_numbers(self.indices.into_iter()), size),
        };
        (TensorAxis { name: self.name, words, index_count }, self.ids)
    }
}
