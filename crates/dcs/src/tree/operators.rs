//! Recognises negations, quantifiers, modal words and copulas, in a parse or in the notation.

use polysem_corpus::conllu::ConlluWord;

use super::{Field, ScopeOperator};

/// Returns the operator that `word` applies to its head by `relation`. Such a word gets no node.
pub fn parse_dependent(word: &ConlluWord, lemma: &str, relation: &str) -> Option<ScopeOperator> {
    let has_negative_tag =
        || matches!(word.relation, "neg" | "ng") || word.has_feature("Polarity", "Neg");
    match relation.split(':').next()? {
        "det" if matches!(lemma, "no" | "neither") || has_negative_tag() => Some(ScopeOperator::NO),
        "det" | "advmod" | "aux" | "amod" => match lemma {
            "not" | "n't" | "nt" | "never" | "no" | "nowhere" | "ない" | "ず" | "ぬ" => {
                Some(ScopeOperator::NOT)
            }
            _ if has_negative_tag() => Some(ScopeOperator::NOT),
            "barely" | "scarcely" => ScopeOperator::from_word("hardly"),
            // These are only degree modifiers of an adjective: "most famous", "all alone".
            "most" | "all" if relation == "advmod" => None,
            _ => ScopeOperator::from_word(lemma),
        },
        "cc" => match lemma {
            "or" => Some(ScopeOperator::OR),
            "nor" | "neither" => Some(ScopeOperator::NOT),
            _ => None,
        },
        _ => None,
    }
}

/// Returns the operator that `word` applies to the next word in the notation.
pub fn parse_keyword(word: &str) -> Option<ScopeOperator> {
    let is_negation = word == "never" || word.ends_with("n't") || word.ends_with("n’t");
    if is_negation { Some(ScopeOperator::NOT) } else { ScopeOperator::from_word(word) }
}

/// Returns whether a lowercase `verb` of the notation or of a triple is a copula.
pub fn is_copula(verb: &str) -> bool {
    matches!(verb, "is" | "be" | "are" | "isa" | "is_a" | "is-a" | "is a" | "is an")
}

/// Replaces the field "without" with "with", and returns the negation that the child then needs.
pub fn extract_field_negation(field: &mut Field) -> Option<ScopeOperator> {
    (field.as_str() == "without").then(|| {
        *field = Field::from_name("with");
        ScopeOperator::NOT
    })
}

/// Returns the noun and the operator that are equivalent to a pronoun such as "nobody".
pub fn expand_pronoun(lemma: &str) -> Option<(&'static str, Option<ScopeOperator>)> {
    let (noun, quantifier) = match lemma {
        "someone" | "somebody" => ("person", ""),
        "anyone" | "anybody" => ("person", "any"),
        "everyone" | "everybody" => ("person", "every"),
        "nobody" | "noone" | "no-one" => ("person", "no"),
        "anything" => ("something", "any"),
        "everything" => ("something", "every"),
        "nothing" | "none" | "neither" => ("something", "no"),
        "all" => ("something", "all"),
        "each" => ("something", "each"),
        "few" => ("something", "few"),
        _ => return None,
    };
    Some((noun, ScopeOperator::from_word(quantifier)))
}
