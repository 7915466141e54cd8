//! Detection, decoding and encoding of compressed files.

use std::io::{self, Read, Write};
use std::path::Path;

use bzip2::{read::MultiBzDecoder, write::BzEncoder};
use flate2::{read::MultiGzDecoder, write::GzEncoder};
use liblzma::{read::XzDecoder, write::XzEncoder};

use super::get_last_extension;

pub type ByteStream = Box<dyn Read + Send>;

const XZ_LEVEL: u32 = 3;
/// The largest window that the Zstandard format allows, as a power of 2.
const MAX_ZSTD_WINDOW_LOG: u32 = 31;

/// Checks the ratio of `decompressed_bytes` to `compressed_bytes`, to reject decompression bombs.
///
/// # Errors
///
/// Fails above 64 MiB if the ratio exceeds 1,000.
pub fn check_compression_ratio(decompressed_bytes: u64, compressed_bytes: u64) -> io::Result<()> {
    const MAX_UNCHECKED_BYTES: u64 = 1 << 26;
    const MAX_RATIO: u64 = 1000;
    if decompressed_bytes <= MAX_UNCHECKED_BYTES.max(compressed_bytes.saturating_mul(MAX_RATIO)) {
        return Ok(());
    }
    let message = format!(
        "the compression ratio exceeds the limit of {MAX_RATIO}; decompress the file first"
    );
    Err(io::Error::new(io::ErrorKind::FileTooLarge, message))
}

#[derive(Clone, Copy)]
pub enum Compression {
    Gzip,
    Bzip2,
    Xz,
    Zstd,
}

impl Compression {
    /// The number of bytes that [`from_magic`](Self::from_magic) needs.
    pub const MAGIC_LENGTH: usize = 5;

    pub fn from_path(path: &Path) -> Option<Self> {
        match get_last_extension(path)?.as_str() {
            "gz" => Some(Self::Gzip),
            "bz2" => Some(Self::Bzip2),
            "xz" => Some(Self::Xz),
            "zst" => Some(Self::Zstd),
            _ => None,
        }
    }

    pub fn from_magic(magic: &[u8]) -> Option<Self> {
        match magic {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31 | 0x17] => Some(Self::Bzip2),
            [0xfd, b'7', b'z', b'X', b'Z'] => Some(Self::Xz),
            // The second form is the skippable frame that parallel compressors start with.
            [0x28, 0xb5, 0x2f, 0xfd, _] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, _] => Some(Self::Zstd),
            _ => None,
        }
    }

    /// Returns a decoder of all members, since concatenation and parallel compression produce
    /// several.
    pub fn decode(self, compressed: ByteStream) -> io::Result<ByteStream> {
        Ok(match self {
            Self::Gzip => Box::new(MultiGzDecoder::new(compressed)),
            Self::Bzip2 => Box::new(MultiBzDecoder::new(compressed)),
            Self::Xz => Box::new(XzDecoder::new_multi_decoder(compressed)),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::new(compressed)?;
                decoder.window_log_max(MAX_ZSTD_WINDOW_LOG)?;
                Box::new(decoder)
            }
        })
    }

    /// Compresses the output of `write_contents` into `sink`.
    pub fn encode(
        self,
        sink: &mut dyn Write,
        write_contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        macro_rules! encode_with {
            ($encoder:expr) => {{
                let mut encoder = $encoder;
                write_contents(&mut encoder)?;
                encoder.finish().map(drop)
            }};
        }
        match self {
            Self::Gzip => encode_with!(GzEncoder::new(sink, Default::default())),
            Self::Bzip2 => encode_with!(BzEncoder::new(sink, Default::default())),
            Self::Xz => encode_with!(XzEncoder::new(sink, XZ_LEVEL)),
            Self::Zstd => {
                let mut encoder = zstd::Encoder::new(sink, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                encode_with!(encoder)
            }
        }
    }
}
