//! The effect of each element of HTML, TEI and other XML on the running text.

use polysem_matrix::Boundary;

/// The classes of the editor's notes and the colophon in the XHTML of Aozora Bunko.
pub const SKIPPED_CLASSES: [&[u8]; 3] =
    [b"notes", b"notation_notes", b"bibliographical_information"];

/// The vocabulary of a document, which decides what names such as `s`, `title` and `note` mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Html,
    Tei,
    Xml,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Element {
    /// Formatting, which may be inside a word.
    Inline,
    /// A token, which starts a word.
    Word,
    /// A line or page break of the printed source, which is a space unless it has `break="no"`.
    Milestone,
    /// A unit of running text.
    Block(Boundary),
    /// A group of blocks.
    Container(Boundary),
    /// Not running text.
    Skipped,
    /// Not running text, and not markup either.
    Script,
    /// The original reading in a TEI `choice`, which also holds the edited one.
    Original,
    Unknown,
}

impl Dialect {
    /// Returns the dialect whose root element is `name`.
    pub fn from_root(name: &[u8]) -> Option<Self> {
        match name {
            b"html" => Some(Self::Html),
            b"tei" | b"tei.2" | b"teicorpus" | b"teiheader" | b"bncdoc" => Some(Self::Tei),
            _ => None,
        }
    }

    /// Returns the kind of the element `name`, which is in lower case and has no namespace prefix.
    pub fn classify_element(self, name: &[u8]) -> Element {
        use Boundary::{Document, Line, Paragraph, Sentence};
        use Element::*;
        match (self, name) {
            (Self::Html, b"s" | b"u") => Inline,
            (Self::Html, b"title" | b"nav" | b"svg" | b"select" | b"template" | b"noscript") => {
                Skipped
            }
            (Self::Html, b"article" | b"main" | b"aside" | b"header" | b"footer") => {
                Container(Paragraph)
            }
            (Self::Tei, b"note" | b"fw" | b"speaker" | b"rdg" | b"desc" | b"figdesc") => Skipped,
            (Self::Tei, b"facsimile" | b"standoff") => Skipped,
            (Self::Tei, b"text" | b"front" | b"back" | b"sp" | b"lg") => Container(Paragraph),
            (Self::Tei, b"stage" | b"castitem" | b"trailer" | b"titlepart" | b"byline") => {
                Block(Paragraph)
            }
            // In Senseval's XML, `head` marks the target word of a sentence.
            (Self::Tei, b"head") => Block(Paragraph),
            (Self::Tei, b"sic" | b"orig" | b"abbr") => Original,
            (Self::Xml, b"doc" | b"document" | b"text" | b"article") => Container(Document),
            (_, b"html" | b"tei" | b"tei.2" | b"bncdoc") => Container(Document),
            (_, b"script" | b"style") => Script,
            (_, b"teiheader" | b"rt" | b"rp" | b"del" | b"math") => Skipped,
            (_, b"w" | b"wf" | b"tok" | b"token" | b"word") => Word,
            (_, b"lb" | b"pb" | b"cb" | b"gap") => Milestone,
            (_, b"b" | b"i" | b"em" | b"strong" | b"span" | b"font" | b"small" | b"big") => Inline,
            (_, b"sub" | b"sup" | b"ruby" | b"rb" | b"hi" | b"c" | b"pc" | b"g") => Inline,
            (_, b"br" | b"l" | b"line") => Block(Line),
            (_, b"s" | b"sentence") => Block(Sentence),
            (_, b"p" | b"para" | b"paragraph" | b"ab" | b"u" | b"pre" | b"blockquote") => {
                Block(Paragraph)
            }
            (_, b"caption" | b"figcaption" | [b'h', b'1'..=b'6']) => Block(Paragraph),
            (_, b"li" | b"dt" | b"dd" | b"td" | b"th" | b"cell") => Block(Paragraph),
            (_, b"body" | b"div" | [b'd', b'i', b'v', b'0'..=b'7'] | b"section") => {
                Container(Paragraph)
            }
            (_, b"ul" | b"ol" | b"dl" | b"item" | b"table" | b"tr" | b"row") => {
                Container(Paragraph)
            }
            (_, b"hr" | b"figure" | b"address" | b"center" | b"form") => Container(Paragraph),
            _ => Unknown,
        }
    }
}
