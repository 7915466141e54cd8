//! The occurrence index, which stores the corpus text next to a model.

use polysem::Model;

use crate::senses::count_two_sense_corpus;
use crate::shell::Shell;

const MISSING_INDEX: &str = "senses come from counts alone";

#[test]
fn model_is_independent_of_line_order() {
    let shell = count_two_sense_corpus("bank", "");
    let text = shell.read_text("text.txt");
    let mut lines = Vec::from_iter(text.lines());
    fastrand::Rng::with_seed(1).shuffle(&mut lines);
    shell.write("text.txt", lines.join("\n"));
    shell.run("count text.txt -o shuffled.psm");
    assert!(shell.read("shuffled.psm") == shell.read("m.psm"));
    assert!(shell.read("shuffled.psi") != shell.read("m.psi"));
}

#[test]
fn index_stores_verbatim_lines_with_sources() {
    let shell = Shell::new();
    std::fs::create_dir(shell.path("notes")).unwrap();
    shell.write(
        "notes/ward.txt",
        "Admitted on Monday.\r\n\r\nMr. Otter (54) reports chest PAIN!\r\n",
    );
    // The outputs are in the directory that is read, and are not counted the second time.
    for _ in 0..2 {
        shell.run("count notes -o notes/m.psm");
    }
    let model = Model::open(shell.path("notes/m.psm")).unwrap();
    let index = model.occurrence_index().unwrap().unwrap();
    let positions = index.tokens().unwrap().find_positions(model.lookup_word("pain").unwrap());
    let occurrence = index.locate(positions[0]).unwrap().unwrap();
    assert_eq!((positions.len(), &*occurrence.source, occurrence.line), (1, "notes/ward.txt", 3));
    assert_eq!(occurrence.text, "Mr. Otter (54) reports chest PAIN!");
    assert_eq!(&occurrence.text[occurrence.span], " PAIN");
    assert_eq!(shell.run_json("info notes/m.psi")[0]["kind"], "occurrence index");
}

#[cfg(unix)]
#[test]
fn index_is_readable_only_by_its_owner() {
    use std::os::unix::fs::PermissionsExt;
    let shell = Shell::with_toy();
    std::fs::set_permissions(shell.path("toy.psi"), PermissionsExt::from_mode(0o644)).unwrap();
    for (command, index) in [
        ("count toy.txt -o toy.psm", "toy.psi"),
        ("count toy.txt -o packed.psm.zst", "packed.psi.zst"),
        ("merge toy.psm -o sum.model", "sum.model.psi"),
        ("convert packed.psm.zst copy.psm", "copy.psi"),
    ] {
        shell.run(command);
        assert_eq!(
            shell.path(index).metadata().unwrap().permissions().mode() & 0o777,
            0o600,
            "{index}"
        );
    }
}

#[test]
fn missing_index_is_reported_once() {
    let shell = count_two_sense_corpus("bank", "");
    shell.run("count text.txt --keep-text 0 -o counts.psm");
    assert!(!shell.path("counts.psi").exists());
    let [from_counts, errors] = shell.run_with_input(0, "senses bank -m counts.psm", "");
    assert_eq!(errors, "");
    assert_ne!(shell.run("senses bank -m m.psm"), from_counts);

    shell.write("moved.psm", shell.read("m.psm"));
    shell.run("count text.txt --window 2 -o other.psm");
    shell.write("other.psm", shell.read("m.psm"));
    for (model, reason) in
        [("moved", "moved.psi is missing"), ("other", "other.psi belongs to another model")]
    {
        let [senses, errors] = shell.run_with_input(0, &format!("senses bank -m {model}.psm"), "");
        assert_eq!(senses, from_counts);
        assert!(errors.lines().count() == 1 && errors.contains(reason), "{errors}");
    }
    for (command, line_count) in [
        ("tag bank text.txt", 1),
        ("similarity bank a1", 1),
        ("similarity bank a1 --basis senses", 1),
        ("neighbours a1 --within bank#1", 1),
        ("neighbours a1", 0),
    ] {
        let [_, errors] = shell.run_with_input(0, &format!("{command} -m moved.psm"), "");
        assert_eq!(errors.matches(MISSING_INDEX).count(), line_count, "{command}: {errors}");
    }
    let [_, errors] = shell.run_with_input(0, "merge moved.psm -o sum.psm", "");
    assert!(errors.contains("the sum has no occurrence index"), "{errors}");
}

#[test]
fn corrupt_index_fails_only_queries_that_read_it() {
    let shell = count_two_sense_corpus("bank", "");
    shell.write("m.psi", &shell.read("m.psi")[..5000]);
    shell.assert_fails("senses bank -m m.psm", "m.psi: the file is corrupt");
    shell.assert_fails("info m.psm", "m.psi: the file is corrupt");
    shell.run("neighbours bank -m m.psm");
}

#[test]
fn index_overwrites_only_an_index_and_is_removed_with_its_model() {
    let shell = Shell::with_toy();
    shell.write("notes.psi", "original");
    shell.assert_fails(
        "count toy.txt -o notes.psm",
        "notes.psi: the model's occurrence index would replace",
    );
    shell.assert_fails(
        "convert toy.psm notes.psm",
        "notes.psi: the model's occurrence index would replace",
    );
    shell.run("count toy.txt --keep-text 0 -o notes.psm");
    assert_eq!(shell.read("notes.psi"), b"original");

    // Overwriting a model with a copy that has no index keeps the original's index.
    shell.write("copy.psm", shell.read("toy.psm"));
    shell.run("convert copy.psm toy.psm");
    assert!(shell.path("toy.psi").exists());
    shell.run("count toy.txt --keep-text 0 -o toy.psm");
    assert!(!shell.path("toy.psi").exists());
}
