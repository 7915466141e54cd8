//! The dependency labels of each annotation scheme, as tables of rules that convert them to UD 2.
//!
//! No label has conflicting meanings in two schemes, so the scheme of a file need not be known.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::ConlluWord;

/// An edge under conversion. Its fields are indices of `words`.
#[derive(Clone, Copy)]
pub struct Edge<'e> {
    pub words: &'e [ConlluWord<'e>],
    pub head: usize,
    pub dependent: usize,
    /// The dependent in the file. It is a function word if `dependent` has replaced one.
    pub original: usize,
}

/// Labels separated by spaces, a condition on an edge that has one, and a relation of UD 2.
type Rule = (&'static str, fn(Edge) -> bool, &'static str);

/// The rules of a scheme. In each list, the first match applies.
struct Scheme {
    /// The edges whose head is a function word, each with the relation of that word in UD 2.
    function_heads: &'static [Rule],
    /// The relation of each other edge. If no rule matches, it is the label.
    relations: &'static [Rule],
}

/// The relations of UD 2, which may have any subtype.
#[rustfmt::skip]
const UD2_RELATIONS: [&str; 37] = [
    "acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf", "compound",
    "conj", "cop", "csubj", "dep", "det", "discourse", "dislocated", "expl", "fixed", "flat",
    "goeswith", "iobj", "list", "mark", "nmod", "nsubj", "nummod", "obj", "obl", "orphan",
    "parataxis", "punct", "reparandum", "root", "vocative", "xcomp",
];

/// UD 1, and the subtypes of UD 2 that are merged.
const UD: Scheme = Scheme {
    function_heads: &[],
    relations: &[
        ("obl:tmod obl:npmod obl:unmarked", always, "obl"),
        ("nmod nmod:tmod nmod:npmod", modifies_verb, "obl"),
        ("nmod:tmod nmod:npmod nmod:unmarked", always, "nmod"),
        ("nmod:agent", always, "obl:agent"),
        ("dobj", always, "obj"),
        ("nsubjpass", always, "nsubj:pass"),
        ("csubjpass", always, "csubj:pass"),
        ("auxpass", always, "aux:pass"),
        ("aux", |edge| matches!(edge.dependent().lemma, "れる" | "られる"), "aux:pass"),
        ("neg", |edge| edge.dependent().upos == "DET", "det"),
        ("neg", always, "advmod"),
        ("mwe", always, "fixed"),
        ("name foreign", always, "flat"),
        ("remnant", always, "orphan"),
    ],
};

/// spaCy's English and Chinese models, and the basic Stanford dependencies that they derive from.
const SPACY: Scheme = Scheme {
    function_heads: &[
        ("pobj pcomp", |edge| edge.dependent().relation == "pobj", "case"),
        ("prep", continues_preposition, "case"),
        ("pcomp", |edge| edge.dependent().upos != "ADP", "mark"),
        ("attr acomp", |edge| edge.head().lemma == "be", "cop"),
    ],
    relations: &[
        ("prep", |edge| edge.dependent().relation == "pcomp" && modifies_noun(edge), "acl"),
        ("prep", |edge| edge.dependent().relation == "pcomp", "advcl"),
        ("prep pobj npadvmod tmod", modifies_noun, "nmod"),
        ("prep pobj npadvmod tmod", always, "obl"),
        ("dative", |edge| edge.dependent().relation == "pobj", "obl"),
        ("dative", always, "iobj"),
        ("pcomp", |edge| edge.dependent().upos == "ADP" && edge.head().relation == "pobj", "case"),
        ("pcomp", always, "ccomp"),
        ("vmod partmod infmod", modifies_noun, "acl"),
        ("vmod partmod infmod purpcl", always, "advcl"),
        ("agent", always, "obl:agent"),
        ("prt", always, "compound:prt"),
        ("relcl rcmod", always, "acl:relcl"),
        ("poss", always, "nmod:poss"),
        ("possessive", always, "case"),
        ("predet", always, "det:predet"),
        ("preconj", always, "cc:preconj"),
        ("attr acomp oprd", always, "xcomp"),
        ("quantmod", always, "advmod"),
        ("nn number", always, "compound"),
        ("num", always, "nummod"),
        ("complm", always, "mark"),
        ("abbrev", always, "appos"),
        ("intj", always, "discourse"),
        ("meta etc rel subtok", always, "dep"),
    ],
};

/// The TIGER treebank, as in spaCy's German models.
const TIGER: Scheme = Scheme {
    function_heads: &[
        ("nk", |edge| edge.head().upos == "ADP" && !is_attribute(edge), "case"),
        ("oc", |edge| edge.head().lemma == "werden" && is_participle(edge), "aux:pass"),
        ("oc", has_auxiliary_head, "aux"),
        ("pd", |edge| has_auxiliary_head(edge) && is_participle(edge), "aux:pass"),
        ("pd", has_auxiliary_head, "cop"),
        ("cj", |edge| edge.head().relation == "cd", "cc"),
    ],
    relations: &[
        ("sb sp", is_clause, "csubj"),
        ("sb sp", always, "nsubj"),
        ("oa oa2", always, "obj"),
        ("da", always, "iobj"),
        ("sbp", always, "obl:agent"),
        ("oc re", modifies_noun, "acl"),
        ("oc", is_infinitive, "xcomp"),
        ("oc re", always, "ccomp"),
        ("pd", always, "xcomp"),
        ("rc", always, "acl:relcl"),
        ("svp", always, "compound:prt"),
        ("cd", |edge| edge.dependent == edge.original, "cc"),
        ("cd cj", always, "conj"),
        ("ju", always, "cc"),
        ("cp pm", always, "mark"),
        ("ac cm", always, "case"),
        ("ep ph", always, "expl"),
        ("ng", always, "advmod"),
        ("app", always, "appos"),
        ("pnc uc", always, "flat"),
        ("adc nmc", always, "compound"),
        ("avc", always, "fixed"),
        ("par rs", always, "parataxis"),
        ("dm", always, "discourse"),
        ("vo", always, "vocative"),
    ],
};

/// Surface-syntactic Universal Dependencies.
const SUD: Scheme = Scheme {
    function_heads: &[
        ("comp:aux@pass", always, "aux:pass"),
        ("comp:aux@caus", always, "aux:caus"),
        ("comp:aux", always, "aux"),
        ("comp:pred", has_auxiliary_head, "cop"),
        ("comp comp:obj", |edge| edge.head().upos == "SCONJ", "mark"),
        ("comp comp:obj", |edge| has_adposition_head(edge) && is_clause(edge), "mark"),
        ("comp comp:obj", has_adposition_head, "case"),
    ],
    relations: &[
        ("subj@pass", is_clause, "csubj:pass"),
        ("subj@pass", always, "nsubj:pass"),
        ("subj@caus", always, "nsubj:caus"),
        ("subj@expl comp@expl comp@pass unk@expl", always, "expl"),
        ("subj", is_clause, "csubj"),
        ("subj", always, "nsubj"),
        ("comp:obl@agent", always, "obl:agent"),
        ("comp:obj@agent", always, "obj:agent"),
        ("comp:obj@lvc", always, "obj:lvc"),
        ("comp:pred comp:aux comp:aux@pass comp:aux@caus comp:obj@x", always, "xcomp"),
        ("comp comp:obj comp:obl", is_infinitive, "xcomp"),
        ("comp comp:obj comp:obl", is_clause, "ccomp"),
        ("comp comp:obj comp:obl", |edge| edge.original().upos == "ADP", "obl"),
        ("comp comp:obj", always, "obj"),
        ("comp:obl", always, "iobj"),
        ("comp:cleft", always, "advcl"),
        ("mod@relcl", always, "acl:relcl"),
        ("mod@poss udep@poss det@poss", always, "nmod:poss"),
        ("compound@prt", always, "compound:prt"),
        ("conj:coord conj:dicto", always, "conj"),
        ("conj:appos", always, "appos"),
        ("unk", always, "fixed"),
    ],
};

/// The labels of TIGER and SUD for a modifier of any category.
const MODIFIER_LABELS: &str = "mo mnr nk ag pg op og cvc ams mod udep";

/// The relation of such a modifier, which the categories of the two words determine.
const MODIFIERS: Scheme = Scheme {
    function_heads: &[],
    relations: &[
        (MODIFIER_LABELS, |edge| is_clause(edge) && modifies_noun(edge), "acl"),
        (MODIFIER_LABELS, is_clause, "advcl"),
        (MODIFIER_LABELS, |edge| is_nominal(edge) && modifies_noun(edge), "nmod"),
        (MODIFIER_LABELS, is_nominal, "obl"),
        (MODIFIER_LABELS, |edge| edge.dependent().upos == "DET", "det"),
        (MODIFIER_LABELS, |edge| edge.dependent().upos == "NUM", "nummod"),
        (MODIFIER_LABELS, |edge| edge.dependent().upos == "ADJ" && modifies_noun(edge), "amod"),
        (MODIFIER_LABELS, always, "advmod"),
    ],
};

/// The rules of all schemes for one label.
#[derive(Default)]
pub struct LabelRules {
    function_heads: Vec<Rule>,
    relations: Vec<Rule>,
}

static RULES_BY_LABEL: LazyLock<HashMap<&str, LabelRules>> = LazyLock::new(|| {
    let mut index: HashMap<_, _> =
        UD2_RELATIONS.into_iter().map(|label| (label, LabelRules::default())).collect();
    for scheme in [UD, SPACY, TIGER, SUD, MODIFIERS] {
        for rule in scheme.function_heads {
            for label in rule.0.split(' ') {
                index.entry(label).or_default().function_heads.push(*rule);
            }
        }
        for rule in scheme.relations {
            for label in rule.0.split(' ') {
                index.entry(label).or_default().relations.push(*rule);
            }
        }
    }
    index
});

static NO_RULES: LabelRules = LabelRules { function_heads: Vec::new(), relations: Vec::new() };

impl LabelRules {
    /// Returns the rules for `label`, or `None` if no scheme has it. A deep feature of SUD, as in
    /// `mod@tmod`, is ignored unless a table names it.
    pub fn find(label: &str) -> Option<&'static Self> {
        if let Some(rules) = RULES_BY_LABEL.get(label) {
            return Some(rules);
        }
        if let Some((surface_label, _)) = label.split_once('@') {
            return Self::find(surface_label);
        }
        let (base, _) = label.split_once(':')?;
        // A subtype of UD, such as `nmod:poss`, is a relation of its own.
        if UD2_RELATIONS.contains(&base) { Some(&NO_RULES) } else { RULES_BY_LABEL.get(base) }
    }

    /// Returns the relation that the head of `edge` has in UD 2, if it is a function word.
    pub fn find_function_relation(&self, edge: Edge) -> Option<&'static str> {
        apply_first_rule(&self.function_heads, edge)
    }

    /// Returns the relation of `edge` in UD 2, or `None` if no rule changes its label.
    pub fn find_relation(&self, edge: Edge) -> Option<&'static str> {
        apply_first_rule(&self.relations, edge)
    }
}

fn apply_first_rule(rules: &[Rule], edge: Edge) -> Option<&'static str> {
    rules.iter().find(|(_, condition, _)| condition(edge)).map(|&(.., relation)| relation)
}

impl<'e> Edge<'e> {
    fn head(self) -> &'e ConlluWord<'e> {
        &self.words[self.head]
    }

    fn dependent(self) -> &'e ConlluWord<'e> {
        &self.words[self.dependent]
    }

    fn original(self) -> &'e ConlluWord<'e> {
        &self.words[self.original]
    }
}

fn always(_: Edge) -> bool {
    true
}

fn modifies_verb(edge: Edge) -> bool {
    edge.head().upos == "VERB"
}

fn modifies_noun(edge: Edge) -> bool {
    !matches!(edge.head().upos, "VERB" | "AUX" | "ADJ" | "ADV")
}

fn has_auxiliary_head(edge: Edge) -> bool {
    edge.head().upos == "AUX"
}

fn has_adposition_head(edge: Edge) -> bool {
    matches!(edge.head().upos, "ADP" | "PART")
}

/// Returns whether the head is the first of two prepositions, as in "out of nets".
fn continues_preposition(edge: Edge) -> bool {
    edge.dependent().relation == "pobj"
        && edge.head().upos == "ADP"
        && edge.words.get(edge.head + 1).is_some_and(|next| next.upos == "ADP")
}

fn is_attribute(edge: Edge) -> bool {
    matches!(edge.dependent().upos, "DET" | "ADJ")
}

fn is_nominal(edge: Edge) -> bool {
    matches!(edge.dependent().upos, "NOUN" | "PROPN" | "PRON" | "SYM" | "X" | "_")
        || edge.original().upos == "ADP"
}

fn is_clause(edge: Edge) -> bool {
    matches!(edge.dependent().upos, "VERB" | "AUX")
        || matches!(edge.original().upos, "AUX" | "SCONJ")
}

fn is_participle(edge: Edge) -> bool {
    let word = edge.original();
    word.is_past_participle() || word.upos == "VERB" && word.has_feature("VerbForm", "Part")
}

fn is_infinitive(edge: Edge) -> bool {
    let is_marked = matches!(edge.original().upos, "ADP" | "PART");
    let verb = if is_marked { edge.dependent() } else { edge.original() };
    verb.has_feature("VerbForm", "Inf") || matches!(verb.xpos, "VB" | "VVINF" | "VVIZU")
}
