//! Converts the trees of other annotation schemes to UD 2.

use polysem_io::internal::UNIVERSAL_TAGS;

use super::ConlluWord;
use super::labels::{Edge, LabelRules};

/// The edge from a word to its head.
#[derive(Clone, Copy, Debug)]
pub struct DependencyLink<'a> {
    /// The index of its head. A root has none.
    pub head: Option<usize>,
    /// The word's relation to the head, in UD 2.
    pub relation: &'a str,
}

/// Returns the link of each word in UD 2. The labels of the schemes do not conflict, so the input
/// scheme need not be known.
pub fn convert_to_ud2<'a>(words: &[ConlluWord<'a>]) -> Vec<DependencyLink<'a>> {
    let mut links: Vec<_> = words
        .iter()
        .map(|word| DependencyLink { head: word.head, relation: word.relation })
        .collect();
    let originals = promote_content_words(words, &mut links);
    for (dependent, link) in links.iter_mut().enumerate() {
        link.relation = match link.head {
            Some(head) => {
                let edge = Edge { words, head, dependent, original: originals[dependent] };
                convert_label(link.relation, edge)
            }
            None => "root",
        };
    }
    mark_comparisons(words, &mut links);
    attach_conjunctions_forward(&mut links);
    mark_passives(words, &mut links);
    links
}

/// Returns an error message if a dependent of a verb has an unknown label, or if a subject, an
/// object or its head has an unknown tag. The arguments of the verb cannot be identified then.
pub fn check_annotation(words: &[ConlluWord]) -> Result<(), String> {
    for word in words {
        let Some(head) = word.head.map(|head| &words[head]) else { continue };
        let may_be_verb = matches!(head.upos, "VERB" | "AUX" | "_") || has_unknown_tag(head);
        if may_be_verb && has_unknown_label(word) {
            let unknown = words.iter().filter(|word| has_unknown_label(word));
            return Err(format!(
                "unknown dependency labels {}; expected those of UD 1, UD 2, SUD, spaCy, Stanford \
                 or TIGER",
                format_distinct(unknown.map(|word| word.relation))
            ));
        }
        let is_argument =
            matches!(word.relation, "nsubj" | "obj" | "dobj" | "sb" | "oa" | "subj" | "comp:obj");
        if is_argument && (has_unknown_tag(word) || has_unknown_tag(head)) {
            let unknown = words.iter().filter(|word| has_unknown_tag(word));
            return Err(format!(
                "unknown part-of-speech tags {}; expected those of UD, Penn, CLAWS or STTS, or _",
                format_distinct(unknown.map(|word| word.upos))
            ));
        }
    }
    Ok(())
}

fn has_unknown_label(word: &ConlluWord) -> bool {
    word.head.is_some() && LabelRules::find(word.relation).is_none()
}

fn has_unknown_tag(word: &ConlluWord) -> bool {
    word.upos != "_" && !UNIVERSAL_TAGS.contains(&word.upos)
}

fn format_distinct<'a>(names: impl Iterator<Item = &'a str>) -> String {
    const MAX_NAMES: usize = 20;
    let names = std::collections::BTreeSet::from_iter(names);
    Vec::from_iter(names.iter().take(MAX_NAMES).map(|name| format!("{name:?}"))).join(", ")
}

fn convert_label<'a>(label: &'a str, edge: Edge) -> &'a str {
    match LabelRules::find(label).and_then(|rules| rules.find_relation(edge)) {
        Some(relation) => relation,
        None => label.split_once('@').map_or(label, |(surface_label, _)| surface_label),
    }
}

/// Makes each adposition, auxiliary, copula and conjunction a dependent of its complement, as in
/// UD. In other schemes they are heads, so the complement inherits their link and their dependents.
///
/// Returns, for each word, the word that has its link in the file. It takes O(words) time.
fn promote_content_words(words: &[ConlluWord], links: &mut [DependencyLink]) -> Vec<usize> {
    let mut originals = Vec::from_iter(0..words.len());
    let mut is_existential = vec![false; words.len()];
    // For each demoted word, the word that took over its head.
    let mut replacements = vec![None; words.len()];
    let mut demoted = Vec::new();
    for index in 0..words.len() {
        while let Some(head) = links[index].head.filter(|&head| replacements[head].is_none()) {
            let label = links[index].relation;
            is_existential[head] |= label == "expl";
            if label == "attr" && is_existential[head] {
                links[index].relation = "nsubj";
                break;
            }
            let edge = Edge { words, head, dependent: index, original: originals[index] };
            let relation =
                LabelRules::find(label).and_then(|rules| rules.find_function_relation(edge));
            let Some(relation) = relation else { break };
            links[index] =
                std::mem::replace(&mut links[head], DependencyLink { head: Some(index), relation });
            originals[index] = std::mem::replace(&mut originals[head], head);
            replacements[head] = Some(index);
            demoted.push((head, index));
        }
    }
    // A replacement may itself have been demoted, as "being" is in "after being ill".
    for (word, replacement) in demoted.into_iter().rev() {
        replacements[word] = replacements[replacement].or(Some(replacement));
    }
    // In SUD, `unk` joins the words of a fixed expression, which stay together.
    for link in links.iter_mut().filter(|link| !matches!(link.relation, "unk" | "unk@fixed")) {
        link.head = link.head.map(|head| replacements[head].unwrap_or(head));
    }
    originals
}

/// Relabels TIGER's `cc`, which is no conjunction but the standard of a comparison. Only its marker
/// `cm`, as in "größer als Aale", distinguishes it from the `cc` of UD.
fn mark_comparisons(words: &[ConlluWord], links: &mut [DependencyLink]) {
    for (index, word) in words.iter().enumerate() {
        if word.relation == "cm"
            && let Some(head) = links[index].head
            && links[head].relation == "cc"
        {
            links[head].relation = "obl";
        }
    }
}

/// Attaches "and" to the following conjunct, as in UD 2. UD 1 and spaCy attach it to the preceding
/// one.
fn attach_conjunctions_forward(links: &mut [DependencyLink]) {
    let mut next_conjunct = vec![None; links.len()];
    for (index, link) in links.iter_mut().enumerate().rev() {
        match (link.relation, link.head) {
            ("conj", Some(head)) => next_conjunct[head] = Some(index),
            ("cc", Some(head)) if head < index => link.head = next_conjunct[head].or(link.head),
            _ => {}
        }
    }
}

/// Labels the subject and the agent of a passive where a scheme has no label for them.
fn mark_passives(words: &[ConlluWord], links: &mut [DependencyLink]) {
    let is_passive = find_passives(words, links);
    let is_in_passive = |link: DependencyLink| link.head.is_some_and(|verb| is_passive[verb]);
    for (index, word) in words.iter().enumerate() {
        match (links[index].relation, links[index].head) {
            ("nsubj", _) if is_in_passive(links[index]) => links[index].relation = "nsubj:pass",
            ("case", Some(noun)) if links[noun].relation == "obl" && is_in_passive(links[noun]) => {
                let next = words.get(index + 1).map_or("", |next| next.form);
                // UD 2 distinguishes "by otters" from "by noon". UD 1's `nmod` and the parsers
                // that write no UPOS, such as CoreNLP, need this heuristic.
                let is_english = word.lemma == "by"
                    && (words[noun].relation == "nmod" || !word.has_upos)
                    && !is_time_noun(words[noun].lemma);
                if is_english || matches!((word.form, next), ("に", "よっ" | "より")) {
                    links[noun].relation = "obl:agent";
                }
            }
            _ => {}
        }
    }
}

/// Returns, for each word, whether it is a passive verb whose subject or agent may need a label.
fn find_passives(words: &[ConlluWord], links: &[DependencyLink]) -> Vec<bool> {
    // A bare participle, as in "eels eaten by otters", has no dependent that marks the passive.
    let mut is_passive =
        Vec::from_iter(words.iter().zip(links).map(|(word, link)| {
            !word.has_upos && link.relation == "acl" && word.is_past_participle()
        }));
    for link in links.iter().filter(|link| matches!(link.relation, "aux" | "nsubj")) {
        if let Some(verb) = link.head {
            is_passive[verb] = false;
        }
    }
    for link in links.iter().filter(|link| link.relation.ends_with(":pass")) {
        if let Some(verb) = link.head {
            is_passive[verb] = true;
        }
    }
    is_passive
}

/// Returns whether "by" before this English lemma gives a deadline, and not an agent.
fn is_time_noun(lemma: &str) -> bool {
    const TIME_NOUNS: &str = "noon midnight dawn dusk nightfall morning afternoon evening night \
        day week weekend month year decade century time end deadline today tomorrow spring summer \
        autumn winter monday tuesday wednesday thursday friday saturday sunday january february \
        march april may june july august september october november december";
    TIME_NOUNS.split(' ').any(|noun| noun.eq_ignore_ascii_case(lemma))
}
