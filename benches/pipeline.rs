//! Counting, senses and similarity, on random text and on the bundled model.
#![allow(missing_docs)]

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use polysem::{Comparer, CountOptions, Measure, Model, Progress, SenseFinder, Source};

/// Generates lines of 40 words, with a Zipf distribution.
fn generate_text(token_count: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(1);
    let words = (1..=token_count).map(|position| {
        let rank = 100_000f64.powf(rng.f64()) as u32;
        format!("w{rank:x}{}", if position.is_multiple_of(40) { ".\n" } else { " " })
    });
    words.collect()
}

fn bench_counting(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("count");
    for token_count in [1000, 2_000_000] {
        let sources = [Source::text(generate_text(token_count))];
        let count_text =
            || polysem::count(&sources, &CountOptions::default(), &Progress::default());
        group.sample_size(10).throughput(Throughput::Elements(token_count as u64));
        group.bench_function(format!("{token_count} tokens"), |bench| {
            bench.iter(|| count_text().unwrap())
        });
    }
}

fn bench_queries(criterion: &mut Criterion) {
    let model = polysem::bundled_model().unwrap();
    let finder = SenseFinder::new(&model).unwrap();
    let comparer = Comparer::new(&model).unwrap();
    criterion.bench_function("senses", |bench| bench.iter(|| finder.senses("spring").unwrap()));
    criterion.bench_function("similarity", |bench| {
        bench.iter(|| comparer.compare("trout", "fish", Measure::Sequential).unwrap())
    });
}

/// Uses the model at `POLYSEM_MODEL`, or the bundled one.
fn bench_all_pairs(criterion: &mut Criterion) {
    let model = match std::env::var_os("POLYSEM_MODEL") {
        Some(path) => Model::open(std::path::PathBuf::from(path)).unwrap(),
        None => polysem::bundled_model().unwrap(),
    };
    let comparer = Comparer::new(&model).unwrap();
    let words = Vec::from_iter(0..5000);
    let panel = comparer.panel(&words);
    let mut group = criterion.benchmark_group("25 million pairs");
    for measure in [Measure::Cosine, Measure::Centroid] {
        group.sample_size(10).bench_function(measure.to_string(), |bench| {
            let scorer = panel.build_scorer(measure, None, &Progress::default()).unwrap();
            bench.iter(|| scorer.score_matrix(&words, &words));
        });
    }
}

criterion_group!(benches, bench_counting, bench_queries, bench_all_pairs);
criterion_main!(benches);
