//! Language-specific rules for the lemmas in triples: particle verbs, contractions and Korean
//! morphemes.

use std::borrow::Cow;

use super::ConlluWord;

/// The separable prefixes of German, for a file whose tags do not identify the language.
const GERMAN_PARTICLES: &str = "ab an auf aus auseinander bei bereit dar davon dazu durch ein \
    empor entgegen fern fest fort frei gegenüber heim her herab heran herauf heraus herbei herein \
    herum herunter hervor hin hinauf hinaus hinein hinzu hoch kennen los mit nach nahe nieder \
    statt teil über um unter vor voran voraus vorbei wahr weg weiter wider wieder zu zurecht \
    zurück zusammen";

/// The bound nouns of Korean, for a file that has no XPOS.
const KOREAN_BOUND_NOUNS: &str = "수 것 거 줄 데 바 적 리 뿐 듯 만큼 때문 따름 나위";

/// The bound nouns of Korean that denote people.
const KOREAN_PERSON_NOUNS: &str = "분 놈 녀석 이 자 명";

impl<'a> ConlluWord<'a> {
    /// Adds the `spelling` of `particle` to `lemma`, which is that of this verb. A separable prefix
    /// of German or Dutch goes first, as in `angreifen`. Any other particle follows: `dig_up`.
    pub fn attach_particle(&self, lemma: &mut String, particle: &Self, spelling: &str) {
        let is_prefix = particle.xpos == "PTKVZ"
            || particle.relation == "svp"
            || self.xpos.starts_with("WW|")
            || self.lemma.ends_with('n') && contains_word(GERMAN_PARTICLES, spelling);
        if !is_prefix {
            lemma.extend(["_", spelling]);
        } else if !lemma.starts_with(spelling) && !lemma.contains('_') {
            // Some treebanks have the prefix in the lemma already, as in `op_leveren`.
            lemma.insert_str(0, spelling);
        }
    }

    /// Returns the form of this adposition without a contracted article, as in German "im" and
    /// French "au". UD splits the article off, but TIGER and SUD do not.
    pub(super) fn strip_article(&self) -> &'a str {
        match (self.xpos, self.form) {
            ("APPRART", _) => self.lemma,
            // French treebanks have no tagset of their own.
            ("_" | "ADP", "au" | "aux" | "Au" | "Aux") => "à",
            ("_" | "ADP", "du" | "des" | "Du" | "Des") => "de",
            (_, form) => form,
        }
    }

    /// Returns the lemma, without the particles and endings that Korean treebanks list in it:
    /// `수달+이` gives `수달`, and `잡+았+다` gives `잡다`.
    pub(super) fn strip_inflection(&self) -> Cow<'a, str> {
        let is_segmented = self.xpos.contains('+') && self.lemma.contains(is_hangul);
        if !is_segmented || self.xpos.split('+').count() != self.lemma.split('+').count() {
            return self.lemma.into();
        }
        let mut stem = String::new();
        for (morpheme, tag) in self.lemma.split('+').zip(self.xpos.split('+')) {
            // In the Sejong and KAIST tagsets, J is a particle and E is an ending.
            let is_nominalizer = self.upos != "VERB" && tag.eq_ignore_ascii_case("ETN");
            let is_inflection = tag.starts_with(['J', 'j', 'E', 'e']) && tag != "jp"
                || morpheme == "들" && tag.eq_ignore_ascii_case("XSN");
            if is_inflection && !is_nominalizer && !stem.is_empty() {
                break;
            }
            stem.push_str(morpheme);
        }
        if self.upos == "VERB" {
            stem.push('다');
        }
        stem.into()
    }

    /// Returns whether this is a Korean bound noun with no referent, such as 수 in 잡을 수 있다.
    pub(super) fn is_bound_noun(&self) -> bool {
        if !self.lemma.starts_with(is_hangul) {
            return false;
        }
        let [stem, tag] =
            [self.lemma, self.xpos].map(|text| text.split('+').next().unwrap_or(text));
        match tag {
            "NNB" | "nbn" => !contains_word(KOREAN_PERSON_NOUNS, stem),
            "_" => contains_word(KOREAN_BOUND_NOUNS, stem),
            _ => false,
        }
    }
}

/// Returns whether `word` is in `list`, whose words are separated by spaces.
pub fn contains_word(list: &str, word: &str) -> bool {
    list.split(' ').any(|candidate| candidate == word)
}

fn is_hangul(letter: char) -> bool {
    ('가'..='힣').contains(&letter)
}
