//! The file formats of formal contexts, scaling and reshaping.

use serde_json::json;

use crate::shell::Shell;

pub const POND: &str = "B\n\n3\n3\n\notter\nheron\nnewt\nswims\nflies\nlays eggs\nX..\n.XX\nX.X\n";

/// Copies one file of `tests/cases` to a new directory, and returns its name there.
fn copy_case(path: &str) -> (Shell, String) {
    let shell = Shell::new();
    let name = path.replace('/', ".");
    shell.write(
        &name,
        std::fs::read(format!("{}/tests/cases/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap(),
    );
    (shell, name)
}

#[test]
fn convert_reads_every_context_format_variant() {
    let cxt = "plain named comment_line5 no_name_line no_blank_line5 extra_blank_lines lower_x crlf bom no_final_newline";
    let csv = "x_blank one_zero true_false semicolon_bom_crlf r_no_corner";
    for (kind, names) in [("cxt", cxt), ("csv", csv)] {
        for name in names.split(' ') {
            let (shell, file) = copy_case(&format!("{kind}/{name}.{kind}"));
            assert_eq!(
                shell.run_with_input(0, &format!("convert {file} - --to cxt"), ""),
                [POND, ""],
                "{file}"
            );
            assert_eq!(
                shell.run_with_input(0, "convert - - --to cxt", shell.read(&file)),
                [POND, ""],
                "{file}"
            );
        }
    }
    for (name, text) in [
        ("year.cxt", POND.replacen("\n\n", "\n2024\n", 1)),
        ("titled.csv", "Pond life,,,\n,,,\nanimal,swims,flies,lays eggs\notter,yes,no,no\n\nheron,no,yes,yes\nnewt,yes,no,yes\n".into()),
        ("trimmed.tsv", "\tswims\tflies\tlays eggs\notter\t×\nheron\t\t×\t×\nnewt\t×\t\t×\n".into()),
        ("from_r.tsv", "\"swims\" \"flies\" \"lays eggs\"\n\"otter\" 1 0 0\n\"heron\" 0 1 1\n\"newt\" 1 0 1\n".into()),
        ("bare.csv", "otter,swims\nheron,flies\nheron,lays eggs\nnewt,swims\nnewt,lays eggs\n".into()),
        ("named.txt", "Target;Source\nswims;otter\nflies;heron\nlays eggs;heron\nswims;newt\nlays eggs;newt\n".into()),
    ] {
        let shell = Shell::new();
        shell.write(name, text);
        assert_eq!(shell.run_with_input(0, &format!("convert {name} - --to cxt"), ""), [POND, ""], "{name}");
    }
}

#[test]
fn edge_case_contexts_keep_their_dimensions() {
    for (name, count, expects_warning) in [
        ("empty_0x0", 1, false),
        ("no_attributes", 1, false),
        ("duplicate_names", 4, true),
        ("same_name_both_sides", 2, false),
    ] {
        let (shell, file) = copy_case(&format!("cxt/{name}.cxt"));
        let [output, errors] = shell.run_with_input(0, &format!("concepts {file} --count"), "");
        assert_eq!(
            (output, errors.contains("several objects named \"seal\"")),
            (format!("{count}\n"), expects_warning)
        );
        shell.run(&format!("lattice {file} -o drawn.svg"));
        if expects_warning {
            shell.assert_fails(
                &format!("convert {file} merged.edges"),
                "this format would merge them",
            );
        }
    }
    // Single letters are also the names of the columns of cells and triples.
    let shell = Shell::new();
    shell.write("letters.csv", ",i,j,n,s,v,o\na,1,0,0,1,1,1\nb,0,1,1,0,0,1\n");
    assert_eq!(shell.run_json("info letters.csv")[0]["shape"], json!([2, 6]));
    shell.write("unnamed.csv", "a,b,c\n1,0,1\n0,1,1\n1,1,0\n");
    shell.write("marks.csv", "a,x\nb,y\nc,x\n");
    shell.write("graph.edges", "% bip unweighted\n% 3 2 2\n1 1\n1 2\n2 2\n");
    for (file, shape) in [("unnamed.csv", [3, 3]), ("marks.csv", [3, 2]), ("graph.edges", [2, 2])] {
        assert_eq!(shell.run_json(&format!("info {file}"))[0]["shape"], json!(shape), "{file}");
    }
    for text in ["person,club\nann,chess\nbob,chess\n", "person,age\nann,31\nbob,45\n"] {
        shell.write("people.csv", text);
        shell.assert_fails("info people.csv", "line 1: ambiguous header");
    }
}

#[test]
fn concepts_reports_the_line_of_malformed_input() {
    for (path, message) in [
        ("cxt/bad_short_row.cxt", "line 13: expected 3 cells, got 2"),
        (
            "csv/bad_many_valued.csv",
            "line 2: in the column \"legs\", the value \"4\" is neither a cross nor a gap; scale",
        ),
    ] {
        let (shell, file) = copy_case(path);
        shell.assert_fails(&format!("concepts {file}"), &format!("{file}, {message}"));
    }
    let shell = Shell::new();
    for (name, text, message) in [
        ("cut.cxt", POND.replace("X.X\n", ""), "line 13: expected 9 lines of names and crosses"),
        ("long.cxt", format!("{POND}XXX\n"), "line 15: expected 9 lines of names and crosses"),
        ("vast.cxt", "B\n\n4000000000\n4000000000\n".into(), "line 4: expected 12000000000 lines"),
        (
            "mark.cxt",
            POND.replace(".XX", ".?X"),
            "line 13: expected 'X' or '.' in a row of crosses, got '?'",
        ),
        ("sizes.cxt", POND.replace("3\n3", "three\n3"), "line 3: expected the number of objects"),
        ("other.cxt", "1 2\n".into(), "line 1: expected \"B\" as the first line"),
        (
            "short.csv",
            ",a,b,c\nx,1,0,0\ny,0,1\nz,1,1,1\n".into(),
            "line 3: expected 3 values, got 2",
        ),
        ("wide.csv", ",a,b\nx,1,0\ny,0,1,1\nz,1,1\n".into(), "line 3: expected 3 cells, got 4"),
        ("fenced.csv", ",a,b\nx,X,\n```\n".into(), "line 3: expected 3 cells, got 1"),
        ("noted.edges", "a,b\nc,b\nthe end\n".into(), "line 3: the attribute is missing"),
        ("headless.csv", "x,1,0,0,1\ny,0,1,1,0\n".into(), "line 1: ambiguous header"),
        ("nameless.csv", ",a,,c\nx,1,0,0\n".into(), "line 1: the name of column 3 is missing"),
    ] {
        shell.write(name, text);
        shell.assert_fails(&format!("concepts {name}"), &format!("{name}, {message}"));
    }
}

#[test]
fn convert_round_trips_a_context() {
    let shell = Shell::new();
    shell.write("pond.cxt", POND);
    for (name, options) in [
        ("a.csv", ""),
        ("a.tsv", ""),
        ("b.tsv", " --to cross"),
        ("bits.tsv", " --to bits"),
        ("a.edges", ""),
        ("b.csv", " --to edges"),
        ("a.mtx", ""),
        ("a.cxt.gz", ""),
    ] {
        shell.run(&format!("convert pond.cxt {name}{options}"));
        assert_eq!(shell.run(&format!("convert {name} - --to cxt")), POND, "{name}");
    }
    assert_eq!(shell.read("a.csv"), b",swims,flies,lays eggs\notter,X,,\nheron,,X,X\nnewt,X,,X\n");
    assert_eq!(shell.run("convert pond.cxt - --to fimi"), "0\n1 2\n0 2\n");
    assert_eq!(
        shell.run_json("info pond.cxt"),
        [json!({"kind": "context", "shape": [3, 3], "nonzeros": 5, "total": 5})]
    );
}

#[test]
fn convert_scales_and_reshapes_a_context() {
    let shell = Shell::new();
    shell.write(
        "zoo.csv",
        "animal,swims,legs,coat\notter,1,4,fur\nheron,0,2,feathers\nmink,1,4,fur\n",
    );
    for (options, expected) in [
        (
            "--scale nominal --drop-object mink",
            ",swims,legs=4,legs=2,coat=fur,coat=feathers\notter,1,1,0,1,0\nheron,0,0,1,0,1\n",
        ),
        (
            "--scale nominal --scale legs=ordinal --clarify",
            ",swims,legs>=2,coat=feathers\notter,1,1,0\nheron,0,1,1\n",
        ),
        (
            "--scale nominal --scale legs=ordinal --reduce --transpose",
            ",otter,heron\nswims,1,0\ncoat=feathers,0,1\n",
        ),
        (
            "--scale nominal --no-row-names --keep-attribute animal=mink",
            ",animal=mink\n1,0\n2,0\n3,1\n",
        ),
    ] {
        assert_eq!(shell.run(&format!("convert zoo.csv - --to bits {options}")), expected);
    }
    shell.assert_fails("concepts zoo.csv --scale legs=odd", "must be nominal, ordinal");
    shell.assert_fails(
        "concepts zoo.csv --scale nominal --keep-object oter",
        "did you mean \"otter\"",
    );
}

#[test]
fn delimiter_detection_ignores_delimiters_in_labels() {
    let shell = Shell::new();
    shell.write("a.tsv", "\tred, round, ripe\nplum, large, late\tX\n");
    shell.write("a.csv", ",red; round; ripe\nplum; large; late,X\n");
    for file in ["a.tsv", "a.csv"] {
        assert_eq!(shell.run_json(&format!("info {file}"))[0]["shape"], json!([1, 1]), "{file}");
    }
}

#[test]
fn convert_rejects_attribute_names_that_parse_as_crosses() {
    let shell = Shell::new();
    shell.write("marks.cxt", "B\n\n1\n2\n\notter\nx\nx\nX.\n");
    shell.assert_fails("convert marks.cxt marks.csv", "read back as a row of crosses");
}

#[test]
fn cross_table_allows_titles_numeric_headers_and_trailing_tabs() {
    let shell = Shell::new();
    for (text, attribute) in [
        ("Pond animals, 2024\nanimal,swims,flies\notter,1,0\nheron,0,1\n", "swims"),
        ("Survey;March;\n\nanimal;swims;flies\notter;TRUE;FALSE\nheron;FALSE;TRUE\n", "swims"),
        ("swims,flies\notter,TRUE,FALSE\nheron,FALSE,TRUE\n", "swims"),
        ("animal,swims,flies\t\notter,1,0\t\nheron,0,1\t\n", "swims"),
        ("animal,2022,2023\notter,1,0\nheron,0,1\n", "2022"),
    ] {
        shell.write("pond.csv", text);
        let concepts = shell.run_json("concepts pond.csv --object otter --min-intent 1");
        assert_eq!(concepts, [json!({"extent": ["otter"], "intent": [attribute]})], "{text}");
    }
}
