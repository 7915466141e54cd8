//! Quoting labels, and formatting lists of them quickly.

use polysem_draw::is_unprintable;
use serde_json::Value;

/// Returns `label` as a JSON string, with terminal and bidirectional control characters escaped.
pub(crate) fn quote_json(label: &str) -> String {
    let quoted = Value::from(label).to_string();
    if !quoted.contains(is_unprintable) {
        return quoted;
    }
    quoted
        .chars()
        .map(|c| if is_unprintable(c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() })
        .collect()
}

/// Returns `label` unchanged, or as a JSON string if it would be ambiguous in `{a, b}`.
pub(crate) fn quote_if_needed(label: &str) -> String {
    let needs_quotes = label.is_empty()
        || label.trim() != label
        || label.contains(|c| matches!(c, ',' | '{' | '}' | '"') || is_unprintable(c));
    if needs_quotes { quote_json(label) } else { label.to_owned() }
}

/// The maximum length of an entry that is appended by one fixed-size copy instead of `memcpy`.
const FIXED_COPY_BYTES: usize = 16;

/// Labels in their output form, each followed by a separator.
#[derive(Clone, Debug)]
pub(crate) struct FormattedLabels {
    /// The entries, concatenated and padded with `FIXED_COPY_BYTES` zeros.
    bytes: Vec<u8>,
    offsets: Vec<usize>,
    separator_len: usize,
}

impl FormattedLabels {
    pub fn new(labels: impl Iterator<Item = impl AsRef<str>>, separator: &str) -> Self {
        let mut bytes = Vec::new();
        let mut offsets = vec![0];
        for label in labels {
            bytes.extend_from_slice(label.as_ref().as_bytes());
            bytes.extend_from_slice(separator.as_bytes());
            offsets.push(bytes.len());
        }
        bytes.extend([0; FIXED_COPY_BYTES]);
        Self { bytes, offsets, separator_len: separator.len() }
    }

    /// Appends `prefix`, the separated labels at `indices`, and `suffix` to `buffer`.
    #[inline(always)]
    pub fn append_list(&self, prefix: &str, indices: &[u32], suffix: &str, buffer: &mut Vec<u8>) {
        buffer.extend_from_slice(prefix.as_bytes());
        for &index in indices {
            let start = self.offsets[index as usize];
            let end = self.offsets[index as usize + 1];
            let new_len = buffer.len() + end - start;
            if end - start <= FIXED_COPY_BYTES {
                buffer.extend_from_slice(&self.bytes[start..][..FIXED_COPY_BYTES]);
                buffer.truncate(new_len);
            } else {
                buffer.extend_from_slice(&self.bytes[start..end]);
            }
        }
        buffer.truncate(buffer.len() - if indices.is_empty() { 0 } else { self.separator_len });
        buffer.extend_from_slice(suffix.as_bytes());
    }
}
