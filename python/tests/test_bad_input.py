import collections
import errno
import pathlib

import numpy as np
import pandas as pd
import polysem
import pytest
from polysem import Context, Matrix, Model, Tensor, Vectors
from scipy import sparse

FRAME_WITH_NULL = pd.DataFrame({"swims": [1, None]}, index=["otter", "heron"])


@pytest.mark.parametrize("dataset_type", [Context, Matrix, Model, Vectors])
@pytest.mark.parametrize(
    ("table", "message"),
    [
        (FRAME_WITH_NULL, "missing in row heron, column swims"),
        (FRAME_WITH_NULL.astype("boolean"), "missing in row heron"),
        (FRAME_WITH_NULL.astype(pd.SparseDtype(float)), "missing in row heron"),
        (pd.DataFrame({"swims": ["X", ""]}), "column 'swims' must be numeric"),
        (pd.DataFrame(np.eye(2), index=["a", "a"]), "'a' more than once"),
        (pd.DataFrame(np.eye(2), index=["a", None]), "missing value at position 1"),
        (np.array([[1, np.nan]]), r"entry \(0, 1\) must be finite, got nan"),
        (np.array([[np.inf]]), "got inf"),
        (np.ones(3), r"shape \(3,\)"),
        (np.ones((2, 2), complex), "expected real numbers"),
        (np.ma.masked_equal([[1, 0]], 0), "masked"),
    ],
)
def test_constructor_rejects_invalid_table(dataset_type, table, message):
    with pytest.raises(ValueError, match=message):
        dataset_type(table)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Context("pond.cxt"), TypeError, "got a str"),
        (lambda: polysem.bundled_model().tag("bass", FRAME_WITH_NULL), TypeError, "one column"),
        (lambda: polysem.run("convert", "pond.cxt", "-"), ValueError, "must be a file"),
        (lambda: Context([[0, 2]]), ValueError, "must be 0 or 1, got 2"),
        (lambda: Context(np.eye(2), ["a"]), ValueError, "must have 2 labels, got 1"),
        (lambda: Context(np.eye(2), "ab"), TypeError, "not one string"),
        (lambda: Matrix(np.eye(2), {"b": 1, "a": 0}), TypeError, "ordered sequence, got a dict"),
        (lambda: Matrix(np.eye(2), {"a", "b"}), TypeError, "ordered sequence, got a set"),
        (lambda: Matrix(np.eye(2), np.array([["a"], ["b"]])), TypeError, "one column"),
        (lambda: Matrix(sparse.coo_array((2**40, 2))), ValueError, "too large for 0 nonzeros"),
        (lambda: Matrix([[1, -1e308]]), ValueError, "at most 1e"),
        (
            lambda: Context.from_pairs([{"a": 1, "b": 2}]),
            TypeError,
            "row 0 must be an ordered sequence",
        ),
        (lambda: Tensor(collections.Counter([("a", "b", "c")])), TypeError, "expected rows"),
        (lambda: polysem.bundled_model().tag("bass", [["a", "bass"]]), TypeError, "has a list"),
        (lambda: polysem.count_texts(["a b"], stop_words=FRAME_WITH_NULL), TypeError, "one column"),
        (lambda: Context([[1]]).lattice().save("-", to="svg"), ValueError, "must be a file"),
        (lambda: Context([[1]]).save(pathlib.Path("-")), ValueError, "must be a file"),
        (lambda: polysem.fit_shape("linear", np.eye(3)), ValueError, "`equation` is required"),
        (lambda: polysem.configure(threads=-1), ValueError, "from 1 to 1024"),
        (lambda: polysem.configure(threads=50_000), ValueError, "from 1 to 1024"),
        (lambda: polysem.run("words", threads=50_000), ValueError, "1..=1024"),
        (lambda: Context.from_pairs(["ab"]), ValueError, "must have 2 words"),
        (lambda: Context.from_values(FRAME_WITH_NULL), ValueError, "missing in row heron"),
        (lambda: Matrix(sparse.csr_array([[np.nan]])), ValueError, "NaN"),
        (lambda: Model([[1, -1]]), ValueError, "-1"),
        (lambda: Tensor([("a", "b", None)]), ValueError, "missing value"),
        (lambda: Tensor([("a", "b", "c")], [-1]), ValueError, "the weight of .* must be 0 or"),
        (lambda: Tensor([("a", "b", "c")], [1, 2]), ValueError, "each of the 2 `weights`"),
        (lambda: Tensor(pd.DataFrame({"s": ["a"], "o": ["b"], "n": [2]})), ValueError, "`weights`"),
        (lambda: Tensor([]), ValueError, None),
        (lambda: polysem.fit_shape("cube", np.eye(4)), ValueError, "expected one of parallelogram"),
        (lambda: polysem.fit_shape("parallelogram", np.eye(3)), ValueError, "3"),
        (lambda: polysem.count("absent.txt"), FileNotFoundError, "absent.txt"),
        (lambda: polysem.count_texts([]), ValueError, "the texts"),
        (
            lambda: polysem.count_texts(["a b", np.nan]),
            TypeError,
            "text 1 must be a str, got a float",
        ),
        (lambda: polysem.count_texts(["a b"], window=0), ValueError, "window"),
        (lambda: polysem.study("sense"), KeyError, 'did you mean "senses"'),
        (lambda: polysem.study("categories"), ValueError, "`model` must be"),
        (
            lambda: polysem.study("analogy", polysem.bundled_model(), FRAME_WITH_NULL),
            ValueError,
            "missing",
        ),
        (lambda: polysem.dcs.tree("eat(("), ValueError, None),
    ],
)
def test_call_rejects_invalid_argument(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"min_extnt": 1}, TypeError, "min_extnt"),
        ({"min_extent": -1}, ValueError, "`min_extent` must be a non-negative integer, got -1"),
        ({"min_extent": True}, ValueError, "got True"),
        ({"object": []}, ValueError, "`object` must be at least one label"),
        ({"object": "oter"}, polysem.UnknownLabelError, 'did you mean "otter"'),
        ({"top": 2, "limit": 2}, ValueError, "cannot be used with"),
        ({"part": "4/3"}, ValueError, "from 1 to 3, got 4"),
    ],
)
def test_mining_rejects_invalid_option(pond, options, error, message):
    for method in (pond.count, pond.concepts, pond.iter_concepts):
        with pytest.raises(error, match=message):
            method(**options)


def test_query_rejects_unknown_word_and_oversized_diagram(model, noise):
    for call in (
        model.senses,
        model.neighbours,
        lambda word: model.similarity("a1", word, "trace"),
    ):
        with pytest.raises(KeyError, match='^unknown word "bnak"; did you mean "bank"'):
            call("bnak")
    with pytest.raises(ValueError, match="max_concepts"):
        noise.lattice().to_svg()


def test_load_rejects_wrong_type_and_truncated_or_missing_file(model):
    model.save("m.psm")
    with pytest.raises(polysem.FormatError, match="m.psm: expected a Tensor, got a Model"):
        Tensor.load("m.psm")
    pathlib.Path("cut.psm").write_bytes(pathlib.Path("m.psm").read_bytes()[:-100])
    with pytest.raises(polysem.FormatError, match="cut.psm"):
        polysem.load("cut.psm")
    with pytest.raises(FileNotFoundError) as caught:
        polysem.load("absent.psm")
    assert (caught.value.errno, caught.value.filename) == (errno.ENOENT, "absent.psm")


def test_count_texts_propagates_iterator_exception():
    def texts():
        yield from ["otter eel " * 100] * 5000
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        polysem.count_texts(texts())


def test_warning_has_filename_of_caller():
    with pytest.warns(polysem.InputWarning, match="none of the stop words") as caught:
        polysem.count_texts(["otter eel"], stop_words=["heron"])
    assert caught[0].filename == __file__


def test_empty_context_has_one_concept():
    for shape in [(0, 0), (0, 2), (2, 0)]:
        empty = Context(np.zeros(shape))
        assert len(empty.concepts()) == len(empty.lattice()) == 1
    assert Context(np.eye(2)).concepts(min_extent=3).extents.shape == (0, 2)


def test_output_never_replaces_the_loaded_file(model):
    model.reduce(8, output="v.psv")
    with pytest.raises(ValueError, match="would replace an input"):
        polysem.load("v.psv").reduce(2, output="v.psv")
    assert polysem.load("v.psv").to_numpy().shape[1] == 8
