//! The labels of nodes and edges: fields, word classes and scope operators.

use std::fmt;

use polysem_io::case_fold;
use strum::{EnumString, IntoStaticStr};

/// A field of a tuple, such as the agent of an event.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Field {
    /// `ARG`: the entity itself.
    #[default]
    Arg,
    /// `SUBJ`: the subject of a verb or an adjective.
    Subj,
    /// `COMP`: the object or the complement.
    Comp,
    /// A field that is named after an adposition or a conjunction, such as `in`.
    Marked(Box<str>),
}

impl Field {
    /// Returns the field with `name`, ignoring case. It also accepts `subject`, `object` and `obj`.
    pub fn from_name(name: &str) -> Self {
        match &*case_fold(name) {
            "arg" => Self::Arg,
            "subj" | "subject" => Self::Subj,
            "comp" | "obj" | "object" => Self::Comp,
            other => Self::Marked(other.into()),
        }
    }

    /// Returns the name of the field.
    pub fn as_str(&self) -> &str {
        match self {
            Self::Arg => "ARG",
            Self::Subj => "SUBJ",
            Self::Comp => "COMP",
            Self::Marked(name) => name,
        }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// The part of speech of a content word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, IntoStaticStr)]
#[strum(ascii_case_insensitive)]
pub enum WordClass {
    /// A common noun.
    #[strum(to_string = "n", serialize = "noun")]
    Noun,
    /// A proper name, which has the same referent wherever it occurs.
    #[strum(to_string = "name")]
    Name,
    /// A pronoun.
    #[strum(to_string = "pron")]
    Pronoun,
    /// A verb.
    #[strum(to_string = "v", serialize = "verb")]
    Verb,
    /// An adjective or an adverb.
    #[strum(to_string = "a", serialize = "adj", serialize = "adv")]
    Modifier,
    /// A numeral.
    #[strum(to_string = "num")]
    Number,
}

/// A word that sets and vectors cannot express, such as `not`, and that inference must respect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ScopeOperator(&'static str);

impl ScopeOperator {
    /// Negates one word.
    pub const NOT: Self = Self("not");
    /// The negated existential quantifier.
    pub const NO: Self = Self("no");
    /// Marks a word as one of several alternatives.
    pub const OR: Self = Self("or");

    const QUANTIFIERS: [&str; 9] =
        ["no", "all", "every", "each", "most", "few", "only", "any", "exactly"];
    const NON_QUANTIFIERS: [&str; 17] = [
        "not", "or", "can", "could", "may", "might", "must", "should", "would", "maybe", "perhaps",
        "possibly", "almost", "nearly", "hardly", "seldom", "rarely",
    ];

    /// Returns the operator for a lowercase `word`, if it is one.
    pub fn from_word(word: &str) -> Option<Self> {
        Self::QUANTIFIERS
            .iter()
            .chain(&Self::NON_QUANTIFIERS)
            .find(|&&name| name == word)
            .map(|name| Self(name))
    }

    /// Returns the word of the operator.
    pub fn as_str(self) -> &'static str {
        self.0
    }

    /// Returns whether it is `not` or `no`.
    pub fn is_negation(self) -> bool {
        self == Self::NOT || self == Self::NO
    }

    /// Returns whether it asserts neither a proposition nor its negation, as `may` does.
    pub(crate) fn is_possibility(self) -> bool {
        matches!(self.0, "or" | "may" | "might" | "maybe" | "perhaps" | "possibly")
    }

    /// Returns whether it has scope over the whole sentence, as `every` does.
    pub fn is_quantifier(self) -> bool {
        Self::QUANTIFIERS.contains(&self.0)
    }
}
