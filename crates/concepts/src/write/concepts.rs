//! Writing concepts as lines of text, JSON or FIMI.

use std::io;
use std::ops::ControlFlow;

use polysem_io::{Labels, Output, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::{Display, EnumString, VariantNames};

use super::labels::{FormattedLabels, quote_if_needed, quote_json};
use crate::formats::assign_fimi_numbers;
use crate::neighbours::ColumnCounter;
use crate::{ConceptRef, ConceptView, Context, Miner, Stability};

/// The output format of a concept. Each has a form with the extent and a form with only its size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Notation {
    /// `{otter, newt} × {swims}`, or `2 × {swims}`.
    #[default]
    Text,
    /// `{"extent":["otter","newt"],"intent":["swims"]}`, or `{"support":2,"intent":["swims"]}`.
    Json,
    /// The attribute numbers and the support, as in `0 (2)`. The object numbers follow on a line
    /// that starts with a space.
    Fimi,
}

impl Notation {
    /// Formats `labels`. FIMI numbers them from `first_number` unless they are numbers already.
    fn format_labels(self, labels: &Labels, first_number: u64) -> FormattedLabels {
        match self {
            Self::Text => FormattedLabels::new(labels.iter().map(quote_if_needed), ", "),
            Self::Json => FormattedLabels::new(labels.iter().map(quote_json), ","),
            Self::Fimi => {
                FormattedLabels::new(assign_fimi_numbers(labels, first_number).iter(), " ")
            }
        }
    }
}

/// Writes the concepts of one context.
///
/// ```
/// use polysem_concepts::{Context, Miner, Notation, Writer};
///
/// let pond = Context::from_crosses([("otter", "swims"), ("newt", "swims")]);
/// let mut text = Vec::new();
/// Writer::new(&pond, Notation::Text).stream(&Miner::new(&pond), &mut text)??;
/// assert_eq!(String::from_utf8(text)?, "{otter, newt} × {swims}\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Writer {
    notation: Notation,
    include_extents: bool,
    objects: FormattedLabels,
    attributes: FormattedLabels,
}

impl Writer {
    /// Returns a writer of extents and intents in `notation`.
    pub fn new(context: &Context, notation: Notation) -> Self {
        Self {
            notation,
            include_extents: true,
            objects: notation.format_labels(context.objects(), 1),
            attributes: notation.format_labels(context.attributes(), 0),
        }
    }

    /// Sets whether to write each extent, or only its size, which can be much faster.
    pub fn with_extents(self, include_extents: bool) -> Self {
        Self { include_extents, ..self }
    }

    /// Writes the concepts of `miner` as they are found. The miner's threads format them.
    ///
    /// # Errors
    ///
    /// The outer error is from the search. The inner one is from `output`, and ends the search.
    pub fn stream(&self, miner: &Miner, output: &mut Output) -> Result<io::Result<()>> {
        stream_concepts(miner, output, |buffer, _, view| {
            let support = view.extent_len();
            if self.include_extents {
                self.append_line(support, view.to_concept_ref(), buffer);
            } else {
                self.append_line(
                    support,
                    ConceptRef { extent: &[], intent: view.intent() },
                    buffer,
                );
            }
        })
    }

    /// Like [`stream`](Self::stream), with the fields of
    /// [`write_with_stability`](Self::write_with_stability).
    ///
    /// # Errors
    ///
    /// The outer error is from the search. The inner one is from `output`, and ends the search.
    pub fn stream_with_stability(
        &self,
        miner: &Miner,
        output: &mut Output,
    ) -> Result<io::Result<()>> {
        stream_concepts(miner, output, |buffer, counter, view| {
            let concept = view.to_concept_ref();
            let supports = counter.count_columns(miner.context.crosses(), concept.extent);
            // Writing to memory cannot fail.
            let _ = self.write_with_stability(concept, Stability::from_supports(supports), buffer);
        })
    }

    /// Writes `concept` with its `support`, `area`, `delta`, `stability` and `bits`. The last two
    /// are pairs of bounds if the exact value is unknown. An infinite value is `null` in JSON.
    ///
    /// # Errors
    ///
    /// Fails if writing to `output` fails.
    ///
    /// # Panics
    ///
    /// Panics if an object or attribute index is out of range.
    pub fn write_with_stability(
        &self,
        concept: ConceptRef,
        stability: Stability,
        output: &mut Output,
    ) -> io::Result<()> {
        let fields = [
            ("support", concept.extent.len().into()),
            ("area", (concept.extent.len() as u64 * concept.intent.len() as u64).into()),
            ("delta", stability.delta.into()),
            ("stability", stability_to_json(stability, Stability::bits_to_value)),
            ("bits", stability_to_json(stability, |bits| bits)),
        ];
        // A line without the extent has the support already.
        let fields = if self.include_extents { &fields[..] } else { &fields[1..] };
        self.write_with_fields(concept, fields, output)
    }

    /// Writes `concepts` to `output`.
    ///
    /// # Errors
    ///
    /// Fails if writing to `output` fails.
    ///
    /// # Panics
    ///
    /// Panics if an object or attribute index is out of range.
    pub fn write_all<'a>(
        &self,
        concepts: impl IntoIterator<Item = ConceptRef<'a>>,
        output: &mut Output,
    ) -> io::Result<()> {
        let mut buffer = Vec::new();
        for concept in concepts {
            buffer.clear();
            self.append_line(concept.extent.len(), concept, &mut buffer);
            output.write_all(&buffer)?;
        }
        Ok(())
    }

    /// Writes `concept` with additional `fields`, as keys in JSON and otherwise as tab-separated
    /// `name=value` pairs.
    ///
    /// # Errors
    ///
    /// Fails if writing to `output` fails.
    ///
    /// # Panics
    ///
    /// Panics if an object or attribute index is out of range.
    pub fn write_with_fields(
        &self,
        concept: ConceptRef,
        fields: &[(&str, Value)],
        output: &mut Output,
    ) -> io::Result<()> {
        let is_json = self.notation == Notation::Json;
        let mut buffer = Vec::new();
        self.append_line(concept.extent.len(), concept, &mut buffer);
        let terminator = if is_json { "}\n" } else { "\n" };
        output.write_all(&buffer[..buffer.len() - terminator.len()])?;
        for (name, value) in fields {
            if is_json {
                write!(output, ",{}:{value}", quote_json(name))?;
            } else {
                write!(output, "\t{name}={}", format_text_value(value))?;
            }
        }
        output.write_all(terminator.as_bytes())
    }

    #[inline]
    pub(crate) fn append_line(&self, support: usize, concept: ConceptRef, buffer: &mut Vec<u8>) {
        let append_extent = |prefix, suffix, buffer: &mut _| {
            self.objects.append_list(prefix, concept.extent, suffix, buffer)
        };
        let append_intent = |prefix, suffix, buffer: &mut _| {
            self.attributes.append_list(prefix, concept.intent, suffix, buffer)
        };
        let append_support = |prefix: &str, buffer: &mut Vec<u8>| {
            buffer.extend_from_slice(prefix.as_bytes());
            buffer.extend_from_slice(itoa::Buffer::new().format(support).as_bytes());
        };
        match self.notation {
            Notation::Text => {
                if self.include_extents {
                    append_extent("{", "}", buffer);
                } else {
                    append_support("", buffer);
                }
                append_intent(" × {", "}\n", buffer);
            }
            Notation::Json => {
                if self.include_extents {
                    append_extent("{\"extent\":[", "]", buffer);
                } else {
                    append_support("{\"support\":", buffer);
                }
                append_intent(",\"intent\":[", "]}\n", buffer);
            }
            Notation::Fimi => {
                append_intent("", if concept.intent.is_empty() { "" } else { " " }, buffer);
                append_support("(", buffer);
                if self.include_extents {
                    append_extent(")\n ", "\n", buffer);
                } else {
                    buffer.extend_from_slice(b")\n");
                }
            }
        }
    }
}

fn stream_concepts(
    miner: &Miner,
    output: &mut Output,
    serialize: impl Fn(&mut Vec<u8>, &mut ColumnCounter, &mut ConceptView) + Sync,
) -> Result<io::Result<()>> {
    let mut write_result = Ok(());
    miner.stream(
        |(buffer, counter): &mut (Vec<u8>, ColumnCounter), view| serialize(buffer, counter, view),
        |(buffer, _)| {
            write_result = output.write_all(&buffer).and_then(|()| output.flush());
            if write_result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        },
    )?;
    Ok(write_result)
}

/// Returns the exact value, or else the pair of bounds, converted from bits by `convert`.
fn stability_to_json(stability: Stability, convert: fn(f64) -> f64) -> Value {
    match stability.bits {
        Some(bits) => Value::from(convert(bits)),
        None => stability.bounds.map(convert).into_iter().collect(),
    }
}

/// Formats the value of a field for text output, with at most six decimals unless it is small.
fn format_text_value(value: &Value) -> String {
    const MIN_ROUNDED_MAGNITUDE: f64 = 0.01;
    match value {
        Value::Null => "∞".to_owned(),
        Value::String(text) => text.clone(),
        Value::Array(bounds) => Vec::from_iter(bounds.iter().map(format_text_value)).join(".."),
        _ => match value.as_f64() {
            Some(number) if value.is_f64() && number.abs() >= MIN_ROUNDED_MAGNITUDE => {
                ((number * 1e6).round() / 1e6).to_string()
            }
            _ => value.to_string(),
        },
    }
}
