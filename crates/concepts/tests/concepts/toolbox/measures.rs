//! Stability, ranking, factorisation and thresholded concepts.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use fastrand::Rng;
use polysem_concepts::{
    ConceptRef, Context, CoverOptions, Labels, Ladder, Lattice, Miner, Progress, Rank,
};
use polysem_matrix::{CsrMatrix, Matrix};

use super::naive::{self, to_lists};

#[test]
fn stability_matches_proportion_of_subsets_with_same_intent() {
    for (_, context) in naive::generate_contexts(300, [10, 8]) {
        for [extent, intent] in &naive::list_concepts(&context) {
            let subsets = naive::list_subsets(extent);
            let (generators, other_subsets): (Vec<_>, Vec<_>) = subsets
                .iter()
                .partition(|subset| naive::derive_intent(&context, subset) == *intent);
            let expected = generators.len() as f64 / subsets.len() as f64;
            let actual = context.stability(ConceptRef { extent, intent });
            assert!(
                (actual.value().unwrap() - expected).abs() < 1e-12,
                "{actual:?} for {expected}"
            );
            assert_eq!(
                actual.delta,
                other_subsets.last().map(|largest| extent.len() - largest.len())
            );
            let bits = -(1.0 - expected).log2();
            assert!(actual.bounds[0] - 1e-9 <= bits && bits <= actual.bounds[1] + 1e-9);
        }
    }
}

/// Each subset of an extent generates exactly one subconcept, so their probabilities sum to 1.
#[test]
fn stability_is_precise_near_one() {
    let context = naive::generate_context(&mut Rng::with_seed(3), [600, 7], 0.55);
    let lattice = Lattice::new(&Miner::new(&context)).unwrap();
    let concept_count = lattice.len() as u32;
    let stabilities = Vec::from_iter((0..concept_count).map(|concept| {
        let extent = &lattice.extent(concept);
        context.stability(ConceptRef { extent, intent: lattice.intent(concept) })
    }));
    assert!(stabilities[0].bits.unwrap() > 200.0);
    for upper in 0..concept_count - 1 {
        let mut instability = 0.0;
        for lower in 0..concept_count {
            if lower != upper && lattice.is_subconcept(lower, upper) {
                let support_difference = (lattice.support(upper) - lattice.support(lower)) as i32;
                instability +=
                    stabilities[lower as usize].value().unwrap() * 0.5f64.powi(support_difference);
            }
        }
        assert!((stabilities[upper as usize].bits.unwrap() + instability.log2()).abs() < 1e-9);
    }
}

#[test]
fn stability_returns_bounds_when_budget_is_exceeded() {
    let rows = (0..120).map(|object| (0..40).filter(|&m| m != object / 3).collect()).collect();
    let top = naive::build_context(rows, 40)
        .stability(ConceptRef { extent: &Vec::from_iter(0..120), intent: &[] });
    // A subset has the empty intent if it meets each of the 40 groups of 3 objects.
    let exact_bits = -(1.0 - 0.875f64.powi(40)).log2();
    assert!(top.bits.is_none() && top.bounds[0] <= exact_bits && top.bounds[1] == 3.0);
}

#[test]
fn top_by_stability_or_delta_matches_full_sort() {
    for (mut rng, context) in naive::generate_contexts(150, [60, 9]) {
        let miner = Miner::new(&context).min_intent(rng.usize(..2)).min_extent(rng.usize(..3));
        let k = rng.usize(1..12);
        for rank in [Rank::Stability, Rank::Delta] {
            let mut sorted = Vec::new();
            for concept in miner.collect().unwrap().iter() {
                let stability = context.stability(concept);
                let score = match stability.delta {
                    None => 0.0,
                    Some(delta) if rank == Rank::Delta => delta as f64,
                    Some(_) => stability.bits.unwrap(),
                };
                sorted.push((-score, usize::MAX - concept.extent.len(), to_lists(concept)));
            }
            sorted.sort_by(|a, b| a.partial_cmp(b).unwrap());
            let expected = Vec::from_iter(sorted.into_iter().take(k).map(|(_, _, lists)| lists));
            let actual = miner.top(k as u64, rank).unwrap();
            assert_eq!(Vec::from_iter(actual.iter().map(to_lists)), expected);
        }
    }
}

#[test]
fn top_by_extent_returns_largest_concepts_despite_large_ties() {
    let context = naive::build_contranominal_scale(150);
    for (k, last_size) in [(1, 150), (2, 149), (151, 149), (160, 148), (11_400, 147)] {
        let top = Miner::new(&context).top(k, Rank::Extent).unwrap();
        let sizes = Vec::from_iter(top.iter().map(|concept| concept.extent.len()));
        let expected_sizes = [(150, 1), (149, 150), (148, 11_175), (147, 74)]
            .into_iter()
            .flat_map(|(size, count)| std::iter::repeat_n(size, count));
        assert_eq!(sizes.last(), Some(&last_size));
        assert!(expected_sizes.take(k as usize).eq(sizes));
        assert_eq!(BTreeSet::from_iter(top.iter()).len() as u64, k);
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Factor {
    extent: Vec<u32>,
    intent: Vec<u32>,
    gain: usize,
}

impl Factor {
    fn iter_crosses(&self) -> impl Iterator<Item = (u32, u32)> {
        self.extent.iter().flat_map(|&g| self.intent.iter().map(move |&m| (g, m)))
    }
}

fn run_naive_grecond(context: &Context) -> Vec<Factor> {
    let mut uncovered = BTreeSet::new();
    for (object, row) in (0..).zip(context.crosses().rows()) {
        uncovered.extend(row.iter().map(|&attribute| (object, attribute)));
    }
    let mut factors = Vec::new();
    while !uncovered.is_empty() {
        let mut best = Factor { extent: Vec::new(), intent: Vec::new(), gain: 0 };
        loop {
            let previous = best.clone();
            for attribute in 0..context.attributes().len() as u32 {
                let attributes = [&previous.intent[..], &[attribute]].concat();
                let extent = naive::derive_extent(context, &attributes);
                let intent = naive::derive_intent(context, &extent);
                let mut candidate = Factor { extent, intent, gain: 0 };
                candidate.gain =
                    candidate.iter_crosses().filter(|cross| uncovered.contains(cross)).count();
                if candidate.gain > best.gain {
                    best = candidate;
                }
            }
            if best == previous {
                break;
            }
        }
        for cross in best.iter_crosses() {
            uncovered.remove(&cross);
        }
        factors.push(best);
    }
    factors
}

#[test]
fn factors_and_find_cover_match_naive_grecond() {
    let mut rng = Rng::with_seed(4);
    let small_contexts = naive::generate_contexts(300, [14, 10]).map(|(_, context)| context);
    let large_contexts = [([700, 12], 0.5), ([10, 90], 0.4), ([200, 70], 0.03)]
        .map(|(shape, density)| naive::generate_context(&mut rng, shape, density));
    for context in small_contexts.chain(large_contexts) {
        let expected = run_naive_grecond(&context);
        let mut actual = Vec::new();
        for factor in context.factors(&Progress::default()).map(Result::unwrap) {
            let [extent, intent] = factor.concept.to_lists();
            actual.push(Factor { extent, intent, gain: factor.gain });
        }
        assert_eq!(actual, expected);

        let options = CoverOptions { coverage: 0.7, limit: None };
        let cover = context.find_cover(&options, &Progress::default()).unwrap();
        let cross_count = context.crosses().nonzero_count();
        let mut covered_count = 0;
        for (index, step) in cover.iter().enumerate() {
            covered_count += expected[index].gain;
            assert_eq!(step.concept.extent, expected[index].extent);
            assert_eq!(step.coverage, covered_count as f64 / cross_count as f64);
            assert_eq!(step.coverage >= 0.7, index + 1 == cover.len());
        }
        assert_eq!(cover.is_empty(), expected.is_empty());
    }
}

#[test]
fn factors_rejects_subcontext_above_cell_limit() {
    let context = naive::build_context((1..=100_000).map(|m| vec![0, m]).collect(), 100_001);
    let error = context.factors(&Progress::default()).next().unwrap().unwrap_err();
    assert!(error.to_string().contains("100000 objects of one attribute"), "{error}");
}

#[test]
fn ladder_yields_each_concept_once_at_its_highest_level() {
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let shape @ [object_count, attribute_count] = [rng.usize(1..9), rng.usize(1..7)];
        let weights: Vec<Vec<f64>> = (0..object_count)
            .map(|_| (0..attribute_count).map(|_| rng.u8(..6).into()).collect())
            .collect();
        let mut expected = BTreeMap::new();
        for level in [1.0, 2.5, 4.0] {
            let rows = weights.iter().map(|row| {
                (0..attribute_count as u32).filter(|&m| row[m as usize] >= level).collect()
            });
            let cut = naive::build_context(rows.collect(), attribute_count);
            expected.extend(naive::list_concepts(&cut).into_iter().map(|concept| (concept, level)));
        }

        let mut triplets = Vec::new();
        for (object, row) in (0..).zip(&weights) {
            triplets.extend((0..).zip(row).map(|(attribute, &weight)| (object, attribute, weight)));
        }
        let [objects, attributes] = shape.map(|length| Labels::from_numbers(0..length as u64));
        let csr = CsrMatrix::from_triplets(shape, triplets.into_iter().collect()).unwrap();
        let matrix = Matrix::new(objects, attributes, csr).unwrap();
        let ladder = Ladder::new(&matrix, &[2.5, 4.0, 1.0, 2.5], &Progress::default()).unwrap();
        let mut actual = BTreeMap::new();
        ladder
            .for_each(&Miner::new(ladder.lowest_cut()), |level, concept| {
                assert!(actual.insert(to_lists(concept), level).is_none());
                ControlFlow::Continue(())
            })
            .unwrap();
        assert_eq!(actual, expected);
    }
}
