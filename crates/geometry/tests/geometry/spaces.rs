//! Tests of sparse and dense spaces against naive implementations.

use ndarray::{Array2, Axis};
use polysem_geometry::{Analogy, PairSearch, Quadrilateral, Reduction, WordSpace};
use polysem_io::{Error, Labels, Progress};
use polysem_matrix::Matrix;

/// Returns random vectors, some of them zero, as a sparse space and as a dense one.
fn generate_spaces(
    shape @ (word_count, dimensions): (usize, usize),
    rng: &mut fastrand::Rng,
) -> (Array2<f32>, [WordSpace; 2]) {
    let mut values =
        Array2::from_shape_simple_fn(shape, || if rng.bool() { 0.0 } else { rng.f32() - 0.4 });
    values.row_mut(rng.usize(..word_count)).fill(0.0);
    let [words, columns] =
        [word_count, dimensions].map(|count| Labels::from_numbers(0..count as u64));
    let matrix = Matrix::from_dense(words.clone(), columns, values.mapv(f64::from).view()).unwrap();
    let spaces = [WordSpace::from_matrix(&matrix), WordSpace::from_dense(words, values.view())];
    (values, spaces.map(Result::unwrap))
}

#[track_caller]
fn assert_close<'a>(a: impl IntoIterator<Item = &'a f32>, b: impl IntoIterator<Item = &'a f32>) {
    let a = Vec::from_iter(a);
    let b = Vec::from_iter(b);
    assert!(a.len() == b.len() && a.iter().zip(&b).all(|(x, y)| (*x - *y).abs() < 1e-3));
}

#[test]
fn dot_products_and_norms_match_ndarray() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..20 {
        let word_count = rng.usize(1..600);
        let dimensions = rng.usize(1..70);
        let query_count = rng.usize(0..90);
        let (values, spaces) = generate_spaces((word_count, dimensions), &mut rng);
        let queries = Array2::from_shape_simple_fn((query_count, dimensions), || rng.f32() - 0.5);
        let max_words = rng.usize(1..=word_count);
        let values = values.slice(ndarray::s![..max_words, ..]);
        for space in spaces.map(|space| space.truncate_vocabulary(max_words)) {
            assert_close(
                &space.compute_dot_product_matrix(queries.view()),
                &values.dot(&queries.t()),
            );
            assert_close(&space.compute_dot_products(values.row(0)), &values.dot(&values.row(0)));
            assert_close(space.norms(), &values.map_axis(Axis(1), |row| row.dot(&row).sqrt()));
            assert_eq!(space.gather_vectors(&Vec::from_iter(0..max_words as u32)), values);
        }
    }
}

#[test]
fn neighbours_ranks_by_cosine_and_excludes_zero_vectors() {
    let (values, spaces) = generate_spaces((40, 12), &mut fastrand::Rng::with_seed(2));
    let dot = |a: u32, b: u32| f64::from(values.row(a as usize).dot(&values.row(b as usize)));
    let nonzero_count = (0..40).filter(|&word| dot(word, word) > 0.0).count();
    for (space, word) in spaces.iter().flat_map(|space| (0..40).map(move |word| (space, word))) {
        let Ok(results) = space.neighbours(word, 100) else {
            assert!(dot(word, word) == 0.0 && space.cosine(word, 0).is_none());
            assert!(space.find_nearest(space.vector(word).view(), 5, |_| true).is_empty());
            continue;
        };
        assert!(
            results.len() == nonzero_count - 1 && results.is_sorted_by(|(_, a), (_, b)| a >= b)
        );
        for (other, cosine) in results {
            let expected = dot(word, other) / (dot(word, word) * dot(other, other)).sqrt();
            assert!((cosine - expected).abs() < 1e-5);
            assert!((space.cosine(word, other).unwrap() - expected).abs() < 1e-5);
        }
    }
}

#[test]
fn reduce_at_full_rank_preserves_dot_products_on_any_thread_count() {
    let (values, spaces) = generate_spaces((300, 20), &mut fastrand::Rng::with_seed(3));
    let reduction = Reduction { power: 1.0, ..Reduction::default() };
    for space in spaces {
        let [sequential, parallel] = [1, 3].map(|thread_count| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
            pool.install(|| space.reduce(&reduction, &Progress::default()).unwrap())
        });
        let reduced = sequential.as_dense().unwrap();
        assert_eq!((reduced.dim(), Some(reduced)), ((300, 20), parallel.as_dense()));
        assert_close(&reduced.dot(&reduced.t()), &values.dot(&values.t()));
    }
}

#[test]
fn from_row_major_rejects_invalid_norm_and_length() {
    let words = Labels::from_iter(["otter"]);
    for values in [vec![f32::NAN, 0.0], vec![1e30, 0.0]] {
        let result = WordSpace::from_row_major(words.clone(), 2, values.into());
        assert!(matches!(result, Err(Error::InvalidEntry { .. })));
    }
    let result = WordSpace::from_row_major(words, 2, vec![1.0].into());
    assert!(matches!(result, Err(Error::DimensionMismatch { expected: 2, actual: 1, .. })));
}

#[test]
fn solve_analogies_matches_rank_analogy_answers() {
    let mut rng = fastrand::Rng::with_seed(4);
    for (word_count, question_count) in [(3, 5), (700, 40), (1500, 900)] {
        let (_, spaces) = generate_spaces((word_count, 24), &mut rng);
        let questions = Vec::from_iter(
            (0..question_count).map(|_| [(); 3].map(|()| rng.u32(..word_count as u32))),
        );
        for (space, method) in
            spaces.iter().flat_map(|space| [(space, Analogy::Add), (space, Analogy::Multiply)])
        {
            let is_candidate = |index: usize, word| !questions[index].contains(&word);
            let batch = Vec::from_iter(questions.iter().map(|&words| (method, words)));
            let answers =
                space.solve_analogies(&batch, is_candidate, &Progress::default()).unwrap();
            for (index, answer) in answers.into_iter().enumerate().rev().take(40) {
                if let Ok(best) = space.rank_analogy_answers(questions[index], method, 1, |word| {
                    is_candidate(index, word)
                }) {
                    assert_eq!(answer, best.first().map(|&(word, _)| word));
                }
            }
        }
    }
}

#[test]
fn find_pairs_matches_exhaustive_search() {
    let mut rng = fastrand::Rng::with_seed(5);
    for unit in [true, false].repeat(3) {
        let (_, spaces) = generate_spaces((60, 10), &mut rng);
        let nonzero_words =
            Vec::from_iter((0..60).filter(|&word| spaces[0].norms()[word as usize] > 0.0));
        let points = if unit {
            spaces[0].gather_unit_points(&nonzero_words).unwrap()
        } else {
            spaces[0].gather_points(&nonzero_words)
        };
        let compute_distance = |&[c, d]: &[usize; 2]| {
            let quadrilateral =
                Quadrilateral::new(points.select(Axis(0), &[0, 1, c, d]).view()).unwrap();
            quadrilateral.corrected_distances.map_or(f64::INFINITY, |distances| distances[0])
        };
        let all_pairs =
            (2..nonzero_words.len()).flat_map(|c| (2..nonzero_words.len()).map(move |d| [c, d]));
        let best = all_pairs
            .filter(|[c, d]| c != d)
            .min_by(|x, y| compute_distance(x).total_cmp(&compute_distance(y)))
            .unwrap();
        for space in spaces {
            let search = PairSearch { unit, ..PairSearch::default() };
            let results = space
                .find_pairs(
                    [nonzero_words[0], nonzero_words[1]],
                    &search,
                    |_| true,
                    &Progress::default(),
                )
                .unwrap();
            assert_eq!(results[0].indices, best.map(|index| nonzero_words[index]));
            let used_words =
                std::collections::BTreeSet::from_iter(results.iter().flat_map(|pair| pair.indices));
            assert!(
                (2..=search.limit).contains(&results.len())
                    && used_words.len() == 2 * results.len()
            );
            assert!((results[0].corrected - compute_distance(&best)).abs() < 1e-9);
        }
    }
}

#[test]
fn default_weighting_does_not_smooth_model_of_weights() {
    let weights =
        Matrix::from_labelled([("otter", "swims", 0.5), ("heron", "flies", 0.25)]).unwrap();
    let model = polysem_matrix::Model::from_weights(weights).unwrap();
    let weighted =
        model.weigh(&Reduction::default_weighting(&model), &Progress::default()).unwrap();
    assert_eq!(weighted.get("heron", "flies").unwrap(), 0.25);
}
