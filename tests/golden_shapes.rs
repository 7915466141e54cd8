//! Golden values for the shapes in the toy corpora of Maeda (2023), with its errata corrected.

use ndarray::{Array1, Array2, Axis, array};
use polysem::geometry::{
    Analogy, Constraints, ProbabilityKind, Quadrilateral, Sentences, Shape, ShapeFit,
};
use polysem::{CountOptions, Progress, Source, TOY_CORPORA, Weight, Weighting, WordSpace};
use polysem_linalg::compute_singular_values;
use serde_json::json;

const SUBJECTS: &str = "king queen man woman kings queens men women";
const CUBE: &str = TOY_CORPORA.parallelepiped;

fn build_space(text: &str, weight: Weight) -> WordSpace {
    let progress = Progress::default();
    let model = polysem::count(&[Source::text(text)], &CountOptions::default(), &progress).unwrap();
    let weighting = Weighting { weight, ..Weighting::default() };
    WordSpace::from_weighted_model(&model, &weighting, &progress).unwrap()
}

/// Returns the vectors of the space-separated `words` as rows.
fn build_weighted_vectors(text: &str, words: &str, weight: Weight) -> Array2<f64> {
    let space = build_space(text, weight);
    space.gather_points(&Vec::from_iter(words.split(' ').map(|word| space.word(word).unwrap())))
}

fn build_count_vectors(text: &str, words: &str) -> Array2<f64> {
    build_weighted_vectors(text, words, Weight::Count)
}

fn build_cube_corpus() -> Sentences {
    let mut corpus = Sentences::new(&Vec::from_iter(SUBJECTS.split(' '))).unwrap();
    for line in CUBE.lines() {
        corpus.add_sentence(&Vec::from_iter(line.split(' ')), 1.0).unwrap();
    }
    corpus
}

fn fit_shape(shape: Shape, points: &Array2<f64>) -> ShapeFit {
    shape.fit(points.view(), shape.default_order()).unwrap()
}

/// Returns the squared distances from the first point to each of the others.
fn compute_squared_distances(points: &Array2<f64>) -> Vec<f64> {
    (points - &points.row(0)).pow2().sum_axis(Axis(1)).to_vec().split_off(1)
}

fn square_nonzero_values(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    values.into_iter().map(|value| value * value).filter(|&square| square > 1e-9).collect()
}

/// Returns the squares of the nonzero singular values.
fn compute_spectrum(points: &Array2<f64>) -> Vec<f64> {
    square_nonzero_values(compute_singular_values(points.view()))
}

/// Returns the cosine of each of the space-separated `words` with king − queen + woman.
fn compute_analogy_cosines(text: &str, words: &str) -> Vec<f64> {
    let space = build_space(text, Weight::Count);
    let query = ["queen", "king", "woman"].map(|word| space.word(word).unwrap());
    let answers = space.rank_analogy_answers(query, Analogy::Add, usize::MAX, |_| true).unwrap();
    words
        .split(' ')
        .map(|word| answers.iter().find(|answer| &space.words()[answer.0] == word).unwrap().1)
        .collect()
}

#[track_caller]
fn assert_close(actual: impl AsRef<[f64]>, expected: impl AsRef<[f64]>) {
    let actual = actual.as_ref();
    let expected = expected.as_ref();
    let is_close = actual.len() == expected.len()
        && actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6);
    assert!(is_close, "expected {expected:?}, got {actual:?}");
}

#[test]
fn subject_vectors_form_a_cube() {
    let all_words = build_space(CUBE, Weight::Count).gather_points(&Vec::from_iter(0..17));
    assert_eq!(compute_spectrum(&all_words).len(), 13);
    let subjects = build_count_vectors(CUBE, SUBJECTS);
    assert_close(compute_spectrum(&subjects), [36.0, 4.0, 4.0, 4.0]);
    assert_eq!(compute_squared_distances(&subjects), [2.0, 2.0, 4.0, 2.0, 4.0, 4.0, 6.0]);

    let shuffled = build_count_vectors(CUBE, "men queen kings woman king women man queens");
    let fit = fit_shape(Shape::Parallelepiped, &shuffled);
    assert_eq!((fit.distance, fit.assignment_count, fit.edges.len()), (0.0, 840, 12));
    let face = build_count_vectors(CUBE, "king queen man woman");
    assert_eq!(fit_shape(Shape::Parallelogram, &face).assignment_count, 3);
    assert_close([fit_shape(Shape::Tetrahedron, &face).distance], [2.309401]);
}

#[test]
fn rank_analogy_answers_matches_table_3_1() {
    let dot_products = [5.0, 4.0, 6.0, 5.0, 4.0, 3.0, 5.0, 4.0];
    assert_close(compute_analogy_cosines(CUBE, SUBJECTS), dot_products.map(|dot| dot / 6.0));
    let objects = "tie dress palace house alone together";
    assert_close(compute_analogy_cosines(CUBE, objects), [0.365148; 6]);
    assert_close(compute_analogy_cosines(CUBE, "wear live eat"), [0.258199; 3]);
    let extended_text = CUBE.replace('\n', " today\n");
    assert_close(compute_analogy_cosines(&extended_text, "king queen"), [14.0 / 15.0, 13.0 / 15.0]);
}

#[test]
#[allow(clippy::approx_constant)]
fn quadrilateral_gives_known_distances_from_a_parallelogram() {
    // The distance of each pairing, the spread, and the normalized and the corrected distance.
    let word_cases = [
        ("king queen man woman", [0.0, 1.414214, 1.414214, 2.0, 0.0, 0.0]),
        ("king queen man women", [0.707107, 1.581139, 1.581139, 2.345208, 0.301511, 0.840896]),
        ("king queen woman women", [1.0, 1.0, 1.732051, 2.236068, 0.447214, 1.224745]),
        ("king queen man kings", [1.224745, 1.224745, 1.224745, 2.121320, 0.577350, 1.456475]),
        ("king woman queens men", [1.414214, 1.414214, 1.414214, 2.449490, 0.577350, 1.414214]),
    ];
    let mut cases =
        word_cases.map(|(words, expected)| (build_count_vectors(CUBE, words), expected)).to_vec();
    cases.push((
        array![[0., 0.], [2., 0.], [0., 1.], [3., 2.]],
        [0.707107, 2.549510, 1.581139, 3.082207, 0.229416, 0.778028],
    ));
    for (points, expected) in cases {
        let quadrilateral = Quadrilateral::new(points.view()).unwrap();
        let normalized = quadrilateral.normalized_distance();
        let corrected = quadrilateral.min_corrected_distance().unwrap();
        assert_close(quadrilateral.distances, &expected[..3]);
        assert_close([quadrilateral.spread, normalized, corrected], &expected[3..]);
        assert_eq!(quadrilateral.best_pairing(), 1);
        let fit = fit_shape(Shape::Parallelogram, &points);
        assert_close([fit.distance, fit.normalized], [expected[0], expected[4]]);
    }
}

#[test]
fn parallelepiped_fit_is_inexact_with_one_repeated_sentence() {
    let text = format!("{CUBE}king wear tie\n");
    let cube = fit_shape(Shape::Parallelepiped, &build_count_vectors(&text, SUBJECTS));
    let face = fit_shape(Shape::Parallelogram, &build_count_vectors(&text, "king queen man woman"));
    assert_close([cube.distance, cube.normalized, face.normalized], [1.0, 0.260378, 0.277350]);
}

#[test]
fn parallelepiped_fit_with_a_doubled_object_is_inexact_only_for_conditional_weights() {
    let tie_sentences = CUBE.split_inclusive('\n').filter(|line| line.contains("tie"));
    let text = String::from_iter(tie_sentences) + CUBE;
    let distances = [Weight::Count, Weight::Log, Weight::Conditional].map(|weight| {
        let points = build_weighted_vectors(&text, SUBJECTS, weight);
        fit_shape(Shape::Parallelepiped, &points).normalized
    });
    assert_close(distances, [0.0, 0.0, 0.095783]);
}

#[test]
fn compute_factors_gives_a_kernel_basis_that_reconstructs_the_counts() {
    let constraints = Constraints::parallelepiped();
    let corpus = build_cube_corpus();
    let factors = corpus.compute_factors(&constraints).unwrap();
    let basis_columns: Vec<_> = (factors.basis.columns().into_iter())
        .map(|column| String::from_iter(column.map(f64::to_string)))
        .collect();
    assert_eq!(basis_columns, ["11111111", "11110000", "11001100", "10101010"]);
    assert_eq!(constraints.rank(), 4);
    assert_eq!(constraints.equations().dot(&factors.basis), Array2::<f64>::zeros((6, 4)));
    let expected_coordinates = array![
        [0., 1., 0., 1., 0., 1.],
        [0., 0., 0., 0., 1., -1.],
        [0., 0., 1., -1., 0., 0.],
        [1., -1., 0., 0., 0., 0.]
    ];
    assert_eq!(factors.coordinates, expected_coordinates);
    assert_eq!(
        factors.compute_product().dot(&corpus.compute_encoding()),
        corpus.compute_vectors(ProbabilityKind::Joint)
    );
}

#[test]
fn solve_conditions_groups_sentences_by_object_or_by_verb() {
    let constraints = Constraints::parallelepiped();
    let corpus = build_cube_corpus();
    // Equations 3.13 to 3.18 leave one free variable for each object, and equation 3.26 leaves one
    // for each verb.
    for (kind, role, group_count) in
        [(ProbabilityKind::Joint, 2, 6), (ProbabilityKind::Conditional, 1, 3)]
    {
        let conditions = corpus.solve_conditions(&constraints, kind, &Progress::default()).unwrap();
        assert_eq!(conditions.freedom, group_count);
        assert_eq!(conditions.groups.len(), group_count);
        assert!(conditions.impossible.is_empty());
        for group in &conditions.groups {
            let words: Vec<_> = (group.sentences.iter())
                .map(|&index| corpus.distinct_sentences()[index].text.split(' ').nth(role))
                .collect();
            assert!(words.iter().all(|word| *word == words[0]), "{words:?}");
        }
    }
}

#[test]
fn conditional_vectors_give_the_verbs_half_of_the_probability() {
    let corpus = build_cube_corpus();
    let vectors = corpus.compute_vectors(ProbabilityKind::Conditional);
    let verb_probability: f64 = (corpus.contexts().iter().zip(vectors.row(0)))
        .filter(|(context, _)| ["wear", "live", "eat"].contains(&context.as_str()))
        .map(|(_, probability)| probability)
        .sum();
    assert_close([verb_probability], [0.5]);
}

#[test]
fn binary_kernel_is_smaller_than_the_kernel_over_gf2() {
    let constraints = Constraints::parallelepiped();
    let gf2_kernel_size = (0..256_u32)
        .map(|bits| Array1::from_shape_fn(8, |index| f64::from(bits >> index & 1)))
        .filter(|vector| constraints.equations().dot(vector).iter().all(|x| x % 2.0 == 0.0))
        .count();
    assert_eq!(gf2_kernel_size, 16);
    assert_eq!(constraints.compute_binary_kernel().nrows(), 7);
}

#[test]
fn tetrahedron_fit_is_exact_for_compass_points() {
    let points = build_count_vectors(TOY_CORPORA.tetrahedron, "north east south west");
    assert_eq!(compute_squared_distances(&points), [2.0; 3]);
    assert_close(compute_spectrum(&points), [5.0, 1.0, 1.0, 1.0]);
    assert_close([fit_shape(Shape::Tetrahedron, &points).distance], [0.0]);
    assert_close([fit_shape(Shape::Parallelogram, &points).normalized], [0.577350]);
}

#[test]
fn pentagon_fit_is_exact_only_after_projection_to_two_dimensions() {
    let weekdays = "monday tuesday wednesday thursday friday";
    let points = build_count_vectors(TOY_CORPORA.pentagon, weekdays);
    assert_eq!(compute_squared_distances(&points), [2.0, 4.0, 4.0, 2.0]);
    assert_close(compute_spectrum(&points), [44.0, 2.618034, 2.618034, 0.381966, 0.381966]);
    let fit = fit_shape(Shape::Pentagon, &points);
    assert_close(
        [fit.distance, fit.normalized, fit.points.compute_explained_variance(2)],
        [0.874032, 0.356822, 0.872678],
    );
    let projected = fit.points.to_array().select(Axis(1), &[0, 1]);
    assert_close(compute_squared_distances(&projected), [1.447214, 3.788854, 3.788854, 1.447214]);
    assert_eq!(fit_shape(Shape::Pentagon, &projected).distance, 0.0);

    // Cyclic symmetry does not imply a pentagon: a pentagram and a simplex have it too.
    let pentagram = projected.select(Axis(0), &[0, 2, 4, 1, 3]);
    for cycle in [points.clone(), pentagram, Array2::eye(5)] {
        let fit = fit_shape(Shape::Pentagon, &cycle);
        assert_eq!(fit.points.compute_cycle_asymmetry(), 0.0);
        assert!(fit.normalized > 0.3);
    }
    let permuted = points.select(Axis(0), &[1, 0, 2, 3, 4]);
    assert!(fit_shape(Shape::Pentagon, &permuted).points.compute_cycle_asymmetry() > 0.1);
}

#[test]
fn prism_fit_is_exact_for_verb_forms() {
    let points = build_count_vectors(TOY_CORPORA.prism, "go goes went come comes came");
    assert_eq!(compute_squared_distances(&points), [8.0, 10.0, 8.0, 16.0, 18.0]);
    let fit = fit_shape(Shape::Prism, &points);
    assert_eq!(fit.distance, 0.0);
    assert_eq!(fit.order, [0, 1, 2, 3, 4, 5]);
    let spectrum = square_nonzero_values(fit.points.singular_values().to_vec());
    assert_close(spectrum, [12.0, 32.0 / 3.0, 8.0]);
    // The points are centred before projection, so the squared distance from goes to went remains
    // 10. Without centring it is 9.464.
    let projected = fit.points.to_array().select(Axis(1), &[0, 1, 2]);
    assert_close(compute_squared_distances(&projected.select(Axis(0), &[1, 2])), [10.0]);
}

#[test]
fn study_toy_reports_known_values() {
    let report = polysem::studies::study_toy(&TOY_CORPORA, 0, &Progress::default()).unwrap();
    let results = report.to_json();
    let coordinates =
        [[6, 5, 5], [5, 6, 4], [5, 4, 6], [4, 5, 5], [5, 4, 4], [4, 5, 3], [4, 3, 5], [3, 4, 4]];
    assert_eq!(
        results["uniform"]["coordinates_on_first_three"],
        json!(coordinates.map(|row| row.map(f64::from)))
    );
    let groups = results["uniform"]["quadruples"].as_array().unwrap();
    assert!(groups.iter().map(|group| &group["count"]).eq(&[12, 24, 24, 8, 2]));
    assert_eq!(results["conditions"]["binary_bases"], 20);
    let weights: Vec<f64> = serde_json::from_value(results["affine_weights"].clone()).unwrap();
    assert_close(weights, [1.0, -1.0 / 3.0, -2.0 / 3.0]);
    for unfolding in results["unfoldings"].as_array().unwrap() {
        assert_eq!(unfolding["gap_to_counts"], 0.0);
    }
    let expected_lemma = json!({
        "encoding_rank": 8,
        "freedom": 112,
        "freedom_by_lemma": 72,
        "columns_outside_kernel": 4,
    });
    assert_eq!(results["lemma"], expected_lemma);

    let fits = results["shapes"].as_array().unwrap();
    for (corpus, is_exact) in [
        ("uniform", true),
        ("random", false),
        ("random by phrase", true),
        ("two objects swapped", true),
    ] {
        let fit = fits.iter().find(|fit| fit["corpus"] == corpus).unwrap();
        assert_eq!(fit["distance"] == 0.0, is_exact, "{corpus}");
    }
}
