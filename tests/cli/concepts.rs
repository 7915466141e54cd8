//! `concepts`.

use std::io::Read;
use std::process::{Command, Stdio};

use serde_json::json;

use crate::shell::Shell;

#[test]
fn concepts_reads_fimi_variants() {
    let shell = Shell::new();
    let list_concepts = |name: &str| {
        let path = format!("{}/tests/cases/fimi/{name}.dat", env!("CARGO_MANIFEST_DIR"));
        shell.write("case.dat", std::fs::read(path).unwrap());
        let mut lines: Vec<_> = shell.run("concepts case.dat").lines().map(str::to_owned).collect();
        lines.sort();
        lines
    };
    let pond = [
        "{1, 2, 3} × {}",
        "{1, 3} × {0}",
        "{2, 3} × {2}",
        "{2} × {1, 2}",
        "{3} × {0, 2}",
        "{} × {0, 1, 2}",
    ];
    for name in ["plain", "trailing_space", "repeated_unsorted"] {
        assert_eq!(list_concepts(name), pond);
    }
    assert_eq!(list_concepts("empty_line"), ["{1, 2, 3} × {}", "{1, 3} × {0}", "{1} × {0, 1}"]);
    assert_eq!(list_concepts("sparse_ids")[5], "{} × {7, 90, 50000}");
    assert_eq!(shell.run_with_input(0, "concepts - --count", "0\r\n1 2\r\n0 2")[0], "6\n");
}

#[test]
fn part_outputs_partition_the_full_output() {
    let shell = Shell::with_toy();
    let concatenate_parts = |command: &str| {
        let parts = [1, 2, 3].map(|number| shell.run(&format!("{command} --part {number}/3")));
        assert!(parts.iter().all(|part| !part.is_empty()));
        parts.concat()
    };
    let sort_lines = |text: String| {
        let mut lines = Vec::from_iter(text.lines().map(str::to_owned));
        lines.sort();
        lines
    };
    assert_eq!(
        sort_lines(concatenate_parts("concepts toy.psm")),
        sort_lines(shell.run("concepts toy.psm"))
    );
    let senses = "senses --all --json -m toy.psm";
    assert_eq!(concatenate_parts(senses), shell.run(senses));
    shell.assert_fails("concepts toy.psm --part 0/3", "must be from 1 to 3, got 0");
    shell.assert_fails("concepts toy.psm --part 1/3 --top 2", "cannot be used with");
}

#[test]
fn concepts_reweights_a_model() {
    let shell = Shell::with_toy();
    for (options, count) in [
        ("--count", 74),
        ("--count --min-extent 1 --min-intent 1", 72),
        ("--count --weight pmi --threshold 0.693", 60),
        ("--count --weight count --threshold 2", 8),
        ("--count --min-count 2", 8),
    ] {
        assert_eq!(shell.run(&format!("concepts toy.psm {options}")), format!("{count}\n"));
    }
}

#[test]
fn concepts_filters_by_object_and_attribute() {
    let shell = Shell::with_toy();
    let concepts = shell.run_json(
        "concepts toy.psm --object King --object queen --attribute alone --attribute palace",
    );
    let expected =
        json!({"extent": ["king", "queen"], "intent": ["eat", "live", "wear", "alone", "palace"]});
    assert_eq!(concepts, [expected]);
    shell.assert_fails(
        "concepts toy.psm --object kimg",
        r#"unknown object "kimg"; did you mean "king""#,
    );
}

#[test]
fn concepts_writes_each_notation_with_and_without_extents() {
    let shell = Shell::new();
    shell.write("pond.csv", "otter,swims,1\nnewt,swims,1\nnewt,lays eggs and has a long name,1\n");
    for (options, expected) in [
        ("--to text", "{otter, newt} × {swims}\n{newt} × {swims, lays eggs and has a long name}\n"),
        ("--to fimi", "0 (2)\n 1 2\n0 1 (1)\n 2\n"),
        ("--to fimi --no-extents", "0 (2)\n0 1 (1)\n"),
        ("--no-extents --limit 1", "2 × {swims}\n"),
        ("--no-extents --limit 1 --json", "{\"support\":2,\"intent\":[\"swims\"]}\n"),
    ] {
        assert_eq!(shell.run(&format!("concepts pond.csv {options}")), expected);
    }
}

#[test]
fn concepts_applies_top_and_size_limits() {
    let shell = Shell::with_toy();
    let run = |options: &str| shell.run(&format!("concepts toy.psm {options}"));
    let largest =
        "3 × {king, kings, man, men, queen, queens, woman, women}\n8 × {eat, live, wear}\n";
    assert_eq!(run("--top 2 --no-extents"), largest);
    assert_eq!(run("--top 1 --by extent --no-extents"), "17 × {}\n");
    for (options, count) in [
        ("--top 5", 5),
        ("--limit 99", 74),
        ("--min-area 24", 2),
        ("--max-extent 0", 1),
        ("--max-intent 0", 1),
    ] {
        assert_eq!(run(&format!("{options} --count")), format!("{count}\n"));
        assert_eq!(run(options).lines().count(), count);
    }
}

#[test]
fn concepts_escapes_special_characters_in_labels() {
    let shell = Shell::new();
    shell.write("cells.tsv", "a, b\t\"\\\t1\n");
    assert_eq!(
        shell.run_json("concepts cells.tsv"),
        [json!({"extent": ["a, b"], "intent": ["\"\\"]})]
    );
    assert_eq!(shell.run("concepts cells.tsv"), "{\"a, b\"} × {\"\\\"\\\\\"}\n");
}

/// Returns a FIMI context with 2^`size` concepts: each object lacks exactly one attribute.
pub fn generate_contranominal_scale(size: usize) -> String {
    let mut text = String::new();
    for object in 0..size {
        for attribute in (0..size).filter(|&attribute| attribute != object) {
            text += &format!("{attribute} ");
        }
        text.push('\n');
    }
    text
}

#[cfg(unix)]
#[test]
fn concepts_limits_terminal_output_and_shows_progress() {
    let shell = Shell::new();
    shell.write("huge.dat", generate_contranominal_scale(80));
    let start = |options: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_polysem"));
        command.env("TERM", "xterm").arg("concepts").arg(shell.path("huge.dat")).args(options);
        rexpect::session::spawn_command(command, Some(60_000)).unwrap()
    };
    let error_output = start(&[]).exp_eof().unwrap();
    assert!(
        error_output.contains("too many for a terminal")
            && error_output.contains("--top")
            && !error_output.contains('}')
    );
    assert_eq!(start(&["--limit", "3"]).exp_eof().unwrap().matches('{').count(), 6);

    let mut counting = start(&["--count"]);
    counting.exp_string(" so far").unwrap();
    counting.send_control('c').unwrap();
    counting.exp_eof().unwrap();
}

#[test]
fn concepts_exits_silently_on_a_closed_pipe() {
    let shell = Shell::new();
    shell.write("huge.dat", generate_contranominal_scale(80));
    // `--count` writes nothing until the end, so it must poll for the closed pipe.
    for (option, bytes) in
        [("--json", 1000), ("--count", 0)].into_iter().take(1 + usize::from(cfg!(unix)))
    {
        let mut command = Command::new(env!("CARGO_BIN_EXE_polysem"));
        command.args(["concepts", option]).arg(shell.path("huge.dat"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut vec![0; bytes]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
}
