//! Text input, atomic output and stored files.

use std::fs;
use std::io;

use polysem_io::store::{StoreReader, StoreWriter};
use polysem_io::{Array, Destination, Error, Labels, Progress, Result, Source};
use polysem_matrix::{CsrMatrix, Matrix, Model};

fn build_model() -> Model {
    let entries = [("otter", "swims", 300.0), ("otter", "eats", 1.0), ("héron", "eats", 4.0)];
    Model::from_matrix(Matrix::from_labelled(entries).unwrap()).unwrap()
}

fn save_to_bytes(model: &Model) -> Vec<u8> {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("pond.psm");
    model.save(&path, &Progress::default()).unwrap();
    fs::read(path).unwrap()
}

/// Opens and verifies a model, and returns a description of all its data.
fn read_and_describe(bytes: Vec<u8>) -> Result<String> {
    let model = Model::open(Source::memory("pond.psm", bytes))?;
    model.verify()?;
    let labels: Vec<_> = model.words().iter().chain(model.contexts().iter()).collect();
    let settings = (model.origin(), model.default_weighting());
    let sums =
        (model.frequencies(), &model.marginals().row_sums[..], &model.marginals().column_sums[..]);
    Ok(format!("{labels:?} {settings:?} {sums:?} {}", model.counts()?.to_dense()))
}

#[test]
fn save_round_trips_with_and_without_compression() {
    let directory = tempfile::tempdir().unwrap();
    for name in ["pond.psm", "pond.psm.gz", "pond.psm.zst"] {
        build_model().save(directory.path().join(name), &Progress::default()).unwrap();
        let model = Model::open(directory.path().join(name)).unwrap();
        assert_eq!(model.counts().unwrap().get("otter", "swims").unwrap(), 300.0);
        assert_eq!(save_to_bytes(&model), save_to_bytes(&build_model()));
    }
}

#[test]
fn save_stores_the_top_ppmi_index_of_a_large_model() {
    let mut rng = fastrand::Rng::with_seed(1);
    let entries =
        (0..1500 * 1500).map(|index| (index / 1500, index % 1500, rng.u32(1..300).into()));
    let labels = Labels::from_numbers(0..1500);
    let entries = CsrMatrix::from_triplets([1500; 2], entries.collect()).unwrap();
    let model = Model::from_matrix(Matrix::new(labels.clone(), labels, entries).unwrap()).unwrap();
    let bytes = save_to_bytes(&model);
    assert!(String::from_utf8_lossy(&bytes[..4096]).contains("salience.by_column"));

    let opened = Model::open(Source::memory("large.psm", bytes)).unwrap();
    let computed = model.top_ppmi().unwrap();
    let loaded = opened.top_ppmi().unwrap();
    assert!(computed.by_word.rows().all(|row| row.len() == 300));
    assert!(computed.vectors.entries().eq(loaded.vectors.entries()));
    assert!(computed.by_word.rows().eq(loaded.by_word.rows()));
    assert!(computed.by_column.rows().eq(loaded.by_column.rows()));
}

#[test]
fn open_never_misreads_a_bit_flip_or_truncation() {
    let original = save_to_bytes(&build_model());
    let expected = read_and_describe(original.clone()).unwrap();
    for bit in 0..8 * original.len() {
        let mut corrupt = original.clone();
        corrupt[bit / 8] ^= 1 << (bit % 8);
        match read_and_describe(corrupt) {
            Ok(actual) => assert_eq!(actual, expected, "bit {bit}"),
            Err(error) => assert!(error.to_string().starts_with("pond.psm: "), "{error}"),
        }
    }
    for length in 0..original.len() {
        let result = read_and_describe(original[..length].to_vec());
        assert!(matches!(result, Err(Error::Malformed { .. })), "{length} bytes");
    }
}

#[test]
fn from_stored_names_the_corrupt_array() {
    let progress = Progress::default();
    let open_reader = |bytes: Vec<u8>| StoreReader::new(Source::memory("pond.psm", bytes).open()?);
    let original = open_reader(save_to_bytes(&build_model())).unwrap();
    let settings: serde_json::Value = original.read_settings(Model::KIND).unwrap();
    let array_names = ["frequencies", "row_sums", "column_sums"];
    for corrupt_name in array_names {
        // The model is 2 × 2, so the last two cases have the wrong length.
        for corrupt_values in [vec![1.0, f64::NAN], vec![-1.0, 1.0], vec![1.0], vec![1.0; 3]] {
            let mut file = StoreWriter::default();
            for name in ["words", "contexts"] {
                file.insert(name, &original.read::<Labels>(name).unwrap());
            }
            file.insert("counts", &original.read::<CsrMatrix>("counts").unwrap());
            for name in array_names.into_iter().filter(|&name| name != corrupt_name) {
                file.insert(name, &original.read::<Array<f64>>(name).unwrap());
            }
            file.insert(corrupt_name, &Array::from(corrupt_values));
            let destination = Destination::memory("pond.psm");
            file.save(Model::KIND, &settings, &destination, &progress).unwrap();

            let result = Model::from_stored(open_reader(destination.take_bytes()).unwrap());
            let expected = format!("pond.psm: the file is corrupt: invalid {corrupt_name:?}");
            assert_eq!(result.unwrap_err().to_string(), expected);
        }
    }
}

#[test]
fn open_rejects_a_newer_format_version() {
    let mut bytes = save_to_bytes(&build_model());
    let key = br#"\"version\":"#;
    let index = bytes.windows(key.len()).position(|window| window == key).unwrap() + key.len();
    assert_eq!(std::mem::replace(&mut bytes[index], b'3'), b'2');
    let error = read_and_describe(bytes).unwrap_err().to_string();
    assert!(error.starts_with("pond.psm: the file has format version 3"), "{error}");
}

#[test]
fn write_failure_leaves_only_the_old_file() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("notes.txt");
    fs::write(&path, "old").unwrap();
    let result = Destination::from(&path).write(|output| {
        output.write_all(&[b'x'; 1 << 20])?;
        Err(io::ErrorKind::StorageFull.into())
    });
    assert!(result.unwrap_err().to_string().contains("notes.txt"));
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn write_preserves_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let directory = tempfile::tempdir().unwrap();
    let [private, link, plain, new_file] =
        ["a", "b", "c", "d"].map(|name| directory.path().join(name));
    let get_mode =
        |path: &std::path::Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    fs::write(&private, "old").unwrap();
    fs::set_permissions(&private, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&private, &link).unwrap();
    let error = Destination::from(&link).check_writable(&[Source::from(&private)]).unwrap_err();
    assert!(error.to_string().ends_with("the output would replace an input"), "{error}");

    Destination::from(&link).write(|output| output.write_all(b"new")).unwrap();
    assert!(link.is_symlink());
    assert_eq!(
        (fs::read_to_string(&private).unwrap(), get_mode(&private)),
        ("new".to_owned(), 0o600)
    );

    fs::write(&plain, "").unwrap();
    Destination::from(&new_file).write(|_| Ok(())).unwrap();
    assert_eq!(get_mode(&new_file), get_mode(&plain));
}

#[test]
fn check_writable_detects_an_input_by_hard_link_or_directory() {
    let directory = tempfile::tempdir().unwrap();
    let [text, link, model] = ["a.txt", "b.tsv", "c.psm"].map(|name| directory.path().join(name));
    fs::write(&text, "otter").unwrap();
    fs::write(&model, save_to_bytes(&build_model())).unwrap();
    fs::hard_link(&text, &link).unwrap();
    for (output, input) in [(&link, text.as_path()), (&text, directory.path())] {
        let error =
            Destination::from(output).check_writable(&[input.into()]).unwrap_err().to_string();
        assert!(error.ends_with("the output would replace an input"), "{error}");
    }
    assert!(Destination::from(&link).is_same_file(&(&text).into()));
    // A model in an input directory is not read, so counting again may replace it.
    assert!(Destination::from(&model).check_writable(&[directory.path().into()]).is_ok());
    assert!(Destination::from("/dev/stdout").is_stdout());
}

#[test]
fn check_stored_and_check_text_reject_other_extensions() {
    let directory = tempfile::tempdir().unwrap();
    for (name, accepts_model, accepts_text) in [
        ("a.psm", true, false),
        ("a.PSM.gz", true, false),
        ("a.pst", false, false),
        ("a.psv", false, false),
        ("a.psf", false, false),
        ("a.vec", false, true),
        ("a.shard", true, true),
    ] {
        let output = Destination::from(directory.path().join(name));
        assert_eq!(output.check_stored("psm", &[]).is_ok(), accepts_model, "{name}");
        assert_eq!(output.check_text(&[]).is_ok(), accepts_text, "{name}");
    }
}

#[test]
fn read_text_normalizes_line_endings_across_reads() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..10 {
        let parts = ["\r\n", "\r", "\n", "é", "a "];
        let text: String = (0..200_000).map(|_| rng.choice(parts).unwrap()).collect();
        let read = Source::text(&text).open().unwrap().read_text(&Progress::default()).unwrap();
        assert!(read == text.replace("\r\n", "\n").replace('\r', "\n"));
    }
}

#[test]
fn read_text_reports_the_line_of_a_late_invalid_byte() {
    let mut bytes = "one line\r\n".repeat(100_000).into_bytes();
    bytes.push(0xff);
    let input = Source::memory("long.txt", bytes).open().unwrap();
    let error = input.read_text(&Progress::default()).unwrap_err().to_string();
    assert!(error.starts_with("long.txt, line 100001: "), "{error}");
}

#[test]
fn read_text_reports_the_line_of_truncated_utf16() {
    let original: Vec<u8> = "\u{feff}eel\n🦦".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for truncated_count in 1..4 {
        let input = Source::memory("a.txt", original[..original.len() - truncated_count].to_vec())
            .open()
            .unwrap();
        let error = input.read_text(&Progress::default()).unwrap_err().to_string();
        assert!(error.starts_with("a.txt, line 2: this is not UTF-16LE"), "{error}");
    }
}

#[test]
fn input_rejects_a_decompression_bomb() {
    let megabyte = zstd::encode_all("a line\n\n".repeat(1 << 17).as_bytes(), 0).unwrap();
    let open_input = || Source::memory("a.zst", megabyte.repeat(1000)).open().unwrap();
    for error in
        [open_input().read_text(&Progress::default()).err(), open_input().into_bytes().err()]
    {
        let message = error.unwrap().to_string();
        assert!(message.starts_with("a.zst: the compression ratio exceeds"), "{message}");
    }
}

#[test]
fn find_matches_composed_and_decomposed_labels() {
    let labels = Labels::from_iter(["he\u{301}ron", "émeu"]);
    let indices = ["héron", "Héron", "e\u{301}meu", "heron"].map(|query| labels.find(query));
    assert_eq!(indices, [Some(0), Some(0), Some(1), None]);
}
