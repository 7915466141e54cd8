//! Tensors' files, slices, decompositions and triconcepts.

use serde_json::json;

use crate::shell::Shell;

#[test]
fn toy_tensor_has_known_ranks_and_triconcepts() {
    let shell = Shell::with_toy();
    assert_eq!(
        shell.run_json("factor toy.tsv --rank 8 --method tucker")[0]["rank"],
        json!([4, 3, 6])
    );
    let explained =
        |rank| shell.run_json(&format!("factor toy.tsv --rank {rank}"))[0]["explained"].as_f64();
    assert!(explained(6) > Some(0.9999) && explained(5) < Some(0.99));
    assert_eq!(shell.run("triconcepts toy.tsv --count"), "9\n");
    let blocks = shell.run_json("triconcepts toy.tsv --min-size 1,1,1");
    assert_eq!(blocks.len(), 6);
    assert!(blocks.iter().all(|block| block["subject"].as_array().unwrap().len() == 4));
    shell.assert_fails("factor toy.tsv --rank 0", "--rank must be from 1 to 2048, got 0");
    shell.assert_fails("triconcepts toy.tsv --min-size 2,2", "three numbers");
}

#[test]
fn tensor_sums_shards_of_any_format_by_label() {
    let shell = Shell::with_toy();
    shell.run("tensor toy.tsv -o toy.pst");
    shell.run("tensor toy.pst -o toy.tns.gz");
    assert_eq!(
        shell.run("tensor toy.tsv toy.pst toy.tns.gz --slice verb=wear --keep object --top 5"),
        "object\tweight\ntie\t12\ndress\t12\n"
    );
    let pmi = shell.run("tensor toy.pst --weight ppmi --top 1");
    let pmi: f64 = pmi.split_whitespace().last().unwrap().parse().unwrap();
    assert!((pmi - 6f64.ln()).abs() < 1e-9);
}

#[test]
fn tensor_reads_frostt_with_a_header_and_large_dimensions() {
    let shell = Shell::with_toy();
    shell.write(
        "a.tns",
        "# sizes\n4 2\n2 9000000000 9000000000 5\n1 7 1 1 2.5\n2 1 9000000000 3 1\n",
    );
    shell.run("tensor a.tns -o a.pst");
    assert_eq!(shell.run_json("info a.pst")[0]["shape"], json!([2, 9e9 as u64, 9e9 as u64, 5]));
    shell.run("unfold a.pst --mode 1 -o a.psm");
    shell.run("tensor a.pst -o b.tns");
    assert_eq!(shell.read("b.tns"), b"1 7 1 1 2.5\n2 1 9000000000 3 1.0\n");
    shell.write("bad.tns", "1 1 1 1\n1 0 1 1\n");
    shell.assert_fails("tensor bad.tns --top 1", "bad.tns, line 2: the index \"0\"");
    shell.assert_fails(
        "tensor toy.tsv a.tns --top 1",
        "a.tns: dimension mismatch in `modes`: expected 3, got 4",
    );
}

#[test]
fn tensor_requires_columns_for_a_leading_count() {
    let shell = Shell::new();
    for object in ["eel", "1984"] {
        shell.write("bare.tsv", format!("3\teat\totter\t{object}\n"));
        shell.assert_fails("tensor bare.tsv --top 1", "the first column looks like counts");
        let table = shell.run("tensor bare.tsv --columns count,verb,subject,object --top 1");
        assert!(table.ends_with(&format!("otter\teat\t{object}\t3\n")), "{table}");
    }
}

#[test]
fn slice_does_not_fall_back_to_a_case_variant() {
    let shell = Shell::new();
    shell.write("names.tsv", "Bush\tsign\tlaw\t1\nbush\thide\tnest\t5\n");
    let slice = |options: &str| format!("tensor names.tsv --top 1 {options}");
    assert!(shell.run(&slice("--slice subject=BUSH")).ends_with("\nhide\tnest\t5\n"));
    for options in ["--min-count 2", "--slice verb=hide"] {
        let command = slice(&format!("{options} --slice subject=Bush"));
        shell.assert_fails(&command, "no entry with the subject \"Bush\" remains after filtering");
    }
}

#[test]
fn output_cannot_overwrite_a_file_in_an_input_directory() {
    let shell = Shell::with_toy();
    std::fs::create_dir(shell.path("shards")).unwrap();
    shell.run("convert toy.tsv shards/a.pst");
    shell.run("convert toy.tsv shards/b.tsv");
    shell.assert_fails("tensor shards -o shards/a.pst", "would replace an input");
    shell.assert_fails("factor shards --rank 1 -o shards/b.tsv", "would replace an input");
}
