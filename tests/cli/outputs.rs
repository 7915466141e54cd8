//! Output paths, and output formats that are selected by extension.

use crate::senses::count_two_sense_corpus;
use crate::shell::Shell;

#[cfg(unix)]
#[test]
fn output_follows_a_dangling_symlink_and_applies_umask() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let shell = Shell::with_toy();
    std::fs::create_dir(shell.path("store")).unwrap();
    symlink("store/next.psm", shell.path("link.psm")).unwrap();
    symlink("target.psm", shell.path("store/next.psm")).unwrap();
    let mut command = std::process::Command::new("sh");
    command.args([
        "-c",
        "umask 027; exec \"$0\" count toy.txt -o link.psm",
        env!("CARGO_BIN_EXE_polysem"),
    ]);
    assert!(command.current_dir(shell.directory()).output().unwrap().status.success());

    assert!(shell.path("link.psm").is_symlink() && shell.path("store/next.psm").is_symlink());
    for (file, mode) in [("store/target.psm", 0o640), ("store/target.psi", 0o600)] {
        assert_eq!(
            shell.path(file).metadata().unwrap().permissions().mode() & 0o777,
            mode,
            "{file}"
        );
    }
    assert_eq!(shell.run_json("info link.psm"), shell.run_json("info toy.psm"));

    symlink("loop.tsv", shell.path("loop.tsv")).unwrap();
    shell.assert_fails("convert toy.psm loop.tsv", "too many levels of symbolic links");
    symlink("senses.txt", shell.path("vectors.txt")).unwrap();
    shell.assert_fails(
        "senses king -m toy.psm -o senses.txt --vectors vectors.txt",
        "needs a separate file",
    );
}

#[test]
fn output_rejects_the_extension_of_another_format() {
    let shell = Shell::with_toy();
    for (command, output) in [
        ("senses king -m toy.psm -o", "x.svg"),
        ("senses king -m toy.psm -o", "x.pdf"),
        ("senses king -m toy.psm -o", "x.CSV.gz"),
        ("senses king -m toy.psm --vectors", "x.npz"),
        ("tag king toy.txt -m toy.psm -o", "x.csv"),
        ("tag king toy.txt -m toy.psm --json -o", "x.tsv"),
        ("tag --all toy.txt -m toy.psm -o", "x.jsonl"),
        ("factor toy.tsv --rank 1 -o", "x.csv"),
    ] {
        shell.assert_fails(&format!("{command} {output}"), "this output cannot be written as");
        assert!(!shell.path(output).exists());
    }
    shell.run("senses king -m toy.psm -o senses.out");
    assert_eq!(shell.read("senses.out"), shell.run("senses king -m toy.psm").as_bytes());
}

#[test]
fn tag_selects_the_format_by_extension() {
    let shell = count_two_sense_corpus("bank", "");
    shell.write("lines.txt", "=1+1 bank\tb1 b2\n");
    for (output, expected) in
        [("x.txt", "2\t=1+1 bank\tb1 b2\n"), ("x.tsv", "2\t'=1+1 bank b1 b2\n")]
    {
        shell.run(&format!("tag bank lines.txt -m m.psm -o {output}"));
        assert_eq!(shell.read_text(output), expected);
    }
    shell.run("tag bank lines.txt -m m.psm -o x.jsonl");
    let record: serde_json::Value = serde_json::from_slice(&shell.read("x.jsonl")).unwrap();
    assert!(record["sense"] == 2 && record["line"] == "=1+1 bank\tb1 b2", "{record}");
}

#[test]
fn tag_rejects_structured_text_and_skips_words_without_context() {
    let shell = count_two_sense_corpus("bank", "");
    let trees = include_str!("../cases/conllu/plain.conllu");
    shell.write("x.conllu", trees);
    shell.assert_fails("tag bank x.conllu -m m.psm", "but the input is CoNLL-U");
    for (input, message) in [(trees, "CoNLL-U"), ("{\"text\": \"bank a1\"}\n", "JSON Lines")] {
        let [output, errors] = shell.run_with_input(2, "tag bank -m m.psm", input);
        assert!(output.is_empty() && errors.contains(message), "{errors}");
    }
    let [tagged, _] =
        shell.run_with_input(0, "tag --all -m m.psm", "bank\nbank#2 a1 a2\nbank a1 a2\n");
    assert_eq!(tagged, "bank\nbank#2 a1 a2\nbank#1 a1 a2\n");
}

#[test]
fn among_distinguishes_words_from_paths() {
    let shell = Shell::with_toy();
    let expected = shell.run("neighbours king -m toy.psm --among queen");
    std::fs::create_dir(shell.path("queen")).unwrap();
    assert_eq!(shell.run("neighbours king -m toy.psm --among queen"), expected);

    shell.write("man", "queen\n");
    shell.assert_fails("neighbours king -m toy.psm --among man", "both a word list and a file");
    assert_eq!(shell.run("neighbours king -m toy.psm --among ./man"), expected);
    assert!(shell.run("neighbours king -m toy.psm --among man,").ends_with(" man\n"));
}

#[test]
fn vectors_rejects_words_that_serialize_identically() {
    let shell = Shell::new();
    shell.write("in.glove", "otter 1 0\ngrey heron 0 1\ngrey_heron 1 1\n");
    shell.assert_fails("vectors in.glove -o out.vec", "collides with another word");
}
