//! Subspace measures, against dense projection matrices and analytic values.

use ndarray::{Array1, Array2, Axis};
use polysem_subspace::{Error, Subspace, Vector};

fn to_sparse(values: &[f64]) -> Vector {
    let (indices, data) =
        values.iter().copied().enumerate().filter(|&(_, value)| value != 0.0).unzip();
    Vector::new(values.len(), indices, data)
}

fn build_subspace(vectors: &[&[f64]]) -> Subspace {
    Subspace::span(&vectors.iter().map(|values| to_sparse(values)).collect::<Vec<_>>()).unwrap()
}

#[track_caller]
fn assert_close(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 1e-6, "expected {expected}, got {actual}");
}

/// Returns the projection matrix onto the span of `vectors`, by Gram-Schmidt orthogonalization.
fn compute_projector(vectors: &[Array1<f64>]) -> Array2<f64> {
    let mut projector = Array2::zeros((vectors[0].len(), vectors[0].len()));
    for vector in vectors {
        let residual = vector - &projector.dot(vector);
        if residual.dot(&residual) > 1e-12 {
            let column = residual.view().insert_axis(Axis(1));
            projector += &(column.dot(&column.t()) / residual.dot(&residual));
        }
    }
    projector
}

#[test]
fn measures_equal_those_of_dense_projectors() {
    let mut rng = fastrand::Rng::with_seed(1);
    let normalize = |vector: &Array1<f64>| vector / vector.dot(vector).sqrt();
    let squared_norm = |vector: Array1<f64>| vector.dot(&vector);
    for _ in 0..500 {
        let mut sample_vector = || {
            let mut vector =
                Array1::from_shape_simple_fn(8, || f64::from(rng.u8(0..7).saturating_sub(4)));
            vector[rng.usize(..8)] += 1.0;
            vector
        };
        let pool: Vec<_> = (0..8).map(|_| sample_vector()).collect();
        // The two may share vectors, and each may repeat one.
        let [a, b] = [(); 2].map(|()| {
            (0..rng.usize(1..7)).map(|_| rng.choice(&pool).unwrap().clone()).collect::<Vec<_>>()
        });
        let projector_a = compute_projector(&a);
        let projector_b = compute_projector(&b);
        let state = &pool[0];
        let centroid =
            normalize(&a.iter().map(normalize).fold(Array1::zeros(8), |sum, vector| sum + vector));
        let [a, b] = [a, b].map(|vectors| {
            build_subspace(
                &vectors.iter().map(|vector| vector.as_slice().unwrap()).collect::<Vec<_>>(),
            )
        });

        assert_close(a.dimension() as f64, projector_a.diag().sum());
        assert_close(
            a.compute_centroid_projection(&b).unwrap(),
            squared_norm(projector_b.dot(&centroid)),
        );
        assert_close(
            a.compute_trace_overlap(&b).unwrap(),
            projector_a.dot(&projector_b).diag().sum() / projector_a.diag().sum(),
        );
        let sequential = a.compute_sequential_projection(&b, &to_sparse(&state.to_vec())).unwrap();
        assert_close(
            sequential,
            squared_norm(projector_b.dot(&projector_a.dot(&normalize(state)))),
        );

        let cosines = a.compute_principal_cosines(&b).unwrap();
        let product = projector_a.dot(&projector_b);
        let sum_powers = |exponent| cosines.iter().map(|cosine| cosine.powi(exponent)).sum();
        assert_close(sum_powers(2), product.diag().sum());
        assert_close(sum_powers(4), product.dot(&product).diag().sum());

        let neutral = a.compute_neutral_state(&b).unwrap();
        assert_eq!(neutral, b.compute_neutral_state(&a).unwrap());
        assert_close(neutral.squared_l2_norm(), 1.0);
        assert_close(
            a.project(&neutral).unwrap().squared_l2_norm(),
            b.project(&neutral).unwrap().squared_l2_norm(),
        );
    }
}

#[test]
fn sequential_projection_can_be_higher_from_the_larger_subspace() {
    let a = build_subspace(&[&[1., 0., 0., 0., 0.], &[0., 1., 0., 0., 0.], &[0., 0., 1., 0., 0.]]);
    let b = build_subspace(&[&[1., 0., 0., 1., 0.], &[0., 0., 0., 0., 1.]]);
    let state = to_sparse(&[1., 0., 0., -1., 1.]);
    assert_close(a.compute_sequential_projection(&b, &state).unwrap(), 1.0 / 6.0);
    assert_close(b.compute_sequential_projection(&a, &state).unwrap(), 0.0);
}

#[test]
fn compute_contraction_is_zero_onto_a_smaller_subspace() {
    let plane = build_subspace(&[&[1., 0., 0., 0.], &[0., 1., 0., 0.]]);
    let tilted = build_subspace(&[&[3., 0., 4., 0.], &[0., 1., 0., 1.]]);
    let line = build_subspace(&[&[3., 0., 4., 0.]]);
    assert_close(plane.compute_contraction(&tilted).unwrap(), 0.6 * 0.5f64.sqrt());
    assert_close(line.compute_contraction(&plane).unwrap(), 0.6);
    assert_eq!(plane.compute_contraction(&line).unwrap(), 0.0);
}

#[test]
fn span_rejects_empty_zero_and_non_finite_vectors() {
    assert!(matches!(Subspace::span(&[]), Err(Error::Empty(_))));
    assert!(matches!(Subspace::span(&[to_sparse(&[0.0, 0.0])]), Err(Error::Empty(_))));
    let result = Subspace::span(&[to_sparse(&[f64::NAN, 1.0])]);
    assert!(matches!(result, Err(Error::InvalidEntry { .. })));
}

#[test]
fn every_method_rejects_a_dimension_mismatch() {
    let short_vector = to_sparse(&[1.0, 1.0]);
    let long_vector = to_sparse(&[1.0, 0.0, 1.0]);
    let plane_line = Subspace::span(std::slice::from_ref(&short_vector)).unwrap();
    let space_line = Subspace::span(std::slice::from_ref(&long_vector)).unwrap();
    let errors = [
        Subspace::span(&[short_vector.clone(), long_vector.clone()]).unwrap_err(),
        plane_line.project(&long_vector).unwrap_err(),
        plane_line.compute_centroid_projection(&space_line).unwrap_err(),
        plane_line.compute_sequential_projection(&space_line, &short_vector).unwrap_err(),
        plane_line.compute_sequential_projection(&plane_line, &long_vector).unwrap_err(),
        plane_line.compute_trace_overlap(&space_line).unwrap_err(),
        plane_line.compute_principal_cosines(&space_line).unwrap_err(),
        plane_line.compute_contraction(&space_line).unwrap_err(),
        space_line.compute_neutral_state(&plane_line).unwrap_err(),
    ];
    for error in errors {
        assert!(
            matches!(error, Error::DimensionMismatch { expected: 2, actual: 3, .. }),
            "{error}"
        );
    }
}
