//! FROSTT files and their label files.

use polysem_io::{Progress, Result, Source};
use polysem_tensor::Tensor;

fn read_tensor(source: impl Into<Source>) -> Result<Tensor> {
    Tensor::read(&[source.into()], &Progress::default())
}

fn build_tensor(triple: [&str; 3]) -> Tensor {
    Tensor::from_triples([(triple, 1.0)]).unwrap()
}

#[test]
fn read_rejects_more_than_32_modes() {
    let read_row = |field_count| read_tensor(Source::memory("a.tns", "1 ".repeat(field_count)));
    assert_eq!(read_row(33).unwrap().order(), 32);
    let error = read_row(100_001).unwrap_err().to_string();
    assert_eq!(
        error,
        "a.tns, line 1: the number of modes is 100000, which exceeds the limit of 32"
    );
}

#[test]
fn save_tns_keeps_the_old_labels_on_failure() {
    let directory = tempfile::tempdir().unwrap();
    let progress = Progress::default();
    let file = directory.path().join("a.tns");
    let old_words = ["otter", "eat", "eel\u{a0}"];
    build_tensor(old_words).save_tns(&file, &progress).unwrap();
    for object in ["two\nlines", " padded"] {
        let error =
            build_tensor(["heron", "stalk", object]).save_tns(&file, &progress).unwrap_err();
        assert!(error.to_string().contains("cannot be written to a label file"), "{error}");
        assert!(read_tensor(&file).unwrap().entry(0).eq(old_words));
    }
    let last_sidecar = directory.path().join("a.mode3.labels");
    std::fs::remove_file(&last_sidecar).unwrap();
    std::fs::create_dir(&last_sidecar).unwrap();
    let error = build_tensor(["heron", "stalk", "newt"]).save_tns(&file, &progress).unwrap_err();
    assert!(error.to_string().contains("a.mode3.labels"), "{error}");
    assert!(read_tensor(&file).unwrap().entry(0).eq(["otter", "eat", "1"]));
}

#[test]
fn read_decodes_label_files_and_ignores_map_files() {
    let directory = tempfile::tempdir().unwrap();
    let write_file = |name, text: &[u8]| std::fs::write(directory.path().join(name), text).unwrap();
    write_file("a.tns", b"2 1 1.0\r\n");
    write_file("a.mode1.labels", b"pond\r\ncaf\xe9\r\n");
    write_file("a.mode2.labels", "# food\ncrêpe\n".as_bytes());
    write_file("mode-1-places.map", b"pond\n");
    let source = Source::from(directory.path()).with_encoding(Some("latin1".parse().unwrap()));
    assert!(read_tensor(source).unwrap().entry(0).eq(["café", "crêpe"]));
}
