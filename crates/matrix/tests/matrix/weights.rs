//! Sparse matrices and their weights, against dense arithmetic.

use std::num::NonZeroUsize;

use ndarray::{Array2, ArrayView1, Axis};
use polysem_io::{Error, Labels, Progress};
use polysem_matrix::internal::select_top_k_where;
use polysem_matrix::{CsrMatrix, Matrix, Model, Weight, Weighting};
use strum::VariantNames;

fn to_labelled_matrix(dense: &Array2<f64>) -> Matrix {
    let create_labels = |length: usize| Labels::from_numbers(0..length as u64);
    Matrix::from_dense(create_labels(dense.nrows()), create_labels(dense.ncols()), dense.view())
        .unwrap()
}

/// Returns random counts below and above `u8::MAX`.
fn generate_counts(rng: &mut fastrand::Rng) -> Array2<f64> {
    let choices = [0.0, 0.0, 0.0, 1.0, 1.0, 2.0, 3.0, 254.0, 255.0, 256.0, 4e9];
    let shape = (rng.usize(1..10), rng.usize(1..10));
    Array2::from_shape_simple_fn(shape, || rng.choice(choices).unwrap())
}

/// Returns the 0-based rank of `values[index]` in descending order. Ties go to the lower index.
fn compute_rank(values: &[f64], index: usize) -> usize {
    (0..values.len())
        .filter(|&other| {
            values[other] > values[index] || values[other] == values[index] && other < index
        })
        .count()
}

fn compute_naive_weights(counts: &Array2<f64>, weighting: &Weighting) -> Array2<f64> {
    let rows = counts.sum_axis(Axis(1));
    let columns = counts.sum_axis(Axis(0));
    let mut weights = Array2::from_shape_fn(counts.dim(), |(row, column)| {
        let n = counts[[row, column]];
        let smoothed = columns.mapv(|sum| sum.powf(weighting.smoothing.unwrap_or(1.0)));
        let total = smoothed.iter().sum::<f64>() / weighting.shift.unwrap_or(1.0);
        let pmi = (n * total / (rows[row] * smoothed[column])).ln();
        let count_nonzeros =
            |sums: ArrayView1<f64>| sums.iter().filter(|&&n| n > 0.0).count() as f64;
        let weight = match weighting.weight {
            Weight::Count => n,
            Weight::Log => n.ln_1p(),
            Weight::Conditional => n / rows[row],
            Weight::Tfidf => {
                n * (count_nonzeros(columns.view()) / count_nonzeros(counts.row(row))).ln()
            }
            Weight::Pmi => pmi,
            _ => pmi.max(0.0),
        };
        let is_retained = n > 0.0
            && n >= weighting.min_count.into()
            && compute_rank(&columns.to_vec(), column) >= weighting.drop_commonest
            && weighting
                .keep_commonest
                .is_none_or(|n| compute_rank(&columns.to_vec(), column) < n.get())
            && weight != 0.0
            && weighting.threshold.is_none_or(|threshold| weight >= threshold);
        if is_retained { weight } else { f64::NEG_INFINITY }
    });
    for mut row in weights.outer_iter_mut() {
        let unpruned = row.to_vec();
        for (column, weight) in row.indexed_iter_mut() {
            let is_pruned =
                weighting.row_top.is_some_and(|top| compute_rank(&unpruned, column) >= top.get());
            *weight = if is_pruned || weight.is_infinite() { 0.0 } else { *weight };
        }
    }
    weights
}

#[test]
fn weigh_matches_the_dense_reference() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let counts = generate_counts(&mut rng);
        let weight = rng.choice(Weight::VARIANTS).unwrap().parse().unwrap();
        let is_pmi = matches!(weight, Weight::Pmi | Weight::Ppmi);
        let weighting = Weighting {
            weight,
            smoothing: (is_pmi && rng.bool()).then_some(0.75),
            shift: (is_pmi && rng.bool()).then_some(5.0),
            min_count: rng.u32(0..4),
            drop_commonest: rng.usize(0..3),
            keep_commonest: NonZeroUsize::new(rng.usize(0..6)),
            threshold: rng.choice([None, Some(-1.0), Some(0.3), Some(2.0)]).unwrap(),
            row_top: NonZeroUsize::new(rng.usize(0..4)),
        };
        let model = Model::from_matrix(to_labelled_matrix(&counts)).unwrap();
        let weighted = model.weigh(&weighting, &Progress::default()).unwrap();
        assert_eq!(
            weighted.to_dense(),
            compute_naive_weights(&counts, &weighting),
            "{counts} {weighting:?}"
        );
    }
}

#[test]
fn matrix_conversions_preserve_entries() {
    let mut rng = fastrand::Rng::with_seed(2);
    for round in 0..200 {
        let dense = generate_counts(&mut rng) * if round % 2 == 0 { 1.0 } else { -0.5 };
        let matrix = to_labelled_matrix(&dense);
        let rows = matrix.row_labels().clone();
        let columns = matrix.column_labels().clone();
        let round_trip = Matrix::from_sprs(rows, columns, matrix.to_sprs().to_csc().view());
        assert_eq!(round_trip.unwrap().to_dense(), dense);
        assert_eq!(matrix.csr().sum(), dense.sum());
        let by_column = matrix.csr().to_binary().transpose();
        for ((row, column), &value) in dense.indexed_iter() {
            assert_eq!(matrix.csr().get(row as u32, column as u32), value);
            assert_eq!(by_column.row(column as u32).contains(&(row as u32)), value != 0.0);
        }
    }
}

#[test]
fn from_triplets_sums_duplicates_with_32_bit_columns() {
    let triplets = vec![(0, 70_000, 1.0), (0, 3, 2.0), (0, 70_000, 4.0), (0, 3, -2.0)];
    assert_eq!(CsrMatrix::from_triplets([1, 70_001], triplets).unwrap().row(0), [(70_000, 5.0)]);
}

#[test]
fn from_triplets_rejects_out_of_range_and_non_finite_entries() {
    for (triplet, expected) in [
        ((1, 0, 1.0), "entry (1, 0) is outside the shape [1, 1]"),
        ((0, 0, f64::NAN), "entry (0, 0) must be finite, got NaN"),
    ] {
        let error = CsrMatrix::from_triplets([1, 1], vec![triplet]).unwrap_err();
        assert!(matches!(error, Error::InvalidEntry { message, .. } if message == expected));
    }
}

#[test]
fn weigh_accepts_negative_entries_only_with_count_weight() {
    let signed =
        Matrix::from_labelled([("otter", "flies", -2.0), ("otter", "swims", 1.0)]).unwrap();
    let error = Model::from_matrix(signed.clone()).unwrap_err().to_string();
    assert_eq!(error, r#"-2.0 at "otter", "flies" cannot be a count"#);
    let error = signed.weigh(&Weighting::default(), &Progress::default()).unwrap_err();
    assert!(matches!(error, Error::InvalidEntry { index, .. } if index == [0, 0]));

    let count_weighting =
        Weighting { weight: Weight::Count, threshold: Some(-3.0), ..Weighting::default() };
    assert_eq!(
        signed.weigh(&count_weighting, &Progress::default()).unwrap().to_dense(),
        signed.to_dense()
    );
}

#[test]
fn select_top_k_where_matches_filter_and_sort() {
    let mut rng = fastrand::Rng::with_seed(1);
    for limit in [0, 1, 7, 100, usize::MAX] {
        let mut scored = Vec::from_iter((0..1000).map(|index| (index, f64::from(rng.i8(-20..20)))));
        rng.shuffle(&mut scored);
        let actual = select_top_k_where(scored.clone(), limit, |index| index % 3 > 0);
        scored.retain(|&(index, _)| index % 3 > 0);
        scored.sort_by_key(|&(index, score)| (-score as i8, index));
        scored.truncate(limit);
        assert_eq!(actual, scored);
    }
}

#[test]
fn from_matrix_rejects_weights() {
    let entries = [("otter", "swims", 3.0), ("otter", "eats", 1.0), ("heron", "eats", 4.0)];
    let model = Model::from_matrix(Matrix::from_labelled(entries).unwrap()).unwrap();
    let ppmi = model.weigh(&Weighting::default(), &Progress::default()).unwrap();
    for result in [Model::from_matrix(ppmi.clone()), Model::from_fractional_counts(ppmi.clone())] {
        assert!(result.unwrap_err().to_string().contains("got a matrix of ppmi weights"));
    }
    let copy = Matrix::from_sprs(
        ppmi.row_labels().clone(),
        ppmi.column_labels().clone(),
        ppmi.to_sprs().view(),
    )
    .unwrap();
    let error = Model::from_matrix(copy.clone()).unwrap_err().to_string();
    assert!(error.starts_with("expected integer counts, got 0.693"), "{error}");
    assert_eq!(Model::from_fractional_counts(copy).unwrap().frequencies()[0], 2f64.ln());
}

#[test]
fn weigh_rejects_ppmi_for_a_model_of_weights() {
    let rows = Labels::from_iter(["otter"]);
    let columns = Labels::from_iter(["swims", "eats"]);
    let weights = ndarray::array![[0.75f32, 0.25]];
    let matrix = Matrix::from_dense(rows, columns, weights.view()).unwrap();
    let model = Model::from_weights(matrix).unwrap();
    let reopened = Model::open(polysem_io::Source::memory("m", model.to_bytes().unwrap())).unwrap();
    assert_eq!(reopened.top_ppmi().unwrap().vectors.row(0), [(0, 0.75), (1, 0.25)]);
    let error = reopened.weigh(&Weighting::default(), &Progress::default()).unwrap_err();
    assert!(matches!(error, Error::InvalidParameter { name: "weight", .. }));
}

#[test]
fn from_weights_reports_the_index_of_a_negative_entry() {
    let matrix =
        Matrix::from_labelled([("otter", "swims", 1.0), ("otter", "flies", -1.0)]).unwrap();
    let error = Model::from_weights(matrix).unwrap_err();
    assert!(matches!(error, Error::InvalidEntry { index, .. } if index == [0, 1]));
}

#[test]
fn with_weighting_leaves_the_original_model_unchanged() {
    let counts = Matrix::from_labelled([("otter", "swims", 3.0), ("heron", "flies", 1.0)]).unwrap();
    let model = Model::from_matrix(counts).unwrap();
    let weighting = Weighting { weight: Weight::Log, ..Weighting::default() };
    let get_first_weight = |model: &Model| model.top_ppmi().unwrap().vectors.get(0, 0) as f32;
    assert_eq!(get_first_weight(&model.with_weighting(weighting).unwrap()), 4f64.ln() as f32);
    assert_eq!(get_first_weight(&model), (4.0f64 / 3.0).ln() as f32);
}
