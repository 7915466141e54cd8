//! Nearest-neighbour queries by word, under a projection and a candidate filter.

use polysem_geometry::{CandidateFilter, WordSpace};
use polysem_io::Result;
use polysem_matrix::ScoredWord;
use serde::{Deserialize, Serialize};

use super::Lens;

/// The options of [`Lens::find_neighbours`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct NeighbourOptions {
    /// The maximum number of neighbours of each query.
    pub top: usize,
    /// Whether [`Lens::Within`] projects every word, and not only the query. The other lenses
    /// always do.
    pub project_all: bool,
    /// The words that can be neighbours.
    pub candidates: CandidateFilter,
}

impl Default for NeighbourOptions {
    fn default() -> Self {
        Self { top: 10, project_all: false, candidates: CandidateFilter::default() }
    }
}

/// The neighbours of one word.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NeighbourList {
    /// The label of the query word in the space.
    pub query: String,
    /// The word's neighbours, by descending cosine.
    pub neighbours: Vec<ScoredWord>,
}

/// One neighbour with its query: a line of `polysem neighbours --json`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NeighbourRecord<'a> {
    /// The query.
    pub query: &'a str,
    /// The neighbour.
    pub word: &'a str,
    /// Their cosine.
    pub score: f64,
}

impl NeighbourList {
    /// Returns one flat record for each neighbour.
    pub fn records(&self) -> impl Iterator<Item = NeighbourRecord<'_>> {
        self.neighbours.iter().map(|neighbour| NeighbourRecord {
            query: &self.query,
            word: &neighbour.word,
            score: neighbour.score,
        })
    }
}

impl Lens {
    /// Finds the nearest words to each of `queries` under this projection.
    ///
    /// # Errors
    ///
    /// Fails if the filter accepts no word, or if a query is unknown or projects to zero.
    pub fn find_neighbours(
        &self,
        space: &WordSpace,
        queries: &[&str],
        options: &NeighbourOptions,
    ) -> Result<Vec<NeighbourList>> {
        let mask = options.candidates.to_mask(space.words())?;
        let view = self.view(space, options.project_all || self.projects_all_by_default());
        let mut lists = Vec::with_capacity(queries.len());
        for query in queries {
            let word = space.word(query)?;
            let ranking = view.find_neighbours(word, options.top, |other| mask[other as usize])?;
            lists.push(NeighbourList {
                query: space.words()[word].to_owned(),
                neighbours: ScoredWord::from_ranking(space.words(), &ranking),
            });
        }
        Ok(lists)
    }
}
