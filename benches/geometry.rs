//! Word spaces and shapes, on the bundled model.
#![allow(missing_docs)]

use criterion::{Criterion, criterion_group, criterion_main};
use polysem::geometry::{
    Analogy, CornerOrder, PairSearch, Reduction, Shape, VectorFormat, WordSpaceOptions,
};
use polysem::{Progress, WordSpace};

fn bench_geometry(criterion: &mut Criterion) {
    let progress = &Progress::default();
    let sparse = WordSpace::of_model(&polysem::bundled_model().unwrap(), progress).unwrap();
    let reduce_space = || sparse.reduce(&Reduction::default(), progress).unwrap();
    let dense = reduce_space();
    let mut rng = fastrand::Rng::with_seed(1);
    let questions =
        Vec::from_iter((0..10_000).map(|_| (Analogy::Add, [(); 3].map(|()| rng.u32(500..1200)))));
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("vectors.txt");
    dense.save(&path, VectorFormat::Word2vec, progress).unwrap();

    let mut group = criterion.benchmark_group("geometry");
    group.sample_size(10).bench_function("SVD", |bench| bench.iter(reduce_space));
    group.bench_function("read text", |bench| {
        bench.iter(|| WordSpace::open(&path, &WordSpaceOptions::default(), progress).unwrap())
    });
    for (name, space) in [("sparse", &sparse), ("dense", &dense)] {
        group.bench_function(format!("neighbours, {name}"), |bench| {
            bench.iter(|| space.neighbours(500, 10).unwrap())
        });
        group.bench_function(format!("10,000 analogies, {name}"), |bench| {
            bench.iter(|| space.solve_analogies(&questions, |_, _| true, progress).unwrap())
        });
        group.bench_function(format!("pairs, {name}"), |bench| {
            bench.iter(|| {
                space.find_pairs([500, 501], &PairSearch::default(), |_| true, progress).unwrap()
            })
        });
    }
    let corners = dense.gather_points(&Vec::from_iter(500..508));
    group.bench_function("parallelepiped", |bench| {
        bench.iter(|| Shape::Parallelepiped.fit(corners.view(), CornerOrder::Best).unwrap())
    });
}

criterion_group!(benches, bench_geometry);
criterion_main!(benches);
