//! The header of a NumPy array.
//!
//! It is a Python dictionary. A general parser would recurse without bound on nested input, so this
//! one accepts only the flat dictionary of a plain array.

use std::io::{self, Read};

use npyz::TypeStr;

/// The maximum length of a header, as in NumPy.
const MAX_HEADER_BYTES: u32 = 10_000;

pub struct Header {
    pub dtype: TypeStr,
    pub shape: Vec<u64>,
    /// Whether the items are in column-major order.
    pub is_fortran_order: bool,
}

impl Header {
    /// Reads the header. Returns `None` for an unsupported one, such as that of a structured array.
    pub fn read(array: &mut impl Read) -> io::Result<Option<Self>> {
        let mut magic = [0; 8];
        let mut length = [0; 4];
        array.read_exact(&mut magic)?;
        match magic.strip_prefix(b"\x93NUMPY") {
            Some([1, 0]) => array.read_exact(&mut length[..2])?,
            Some([2 | 3, 0]) => array.read_exact(&mut length)?,
            _ => return Err(io::Error::other("expected a NumPy array of version 1 to 3")),
        }
        let length = u32::from_le_bytes(length);
        if length > MAX_HEADER_BYTES {
            return Err(io::Error::other(format!(
                "the header has {length} bytes, which exceeds the limit of {MAX_HEADER_BYTES}"
            )));
        }
        Ok(Self::parse(&io::read_to_string(array.take(length.into()))?))
    }

    fn parse(dictionary: &str) -> Option<Self> {
        const PUNCTUATION: [char; 4] = ['\'', '"', ':', ' '];
        let find_value = |key| Some(dictionary.split_once(key)?.1.trim_start_matches(PUNCTUATION));
        let lengths = find_value("shape")?.strip_prefix('(')?.split_once(')')?.0;
        // Python 2 ends a long integer with an L.
        let lengths = lengths.split([',', ' ', 'L']).filter(|length| !length.is_empty());
        Some(Self {
            dtype: find_value("descr")?.split(PUNCTUATION).next()?.parse().ok()?,
            shape: lengths.map(|length| length.parse().ok()).collect::<Option<_>>()?,
            is_fortran_order: find_value("fortran_order")?.starts_with("True"),
        })
    }

    pub fn item_count(&self) -> u64 {
        self.shape.iter().fold(1, |item_count, &length| item_count.saturating_mul(length))
    }
}
