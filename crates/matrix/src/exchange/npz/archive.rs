//! The NumPy arrays in a zip archive.

use std::io::{self, Cursor, Read};

use npyz::half::f16;
use npyz::{Endianness, TypeChar, TypeStr};
use zip::ZipArchive;

use super::MAX_LABEL_LENGTH;
use super::header::Header;
use crate::exchange::COMPLEX_VALUES_MESSAGE;
use polysem_io::internal::check_compression_ratio;
use polysem_io::{Error, Progress, Result};

/// The number of bytes decompressed at a time, so that memory grows with the actual data and not
/// with the declared size.
const CHUNK_BYTES: usize = 1 << 17;
const UNSUPPORTED_ARRAY_MESSAGE: &str = "expected a plain list of numbers or strings";

/// An archive whose arrays can be read on several threads.
pub struct Archive<'a> {
    file: &'a str,
    size: u64,
    zip: ZipArchive<Cursor<&'a [u8]>>,
    progress: &'a Progress,
}

impl<'a> Archive<'a> {
    pub fn new(file: &'a str, bytes: &'a [u8], progress: &'a Progress) -> Result<Self> {
        let zip = ZipArchive::new(Cursor::new(bytes)).map_err(|error| {
            Error::in_file(file, format!("expected an .npz file, got an invalid zip ({error})"))
        })?;
        Ok(Self { file, size: bytes.len() as u64, zip, progress })
    }

    pub fn contains(&self, name: &str) -> bool {
        self.zip.index_for_name(&format!("{name}.npy")).is_some()
    }

    pub fn has_arrays(&self) -> bool {
        self.zip.file_names_raw().any(|name| name.ends_with(b".npy"))
    }

    pub fn file_error(&self, message: impl ToString) -> Error {
        Error::in_file(self.file, message)
    }

    /// Reads an array of any real type in row-major order. `convert` returns each converted number,
    /// and whether it is valid.
    pub fn read_numbers<T>(
        &self,
        name: &str,
        convert: impl Fn(f64) -> (T, bool),
        describe_invalid: impl Fn(f64) -> String,
    ) -> Result<Vec<T>> {
        let mut floats = Vec::new();
        self.read_items(name, |dtype, bytes, numbers| {
            floats.clear();
            append_as_floats(dtype, bytes, &mut floats)?;
            let mut invalid = None;
            numbers.extend(floats.iter().map(|&number| {
                let (converted, is_valid) = convert(number);
                if !is_valid {
                    invalid.get_or_insert(number);
                }
                converted
            }));
            match invalid {
                Some(number) => Err(describe_invalid(number)),
                None => Ok(()),
            }
        })
    }

    /// Reads an array of byte strings or Unicode strings, without their padding.
    pub fn read_strings(&self, name: &str) -> Result<Vec<String>> {
        self.read_items(name, |dtype, bytes, strings| {
            let size = dtype.size_field() as usize;
            let push_string = |string: Option<String>| {
                let string = string.ok_or("a string is not valid Unicode")?;
                strings.push(string.trim_end_matches('\0').to_owned());
                Ok(())
            };
            match dtype.type_char() {
                TypeChar::ByteStr => (bytes.chunks(size))
                    .map(|string| String::from_utf8(string.to_vec()).ok())
                    .try_for_each(push_string),
                TypeChar::UnicodeStr => (bytes.as_chunks().0.chunks(size))
                    .map(|string| string.iter().map(|&c| char::from_u32(u32::from_le_bytes(c))))
                    .map(Iterator::collect)
                    .try_for_each(push_string),
                _ => Err(format!("expected strings, got the type {dtype}")),
            }
        })
    }

    /// Reads an array. `append` receives the item type and each chunk, in little-endian byte order.
    fn read_items<T>(
        &self,
        name: &str,
        mut append: impl FnMut(&TypeStr, &[u8], &mut Vec<T>) -> Result<(), String>,
    ) -> Result<Vec<T>> {
        let array_error =
            |message: &str| self.file_error(format!("in the array {name:?}, {message}"));
        let corruption_error =
            |error: io::Error| array_error(&format!("the data are corrupt ({error})"));
        if !self.contains(name) {
            return Err(self.file_error(format!("the array {name:?} is missing")));
        }
        let mut zip = self.zip.clone();
        let mut member =
            zip.by_name(&format!("{name}.npy")).map_err(|e| corruption_error(e.into()))?;
        let header = Header::read(&mut member).map_err(corruption_error)?;
        let header = header.ok_or_else(|| array_error(UNSUPPORTED_ARRAY_MESSAGE))?;
        let dtype = &header.dtype;
        let size = get_item_size(&header).map_err(|message| array_error(&message))?;
        let item_count = header.item_count();
        let truncation_error = || array_error(&format!("expected {item_count} items, got fewer"));
        if item_count > member.size() / size as u64 {
            return Err(truncation_error());
        }
        check_compression_ratio(item_count.saturating_mul(size_of::<T>() as u64), self.size)
            .map_err(|error| array_error(&error.to_string()))?;
        let mut items = Vec::new();
        let mut chunk = Vec::new();
        let mut remaining_count = item_count;
        while remaining_count > 0 {
            let count = remaining_count.min((CHUNK_BYTES / size) as u64);
            chunk.clear();
            member
                .by_ref()
                .take(count * size as u64)
                .read_to_end(&mut chunk)
                .map_err(corruption_error)?;
            if chunk.len() < count as usize * size {
                return Err(truncation_error());
            }
            if dtype.endianness() == Endianness::Big && dtype.type_char() != TypeChar::ByteStr {
                let unit = if dtype.type_char() == TypeChar::UnicodeStr { 4 } else { size };
                for bytes in chunk.chunks_mut(unit) {
                    bytes.reverse();
                }
            }
            items.try_reserve(count as usize).map_err(|error| Error::io(self.file, error))?;
            append(dtype, &chunk, &mut items).map_err(|message| array_error(&message))?;
            self.progress.advance(count)?;
            remaining_count -= count;
        }
        // The zip reader verifies the checksum at the end of the member.
        match member.read(&mut [0]).map_err(corruption_error)? {
            0 => Ok(items),
            _ => Err(array_error(&format!("expected {item_count} items, got more"))),
        }
    }
}

/// Returns the size of an item in bytes, or an error message if the array is unsupported.
fn get_item_size(header: &Header) -> Result<usize, String> {
    if header.dtype.uses_pickled_array() {
        return Err(
            "the items are pickled objects, which could run code; save numbers or strings".into()
        );
    }
    if header.dtype.size_field() > MAX_LABEL_LENGTH as u64 {
        return Err(format!("the strings exceed the limit of {MAX_LABEL_LENGTH} characters"));
    }
    let is_row_major = header.shape.len() <= 1 || !header.is_fortran_order;
    header
        .dtype
        .num_bytes()
        .filter(|&size| size > 0 && is_row_major)
        .ok_or_else(|| UNSUPPORTED_ARRAY_MESSAGE.into())
}

/// Appends the numbers in `bytes` as `f64`, which represents any valid index exactly.
fn append_as_floats(dtype: &TypeStr, bytes: &[u8], numbers: &mut Vec<f64>) -> Result<(), String> {
    macro_rules! append_from {
        ($type:ty) => {
            numbers.extend(bytes.as_chunks().0.iter().map(|&n| <$type>::from_le_bytes(n) as f64))
        };
    }
    match (dtype.type_char(), dtype.size_field()) {
        (TypeChar::Bool | TypeChar::Uint, 1) => append_from!(u8),
        (TypeChar::Uint, 2) => append_from!(u16),
        (TypeChar::Uint, 4) => append_from!(u32),
        (TypeChar::Uint, 8) => append_from!(u64),
        (TypeChar::Int, 1) => append_from!(i8),
        (TypeChar::Int, 2) => append_from!(i16),
        (TypeChar::Int, 4) => append_from!(i32),
        (TypeChar::Int, 8) => append_from!(i64),
        (TypeChar::Float, 2) => {
            numbers.extend(bytes.as_chunks().0.iter().map(|&n| f16::from_le_bytes(n).to_f64()));
        }
        (TypeChar::Float, 4) => append_from!(f32),
        (TypeChar::Float, 8) => append_from!(f64),
        (TypeChar::Complex, _) => return Err(COMPLEX_VALUES_MESSAGE.to_owned()),
        _ => return Err(format!("the type {dtype} is not supported; save it as float64")),
    }
    Ok(())
}
