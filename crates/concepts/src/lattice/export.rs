//! Writing a lattice to a file.

use std::io;

use polysem_draw::Diagram;
use polysem_io::{Destination, Error, Output, Progress, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use strum::{EnumString, VariantNames};

use super::diagram::ObjectLabels;
use super::order::Lattice;
use crate::{ConceptRef, Notation, Writer};

/// The approximate number of labels or edges in one batch of parallel serialisation.
const BATCH_SIZE: usize = 1 << 16;
const BATCHES_PER_THREAD: usize = 4;

/// The file format of a lattice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum LatticeFormat {
    /// A diagram in SVG.
    Svg,
    /// An interactive diagram on a web page.
    Html,
    /// A diagram for Graphviz.
    Dot,
    /// A diagram in TikZ.
    Tex,
    /// The concepts and edges, as [`Lattice::write_json`] writes them.
    Json,
}

impl LatticeFormat {
    /// Returns the format that the extension of `destination` names, or JSON for standard output.
    ///
    /// # Errors
    ///
    /// Fails if the extension is not that of a lattice format.
    pub fn from_destination(destination: &Destination) -> Result<Self> {
        match destination.extension().as_deref().unwrap_or_default() {
            _ if destination.is_stdout() => Ok(Self::Json),
            "htm" => Ok(Self::Html),
            "gv" => Ok(Self::Dot),
            "tikz" => Ok(Self::Tex),
            extension => extension.parse().map_err(|_| {
                let message = "unknown format; end the name in .svg, .html, .dot, .tex or .json, \
                               or give `output_format`";
                Error::in_file(destination.name(), message)
            }),
        }
    }

    /// Returns whether the format needs a layout, whose time is quadratic in the number of edges.
    pub fn is_diagram(self) -> bool {
        self != Self::Json
    }
}

impl Lattice {
    /// Writes the lattice in `format`. Only HTML uses `title`.
    ///
    /// # Errors
    ///
    /// Fails if writing to `output` fails, or if `progress` is cancelled.
    pub fn write(
        &self,
        format: LatticeFormat,
        labels: ObjectLabels,
        title: &str,
        output: &mut Output,
        progress: &Progress,
    ) -> io::Result<()> {
        let build_diagram = || Diagram { progress: progress.to_silent(), ..self.diagram(labels) };
        let text = match format {
            LatticeFormat::Json => {
                let include_extents = labels == ObjectLabels::Names;
                return self.write_json(include_extents, output);
            }
            LatticeFormat::Svg => build_diagram().to_svg().into_string() + "\n",
            LatticeFormat::Html => build_diagram().to_html(title).into_string() + "\n",
            LatticeFormat::Dot => build_diagram().to_dot(),
            LatticeFormat::Tex => build_diagram().to_tikz(),
        };
        // Fail on cancellation, which leaves the layout incomplete.
        progress.advance(0).map_err(io::Error::other)?;
        output.write_all(text.as_bytes())
    }

    /// Writes `{"concepts": [...], "edges": [...]}`, with one line per concept in
    /// [`Notation::Json`]. An edge is the indices of its upper and its lower concept.
    ///
    /// # Errors
    ///
    /// Fails if writing to `output` fails.
    pub fn write_json(&self, include_extents: bool, output: &mut Output) -> io::Result<()> {
        let writer = Writer::new(&self.context, Notation::Json).with_extents(include_extents);
        output.write_all(b"{\"concepts\":[")?;
        self.write_array_elements(
            |concept| {
                self.intent(concept).len() + if include_extents { self.support(concept) } else { 0 }
            },
            output,
            |concept, buffer| {
                let extent = &if include_extents { self.extent(concept) } else { Vec::new() };
                let intent = self.intent(concept);
                buffer.extend_from_slice(b",\n");
                writer.append_line(self.support(concept), ConceptRef { extent, intent }, buffer);
                // Remove the trailing newline.
                buffer.pop();
            },
        )?;
        output.write_all(b"\n],\"edges\":[")?;
        self.write_array_elements(
            |concept| self.lower(concept).len(),
            output,
            |upper, buffer| {
                let mut upper_digits = itoa::Buffer::new();
                let mut lower_digits = itoa::Buffer::new();
                let upper_text = upper_digits.format(upper);
                // The edges of each concept start on a new line.
                let mut prefix = ",\n[";
                for &lower in self.lower(upper) {
                    for part in &[prefix, upper_text, ",", lower_digits.format(lower), "]"] {
                        buffer.extend_from_slice(part.as_bytes());
                    }
                    prefix = ",[";
                }
            },
        )?;
        output.write_all(b"\n]}\n")
    }

    /// Serialises all concepts in parallel batches, and writes the results in order. `serialize`
    /// puts a comma before each element, and the first comma is omitted from `output`. `get_size`
    /// estimates the number of labels or edges of a concept, for batching.
    fn write_array_elements(
        &self,
        get_size: impl Fn(u32) -> usize,
        output: &mut Output,
        serialize: impl Fn(u32, &mut Vec<u8>) + Sync,
    ) -> io::Result<()> {
        let mut batches = Vec::new();
        let mut start = 0;
        let mut batch_size = 0;
        for end in 1..=self.len() as u32 {
            batch_size += get_size(end - 1) + 1;
            if batch_size >= BATCH_SIZE || end as usize == self.len() {
                batches.push(start..end);
                start = end;
                batch_size = 0;
            }
        }
        let mut buffers = vec![Vec::new(); BATCHES_PER_THREAD * rayon::current_num_threads()];
        let mut is_first = true;
        for batches in batches.chunks(buffers.len()) {
            buffers.par_iter_mut().zip(batches).for_each(|(buffer, batch)| {
                buffer.clear();
                for concept in batch.clone() {
                    serialize(concept, buffer);
                }
            });
            for buffer in buffers[..batches.len()].iter().filter(|buffer| !buffer.is_empty()) {
                output.write_all(if is_first { &buffer[1..] } else { buffer })?;
                is_first = false;
            }
        }
        Ok(())
    }
}
