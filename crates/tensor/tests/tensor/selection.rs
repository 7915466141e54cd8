//! The calls that take options structs, and the checked accessors.

use polysem_tensor::{Error, Mode, Tensor, TensorReadOptions, UnfoldOptions};
use serde_json::{from_value, json};

fn build_tensor() -> Tensor {
    Tensor::from_triples([
        ("otter", "eat", "eel", 1),
        ("heron", "eat", "eel", 2),
        ("heron", "stalk", "newt", 5),
    ])
    .unwrap()
}

#[test]
fn select_computes_pmi_before_slicing() {
    let options = json!({"slices": [["2", "eat"]], "keep": ["object"], "weight": "ppmi"});
    let objects = build_tensor().select(&from_value(options).unwrap()).unwrap();
    assert_eq!(objects.shape(), [1]);
    assert!((objects.get(&["eel"]).unwrap() - (8f64 / 3.0).ln()).abs() < 1e-12);
}

#[test]
fn select_distinguishes_unknown_and_filtered_words() {
    let select_subject = |word| {
        let options = json!({"slices": [["subject", word]], "min_count": 2});
        build_tensor().select(&from_value(options).unwrap())
    };
    assert!(matches!(select_subject("otter"), Err(Error::Empty(_))));
    assert!(matches!(select_subject("stoat"), Err(Error::UnknownLabel { .. })));
}

#[test]
fn find_top_entries_sorts_by_descending_weight() {
    assert_eq!(build_tensor().find_top_entries(2), [2, 1]);
}

#[test]
fn to_model_with_selects_the_layout() {
    let tensor = build_tensor();
    for (mode, direct_sum, row, column, expected) in [
        (None, false, "eat", "eel", 3.0),
        (Some("verb"), false, "eat", "heron eel", 2.0),
        (Some("1"), true, "heron", "newt", 5.0),
    ] {
        let options = UnfoldOptions { mode: mode.map(String::from), direct_sum };
        let model = tensor.to_model_with(&options).unwrap();
        assert_eq!(model.counts().unwrap().get(row, column).unwrap(), expected);
    }
    let result = tensor.to_model_with(&UnfoldOptions { mode: None, direct_sum: true });
    assert!(matches!(result, Err(Error::InvalidParameter { name: "mode", .. })));
}

#[test]
fn checked_accessors_return_none_out_of_range() {
    let tensor = build_tensor();
    assert_eq!(tensor.try_compute_sums(Mode::Verb), Some(vec![3.0, 5.0]));
    assert_eq!(tensor.get_coordinates(0), Some(&[0, 1, 1][..]));
    assert!(tensor.get_entry(2).unwrap().eq(["heron", "stalk", "newt"]));
    assert!(tensor.get_axis(3).is_none() && tensor.try_compute_sums(3).is_none());
    assert!(tensor.get_coordinates(3).is_none() && tensor.get_entry(3).is_none());
    assert_eq!([1, 2].map(|word| tensor.axes()[0].get_position(word)), [Some(1), None]);
}

#[test]
fn column_order_round_trips_through_serde() {
    for columns in ["count,verb,subject,object", "object,subject,verb"] {
        let options: TensorReadOptions = from_value(json!({"columns": columns})).unwrap();
        assert_eq!(json!(options)["columns"], columns);
    }
}
