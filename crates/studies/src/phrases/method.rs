//! The composition methods that the study compares.

use ndarray::Array1;
use polysem_dcs::{Model, Tree, WordClass, cosine};
use polysem_geometry::WordSpace;
use polysem_io::Result;

/// A method of computing the vector of a phrase. Unknown words are ignored.
#[derive(Clone, Copy)]
pub enum CompositionMethod<'a> {
    /// The query vector of a DCS model.
    Dcs(&'a Model),
    /// The sum of the word vectors, each scaled to unit length if `is_normalized`.
    Additive { space: &'a WordSpace, is_normalized: bool },
}

impl CompositionMethod<'_> {
    pub fn format_setting(self) -> Option<String> {
        match self {
            Self::Dcs(_) => None,
            Self::Additive { is_normalized: true, .. } => Some("unit vectors".into()),
            Self::Additive { is_normalized: false, .. } => Some("as they are".into()),
        }
    }

    fn compute_vector(self, tree: &Tree) -> Result<Vec<f32>> {
        match self {
            Self::Dcs(model) => model.compose_partial_query(tree),
            Self::Additive { space, is_normalized } => {
                let mut sum = Array1::<f32>::zeros(space.dimensions());
                for word in tree.nodes().iter().filter_map(|node| space.words().find(&node.word)) {
                    if !is_normalized {
                        sum += &space.vector(word);
                    } else if let Ok(unit_vector) = space.unit_vector(word) {
                        sum += &unit_vector;
                    }
                }
                Ok(sum.to_vec())
            }
        }
    }

    pub fn compute_similarity(self, [first, second]: &[Tree; 2]) -> Result<f64> {
        Ok(cosine(&self.compute_vector(first)?, &self.compute_vector(second)?).into())
    }

    /// Returns the score of each noun in `terms` as the referent of `property`.
    pub fn score_terms(self, property: &Tree, terms: &[&str]) -> Result<Vec<f64>> {
        if let Self::Dcs(model) = self {
            let question = model.prepare_question(property)?;
            return Ok(terms.iter().map(|term| question.score(term).unwrap_or(0.0)).collect());
        }
        let property_vector = self.compute_vector(property)?;
        let mut scores = Vec::with_capacity(terms.len());
        for term in terms {
            let term_vector = self.compute_vector(&Tree::from_word(term, WordClass::Noun))?;
            scores.push(cosine(&property_vector, &term_vector).into());
        }
        Ok(scores)
    }
}
