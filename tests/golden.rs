//! Golden values for the toy corpora of Maeda (2023).

use ndarray::{Array2, ArrayView2, array, s};
use polysem::concepts::Labels;
use polysem::senses::Vector;
use polysem::{
    Context, CountOptions, Matrix, Miner, Mode, Model, Progress, Source, Subspace, Tensor, Weight,
    Weighting,
};

const WORDS: &str = "king queen man woman kings queens men women wear live eat \
                     tie dress palace house alone together";
const SENTENCES: &str = include_str!("../datasets/toy/parallelepiped.txt");
/// The co-occurrence counts of [`WORDS`].
const FIGURE_3_2: &str = "
    00000000111101010 00000000111011010 00000000111100110 00000000111010110
    00000000111101001 00000000111011001 00000000111100101 00000000111010101
    11111111000440000 11111111000004400 11111111000000044
    10101010400000000 01010101400000000 11001100040000000 00110011040000000
    11110000004000000 00001111004000000";

fn count_text(text: &str) -> Model {
    polysem::count(&[Source::text(text)], &CountOptions::default(), &Progress::default()).unwrap()
}

fn weigh_text(text: &str, weight: Weight, threshold: Option<f64>) -> Matrix {
    let weighting = Weighting { weight, threshold, ..Weighting::default() };
    count_text(text).weigh(&weighting, &Progress::default()).unwrap()
}

fn read_tensor() -> Tensor {
    let triples = Source::text(include_str!("../datasets/toy/parallelepiped.tsv"));
    Tensor::read(&[triples], &Progress::default()).unwrap()
}

/// `rows` and `columns` are space-separated labels.
fn select_submatrix(matrix: &Matrix, rows: &str, columns: &str) -> Array2<f64> {
    let [rows, columns] = [rows, columns].map(|words| Vec::from_iter(words.split_whitespace()));
    Array2::from_shape_fn((rows.len(), columns.len()), |(row, column)| {
        matrix.get(rows[row], columns[column]).unwrap()
    })
}

/// Parses a matrix with one digit for each entry and whitespace between rows.
fn parse_digits(text: &str) -> Array2<f64> {
    let rows = Vec::from_iter(text.split_whitespace().map(str::as_bytes));
    Array2::from_shape_fn((rows.len(), rows[0].len()), |(row, column)| {
        (rows[row][column] - b'0').into()
    })
}

fn to_labelled_matrix(values: ArrayView2<f64>) -> Matrix {
    let [rows, columns] =
        [values.nrows(), values.ncols()].map(|length| Labels::from_numbers(0..length as u64));
    Matrix::from_dense(rows, columns, values).unwrap()
}

fn to_vector(values: &[f64]) -> Vector {
    Vector::new(values.len(), (0..values.len()).collect(), values.into())
}

/// Checks the projections in both orders, for the subspaces that `a` and `b` span.
#[track_caller]
fn assert_sequential_projections(a: &[Vector], b: &[Vector], state: &Vector, expected: [f64; 2]) {
    let [a, b] = [a, b].map(|vectors| Subspace::span(vectors).unwrap());
    let actual = [
        a.compute_sequential_projection(&b, state).unwrap(),
        b.compute_sequential_projection(&a, state).unwrap(),
    ];
    let is_close = actual.iter().zip(expected).all(|(x, y)| (x - y).abs() < 1e-6);
    assert!(is_close, "expected {expected:?}, got {actual:?}");
}

#[test]
fn counts_from_text_and_from_tensor_match_figure_3_2() {
    let expected = parse_digits(FIGURE_3_2);
    for model in [count_text(SENTENCES), read_tensor().to_model(None).unwrap()] {
        let counts = model.counts().unwrap();
        assert_eq!(select_submatrix(counts, WORDS, WORDS), expected);
        assert_eq!(counts.csr().shape(), [17, 17]);
        assert_eq!(counts.csr().nonzero_count(), 108);
        assert_eq!(model.marginals().total(), 144.0);
        let row_sums = ["king", "wear", "tie"]
            .map(|word| model.marginals().row_sums[model.lookup_word(word).unwrap() as usize]);
        assert_eq!(row_sums, [6.0, 16.0, 8.0]);
        assert_eq!(model.frequencies()[model.lookup_word("wear").unwrap() as usize], 8.0);
    }
    assert_eq!(read_tensor().compute_word_matrix().unwrap().to_dense(), expected);
}

#[test]
fn unfold_gives_known_shapes_and_singular_values() {
    let tensor = read_tensor();
    assert_eq!((tensor.shape(), tensor.nonzero_count(), tensor.total()), (vec![8, 3, 6], 24, 24.0));
    let shapes = Mode::ALL.map(|mode| tensor.to_model(Some(mode)).unwrap().full_shape());
    assert_eq!(shapes, [[8, 18], [3, 48], [6, 24]]);

    let [subject, verb, object] = Mode::ALL.map(|mode| tensor.unfold(mode).unwrap());
    let positions = (0..6).filter_map(|column| subject.compute_column_position(column));
    assert!(positions.eq([0, 3, 7, 10, 14, 17]));
    let phrases =
        ["wear tie", "wear dress", "live palace", "live house", "eat alone", "eat together"];
    assert!(subject.matrix().column_labels().iter().eq(phrases));
    assert_eq!(subject.matrix().to_dense(), parse_digits(FIGURE_3_2).slice(s![..8, 11..]));

    // The squared singular values are the eigenvalues of X Xᵀ. The traces of its powers determine
    // them.
    let spectra: [&[f64]; 3] = [&[12.0, 4.0, 4.0, 4.0], &[8.0; 3], &[4.0; 6]];
    for (unfolding, eigenvalues) in [subject, verb, object].iter().zip(spectra) {
        let dense = unfolding.matrix().to_dense();
        let mut power = Array2::eye(dense.nrows());
        for exponent in 1..=dense.nrows() as i32 {
            power = power.dot(&dense).dot(&dense.t());
            let expected_trace: f64 = eigenvalues.iter().map(|value| value.powi(exponent)).sum();
            assert_eq!(power.diag().sum(), expected_trace);
        }
    }
}

#[test]
fn weigh_gives_known_pmi_values() {
    let pmi = weigh_text(SENTENCES, Weight::Pmi, None);
    let expected = array![[1.5f64.ln(), 3f64.ln()], [0.0, 4.5f64.ln()]];
    assert_eq!(select_submatrix(&pmi, "king wear", "wear tie"), expected);
}

#[test]
fn miner_gives_known_concept_counts() {
    let counts = parse_digits(FIGURE_3_2);
    let cases = [
        (to_labelled_matrix(counts.slice(s![..8, 8..])), [28, 27]),
        (to_labelled_matrix(counts.slice(s![..8, 11..])), [28, 26]),
        (weigh_text(SENTENCES, Weight::Count, Some(1.0)), [74, 72]),
        (weigh_text(SENTENCES, Weight::Pmi, Some(2f64.ln())), [60, 58]),
        (weigh_text(SENTENCES, Weight::Count, Some(2.0)), [8, 6]),
        (weigh_text(&SENTENCES.replace('\n', " today\n"), Weight::Count, Some(1.0)), [148, 146]),
    ];
    for (matrix, expected) in cases {
        let context = Context::from_matrix(&matrix);
        let concept_counts = [0, 1].map(|min_size| {
            Miner::new(&context).min_extent(min_size).min_intent(min_size).count().unwrap()
        });
        assert_eq!(concept_counts, expected);
    }
}

#[test]
fn sequential_projection_of_a_plane_and_a_line_depends_on_order() {
    let plane = [to_vector(&[1., 0., 0.]), to_vector(&[0., 1., 0.])];
    let line = [to_vector(&[1., 0., 1.])];
    assert_sequential_projections(&plane, &line, &to_vector(&[1.; 3]), [1.0 / 6.0, 1.0 / 3.0]);
}

#[test]
fn sequential_projection_attains_the_maximum_asymmetry() {
    let angle = (1.0 / 3f64.sqrt()).asin();
    let [a, b, state] = [0.0, angle, angle / 2.0 - std::f64::consts::FRAC_PI_4]
        .map(|angle| to_vector(&[angle.cos(), angle.sin()]));
    assert_sequential_projections(&[a], &[b], &state, [0.525783, 0.140883]);
}

#[test]
fn counts_of_tetrahedron_pentagon_and_prism_match_published_matrices() {
    let cases = [
        (
            include_str!("../datasets/toy/tetrahedron.txt"),
            ["ann bob cid dee goes", "north east south west"],
            "1000 0100 0010 0001 1111",
        ),
        (
            include_str!("../datasets/toy/pentagon.txt"),
            ["works on ann bob cid dee eve", "monday tuesday wednesday thursday friday"],
            "22222 22222 11000 01100 00110 00011 10001",
        ),
        (
            include_str!("../datasets/toy/prism.txt"),
            ["i he out home today yesterday", "go goes went come comes came"],
            "201201 021021 222000 000222 220220 002002",
        ),
    ];
    for (text, [rows, columns], expected) in cases {
        let actual = select_submatrix(count_text(text).counts().unwrap(), rows, columns);
        assert_eq!(actual, parse_digits(expected));
    }
}
