//! The concept miner and the algorithms that use it, on random contexts for each of its kernels.
#![allow(missing_docs)]

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use polysem::concepts::{BinaryCsrMatrix, Labels, Notation, Rank, Writer};
use polysem::{Basis, Context, Lattice, Miner, Progress};

/// Generates a context in which each object has attribute *i*, from 1, with probability `density(i)`.
fn generate_context(
    object_count: usize,
    attribute_count: u32,
    density: impl Fn(f64) -> f64,
) -> Context {
    let mut rng = fastrand::Rng::with_seed(1);
    let probabilities: Vec<f64> = (1..=attribute_count).map(|rank| density(rank.into())).collect();
    let rows = (0..object_count).map(|_| {
        Vec::from_iter(
            (0..attribute_count).filter(|&index| rng.f64() < probabilities[index as usize]),
        )
    });
    let crosses = BinaryCsrMatrix::from_rows(rows, attribute_count as usize);
    let [objects, attributes] =
        crosses.shape().map(|length| Labels::from_numbers(0..length as u64));
    Context::new(objects, attributes, crosses).unwrap()
}

fn bench_mining(criterion: &mut Criterion) {
    let cases = [
        ("10 by 10", generate_context(10, 10, |_| 0.4), 0),
        ("sparse graph", generate_context(3000, 3000, |_| 0.012), 1),
        ("baskets", generate_context(50_000, 3000, |rank| 0.7 / rank), 2),
        ("dense table", generate_context(3000, 40, |rank| 0.98 - rank / 50.0), 400),
        ("wide table", generate_context(60, 3000, |_| 0.2), 1),
    ];
    for (name, context, min_extent) in &cases {
        let miner = Miner::new(context).min_extent(*min_extent);
        let writer = Writer::new(context, Notation::Fimi);
        let mut group = criterion.benchmark_group(*name);
        group.sample_size(10).throughput(Throughput::Elements(miner.count().unwrap()));
        group.bench_function("count", |bench| bench.iter(|| miner.count().unwrap()));
        group.bench_function("write", |bench| {
            bench.iter(|| writer.stream(&miner, &mut std::io::sink()).unwrap())
        });
        group.bench_function("top 10", |bench| bench.iter(|| miner.top(10, Rank::Area).unwrap()));
    }
}

fn bench_analysis(criterion: &mut Criterion) {
    let progress = &Progress::default();
    for (name, context) in [
        ("toolbox, 10 by 10", generate_context(10, 10, |_| 0.4)),
        ("toolbox, tall", generate_context(2000, 20, |_| 0.3)),
        ("toolbox, sparse", generate_context(400, 100, |_| 0.06)),
    ] {
        let miner = Miner::new(&context);
        let mut group = criterion.benchmark_group(name);
        group.sample_size(10);
        group.bench_function("lattice", |bench| bench.iter(|| Lattice::new(&miner).unwrap()));
        group.bench_function("basis", |bench| {
            bench.iter(|| Basis::new(&context, 0, progress).unwrap())
        });
        group.bench_function("factors", |bench| bench.iter(|| context.factors(progress).count()));
        group.bench_function("most stable", |bench| {
            bench.iter(|| miner.top(10, Rank::Stability).unwrap())
        });
    }
}

criterion_group!(benches, bench_mining, bench_analysis);
criterion_main!(benches);
