//! Writing covers, neighbourhoods and thresholded concepts.

use std::io;
use std::ops::ControlFlow;

use polysem_io::{Output, Result};
use serde_json::Value;

use crate::{ConceptCover, ConceptNeighbourhood, ConceptRef, Ladder, Miner, Writer};

impl Writer {
    /// Writes each concept of `cover` with its `gain` and `coverage`.
    ///
    /// # Errors
    ///
    /// Fails if writing to `output` fails.
    ///
    /// # Panics
    ///
    /// Panics if an object or attribute index is out of range.
    pub fn write_cover(&self, cover: &ConceptCover, output: &mut Output) -> io::Result<()> {
        for step in cover.iter() {
            let fields =
                [("gain", to_json_number(step.gain)), ("coverage", to_json_number(step.coverage))];
            self.write_with_fields(step.concept, &fields, output)?;
        }
        Ok(())
    }

    /// Writes each concept of `neighbourhood` with its `place`: `upper`, `self` or `lower`.
    ///
    /// # Errors
    ///
    /// Fails if writing to `output` fails.
    ///
    /// # Panics
    ///
    /// Panics if an object or attribute index is out of range.
    pub fn write_neighbourhood(
        &self,
        neighbourhood: &ConceptNeighbourhood,
        output: &mut Output,
    ) -> io::Result<()> {
        for concept in neighbourhood.upper.iter() {
            self.write_with_fields(concept, &[("place", "upper".into())], output)?;
        }
        let [extent, intent] = &neighbourhood.concept.to_lists();
        self.write_with_fields(ConceptRef { extent, intent }, &[("place", "self".into())], output)?;
        for concept in neighbourhood.lower.iter() {
            self.write_with_fields(concept, &[("place", "lower".into())], output)?;
        }
        Ok(())
    }

    /// Writes each concept of [`Ladder::for_each`] with its `level`, as it is found.
    ///
    /// # Errors
    ///
    /// The outer error is from the search. The inner one is from `output`, and ends the search.
    pub fn stream_levels(
        &self,
        ladder: &Ladder,
        miner: &Miner,
        output: &mut Output,
    ) -> Result<io::Result<()>> {
        let mut write_result = Ok(());
        ladder.for_each(miner, |level, concept| {
            write_result =
                self.write_with_fields(concept, &[("level", to_json_number(level))], output);
            if write_result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        Ok(write_result)
    }
}

/// Converts `number` to JSON, without a decimal point if it is an integer.
fn to_json_number(number: f64) -> Value {
    if number as i64 as f64 == number { (number as i64).into() } else { number.into() }
}
