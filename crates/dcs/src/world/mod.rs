//! The denotation of a tree in a set of facts (Tian, Okazaki and Inui, equation 1).

mod build;
mod describe;

use std::collections::BTreeSet;

use foldhash::HashMap;
use polysem_io::{Error, Labels, Result};
use serde::Serialize;

use crate::{Edge, Field, Node, Tree};
pub use build::WorldBuilder;
pub use describe::TupleDescription;

/// The index of a tuple in a [`World`]. A tuple is an entity or an event, with values in its fields.
pub type TupleId = u32;

/// The value of a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FieldValue {
    /// The ID of a name, which has the same referent wherever it occurs.
    Name(u32),
    /// The anonymous entity of a tuple, such as the one that "a man" introduces.
    Entity(TupleId),
}

/// A row of [`World::answers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CountedAnswer<'a> {
    /// A name, or the word of anonymous entities or events.
    pub word: &'a str,
    /// The number of distinct values that have this word.
    pub count: usize,
}

/// A set of tuples for each word. A field may have several values, as the subject of "Ann and Bob
/// sing" does.
///
/// ```
/// use polysem_dcs::{Field, World};
/// use polysem_io::{Progress, Source};
///
/// let facts = Source::text("aspirin is drug\nthalidomide is drug\ncanada ban thalidomide");
/// let world = World::read(&[facts], false, &Progress::default())?;
/// let banned = world.denote(&"drug(COMP of ban)".parse()?)?;
/// let values = world.project(&banned, &Field::Arg);
/// assert!(values.into_iter().map(|value| world.value_name(value)).eq(["thalidomide"]));
/// # Ok::<(), polysem_io::Error>(())
/// ```
#[derive(Debug)]
pub struct World {
    /// The words, the names and the fields.
    labels: Labels,
    tuples: Vec<TupleRecord>,
    /// The `(field, value)` pairs of all tuples.
    features: Vec<(u32, FieldValue)>,
    tuples_by_word: HashMap<u32, Vec<TupleId>>,
}

#[derive(Clone, Debug)]
struct TupleRecord {
    word: u32,
    features: std::ops::Range<usize>,
}

impl World {
    /// Returns the tuples that `word` denotes.
    pub fn lookup_tuples(&self, word: &str) -> &[TupleId] {
        let tuples = self.labels.find(word).and_then(|word| self.tuples_by_word.get(&word));
        tuples.map_or(&[], Vec::as_slice)
    }

    /// Returns the projection π: the values that `tuples` have in `field`.
    ///
    /// # Panics
    ///
    /// Panics if a tuple is out of range.
    pub fn project(&self, tuples: &[TupleId], field: &Field) -> BTreeSet<FieldValue> {
        let field = self.labels.position(field.as_str());
        tuples.iter().flat_map(|&tuple| self.iter_values(tuple, field)).collect()
    }

    /// Returns the inverse image π⁻¹: all tuples that have one of `values` in `field`.
    pub fn compute_inverse_image(
        &self,
        values: &BTreeSet<FieldValue>,
        field: &Field,
    ) -> Vec<TupleId> {
        let mut tuples = self.list_all_tuples();
        self.intersect_with_image(&mut tuples, values, field);
        tuples
    }

    /// Returns the sorted denotation of `tree`: the tuples of its root that satisfy the constraints
    /// of all its children (Tian, Okazaki and Inui, equation 1). The word `?` denotes every tuple.
    ///
    /// It takes O(*t* log *t*) time for each edge, where *t* is the tuple count of its two words.
    ///
    /// # Errors
    ///
    /// Fails if the tree has an [operator](crate::ScopeOperator).
    pub fn denote(&self, tree: &Tree) -> Result<Vec<TupleId>> {
        if let Some(operator) = tree.operators().next() {
            return Err(Error::invalid(format!(
                "a denotation cannot express {:?}",
                operator.as_str()
            )));
        }
        let nodes = tree.nodes();
        let mut denotations = vec![None; nodes.len()];
        // In reverse preorder, each subtree is complete before it restricts its parent.
        for (child, Edge { parent, parent_field, child_field }) in tree.edges().rev() {
            let child_tuples =
                denotations[child].take().unwrap_or_else(|| self.denote_word(&nodes[child]));
            let parent_tuples =
                denotations[*parent].get_or_insert_with(|| self.denote_word(&nodes[*parent]));
            let values = self.project(&child_tuples, child_field);
            self.intersect_with_image(parent_tuples, &values, parent_field);
        }
        Ok(denotations[0].take().unwrap_or_else(|| self.denote_word(&nodes[0])))
    }

    fn denote_word(&self, node: &Node) -> Vec<TupleId> {
        if node.is_hole() {
            self.list_all_tuples()
        } else {
            self.lookup_tuples(&node.word).to_vec()
        }
    }

    /// Returns the values that can replace the `?` of `tree`, or its root if it has no `?`. They are
    /// grouped by name, or by word for anonymous entities and events, and sorted by descending count.
    ///
    /// # Errors
    ///
    /// Fails if the tree has an operator, or several `?`.
    pub fn answers(&self, tree: &Tree) -> Result<Vec<CountedAnswer<'_>>> {
        let question = tree.rooted_at(tree.find_hole()?.unwrap_or(0));
        let tuples = self.denote(&question)?;
        let mut values = self.project(&tuples, &Field::Arg);
        // An event from a table has no `ARG`, so its value is the tuple itself.
        let arg_field = self.labels.position(Field::Arg.as_str());
        let events =
            tuples.into_iter().filter(|&tuple| self.iter_values(tuple, arg_field).next().is_none());
        values.extend(events.map(FieldValue::Entity));
        // A tuple may have several `ARG` values, of which only some satisfy the children.
        for (child, edge) in question.edges() {
            if edge.parent == 0 && edge.parent_field == Field::Arg {
                let child_tuples = self.denote(&question.subtree(child))?;
                let allowed_values = self.project(&child_tuples, &edge.child_field);
                values.retain(|value| allowed_values.contains(value));
            }
        }
        let mut names = Vec::from_iter(values.into_iter().map(|value| self.value_name(value)));
        names.sort_unstable();
        let mut answers = Vec::from_iter(
            names
                .chunk_by(|a, b| a == b)
                .map(|run| CountedAnswer { word: run[0], count: run.len() }),
        );
        answers.sort_by_key(|answer| std::cmp::Reverse(answer.count));
        Ok(answers)
    }

    /// Returns the distinct words of `tree` that denote no tuple, in sorted order.
    pub fn find_unknown_words<'t>(&self, tree: &'t Tree) -> Vec<&'t str> {
        let words = tree.nodes().iter().filter(|node| !node.is_hole()).map(|node| &*node.word);
        Vec::from_iter(BTreeSet::from_iter(
            words.filter(|word| self.lookup_tuples(word).is_empty()),
        ))
    }

    /// Like [`value_name`](Self::value_name), but returns `None` if `value` is out of range.
    pub fn get_value_name(&self, value: FieldValue) -> Option<&str> {
        let is_in_range = match value {
            FieldValue::Name(name) => (name as usize) < self.labels.len(),
            FieldValue::Entity(tuple) => (tuple as usize) < self.tuples.len(),
        };
        is_in_range.then(|| self.value_name(value))
    }

    /// Returns the word that denotes `tuple`.
    ///
    /// # Panics
    ///
    /// Panics if `tuple` is out of range. [`describe_tuple`](Self::describe_tuple) checks it.
    pub fn tuple_word(&self, tuple: TupleId) -> &str {
        &self.labels[self.tuples[tuple as usize].word]
    }

    /// Returns the fields of `tuple` with their values.
    ///
    /// # Panics
    ///
    /// Panics if `tuple` is out of range. [`describe_tuple`](Self::describe_tuple) checks it.
    pub fn features(&self, tuple: TupleId) -> impl Iterator<Item = (&str, FieldValue)> {
        self.raw_features(tuple).iter().map(|&(field, value)| (&self.labels[field], value))
    }

    /// Returns the text of a name, or the word of an anonymous entity.
    ///
    /// # Panics
    ///
    /// Panics if `value` is out of range.
    pub fn value_name(&self, value: FieldValue) -> &str {
        match value {
            FieldValue::Name(name) => &self.labels[name],
            FieldValue::Entity(tuple) => self.tuple_word(tuple),
        }
    }

    fn list_all_tuples(&self) -> Vec<TupleId> {
        (0..self.tuples.len() as TupleId).collect()
    }

    fn raw_features(&self, tuple: TupleId) -> &[(u32, FieldValue)] {
        &self.features[self.tuples[tuple as usize].features.clone()]
    }

    /// Returns the values of `tuple` in `field`, which is `None` for an unknown field.
    fn iter_values(&self, tuple: TupleId, field: Option<u32>) -> impl Iterator<Item = FieldValue> {
        let features = self.raw_features(tuple).iter();
        features.filter(move |&&(id, _)| Some(id) == field).map(|&(_, value)| value)
    }

    fn intersect_with_image(
        &self,
        tuples: &mut Vec<TupleId>,
        values: &BTreeSet<FieldValue>,
        field: &Field,
    ) {
        let field = self.labels.position(field.as_str());
        tuples.retain(|&tuple| self.iter_values(tuple, field).any(|value| values.contains(&value)));
    }
}
