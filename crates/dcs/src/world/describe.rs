//! The labelled, serialisable form of a tuple.

use serde::{Serialize, Serializer};

use super::{FieldValue, TupleId, World};

/// A tuple with its labels.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TupleDescription<'a> {
    /// The word that denotes the tuple.
    pub word: &'a str,
    /// The values of each field, serialised as a map. An anonymous entity is its word and its tuple
    /// index, as in `man#3`.
    #[serde(serialize_with = "serialize_as_map")]
    pub fields: Vec<(&'a str, Vec<String>)>,
}

impl World {
    /// Returns the word and the fields of `tuple`, or `None` if it is out of range.
    pub fn describe_tuple(&self, tuple: TupleId) -> Option<TupleDescription<'_>> {
        let word = self.get_value_name(FieldValue::Entity(tuple))?;
        let mut fields: Vec<(&str, Vec<String>)> = Vec::new();
        for (field, value) in self.features(tuple) {
            let label = match value {
                FieldValue::Name(_) => self.value_name(value).to_owned(),
                FieldValue::Entity(index) => format!("{}#{index}", self.value_name(value)),
            };
            match fields.iter_mut().find(|(name, _)| *name == field) {
                Some((_, labels)) => labels.push(label),
                None => fields.push((field, vec![label])),
            }
        }
        Some(TupleDescription { word, fields })
    }
}

fn serialize_as_map<S: Serializer>(
    fields: &[(&str, Vec<String>)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(fields.iter().map(|(field, labels)| (field, labels)))
}
