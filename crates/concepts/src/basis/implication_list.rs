//! Packed storage of implications, in the order in which they were found.

/// An implication with support 0 implies every attribute, and its conclusion is stored as empty.
#[derive(Clone, Debug, Default)]
pub struct ImplicationList {
    attributes: Vec<u32>,
    /// The end offsets in `attributes` of each premise and conclusion.
    ends: Vec<[usize; 2]>,
    pub supports: Vec<u32>,
}

impl ImplicationList {
    pub fn len(&self) -> usize {
        self.supports.len()
    }

    /// Appends the implication whose premise and conclusion are `sides`.
    pub fn push(&mut self, sides: [impl IntoIterator<Item = u32>; 2], support: u32) {
        self.ends.push(sides.map(|side| {
            self.attributes.extend(side);
            self.attributes.len()
        }));
        self.supports.push(support);
    }

    /// Returns the premise and the conclusion at `index`. They are disjoint and unsorted.
    pub fn sides(&self, index: usize) -> [&[u32]; 2] {
        let start = if index == 0 { 0 } else { self.ends[index - 1][1] };
        let [middle, end] = self.ends[index];
        [&self.attributes[start..middle], &self.attributes[middle..end]]
    }
}
