//! Encoded text with its lexicon, in memory or spilled to disk.

use std::ops::Range;

use polysem_io::internal::SpillBuffer;
use polysem_io::{Array, MemoryBudget, Result};

use super::lexicon::{FIRST_ENTRY_CODE, Lexicon};

/// The placeholder in `short_codes` for a code of `u16::MAX` or more, which is in `long_codes`.
/// Entries are numbered in order of first occurrence, so about 90% of the codes need no escape.
const ESCAPE_CODE: u16 = u16::MAX;

/// The codes that one thread read until its lexicon reached the memory limit.
pub struct EncodedSegment {
    /// The lexicon's entries, each terminated by a line feed.
    entries: Array<u8>,
    frequencies: Array<u64>,
    short_codes: Array<u16>,
    /// The code of each [`ESCAPE_CODE`] in `short_codes`.
    long_codes: Array<u32>,
}

/// The ranges of consecutive codes in the two arrays of a segment.
#[derive(Clone, Debug)]
pub struct CodeSpan {
    short_range: Range<usize>,
    long_range: Range<usize>,
}

impl CodeSpan {
    pub fn len(&self) -> usize {
        self.short_range.len()
    }
}

pub struct SegmentWriter {
    short_codes: SpillBuffer<u16>,
    long_codes: SpillBuffer<u32>,
    short_scratch: Vec<u16>,
    long_scratch: Vec<u32>,
}

impl SegmentWriter {
    pub fn new(budget: &MemoryBudget) -> Self {
        Self {
            short_codes: budget.create_spill_buffer(),
            long_codes: budget.create_spill_buffer(),
            short_scratch: Vec::new(),
            long_scratch: Vec::new(),
        }
    }

    pub fn push(&mut self, codes: &[u32]) -> Result<CodeSpan> {
        self.short_scratch.clear();
        self.short_scratch.extend(codes.iter().map(|&code| code.min(ESCAPE_CODE.into()) as u16));

        // Filter without branches: write every code, and advance only past the long ones.
        self.long_scratch.resize(codes.len(), 0);
        let long_codes = &mut self.long_scratch[..];
        let mut long_count = 0;
        for &code in codes {
            long_codes[long_count] = code;
            long_count += usize::from(code >= ESCAPE_CODE.into());
        }

        let short_start = self.short_codes.len();
        let long_start = self.long_codes.len();
        self.short_codes.extend(&self.short_scratch)?;
        self.long_codes.extend(&long_codes[..long_count])?;
        Ok(CodeSpan {
            short_range: short_start..self.short_codes.len(),
            long_range: long_start..self.long_codes.len(),
        })
    }

    pub fn finish(self, lexicon: Lexicon, budget: &MemoryBudget) -> Result<EncodedSegment> {
        let mut entries = budget.create_spill_buffer();
        let mut frequencies = budget.create_spill_buffer();
        let text: String = lexicon.entries.iter().flat_map(|entry| [entry, "\n"]).collect();
        entries.extend(text.as_bytes())?;
        frequencies.extend(&lexicon.frequencies)?;
        Ok(EncodedSegment {
            entries: entries.finish()?,
            frequencies: frequencies.finish()?,
            short_codes: self.short_codes.finish()?,
            long_codes: self.long_codes.finish()?,
        })
    }
}

impl EncodedSegment {
    pub fn entry_count(&self) -> usize {
        self.frequencies.len()
    }

    pub fn entry_text_bytes(&self) -> usize {
        self.entries.len()
    }

    /// Calls `visit` with each entry of the lexicon and its frequency.
    pub fn for_each_entry(&self, mut visit: impl FnMut(&str, u64)) {
        let text = str::from_utf8(&self.entries).unwrap_or_default();
        let ends = memchr::memchr_iter(b'\n', text.as_bytes());
        let mut start = 0;
        for (end, &frequency) in ends.zip(self.frequencies.iter()) {
            visit(&text[start..end], frequency);
            start = end + 1;
        }
        self.entries.evict(0..self.entries.len());
        self.frequencies.evict(0..self.frequencies.len());
    }

    /// Returns the vocabulary id of each code.
    pub fn build_id_table<I: Copy>(&self, unit_end: I, lookup_id: impl Fn(&str) -> I) -> Vec<I> {
        let mut ids = vec![unit_end; FIRST_ENTRY_CODE as usize];
        self.for_each_entry(|entry, _| ids.push(lookup_id(entry)));
        ids.resize(ids.len().max(usize::from(ESCAPE_CODE) + 1), unit_end);
        ids
    }

    /// Writes the vocabulary id of each code in `span` to `ids`.
    pub fn decode_span<I: Copy>(&self, span: &CodeSpan, id_table: &[I], ids: &mut [I]) {
        let short_codes = &self.short_codes[span.short_range.clone()];
        let long_codes = &self.long_codes[span.long_range.clone()];
        let mut long_index = 0;
        for (id, &short_code) in ids.iter_mut().zip(short_codes) {
            // Load the next long code unconditionally, as a branch would be mispredicted.
            let long_code = long_codes.get(long_index).copied().unwrap_or(0);
            let is_escaped = short_code == ESCAPE_CODE;
            let code = std::hint::select_unpredictable(is_escaped, long_code, short_code.into());
            *id = id_table[code as usize];
            long_index += usize::from(is_escaped);
        }
        self.short_codes.evict(span.short_range.clone());
        self.long_codes.evict(span.long_range.clone());
    }
}
