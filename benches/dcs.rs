//! Training, queries and inference of DCS, on random trees with a fixed seed.
#![allow(missing_docs)]

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use polysem::dcs::{Model, TrainOptions, Trainer, Tree, TreeCorpus, entail};
use polysem::io::MemoryBudget;
use polysem::{Progress, Source};

/// Generates trees of seven words, with a Zipf distribution.
fn generate_trees(count: usize) -> Vec<String> {
    let mut rng = fastrand::Rng::with_seed(1);
    let trees = (0..count).map(|_| {
        let [a, b, c, d, e, f, g, field] = [(); 8].map(|()| 10_000f64.powf(rng.f64()) as u32);
        format!("w{a}(SUBJ: w{b}(SUBJ of w{c}), COMP: w{d}(w{e}), p{}: w{f}(of: w{g}))", field % 8)
    });
    trees.collect()
}

fn train_model(corpus: &TreeCorpus, dimension: usize) -> Model {
    let options = TrainOptions { dimension, epochs: Some(1), ..TrainOptions::default() };
    let mut trainer = Trainer::new(corpus, &options).unwrap();
    while trainer.advance(&Progress::default()).unwrap().is_some() {}
    trainer.to_model()
}

fn bench_dcs(criterion: &mut Criterion) {
    let lines = generate_trees(10_000);
    let sources = [Source::text(lines.join("\n"))];
    let corpus =
        TreeCorpus::read(&sources, false, &MemoryBudget::default(), &Progress::default()).unwrap();
    let model = train_model(&corpus, TrainOptions::default().dimension);
    let mut group = criterion.benchmark_group("dcs train");
    group.sample_size(10).throughput(Throughput::Elements(model.history().paths));
    for dimension in [32, model.dimension(), 250] {
        group.bench_function(dimension.to_string(), |bench| {
            bench.iter(|| train_model(&corpus, dimension))
        });
    }
    group.finish();

    let [first, second]: [Tree; 2] = [0, 1].map(|line| lines[line].parse().unwrap());
    criterion
        .bench_function("dcs query", |bench| bench.iter(|| model.compose_query(&first).unwrap()));
    criterion
        .bench_function("dcs answers", |bench| bench.iter(|| model.answers(&first, 10).unwrap()));
    criterion.bench_function("dcs entail", |bench| {
        bench.iter(|| entail(&first, &second, Some(&model)).unwrap())
    });
}

criterion_group!(benches, bench_dcs);
criterion_main!(benches);
