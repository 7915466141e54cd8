//! Rows of subject, verb and object.

use polysem_io::table::Table;
use polysem_io::{Progress, Result};
use polysem_tensor::Tensor;
use serde::{Deserialize, Serialize};

use crate::{Field, Tree, WordClass};

/// A row of a table of triples, without normalisation.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TripleRow {
    /// The subject.
    pub subject: String,
    /// The verb, which may include a particle or a preposition: `dig_up`, `live_in`.
    pub verb: String,
    /// The object.
    pub object: String,
}

/// A row of [`Model::score_table`](crate::Model::score_table).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ScoredTriple {
    /// The triple.
    #[serde(flatten)]
    pub triple: TripleRow,
    /// The estimated PMI in nats, or `None` if the model lacks one of the words.
    pub score: Option<f64>,
}

impl TripleRow {
    /// Calls `visit` with each row of a table. Counts and other columns are ignored.
    ///
    /// # Errors
    ///
    /// Fails if a row is malformed, or if it is cancelled.
    pub fn for_each_row(
        table: &Table,
        progress: &Progress,
        mut visit: impl FnMut(Self),
    ) -> Result<()> {
        table.for_each_record(&Tensor::SCHEMA, progress, |record| {
            visit(Self {
                subject: record.read_label(0)?.into(),
                verb: record.read_label(1)?.into(),
                object: record.read_label(2)?.into(),
            });
            Ok(())
        })
    }

    /// Returns a copy with the subject and the object exchanged.
    pub fn swap_arguments(&self) -> Self {
        Self { subject: self.object.clone(), verb: self.verb.clone(), object: self.subject.clone() }
    }

    /// Splits the last part off the verb as a field: `live_in` gives `live` and `in`.
    pub(crate) fn split_preposition(&self) -> Option<(&str, Field)> {
        let (verb, preposition) = self.verb.rsplit_once(['_', ' '])?;
        (!verb.is_empty() && !preposition.is_empty()).then(|| (verb, Field::from_name(preposition)))
    }

    /// Returns the tree whose root is `verb`, with the object in `object_field`.
    pub(crate) fn to_tree(&self, verb: &str, object_field: Field) -> Tree {
        let subject = Tree::from_word(&self.subject, WordClass::Noun);
        let object = Tree::from_word(&self.object, WordClass::Noun);
        Tree::from_word(verb, WordClass::Verb)
            .with_child(Field::Subj, Field::Arg, subject)
            .with_child(object_field, Field::Arg, object)
    }
}
