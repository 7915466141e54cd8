"""The accepted types of arrays, frames, words and paths."""

import os
import pathlib
import unicodedata

import numpy as np
import pandas as pd
import polysem
import pytest
from polysem import Context, Matrix, Model, Tensor, Vectors, dcs
from scipy import sparse

POINTS = np.array([[0, 0], [1, 0], [0, 1], [1, 3]])


def create_strided_view(element_type):
    records = np.zeros(POINTS.shape, dtype=[("flag", "u1"), ("value", element_type)])
    records["value"] = POINTS
    return records["value"]


@pytest.mark.parametrize(
    "table",
    [
        *(
            POINTS.astype(element_type)
            for element_type in ["u1", "i2", "u8", "f2", ">f4", ">f8", "longdouble"]
        ),
        *map(create_strided_view, ["f4", "f8"]),
        np.frombuffer(b"-" + POINTS.astype(float).tobytes(), offset=1).reshape(POINTS.shape),
        np.asfortranarray(POINTS, dtype=float),
        POINTS[::-1, ::-1].astype("f4", order="C")[::-1, ::-1],
        *map(sparse.coo_array(POINTS).asformat, ["coo", "csr", "csc", "lil", "dok", "dia", "bsr"]),
        sparse.csr_array(([1, 1, 2, 1, 1], [0, 1, 1, 0, 1], [0, 0, 1, 2, 5])),
        pd.DataFrame(POINTS).astype("Int64"),
        pd.DataFrame(POINTS).astype(pd.SparseDtype(float, 0)),
    ],
)
def test_every_layout_gives_the_same_numbers(table):
    for dataset_type in [Matrix, Model, Vectors]:
        assert np.array_equal(dataset_type(table).to_numpy(), POINTS)
    assert polysem.fit_shape("parallelogram", table, order="given")["distance"] == pytest.approx(1)


def test_duplicate_entries_are_summed_as_in_scipy():
    duplicated = sparse.csr_array(([True, True], [0, 0], [0, 2]))
    assert Matrix(duplicated).to_numpy().tolist() == [[1]]
    with pytest.raises(ValueError, match="must be 0 or 1, got 2"):
        Context(sparse.csr_array(([1, 1], [0, 0], [0, 2])))
    assert duplicated.nnz == 2


def test_context_accepts_frame_without_columns():
    assert Context(pd.DataFrame(index=["otter"])).shape == (1, 0)


def test_labels_accept_bytes_series_and_integers():
    assert Matrix(np.eye(2), np.array([b"otter", b"eel"])).rows == ("otter", "eel")
    assert Matrix(np.eye(2), pd.Series({"rows": "a", "columns": "b"})).rows == ("a", "b")
    assert Tensor(pd.DataFrame([("a", "b", "c", 2)]), 3).to_pandas().to_dict("records") == [
        {"subject": "a", "verb": "b", "object": "c", "weight": 2}
    ]


def test_labels_are_composed_as_in_files():
    composed, decomposed = (unicodedata.normalize(form, "héron") for form in ["NFC", "NFD"])
    assert Context([[1]], [decomposed]).intent(composed) == ("0",)
    assert Context.from_pairs([(decomposed, "a"), (composed, "b")]).objects == (composed,)
    assert Vectors(np.eye(2), [decomposed, composed]).words == (decomposed, composed)


@pytest.fixture(scope="module")
def punctuated_vectors():
    words = ["-a", "--b", "1,000", "1", "=c", ",", '"']
    return Vectors(np.random.default_rng(1).normal(size=(len(words), 3)), words)


def test_queries_accept_words_with_leading_hyphen(punctuated_vectors):
    plain = Vectors(punctuated_vectors.to_numpy(), list("abcdefg"))
    assert punctuated_vectors.find_pairs("-a", "--b").distance.equals(
        plain.find_pairs("a", "b").distance
    )
    ratings = pd.DataFrame([("-a", "=c", 1), ("--b", "1", 2), ("1,000", "-a", 3)])
    items = polysem.study("similarity", punctuated_vectors, ratings).items
    assert items.iloc[:, 2:5].to_numpy().tolist() == ratings.to_numpy().tolist()


def test_queries_accept_words_with_commas(punctuated_vectors):
    candidates = ["1,000", ",", '"']
    assert {word for word, _ in punctuated_vectors.neighbours("-a", among=candidates)} == set(
        candidates
    )
    assert {word for word, _ in punctuated_vectors.neighbours("-a", except_=candidates)} == {
        "--b",
        "1",
        "=c",
    }
    assert set(punctuated_vectors.recall("-a", among=candidates).word) == set(candidates)
    plain = Vectors(punctuated_vectors.to_numpy(), list("abcdefg"))
    expected = [score for _, score in plain.neighbours("a", without=["c"])]
    assert [
        score for _, score in punctuated_vectors.neighbours("-a", without=["1,000"])
    ] == expected


def test_file_arguments_accept_every_path_type(model, norms):
    pathlib.Path("text.txt").write_text("otter eats eel")
    pathlib.Path("stop.txt").write_text("eats")
    stop, text = sorted(os.scandir(), key=os.fspath)
    assert polysem.count(text, stop_words=stop).words == ("eel", "otter")
    assert polysem.count(b"text.txt", stop_words=[stop]).words == ("eel", "otter")
    fitted = polysem.fit(norms, model, output=pathlib.Path("fit.psf"))
    assert model.similarity("a1", "a2", "association", fitted="fit.psf") == model.similarity(
        "a1", "a2", "association", fitted=fitted
    )


def test_file_arguments_accept_objects(model):
    model.save("m.psm")
    vectors = model.reduce(8)
    assert vectors.neighbours("bank", within="bank#1", senses=model) == vectors.neighbours(
        "bank", within="bank#1", senses="m.psm"
    )
    assert polysem.count_texts(["a1 b1 otter"], vocab_file=vectors).words == model.words


def test_file_arguments_accept_frames(pond, model, norms):
    assert polysem.query("concepts", pond.to_pandas()) == polysem.query("concepts", pond)
    expected = model.associates("a1", fitted=polysem.fit(norms, model))
    for frame in [norms.set_index(["cue", "target"]), norms.set_axis([5, 6, 7], axis=1)]:
        assert model.associates("a1", fitted=polysem.fit(frame, model)) == expected
    values = pd.DataFrame({"legs": [2]}, index=["héron"])
    assert polysem.query("concepts", values, scale={"legs": "nominal"}, encoding="latin1") == [
        {"extent": ["héron"], "intent": ["legs=2"]}
    ]


def test_an_empty_table_has_its_columns(pond, punctuated_vectors):
    triples = pd.DataFrame([("otter", "eat", "eel")])
    for full, empty in [
        (pond.stability(), pond.stability(min_extent=9)),
        (pond.cover(), Context([[0]]).cover()),
        (punctuated_vectors.recall("1"), punctuated_vectors.recall("1", length=0)),
        (punctuated_vectors.find_pairs("-a", "1"), punctuated_vectors.find_pairs("-a", "1", top=0)),
        (Tensor(triples).triconcepts(), Tensor(triples).triconcepts((2, 2, 2))),
        (dcs.denote("? eat eel", triples), dcs.denote("? eat otter", triples)),
        (dcs.denote("otter eat eel", triples), dcs.denote("eel eat otter", triples)),
    ]:
        assert empty.empty and not full.empty
        assert list(empty.columns) == list(full.columns)


def test_mutating_intents_does_not_change_concepts(pond):
    concepts = pond.concepts()
    before, intents = list(concepts), concepts.intents
    intents.data[:] = False
    intents.eliminate_zeros()
    assert list(concepts) == before


def test_the_header_of_a_frame_is_never_guessed():
    for frame, shape in [
        (pd.DataFrame({"animal": ["otter", "heron"], "trait": ["swims", "flies"]}), [2, 2]),
        (pd.DataFrame({"# of it": ["a;b", "c;d"], "trait": ["x;y", "x;y"]}), [2, 1]),
        (pd.DataFrame([["object", "attribute"], ["otter", "swims"]]), [2, 2]),
        (pd.DataFrame([[0, 1], [1, 2], [0, 1]]), [2, 2]),
        (pd.DataFrame({"from": ["from", "from"], "to": ["to", "the"]}), [1, 2]),
    ]:
        assert polysem.query("info", frame)[0]["shape"] == shape


def test_table_options_are_keywords():
    pathlib.Path("table.csv").write_text("Title\n0:1:2\n10:20:5\n")
    options = {"delimiter": ":", "skip_rows": 1}
    with pytest.raises(polysem.FormatError, match="line 2: ambiguous header"):
        polysem.load("table.csv", **options)
    assert polysem.load("table.csv", header=True, **options).shape == (1, 1)
    assert polysem.load("table.csv", header=False, **options).shape == (2, 2)


def test_a_model_of_fractions_warns_and_a_repeated_shard_is_rejected(model):
    with pytest.warns(polysem.InputWarning, match="raw counts and not weights"):
        polysem.Model(model.weigh().to_scipy())
    with pytest.raises(ValueError, match="same shard as model 1"):
        polysem.merge([model, model])
