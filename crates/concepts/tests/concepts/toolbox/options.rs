//! The calls that take labels or an options struct, and the serialisation of their results.

use polysem_concepts::bitvec::prelude::*;
use polysem_concepts::petgraph::graph::DiGraph;
use polysem_concepts::petgraph::visit::NodeFiltered;
use polysem_concepts::serde_json::{from_str, json, to_string, to_value};
use polysem_concepts::{
    ConceptRef, Concepts, Context, CoverOptions, Error, Labels, Ladder, Lattice, LatticeOptions,
    Matrix, Miner, MiningOptions, Progress, ReshapeOptions, RuleOptions, RuleSet, Vertex,
};

fn build_pond() -> Context {
    Context::from_crosses([
        ("otter", "swims"),
        ("heron", "flies"),
        ("heron", "lays eggs"),
        ("newt", "swims"),
        ("newt", "lays eggs"),
    ])
}

#[test]
fn mining_options_deserialise_and_select_by_label() {
    let pond = build_pond();
    let options: MiningOptions =
        from_str(r#"{"objects":["newt"],"min_intent":2,"part":"1/1"}"#).unwrap();
    assert_eq!(from_str::<MiningOptions>(&to_string(&options).unwrap()).unwrap(), options);
    let concepts = Miner::with_options(&pond, &options).unwrap().collect().unwrap();
    assert_eq!(to_value(concepts).unwrap(), json!([{"extent": [2], "intent": [0, 2]}]));
    let options = MiningOptions { attributes: vec!["walks".into()], ..options };
    assert!(matches!(
        Miner::with_options(&pond, &options),
        Err(Error::UnknownLabel { kind: "attribute", .. })
    ));
}

#[test]
fn reshape_selects_by_label_before_transposing() {
    let options = ReshapeOptions {
        keep_objects: vec!["newt".into(), "otter".into(), "heron".into()],
        drop_objects: vec!["heron".into()],
        drop_attributes: vec!["flies".into()],
        transpose: true,
        ..Default::default()
    };
    let reshaped = build_pond().reshape(&options).unwrap();
    assert!(reshaped.objects().iter().eq(["swims", "lays eggs"]));
    assert!(reshaped.attributes().iter().eq(["otter", "newt"]));
    assert_eq!(reshaped.crosses().row(1), [1]);
}

#[test]
fn test_implication_lists_counterexamples() {
    let pond = build_pond();
    let test = pond.test_implication(&["swims"], &["lays eggs"]).unwrap();
    assert_eq!(
        to_string(&test).unwrap(),
        r#"{"holds":false,"support":1,"confidence":0.5,"counterexamples":["otter"]}"#
    );
    let test = pond.test_implication(&["swims", "flies"], &["lays eggs"]).unwrap();
    assert_eq!(
        to_string(&test).unwrap(),
        r#"{"holds":true,"support":0,"confidence":1,"counterexamples":[]}"#
    );
    let rule = pond.derive_implication(&["flies"]).unwrap();
    assert_eq!((rule.conclusion, rule.support), (vec![2], 1));
}

#[test]
fn rule_set_adds_association_rules_to_the_basis() {
    let pond = build_pond();
    let options = RuleOptions { min_confidence: Some(0.6), ..Default::default() };
    let rules = RuleSet::new(&pond, &options, &Progress::default()).unwrap();
    assert_eq!(rules.count(), 3);
    assert_eq!(
        Vec::from_iter(rules.iter().map(|rule| rule.confidence)),
        [1.0, 2.0 / 3.0, 2.0 / 3.0]
    );
    let options = RuleOptions { min_confidence: Some(1.5), ..options };
    let error = RuleSet::new(&pond, &options, &Progress::default()).unwrap_err();
    assert_eq!(error.to_string(), "`min_confidence` must be between 0 and 1, got 1.5");
}

#[test]
fn lattice_with_options_enforces_max_concepts() {
    let pond = build_pond();
    let options = LatticeOptions { max_concepts: 5, ..Default::default() };
    let error = Lattice::with_options(&Miner::new(&pond), &options).unwrap_err();
    assert!(matches!(error, Error::LimitExceeded { limit: 5, actual: 6, .. }));
    let lattice =
        Lattice::with_options(&Miner::new(&pond), &LatticeOptions { top: Some(4), ..options })
            .unwrap();
    assert_eq!(to_value(lattice.size()).unwrap(), json!({"concepts": 4, "edges": 3}));
    assert_eq!(lattice.get_support(3), Some(1));
    assert_eq!(lattice.get_support(4), None);
}

#[test]
fn cover_and_neighbourhood_serialise_with_indices() {
    let pond = build_pond();
    let options = CoverOptions { limit: Some(1), ..Default::default() };
    let cover = pond.find_cover(&options, &Progress::default()).unwrap();
    assert_eq!(
        to_value(cover).unwrap(),
        json!([{"extent": [0, 2], "intent": [0], "gain": 2.0, "coverage": 0.4}])
    );
    let swimmers = pond.concept_of_attributes(&pond.select_attributes(&["swims"]).unwrap());
    let expected = json!({
        "upper": [{"extent": [0, 1, 2], "intent": []}],
        "concept": {"extent": [0, 2], "intent": [0]},
        "lower": [{"extent": [2], "intent": [0, 2]}],
    });
    assert_eq!(to_value(pond.find_neighbourhood(swimmers)).unwrap(), expected);
}

#[test]
fn ladder_limit_applies_to_all_levels_together() {
    let skill = Matrix::from_labelled([("otter", "swims", 3.0), ("heron", "swims", 1.0)]).unwrap();
    let ladder = Ladder::new(&skill, &[1.0, 3.0], &Progress::default()).unwrap();
    let miner = Miner::new(ladder.lowest_cut()).min_intent(1);
    assert_eq!(
        [0, 1, 2, 3].map(|limit| ladder.count(&miner.clone().limit(limit)).unwrap()),
        [0, 1, 2, 2]
    );
}

#[test]
fn from_bit_rows_checks_dimensions() {
    let build = |rows: &[BitVec<u8, Msb0>]| {
        Context::from_bit_rows(Labels::from_iter(["a", "b"]), Labels::from_iter(["x", "y"]), rows)
    };
    let row = bitvec![u8, Msb0; 1, 0];
    assert!(build(&[row.clone(), !row.clone()]).unwrap().crosses().rows().eq([[0], [1]]));
    assert!(matches!(build(std::slice::from_ref(&row)), Err(Error::DimensionMismatch { .. })));
    assert!(
        matches!(build(&[row, bitvec![u8, Msb0; 1]]), Err(Error::InvalidEntry { index, .. }) if index == [1])
    );
}

#[test]
fn from_bipartite_graph_skips_filtered_nodes_and_rejects_edges_within_a_side() {
    let mut graph = DiGraph::new();
    let [mink, otter, swims, newt] =
        ["mink", "otter", "Swims", "newt"].map(|label| graph.add_node(label));
    graph.extend_with_edges([(otter, swims, ()), (swims, newt, ()), (newt, swims, ())]);
    graph.add_edge(mink, swims, ());
    let classify_node = |(_, label): (_, &&str)| match label.starts_with(char::is_uppercase) {
        true => Vertex::Attribute(label.to_string()),
        false => Vertex::Object(label.to_string()),
    };
    let filtered = NodeFiltered::from_fn(&graph, |node| node != mink);
    let context = Context::from_bipartite_graph(&filtered, classify_node).unwrap();
    assert!(context.objects().iter().eq(["otter", "newt"]));
    assert!(context.crosses().rows().eq([[0], [0]]));
    graph.add_edge(otter, newt, ());
    let error = Context::from_bipartite_graph(&graph, classify_node).unwrap_err();
    assert!(matches!(error, Error::InvalidEntry { index, .. } if index == [4]));
}

#[test]
fn lattice_of_and_compute_stabilities_reject_out_of_range_index() {
    let pond = build_pond();
    let concepts = Concepts::from_iter([ConceptRef { extent: &[3], intent: &[0] }]);
    let expected = "concept 0 has object 3, but the context has 3 objects";
    assert_eq!(Lattice::of(&pond, &concepts).unwrap_err().to_string(), expected);
    assert_eq!(
        pond.compute_stabilities(&concepts, &Progress::default()).unwrap_err().to_string(),
        expected
    );
}
