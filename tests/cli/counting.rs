//! `count` on every kind of corpus, and `merge`.

use serde_json::json;

use crate::shell::Shell;

const TREES: &str = "\
# newdoc id = pond
1\tOtters\totter\tNOUN\t_\t_\t2\tnsubj\t_\t_
2\tlive\tlive\tVERB\t_\t_\t0\troot\t_\t_
3\tin\tin\tADP\t_\t_\t4\tcase\t_\t_
4\tNew York\tNew York\tPROPN\t_\t_\t2\tobl\t_\t_
5\t.\t.\tPUNCT\t_\t_\t2\tpunct\t_\t_

1\tEels\teel\tNOUN\t_\t_\t2\tnsubj\t_\t_
2\tswim\tswim\tVERB\t_\t_\t0\troot\t_\t_

# newdoc
1\tEels\teel\tNOUN\t_\t_\t2\tnsubj\t_\t_
2\tlive\tlive\tVERB\t_\t_\t0\troot\t_\t_
";

/// Runs `count`, and returns the sorted entries of the model as `row|column|value`.
#[track_caller]
pub fn count_entries(shell: &Shell, arguments: &str) -> Vec<String> {
    shell.run(&format!("count {arguments} -o out.psm"));
    let table = shell.run("convert out.psm -");
    let mut entries: Vec<_> = table.lines().skip(1).map(|line| line.replace('\t', "|")).collect();
    entries.sort();
    entries
}

#[test]
fn count_is_identical_for_every_corpus_format() {
    let shell = Shell::with_toy();
    let expected = count_entries(&shell, "toy.txt");
    let text = shell.read_text("toy.txt");
    let lines: Vec<_> = text.lines().collect();

    let records = lines
        .chunks(5)
        .map(|lines| format!("{}\n", json!({"id": [1], "body": lines.join("\r\n")})));
    shell.write("wiki_00", records.collect::<String>() + "\n{\"body\": null}");
    assert_eq!(count_entries(&shell, "wiki_00 --field body"), expected);

    let word = |(id, word): (u32, &str)| {
        format!("{id}\t{}\t{word}\t_\t_\t_\t_\t_\t_\t_\n", word.to_uppercase())
    };
    let sentences =
        lines.iter().map(|line| (1..).zip(line.split(' ')).map(word).collect::<String>() + "\n");
    shell.write("trees", sentences.collect::<String>());
    assert_eq!(count_entries(&shell, "trees"), expected);
    assert_eq!(count_entries(&shell, "trees --lemmas --tokens whitespace"), expected);

    shell.write("wrapped.txt", lines.join("\n\n").replace(' ', "\n"));
    assert_eq!(count_entries(&shell, "wrapped.txt --stop-at paragraph"), expected);
    shell.write("prose.txt", lines.join("? ").replace(" eat ", "\neat "));
    assert_eq!(count_entries(&shell, "prose.txt --stop-at sentence"), expected);

    std::fs::create_dir_all(shell.path("books/more")).unwrap();
    shell.write("books/one.txt", lines[..9].join("\n"));
    shell.write("books/more/two", zstd::encode_all(lines[9..].join("\n").as_bytes(), 0).unwrap());
    shell.write("books/empty.txt", "");
    shell.write("books/.DS_Store", [0, 1]);
    shell.write("books/old.psm", shell.read("toy.psm"));
    assert_eq!(count_entries(&shell, "books"), expected);
}

#[test]
fn count_segments_japanese_on_one_long_line() {
    let shell = Shell::new();
    shell.write("cats.txt", "猫が魚を見る。".repeat(40_000));
    assert!(count_entries(&shell, "cats.txt --window 1").contains(&"猫|見る|39999".to_owned()));
    let by_sentence = count_entries(&shell, "cats.txt --window 0,line --stop-at sentence");
    assert!(by_sentence.len() == 10 && by_sentence.contains(&"猫|見る|40000".to_owned()));
    shell.assert_fails(
        "count cats.txt --window line -o out.psm",
        "cats.txt: more than 100000 consecutive tokens have no boundary",
    );
}

#[test]
fn count_applies_side_and_decay() {
    let shell = Shell::new();
    shell.write("abc.txt", "a b c");
    assert_eq!(
        count_entries(&shell, "abc.txt --side left --decay harmonic"),
        ["b|a|1", "c|a|0.5", "c|b|1"]
    );
    assert_eq!(
        count_entries(&shell, "abc.txt --window 0,4 --decay linear"),
        ["a|b|1", "a|c|0.75", "b|c|1"]
    );
}

#[test]
fn count_supports_document_and_dependency_contexts() {
    let shell = Shell::new();
    shell.write("a.txt", "otter\n\notter eel otter\n");
    shell.write("b.txt", "eel");
    shell.write("pond.conllu", TREES);
    assert_eq!(
        count_entries(&shell, "a.txt b.txt --contexts documents"),
        ["eel|3|1", "eel|4|1", "otter|1|1", "otter|3|2"]
    );
    assert_eq!(
        count_entries(&shell, "a.txt b.txt --contexts documents --stop-at document"),
        ["eel|a.txt|1", "eel|b.txt|1", "otter|a.txt|3"]
    );
    let tfidf = format!("row\tcolumn\tvalue\notter\ta.txt\t{}\n", 3.0 * 2f64.ln());
    assert_eq!(shell.run("convert out.psm - --weight tfidf"), tfidf);
    assert_eq!(
        count_entries(&shell, "pond.conllu --contexts documents --stop-at document --vocab 1"),
        ["eels|1|1", "eels|2|1"]
    );

    let expected = [
        "eel|live/nsubj-of|1",
        "eel|swim/nsubj-of|1",
        "live|eel/nsubj|1",
        "live|new york/obl:in|1",
        "live|otter/nsubj|1",
        "new york|live/obl:in-of|1",
        "otter|live/nsubj-of|1",
        "swim|eel/nsubj|1",
    ];
    assert_eq!(count_entries(&shell, "pond.conllu --lemmas --contexts dependencies"), expected);
    shell.write("copy.psm", shell.read("out.psm"));
    shell.run("merge out.psm copy.psm -o twice.psm");
    assert_eq!(
        shell.run("convert twice.psm -"),
        shell.run("convert out.psm -").replace("\t1\n", "\t2\n")
    );
}

#[test]
fn convert_gives_the_triples_of_the_tree_cases() {
    let shell = Shell::new();
    let directory = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases/trees");
    for (name, expected) in [
        ("german_separable.conllu", Some("otter\tangreifen\taal\t2")),
        ("german_tiger.conllu", Some("otter\tfressen\taal\t1")),
        ("sud.conllu", Some("otter\teat\teel\t1")),
        ("penn_tags.conll", Some("otter\teat\teel\t1")),
        ("corenlp_seven_columns.conll", Some("otter\teat\teel\t1")),
        ("korean_bound_noun.conllu", None),
        ("passive_with_object.conllu", None),
    ] {
        shell.write(name, std::fs::read(directory.join(name)).unwrap());
        let command = format!("convert {name} -");
        match expected {
            Some(row) => {
                assert_eq!(shell.run(&command), format!("subject\tverb\tobject\tweight\n{row}\n"));
            }
            None => shell.assert_fails(&command, "gives no triple"),
        }
    }
}

#[test]
fn tensor_commands_read_conllu() {
    let shell = Shell::new();
    shell.write("bad.conllu", include_str!("../cases/conllu/bad_head.conllu"));
    shell.assert_fails("tensor bad.conllu --top 5", "bad.conllu, line 5: ");
    assert!(
        shell.run("tensor bad.conllu --top 5 --skip-bad").ends_with("\nheron\tstalk\tnewt\t1\n")
    );
    let [triples, _] =
        shell.run_with_input(0, "tensor - --prepositions --keep-case --top 5", TREES);
    assert!(triples.ends_with("\notter\tlive_in\tNew York\t1\n"), "{triples}");

    shell.write("plain", include_str!("../cases/conllu/conj_objects.conllu"));
    shell.run("convert plain pond.tns");
    assert_eq!(shell.run("convert pond.tns -"), shell.run("convert plain -"));
    assert_eq!(
        shell.run("triconcepts plain --min-size 1,1,1"),
        "{otter, mink} × {eat} × {eel, frog}\n"
    );
}

#[test]
fn tensor_sums_shards_and_rejects_mismatched_modes() {
    let shell = Shell::with_toy();
    std::fs::create_dir(shell.path("shards")).unwrap();
    for name in ["a.pst", "b.tns", "c.tsv"] {
        shell.run(&format!("convert toy.tsv shards/{name}"));
    }
    assert!(shell.run("tensor shards --top 1").ends_with("\nking\twear\ttie\t3\n"));

    shell.run("tensor toy.tsv --keep object,verb,subject -o permuted.pst");
    shell.run("tensor toy.tsv --keep verb,object -o pairs.pst");
    shell.run("convert pairs.pst pairs.tsv");
    shell.write("pond.conllu", TREES);
    for (command, message) in [
        ("tensor permuted.pst toy.tsv --top 1", "toy.tsv: expected the modes object, verb"),
        ("tensor permuted.pst pond.conllu --top 1", "pond.conllu: expected the modes"),
        ("tensor pairs.tsv --top 1", "it names only some of the columns"),
        ("convert permuted.pst shards/b.tns.gz", "would replace the label files of shards/b.tns"),
        ("factor toy.tsv --rank 1 -o toy.psm", "reserved for stored files"),
    ] {
        shell.assert_fails(command, message);
    }
}

#[test]
fn convert_preserves_whitespace_in_labels() {
    let shell = Shell::new();
    shell.write("padded.txt", "a\u{a0} \u{a0} a '\u{a0}' \u{a0}=x");
    shell.run("count padded.txt --tokens whitespace -o padded.psm");
    shell.run("convert padded.psm padded.csv");
    shell.run("convert padded.csv back.psm");
    let words = |model| {
        let rows = shell.run_json(&format!("words -m {model}"));
        std::collections::BTreeSet::from_iter(rows.iter().map(|word| word["word"].to_string()))
    };
    assert!(words("back.psm") == words("padded.psm") && words("back.psm").len() == 5);
}

#[test]
fn count_reads_each_word_list_format() {
    let shell = Shell::new();
    shell.write("text.txt", "otter 1984 a,b the the eel");
    let words = |options: &str| {
        shell.run(&format!("count text.txt --tokens whitespace {options} -o out.psm"));
        let rows = shell.run_json("words --model out.psm");
        rows.iter().map(|word| word["word"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    for list in [
        "otter\n1984\na,b",
        "\u{feff}# Kept\r\notter \r\n\r\n1984\r\na,b\r\n",
        "\"otter\"\n\"1984\"\n\"a,b\"\n",
        "otter 12\n1984 3\na,b 1\n",
        "   12  otter\n    3  1984\n    1  a,b\n",
        "Word;Count\notter;12\n1984;3\na,b;1\n",
        "otter\t12\n1984\tNA\na,b\t1\n",
        "otter\t12\n1984\t\na,b\t1\n",
        "\tword\n0\totter\n1\t1984\n2\ta,b\n",
        "rank\tword\n1\totter\n2\t1984\n3\ta,b\n",
    ] {
        shell.write("list", list);
        assert_eq!(words("--vocab-file list"), "otter 1984 a,b", "{list:?}");
        assert_eq!(words("--stop-words list"), "the eel", "{list:?}");
    }
    shell.write("pairs.csv", "word1,word2,score\notter,eel,7.5\notter,mink,9\n");
    assert_eq!(words("--vocab 1 --include pairs.csv"), "the eel otter");
    shell.write("pairs.csv", "word,associate,count\notter,eel,7\n");
    assert_eq!(words("--vocab 1 --include pairs.csv"), "the eel otter");
    shell.write("list", "otter, a,b\n1984\nmink\n");
    assert_eq!(words("--stop-words list"), "the eel");
    assert_eq!(words("--min-word-count 2"), "the");
}

#[test]
fn merge_is_exact_or_rejects_the_shard() {
    let shell = Shell::with_toy();
    let text = shell.read("toy.txt");
    let (first, second) = text.split_at(text.iter().position(|&byte| byte == b'\n').unwrap());
    shell.write("first.txt", first);
    shell.write("second.txt", second);
    shell.write("list.txt", "king\nwear\ntie\ndress\n");
    for options in ["--window 5", "--vocab-file list.txt", "--vocab-file toy.psm --decay harmonic"]
    {
        for name in ["toy", "first", "second"] {
            shell.run(&format!("count {name}.txt {options} -o {name}.shard"));
        }
        shell.run("merge first.shard second.shard -o sum.psm");
        assert_eq!(shell.run("convert sum.psm -"), shell.run("convert toy.shard -"));
    }
    for (options, message) in [
        ("--vocab 5", "odd.psm: the vocabulary lacks"),
        ("--window 2", "odd.psm: the option window is 2, but toy.psm has 5"),
        ("--min-count 2", "odd.psm: the entries below 2 were pruned"),
    ] {
        shell.run(&format!("count toy.txt {options} -o odd.psm"));
        shell.assert_fails("merge toy.psm odd.psm -o sum.psm", message);
    }
}

#[test]
fn merge_rejects_a_repeated_shard_and_a_minimum_word_count() {
    let shell = Shell::new();
    // The word "eel" is rare in each shard, and frequent enough in their sum.
    shell.write("a.txt", "otter river otter river eel");
    shell.write("b.txt", "river otter river otter eel");
    for name in ["a", "b"] {
        shell.run(&format!("count {name}.txt -o {name}.psm"));
        shell.run(&format!("count {name}.txt --min-word-count 2 -o {name}_cut.psm"));
    }
    shell.assert_fails("merge a_cut.psm b_cut.psm -o sum.psm", "counted with --min-word-count 2");
    std::fs::hard_link(shell.path("a.psm"), shell.path("link.psm")).unwrap();
    for repeated in ["a.psm", "./a.psm", "link.psm"] {
        shell.assert_fails(
            &format!("merge a.psm b.psm {repeated} -o sum.psm"),
            "same shard as a.psm",
        );
    }

    shell.run("count a.txt -o copy.psm");
    let [_, errors] = shell.run_with_input(0, "merge a.psm copy.psm -o sum.psm", "");
    assert!(errors.contains("warning: copy.psm is a copy of a.psm"), "{errors}");
    let [_, errors] = shell.run_with_input(0, "count a.txt ./a.txt -o sum.psm", "");
    assert!(errors.contains("are the same file"), "{errors}");

    // With a fixed vocabulary, the sum is exact for that vocabulary.
    shell.run("count b.txt --vocab-file a_cut.psm -o b_fixed.psm");
    shell.run("merge a_cut.psm b_fixed.psm -o sum.psm");
    shell.run("count a.txt b.txt --vocab-file a_cut.psm -o whole.psm");
    assert_eq!(shell.run("convert sum.psm -"), shell.run("convert whole.psm -"));
}

#[test]
fn count_reports_or_skips_malformed_records() {
    let shell = Shell::with_toy();
    shell.write(
        "bad.jsonl",
        "{\"text\": \"a b\"}\n\n{\"title\": \"c\"}\n{\"text\": 3}\n{\"text\"\n",
    );
    shell.write("bad.conllu", TREES.replacen("\t2\tnsubj", "\t9\tnsubj", 1));
    for (arguments, message) in [
        ("bad.jsonl", "bad.jsonl, line 3: there is no field \"text\"; choose one of [\"title\"]"),
        ("bad.conllu", "bad.conllu, line 2: the head is 9"),
        ("toy.txt --lemmas", "toy.txt: lemmas require CoNLL-U"),
        ("toy.txt --window line --decay linear", "--window must be at most 1000 tokens"),
        ("toy.txt --contexts documents --window 3", "--contexts must be words if --window"),
        ("toy.txt --memory 100", "must be at least 64M"),
        ("toy.txt --temp-dir missing", "missing: no such directory"),
    ] {
        shell.assert_fails(&format!("count {arguments} -o out.psm"), message);
    }
    let [_, warnings] =
        shell.run_with_input(0, "count bad.jsonl bad.conllu --skip-bad -o out.psm", "");
    assert!(
        warnings.contains("bad.jsonl, line 5") && warnings.contains("skipped: 4"),
        "{warnings}"
    );
    assert_eq!(shell.run_json("info out.psm")[0]["total"], 6);
}

/// A file size limit simulates a full disk if SIGXFSZ is ignored, and otherwise kills the process.
#[cfg(unix)]
#[test]
fn count_preserves_the_old_model_on_write_failure_or_kill() {
    let shell = Shell::with_toy();
    shell.write("long.txt", (0..20_000).map(|number| format!("w{number} ")).collect::<String>());
    let count_files = || std::fs::read_dir(shell.directory()).unwrap().count();
    let before = (shell.read("toy.psm"), count_files());
    for (trap, code) in [("trap '' XFSZ;", Some(2)), ("", None)] {
        let script =
            format!("{trap} ulimit -c 0; ulimit -f 64; exec \"$0\" count long.txt -o toy.psm");
        let mut command = std::process::Command::new("sh");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_polysem")]).current_dir(shell.directory());
        assert_eq!(command.output().unwrap().status.code(), code);
        assert!(shell.read("toy.psm") == before.0);
        assert!(count_files() == before.1 || !cfg!(target_os = "linux"));
    }
}

#[test]
fn count_numbers_documents_unless_each_file_has_one() {
    let shell = Shell::new();
    std::fs::create_dir(shell.path("texts")).unwrap();
    shell.write("texts/a.jsonl", "");
    shell.write("texts/b.jsonl", "{\"text\": \"otter\"}\n{\"text\": \"heron\"}\n");
    shell.run("count texts --contexts documents --stop-at document -o m.psm");
    assert_eq!(shell.run("convert m.psm -"), "row\tcolumn\tvalue\nheron\t2\t1\notter\t1\t1\n");
}
