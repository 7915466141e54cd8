"""polars and Arrow tables, ordered categories, and baskets."""

import numpy as np
import pandas as pd
import polars as pl
import polysem
import pyarrow as pa
import pytest
from polysem import Context, Matrix, Model, Tensor, Vectors, dcs

each_frame_type = pytest.mark.parametrize(
    "build_frame", [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch]
)
each_column_type = pytest.mark.parametrize(
    "build_column", [pd.Series, pl.Series, pa.array, lambda values: pa.chunked_array([values])]
)


@pytest.mark.parametrize("build_frame", [pl.DataFrame, pa.table])
def test_matrix_keeps_column_names_and_a_label_column(build_frame):
    columns = {"swims": [1, 0], "flies": [False, True]}
    for dataset_type in (Context, Matrix, Model):
        assert list(dataset_type(build_frame(columns)).to_pandas()) == ["swims", "flies"]
    labelled = build_frame({"animal": ["otter", "heron"], **columns})
    assert Context(labelled).extent("flies") == ("heron",)
    assert Vectors(labelled).words == ("otter", "heron")
    assert polysem.query("concepts", labelled) == polysem.query("concepts", Context(labelled))
    for invalid in [
        {"animal": ["otter", None], **columns},
        {"swims": [1, None]},
        {"a": [True, None], "b": [1, 0]},
    ]:
        with pytest.raises(ValueError, match="missing"):
            Context(build_frame(invalid))


@each_frame_type
def test_rows_keep_column_names_and_reject_nulls(build_frame, model):
    columns = {"who": ["otter"], "does": ["eat"], "what": ["eel"]}
    assert list(Tensor(build_frame(columns)).words) == ["who", "does", "what"]
    assert Tensor(build_frame({**columns, "n": [3]}), "n").info().total == 3
    with_null = build_frame({"a": ["a1", None], "b": ["a2", "a3"], "c": ["x", "y"]})
    for call in (Tensor, Context.from_pairs, Context.from_values, model.similarities):
        with pytest.raises(ValueError, match="missing"):
            call(with_null)


@each_column_type
def test_columns_are_labels_and_texts(build_column):
    assert Matrix(np.eye(2), build_column(["otter", "eel"])).rows == ("otter", "eel")
    assert polysem.count_texts(build_column(["otter eel"])).words == ("eel", "otter")
    with pytest.raises(ValueError, match="missing value at position 1"):
        Matrix(np.eye(2), build_column(["otter", None]))
    with pytest.raises(TypeError, match="text 1 must be a str"):
        polysem.count_texts(build_column(["otter eel", None]))


def test_arrow_null_in_a_row_is_rejected():
    with pytest.raises(ValueError, match="missing value"):
        Context.from_pairs(zip(pa.array(["otter", None]), pa.array(["swims", "flies"])))


LEVELS = ["low", "mid, or so", "high"]
VALUES = ["high", "low", "mid, or so"]


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"risk": pd.Categorical(VALUES, LEVELS, ordered=True)}),
        pl.DataFrame({"risk": pl.Series(VALUES, dtype=pl.Enum(LEVELS))}),
        pa.table({"risk": pa.DictionaryArray.from_arrays([2, 0, 1], LEVELS, ordered=True)}),
    ],
)
def test_ordered_categories_keep_their_order(frame):
    for scale in ["ordinal", {"risk": "ordinal"}]:
        ordinal = Context.from_values(frame, scale)
        assert ordinal.attributes == tuple(f"risk>={level}" for level in LEVELS)
        assert ordinal.extent("risk>=mid, or so") == ("0", "2")
    nominal = Context.from_values(frame)
    assert nominal.attributes == tuple(f"risk={level}" for level in LEVELS)
    assert nominal.intent(0) == ("risk=high",)


def test_from_values_takes_a_label_column_and_dates():
    frame = pl.DataFrame({"name": ["otter", "eel"], "legs": [4, 0]})
    assert Context.from_values(frame, {"legs": "ordinal"}).extent("legs>=4") == ("otter",)
    days = pd.Categorical(pd.to_datetime(["2021-01-01", "2020-01-01"]), ordered=True)
    assert Context.from_values(pd.DataFrame({"day": days}), "ordinal").to_numpy().sum() == 3


def test_pairs_keep_the_order_of_categories():
    pairs = pd.DataFrame({"who": list("abc"), "risk": pd.Categorical(VALUES, LEVELS, ordered=True)})
    context = Context.from_pairs(pairs)
    assert (context.attributes, context.intent("a")) == (tuple(LEVELS), ("high",))


BASKETS = [["tea", "milk", "tea"], [], ["jam", "tea"]]


@pytest.mark.parametrize(
    "baskets",
    [
        BASKETS,
        tuple(map(tuple, BASKETS)),
        pd.Series(BASKETS),
        pl.Series(BASKETS),
        pa.array(BASKETS),
    ],
)
def test_lists_of_names_are_baskets(baskets):
    context = Context(baskets)
    assert context.attributes == ("tea", "milk", "jam")
    assert context.to_numpy().tolist() == [[1, 1, 0], [0, 0, 0], [1, 0, 1]]


def test_baskets_of_numbers_need_to_be_unambiguous():
    assert Context([[3, 7], [7]]).extent(7) == ("0", "1")
    assert Context([{0, 1}, {1}]).extent(1) == ("0", "1")
    assert Context([["tea", "milk"], ["jam", "tea"]]).shape == (2, 3)
    assert Context.from_baskets(iter([[0, 1], [1, 0]]), ["a", "b"]).extent(0) == ("a", "b")
    with pytest.raises(ValueError, match="from_baskets"):
        Context([[3, 7], [7, 8]])
    with pytest.raises(ValueError, match="differ in length"):
        Context([[1, 0], [1]])
    with pytest.raises(ValueError, match="are text"):
        Context([["1", "0"], ["0", "1"]])
    with pytest.raises(TypeError, match="pd.DataFrame"):
        Context({"swims": [1, 0], "flies": [0, 1]})
    assert Context({"Ann": set("dcba")}).intent("Ann") == tuple("abcd")
    with pytest.raises(ValueError, match="basket 1 has a missing value"):
        Context([["tea"], [None]])


@pytest.mark.parametrize("build_frame", [pd.DataFrame, pl.DataFrame])
def test_header_is_never_data(build_frame, example_files):
    """Each header is a valid row of its table."""

    def build_with_header(rows, header):
        return build_frame(dict(zip(header, map(list, zip(*rows)))))

    model = polysem.load("corpus.psm")
    questions = [("paris", "france", "rome", "italy"), ("tokyo", "japan", "madrid", "spain")]
    categories = pd.read_csv("battig.csv").to_numpy().tolist()
    for name, rows, header in [
        ("analogy", questions, ["seoul", "korea", "rome", "italy"]),
        (
            "similarity",
            [("otter", "eel", 3), ("tin", "ore", 2), ("tin", "eel", 1)],
            ["sun", "moon", "7"],
        ),
        ("categories", categories, ["water", "rain"]),
    ]:
        expected = polysem.study(name, model, pd.DataFrame(rows)).items
        assert polysem.study(name, model, build_with_header(rows, header)).items.equals(expected), (
            name
        )
    triples = build_with_header([("otter", "eat", "eel")], ["heron", "eat", "eel"])
    assert dcs.denote("? eat eel", triples).word.tolist() == ["otter"]
    assert Tensor.read(triples).shape == (1, 1, 1)


def test_count_texts_keeps_control_characters_apart():
    texts = ["\ufeffotter\r\neel", "", "BZh9 a\x1eb\0c"]
    counts = polysem.count_texts(texts, contexts="documents", stop_at="document").to_pandas()
    assert counts.sum().tolist() == [2, 0, 4]
