//! The search for pseudo-intents, which are the premises of the basis.
//!
//! The intents and pseudo-intents are the closed sets of one closure operator. As in LinCbO
//! (Janostik, Konecny and Krajča, 2021), Close-by-One enumerates them with the last attribute
//! first, so every implication that applies to a set is found before it. LinCbO updates a counter
//! for every implication at every node. This search avoids that in three ways:
//!
//! - A node keeps only the implications that can still apply in its subtree.
//! - An implication whose premise lacks one attribute is merged into that attribute's implied set.
//! - A node inherits the closures that its ancestors computed for each attribute. Such a closure
//!   often prunes the attribute from the whole subtree, or equals the required closure.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use fearless_simd_macros::simd;
use polysem_io::{Progress, Result};

use super::bit_context::{BitContext, Extent};
use super::bit_set::BitSet;
use super::branch::Branch;
use super::implication_list::ImplicationList;
use crate::simd::iter_ones;
use crate::stack::ensure_sufficient_stack;

/// The number of visited nodes between progress updates.
const PROGRESS_INTERVAL: u64 = 1 << 10;

/// Appends the implications of `branch` to `output`. Its attributes must fit in `W` words.
pub fn search_branch<const W: usize>(
    branch: &Branch,
    output: &mut ImplicationList,
    progress: &Progress,
) -> Result<()> {
    let attribute_count = branch.attributes.len();
    let rows = branch.objects.iter().map(|&object| to_bit_set(branch, branch.crosses.row(object)));
    let context = BitContext::<W>::new(rows.collect(), attribute_count);
    let mut search = Search {
        context: &context,
        min_support: branch.min_support,
        progress,
        implications: Implications::default(),
        supports: Vec::new(),
        frame_pool: Vec::new(),
        candidate_indices: vec![0; attribute_count],
        visited_count: 0,
        reported_count: 0,
    };

    // The root inherits from a frame with the implications of the earlier branches.
    let candidates = Vec::from_iter((branch.first_free_bit..attribute_count).map(|attribute| {
        Candidate { attribute, implied: BitSet::EMPTY.with(attribute), closure: BitSet::EMPTY }
    }));
    let (premises, conclusions) = branch
        .inherited_implications
        .iter()
        .map(|&index| output.sides(index).map(|side| to_bit_set::<W>(branch, side)))
        .map(|[premise, conclusion]| (premise, premise | conclusion))
        .unzip();
    let parent = Frame { implications: Implications { premises, conclusions }, ..Frame::default() };

    let mut root = Frame { extent: context.build_full_extent(), ..Frame::default() };
    let intent = context.derive_intent(&root.extent, BitSet::EMPTY);
    search.record_pseudo_intent(to_bit_set(branch, branch.premise), intent, &root.extent);
    let allowed = context.all_attributes - BitSet::from_prefix(branch.first_free_bit);
    if intent.is_subset(&allowed)
        && search.prepare_child(&parent, &candidates, intent, allowed, &mut root)
    {
        dispatch!(Level::new(), simd => search.visit_node(simd, &mut root, intent))?;
    }

    // Convert the bits back to attributes.
    let Implications { premises, conclusions } = search.implications;
    for ((premise, conclusion), support) in
        premises.into_iter().zip(conclusions).zip(search.supports)
    {
        let sides = [premise, if support == 0 { BitSet::EMPTY } else { conclusion - premise }];
        let sides = sides.each_ref().map(|side| side.iter().map(|bit| branch.attributes[bit]));
        output.push(sides, support);
    }
    Ok(())
}

/// Returns the bits of those `attributes` that are in `branch`.
fn to_bit_set<const W: usize>(branch: &Branch, attributes: &[u32]) -> BitSet<W> {
    let bits = attributes.iter().filter_map(|&attribute| branch.bit_indices[attribute as usize]);
    BitSet::from_indices(bits)
}

#[derive(Default)]
struct Implications<const W: usize> {
    premises: Vec<BitSet<W>>,
    /// The conclusion of each premise, which includes the premise.
    conclusions: Vec<BitSet<W>>,
}

impl<const W: usize> Implications<W> {
    /// Returns the premises and conclusions from index `start` on, up to 64 at a time.
    #[inline(always)]
    fn iter_chunks(&self, start: usize) -> impl Iterator<Item = (&[BitSet<W>], &[BitSet<W>])> {
        self.premises[start..].chunks(64).zip(self.conclusions[start..].chunks(64))
    }
}

/// An attribute that can still be added in a subtree.
#[derive(Clone, Copy)]
struct Candidate<const W: usize> {
    attribute: usize,
    /// A subset of every closed set of the subtree that contains `attribute`.
    implied: BitSet<W>,
    /// The intent that adding `attribute` gave at this node or an ancestor. A closed set that
    /// contains `attribute` is a subset or a superset of it.
    closure: BitSet<W>,
}

/// The state of one node of the search tree.
#[derive(Default)]
struct Frame<const W: usize> {
    extent: Extent,
    /// The candidates, in ascending order of attribute.
    candidates: Vec<Candidate<W>>,
    /// Those of the search's first `filtered_count` implications that can apply in this subtree.
    /// Any later implication can apply too.
    implications: Implications<W>,
    filtered_count: usize,
}

struct Search<'a, const W: usize> {
    context: &'a BitContext<W>,
    min_support: usize,
    progress: &'a Progress,
    /// The implications found so far.
    implications: Implications<W>,
    supports: Vec<u32>,
    frame_pool: Vec<Frame<W>>,
    /// The index of each attribute among the candidates of the last prepared frame.
    candidate_indices: Vec<u32>,
    visited_count: u64,
    /// The number of implications that have been reported to `progress`.
    reported_count: usize,
}

impl<const W: usize> Search<'_, W> {
    #[simd]
    fn visit_node<S: Simd>(
        &mut self,
        simd: S,
        frame: &mut Frame<W>,
        intent: BitSet<W>,
    ) -> Result<()> {
        self.report_progress()?;
        let mut child = self.frame_pool.pop().unwrap_or_default();
        // A set in the subtree of the current candidate is canonical if it is a subset of
        // `allowed`.
        let mut allowed = intent;
        for index in (0..frame.candidates.len()).rev() {
            // Prune by the inherited implied set, and then by support.
            let Candidate { attribute, implied, .. } = frame.candidates[index];
            allowed = allowed.with(attribute);
            let mut set = intent | implied;
            if !set.is_subset(&allowed) {
                continue;
            }
            self.context.intersect_column(&frame.extent, attribute, &mut child.extent);
            if child.extent.object_count < self.min_support {
                allowed = allowed.without(attribute);
                continue;
            }

            // Close the set in the context and under the implications. If `implied` adds nothing,
            // no implication applies, because those that lack only `attribute` are merged into it.
            let closure = self.context.derive_intent(&child.extent, set);
            if set != closure && set != intent.with(attribute) {
                set = self.apply_implications(frame, index, set, &closure, &allowed);
            }
            let is_canonical = set.is_subset(&allowed);
            if is_canonical {
                self.record_pseudo_intent(set, closure, &child.extent);
            }

            // Save the result for the subtrees of the earlier candidates, and recurse.
            let implied = if is_canonical { closure } else { set };
            frame.candidates[index] = Candidate { attribute, implied, closure };
            let later_candidates = &frame.candidates[index + 1..];
            if closure.is_subset(&allowed)
                && self.prepare_child(frame, later_candidates, closure, allowed, &mut child)
            {
                ensure_sufficient_stack(|| self.visit_node(simd, &mut child, closure))?;
            }
        }
        self.frame_pool.push(child);
        Ok(())
    }

    /// Records `set` → `closure` unless `set`, which is closed under the implications, is an
    /// intent.
    #[inline(always)]
    fn record_pseudo_intent(&mut self, set: BitSet<W>, closure: BitSet<W>, extent: &Extent) {
        if set != closure {
            self.implications.premises.push(set);
            self.implications.conclusions.push(closure);
            self.supports.push(extent.object_count as u32);
        }
    }

    /// Applies implications to `set` until it is a fixed point or not a subset of `allowed`.
    #[inline(always)]
    fn apply_implications(
        &self,
        frame: &Frame<W>,
        candidate_index: usize,
        mut set: BitSet<W>,
        closure: &BitSet<W>,
        allowed: &BitSet<W>,
    ) -> BitSet<W> {
        loop {
            let previous_set = set;
            for candidate in &frame.candidates[candidate_index + 1..] {
                if set.contains(candidate.attribute) {
                    set = set | candidate.implied;
                }
            }
            for (premises, conclusions) in self.iter_implication_chunks(frame) {
                if set == *closure || !set.is_subset(allowed) {
                    return set;
                }
                for index in iter_ones(compute_subset_mask(premises, &set)) {
                    set = set | conclusions[index];
                }
            }
            if set == previous_set {
                return set;
            }
        }
    }

    /// Fills in the candidates and implications of `child`, and returns whether it has a candidate.
    #[inline(always)]
    fn prepare_child(
        &mut self,
        parent: &Frame<W>,
        candidates: &[Candidate<W>],
        intent: BitSet<W>,
        mut allowed: BitSet<W>,
        child: &mut Frame<W>,
    ) -> bool {
        // Keep the candidates whose implied sets are canonical.
        child.candidates.clear();
        for &(mut candidate) in candidates {
            if intent.contains(candidate.attribute) || !allowed.contains(candidate.attribute) {
                continue;
            }
            if !intent.is_subset(&candidate.closure) {
                candidate.implied = candidate.implied | candidate.closure;
            }
            if candidate.implied.is_subset(&allowed) {
                self.candidate_indices[candidate.attribute] = child.candidates.len() as u32;
                child.candidates.push(candidate);
            } else {
                allowed = allowed.without(candidate.attribute);
            }
        }
        if child.candidates.is_empty() {
            return false;
        }

        // Keep the implications whose premises are reachable, and merge those that lack one
        // attribute.
        let child_implications = &mut child.implications;
        child_implications.premises.clear();
        child_implications.conclusions.clear();
        for (premises, conclusions) in self.iter_implication_chunks(parent) {
            for index in iter_ones(compute_subset_mask(premises, &allowed)) {
                let missing = premises[index] - intent;
                if missing.len() > 1 {
                    child_implications.premises.push(premises[index]);
                    child_implications.conclusions.push(conclusions[index]);
                } else if let Some(attribute) = missing.first() {
                    let candidate =
                        &mut child.candidates[self.candidate_indices[attribute] as usize];
                    candidate.implied = candidate.implied | conclusions[index];
                }
            }
        }
        child.filtered_count = self.supports.len();
        true
    }

    /// Returns the premises and conclusions that can apply in `frame`, up to 64 at a time.
    #[inline(always)]
    fn iter_implication_chunks<'f>(
        &'f self,
        frame: &'f Frame<W>,
    ) -> impl Iterator<Item = (&'f [BitSet<W>], &'f [BitSet<W>])> {
        frame.implications.iter_chunks(0).chain(self.implications.iter_chunks(frame.filtered_count))
    }

    #[inline(always)]
    fn report_progress(&mut self) -> Result<()> {
        self.visited_count += 1;
        if !self.visited_count.is_multiple_of(PROGRESS_INTERVAL) {
            return Ok(());
        }
        self.progress.add_results((self.supports.len() - self.reported_count) as u64);
        self.reported_count = self.supports.len();
        self.progress.advance(PROGRESS_INTERVAL)
    }
}

/// Returns a mask with bit `i` set if `sets[i]` is a subset of `superset`, for up to 64 sets. The
/// compiler vectorises this.
#[inline(always)]
fn compute_subset_mask<const W: usize>(sets: &[BitSet<W>], superset: &BitSet<W>) -> u64 {
    sets.iter().enumerate().fold(0, |mask, (i, set)| mask | u64::from(set.is_subset(superset)) << i)
}
