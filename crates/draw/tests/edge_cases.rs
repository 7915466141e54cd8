//! Plots of labels with control characters, and of degenerate coordinates.

use polysem_draw::{
    CrossTablePlot, Diagram, DiagramNode, IntervalPlotRow, TreePlotNode, Wireframe, draw_intervals,
    draw_tree, page,
};

#[test]
fn plots_replace_control_characters_and_escape_markup() {
    const LABEL: &str = "a\u{0}\u{1b}\u{202e}<b>";
    let node = DiagramNode { objects: vec![0], ..DiagramNode::default() };
    let diagram = Diagram { objects: vec![LABEL.into()], nodes: vec![node], ..Diagram::default() };
    let table = CrossTablePlot {
        row_labels: vec![LABEL],
        column_labels: vec![LABEL],
        crosses: vec![[0, 0]],
        blocks: vec![],
    };
    let wireframe = Wireframe { points: &[[0.0; 3]], labels: &[LABEL], edges: &[] };
    for text in [
        diagram.to_svg().into_string(),
        diagram.to_dot(),
        diagram.to_tikz(),
        page(LABEL, table.draw(LABEL)).into_string(),
        draw_tree(&[TreePlotNode { label: LABEL.into(), parent_edge: None }], LABEL).into_string(),
        wireframe.draw_flat(LABEL).into_string(),
    ] {
        assert!(text.contains("a\u{fffd}\u{fffd}\u{fffd}"), "{text}");
        assert!(!text.contains(['\u{0}', '\u{1b}', '\u{202e}']) && !text.contains("<b>"), "{text}");
    }
}

#[test]
fn plots_of_coincident_points_or_nan_values_have_no_nan_coordinates() {
    let wireframe =
        Wireframe { points: &[[1.0; 3]; 3], labels: &["a", "b", "c"], edges: &[[0, 1], [1, 2]] };
    for svg in [
        wireframe.draw_flat("dot"),
        wireframe.draw_upright("dot"),
        wireframe.draw_solid("dot"),
        draw_intervals(&[IntervalPlotRow { name: "a", values: [f64::NAN; 3] }], "rho"),
    ] {
        assert!(svg.0.contains(">a<") && !svg.0.contains("NaN"), "{}", svg.0);
    }
}
