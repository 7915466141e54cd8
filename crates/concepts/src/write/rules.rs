//! Writing rules as lines of text or JSON.

use std::io;

use polysem_io::Output;

use super::labels::{FormattedLabels, quote_if_needed, quote_json};
use crate::{Context, Rule};

/// Keeps a confidence below 1 from being rounded to 1, which would look like an implication.
const MAX_ROUNDED_CONFIDENCE: f64 = 0.9999;

/// Writes the rules of one context, one per line.
///
/// ```
/// use polysem_concepts::{Basis, Context, Progress, RuleWriter};
///
/// let pond = Context::from_crosses([("otter", "swims"), ("newt", "swims"), ("heron", "flies"), ("heron", "swims")]);
/// let mut text = Vec::new();
/// RuleWriter::new_text(&pond).write_all(Basis::new(&pond, 0, &Progress::default())?.iter(), &mut text)?;
/// assert_eq!(String::from_utf8(text)?, "{} → {swims}\tsupport=3\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct RuleWriter {
    is_json: bool,
    attributes: FormattedLabels,
}

impl RuleWriter {
    /// Returns a writer of lines such as `{flies} → {lays eggs}`, followed by tab-separated fields
    /// for the support and any confidence below 1.
    pub fn new_text(context: &Context) -> Self {
        let labels = context.attributes().iter().map(quote_if_needed);
        Self { is_json: false, attributes: FormattedLabels::new(labels, ", ") }
    }

    /// Returns a writer of JSON lines with `premise`, `conclusion`, `support` and `confidence`.
    pub fn new_json(context: &Context) -> Self {
        let labels = context.attributes().iter().map(quote_json);
        Self { is_json: true, attributes: FormattedLabels::new(labels, ",") }
    }

    /// Writes `rules` to `output`.
    ///
    /// # Errors
    ///
    /// Fails if writing to `output` fails.
    ///
    /// # Panics
    ///
    /// Panics if an attribute index is out of range.
    pub fn write_all(
        &self,
        rules: impl IntoIterator<Item = Rule>,
        output: &mut Output,
    ) -> io::Result<()> {
        let [prefix, infix, suffix] = if self.is_json {
            ["{\"premise\":[", "],\"conclusion\":[", "],\"support\":"]
        } else {
            ["{", "} → {", "}\tsupport="]
        };
        let mut buffer = Vec::new();
        rules.into_iter().try_for_each(|Rule { premise, conclusion, support, confidence }| {
            buffer.clear();
            self.attributes.append_list(prefix, &premise, infix, &mut buffer);
            self.attributes.append_list("", &conclusion, suffix, &mut buffer);
            buffer.extend_from_slice(itoa::Buffer::new().format(support).as_bytes());
            output.write_all(&buffer)?;
            if self.is_json {
                writeln!(output, ",\"confidence\":{confidence}}}")
            } else if confidence < 1.0 {
                writeln!(output, "\tconfidence={:.4}", confidence.min(MAX_ROUNDED_CONFIDENCE))
            } else {
                writeln!(output)
            }
        })
    }
}
