//! The SIMD pass that finds pieces, 64 bytes at a time.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};
use fearless_simd_macros::simd;
use polysem_matrix::Tokens;

/// The runs of bytes that no token crosses. Each line break is a separate piece.
#[derive(Debug, Default)]
pub struct Pieces {
    starts: Vec<usize>,
    ends: Vec<usize>,
}

/// Bit masks for a chunk of 64 bytes, with one bit for each byte.
#[derive(Clone, Copy, Default)]
struct ByteClasses {
    /// Bytes that are always inside a piece.
    word: u64,
    non_ascii: u64,
    /// Punctuation that the Unicode rules can keep inside a word, as in `don't` or `u.s`.
    joiner: u64,
    newline: u64,
}

impl ByteClasses {
    #[inline(always)]
    fn from_chunk<S: Simd>(simd: S, chunk: &[u8], rule: Tokens) -> Self {
        let bytes = u8x64::from_slice(simd, chunk);
        let equals = |byte: u8| bytes.simd_eq(byte);
        let newline = equals(b'\n');
        if rule == Tokens::Whitespace {
            let space = equals(b' ') | equals(b'\t') | newline | equals(b'\x0c') | equals(b'\r');
            return Self {
                word: !space.to_bitmask(),
                newline: newline.to_bitmask(),
                ..Self::default()
            };
        }
        // Setting bit 0x20 converts an ASCII letter to lower case.
        let letter = ((bytes | 0x20) - b'a').simd_lt(26);
        let digit = (bytes - b'0').simd_lt(10);
        let non_ascii = bytes.simd_ge(0x80);
        Self {
            word: (letter | digit | equals(b'_') | non_ascii).to_bitmask(),
            non_ascii: non_ascii.to_bitmask(),
            joiner: (equals(b'.')
                | equals(b',')
                | equals(b';')
                | equals(b':')
                | equals(b'\'')
                | equals(b'"'))
            .to_bitmask(),
            newline: newline.to_bitmask(),
        }
    }

    /// Classifies the 64 bytes from `start`, with spaces past the end of the text.
    #[inline(always)]
    fn from_offset<S: Simd>(simd: S, text: &[u8], start: usize, rule: Tokens) -> Self {
        let rest = text.get(start..).unwrap_or_default();
        if let Some(chunk) = rest.get(..64) {
            return Self::from_chunk(simd, chunk, rule);
        }
        let mut padded = [b' '; 64];
        padded[..rest.len()].copy_from_slice(rest);
        Self::from_chunk(simd, &padded, rule)
    }
}

impl Pieces {
    pub fn find(&mut self, level: Level, text: &[u8], rule: Tokens) {
        self.starts.clear();
        self.ends.clear();
        dispatch!(level, simd => self.scan(simd, text, rule));
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Range<usize>> {
        self.starts.iter().zip(&self.ends).map(|(&start, &end)| start..end)
    }

    #[simd]
    fn scan<S: Simd>(&mut self, simd: S, text: &[u8], rule: Tokens) {
        let mut previous = ByteClasses::default();
        let mut current = ByteClasses::from_offset(simd, text, 0, rule);
        let mut previous_inside = 0;
        for start in (0..=text.len()).step_by(64) {
            let next = ByteClasses::from_offset(simd, text, start + 64, rule);
            let precedes_word = current.word >> 1 | next.word << 63;
            // A joiner is inside a piece between two word bytes, or after a non-ASCII byte, since a
            // Hebrew word may end in an apostrophe.
            let joins = shift_forward(current.word, previous.word) & precedes_word
                | shift_forward(current.non_ascii, previous.non_ascii);
            let inside = current.word | current.joiner & joins;
            // Pieces start and end at the edges of `inside`, and around each line break.
            let follows_inside = shift_forward(inside, previous_inside);
            let ends = follows_inside & !inside | shift_forward(current.newline, previous.newline);
            push_positions(&mut self.starts, start, inside & !follows_inside | current.newline);
            push_positions(&mut self.ends, start, ends);
            previous = current;
            current = next;
            previous_inside = inside;
        }
    }
}

/// Returns the mask of the bytes that directly follow one in `bits`, given the previous chunk's
/// mask.
#[inline(always)]
fn shift_forward(bits: u64, previous: u64) -> u64 {
    bits << 1 | previous >> 63
}

/// Appends the positions of the set `bits`. It writes 16 at a time and truncates the excess, so
/// that the branch is predictable.
#[inline(always)]
fn push_positions(positions: &mut Vec<usize>, start: usize, mut bits: u64) {
    let length = positions.len() + bits.count_ones() as usize;
    while bits != 0 {
        let mut batch = [0; 16];
        for position in &mut batch {
            *position = start + bits.trailing_zeros() as usize;
            bits &= bits.wrapping_sub(1);
        }
        positions.extend_from_slice(&batch);
    }
    positions.truncate(length);
}
