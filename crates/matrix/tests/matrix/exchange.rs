//! MatrixMarket and `.npz` files.

use std::io::{Cursor, Write};

use ndarray::{Array2, array};
use polysem_io::table::Separator;
use polysem_io::{Error, Labels, Progress, Result, Source};
use polysem_matrix::{CsrMatrix, Matrix};
use zip::write::SimpleFileOptions;

fn read_market(source: Source) -> Result<Matrix> {
    Matrix::from_matrix_market(source.open()?, &Progress::default())
}

/// Parses the end of a banner and further lines, with `|` as the line separator.
fn parse_market(text: &str) -> Result<Matrix> {
    read_market(Source::text(format!("%%MatrixMarket matrix {}", text.replace('|', "\n"))))
}

fn read_market_case(name: &str) -> Result<Matrix> {
    read_market(format!("{}/../../tests/cases/mtx/{name}.mtx", env!("CARGO_MANIFEST_DIR")).into())
}

fn read_npz(source: Source) -> Result<Matrix> {
    Matrix::from_npz(source.open()?, &Progress::default())
}

/// An array's name, NumPy type, length and bytes.
type Member = (&'static str, &'static str, u64, Vec<u8>);

fn create_int64_member(name: &'static str, numbers: &[i64]) -> Member {
    (name, "<i8", numbers.len() as u64, numbers.iter().flat_map(|n| n.to_le_bytes()).collect())
}

fn create_format_member(name: &str) -> Member {
    ("format", "|S3", 1, name.into())
}

/// Returns an archive of `[[0, 3, 0], [1, 0, 2]]` with unsorted rows and a duplicate, and with
/// `overrides` applied. An override with an empty type removes its array.
fn build_archive(overrides: &[Member]) -> Vec<u8> {
    let defaults = [
        create_format_member("csr"),
        create_int64_member("shape", &[2, 3]),
        create_int64_member("indptr", &[0, 2, 4]),
        create_int64_member("indices", &[1, 1, 2, 0]),
        create_int64_member("data", &[1, 2, 2, 1]),
    ];
    let unchanged_members = defaults
        .iter()
        .filter(|(name, ..)| overrides.iter().all(|(other_name, ..)| other_name != name));
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, dtype, length, bytes) in
        unchanged_members.chain(overrides).filter(|(_, dtype, ..)| !dtype.is_empty())
    {
        let stored =
            SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        zip.start_file(format!("{name}.npy"), stored).unwrap();
        let header =
            format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({length},)}}\n");
        let size = (header.len() as u16).to_le_bytes();
        zip.write_all(&[b"\x93NUMPY\x01\0", &size[..], header.as_bytes(), bytes].concat()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn read_changed_archive(overrides: &[Member]) -> Result<Matrix> {
    read_npz(Source::memory("pond.npz", build_archive(overrides)))
}

#[track_caller]
fn assert_fails(result: Result<Matrix>, message: &str) {
    let error = result.unwrap_err().to_string();
    assert!(error.contains(message), "{error}");
}

#[test]
fn from_matrix_market_reads_every_supported_kind() {
    let symmetric = array![[4., 2., 0.], [2., 0., 5.], [0., 5., 0.]];
    let skew = array![[0., -1.5], [1.5, 0.]];
    let plain = array![[0., 0.25], [3., 0.]];
    for (matrix, expected) in [
        (read_market_case("symmetric_integer"), &symmetric),
        (read_market_case("pattern_general"), &array![[1., 0., 0.], [0., 1., 1.], [1., 0., 1.]]),
        (read_market_case("skew"), &skew),
        (read_market_case("blank_line_mixed_case"), &plain),
        (read_market_case("duplicate_and_zero"), &array![[3., 0.], [0., 0.]]),
        (parse_market("array real general|2 2|0|3|.25|0"), &plain),
        (parse_market("array integer symmetric|3 3|4|2|0|0|5|0|"), &symmetric),
        (parse_market("array real skew-symmetric|2 2|1.5|"), &skew),
        (parse_market("coordinate real symmetric|3 3 3|2 3 5|1 2 2|1 1 4|"), &symmetric),
        (
            parse_market("coordinate real general\r| 2  2 2\r|\t2\t1 +3. \r||% note|1 2 2.5D-1"),
            &plain,
        ),
        (parse_market("coordinate real general|0 0 0|"), &Array2::zeros((0, 0))),
    ] {
        let matrix = matrix.unwrap();
        assert_eq!(&matrix.to_dense(), expected);
        assert_eq!(
            matrix.csr().nonzero_count(),
            expected.iter().filter(|&&entry| entry != 0.).count()
        );
    }
    assert_eq!(read_market_case("skew").unwrap().get("2", "1").unwrap(), 1.5);
}

#[test]
fn from_matrix_market_reports_the_line_of_an_error() {
    assert_fails(
        read_market_case("bad_header_only"),
        "bad_header_only.mtx, line 2: the file is truncated",
    );
    assert_fails(
        read_market_case("bad_zero_index"),
        "line 3: the row \"0\" is not a number from 1 to 2",
    );
    assert_fails(read_market(Source::text("2 2 0")), "line 1: expected a banner such as");
    for (text, message) in [
        ("coordinate complex general|1 1 0", "line 1: the values are complex"),
        ("coordinate real general|2 2|", "line 2: expected the numbers of rows, columns and"),
        ("coordinate real general|2 2 2|1 1 1|", "line 2: the file is truncated: expected 2"),
        ("coordinate real general|2 2 0|1 1 1|", "line 2: expected 0 entries, got more"),
        ("coordinate real general|2 2 1|1 3 1|", "line 3: the column \"3\""),
        ("coordinate real general|2 2 1|1 1|", "line 3: the value is missing"),
        ("coordinate real general|2 2 1|1 1 nan|", "line 3: the value \"nan\""),
        ("coordinate pattern general|2 2 1|1 1 7|", "line 3: \"7\" follows"),
        ("coordinate real symmetric|2 3 0|", "line 2: a symmetric matrix must be square"),
        ("coordinate real symmetric|2 2 2|1 2 1|2 1 1|", "line 4: there are entries on both"),
        ("coordinate real skew-symmetric|2 2 1|1 1 1|", "line 3: a skew-symmetric matrix"),
        (
            "coordinate real general|% row label: \"a\"|2 2 0",
            "line 3: expected 2 row labels, got 1",
        ),
        ("coordinate real general|9000000 9000000 0|", "line 2: a shape of 9000000 × 9000000"),
        ("coordinate real general|4000000000 2 1|1 1 1|", "line 2: a shape of 4000000000 × 2"),
        ("coordinate real general|4000000000 2 9000000000|1 1 1|", "the file is truncated"),
        ("array real general|4000000000 4000000000|1|", "the file is truncated"),
    ] {
        assert_fails(parse_market(text), message);
    }
}

#[test]
fn from_npz_reads_every_layout_and_real_type() {
    let float16_bytes = [0x3c00_u16, 0x4000, 0x4000, 0x3c00].map(u16::to_le_bytes).concat();
    for overrides in [
        &[][..],
        &[("data", "|u1", 4, vec![1, 2, 2, 1])],
        &[("data", "<f2", 4, float16_bytes)],
        &[("data", ">f4", 4, [1_f32, 2., 2., 1.].map(f32::to_be_bytes).concat())],
        &[
            create_format_member("csc"),
            create_int64_member("indptr", &[0, 1, 3, 4]),
            create_int64_member("indices", &[1, 0, 0, 1]),
            create_int64_member("data", &[1, 1, 2, 2]),
        ],
        &[
            create_format_member("coo"),
            create_int64_member("row", &[1, 0, 1, 0]),
            create_int64_member("col", &[0, 1, 2, 1]),
        ],
        &[create_format_member("coo"), create_int64_member("coords", &[1, 0, 1, 0, 0, 1, 2, 1])],
    ] {
        let matrix = read_changed_archive(overrides).unwrap();
        assert_eq!(matrix.to_dense(), array![[0., 3., 0.], [1., 0., 2.]]);
        assert_eq!(matrix.get("0", "1").unwrap(), 3.);
    }
}

#[test]
fn from_npz_rejects_invalid_archives() {
    for (change, message) in [
        (create_format_member("dia"), "call .tocsr()"),
        (("format", "", 0, vec![]), "dense arrays"),
        (("indices", "", 0, vec![]), "pond.npz: the array \"indices\" is missing"),
        (("data", "<c8", 4, vec![0; 32]), "complex"),
        (("row_labels", "|O", 2, vec![]), "pickled"),
        (("row_labels", "|S1", 3, b"abc".into()), "expected 2 labels in \"row_labels\", got 3"),
        (("data", "<f8", 1 << 50, vec![0; 32]), "items, got fewer"),
        (("row_labels", "<U900000000", 2, vec![]), "limit of 10000 characters"),
        (("data", "<f8", 4, vec![0xff; 32]), "the value NaN"),
        (create_int64_member("shape", &[2, 1 << 40]), "too large"),
        (create_int64_member("shape", &[6]), "expected 2 dimensions, got 1"),
        (
            create_int64_member("indptr", &[0, 5, 4]),
            "\"indptr\" must have 3 offsets that ascend from 0 to 4",
        ),
        (create_int64_member("indices", &[1, 1, 2]), "expected 4 column indices, got 3"),
        (create_int64_member("indices", &[0, 1, 2, 3]), "entry (1, 3) is outside"),
        (create_int64_member("indices", &[0, 1, 2, -1]), "-1 is out of range"),
    ] {
        assert_fails(read_changed_archive(&[change]), message);
    }
}

/// Reads the default archive with `file` as its compressed `data.npy`.
fn read_archive_with_data(file: &[u8]) -> Result<Matrix> {
    let rest = Cursor::new(build_archive(&[("data", "", 0, vec![])]));
    let mut zip = zip::ZipWriter::new_append(rest).unwrap();
    zip.start_file("data.npy", SimpleFileOptions::default()).unwrap();
    zip.write_all(file).unwrap();
    read_npz(Source::memory("pond.npz", zip.finish().unwrap().into_inner()))
}

#[test]
fn from_npz_validates_array_headers() {
    let read_with_shape = |shape: &str, items: &[u8]| {
        let header = format!("{{'descr': '|u1', 'fortran_order': False, 'shape': {shape}, }}\n");
        let size = (header.len() as u32).to_le_bytes();
        read_archive_with_data(&[b"\x93NUMPY\x02\0", &size[..], header.as_bytes(), items].concat())
    };
    assert_eq!(read_with_shape("(4L,)", &[1, 2, 2, 1]).unwrap().get("0", "1").unwrap(), 3.);
    assert_fails(
        read_archive_with_data(b"\x93NUMPY\x02\0\xff\xff\xff\xff"),
        "has 4294967295 bytes",
    );
    assert_fails(read_with_shape(&"(".repeat(9000), &[]), "a plain list");
    assert_fails(read_with_shape("(4294967296, 4294967296)", &[]), "items, got fewer");
    assert_fails(read_with_shape("(9000000,)", &vec![0; 9_000_000]), "compression ratio exceeds");
}

#[test]
fn save_npz_rejects_a_label_over_the_length_limit() {
    let matrix = Matrix::from_labelled([(&*"a".repeat(10_001), "b", 1.)]).unwrap();
    let directory = tempfile::tempdir().unwrap();
    let error = matrix.save_npz(directory.path().join("a.npz"), &Progress::default()).unwrap_err();
    assert!(error.to_string().contains("a label has 10001 characters"), "{error}");
}

#[test]
fn from_npz_never_misreads_a_corrupt_archive() {
    let original = build_archive(&[]);
    for index in 0..original.len() {
        let mut flipped = original.clone();
        flipped[index] ^= 4;
        for bytes in [flipped, original[..index].to_vec()] {
            if let Ok(matrix) = read_npz(Source::memory("pond.npz", bytes)) {
                assert_eq!(matrix.to_dense(), array![[0., 3., 0.], [1., 0., 2.]]);
            }
        }
    }
}

#[test]
fn matrix_market_and_npz_round_trip_entries_and_labels() {
    let directory = tempfile::tempdir().unwrap();
    let progress = Progress::default();
    let mut rng = fastrand::Rng::with_seed(4);
    for (trial, size) in [0, 1, 2, 5, 30, 31, 900].into_iter().enumerate() {
        let shape = [size, size + 3];
        let [rows, columns] = shape.map(|length| {
            let letters = ['a', ' ', '"', '\\', '\n', '\r', '\t', '%', 'é', '\u{301}', '川', '🦦'];
            let mut generate_label =
                || (0..rng.usize(..4)).flat_map(|_| rng.choice(letters)).collect();
            (0..length).map(|_| -> String { generate_label() }).collect::<Labels>()
        });
        let generate_entry = |_| {
            let fraction = (rng.f64() - 0.5) * 10_f64.powi(rng.i32(-30..30));
            let value = if trial % 2 == 0 { rng.i32(-2..400).into() } else { fraction };
            (rng.u32(..size as u32), rng.u32(..shape[1] as u32), value)
        };
        let entries =
            CsrMatrix::from_triplets(shape, (0..2 * size * size).map(generate_entry).collect())
                .unwrap();
        let matrix = Matrix::new(rows, columns, entries).unwrap();
        let path = directory.path().join("matrix");
        let market_result =
            matrix.save_matrix_market(&path, &progress).and(read_market((&path).into()));
        let npz_result = matrix.save_npz(&path, &progress).and(read_npz((&path).into()));
        for reloaded in [market_result.unwrap(), npz_result.unwrap()] {
            assert!(reloaded.csr().entries().eq(matrix.csr().entries()));
            assert!(reloaded.row_labels().iter().eq(matrix.row_labels().iter()));
            assert!(reloaded.column_labels().iter().eq(matrix.column_labels().iter()));
        }
    }
}

#[test]
fn from_matrix_market_sums_duplicates_like_from_triplets() {
    let mut rng = fastrand::Rng::with_seed(4);
    for count in [1, 10, 100, 100_000] {
        let generate_entry = |_| (rng.u32(..200), rng.u32(..30), f64::from(rng.i8(-9..9)) / 10.);
        let entries: Vec<_> = (0..count).map(generate_entry).collect();
        let lines: String = entries
            .iter()
            .map(|(row, column, value)| format!("{} {} {value}|", row + 1, column + 1))
            .collect();
        let text = format!("coordinate real general|200 30 {count}|{lines}");
        let expected = CsrMatrix::from_triplets([200, 30], entries).unwrap();
        assert!(parse_market(&text).unwrap().csr().entries().eq(expected.entries()));
        assert_fails(parse_market(&(text + "1 1 x")), &format!("line {}: ", count + 3));
    }
}

#[test]
fn write_table_quotes_and_escapes_labels() {
    let matrix = Matrix::from_labelled([("a,\"b", "=c", 12.), ("#", "d ", -0.5)]).unwrap();
    let mut text = Vec::new();
    matrix.write_table(&mut text, Separator::Comma).unwrap();
    assert_eq!(text, b"row,column,value\n\"a,\"\"b\",'=c,12\n#,'d ',-0.5\n");
}

#[test]
fn save_leaves_no_file_after_cancellation() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("matrix");
    let matrix = read_market_case("skew").unwrap();
    let progress = Progress::default();
    progress.cancel();
    assert!(matches!(matrix.save_npz(&path, &progress), Err(Error::Cancelled)));
    assert!(matches!(matrix.save_matrix_market(&path, &progress), Err(Error::Cancelled)));
    assert!(!path.exists());
}
