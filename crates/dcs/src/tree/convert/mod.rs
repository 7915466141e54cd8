//! Converts a dependency tree to a DCS tree.

mod be;
mod conjuncts;

use polysem_corpus::conllu::{self, ConlluSentence, GapRole};
use polysem_io::case_fold;

use super::{Edge, Field, Node, ScopeOperator, Tree, WordClass, operators};

impl Tree {
    /// Returns the tree of a parsed sentence, or `None` if it has no content word. `docs/dcs.md`
    /// lists the rules.
    pub fn from_sentence(sentence: &ConlluSentence) -> Option<Self> {
        let word_count = sentence.words.len();
        let mut converter = TreeConverter {
            source: conllu::DependencyTree::new(sentence),
            nodes: vec![Node::default(); word_count],
            content_heads: vec![None; word_count],
            root: None,
        };
        let order = converter.source.list_breadth_first();
        for &index in &order {
            converter.add_node(index);
        }
        for &index in &order {
            converter.add_edge(index);
        }
        for &index in order.iter().rev() {
            converter.remove_be(index);
        }
        Some(Self::from_unordered_nodes(converter.nodes, converter.root?))
    }
}

struct TreeConverter<'s, 'a> {
    source: conllu::DependencyTree<'s, 'a>,
    /// A node for every word. Only content words get a class and an edge.
    nodes: Vec<Node>,
    /// For each word, itself if it is a content word, or else its nearest content ancestor.
    content_heads: Vec<Option<usize>>,
    root: Option<usize>,
}

impl TreeConverter<'_, '_> {
    fn add_node(&mut self, index: usize) {
        let word = &self.source.words[index];
        let link = self.source.links[index];
        let mut lemma = case_fold(word.lemma);
        let content_head = link.head.and_then(|head| self.content_heads[head]);
        self.content_heads[index] = content_head;

        // Operators and particles modify their head, and get no node.
        if let Some(head) = content_head {
            if let Some(operator) = operators::parse_dependent(word, &lemma, link.relation) {
                let target = self.find_operator_target(operator, head);
                self.nodes[target].operators.push(operator);
                return;
            }
            if link.relation == "compound:prt" {
                self.source.words[head].attach_particle(&mut self.nodes[head].word, word, &lemma);
                return;
            }
        }

        let mut class = self.classify_word(index);
        let mut operators = Vec::new();
        if lemma == "one" && index > 0 && case_fold(self.source.words[index - 1].lemma) == "no" {
            "someone".clone_into(&mut lemma);
        }
        if class.is_some()
            && let Some((noun, operator)) = operators::expand_pronoun(&lemma)
        {
            lemma = noun.to_owned();
            class = Some(WordClass::Noun);
            operators.extend(operator);
        }
        if class.is_some() && lemma != Node::HOLE {
            self.nodes[index] =
                Node { word: lemma, class, operators, position: index, ..Node::default() };
            self.content_heads[index] = Some(index);
        }
    }

    /// Returns the node that `operator` applies to. It is `head`, except that the negation of an
    /// adverb is raised to the modified word: "no longer sings" must not assert "sings".
    fn find_operator_target(&self, operator: ScopeOperator, head: usize) -> usize {
        let link = self.source.links[head];
        let modified = link.head.filter(|_| operator.is_negation() && link.relation == "advmod");
        modified.and_then(|word| self.content_heads[word]).unwrap_or(head)
    }

    /// Returns the class of a content word, or `None` for a function word.
    fn classify_word(&self, index: usize) -> Option<WordClass> {
        let word = &self.source.words[index];
        let base_relation = self.source.links[index].relation.split(':').next()?;
        let is_function_word = matches!(
            base_relation,
            "det"
                | "case"
                | "mark"
                | "aux"
                | "cop"
                | "cc"
                | "punct"
                | "expl"
                | "fixed"
                | "discourse"
        );
        match word.upos {
            _ if matches!(word.form, "-" | "–" | "/") => None,
            _ if is_function_word || self.source.is_relative_pronoun(index) => None,
            "NOUN" => Some(WordClass::Noun),
            "PRON" | "DET" => Some(WordClass::Pronoun),
            "PROPN" => Some(WordClass::Name),
            "VERB" | "AUX" => Some(WordClass::Verb),
            "ADJ" | "ADV" => Some(WordClass::Modifier),
            "NUM" => Some(WordClass::Number),
            "_" if matches!(base_relation, "amod" | "advmod") => Some(WordClass::Modifier),
            "_" if self.has_dependent(index, &["nsubj", "nsubj:pass", "obj"])
                && !self.has_dependent(index, &["cop"]) =>
            {
                Some(WordClass::Verb)
            }
            "_" | "X" => Some(WordClass::Noun),
            // "Someone is outside" has a preposition with no object.
            "ADP" if matches!(base_relation, "advmod" | "root") => Some(WordClass::Modifier),
            _ => None,
        }
    }

    fn has_dependent(&self, head: usize, relations: &[&str]) -> bool {
        self.source.children(head).any(|(_, relation)| relations.contains(&relation))
    }

    /// Returns the first subject of `head`, if that is a content word.
    fn find_subject(&self, head: usize) -> Option<usize> {
        let (subject, _) =
            self.source.children(head).find(|(_, relation)| relation.starts_with("nsubj"))?;
        self.nodes[subject].class.is_some().then_some(subject)
    }

    fn add_edge(&mut self, index: usize) {
        if self.nodes[index].class.is_none() {
            return;
        }
        let link = self.source.links[index];
        let mut edge = match (link.head.and_then(|head| self.content_heads[head]), self.root) {
            (Some(previous), _) if link.relation == "conj" => self.attach_conjunct(index, previous),
            (Some(parent), _) => {
                let [parent_field, child_field] = self.select_fields(index, parent);
                let is_equated = link.relation == "appos" || link.relation == "nsubj";
                self.nodes[index].is_alias = is_equated && parent_field == child_field;
                Edge { parent, parent_field, child_field }
            }
            (None, Some(root)) => create_conjunction_edge(root),
            (None, None) => {
                self.root = Some(index);
                return;
            }
        };
        let operators = &mut self.nodes[index].operators;
        operators.extend(operators::extract_field_negation(&mut edge.parent_field));
        // In "with no hat", the negation has scope over the hat, and not over the sentence.
        if edge.parent_field.as_str() == "with" {
            for operator in operators.iter_mut().filter(|operator| operator.is_negation()) {
                *operator = ScopeOperator::NOT;
            }
        }
        self.nodes[index].edge = Some(edge);
    }

    /// Returns the parent field and the child field of the edge from `parent` to `index`.
    fn select_fields(&self, index: usize, parent: usize) -> [Field; 2] {
        let relation = self.source.links[index].relation;
        // "The otter is in the pond", whose root is "pond" in UD.
        if relation == "nsubj"
            && self.has_dependent(parent, &["cop"])
            && let Some(field) = self.find_adposition_field(parent)
        {
            return [Field::Arg, field];
        }
        match relation {
            "nsubj" | "nsubj:outer" | "csubj" => [self.select_subject_field(parent), Field::Arg],
            "obl:agent" => [Field::Subj, Field::Arg],
            "obj" | "nsubj:pass" | "csubj:pass" | "ccomp" | "xcomp" => [Field::Comp, Field::Arg],
            "iobj" => [Field::from_name("to"), Field::Arg],
            "nmod:poss" => [Field::from_name("of"), Field::Arg],
            "amod" if self.source.words[index].is_past_participle() => [Field::Arg, Field::Comp],
            "amod" => [Field::Arg, Field::Subj],
            "parataxis" => [Field::from_name("and"), Field::Arg],
            "acl" | "acl:relcl" | "advcl" => match self.source.find_gap_role(index) {
                Some(GapRole::Subject) => [Field::Arg, self.select_subject_field(index)],
                Some(GapRole::Object) => [Field::Arg, Field::Comp],
                Some(GapRole::Oblique(name)) => [Field::Arg, Field::from_name(&name)],
                None => {
                    let marker = self.find_marker_field(index);
                    [marker.unwrap_or_else(|| Field::from_name("while")), Field::Arg]
                }
            },
            _ if self.source.is_prepositional(index) => {
                [self.find_adposition_field(index).unwrap_or_default(), Field::Arg]
            }
            _ => [Field::Arg, Field::Arg],
        }
    }

    /// Returns `SUBJ`, or `ARG` if `predicate` is a noun that denotes the same entity as its subject.
    fn select_subject_field(&self, predicate: usize) -> Field {
        match self.nodes[predicate].class {
            Some(WordClass::Verb | WordClass::Modifier) => Field::Subj,
            _ if self.has_dependent(predicate, &["cop"]) => Field::Arg,
            _ => Field::Subj,
        }
    }

    fn find_adposition_field(&self, noun: usize) -> Option<Field> {
        self.source.find_adposition(noun).map(|name| Field::from_name(&name))
    }

    /// Returns the subordinator of `clause`, such as "because". spaCy labels "to" as an auxiliary.
    fn find_marker_field(&self, clause: usize) -> Option<Field> {
        let words = self.source.words;
        let (marker, _) = self.source.children(clause).find(|&(word, relation)| {
            matches!(relation, "mark" | "case")
                || relation == "aux" && case_fold(words[word].lemma) == "to"
        })?;
        Some(Field::from_name(words[marker].form))
    }
}

/// Returns the "and" edge of a clause that is only coordinated with `parent`.
fn create_conjunction_edge(parent: usize) -> Edge {
    Edge { parent, parent_field: Field::from_name("and"), child_field: Field::Arg }
}
