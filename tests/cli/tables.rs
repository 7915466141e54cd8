//! Tables with an ambiguous header, delimiter or format.

use serde_json::json;

use crate::shell::Shell;

/// Returns a directory with every file of `tests/cases/tables`.
fn copy_cases() -> Shell {
    let shell = Shell::with_toy();
    let directory = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/tables");
    for file in std::fs::read_dir(directory).unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), shell.directory().join(file.file_name())).unwrap();
    }
    shell
}

/// Returns the rows that `convert` prints after its header, with spaces between cells.
#[track_caller]
fn convert_rows(shell: &Shell, arguments: &str) -> String {
    let output = shell.run(&format!("convert {arguments} -")).replace('\t', " ");
    Vec::from_iter(output.lines().skip(1)).join("; ")
}

#[test]
fn ambiguous_table_error_names_the_resolving_flag() {
    let shell = copy_cases();
    for (arguments, option, expected) in [
        ("data_starts_v1.csv --to edges", "--no-header", "V1 V2; V2 V3; V3 V4; S V1"),
        ("data_starts_zero.csv --to edges", "--no-header", "0 1; 1 2; root 0"),
        ("data_starts_to_from.tsv --to edges", "--no-header", "to from; to the; go home"),
        ("pandas_numbered_header.csv", "--header", "10 20 5; 11 21 6"),
        (
            "unknown_header_edges.csv --to edges",
            "--header",
            "otter swims; otter flies; heron flies; newt swims",
        ),
        ("edges_with_y_and_n.csv --to edges", "--no-header", "ann m; bob y; cat n; dan y; eve n"),
        (
            "wide_title.csv --scale nominal --to edges",
            "--skip-rows 1",
            "otter legs=4; otter size=large; heron legs=2; heron size=medium",
        ),
        (
            "values_without_header.csv --scale nominal --to edges",
            "--no-header",
            "otter column2=4; otter column3=large; heron column2=2; heron column3=medium; \
             newt column2=4; newt column3=small",
        ),
        (
            "bits_without_row_names.csv --to edges",
            "--no-row-names",
            "1 swims; 1 walks; 1 dives; 2 flies; 2 walks; 2 sings",
        ),
        ("mixed_marks.csv --to edges", "--x-means cross", "o1 a; o1 c; o2 b; o2 c; o3 a; o3 b"),
        (
            "scale_first_column.csv --scale nominal --to edges",
            "--no-row-names",
            "1 weight=9.5; 1 habitat=river; 2 weight=1.5; 2 habitat=marsh",
        ),
    ] {
        shell.assert_fails(&format!("convert {arguments} -"), option);
        assert_eq!(convert_rows(&shell, &format!("{arguments} {option}")), expected);
    }
}

#[test]
fn tensor_requires_columns_for_an_unknown_header() {
    let shell = copy_cases();
    shell
        .assert_fails("tensor unknown_header_triples.csv -o t.pst", "give --header or --no-header");
    shell.assert_fails("tensor unknown_header_triples.csv --header -o t.pst", "--columns");
    shell.run("tensor unknown_header_triples.csv --header --columns verb,subject,object -o t.pst");
    assert_eq!(convert_rows(&shell, "t.pst"), "otter eat eel 1; heron eat newt 1");
}

#[test]
fn many_valued_table_error_names_the_scaling_flags() {
    let shell = copy_cases();
    for file in ["values.csv", "scale_first_column.csv"] {
        for option in ["--scale", "--no-row-names"] {
            shell.assert_fails(&format!("concepts {file}"), option);
        }
    }
    shell.assert_fails("concepts values.csv --scale name=nominal", "--no-row-names");
    assert_eq!(shell.run("concepts values.csv --scale nominal --count"), "4\n");
    assert_eq!(
        shell.run("concepts scale_first_column.csv --scale nominal --row-names --count"),
        "4\n"
    );
}

#[test]
fn undetected_header_is_read_as_data_with_a_note() {
    let shell = copy_cases();
    let [output, errors] = shell.run_with_input(0, "info triples.txt", "");
    assert!(output.contains("2 × 1 × 2") && errors.is_empty(), "{output}{errors}");

    shell.write("short.csv", "animal,trait\notter,swims\nheron,flies\n");
    let [_, errors] = shell.run_with_input(0, "info short.csv", "");
    assert!(
        errors.contains("line 1: \"animal, trait\" is read as data; give --header"),
        "{errors}"
    );
    assert_eq!(shell.run_with_input(0, "info short.csv --no-header", "")[1], "");
}

#[test]
fn table_flags_apply_to_every_table_format() {
    let shell = Shell::with_toy();
    for (text, options, expected) in [
        ("a;b,c,2\nd;e,f,3\n", "--delimiter ,", "a;b c 2; d;e f 3"),
        ("a:c:2\n", "--delimiter :", "a c 2"),
        ("Survey,May,2024\n\na,c,2\n", "--skip-rows 2", "a c 2"),
        ("Tier,Ort,Zahl\na,c,2\nTier,Ort,Zahl\nb,c,1\n", "--header", "a c 2; b c 1"),
        (",animal,site,times\n0,a,c,2\n", "--header --from cells", "a c 2"),
        ("source,target,weight\na,c,2\n", "--from cells", "a c 2"),
        ("object,attribute\na,c\n", "--no-header --to edges", "object attribute; a c"),
        ("0,1\n0,1\n1,2\n", "--header --to edges", "0 1; 1 2"),
        ("animal,swims\notter,1\nheron,0\n", "--header --to edges", "otter swims; heron "),
        (
            "otter,1,0,0\nheron,0,1,1\n",
            "--no-header --to edges",
            "otter column2; heron column3; heron column4",
        ),
    ] {
        shell.write("table.csv", text);
        assert_eq!(convert_rows(&shell, &format!("table.csv {options}")), expected, "{text}");
    }
    shell.write("list.txt", "man\nqueen\n");
    assert!(
        shell.run("neighbours king -m toy.psm --among list.txt --header").ends_with(" queen\n")
    );
    shell.assert_fails("info table.csv --delimiter ab", "must be one ASCII punctuation character");
}

#[test]
fn edge_list_excludes_title_and_separator_lines() {
    let shell = Shell::new();
    shell.write("titled.csv", "Pond report,\notter,swims\nnewt,swims\n");
    shell
        .assert_fails("info titled.csv", "line 1: \"Pond report\" is a title or an incomplete row");
    shell.write("hinted.csv", "sep=,\notter,swims\nnewt,swims\n");
    for arguments in ["titled.csv --skip-rows 1", "hinted.csv"] {
        assert_eq!(convert_rows(&shell, arguments), "otter swims 1; newt swims 1");
    }
}

#[test]
fn unknown_format_error_describes_the_contents() {
    let shell = Shell::new();
    for (text, appearance) in [
        ("It was cold, and wet.\nOtters swam, though.\n", "running text"),
        ("{\"a\":1,\"b\":2}\n{\"a\":3,\"b\":4}\n", "JSON"),
        ("<html>\n<body>\n", "XML or HTML"),
        ("% pond\n@RELATION pond\n", "ARFF"),
        ("otter eats eel\n", "words separated by white space"),
        ("tea,jam\ntea,jam,oats\nmilk\n", "delimited text with rows of different lengths"),
        ("1,2,3\n4,5,6\n", "numbers without a header"),
    ] {
        for name in ["data.txt", "data.dat"] {
            shell.write(name, text);
            let [_, errors] = shell.run_with_input(2, &format!("concepts {name}"), "");
            assert!(
                errors.contains(appearance)
                    && errors.contains("--from")
                    && !errors.contains("FIMI"),
                "{errors}"
            );
        }
    }
}

#[test]
fn trailing_blank_lines_of_fimi_are_not_objects() {
    let shell = copy_cases();
    assert_eq!(shell.run_json("info trailing_blank_line.dat")[0]["shape"], json!([2, 3]));
    let first_rule = &shell.run_json("implications trailing_blank_line.dat")[0];
    assert_eq!([&first_rule["premise"], &first_rule["conclusion"]], [&json!([]), &json!(["1"])]);

    // Empty objects at the end of a written file are read back.
    shell.write("empty_last.cxt", "B\n\n3\n1\n\na\nb\nc\nm\nX\n.\n.\n");
    shell.run("convert empty_last.cxt empty_last.dat");
    assert_eq!(shell.run_json("info empty_last.dat")[0]["shape"], json!([3, 1]));
}

#[test]
fn convert_escapes_formulas_after_semicolons() {
    let shell = copy_cases();
    for output in ["out.csv", "out.tsv"] {
        shell.run(&format!("convert formula_labels.csv {output}"));
        let text = shell.read_text(output);
        for cell in text.split([';', ',', '\t', '\n']) {
            assert!(!cell.trim_matches(['"', ' ']).starts_with(['=', '+', '-', '@']), "{text}");
        }
        let concepts = shell.run_json(&format!("concepts {output} --attribute b --min-extent 1"));
        assert_eq!(concepts[0]["extent"], json!(["a;=1+1;"]));
    }
}

#[test]
fn fit_skips_and_counts_rows_without_a_response() {
    let shell = copy_cases();
    shell.run_with_input(0, "count - -o pets.psm", "dog cat river\ncat dog sun\n");
    let [_, errors] =
        shell.run_with_input(0, "fit norms_blank_response.csv -m pets.psm -o pets.psf", "");
    assert!(errors.contains("rows with no response skipped: 1"), "{errors}");
}

#[test]
fn cross_table_reads_x_as_false_beside_circles() {
    let shell = Shell::new();
    shell.write("rings.csv", ",a,b\no1,○,×\no2,×,○\n");
    assert_eq!(convert_rows(&shell, "rings.csv --to edges"), "o1 a; o2 b");
}

#[test]
fn cross_table_skips_a_totals_row() {
    let shell = Shell::new();
    for (last_row, object_count) in [("Total,2,1", 2), ("total,1,0", 3)] {
        shell.write("pond.csv", format!("animal,swims,flies\notter,1,0\nheron,1,1\n{last_row}\n"));
        assert_eq!(
            shell.run_json("info pond.csv --from cross")[0]["shape"],
            json!([object_count, 2])
        );
    }
}

#[test]
fn convert_round_trips_an_object_named_sum() {
    let shell = Shell::new();
    shell.write("a.csv", ",a,b\nplus,X,\nminus,,X\nsum,X,X\n");
    shell.run("convert a.csv bits.csv --to bits");
    assert_eq!(shell.run_json("info bits.csv")[0]["shape"], json!([3, 2]));
}

#[test]
fn redundant_table_flags_preserve_the_detected_format() {
    let shell = Shell::new();
    shell.write("f.dat", "1 2 3\n2 3 4\n1 2 4\n");
    shell.write("titled.dat", "Baskets\n1 2 3\n2 3 4\n1 2 4\n");
    for arguments in
        ["f.dat", "f.dat --no-header", "f.dat --delimiter space", "titled.dat --skip-rows 1"]
    {
        assert_eq!(shell.run(&format!("concepts {arguments} --count")), "8\n", "{arguments}");
    }
    for (text, options) in [
        ("name,legs,fur\notter,1,0\nheron,0,1\nfox,1,1\nTotal,2,2\n", ""),
        ("name,legs,fur\notter,yes,no\nname,legs,fur\nheron,no,yes\n", ""),
        ("name,coat,size\notter,fur,big\nname,coat,size\nheron,down,tall\n", " --scale nominal"),
    ] {
        shell.write("t.csv", text);
        let command = format!("convert t.csv - --to cxt{options}");
        assert_eq!(shell.run(&format!("{command} --header")), shell.run(&command), "{text}");
    }
    shell.write("t.csv", "person,club\nann,chess\nperson,club\nbob,go\n");
    assert_eq!(convert_rows(&shell, "t.csv --header"), "ann chess 1; bob go 1");
    shell.write("t.csv", "name,legs,fur\notter,yes,no\nheron,no,yes\nfox,yes,yse\nvole,no,no\n");
    shell.assert_fails("info t.csv --header", "line 4");
}

#[test]
fn uncertain_header_detection_is_reported() {
    let shell = Shell::new();
    for (text, options, code, message) in [
        ("name,2020\notter,1\nheron,0\nfox,1\n", "", 2, "ambiguous header"),
        ("name,2020,2021\notter,3,5\nheron,2,4\n", "", 0, "is read as data"),
        ("Survey,May,2020\nname,coat,size\notter,fur,big\n", " --scale nominal", 2, "--skip-rows"),
        (
            "Survey,May,Smith\nname,coat,size\notter,fur,big\n",
            " --scale nominal",
            0,
            "is read as the header",
        ),
    ] {
        shell.write("t.csv", text);
        let [_, errors] = shell.run_with_input(code, &format!("convert t.csv -{options}"), "");
        assert!(errors.contains(message), "{text}: {errors}");
    }
    shell.write("snap.edges", "# FromNodeId\tToNodeId\n0\t1\n0\t2\n1\t2\n");
    assert_eq!(shell.run_json("info snap.edges")[0]["nonzeros"], 3);
}
