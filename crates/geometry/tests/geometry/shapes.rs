//! Tests of the distances to shapes: their invariants, and comparisons with naive implementations.

use std::f64::consts::TAU;

use itertools::Itertools;
use ndarray::{Array1, Array2, Axis, array, s};
use polysem_geometry::{
    Constraints, CornerOrder, ProbabilityKind, Quadrilateral, Sentences, Shape,
};
use polysem_io::{Error, Progress};
use polysem_linalg::orthonormal_basis;

fn generate_points(shape: (usize, usize), rng: &mut fastrand::Rng) -> Array2<f64> {
    Array2::from_shape_simple_fn(shape, || 2.0 * rng.f64() - 1.0)
}

#[track_caller]
fn assert_near(a: f64, b: f64) {
    assert!((a - b).abs() < 1e-8 * (1.0 + a.abs()), "{a} differs from {b}");
}

fn list_test_shapes() -> Vec<(Shape, usize)> {
    use Shape::*;
    let midpoint = Linear(Constraints::new(array![[1.0, -2.0, 1.0]]).unwrap().into());
    let fixed_size = [(Parallelogram, 4), (Parallelepiped, 8), (Tetrahedron, 4), (midpoint, 3)];
    let variable_size = [
        (Prism, 6),
        (Prism, 10),
        (Polygon, 3),
        (Polygon, 6),
        (Affine, 4),
        (Collinear, 5),
        (Coplanar, 6),
    ];
    fixed_size.into_iter().chain(variable_size).collect()
}

#[test]
fn fit_is_invariant_under_rigid_motion_permutation_and_scale() {
    let mut rng = fastrand::Rng::with_seed(1);
    for ((shape, count), dimensions) in
        list_test_shapes().into_iter().cartesian_product([2, 3, 5, 12])
    {
        let points = generate_points((count, dimensions), &mut rng);
        let rotation =
            orthonormal_basis(generate_points((dimensions, dimensions), &mut rng).view());
        let mut transformed =
            points.dot(&rotation) + 50.0 * generate_points((1, dimensions), &mut rng);
        if count <= 8 {
            let mut order = Vec::from_iter(0..count);
            rng.shuffle(&mut order);
            transformed = transformed.select(Axis(0), &order);
        }
        let scale = 10f64.powf(6.0 * rng.f64() - 3.0);
        let [original, transformed, scaled] = [points.clone(), transformed, scale * points]
            .map(|points| shape.fit(points.view(), CornerOrder::Best).unwrap());
        assert_near(original.distance, transformed.distance);
        assert_near(original.normalized, scaled.normalized);
        assert_near(
            original.distance * scale.powi(if shape == Shape::Tetrahedron { 2 } else { 1 }),
            scaled.distance,
        );
        assert!((0.0..=1.0).contains(&original.normalized));
    }
}

#[test]
fn quadrilateral_matches_naive_formulas_and_bounds() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..500 {
        let points = generate_points((4, rng.usize(1..9)), &mut rng);
        let quadrilateral = Quadrilateral::new(points.view()).unwrap();
        let fit = Shape::Parallelogram.fit(points.view(), CornerOrder::Best).unwrap();
        assert_near(quadrilateral.min_distance(), fit.distance);
        assert_near(quadrilateral.normalized_distance(), fit.normalized);
        assert_eq!(
            fit.order,
            [[0, 1, 2, 3], [0, 1, 3, 2], [0, 2, 3, 1]][quadrilateral.best_pairing() - 1]
        );
        assert!(quadrilateral.normalized_distance() <= 1.0 / 3f64.sqrt() + 1e-12);

        let compute_side = |from: usize, to: usize| &points.row(from) - &points.row(to);
        let compute_skew = |u: Array1<f64>, v: Array1<f64>| {
            let [a, b] = [&u, &v].map(|side| side.dot(side).sqrt());
            a / b + b / a - 2.0 * u.dot(&v) / (a * b)
        };
        let squares = [[0, 1, 2, 3], [0, 1, 3, 2], [0, 2, 3, 1]].map(|[a, b, c, d]| {
            compute_skew(compute_side(a, b), compute_side(c, d))
                .midpoint(compute_skew(compute_side(a, c), compute_side(b, d)))
        });
        let corrected = quadrilateral.min_corrected_distance().unwrap();
        let x = quadrilateral.normalized_distance();
        assert!(
            (corrected.powi(2) / squares.into_iter().fold(f64::MAX, f64::min) - 1.0).abs() < 1e-5
        );
        assert!(corrected.powi(2) >= 8.0 * x * x / (1.0 + x * x) - 1e-9);

        let rotation =
            orthonormal_basis(generate_points((points.ncols(), points.ncols()), &mut rng).view());
        let transformed = Quadrilateral::new((7.0 * points.dot(&rotation) + 3.0).view()).unwrap();
        assert!((transformed.min_corrected_distance().unwrap() / corrected - 1.0).abs() < 1e-5);
    }
}

#[test]
fn normalized_distance_of_gaussian_noise_is_near_maximum() {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut sample_normal = || (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (TAU * rng.f64()).cos();
    let mut sample_quadrilateral =
        || Quadrilateral::new(Array2::from_shape_simple_fn((4, 300), &mut sample_normal).view());
    let mean = (0..400).map(|_| sample_quadrilateral().unwrap().normalized_distance()).sum::<f64>()
        / 400.0;
    assert!((mean - 0.557).abs() < 0.003, "{mean}");
}

#[test]
fn fit_with_best_order_matches_exhaustive_search() {
    let mut rng = fastrand::Rng::with_seed(4);
    for (shape, count, assignment_count) in
        [(Shape::Parallelepiped, 8, 840), (Shape::Prism, 6, 60), (Shape::Pentagon, 5, 12)]
    {
        let points = generate_points((count, 4), &mut rng);
        let constraints = shape.to_constraints(count).unwrap();
        let fit = shape.fit(points.view(), CornerOrder::Best).unwrap();
        let measure_order = |order: Vec<usize>| match points.select(Axis(0), &order) {
            permuted if count == 8 => constraints.compute_distance(permuted.view()),
            permuted => shape.fit(permuted.view(), CornerOrder::Given).unwrap().distance,
        };
        assert_near(
            fit.distance,
            (0..count).permutations(count).map(measure_order).fold(f64::MAX, f64::min),
        );
        assert_near(fit.distance, measure_order(fit.order));
        assert_eq!(fit.assignment_count, assignment_count);
    }
}

#[test]
fn fit_polygon_matches_complex_regression() {
    let mut rng = fastrand::Rng::with_seed(5);
    for count in 3..10 {
        let compute_coordinate = |(index, axis): (usize, usize)| {
            (TAU * (index as f64 / count as f64 - axis as f64 / 4.0)).cos()
        };
        let regular = Array2::from_shape_fn((count, 2), compute_coordinate);
        assert_eq!(Shape::Polygon.fit(regular.view(), CornerOrder::Given).unwrap().distance, 0.0);

        // In the plane, the nearest polygon with the same orientation is a complex regression.
        let mut points = &regular + 0.3 * generate_points((count, 2), &mut rng);
        points -= &points.mean_axis(Axis(0)).unwrap();
        let rotated = regular.slice(s![.., ..;-1]).to_owned() * array![-1.0, 1.0];
        let explained: f64 = [regular, rotated]
            .iter()
            .map(|basis| (basis * &points).sum().powi(2) / count as f64)
            .sum();
        let fit = Shape::Polygon.fit(points.view(), CornerOrder::Given).unwrap();
        assert_near(fit.distance, (points.pow2().sum() - explained).sqrt());
    }
}

#[test]
fn fit_rejects_degenerate_points() {
    let identical = Array2::ones((4, 3));
    assert!(Quadrilateral::new(identical.view()).is_none());
    for (points, message) in [
        (identical, "all the vectors are the same"),
        (Array2::eye(5), "`words` must be a list of 4"),
        (Array2::eye(4) * f64::NAN, "not all finite"),
        (Array2::zeros((4, 0)), "all the vectors are the same"),
    ] {
        let error = Shape::Parallelogram.fit(points.view(), CornerOrder::Best).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
    let repeated = array![[0.1, 0.7], [0.3, 0.2], [0.1, 0.7], [0.9, 0.4]];
    assert_eq!(Quadrilateral::new(repeated.view()).unwrap().min_corrected_distance(), None);
    assert!(matches!(Constraints::new(array![[1.0, 1.0]]), Err(Error::InvalidEntry { .. })));
}

fn build_corpus(targets: &[String], lines: &[String], counts: &[f64]) -> Sentences {
    let mut corpus = Sentences::new(targets).unwrap();
    for (line, &count) in lines.iter().zip(counts) {
        corpus.add_sentence(&Vec::from_iter(line.split(' ')), count).unwrap();
    }
    corpus
}

#[test]
fn solve_conditions_spans_exactly_the_null_space() {
    let mut rng = fastrand::Rng::with_seed(6);
    let shapes =
        [Constraints::parallelogram(), Constraints::prism(3), Constraints::affine_polygon(5)];
    let kinds = [ProbabilityKind::Joint, ProbabilityKind::Conditional].repeat(15);
    for (shape, kind) in shapes.iter().cartesian_product(kinds) {
        let targets = Vec::from_iter((0..shape.corner_count()).map(|target| format!("t{target}")));
        let lines = (0..30)
            .map(|_| format!("t{} v{} o{}", rng.usize(..targets.len()), rng.u8(..3), rng.u8(..3)));
        let lines = Vec::from_iter(lines.unique());
        let conditions = build_corpus(&targets, &lines, &[1.0; 30])
            .solve_conditions(shape, kind, &Progress::default())
            .unwrap();

        // The residuals are linear in the counts, so each sentence alone gives one column.
        let columns = Vec::from_iter(Array2::eye(lines.len()).outer_iter().map(|counts| {
            let corpus = build_corpus(&targets, &lines, &counts.to_vec());
            let vectors = corpus.compute_vectors(ProbabilityKind::Joint);
            let sums = vectors.sum_axis(Axis(1)) * f64::from(kind == ProbabilityKind::Conditional);
            Vec::from_iter(shape.equations().dot(&vectors).into_iter().chain(&sums - sums[0]))
        }));
        let residuals =
            Array2::from_shape_fn((columns[0].len(), lines.len()), |(i, j)| columns[j][i]);
        assert_eq!(conditions.freedom, lines.len() - orthonormal_basis(residuals.view()).ncols());

        let mut counts = Array1::<f64>::zeros(lines.len());
        for group in conditions.groups.iter().sorted_by_key(|group| group.sum_of.is_some()) {
            let count = match &group.sum_of {
                Some(terms) => terms.iter().map(|&(free, weight)| weight * counts[free]).sum(),
                None => rng.f64(),
            };
            for &sentence in &group.sentences {
                counts[sentence] = count;
            }
        }
        assert!(residuals.dot(&counts).iter().all(|residual| residual.abs() < 1e-6));
    }
}

#[test]
fn fit_rejects_scale_out_of_range() {
    let corners = array![[0.0, 0.0], [2.0, 0.0], [0.0, 1.0], [3.0, 2.0]];
    let fit_scaled =
        |scale: f64| Shape::Tetrahedron.fit((&corners * scale).view(), CornerOrder::Best);
    for scale in [1e-59, 1e59] {
        assert_near(fit_scaled(scale).unwrap().normalized, fit_scaled(1.0).unwrap().normalized);
    }
    for scale in [1e-300, 1e-100, 1e100, 1e300] {
        assert!(matches!(fit_scaled(scale), Err(Error::Invalid(_))), "{scale:e}");
    }
    assert_eq!(Shape::Polygon.to_constraints(1_000_000), None);
}
