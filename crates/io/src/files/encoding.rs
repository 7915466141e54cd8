//! Text encodings other than UTF-8.

use std::borrow::Cow;
use std::str::FromStr;

use crate::{Error, Result};

/// The names that Windows, Python and Java give to encodings, without `-` and `_`, where they are
/// not labels of the WHATWG Encoding Standard.
const ALIASES: [(&str, &[&str]); 7] = [
    ("shift_jis", &["cp932", "932", "windows932", "windows31j", "shiftjis", "mskanji", "sjiswin"]),
    ("euc-jp", &["eucjp", "ujis", "cp51932"]),
    ("gbk", &["cp936", "ms936"]),
    ("euc-kr", &["euckr", "cp949", "ms949", "uhc"]),
    ("big5", &["cp950", "ms950"]),
    ("windows-874", &["cp874"]),
    ("utf-8", &["utf8sig", "cp65001"]),
];

/// An encoding, parsed from a name such as `latin1`, `shift_jis` or `euc-jp`.
///
/// ```
/// use polysem_io::{Progress, Source};
///
/// let file = Source::memory("old.txt", b"caf\xe9").with_encoding(Some("latin1".parse()?));
/// assert_eq!(file.open()?.read_text(&Progress::default())?, "café");
/// # Ok::<(), polysem_io::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(pub(super) &'static encoding_rs::Encoding);

impl Encoding {
    /// Windows-1252, the common superset of Latin-1.
    pub const LATIN_1: Self = Self(&encoding_rs::WINDOWS_1252_INIT);

    /// Shift JIS with Microsoft's extensions, also known as CP932.
    pub const SHIFT_JIS: Self = Self(&encoding_rs::SHIFT_JIS_INIT);

    /// Returns the decoded text, or `None` if `bytes` are invalid in this encoding.
    pub fn decode(self, bytes: &[u8]) -> Option<Cow<'_, str>> {
        self.0.decode_without_bom_handling_and_without_replacement(bytes)
    }

    /// Returns the encoding of the byte-order mark at the start of `head`, if there is one.
    pub(super) fn from_bom(head: &[u8]) -> Option<Self> {
        encoding_rs::Encoding::for_bom(head).map(|(encoding, _)| Self(encoding))
    }
}

impl FromStr for Encoding {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let compact_name = name.replace(['_', '-'], "").to_ascii_lowercase();
        let alias = ALIASES.iter().find(|(_, aliases)| aliases.contains(&&*compact_name));
        let name = alias.map_or(name, |&(label, _)| label);
        for label in [name.to_owned(), name.replace('_', "-"), compact_name] {
            if let Some(encoding) =
                encoding_rs::Encoding::for_label_no_replacement(label.as_bytes())
            {
                return Ok(Self(encoding));
            }
        }
        let expected = "a known encoding, such as latin1, shift_jis or euc-jp";
        Err(Error::invalid_parameter("encoding", format!("{name:?}"), expected))
    }
}
