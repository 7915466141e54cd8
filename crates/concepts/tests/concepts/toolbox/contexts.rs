//! File formats, scaling and reduction of contexts.

use std::collections::BTreeSet;

use polysem_concepts::{
    Context, Error, Labels, Miner, Notation, Progress, Result, Scaling, Source, Vertex, Writer,
};
use polysem_io::Output;
use polysem_io::table::{Separator, Table};
use polysem_matrix::Matrix;

use super::naive;

/// Labels that need escaping, or that resemble the syntax of a format.
const SPECIAL_LABELS: [&str; 14] = [
    "<b>&",
    "50%_a",
    "a,b",
    "say \"hi\"",
    "猫",
    "=1+1",
    "# no comment",
    "X.",
    "3",
    "x;y",
    "B",
    "it's",
    "1",
    "a|b c",
];

fn collect_rows(context: &Context) -> Vec<Vec<u32>> {
    context.crosses().rows().map(<[u32]>::to_vec).collect()
}

#[track_caller]
fn assert_same_context(actual: &Context, expected: &Context) {
    assert_eq!(Vec::from_iter(actual.objects().iter()), Vec::from_iter(expected.objects().iter()));
    assert_eq!(
        Vec::from_iter(actual.attributes().iter()),
        Vec::from_iter(expected.attributes().iter())
    );
    assert_eq!(collect_rows(actual), collect_rows(expected));
}

/// Returns the labels and the crosses as sets, for formats that do not preserve their order.
fn to_label_sets(context: &Context) -> ([BTreeSet<&str>; 2], BTreeSet<[&str; 2]>) {
    let mut crosses = BTreeSet::new();
    for (object, row) in context.objects().iter().zip(context.crosses().rows()) {
        crosses.extend(row.iter().map(|&attribute| [object, &context.attributes()[attribute]]));
    }
    ([context.objects(), context.attributes()].map(|labels| labels.iter().collect()), crosses)
}

fn write_to_source(write: impl FnOnce(&mut Output) -> std::io::Result<()>) -> Source {
    let mut bytes = Vec::new();
    write(&mut bytes).unwrap();
    Source::memory("written", bytes)
}

fn write_to_table(write: impl FnOnce(&mut Output) -> std::io::Result<()>) -> Table {
    Table::open(write_to_source(write), &Progress::default()).unwrap()
}

#[test]
fn writers_and_readers_round_trip_special_labels() {
    let progress = &Progress::default();
    for (mut rng, original) in naive::generate_contexts(500, [6, 6]) {
        let shape @ [object_count, attribute_count] = original.crosses().shape();
        let [objects, attributes] = shape.map(|length| {
            let mut labels = SPECIAL_LABELS;
            rng.shuffle(&mut labels);
            Labels::from_iter(&labels[..length])
        });
        let context = Context::new(objects, attributes, original.crosses().clone()).unwrap();
        let cxt = write_to_source(|output| context.write_cxt(output));
        assert_same_context(&Context::open_cxt(cxt, progress).unwrap(), &context);
        assert_same_context(&Context::from_graph(&context.to_graph()).unwrap(), &context);
        assert_same_context(&context.transpose().transpose(), &context);
        if object_count == 0 || attribute_count == 0 {
            let error = context.write_table(&mut Vec::new(), Separator::Tab).unwrap_err();
            assert!(error.to_string().contains("at least 1 object and 1 attribute"), "{error}");
            continue;
        }
        for separator in [Separator::Comma, Separator::Tab] {
            let table = write_to_table(|output| context.write_cross_table(output, separator));
            assert!(Context::is_cross_table(&table, false).unwrap(), "{table:?}");
            assert_same_context(&Context::from_cross_table(&table, progress).unwrap(), &context);

            let table = write_to_table(|output| context.write_edge_list(output, separator));
            let actual = Context::from_edge_list(&table, progress).unwrap();
            assert_eq!(to_label_sets(&actual), to_label_sets(&context));

            let table = write_to_table(|output| context.write_table(output, separator));
            let actual = Context::from_matrix(&Matrix::from_table(&table, progress).unwrap());
            assert_eq!(to_label_sets(&actual), to_label_sets(&context));
        }
        if !original.crosses().count_column_nonzeros().contains(&0) && attribute_count > 2 {
            let fimi = write_to_source(|output| original.write_fimi(output));
            let actual = Context::open_fimi(fimi, progress).unwrap();
            assert_eq!(collect_rows(&actual), collect_rows(&original));
        }
    }
}

fn parse_cross_table(text: &str) -> Vec<Vec<u32>> {
    let progress = &Progress::default();
    let table = Table::open(Source::text(text), progress).unwrap();
    assert!(Context::is_cross_table(&table, false).unwrap(), "{table:?}");
    collect_rows(&Context::from_cross_table(&table, progress).unwrap())
}

#[test]
fn from_cross_table_accepts_numeric_localised_and_symbolic_marks() {
    for [yes, no] in [
        ["1E+00", "0E+00"],
        ["1.000000000000000000e+00", "0.000000000000000000e+00"],
        ["1,00", "0,00"],
        ["VERO", "FALSO"],
        ["ИСТИНА", "ЛОЖЬ"],
        ["○", "×"],
        ["✓", "x"],
        ["×", ""],
    ] {
        let text =
            format!("animal;swims;flies\notter;{yes};{no}\nduck;{yes};{yes}\nmole;{no};{no}\n");
        assert_eq!(parse_cross_table(&text), [vec![0], vec![0, 1], vec![]], "{text}");
    }
    assert!(parse_cross_table("animal,swims,flies,lays eggs\n").is_empty());
}

#[test]
fn open_cxt_parses_blank_labels_and_gaps_by_position() {
    let parse = |text: &str| Context::open_cxt(Source::text(text), &Progress::default());
    let actual = parse("B\n\n3\n2\n\notter\n\nmole\nswims\n\nX \n X\n  \n\u{1a}").unwrap();
    let expected = parse("B\n\n3\n2\n\notter\n2\nmole\nswims\n2\nX.\n.X\n..\n").unwrap();
    assert_same_context(&actual, &expected);
    let error = parse("B\n\n2\n2\n\notter\nmole\nswims\nflies\nX.\n\n").unwrap_err();
    assert!(matches!(error, Error::Malformed { line: Some(10), .. }), "{error}");
    assert!(error.to_string().contains("expected 6 lines"), "{error}");
}

fn build_single_object_context(attributes: [&str; 2]) -> Context {
    let crosses = naive::build_context(vec![vec![0, 1]], 2).crosses().clone();
    Context::new(Labels::from_iter(["a"]), Labels::from_iter(attributes), crosses).unwrap()
}

#[test]
fn write_cxt_rejects_labels_that_trimming_would_change() {
    for label in ["b ", "\u{a0}"] {
        let error =
            build_single_object_context(["b", label]).write_cxt(&mut Vec::new()).unwrap_err();
        assert!(error.to_string().contains("cannot represent the label"), "{error}");
    }
}

#[test]
fn write_fimi_renumbers_duplicate_or_overlong_labels() {
    for labels in [["7", "7"], ["7", "18446744073709551615"]] {
        let mut bytes = Vec::new();
        build_single_object_context(labels).write_fimi(&mut bytes).unwrap();
        assert_eq!(bytes, b"0 1\n");
    }
}

#[test]
fn writer_quotes_empty_and_unprintable_labels() {
    let context = build_single_object_context(["", "b\u{202e}\u{9b}"]);
    let mut bytes = Vec::new();
    Writer::new(&context, Notation::Text)
        .stream(&Miner::new(&context), &mut bytes)
        .unwrap()
        .unwrap();
    assert_eq!(String::from_utf8(bytes).unwrap(), "{a} × {\"\", \"b\\u202e\\u009b\"}\n");
}

#[test]
fn from_graph_rejects_edge_between_objects() {
    let mut graph = Context::from_crosses([("otter", "swims"), ("newt", "swims")]).to_graph();
    assert_eq!(graph.node_weights().last(), Some(&Vertex::Attribute("swims".into())));
    graph.add_edge(0.into(), 1.into(), ());
    assert!(Context::from_graph(&graph).unwrap_err().to_string().contains("\"otter\""));
}

fn count_concepts(context: &Context) -> u64 {
    Miner::new(context).count().unwrap()
}

#[test]
fn clarify_and_reduce_preserve_concept_count_and_are_minimal() {
    for (_, context) in naive::generate_contexts(400, [9, 8]) {
        let clarified = context.clarify();
        let reduced = context.reduce();
        assert_eq!([&clarified, &reduced].map(count_concepts), [count_concepts(&context); 2]);
        for (clarified, context) in
            [(clarified.clone(), context.clone()), (clarified.transpose(), context.transpose())]
        {
            let distinct_rows = BTreeSet::from_iter(context.crosses().rows());
            assert_eq!(clarified.objects().len(), distinct_rows.len());
        }
        // Removing any row or column of a reduced context loses a concept.
        for reduced in [reduced.transpose(), reduced] {
            let [object_count, attribute_count] = reduced.crosses().shape();
            let all_attributes = !naive::to_bit_vector(&[], attribute_count);
            for object in 0..object_count as u32 {
                let other_objects = !naive::to_bit_vector(&[object], object_count);
                let subcontext = reduced.subcontext(&other_objects, &all_attributes);
                assert_eq!(subcontext.objects().len(), object_count - 1);
                assert!(count_concepts(&subcontext) < count_concepts(&reduced));
            }
        }
    }
}

/// Returns each attribute of the scaled table as its label followed by its extent.
fn apply_scaling(text: &str, default_scale: &str, columns: &[(&str, &str)]) -> Result<Vec<String>> {
    let columns =
        columns.iter().map(|(name, scale)| (name.to_string(), scale.parse().unwrap())).collect();
    let scaling = Scaling { columns, rest: default_scale.parse().ok(), ..Scaling::default() };
    let progress = Progress::default();
    let table = Table::open(Source::text(text), &progress).unwrap();
    let transposed = scaling.apply(&table, &progress)?.transpose();
    let attributes = transposed.objects().iter().zip(transposed.crosses().rows());
    Ok(attributes.map(|(label, extent)| format!("{label} {extent:?}")).collect())
}

const ANIMALS: &str =
    "animal;swims;kg;size\notter;x;10;large\nheron;;1,5;medium\nnewt;x;;small\ncoot;x;1,50;small\n";

#[test]
fn scaling_expands_nominal_ordinal_and_interordinal_columns() {
    assert_eq!(
        apply_scaling(ANIMALS, "nominal", &[("kg", "ordinal")]).unwrap(),
        [
            "swims [0, 2, 3]",
            "kg>=1.5 [0, 1, 3]",
            "kg>=10 [0]",
            "size=large [0]",
            "size=medium [1]",
            "size=small [2, 3]"
        ]
    );
    let columns = [("Size", "ordinal:small, medium,large")];
    assert_eq!(
        apply_scaling(ANIMALS, "interordinal", &columns).unwrap()[3..],
        [
            "kg<=1.5 [1, 3]",
            "kg<=10 [0, 1, 3]",
            "size>=small [0, 1, 2, 3]",
            "size>=medium [0, 1]",
            "size>=large [0]"
        ]
    );
}

#[test]
fn scaling_rejects_invalid_values_and_unknown_columns() {
    for (default_scale, column, expected) in [
        (
            "ordinal",
            ("kg", "ordinal"),
            "line 2: in the column \"size\", the value \"large\" is not a number",
        ),
        (
            "nominal",
            ("size", "ordinal:small,large"),
            "line 3: in the column \"size\", the value \"medium\" is not in",
        ),
        ("nominal", ("sise", "nominal"), "did you mean \"size\""),
        ("", ("size", "nominal"), "line 2: in the column \"kg\", the value \"10\" is neither"),
    ] {
        let error = apply_scaling(ANIMALS, default_scale, &[column]).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[test]
fn scaling_treats_column_of_x_and_y_as_values() {
    assert_eq!(
        apply_scaling("gene,on,linked\na,Yes,X\nb,no,Y\nc,yes,X\n", "nominal", &[]).unwrap(),
        ["on [0, 2]", "linked=X [0, 2]", "linked=Y [1]"]
    );
}

#[test]
fn scaling_normalises_unicode_in_order() {
    assert_eq!(
        apply_scaling("guest,drink\na,café\nb,tea\n", "ordinal:cafe\u{301},tea", &[]).unwrap(),
        ["drink>=café [0, 1]", "drink>=tea [1]"]
    );
}

#[test]
fn scaling_rejects_ordinal_columns_that_together_exceed_cross_limit() {
    let rows = String::from_iter((0..10_000).map(|i| format!("g{i},{i},{i},{i}\n")));
    let error = apply_scaling(&format!(",a,b,c\n{rows}"), "ordinal", &[]).unwrap_err();
    assert!(error.to_string().contains("round the 10000 distinct values"), "{error}");
}
