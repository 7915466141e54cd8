//! The canonical basis and association rules.

use std::collections::BTreeSet;

use fastrand::Rng;
use polysem_concepts::{Basis, Context, Error, Lattice, Miner, Progress, Rule};

use super::naive::{self, compute_closure, derive_extent, is_subset, to_bit_vector};

fn compute_basis(context: &Context, min_support: usize) -> Basis {
    Basis::new(context, min_support, &Progress::default()).unwrap()
}

fn compute_union(a: &[u32], b: &[u32]) -> Vec<u32> {
    BTreeSet::from_iter([a, b].concat()).into_iter().collect()
}

fn collect_attributes(rule: &Rule) -> Vec<u32> {
    compute_union(&rule.premise, &rule.conclusion)
}

fn is_closed_under(rule: &Rule, set: &[u32]) -> bool {
    !is_subset(&rule.premise, set) || is_subset(&rule.conclusion, set)
}

/// Returns each pseudo-intent with its closure. A pseudo-intent is not closed, and contains the
/// closure of each pseudo-intent that is a proper subset of it.
fn list_pseudo_intents(context: &Context) -> Vec<[Vec<u32>; 2]> {
    let mut pseudo_intents: Vec<[Vec<u32>; 2]> = Vec::new();
    for set in naive::list_subsets(&naive::derive_intent(context, &[])) {
        let closure = compute_closure(context, &set);
        if closure != set
            && pseudo_intents
                .iter()
                .all(|[premise, closure]| !is_subset(premise, &set) || is_subset(closure, &set))
        {
            pseudo_intents.push([set, closure]);
        }
    }
    pseudo_intents
}

#[test]
fn basis_premises_are_pseudo_intents() {
    for (mut rng, context) in naive::generate_contexts(600, [14, 9]) {
        let pseudo_intents = list_pseudo_intents(&context);
        for min_support in [0, 1, rng.usize(2..6)] {
            let mut actual: Vec<_> = compute_basis(&context, min_support)
                .iter()
                .map(|rule| (rule.premise.clone(), collect_attributes(&rule), rule.support))
                .collect();
            assert!(actual.is_sorted_by_key(|&(_, _, support)| std::cmp::Reverse(support)));
            actual.sort();
            let mut expected = Vec::new();
            for [premise, closure] in &pseudo_intents {
                let support = derive_extent(&context, premise).len();
                if support >= min_support {
                    expected.push((premise.clone(), closure.clone(), support));
                }
            }
            expected.sort();
            assert_eq!(actual, expected);
        }
    }
}

/// The shapes exercise several bit set sizes, and extents of many words.
#[test]
fn basis_is_sound_complete_and_minimal() {
    let mut rng = Rng::with_seed(2);
    for (shape @ [_, attribute_count], density) in [
        ([20, 16], 0.5),
        ([500, 13], 0.3),
        ([4, 70], 0.6),
        ([3, 140], 0.5),
        ([3, 300], 0.5),
        ([2, 600], 0.5),
        ([1, 1100], 0.5),
    ] {
        let context = naive::generate_context(&mut rng, shape, density);
        let basis = compute_basis(&context, 0);
        let rules: Vec<Rule> = basis.iter().collect();
        for (index, rule) in rules.iter().enumerate() {
            assert_eq!(collect_attributes(rule), compute_closure(&context, &rule.premise));
            assert!(!rule.conclusion.is_empty());
            // A rule whose premise is closed under all the other rules is not redundant.
            let mut other_rules = rules[..index].iter().chain(&rules[index + 1..]);
            assert!(other_rules.all(|other| is_closed_under(other, &rule.premise)));
        }
        // A missing pseudo-intent would be the closure of some intent plus one attribute.
        for [_, intent] in naive::list_concepts(&context) {
            for attribute in 0..attribute_count as u32 {
                let set = compute_union(&intent, &[attribute]);
                let premise = to_bit_vector(&set, attribute_count);
                let closure = compute_closure(&context, &set);
                assert_eq!(basis.closure(&premise), to_bit_vector(&closure, attribute_count));
                let other = rng.u32(..attribute_count as u32);
                let conclusion = to_bit_vector(&[other], attribute_count);
                assert_eq!(basis.entails(&premise, &conclusion), closure.contains(&other));
            }
        }
    }
}

/// With a positive `min_support`, a wide sparse context is searched in one branch per attribute.
#[test]
fn basis_of_wide_sparse_context_matches_frequent_part_of_full_basis() {
    let mut rng = Rng::with_seed(3);
    for round in 0..20 {
        let rows = (0..150).map(|_| {
            let row = Vec::from_iter((0..3).map(|_| 160f64.powf(rng.f64().sqrt()) as u32));
            // Every fifth attribute has a duplicate, and in even rounds all objects have attribute
            // 0.
            let duplicates = row.iter().filter(|&m| m % 5 == 0).map(|m| 160 + m / 5);
            row.iter().copied().chain(duplicates).chain((round % 2 == 0).then_some(0)).collect()
        });
        let context = naive::build_context(rows.collect(), 200);
        let all_rules = Vec::from_iter(compute_basis(&context, 0).iter());
        for min_support in 1..=3 {
            let expected = Vec::from_iter(
                all_rules.iter().filter(|rule| rule.support >= min_support).cloned(),
            );
            assert!(!expected.is_empty());
            assert_eq!(Vec::from_iter(compute_basis(&context, min_support).iter()), expected);
        }
    }
}

#[test]
fn basis_limits_only_frequent_cooccurring_attributes() {
    let count = Basis::MAX_ATTRIBUTES + 1;
    let context = naive::build_context(vec![vec![0, 1], vec![0]], count);
    let error = Basis::new(&context, 0, &Progress::default()).unwrap_err();
    assert!(matches!(error, Error::LimitExceeded { .. }), "{error}");
    assert!(error.to_string().contains("`min_support`"), "{error}");
    assert_eq!(compute_basis(&context, 1).len(), 1);
    // Each attribute of a pair implies the other.
    let rows = (0..count as u32).map(|object| vec![2 * object, 2 * object + 1]).collect();
    assert_eq!(compute_basis(&naive::build_context(rows, 2 * count), 1).len(), 2 * count);
}

#[test]
fn lattice_rules_have_correct_support_and_confidence() {
    let mut rule_count = 0;
    for (mut rng, context) in naive::generate_contexts(200, [14, 7]) {
        let min_support = rng.usize(1..4);
        let min_confidence = rng.f64();
        let lattice = Lattice::new(&Miner::new(&context).min_extent(min_support)).unwrap();
        let all_rules: Vec<Rule> = lattice.rules(0.0).collect();
        assert_eq!(all_rules.len(), lattice.edge_count());
        for rule in &all_rules {
            let premise_support = derive_extent(&context, &rule.premise).len();
            let support = derive_extent(&context, &collect_attributes(rule)).len();
            assert!(min_support <= support && support < premise_support);
            assert_eq!(rule.support, support);
            assert_eq!(rule.confidence, support as f64 / premise_support as f64);
        }
        rule_count += all_rules.len();
        let expected = all_rules.into_iter().filter(|rule| rule.confidence >= min_confidence);
        assert!(lattice.rules(min_confidence).eq(expected));
    }
    assert!(rule_count > 500);
}
