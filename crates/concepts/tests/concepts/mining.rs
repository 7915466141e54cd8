//! The miner against a naive reference, at every SIMD level and on one and two threads.

use std::collections::{BTreeSet, HashSet};
use std::ops::ControlFlow;

use polysem_concepts::{
    BinaryCsrMatrix, Concepts, Context, Error, Labels, Miner, Partition, Progress, Rank, SimdLevel,
};

/// An extent and an intent.
type ConceptPair = (Vec<u32>, Vec<u32>);

fn build_context(crosses: BinaryCsrMatrix) -> Context {
    let [objects, attributes] = crosses.shape().map(|len| Labels::from_numbers(0..len as u64));
    Context::new(objects, attributes, crosses).unwrap()
}

/// Returns the contranominal scale, in which every attribute set is an intent: 2ⁿ concepts.
fn build_contranominal(size: u32) -> Context {
    let rows = (0..size).map(|row| (0..size).filter(move |&column| column != row));
    build_context(BinaryCsrMatrix::from_rows(rows, 0))
}

/// Returns all concepts, by intersecting each known extent with each attribute, from the top.
fn mine_naively(crosses: &BinaryCsrMatrix) -> BTreeSet<ConceptPair> {
    let [object_count, attribute_count] = crosses.shape();
    let top = Vec::from_iter(0..object_count as u32);
    let mut concepts = BTreeSet::new();
    let mut visited = HashSet::from([top.clone()]);
    let mut stack = vec![top];
    while let Some(extent) = stack.pop() {
        let mut subextents = vec![Vec::new(); attribute_count];
        for &object in &extent {
            for &attribute in crosses.row(object) {
                subextents[attribute as usize].push(object);
            }
        }
        let intent = (0..attribute_count as u32)
            .filter(|&attribute| subextents[attribute as usize] == extent)
            .collect();
        subextents.retain(|objects| !visited.contains(objects) && visited.insert(objects.clone()));
        stack.extend(subextents);
        concepts.insert((extent, intent));
    }
    concepts
}

/// Returns a context whose shape depends on `round`, so that ten rounds cover every node layout.
/// Up to three attributes are very frequent, and about a tenth of the objects are duplicates.
fn generate_context(rng: &mut fastrand::Rng, round: usize) -> Context {
    let (object_count, attribute_count, density) = match round % 10 {
        0 | 1 => (rng.usize(0..7), rng.usize(0..7), rng.f64()),
        2 => (rng.usize(8..15), rng.usize(60..200), 0.6),
        3 => (rng.usize(60..900), rng.usize(8..12), 0.7),
        4 => (rng.usize(20..70), rng.usize(15..25), 0.45),
        5 => (rng.usize(100..200), rng.usize(80..150), 0.05),
        6 => (rng.usize(100..160), rng.usize(15..30), 0.3),
        7 => (rng.usize(400..700), rng.usize(300..500), 0.006),
        8 => return generate_clustered_context(rng),
        _ => (rng.usize(400..900), rng.usize(16..22), 0.2),
    };
    let frequent_count = rng.usize(0..4);
    let probabilities: Vec<f64> = (0..attribute_count)
        .map(|attribute| if attribute < frequent_count { 0.5 + rng.f64() * 0.6 } else { density })
        .collect();
    let mut rows: Vec<Vec<u32>> = Vec::new();
    for _ in 0..object_count {
        let new_row = (0..attribute_count as u32)
            .filter(|&attribute| rng.f64() < probabilities[attribute as usize])
            .collect();
        let duplicate = rng.choice(&rows).filter(|_| rng.u8(..10) == 0).cloned();
        rows.push(duplicate.unwrap_or(new_row));
    }
    build_context(BinaryCsrMatrix::from_rows(rows, attribute_count))
}

/// Returns a context whose rows are a few templates plus noise, so that they merge only partly.
fn generate_clustered_context(rng: &mut fastrand::Rng) -> Context {
    let common_count = rng.choice([20, 60, 120, 150]).unwrap();
    let rare_count = rng.choice([0, 0, 400]).unwrap();
    let templates: Vec<Vec<u32>> =
        (0..5).map(|_| (0..common_count).filter(|_| rng.u8(..5) < 3).collect()).collect();
    let rows = (0..900).map(|_| {
        let mut row = rng.choice(&templates).unwrap().clone();
        if rng.u8(..4) == 0 {
            row.extend(rng.choice(&templates[..2]).unwrap());
        }
        row.extend(rng.choice(common_count..common_count + rare_count));
        row
    });
    build_context(BinaryCsrMatrix::from_rows(rows, 0))
}

fn to_pairs(concepts: &Concepts) -> Vec<ConceptPair> {
    concepts.iter().map(|concept| (concept.extent.to_vec(), concept.intent.to_vec())).collect()
}

fn run_in_pool<T: Send>(thread_count: usize, task: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap().install(task)
}

/// Asserts that `miner` finds `expected`, in one order at every SIMD level and thread count.
fn assert_concepts(miner: &Miner, expected: Vec<&ConceptPair>, round: usize) {
    let baseline = miner.collect().unwrap();
    let mut sorted = to_pairs(&baseline);
    sorted.sort();
    assert!(
        sorted.iter().eq(expected.iter().copied()),
        "round {round}: got {} concepts, expected {}",
        sorted.len(),
        expected.len()
    );
    for level in SimdLevel::available() {
        let miner = miner.clone().max_simd(level);
        for thread_count in [1, 2] {
            let (count, concepts) = run_in_pool(thread_count, || (miner.count(), miner.collect()));
            assert_eq!(count.unwrap(), expected.len() as u64, "round {round}, {level}");
            assert!(
                concepts.unwrap() == baseline,
                "round {round}, {level}, {thread_count} threads"
            );
        }
    }
    assert_parts_partition(miner, &sorted, round);
}

/// Asserts that the parts of `miner` partition `expected`, even at different SIMD levels.
fn assert_parts_partition(miner: &Miner, expected: &[ConceptPair], round: usize) {
    let part_count = [2, 3, 7][round % 3];
    let levels = Vec::from_iter(SimdLevel::available());
    let mut actual = Vec::new();
    for (number, &level) in (1..=part_count).zip(levels.iter().cycle().skip(round)) {
        let part = miner.clone().part(Partition::new(number, part_count).unwrap());
        let concepts = part.clone().max_simd(level).collect().unwrap();
        assert_eq!(part.count().unwrap(), concepts.len() as u64, "round {round}, part {number}");
        actual.extend(to_pairs(&concepts));
    }
    actual.sort();
    assert!(
        actual == expected,
        "round {round}: the parts have {} concepts, expected {}",
        actual.len(),
        expected.len()
    );
}

fn filter_by_min_sizes(
    concepts: &BTreeSet<ConceptPair>,
    min_extent: usize,
    min_intent: usize,
) -> Vec<&ConceptPair> {
    concepts
        .iter()
        .filter(|(extent, intent)| extent.len() >= min_extent && intent.len() >= min_intent)
        .collect()
}

#[test]
fn miner_matches_naive_on_random_contexts() {
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..60 {
        let context = generate_context(&mut rng, round);
        let concepts = mine_naively(context.crosses());
        assert_concepts(&Miner::new(&context), concepts.iter().collect(), round);

        let min_extent = rng.choice([1, 2, 3, 7, 20, context.objects().len() / 4]).unwrap();
        let min_intent = rng.usize(0..6);
        let miner = Miner::new(&context).min_extent(min_extent).min_intent(min_intent);
        assert_concepts(&miner, filter_by_min_sizes(&concepts, min_extent, min_intent), round);
    }
}

/// The contexts have enough rows for nodes below the root to stay in the list layout, or to switch
/// from it to weighted rows.
#[test]
fn miner_matches_naive_on_tall_sparse_contexts() {
    let mut rng = fastrand::Rng::with_seed(7);
    for (round, (common_count, density, rare_count)) in
        [(40, 0.03, 700), (12, 0.2, 200), (5, 0.3, 1500)].into_iter().enumerate()
    {
        let rows = (0..16_000).map(|_| {
            let mut row: Vec<u32> = (0..common_count).filter(|_| rng.f64() < density).collect();
            row.extend([(); 2].map(|()| common_count + rng.u32(..rare_count)));
            row
        });
        let context = build_context(BinaryCsrMatrix::from_rows(rows, 0));
        let concepts = mine_naively(context.crosses());
        for (min_extent, min_intent) in [(0, 0), (2, 3), (25, 2)] {
            let miner = Miner::new(&context).min_extent(min_extent).min_intent(min_intent);
            assert_concepts(&miner, filter_by_min_sizes(&concepts, min_extent, min_intent), round);
        }
    }
}

#[test]
fn count_matches_collect_with_duplicate_objects() {
    let mut rng = fastrand::Rng::with_seed(8);
    for round in 0..20 {
        let rows = (0..1000)
            .map(|_| (0..8).filter(|&attribute| rng.u32(..12) < attribute).collect::<Vec<_>>());
        let context = build_context(BinaryCsrMatrix::from_rows(rows, 0));
        let concepts = mine_naively(context.crosses());
        let miner = Miner::new(&context).min_extent(round);
        assert_concepts(&miner, filter_by_min_sizes(&concepts, round, 0), round);
    }
}

#[test]
fn with_object_and_with_attribute_match_filtering() {
    let mut rng = fastrand::Rng::with_seed(2);
    for round in 0..100 {
        let context = generate_context(&mut rng, round);
        let [objects, attributes] = context.crosses().shape().map(|len| {
            (0..rng.usize(0..3)).filter_map(|_| rng.choice(0..len as u32)).collect::<Vec<_>>()
        });
        let min_extent = rng.usize(0..3);
        let min_intent = rng.usize(0..3);
        let miner = Miner::new(&context).min_extent(min_extent).min_intent(min_intent);
        let miner = objects.iter().copied().fold(miner, Miner::with_object);
        let miner = attributes.iter().copied().fold(miner, Miner::with_attribute);

        let concepts = mine_naively(context.crosses());
        let mut expected = filter_by_min_sizes(&concepts, min_extent, min_intent);
        expected.retain(|(extent, intent)| {
            objects.iter().all(|object| extent.contains(object))
                && attributes.iter().all(|attribute| intent.contains(attribute))
        });
        assert_concepts(&miner, expected, round);
    }
}

#[test]
fn max_sizes_and_min_area_match_filtering() {
    let mut rng = fastrand::Rng::with_seed(4);
    for round in 0..50 {
        let context = generate_context(&mut rng, round);
        let concepts = mine_naively(context.crosses());
        let [max_extent, max_intent] =
            [(); 2].map(|()| rng.choice([0, 1, 2, 5, 100, usize::MAX, usize::MAX]).unwrap());
        let min_extent = rng.usize(0..3);
        let min_area = rng.choice([0, 0, 1, 12, 60, 900]).unwrap();
        let miner = Miner::new(&context).max_extent(max_extent).max_intent(max_intent);
        let expected = concepts.iter().filter(|(extent, intent)| {
            (min_extent..=max_extent).contains(&extent.len())
                && intent.len() <= max_intent
                && extent.len() * intent.len() >= min_area
        });
        assert_concepts(
            &miner.min_extent(min_extent).min_area(min_area as u64),
            expected.collect(),
            round,
        );
    }
}

#[test]
fn limit_selects_a_prefix_of_the_concepts() {
    let mut rng = fastrand::Rng::with_seed(5);
    for round in 0..60 {
        let context = generate_context(&mut rng, round);
        let miner = Miner::new(&context).min_area(rng.choice([0, 6]).unwrap());
        let concepts = to_pairs(&miner.collect().unwrap());
        let limit = rng.usize(0..concepts.len() + 3);
        let miner = miner.limit(limit as u64);
        let expected = &concepts[..limit.min(concepts.len())];
        assert_eq!(to_pairs(&miner.collect().unwrap()), expected);
        assert_eq!(miner.count().unwrap(), expected.len() as u64);
    }
}

#[test]
fn top_returns_the_highest_scores() {
    let mut rng = fastrand::Rng::with_seed(6);
    for round in 0..60 {
        let context = generate_context(&mut rng, round);
        let concepts = mine_naively(context.crosses());
        let min_intent = rng.usize(0..3);
        let k = rng.usize(0..40);
        for rank in [Rank::Area, Rank::Extent] {
            let compute_score = |(extent, intent): &ConceptPair| {
                extent.len() * if rank == Rank::Area { intent.len() } else { 1 }
            };
            let mut expected: Vec<_> = filter_by_min_sizes(&concepts, 0, min_intent)
                .into_iter()
                .map(compute_score)
                .collect();
            expected.sort_by(|a, b| b.cmp(a));
            expected.truncate(k);

            let miner = Miner::new(&context).min_intent(min_intent);
            let top = to_pairs(&miner.top(k as u64, rank).unwrap());
            assert_eq!(
                top.iter().map(compute_score).collect::<Vec<_>>(),
                expected,
                "round {round}"
            );
            assert_eq!(
                BTreeSet::from_iter(top.clone()).intersection(&concepts).count(),
                expected.len()
            );
            assert_eq!(to_pairs(&run_in_pool(1, || miner.top(k as u64, rank)).unwrap()), top);
        }
    }
}

#[test]
fn each_bound_prunes_an_exponential_search() {
    let context = build_contranominal(100);
    let new_miner = || Miner::new(&context);
    // The subsets of at most two of 100 elements.
    let expected_count = 1 + 100 + 4950;
    for miner in [
        new_miner().max_intent(2),
        new_miner().max_extent(2),
        new_miner().min_extent(98),
        new_miner().min_intent(98),
    ] {
        assert_eq!(miner.count().unwrap(), expected_count);
    }
    assert_eq!(new_miner().min_extent(usize::MAX).min_area(1).count().unwrap(), 0);
    assert_eq!(new_miner().min_extent(usize::MAX).count().unwrap(), 0);
    assert_eq!(new_miner().limit(77).count().unwrap(), 77);
    assert_eq!((0..97).fold(new_miner(), Miner::with_object).count().unwrap(), 8);
    assert_eq!((0..97).fold(new_miner(), Miner::with_attribute).count().unwrap(), 8);
    let top = new_miner().top(3, Rank::Extent).unwrap();
    assert_eq!(top.iter().map(|concept| concept.extent.len()).collect::<Vec<_>>(), [100, 99, 99]);
    assert_eq!(new_miner().min_area(10_000).count().unwrap(), 0);
}

#[test]
fn top_returns_distinct_concepts_among_many_ties() {
    let context = build_contranominal(300);
    let top = Miner::new(&context).max_intent(2).min_intent(2).top(5, Rank::Extent).unwrap();
    let distinct = BTreeSet::from_iter(to_pairs(&top));
    assert_eq!(distinct.iter().map(|(extent, _)| extent.len()).collect::<Vec<_>>(), [298; 5]);
}

#[test]
fn count_of_a_deep_lattice_does_not_overflow_a_small_stack() {
    let chain = build_context(BinaryCsrMatrix::from_rows((1..=5000).map(|len| 0..len), 0));
    // Each level of recursion adds one attribute, so the first match is at depth 1,000.
    let contranominal = build_contranominal(2000);
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(128 << 10).build().unwrap();
    pool.install(|| {
        assert_eq!(Miner::new(&chain).count().unwrap(), 5000);
        let miner = Miner::new(&contranominal).min_extent(1000).min_intent(1000).limit(1);
        assert_eq!(miner.count().unwrap(), 1);
    });
}

#[test]
fn collect_returns_fixed_points_of_the_derivation_operators() {
    let context = generate_context(&mut fastrand::Rng::with_seed(3), 4);
    let concepts = Miner::new(&context).collect().unwrap();
    assert!(concepts.len() > 100);
    for concept in concepts.iter().map(|concept| concept.to_concept(&context)) {
        assert_eq!(context.concept_of_objects(&concept.extent), concept);
        assert_eq!(context.concept_of_attributes(&concept.intent), concept);
    }
}

#[test]
fn for_each_stops_when_the_sink_breaks() {
    let context = build_contranominal(100);
    for thread_count in [1, 2] {
        let mut visited_count = 0;
        let result = run_in_pool(thread_count, || {
            Miner::new(&context).for_each(|_| {
                visited_count += 1;
                if visited_count < 50_000 {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            })
        });
        result.unwrap();
        assert_eq!(visited_count, 50_000);
    }
}

#[test]
fn count_stops_on_cancellation() {
    let context = build_contranominal(100);
    let progress = Progress::default();
    let miner = Miner::new(&context).progress(&progress);
    std::thread::scope(|scope| {
        let handle = scope.spawn(|| miner.count());
        std::thread::sleep(std::time::Duration::from_millis(50));
        progress.cancel();
        assert!(matches!(handle.join().unwrap(), Err(Error::Cancelled)));
    });
}

#[test]
fn count_rejects_out_of_range_members() {
    let context = build_contranominal(3);
    let result = Miner::new(&context).with_object(3).count();
    assert!(matches!(result, Err(Error::InvalidParameter { name: "object", .. })));
    let result = Miner::new(&context).with_attribute(3).count();
    assert!(matches!(result, Err(Error::InvalidParameter { name: "attribute", .. })));
}
