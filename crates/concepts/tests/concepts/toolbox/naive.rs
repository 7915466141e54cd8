//! Random contexts, and brute-force reference implementations.

use std::collections::BTreeSet;

use fastrand::Rng;
use polysem_concepts::bitvec::prelude::*;
use polysem_concepts::{BinaryCsrMatrix, ConceptRef, Context, Labels};

/// An extent and an intent.
pub type ConceptLists = [Vec<u32>; 2];

pub fn build_context(rows: Vec<Vec<u32>>, attribute_count: usize) -> Context {
    let objects = Labels::from_iter((0..rows.len()).map(|index| format!("g{index}")));
    let attributes = Labels::from_iter((0..attribute_count).map(|index| format!("m{index}")));
    Context::new(objects, attributes, BinaryCsrMatrix::from_rows(rows, attribute_count)).unwrap()
}

/// Returns the context in which each object lacks one attribute, which has 2^`size` concepts.
pub fn build_contranominal_scale(size: u32) -> Context {
    let rows = (0..size).map(|object| (0..size).filter(|&other| other != object).collect());
    build_context(rows.collect(), size as usize)
}

pub fn generate_context(
    rng: &mut Rng,
    [object_count, attribute_count]: [usize; 2],
    density: f64,
) -> Context {
    let rows = (0..object_count)
        .map(|_| (0..attribute_count as u32).filter(|_| rng.f64() < density).collect());
    build_context(rows.collect(), attribute_count)
}

/// Returns `count` contexts of random shape and density, including empty ones, each with its RNG.
pub fn generate_contexts(
    count: u64,
    [max_objects, max_attributes]: [usize; 2],
) -> impl Iterator<Item = (Rng, Context)> {
    (0..count).map(move |seed| {
        let mut rng = Rng::with_seed(seed);
        let shape = [rng.usize(..=max_objects), rng.usize(..=max_attributes)];
        let density = rng.f64();
        let context = generate_context(&mut rng, shape, density);
        (rng, context)
    })
}

pub fn is_subset(subset: &[u32], superset: &[u32]) -> bool {
    subset.iter().all(|member| superset.binary_search(member).is_ok())
}

pub fn derive_extent(context: &Context, attributes: &[u32]) -> Vec<u32> {
    let objects = 0..context.objects().len() as u32;
    objects.filter(|&object| is_subset(attributes, context.crosses().row(object))).collect()
}

pub fn derive_intent(context: &Context, objects: &[u32]) -> Vec<u32> {
    let crosses = context.crosses();
    (0..context.attributes().len() as u32)
        .filter(|attribute| objects.iter().all(|&object| crosses.row(object).contains(attribute)))
        .collect()
}

pub fn compute_closure(context: &Context, attributes: &[u32]) -> Vec<u32> {
    derive_intent(context, &derive_extent(context, attributes))
}

/// Returns every subset of `members`, in ascending order of size.
pub fn list_subsets(members: &[u32]) -> Vec<Vec<u32>> {
    let mut subsets: Vec<Vec<u32>> = (0..1usize << members.len())
        .map(|mask| (0..members.len()).filter(|i| mask >> i & 1 == 1).map(|i| members[i]).collect())
        .collect();
    subsets.sort_by_key(Vec::len);
    subsets
}

/// Returns all concepts, whose intents are the intersections of rows.
pub fn list_concepts(context: &Context) -> BTreeSet<ConceptLists> {
    let mut intents = BTreeSet::from([derive_intent(context, &[])]);
    for row in context.crosses().rows() {
        let intersections: Vec<Vec<u32>> = intents
            .iter()
            .map(|intent| row.iter().copied().filter(|m| intent.binary_search(m).is_ok()).collect())
            .collect();
        intents.extend(intersections);
    }
    intents.into_iter().map(|intent| [derive_extent(context, &intent), intent]).collect()
}

pub fn to_lists(concept: ConceptRef) -> ConceptLists {
    [concept.extent.to_vec(), concept.intent.to_vec()]
}

pub fn to_bit_vector(indices: &[u32], length: usize) -> BitVec {
    (0..length as u32).map(|index| indices.contains(&index)).collect()
}

pub fn run_with_threads<T: Send>(thread_count: usize, task: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap().install(task)
}
