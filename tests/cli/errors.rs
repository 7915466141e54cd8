//! Invalid input gives an error message and exit code 2, and modifies no file.

use crate::shell::Shell;
use crate::stored;

#[test]
fn unknown_word_error_has_suggestions() {
    let shell = Shell::with_toy();
    for command in ["senses plaace", "words plaace", "tag plaace", "similarity king plaace"] {
        let message = r#"error: unknown word "plaace"; did you mean "palace"?"#;
        shell.assert_fails(&format!("{command} --model toy.psm"), message);
    }
    // "as" has the same edit distance and is far more frequent, but has another first letter.
    shell.assert_fails("senses bas", r#"did you mean "base""#);
}

#[test]
fn malformed_input_is_reported_and_preserves_the_output() {
    let shell = Shell::with_toy();
    let compressed = zstd::encode_all(&shell.read("toy.txt")[..], 0).unwrap();
    shell.write("cut.zst", &compressed[..compressed.len() - 5]);
    shell.write("cut.psm", &shell.read("toy.psm")[..2000]);
    shell.write("empty.tsv", "");
    shell.write("latin1.txt", b"one two\ncaf\xe9 noir\n");
    shell.write("digits.txt", "1 2 3\n");
    shell.write("list.txt", "one\ntwo\n");
    shell.write("short.tsv", "a\tb\tc\n\nd\te\n");
    shell.write("cells.tsv", "row\tcolumn\tvalue\na\tb\tmany\n");
    shell.write("matrix.tsv", "row\tcolumn\tvalue\na\tb\t2\n");
    shell.write("lemmas.tsv", "subject\tverb\tobject_lemma\na\tb\tc\n");
    shell.write("book.xlsx", b"PK\x03\x04\0");
    shell.write("zero.mtx", include_str!("../cases/mtx/bad_zero_index.mtx"));
    shell.write("bare.mtx", "2 2 1\n1 1 1\n");
    shell.run("convert toy.psm toy.npz");
    shell.write("cut.npz", &shell.read("toy.npz")[..500]);
    shell.write("out.psm", "original");
    shell.write("out.pst", "original");
    let count_files = || std::fs::read_dir(shell.directory()).unwrap().count();
    let before = count_files();
    for (command, message) in [
        ("count missing.txt -o", "missing.txt: "),
        ("count toy.txt empty.tsv -o", "empty.tsv, line 1: the file is empty"),
        ("count - -o", "standard input, line 1: the file is empty"),
        ("count latin1.txt -o", "latin1.txt, line 2: this is not UTF-8"),
        ("count cut.zst -o", "cut.zst: "),
        ("count digits.txt -o", "digits.txt: the input has no words"),
        ("count list.txt -o", "list.txt: no two words"),
        ("count toy.psm -o", "toy.psm: expected text, got a stored model or tensor"),
        ("convert .", ".: expected a file, got a directory"),
        ("count toy.txt --window 0 -o", "--window"),
        ("tensor empty.tsv -o", "empty.tsv, line 1: the file is empty"),
        ("tensor toy.tsv short.tsv -o", "short.tsv, line 3: the object is missing"),
        ("tensor lemmas.tsv -o", "lemmas.tsv, line 1: ambiguous header"),
        ("tensor matrix.tsv -o", "matrix.tsv: expected a table of triples, got a table of cells"),
        ("count book.xlsx -o", "book.xlsx: expected text, got a zip file"),
        ("convert toy.psm --weight ppmi", "--weight must be count"),
        ("unfold toy.psm -o", "toy.psm: expected a tensor, got a model"),
        ("unfold empty.tsv -o", "empty.tsv, line 1: the file is empty"),
        ("convert cells.tsv", "cells.tsv, line 2: the value \"many\" is not a number"),
        ("convert cut.psm", "cut.psm: the file is corrupt or truncated"),
        ("convert zero.mtx", "zero.mtx, line 3: the row \"0\" is not a number from 1 to 2"),
        ("convert bare.mtx", "bare.mtx, line 1: expected a banner such as"),
        ("convert cut.npz", "cut.npz: expected an .npz file, got an invalid zip"),
        ("convert toy.txt", "toy.txt: unknown format: this looks like words separated"),
    ] {
        let output = if command.starts_with("tensor") { "out.pst" } else { "out.psm" };
        shell.assert_fails(&format!("{command} {output}"), message);
        assert_eq!((shell.read(output), count_files()), (b"original".to_vec(), before));
    }
}

#[test]
fn query_errors_name_the_invalid_file() {
    let shell = Shell::with_toy();
    shell.write("empty.dat", "");
    shell.write("grid.dat", "1 0 1\n0 1 1\n");
    shell.write("negative.dat", "1 2\n3 -4\n");
    for (command, message) in [
        ("senses king --model missing.psm", "missing.psm: "),
        ("senses king --model toy.txt", "toy.txt: this is not a polysem model"),
        ("tag king empty.dat --model toy.psm", "empty.dat, line 1: the file is empty"),
        ("similarity --pairs empty.dat --model toy.psm", "empty.dat, line 1: the file is empty"),
        ("concepts empty.dat", "empty.dat, line 1: the file is empty"),
        ("concepts negative.dat", "negative.dat, line 2: expected an attribute number"),
        ("concepts grid.dat", "grid.dat, line 1: this is a grid of 0 and 1"),
        ("concepts toy.tsv", "toy.tsv: expected a matrix, got triples"),
        ("concepts toy.psm --threshold nan", "--threshold must be a number, got NaN"),
    ] {
        shell.assert_fails(command, message);
    }
}

#[test]
fn output_cannot_overwrite_an_input() {
    let shell = Shell::with_toy();
    let before = ["toy.txt", "toy.tsv", "toy.psm"].map(|name| shell.read(name));
    for command in
        ["count toy.txt -o ./toy.txt", "tensor toy.tsv -o toy.tsv", "convert toy.psm toy.psm"]
    {
        shell.assert_fails(command, "the output would replace an input");
    }
    shell.write("corpus", "original words");
    for output in ["toy.tsv", "corpus"] {
        shell.assert_fails(&format!("count -o {output} toy.txt"), "end the output's name in .psm");
    }
    shell.assert_fails("tensor toy.tsv -o toy.psm", "end the output's name in .pst");
    shell.assert_fails("count toy.txt -o toy.psv", "end the output's name in .psm");
    shell.assert_fails("senses king --model toy.psm -o toy.psv", "reserved for stored files");
    shell.assert_fails("convert toy.tsv toy.psm --to tsv", "reserved for stored files");
    shell.assert_fails("factor . --rank 1 -o toy.tsv", "the output would replace an input");
    assert_eq!(shell.read("corpus"), b"original words");
    shell.assert_fails("count toy.txt -o missing/toy.psm", "missing/toy.psm: ");
    assert_eq!(["toy.txt", "toy.tsv", "toy.psm"].map(|name| shell.read(name)), before);
}

#[test]
fn convert_rejects_labels_that_cannot_round_trip() {
    let shell = Shell::new();
    for label in [r"a\u0000b", r"a\rb", r"a\nb", r"a\tb", ""] {
        let header = "%%MatrixMarket matrix coordinate integer general";
        shell.write("odd.mtx", format!("{header}\n% row label: \"{label}\"\n1 1 1\n1 1 2\n"));
        for (output, message) in [
            ("odd.tsv", "cannot hold the label"),
            ("odd.edges", "cannot represent the label"),
            ("odd.cxt", "cannot represent the label"),
        ] {
            shell.assert_fails(&format!("convert odd.mtx {output}"), message);
        }
    }
}

/// Creates the stored files of the toy corpus, and norms for four of its words.
fn create_models_and_norms() -> Shell {
    let shell = stored::copy_stored_files(1);
    let words = ["king", "queen", "man", "woman"];
    let format_row =
        |index: usize| format!("{},{},{}\n", words[index / 4], words[index % 4], 1 + index % 3);
    shell.write(
        "norms.csv",
        (0..16).filter(|index| index % 5 > 0).map(format_row).collect::<String>(),
    );
    shell
}

#[test]
fn fit_accepts_a_model_of_zero_counts() {
    let shell = create_models_and_norms();
    shell.write("zeros.csv", "king,queen,0\nqueen,man,0\nman,woman,0\nwoman,king,0\n");
    shell.run("convert zeros.csv zeros.psm");
    shell.run("fit norms.csv -m zeros.psm -o zeros.psf");
    let answers = shell.run_json("associates king -m zeros.psm --fitted zeros.psf");
    let sum: f64 = answers.iter().map(|row| row["score"].as_f64().unwrap()).sum();
    assert!((sum - 1.0).abs() < 1e-5);
}

/// A file size limit, in blocks of 512 bytes, simulates a full disk.
#[cfg(unix)]
#[test]
fn write_failure_preserves_the_old_output() {
    let shell = create_models_and_norms();
    std::fs::create_dir(shell.path("report")).unwrap();
    for (command, output, blocks) in [
        ("merge model.psm toy.psm -o out.psm", "out.psm", 0),
        ("tensor toy.tsv -o out.pst", "out.pst", 0),
        ("tensor toy.tsv -o out.tns", "out.mode1.labels", 0),
        ("unfold tensor.pst -o out.psm", "out.psm", 0),
        ("factor tensor.pst --rank 2 -o out.json", "out.json", 0),
        ("convert model.psm out.npz", "out.npz", 0),
        ("lattice model.psm -o out.html", "out.html", 0),
        ("senses king -m model.psm -o out.html", "out.html", 0),
        ("tag --all toy.txt -m model.psm -o out.txt", "out.txt", 0),
        ("fit norms.csv -m model.psm -o out.psf", "out.psf", 0),
        ("vectors model.psm -o out.bin", "out.bin", 0),
        ("shape polygon king man tie -m model.psm -o out.svg", "out.svg", 0),
        ("choose king man tie -m model.psm -o out.svg", "out.svg", 0),
        ("dcs tree king -o out.svg", "out.svg", 0),
        ("dcs train toy.txt --epochs 1 -o out.psm", "out.psm", 0),
        // results.json is within the limit, but report.html is not.
        ("study order-effects --trials 5 -o report", "report/results.json", 16),
    ] {
        shell.write(output, "original");
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {command}");
        let mut process = std::process::Command::new("sh");
        process.args(["-c", &script, env!("CARGO_BIN_EXE_polysem")]).current_dir(shell.directory());
        let errors = String::from_utf8(process.output().unwrap().stderr).unwrap();
        assert!(errors.contains("File too large"), "{command}: {errors}");
        assert_eq!(shell.read(output), b"original", "{command}");
    }
}
