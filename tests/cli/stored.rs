//! Stored files of released versions still open, and corrupt files are rejected.
//!
//! The files in `tests/stored` must never be regenerated. They hold the toy corpus, except `large`,
//! which has 1,500 words in blocks of ten (enough entries to store the default context), and
//! `senses`, which has enough occurrences of one word to induce its senses from the text.
//! `answers.txt` has the output of the release that wrote them.

use std::path::Path;

use polysem::io::Array;
use polysem::io::store::{StoreReader, StoreWriter};
use polysem::{Dataset, Progress, Source};
use serde_json::{Value, json};

use crate::shell::Shell;

const DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored");

/// Returns a directory with the toy corpus and the stored files of a format version.
pub fn copy_stored_files(version: u32) -> Shell {
    let shell = Shell::with_toy();
    for file in std::fs::read_dir(format!("{DIRECTORY}/v{version}")).unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), shell.directory().join(file.file_name())).unwrap();
    }
    shell.write("lines.txt", "a1 bank a2\nb1 bank\nbank\n");
    shell
}

/// Returns `output` without the fields that are not recorded. Near ties in `similar` and `example`
/// may fall differently on another CPU, and no recorded release printed `defined` or `splits`.
fn select_recorded_lines(output: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let mut prefix = "";
    for line in output.lines() {
        let is_unrecorded =
            ["  similar  ", "  example  ", "  splits  "].map(|field| line.contains(field));
        if let Some((sense_prefix, _)) = line.split_once("  defined  ") {
            prefix = sense_prefix;
        } else if !is_unrecorded.contains(&true) {
            lines.push(format!("{prefix}{}", &line[prefix.len()..]));
            prefix = "";
        }
    }
    lines
}

#[test]
fn stored_versions_reproduce_recorded_output() {
    for version in [1, 2] {
        let shell = copy_stored_files(version);
        let answers = format!("\n{}", shell.read_text("answers.txt"));
        for record in answers.split("\n$ ").skip(1) {
            let (command, expected) = record.split_once('\n').unwrap();
            let actual = select_recorded_lines(&shell.run(command));
            assert_eq!(actual, Vec::from_iter(expected.lines()), "version {version}: {command}");
        }
    }
}

#[test]
fn convert_splits_a_model_of_version_1_into_counts_and_text() {
    let shell = copy_stored_files(1);
    shell.run("convert senses.psm.zst new.psm");
    let model_file = StoreReader::new(Source::from(shell.path("new.psm")).open().unwrap()).unwrap();
    assert!(
        model_file.contains("counts")
            && !model_file.contains("text")
            && !model_file.contains("uses")
    );
    assert_eq!(shell.run_json("info new.psi")[0]["verbatim"], false);
    for command in ["senses bank --json", "tag bank lines.txt"] {
        let expected = shell.run_with_input(0, &format!("{command} -m senses.psm.zst"), "");
        assert_eq!(shell.run_with_input(0, &format!("{command} -m new.psm"), ""), expected);
    }
    shell.run("merge model.psm toy.psm -o sum.psm");
    assert_eq!(shell.run_json("info sum.psm")[0]["kept_tokens"], 144);
}

#[test]
fn info_opens_every_kind_of_every_version() {
    for version in [1, 2] {
        assert_all_kinds_open(&copy_stored_files(version));
    }
}

fn assert_all_kinds_open(shell: &Shell) {
    for (file, kind, shape, nonzeros) in [
        ("model.psm", "model", json!([17, 17]), 108),
        ("unfolding.psm", "model", json!([3, 48]), 24),
        ("large.psm.zst", "model", json!([1500, 1500]), 2_250_000),
        ("tensor.pst", "tensor", json!([8, 3, 6]), 24),
        ("vectors.psv", "vectors", json!([17, 4]), 68),
        ("salience.psf", "fitted measure", json!([17]), 17),
        ("metric.psf", "metric", json!([4, 4]), 16),
        ("dcs.psm", "dcs model", json!([17, 4]), 68),
    ] {
        let summary = &shell.run_json(&format!("info {file}"))[0];
        let summary = json!([summary["kind"], summary["shape"], summary["nonzeros"]]);
        assert_eq!(summary, json!([kind, shape, nonzeros]), "{file}");
    }
    assert_eq!(shell.run("convert model.psm -"), shell.run("convert toy.psm -"));
    assert_eq!(shell.run("convert tensor.pst -"), shell.run("convert toy.tsv -"));
    assert_eq!(shell.run("senses king -m model.psm"), shell.run("senses king -m toy.psm"));
}

/// A change to an array that keeps its type and length.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Corruption {
    Reverse,
    Zero,
    /// The maximum integer, or NaN.
    Extreme,
}

/// Returns the names and types of the arrays of a stored file.
fn list_arrays(bytes: &[u8]) -> Vec<(String, String)> {
    let header_length = u64::from_le_bytes(*bytes.first_chunk().unwrap()) as usize;
    let header: serde_json::Map<String, Value> =
        serde_json::from_slice(&bytes[8..8 + header_length]).unwrap();
    let arrays = header
        .iter()
        .filter_map(|(name, info)| Some((name.clone(), info["dtype"].as_str()?.to_owned())));
    arrays.collect()
}

/// Writes the stored file `bytes` to `path` with one array corrupted, and with valid checksums.
fn write_corrupted(bytes: &[u8], corrupted_array: &str, corruption: Corruption, path: &Path) {
    let original =
        StoreReader::new(Source::memory("original", bytes.to_vec()).open().unwrap()).unwrap();
    let mut file = StoreWriter::default();
    for (name, dtype) in list_arrays(bytes) {
        macro_rules! copy_array {
            ($extreme:expr) => {{
                let mut values = original.read::<Array<_>>(&name).unwrap().to_vec();
                match corruption {
                    _ if name != corrupted_array => {}
                    Corruption::Reverse => values.reverse(),
                    Corruption::Zero => values.fill(Default::default()),
                    Corruption::Extreme => values.fill($extreme),
                }
                file.insert(&name, &Array::from(values));
            }};
        }
        match &*dtype {
            "U8" => copy_array!(u8::MAX),
            "U16" => copy_array!(u16::MAX),
            "U32" => copy_array!(u32::MAX),
            "U64" => copy_array!(u64::MAX),
            "F32" => copy_array!(f32::NAN),
            _ => copy_array!(f64::NAN),
        }
    }
    let settings: Value = original.read_settings(original.kind()).unwrap();
    file.save(original.kind(), &settings, &path.into(), &Progress::default()).unwrap();
}

fn read_decompressed(shell: &Shell, file: &str) -> Vec<u8> {
    Source::from(shell.path(file)).open().unwrap().into_bytes().unwrap().to_vec()
}

#[test]
fn info_and_queries_reject_corrupt_arrays_with_valid_checksums() {
    let shell = copy_stored_files(2);
    for (file, array, corruption, query) in [
        (
            "large.psm.zst",
            "salience.by_word.columns",
            Corruption::Reverse,
            "senses 11 -m corrupt.psm",
        ),
        (
            "large.psm.zst",
            "salience.by_column.columns",
            Corruption::Reverse,
            "senses 11 -m corrupt.psm",
        ),
        ("unfolding.psm", "counts.columns", Corruption::Reverse, "convert corrupt.psm -"),
        ("unfolding.psm", "row_sums", Corruption::Zero, "info corrupt.psm"),
        ("unfolding.psm", "row_sums", Corruption::Extreme, "convert corrupt.psm -"),
    ] {
        write_corrupted(
            &read_decompressed(&shell, file),
            array,
            corruption,
            &shell.path("corrupt.psm"),
        );
        shell.assert_fails("info corrupt.psm", "the file is corrupt");
        shell.assert_fails(query, "the file is corrupt");
    }
}

#[test]
fn corrupt_arrays_cause_no_panic() {
    for (file, corrupted_file, queries) in [
        (
            "senses.psm.zst",
            "f.psm",
            &["senses bank -m f.psm", "similarity a1 bank -m f.psm", "vectors f.psm -o -"][..],
        ),
        (
            "senses.psi.zst",
            "senses.psi",
            &["senses bank -m senses.psm.zst", "merge senses.psm.zst --keep-text 99 -o o.psm"],
        ),
        (
            "tensor.pst",
            "f.pst",
            &["unfold f.pst -o o.psm", "factor f.pst --rank 2", "triconcepts f.pst"],
        ),
        ("vectors.psv", "f.psv", &["neighbours king -m f.psv", "analogy king man queen -m f.psv"]),
        ("salience.psf", "f.psf", &["similarity king queen -m model.psm --fitted f.psf"]),
        (
            "metric.psf",
            "f.psf",
            &["associates queen --fitted f.psf", "recall queen --fitted f.psf"],
        ),
        (
            "dcs.psm",
            "f.psm",
            &["dcs answers wear(SUBJ:queen,COMP:?) -m f.psm", "dcs neighbours king -m f.psm"],
        ),
    ] {
        let shell = copy_stored_files(2);
        let bytes = read_decompressed(&shell, file);
        std::fs::remove_file(shell.path(file)).unwrap();
        for (array, _) in list_arrays(&bytes) {
            for corruption in [Corruption::Reverse, Corruption::Zero, Corruption::Extreme] {
                write_corrupted(&bytes, &array, corruption, &shell.path(corrupted_file));
                let mut passes_info = None;
                for query in [&*format!("info {corrupted_file}")].iter().chain(queries) {
                    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_polysem"));
                    let output = command
                        .current_dir(shell.directory())
                        .args(query.split(' '))
                        .output()
                        .unwrap();
                    let context = format!(
                        "{query}, with {corruption:?} in {array}: {}",
                        String::from_utf8_lossy(&output.stderr)
                    );
                    assert!(matches!(output.status.code(), Some(0 | 2)), "{context}");
                    if *passes_info.get_or_insert(output.status.success()) {
                        assert!(
                            !String::from_utf8_lossy(&output.stdout).contains("NaN"),
                            "{context}"
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn open_rejects_truncated_and_bit_flipped_files() {
    let read_kind = |bytes: Vec<u8>| -> Option<String> {
        let dataset = Dataset::open(Source::memory("f", bytes), None, &Progress::default()).ok()?;
        Some(dataset.summarize().ok()?.kind.to_owned())
    };
    for name in [
        "v1/model.psm",
        "v1/tensor.pst",
        "v1/vectors.psv",
        "v1/salience.psf",
        "v1/metric.psf",
        "v1/dcs.psm",
        "v2/model.psm",
        "v2/model.psi",
    ] {
        let bytes = std::fs::read(format!("{DIRECTORY}/{name}")).unwrap();
        assert!(read_kind(bytes.clone()).is_some(), "{name}");
        for offset in (0..bytes.len()).filter(|offset| *offset < 5000 || offset % 61 == 0) {
            let mut flipped = bytes.clone();
            flipped[offset] ^= 1 << (offset % 8);
            assert_eq!(read_kind(flipped), None, "{name}, with byte {offset} changed");
            assert_eq!(read_kind(bytes[..offset].to_vec()), None, "{name}, truncated at {offset}");
        }
    }
}
