//! The cover relation and the operations of lattices.

use std::collections::BTreeSet;
use std::ops::Range;

use fastrand::Rng;
use polysem_concepts::petgraph::algo::tred;
use polysem_concepts::petgraph::graph::DiGraph;
use polysem_concepts::petgraph::visit::{EdgeRef, IntoEdgeReferences};
use polysem_concepts::{Basis, Context, Error, Lattice, Miner, Progress, Rank, SimdLevel};

use super::naive::{self, ConceptLists, is_subset, to_lists};

fn collect_concepts(lattice: &Lattice) -> Vec<ConceptLists> {
    (0..lattice.len() as u32).map(|i| [lattice.extent(i), lattice.intent(i).to_vec()]).collect()
}

/// Asserts that `lattice` has the `expected` concepts, and that its edges are petgraph's transitive
/// reduction of their order.
#[track_caller]
fn assert_lattice_matches(lattice: &Lattice, expected: BTreeSet<ConceptLists>) {
    let concepts = collect_concepts(lattice);
    assert_eq!(concepts.len(), expected.len());
    assert_eq!(BTreeSet::from_iter(concepts.clone()), expected);
    assert!(
        (0..).zip(&concepts).all(|(index, [extent, _])| lattice.support(index) == extent.len())
    );

    let mut order = DiGraph::<(), ()>::new();
    let nodes: Vec<_> = concepts.iter().map(|_| order.add_node(())).collect();
    for (upper, [_, upper_intent]) in concepts.iter().enumerate() {
        for (lower, [_, lower_intent]) in concepts.iter().enumerate() {
            if upper != lower && is_subset(upper_intent, lower_intent) {
                assert!(upper < lower);
                order.add_edge(nodes[upper], nodes[lower], ());
            }
        }
    }
    let (sorted, _) = tred::dag_to_toposorted_adjacency_list::<_, u32>(&order, &nodes);
    let (reduction, _) = tred::dag_transitive_reduction_closure(&sorted);
    let expected_edges =
        BTreeSet::from_iter(reduction.edge_references().map(|edge| [edge.source(), edge.target()]));
    assert_eq!(Vec::from_iter(lattice.edges()), Vec::from_iter(expected_edges));

    let graph = lattice.to_graph();
    let graph_edges =
        graph.edge_references().map(|edge| [graph[edge.source()], graph[edge.target()]]);
    assert!(graph_edges.eq(lattice.edges()));
}

/// Returns a value in `range` with probability 1/3, and otherwise `default`.
fn sample_bound(rng: &mut Rng, range: Range<usize>, default: usize) -> usize {
    if rng.u8(..3) == 0 { rng.usize(range) } else { default }
}

fn assert_lattice_matches_with_random_options(rng: &mut Rng, context: &Context) {
    let min_sizes @ [min_extent, min_intent] =
        [sample_bound(rng, 1..5, 0), sample_bound(rng, 1..4, 0)];
    let max_sizes @ [max_extent, max_intent] = [
        sample_bound(rng, 1..2 + context.objects().len(), usize::MAX),
        sample_bound(rng, 1..7, usize::MAX),
    ];
    let min_area = if rng.u8(..8) == 0 { rng.usize(..9) } else { 0 };
    let shape = context.crosses().shape();
    let required @ [required_object, required_attribute] =
        shape.map(|length| rng.choice(0..length as u32).filter(|_| rng.u8(..6) == 0));
    let mut miner = Miner::new(context)
        .min_extent(min_extent)
        .min_intent(min_intent)
        .min_area(min_area as u64)
        .max_extent(max_extent)
        .max_intent(max_intent);
    if let Some(object) = required_object {
        miner = miner.with_object(object);
    }
    if let Some(attribute) = required_attribute {
        miner = miner.with_attribute(attribute);
    }

    let mut expected = naive::list_concepts(context);
    expected.retain(|sides @ [extent, intent]| {
        extent.len() * intent.len() >= min_area
            && (0..2).all(|i| {
                (min_sizes[i]..=max_sizes[i]).contains(&sides[i].len())
                    && required[i].is_none_or(|member| sides[i].contains(&member))
            })
    });
    assert_lattice_matches(&Lattice::new(&miner).unwrap(), expected);
}

#[test]
fn edges_are_cover_relation_of_selected_concepts() {
    for (mut rng, context) in naive::generate_contexts(1500, [12, 9]) {
        let lattice = Lattice::new(&Miner::new(&context)).unwrap();
        assert_lattice_matches(&lattice, naive::list_concepts(&context));
        assert_lattice_matches_with_random_options(&mut rng, &context);
        let top = Miner::new(&context).top(7, Rank::Area).unwrap();
        let lattice = Lattice::of(&context, &top).unwrap();
        assert_lattice_matches(&lattice, top.iter().map(to_lists).collect());
    }
}

/// Tall, wide and sparse contexts exercise bit matrices, transposition and index lists.
#[test]
fn edges_are_independent_of_node_representation_simd_level_and_threads() {
    let mut rng = Rng::with_seed(1);
    let shapes = [
        ([400, 9], 0.5),
        ([9, 300], 0.4),
        ([500, 300], 0.007),
        ([90, 24], 0.15),
        ([150, 40], 0.06),
    ];
    let mut contexts =
        Vec::from(shapes.map(|(shape, density)| naive::generate_context(&mut rng, shape, density)));
    // Three frequent attributes among many rare ones give sparse nodes below the top.
    let rows = (0..700u32).map(|object| {
        let mut row = vec![rng.u32(3..250), rng.u32(3..250), object % 2];
        row.extend(object.is_multiple_of(3).then_some(2));
        row
    });
    contexts.push(naive::build_context(rows.collect(), 250));
    for context in &contexts {
        let expected = Lattice::new(&Miner::new(context)).unwrap();
        assert_lattice_matches(&expected, naive::list_concepts(context));
        for (simd, thread_count) in SimdLevel::available().zip([1, 3, 1, 4]) {
            let actual = naive::run_with_threads(thread_count, || {
                Lattice::new(&Miner::new(context).max_simd(simd)).unwrap()
            });
            assert!(collect_concepts(&actual) == collect_concepts(&expected), "{simd}");
            assert!(actual.edges().eq(expected.edges()), "{simd}");
        }
        for _ in 0..3 {
            assert_lattice_matches_with_random_options(&mut rng, context);
        }
    }
}

#[test]
fn meet_and_join_satisfy_lattice_axioms() {
    for (mut rng, context) in naive::generate_contexts(200, [9, 8]) {
        let lattice = Lattice::new(&Miner::new(&context)).unwrap();
        let meet = |a, b| lattice.meet(a, b).unwrap();
        let join = |a, b| lattice.join(a, b).unwrap();
        for _ in 0..30 {
            let [a, b, c] = [(); 3].map(|()| rng.u32(..lattice.len() as u32));
            assert_eq!([meet(a, b), join(a, b)], [meet(b, a), join(b, a)]);
            assert_eq!(
                [meet(a, meet(b, c)), join(a, join(b, c))],
                [meet(meet(a, b), c), join(join(a, b), c)]
            );
            assert_eq!([meet(a, join(a, b)), join(a, meet(a, b))], [a, a]);
            assert_eq!(lattice.is_subconcept(a, b), meet(a, b) == a);
            assert_eq!(
                lattice.is_subconcept(c, meet(a, b)),
                lattice.is_subconcept(c, a) && lattice.is_subconcept(c, b)
            );
        }
    }
}

/// The basic theorem of formal concept analysis.
#[test]
fn object_concept_is_below_attribute_concept_exactly_for_crosses() {
    for (_, context) in naive::generate_contexts(200, [9, 8]) {
        let lattice = Lattice::new(&Miner::new(&context)).unwrap();
        for (object, row) in (0..).zip(context.crosses().rows()) {
            let lower = lattice.object_concept(object).unwrap();
            assert!(lattice.find_introduced_objects(lower).contains(&object));
            for attribute in 0..context.attributes().len() as u32 {
                let upper = lattice.attribute_concept(attribute).unwrap();
                assert!(lattice.find_introduced_attributes(upper).contains(&attribute));
                assert_eq!(lattice.is_subconcept(lower, upper), row.contains(&attribute));
            }
        }
        let mut label_count = 0;
        for concept in 0..lattice.len() as u32 {
            label_count += lattice.find_introduced_objects(concept).len();
            label_count += lattice.find_introduced_attributes(concept).len();
        }
        assert_eq!(label_count, context.objects().len() + context.attributes().len());
    }
}

#[test]
fn lower_and_upper_neighbours_match_lattice_edges() {
    for (_, context) in naive::generate_contexts(300, [10, 9]) {
        let lattice = Lattice::new(&Miner::new(&context)).unwrap();
        let concepts = collect_concepts(&lattice);
        for index in 0..lattice.len() as u32 {
            let concept = lattice.concept(index);
            for (actual, expected_indices) in [
                (context.lower_neighbours(&concept), lattice.lower(index)),
                (context.upper_neighbours(&concept), lattice.upper(index)),
            ] {
                assert_eq!(actual.len(), expected_indices.len());
                let expected = expected_indices.iter().map(|&i| concepts[i as usize].clone());
                assert_eq!(BTreeSet::from_iter(actual.iter().map(to_lists)), expected.collect());
            }
        }
    }
}

#[test]
fn lattice_new_handles_long_chain_without_stack_overflow() {
    let chain = naive::build_context((0..1500).map(|length| (0..length).collect()).collect(), 1500);
    assert_eq!(Lattice::new(&Miner::new(&chain)).unwrap().edge_count(), 1500);
}

#[test]
fn lattice_basis_and_factors_fail_when_cancelled() {
    let context = naive::generate_context(&mut Rng::with_seed(1), [60, 60], 0.3);
    let progress = Progress::default();
    progress.cancel();
    let miner = Miner::new(&context).progress(&progress);
    assert!(matches!(Lattice::new(&miner), Err(Error::Cancelled)));
    assert!(matches!(Basis::new(&context, 0, &progress), Err(Error::Cancelled)));
    assert!(matches!(context.factors(&progress).next(), Some(Err(Error::Cancelled))));
}
