//! Builds the tuples of a world from triples and from sentences.

use std::collections::BTreeSet;

use foldhash::HashMap;
use polysem_corpus::conllu;
use polysem_io::internal::Interner;
use polysem_io::table::Table;
use polysem_io::{Progress, Result, Source, case_fold};

use super::{FieldValue, TupleId, TupleRecord, World};
use crate::tree::{is_copula, read_tree_batches};
use crate::{Edge, Field, Tree, TripleRow, WordClass};

/// Collects the tuples of a [`World`].
#[derive(Debug, Default)]
pub struct WorldBuilder {
    labels: Interner,
    tuples: Vec<TupleRecord>,
    features: Vec<(u32, FieldValue)>,
}

impl World {
    /// Reads facts. A source is a directory, CoNLL-U, trees in the notation with parentheses, or a
    /// table of [triples](TripleRow). With `skip_bad`, a malformed CoNLL-U sentence is skipped with
    /// a warning.
    ///
    /// # Errors
    ///
    /// Fails if a file is unreadable or malformed, or if it is cancelled.
    pub fn read(sources: &[Source], skip_bad: bool, progress: &Progress) -> Result<Self> {
        let mut builder = WorldBuilder::default();
        for source in &Source::expand_directories(sources)? {
            progress.start_stage("Reading", source.query_size()?);
            let mut reader = source.open()?.into_text(progress)?;
            let is_table = matches!(source.extension().as_deref(), Some("tsv" | "csv" | "tab"));
            let head = reader.peek()?;
            let is_conllu =
                conllu::has_conllu_extension(source) || conllu::starts_like_conllu(head);
            let has_parentheses =
                head.lines().any(|line| !line.starts_with('#') && line.contains('('));
            if is_conllu || has_parentheses && !is_table {
                read_tree_batches(
                    source,
                    reader,
                    skip_bad,
                    progress,
                    |trees: &mut Vec<Tree>, tree, _, _| trees.push(tree),
                    |trees| {
                        for tree in &trees {
                            builder.add_tree(tree);
                        }
                        Ok(())
                    },
                )?;
            } else {
                let table = Table::from_text(reader.read_all()?, source.clone());
                TripleRow::for_each_row(&table, progress, |triple| builder.add_triple(&triple))?;
            }
        }
        Ok(builder.finish())
    }
}

impl WorldBuilder {
    /// Adds a tuple to the denotation of `word`. The values of `features` are names.
    pub fn add_tuple(&mut self, word: &str, features: &[(Field, &str)]) {
        let features =
            Vec::from_iter(features.iter().map(|(field, name)| (field, self.intern_name(name))));
        self.push_tuple(&case_fold(word), features);
    }

    /// Adds an event. If the verb is a copula, it adds the subject to the denotation of the object.
    pub fn add_triple(&mut self, triple: &TripleRow) {
        let TripleRow { subject, verb, object } = triple;
        if is_copula(&case_fold(verb)) {
            // The object may be a noun or an adjective, so the tuple has the fields of both.
            self.add_tuple(object, &[(Field::Arg, subject), (Field::Subj, subject)]);
            return;
        }
        self.add_tuple(verb, &[(Field::Subj, subject), (Field::Comp, object)]);
        if let Some((verb, field)) = triple.split_preposition() {
            self.add_tuple(verb, &[(Field::Subj, subject), (field, object)]);
        }
    }

    /// Adds a tuple for each word that `tree` [asserts](Tree::compute_asserted_mask), so that the
    /// sentence is true in the world. Each common noun introduces a new entity.
    pub fn add_tree(&mut self, tree: &Tree) {
        for clause in &tree.split_clauses() {
            self.add_clause(clause);
        }
    }

    fn add_clause(&mut self, tree: &Tree) {
        let nodes = tree.nodes();
        let is_asserted = tree.compute_asserted_mask();
        let referents = self.resolve_referents(tree, &is_asserted);
        let mut features =
            Vec::from_iter(referents.iter().map(|&referent| vec![(&Field::Arg, referent)]));
        for (child, Edge { parent, parent_field, child_field }) in tree.edges() {
            if is_asserted[child] && is_asserted[*parent] {
                let is_name_of_parent =
                    nodes[child].is_alias && matches!(referents[child], FieldValue::Name(_));
                let is_parent_value = *parent_field == Field::Arg && !is_name_of_parent;
                let value = referents[if is_parent_value { *parent } else { child }];
                features[*parent].push((parent_field, value));
                features[child].push((child_field, value));
            }
        }
        for (index, features) in features.into_iter().enumerate() {
            if is_asserted[index] {
                self.push_tuple(&nodes[index].word, features);
            }
        }
    }

    /// Returns the referent of each node: a complete name, the name of an alias, or a new entity.
    fn resolve_referents(&mut self, tree: &Tree, is_asserted: &[bool]) -> Vec<FieldValue> {
        let nodes = tree.nodes();
        // Asserted nodes get consecutive tuple IDs. The referents of the others are never stored.
        let mut next_id = self.tuples.len() as TupleId;
        let mut referents = Vec::from_iter(is_asserted.iter().map(|&is_asserted| {
            next_id += TupleId::from(is_asserted);
            FieldValue::Entity(next_id.wrapping_sub(1))
        }));
        // The words of a multiword name are collected at its head, and sorted by position.
        let mut name_parts =
            Vec::from_iter(nodes.iter().map(|node| vec![(node.position, &*node.word)]));
        for (index, node) in nodes.iter().enumerate().rev() {
            if node.class != Some(WordClass::Name) {
                continue;
            }
            name_parts[index].sort_unstable();
            let words = Vec::from_iter(name_parts[index].iter().map(|&(_, word)| word));
            referents[index] = self.intern_name(&words.join(" "));
            if let Some(Edge { parent, parent_field: Field::Arg, child_field: Field::Arg }) =
                node.edge
                && is_asserted[index]
            {
                if node.is_alias {
                    referents[parent] = referents[index];
                } else {
                    let parts = std::mem::take(&mut name_parts[index]);
                    name_parts[parent].extend(parts);
                }
            }
        }
        referents
    }

    fn intern_name(&mut self, name: &str) -> FieldValue {
        FieldValue::Name(self.labels.intern(&case_fold(name)))
    }

    fn push_tuple(&mut self, word: &str, features: Vec<(&Field, FieldValue)>) {
        let start = self.features.len();
        for (field, value) in features {
            let feature = (self.labels.intern(field.as_str()), value);
            if !self.features[start..].contains(&feature) {
                self.features.push(feature);
            }
        }
        let word = self.labels.intern(word);
        self.tuples.push(TupleRecord { word, features: start..self.features.len() });
    }

    /// Returns the world. Each name is also a word, which denotes the entity of that name.
    pub fn finish(mut self) -> World {
        let arg_field = self.labels.intern(Field::Arg.as_str());
        // Add a tuple for each name that does not denote itself yet.
        let mut names = BTreeSet::from_iter(self.features.iter().filter_map(|&(_, value)| {
            if let FieldValue::Name(name) = value { Some(name) } else { None }
        }));
        for TupleRecord { word, features } in &self.tuples {
            if self.features[features.clone()].contains(&(arg_field, FieldValue::Name(*word))) {
                names.remove(word);
            }
        }
        for name in names {
            let start = self.features.len();
            self.features.push((arg_field, FieldValue::Name(name)));
            self.tuples.push(TupleRecord { word: name, features: start..start + 1 });
        }

        let mut tuples_by_word: HashMap<u32, Vec<TupleId>> = HashMap::default();
        for (id, tuple) in (0..).zip(&self.tuples) {
            tuples_by_word.entry(tuple.word).or_default().push(id);
        }
        World {
            labels: self.labels.finish(),
            tuples: self.tuples,
            features: self.features,
            tuples_by_word,
        }
    }
}
