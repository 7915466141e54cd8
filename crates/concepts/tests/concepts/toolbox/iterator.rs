use fastrand::Rng;
use polysem_concepts::{Concepts, Error, Miner, Progress, Result};

use super::naive;

#[test]
fn iter_matches_collect_on_any_number_of_threads() {
    let large = naive::generate_context(&mut Rng::with_seed(1), [60, 40], 0.4);
    for context in naive::generate_contexts(20, [8, 8]).map(|(_, context)| context).chain([large]) {
        let miner = Miner::new(&context).min_extent(1);
        let expected = miner.collect().unwrap();
        for thread_count in [1, 3] {
            let actual: Result<Concepts> =
                naive::run_with_threads(thread_count, || miner.iter().collect());
            assert_eq!(actual.unwrap(), expected);
        }
        assert_eq!(miner.limit(3).iter().count(), expected.len().min(3));
    }
}

#[test]
fn dropping_iter_stops_the_search_without_cancelling_progress() {
    let context = naive::build_contranominal_scale(60);
    let progress = Progress::default();
    for thread_count in [1, 3] {
        let miner = Miner::new(&context).progress(&progress);
        let mut concepts = naive::run_with_threads(thread_count, || miner.iter());
        assert_eq!(concepts.next_ref().unwrap().unwrap().extent.len(), 60);
        assert_eq!(concepts.take(1000).count(), 1000);
        // These bounds admit no concept and prune little, so the search never sends a batch.
        drop(naive::run_with_threads(thread_count, || miner.max_extent(25).max_intent(25).iter()));
    }
    assert!(progress.advance(0).is_ok());
}

#[test]
fn iter_ends_with_the_error_of_the_search() {
    let context = naive::build_contranominal_scale(60);
    let mut concepts = Miner::new(&context).with_object(60).iter();
    assert!(matches!(concepts.next(), Some(Err(Error::InvalidParameter { name: "object", .. }))));
    assert!(concepts.next().is_none());

    let progress = Progress::default();
    let concepts = Miner::new(&context).progress(&progress).iter();
    progress.cancel();
    assert!(matches!(concepts.last(), Some(Err(Error::Cancelled))));
}
