//! Table dialects, header detection and table errors.

use polysem_io::table::{Column, Schema, Separator, Table};
use polysem_io::{Labels, Progress, Result, Source};
use polysem_matrix::Matrix;

const SIGHTINGS: Schema =
    Schema::new(&[Column::label(&["animal"]), Column::label(&["place"]), Column::VALUE.optional()]);

fn read_records(contents: impl Into<Vec<u8>>) -> Result<Vec<(String, String, f64)>> {
    let progress = Progress::default();
    let mut rows = Vec::new();
    let table = Table::open(Source::memory("pond.csv", contents.into()), &progress)?;
    table.for_each_record(&SIGHTINGS, &progress, |record| {
        let weight = if record.has_column(2) { record.read_weight(2)? } else { 1.0 };
        rows.push((record.read_label(0)?.into_owned(), record.read_label(1)?.into_owned(), weight));
        Ok(())
    })?;
    Ok(rows)
}

fn read_error_message(contents: impl Into<Vec<u8>>) -> String {
    read_records(contents).unwrap_err().to_string()
}

#[test]
fn for_each_record_reads_every_dialect_alike() {
    let canonical_text = "animal\tplace\tcount\notter\tweir\t2.5\nhéron\treeds\t1\n";
    let expected = [("otter".into(), "weir".into(), 2.5), ("héron".into(), "reeds".into(), 1.0)];
    let variants = [
        canonical_text,
        &("# a licence, at length\n".repeat(100) + canonical_text),
        &("# a licence\n".repeat(100) + "otter,weir,2.5\nhéron,reeds,1\n"),
        "# n,place,animal\n# a\n# b\n# c\n2.5,weir,otter\n1,reeds,héron\n",
        "otter\tweir\t2.5\nhéron\treeds\t1",
        "\"animal\" \"place\" \"n\"\n\"1\" \"otter\" \"weir\" 2.5\n\"2\" \"héron\" \"reeds\" 1\n",
        "V1,V2,V3\notter,weir,2.5\nhéron,reeds,1\n",
        "0,1,2\notter,weir,2.5\nhéron,reeds,1\n",
        ",0,1,2\n0,otter,weir,2.5\n1,héron,reeds,1\n",
        "animal,place,count\r\notter,weir,2.5\r\nhéron,reeds,1\r\n",
        "animal,place,count\rotter,weir,2.5\rhéron,reeds,1\r",
        "\u{feff}Animal;PLACE;Count\notter;weir;2,5\nhéron;reeds;1\n",
        "otter;weir;2,500\nhéron;reeds;1,000\n",
        "sep=;\nanimal;place;count\notter;weir;2,5\nhéron;reeds;1\n",
        "Sightings, by day, in May\n\nanimal,place,count\n,,\notter,weir,2.5\n \nhéron,reeds,1\n,,\n",
        "Sightings\t\t\nanimal\tplace\tcount\t\notter\tweir\t2,5\t\nhéron\treeds\t1\t\n",
        "# made on a Monday\n# two rows\notter,weir,2.5\nhéron,reeds,1\n",
        "# count\tanimal\tplace\n2.5\totter\tweir\n1\théron\treeds\n",
        "# animal place count\notter   weir  2.5\n héron reeds 1\n",
        "\"\",\"place\",\"animal\",\"n\"\n\"1\",\"weir\",\"otter\",25e-1\n\"2\",\"reeds\",\"héron\",1\n",
        "\"animal\"\t\"place\"\t\"count\"\n\"otter\"\t\"weir\"\t2.5\n\"héron\"\t\"reeds\"\t1\n",
        "animal, place, count\n otter\u{a0}, \"weir\", 2.5\nhe\u{301}ron , reeds , 1\n",
        "animal|place|count|note\notter|weir|2.5|\"two\nlines\"\nhéron|reeds|1\n",
        "animal,place,count\notter,weir,2.5\n\u{feff}animal,place,count\nhéron,reeds,1\n",
    ];
    for text in variants {
        assert_eq!(read_records(text).unwrap(), expected, "{text:?}");
    }
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let utf16: Vec<u8> =
            format!("\u{feff}{canonical_text}").encode_utf16().flat_map(to_bytes).collect();
        assert_eq!(read_records(utf16).unwrap(), expected);
    }
}

#[test]
fn for_each_record_keeps_tokens_that_resemble_syntax() {
    let rows = read_records("#\tx\n#otters\t\"\na, b\t;\nanimal\tplace\n").unwrap();
    let labels: Vec<_> =
        rows.iter().map(|(animal, place, _)| [animal.as_str(), place.as_str()]).collect();
    assert_eq!(labels, [["#", "x"], ["#otters", "\""], ["a, b", ";"], ["animal", "place"]]);
}

#[test]
fn for_each_record_reports_the_file_and_line_of_an_error() {
    let cases = [
        ("", "line 1: the file is empty"),
        (" \n\n", "line 1: the file is empty"),
        ("animal,place\n", "line 1: the table has no rows of data"),
        ("otter\nheron\n", "line 1: expected the columns animal, place, and optionally value"),
        ("otter,weir,1\n\n\nheron,,2\n", "line 4: the place is missing"),
        ("otter,weir,1\r\nheron,reeds\r\n", "line 2: the value is missing"),
        ("otter,weir\nheron,reeds,2\n", "line 2: expected 2 cells, got 3"),
        ("animal,place,n\notter,weir,2,5\n", "line 2: expected 3 cells, got 4"),
        ("otter,weir,1\nheron,reeds,many\n", "line 2: the value \"many\" is not a number"),
        ("otter,weir,1\nheron,reeds,NaN\n", "line 2: the value \"NaN\" is not a number"),
        ("otter,weir,1\nheron,reeds,1e999\n", "line 2: the value \"1e999\" is not a number"),
        ("otter,weir,1\nheron,reeds,-1\n", "line 2: the value -1 is negative"),
        ("otter\tweir\t1\nheron\treeds\t1,234\n", "line 2: the value \"1,234\" could be thousands"),
        ("otter\tweir\t\u{2212}1,234\n", "line 1: the value \"\u{2212}1,234\" could be thousands"),
        ("otter;weir;1\nheron;reeds;1.234\n", "line 2: the value \"1.234\" could be thousands"),
        (
            "otter,weir\nheron,\"reeds\nnewt,mud\n",
            "line 2: a quote is opened here and never closed",
        ),
        (
            "otter,weir\n\"heron,reeds\nnewt\",mud\n",
            "line 2: the animal contains a tab or a line break",
        ),
        ("Tier,Ort,Zahl\notter,weir,1\n", "line 1: ambiguous header"),
        ("animal,place,times\notter,weir,3\n", "line 1: the column \"times\" holds numbers"),
        (
            "animal,place,count,score\notter,weir,3,4\n",
            "line 1: both \"count\" and \"score\" could be",
        ),
        ("otter\tweir\t1,25\nheron\treeds\t1.500\n", "line 2: the value \"1.500\" has a different"),
        ("animal,place,#\notter,weir,NA\nnewt,mud,3\n", "line 1: the column \"#\" holds numbers"),
        ("otter,weir\nanimal,place\nnewt,mud\n", "line 1: ambiguous header: line 2 has"),
        ("     12 otter\tweir\n      1 newt\tmud\n", "line 1: each line starts with a count"),
        ("otter,weir\nh\0eron,reeds\n", "line 2: unexpected zero byte"),
    ];
    for (text, message) in cases {
        let error = read_error_message(text);
        assert!(error.starts_with(&format!("pond.csv, {message}")), "{text:?} gave: {error}");
    }
    let error = read_error_message(b"otter,weir\nh\xe9ron,reeds\n");
    assert!(error.starts_with("pond.csv, line 2: this is not UTF-8"), "{error}");
}

#[test]
fn for_each_record_rejects_an_oversized_row_and_truncates_long_messages() {
    let row_error = read_error_message(format!("otter,weir\nheron,{}\n", "é".repeat(9_000_000)));
    assert!(row_error.starts_with("pond.csv, line 2: the row exceeds the limit"), "{row_error}");
    let cell_error =
        read_error_message(format!("otter,weir,1\nheron,reeds,{}\n", "é".repeat(100_000)));
    assert!(
        cell_error.len() < 1000 && cell_error.ends_with("éé\" is not a number"),
        "{cell_error}"
    );
}

#[test]
fn to_grid_ignores_comments_when_detecting_the_delimiter() {
    let text = "# seen at the pond\n".repeat(40) + ",swims,flies\notter,X,\nheron,,X\n";
    let table = Table::open(Source::text(text), &Progress::default()).unwrap();
    assert_eq!(table.to_grid().unwrap().read_column_names().unwrap(), ["swims", "flies"]);
}

#[test]
fn mostly_matches_accepts_a_unicode_minus_sign() {
    let table =
        Table::open(Source::text("otter\teats\t\u{2212}2\n"), &Progress::default()).unwrap();
    assert!(table.mostly_matches(&Matrix::SCHEMA));
}

#[test]
fn default_column_names_are_ambiguous_above_similar_values() {
    for text in ["0,1,2\n5,6,1\n", "V1,V2\nV2,V7\n"] {
        assert!(read_error_message(text).contains("line 1: ambiguous header"), "{text}");
    }
    assert_eq!(read_records("0 1\n0 2\n").unwrap().len(), 2);
}

#[test]
fn read_words_skips_the_header_and_row_numbers_of_r() {
    let list = Source::memory("list.csv", "\"\",\"x\"\n\"1\",\"otter\"\n\"2\",\"eel\"\n");
    assert!(Labels::read_words(list, &Progress::default()).unwrap().iter().eq(["otter", "eel"]));
}

#[test]
fn write_table_round_trips_and_escapes_formulas() {
    let labels = [
        "=SUM(A1)", "'=x", "+1", "-", "@home", "a,b", "\"", "\"q\"", "it's", "#", "a;b", "- ",
        "- '", "' a '", "' a",
    ];
    let values = [1.234, -0.1, 3.0, 1e-90, 1e90, 123_456_789.0].into_iter().cycle();
    let entries =
        labels.into_iter().rev().zip(labels).zip(values).map(|((a, b), value)| (a, b, value));
    let matrix = Matrix::from_labelled(entries).unwrap();
    for separator in [Separator::Tab, Separator::Comma] {
        let mut written = Vec::new();
        matrix.write_table(&mut written, separator).unwrap();
        let text = String::from_utf8(written).unwrap();
        assert!(text.contains("'=SUM(A1)") && text.contains("'@home") && text.contains("'+1"));

        let table = Table::open(Source::text(text), &Progress::default()).unwrap();
        let reloaded = Matrix::from_table(&table, &Progress::default()).unwrap();
        assert!(reloaded.row_labels().iter().eq(matrix.row_labels().iter()));
        assert!(reloaded.column_labels().iter().eq(matrix.column_labels().iter()));
        assert_eq!(reloaded.to_dense(), matrix.to_dense());
    }
}
