//! Parsing the Boolean cells of a cross table.

use polysem_io::Labels;

/// The localised words for true and false, in upper case as spreadsheets write them.
const BOOLEAN_WORDS: [[&str; 2]; 17] = [
    ["TRUE", "FALSE"],
    ["YES", "NO"],
    ["WAHR", "FALSCH"],
    ["VRAI", "FAUX"],
    ["VERDADERO", "FALSO"],
    ["VERDADEIRO", "FALSO"],
    ["VERO", "FALSO"],
    ["WAAR", "ONWAAR"],
    ["SANT", "FALSKT"],
    ["SAND", "FALSK"],
    ["SANN", "USANN"],
    ["TOSI", "EPÄTOSI"],
    ["PRAWDA", "FAŁSZ"],
    ["PRAVDA", "NEPRAVDA"],
    ["IGAZ", "HAMIS"],
    ["DOĞRU", "YANLIŞ"],
    ["ИСТИНА", "ЛОЖЬ"],
];

/// The value of a Boolean cell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    False,
    True,
    /// A tick or a circle, which means true.
    Tick,
    /// An x shape, which means true unless the table uses ticks for that.
    X,
}

impl Mark {
    #[inline]
    pub fn parse(cell: &str) -> Option<Self> {
        match cell {
            "" | "0" | "." | "-" | "–" | "n" | "N" => Some(Self::False),
            "1" | "y" | "Y" => Some(Self::True),
            "✓" | "✔" | "○" | "〇" | "◯" => Some(Self::Tick),
            "x" | "X" | "×" | "✕" | "✗" | "✘" => Some(Self::X),
            _ => Self::parse_word(cell).or_else(|| Self::parse_number(cell)),
        }
    }

    fn parse_word(cell: &str) -> Option<Self> {
        let mut words = BOOLEAN_WORDS.as_flattened().iter();
        let index = words.position(|word| word.eq_ignore_ascii_case(cell))?;
        Some([Self::True, Self::False][index % 2])
    }

    fn parse_number(cell: &str) -> Option<Self> {
        match cell.parse::<f64>().or_else(|_| cell.replace(',', ".").parse()).ok()? {
            0.0 => Some(Self::False),
            1.0 => Some(Self::True),
            _ => None,
        }
    }
}

/// Returns whether all `cells` are marks and some are equal, so that they cannot be labels.
pub fn are_marks(cells: impl ExactSizeIterator<Item = impl AsRef<str>> + Clone) -> bool {
    cells.clone().all(|cell| Mark::parse(cell.as_ref()).is_some())
        && cells.len() > Labels::from_distinct(cells).len()
}

/// Returns whether `cell` is a number, with a point or a comma as its decimal separator.
pub fn is_number(cell: &str) -> bool {
    cell.replace(',', ".").parse::<f64>().is_ok()
}
