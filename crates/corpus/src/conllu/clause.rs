//! Extracts the predicate-argument structure of a sentence.

use polysem_io::case_fold;

use super::ConlluWord;
use super::lemmas::contains_word;
use super::tree::DependencyTree;

/// The maximum number of conjoined subjects of a verb, which keeps the number of triples linear.
const MAX_SUBJECTS: usize = 64;

/// The English, Japanese and Korean nouns that a clause can modify without their being its subject
/// or object: "the day we met".
const ADVERBIAL_NOUNS: &str = "day moment night place reason time way year \
    事 こと 為 ため 訳 筈 様 所 積もり 必要 予定 匂い 音 姿 様子 方法 理由 場合 目的 結果 事実 機会 経験 \
    때 경우 후 뒤 다음 동안 날 곳 정도 이유 원인 방법 방식 과정 목적 결과 사실 점 필요 예정 기회 경험 \
    소리 냄새 모습 가능성";

/// The Chinese nouns of that kind. Japanese has some of the same spellings.
const CHINESE_ADVERBIAL_NOUNS: &str = "时 時 时候 時候 时间 時間 时期 時期 同时 同時 后 後 前 地方 \
    方式 办法 辦法 原因 情况 情況 过程 過程 结果 事实 事實 机会 機會 可能 经验 經驗 声音 聲音 样子 樣子 \
    话 話";

/// A verb's object, which is direct unless it has an adposition.
pub struct Object {
    pub noun: usize,
    pub adposition: Option<String>,
}

/// The arguments of a verb, in the active voice.
pub struct Clause<'c> {
    pub verb: usize,
    pub subjects: &'c [usize],
    pub objects: &'c [Object],
}

/// The grammatical role, in the active voice, of a noun in a clause that modifies it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GapRole {
    /// "the otter that eats eels"
    Subject,
    /// "the eel otters eat", "eels kept in ponds"
    Object,
    /// The object of this adposition: "the den voles live in"
    Oblique(String),
}

impl DependencyTree<'_, '_> {
    /// Returns the role of the head of `clause` within it, if `clause` modifies a noun.
    pub fn find_gap_role(&self, clause: usize) -> Option<GapRole> {
        let link = self.links[clause];
        let noun = link.head.filter(|_| link.relation.starts_with("acl"))?;
        let predicate = Predicate { tree: self, word: clause };
        let subject = predicate.find_subject(&[]);
        if subject.nouns.contains(&noun) {
            return Some(if subject.is_passive { GapRole::Object } else { GapRole::Subject });
        }
        if predicate.find_objects().contains(&noun) {
            return Some(GapRole::Object);
        }
        let mut objects = Vec::new();
        predicate.add_prepositional_objects(&mut objects);
        objects.into_iter().find(|object| object.noun == noun)?.adposition.map(GapRole::Oblique)
    }

    /// Returns whether `word` is a relative pronoun, which refers to the noun that its clause
    /// modifies.
    pub fn is_relative_pronoun(&self, word: usize) -> bool {
        let Some(clause) = self.links[word].head else { return false };
        Predicate { tree: self, word: clause }.resolve_referent(word) != word
    }
}

/// The subject of a predicate, which a conjoined predicate can inherit.
#[derive(Clone, Default)]
struct Subject {
    nouns: Vec<usize>,
    is_passive: bool,
}

/// Calls `visit` with the clause of each verb, outer clauses first. With `include_prepositions`,
/// its objects include those of adpositions.
pub fn for_each_clause(
    tree: &DependencyTree,
    include_prepositions: bool,
    mut visit: impl FnMut(Clause),
) {
    let mut subjects = vec![Subject::default(); tree.words.len()];
    for word in
        tree.list_breadth_first().into_iter().filter(|&word| tree.children(word).next().is_some())
    {
        let predicate = Predicate { tree, word };
        subjects[word] = predicate.find_subject(&subjects);
        // spaCy tags German "haben" as an auxiliary even where it is the main verb.
        if !matches!(tree.words[word].upos, "VERB" | "_") && tree.words[word].lemma != "haben" {
            continue;
        }
        let subject = &subjects[word];
        let mut objects = predicate.find_objects();
        let agents = predicate.find_arguments(&["obl:agent"]);
        if objects.is_empty() && !agents.is_empty() {
            objects.clone_from(&subject.nouns);
        }
        let mut objects: Vec<_> =
            objects.into_iter().map(|noun| Object { noun, adposition: None }).collect();
        if include_prepositions {
            predicate.add_prepositional_objects(&mut objects);
        }
        let active_subjects = if subject.is_passive { &agents } else { &subject.nouns };
        let subjects = &active_subjects[..active_subjects.len().min(MAX_SUBJECTS)];
        visit(Clause { verb: word, subjects, objects: &objects });
    }
}

#[derive(Clone, Copy)]
struct Predicate<'t> {
    tree: &'t DependencyTree<'t, 't>,
    word: usize,
}

impl Predicate<'_> {
    /// Returns the explicit subject, or else that of the conjoined verb, or the modified noun.
    /// `head_subjects` has the subject of each ancestor of `self.word`.
    fn find_subject(self, head_subjects: &[Subject]) -> Subject {
        let link = self.tree.links[self.word];
        let word = &self.tree.words[self.word];
        let mut nouns = self.find_arguments(&["nsubj", "nsubj:pass"]);
        let mut is_passive = self.has_dependent(&["nsubj:pass", "aux:pass", "obl:agent"]);
        if let Some(head) =
            link.head.filter(|_| nouns.is_empty() && !self.has_dependent(&["csubj", "expl"]))
        {
            // An object does not rule out the passive: "eels were caught and given names".
            let is_bare_participle = || word.is_past_participle() && !self.has_dependent(&["aux"]);
            if link.relation == "conj" {
                nouns.clone_from(&head_subjects[head].nouns);
                is_passive |= head_subjects[head].is_passive && is_bare_participle();
            } else if link.relation.starts_with("acl") && self.can_have_gap() {
                nouns.push(head);
                is_passive |= is_bare_participle();
            }
        }
        nouns.truncate(MAX_SUBJECTS);
        Subject { nouns, is_passive }
    }

    fn find_objects(self) -> Vec<usize> {
        let mut objects = self.find_arguments(&["obj"]);
        if objects.is_empty() && self.find_stranded_preposition().is_none() {
            // In "the eel we want to eat" the gap is in an embedded clause.
            let is_complete = self.has_dependent(&["xcomp", "ccomp", "nsubj:pass"]);
            objects.extend(self.find_object_gap().filter(|_| !is_complete));
        }
        objects
    }

    fn add_prepositional_objects(self, objects: &mut Vec<Object>) {
        let tree = self.tree;
        for (first_conjunct, _) in
            tree.children(self.word).filter(|&(child, _)| tree.is_prepositional(child))
        {
            let Some(shared_adposition) = tree.find_adposition(first_conjunct) else { continue };
            objects.extend(tree.with_conjuncts(vec![first_conjunct]).into_iter().map(|noun| {
                Object {
                    noun: self.resolve_referent(noun),
                    adposition: tree
                        .find_adposition(noun)
                        .or_else(|| Some(shared_adposition.clone())),
                }
            }));
        }
        if let Some((preposition, noun)) =
            self.find_stranded_preposition().zip(self.find_object_gap())
        {
            let adposition = Some(case_fold(tree.words[preposition].form));
            objects.push(Object { noun, adposition });
        }
    }

    /// Returns the referents of the dependents in `relations` and of their conjuncts.
    fn find_arguments(self, relations: &[&str]) -> Vec<usize> {
        let dependents =
            self.tree.children(self.word).filter(|(_, relation)| relations.contains(relation));
        let mut nouns = self.tree.with_conjuncts(dependents.map(|(child, _)| child).collect());
        for noun in &mut nouns {
            *noun = self.resolve_referent(*noun);
        }
        nouns
    }

    fn has_dependent(self, relations: &[&str]) -> bool {
        self.tree.children(self.word).any(|(_, relation)| relations.contains(&relation))
    }

    /// Returns the antecedent if `noun` is a relative pronoun, and otherwise `noun`.
    fn resolve_referent(self, noun: usize) -> usize {
        match self.get_antecedent() {
            Some(antecedent) if noun < self.word && is_relative(&self.tree.words[noun]) => {
                antecedent
            }
            _ => noun,
        }
    }

    fn get_antecedent(self) -> Option<usize> {
        let link = self.tree.links[self.word];
        link.head.filter(|_| link.relation == "acl:relcl")
    }

    /// Returns the antecedent of a relative clause that has a subject: "the eel otters eat".
    fn find_object_gap(self) -> Option<usize> {
        self.get_antecedent()
            .filter(|_| self.has_dependent(&["nsubj", "nsubj:pass"]) && self.can_have_gap())
    }

    /// Returns whether the noun that this clause modifies may be an omitted argument of it.
    fn can_have_gap(self) -> bool {
        let Self { tree, word } = self;
        tree.links[word].head.is_some_and(|noun| !self.is_adverbial_noun(&tree.words[noun]))
            && !tree.children(word).any(|(child, relation)| self.precludes_gap(child, relation))
    }

    /// Returns whether `noun`, which this clause modifies, is a bound noun or one of time, place,
    /// manner or content.
    fn is_adverbial_noun(self, noun: &ConlluWord) -> bool {
        let lemma = noun.strip_inflection();
        noun.is_bound_noun()
            || noun.xpos.ends_with("副詞可能")
            || contains_word(ADVERBIAL_NOUNS, &lemma)
            || !lemma.is_ascii()
                && contains_word(CHINESE_ADVERBIAL_NOUNS, &lemma)
                && !self.has_kana()
    }

    /// Returns whether this predicate or a dependent has kana, as any Japanese predicate does.
    fn has_kana(self) -> bool {
        let mut words = self.tree.children(self.word).map(|(child, _)| child).chain([self.word]);
        words.any(|word| {
            self.tree.words[word].form.contains(|letter| ('ぁ'..='ヿ').contains(&letter))
        })
    }

    /// Returns whether a dependent of this clause shows that it has no gap.
    fn precludes_gap(self, child: usize, relation: &str) -> bool {
        let Self { tree, word } = self;
        match relation {
            "mark" => self.get_antecedent().is_none() || tree.words[child].lemma != "that",
            // The "to" of an infinitive is a `mark` in UD.
            "aux" => tree.words[child].lemma == "to",
            _ => {
                // The relative word may be one level down, as in "whose den" and "some of which".
                let mut phrase = tree.children(child).map(|(index, _)| index).chain([child]);
                child < word && phrase.any(|index| is_relative(&tree.words[index]))
            }
        }
    }

    /// Returns the "in" of "the den otters live in".
    fn find_stranded_preposition(self) -> Option<usize> {
        self.tree.dependents(self.word, "obl").find(|&word| self.tree.words[word].upos == "ADP")
    }
}

fn is_relative(word: &ConlluWord) -> bool {
    word.has_feature("PronType", "Rel")
        || matches!(word.xpos, "WDT" | "WP" | "WP$" | "WRB" | "PRELS" | "PRELAT")
        || word.xpos != "DT"
            && matches!(word.form, "who" | "whom" | "whose" | "which" | "that" | "where" | "when")
}
