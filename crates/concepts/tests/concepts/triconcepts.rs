//! The triadic miner against a brute-force reference.

use std::ops::ControlFlow;

use polysem_concepts::{BinaryCsrMatrix, Context, Labels, Miner, TriContext, TriMiner};

type OwnedTriconcept = [Vec<u32>; 3];

/// Returns every triple of indices below `shape`.
fn iter_triples([a, b, c]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..a * b * c).map(move |index| [index % a, index / a % b, index / a / b])
}

fn iter_members(mask: u32) -> impl Iterator<Item = u32> {
    (0..8).filter(move |bit| mask >> bit & 1 == 1)
}

/// Returns whether `triples` contains the Cartesian product of three bit sets.
fn contains_product(triples: &[[u32; 3]], [a, b, c]: [u32; 3]) -> bool {
    iter_members(a)
        .all(|i| iter_members(b).all(|j| iter_members(c).all(|k| triples.contains(&[i, j, k]))))
}

/// Returns all triconcepts, by testing every combination of three subsets.
fn mine_naively(shape: [u32; 3], triples: &[[u32; 3]]) -> Vec<OwnedTriconcept> {
    let can_extend = |masks: [u32; 3], side: usize| {
        iter_members(!masks[side]).take_while(|&member| member < shape[side]).any(|member| {
            let mut extended = masks;
            extended[side] |= 1 << member;
            contains_product(triples, extended)
        })
    };
    iter_triples(shape.map(|size| 1 << size))
        .filter(|&masks| {
            contains_product(triples, masks) && !(0..3).any(|side| can_extend(masks, side))
        })
        .map(|masks| masks.map(|mask| iter_members(mask).collect()))
        .collect()
}

fn generate_context(
    shape: [u32; 3],
    density: f64,
    rng: &mut fastrand::Rng,
) -> (TriContext, Vec<[u32; 3]>) {
    let triples: Vec<_> = iter_triples(shape).filter(|_| rng.f64() < density).collect();
    let sides = shape.map(|size| Labels::from_numbers(0..size.into()));
    (TriContext::new(sides, triples.clone()).unwrap(), triples)
}

fn collect_concepts(miner: &TriMiner) -> Vec<OwnedTriconcept> {
    let mut concepts = Vec::new();
    let result = miner.stream(
        |batch: &mut Vec<_>, concept| batch.push(concept.map(<[u32]>::to_vec)),
        |batch| {
            concepts.extend(batch);
            ControlFlow::Continue(())
        },
    );
    result.unwrap();
    concepts
}

#[test]
fn stream_matches_naive_on_random_contexts() {
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..300 {
        let shape = [(); 3].map(|()| rng.u32(1..6));
        let (context, triples) = generate_context(shape, rng.f64() * 1.1, &mut rng);
        let min_sizes = [(); 3].map(|()| rng.usize(0..=round % 3));
        let miner = TriMiner::new(&context).min_sizes(min_sizes);
        let mut actual = collect_concepts(&miner);
        let mut expected = mine_naively(shape, &triples);
        expected.retain(|concept| (0..3).all(|side| concept[side].len() >= min_sizes[side]));
        actual.sort();
        expected.sort();
        assert_eq!(actual, expected, "{triples:?}");
        assert_eq!(miner.count().unwrap(), actual.len() as u64);
    }
}

#[test]
fn stream_order_is_independent_of_thread_count() {
    let (context, _) = generate_context([14, 12, 10], 0.4, &mut fastrand::Rng::with_seed(2));
    let [sequential, parallel] = [1, 3].map(|thread_count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        pool.install(|| collect_concepts(&TriMiner::new(&context)))
    });
    assert_eq!(sequential, parallel);
}

/// The middle side has one member, whose slice is large enough to be searched on all threads.
#[test]
fn stream_matches_dyadic_miner_on_a_large_slice() {
    let (context, triples) =
        generate_context([700, 1, 600], 0.012, &mut fastrand::Rng::with_seed(3));
    let mut rows = vec![Vec::new(); 700];
    for [subject, _, object] in triples {
        rows[subject as usize].push(object);
    }
    let [subjects, objects] = [700, 600].map(|size| Labels::from_numbers(0..size));
    let slice = Context::new(subjects, objects, BinaryCsrMatrix::from_rows(rows, 600)).unwrap();
    let concepts = Miner::new(&slice).min_extent(2).min_intent(2).collect().unwrap();
    let mut expected: Vec<_> = concepts
        .iter()
        .map(|concept| [concept.extent.to_vec(), vec![0], concept.intent.to_vec()])
        .collect();
    let miner = TriMiner::new(&context).min_sizes([2, 1, 2]);
    let mut actual = collect_concepts(&miner);
    actual.sort();
    expected.sort();
    assert!(expected.len() > 100 && actual == expected);
    assert_eq!(miner.count_up_to(7).unwrap(), 7);
}
