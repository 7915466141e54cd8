import pathlib

import numpy as np
import pandas as pd
import polysem
import pytest
from polysem import Model


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({}, ""),
        ({"window": (1, 3), "vocab": 50, "min_count": 3}, "--window 1,3 --vocab 50 --min-count 3"),
        (
            {"decay": "harmonic", "stop_words": ["A0", "b1"]},
            "--decay harmonic --stop-words stop.txt",
        ),
        (
            {"contexts": "documents", "stop_words": "stop.txt"},
            "--contexts documents --stop-words stop.txt",
        ),
    ],
)
def test_counts_equal_the_commands(corpus, lines, cli, options, flags):
    pathlib.Path("stop.txt").write_text("a0\nb1\n")
    cli(f"count -o cli.psm {flags}", corpus)
    actual = polysem.count(corpus, **options)
    actual.save("python.psm")
    assert pathlib.Path("python.psm").read_bytes() == pathlib.Path("cli.psm").read_bytes()
    streamed = polysem.count_texts((line + "\n" for line in lines), **options)
    assert streamed.to_pandas().equals(actual.to_pandas())


def test_each_text_is_a_document():
    model = polysem.count_texts(pd.Series(['Otters "eat"\neels', "été eels"]), stop_at="document")
    counts = model.to_pandas()
    assert (counts.loc["otters", "eels"], counts.loc["eels", "été"]) == (1, 1)
    assert model.frequencies["eels"] == 2


def test_count_and_load_decode_latin1():
    pathlib.Path("old.csv").write_bytes(",été\nhéron,x\n".encode("latin1"))
    assert polysem.count("old.csv", encoding="latin1").words == ("héron", "x", "été")
    assert polysem.load("old.csv", encoding="latin1", from_="cross").extent("été") == ("héron",)


def test_count_texts_counts_across_chunks():
    model = polysem.count_texts("otter eel " * 50 for _ in range(20_000))
    assert model.frequencies.tolist() == [1_000_000] * 2


def test_merge_equals_full_count(lines, model):
    first, second = (
        polysem.count_texts(part, vocab_file=model) for part in (lines[:1000], lines[1000:])
    )
    second.save("second.psm")
    assert polysem.merge([first, "second.psm"]).to_pandas().equals(model.to_pandas())


def test_ppmi_equals_numpys(model):
    counts = model.to_numpy()
    with np.errstate(divide="ignore"):
        pmi = np.log(counts * counts.sum() / np.outer(counts.sum(axis=1), counts.sum(axis=0)))
    actual = Model(model.to_scipy(), model.words, model.contexts)
    for weighed in [model.weigh(), actual.weigh(), polysem.Matrix(counts).weigh(weight="ppmi")]:
        np.testing.assert_allclose(weighed.to_numpy(), pmi.clip(0), atol=1e-6)


def test_senses_equal_the_commands(model, stored, cli):
    senses = model.senses("Bank", max_senses=3)
    (printed,) = cli("senses bank --max-senses 3 --json -m", stored)
    assert {sense.contexts[0][0] for sense in senses} == {"a", "b"}
    assert list(senses) == [polysem.Sense(**record) for record in printed["senses"]]
    assert (senses.word, senses.remainder) == ("bank", printed["remainder"])
    records = {record["word"]: record["senses"] for record in cli("senses --all --json -m", stored)}
    assert {
        word: [polysem.Sense(**record) for record in actual] for word, actual in records.items()
    } == model.inventory()
    assert model.sense_vectors(["bank"]).words == ("bank#1", "bank#2")


def test_tags_equal_the_commands(model, stored, corpus, lines, cli):
    tags = model.tag("bank", lines)
    assert set(tags) == {0, 1, 2}
    assert tags.tolist() == [
        record["sense"] for record in cli("tag --json bank", corpus, "-m", stored)
    ]


def test_similarities_equal_the_commands(model, stored, norms, cli):
    pairs = pd.DataFrame([("a1", "bank"), ("bank", "b7"), ("a1", "otter")], columns=["a", "b"])
    pairs.to_csv("pairs.csv", index=False)
    fitted = polysem.fit(norms, model, output="fit.psf")
    scores = model.similarities(pairs, fitted=fitted)
    printed = pd.DataFrame(cli("similarity --pairs pairs.csv --fitted fit.psf --json -m", stored))
    pd.testing.assert_frame_equal(scores, printed, check_exact=True)
    assert scores[scores.b == "otter"].forward.isna().all()
    for row in scores[scores.b == "bank"].itertuples():
        actual = model.similarity("a1", "bank", row.measure, fitted=fitted)
        assert actual == pytest.approx((row.forward, row.backward), rel=1e-4)
    (projected,) = cli("similarity a1 bank --measure cosine --without b1,b2 --json -m", stored)
    assert (
        model.similarity("a1", "bank", "cosine", without=["b1", "b2"]).forward
        == projected["forward"]
    )


def test_the_trace_is_that_of_the_subspaces(model):
    a, b = model.subspace("a1"), model.subspace("bank")
    overlap = ((a @ b.T) ** 2).sum()
    assert model.similarity("a1", "bank", "trace") == pytest.approx(
        (overlap / len(a), overlap / len(b)), rel=1e-4
    )


def test_rankings_equal_the_commands(model, stored, cli):
    for actual, line in [
        (model.neighbours("bank", top=4, without="a1"), "neighbours bank --top 4 --without a1"),
        (model.neighbours("bank", among=["b3"]), "neighbours bank --among b3,"),
        (model.analogy("a1", "b1", "a2", method="3cosmul"), "analogy a1 b1 a2 --method 3cosmul"),
        (model.complete(["c1", "c2"], top=3), "complete c1 c2 --top 3"),
        (model.associates("bank"), "associates bank"),
    ]:
        assert actual
        assert actual == [
            (record["word"], record["score"]) for record in cli(f"{line} --json -m", stored)
        ]
    assert model.choose("a1", ["b2", "a2"])["choice"] == "a2"
    assert model.recall("c1", length=4, seed=2).to_dict("records") == cli(
        "recall c1 --length 4 --seed 2 --json -m", stored
    )


def test_reduced_vectors_equal_the_command_and_numpy(model, stored, norms, cli):
    vectors = model.reduce(8)
    cli("vectors --rank 8 -o cli.psv", stored)
    assert vectors.to_pandas().equals(polysem.load("cli.psv").to_pandas())
    a, b = vectors.vectors_of(["a1", "bank"])
    copy = polysem.Vectors(vectors.to_pandas())
    assert copy.cosine("a1", "bank") == pytest.approx(
        a @ b / np.linalg.norm(a) / np.linalg.norm(b), rel=1e-5
    )
    assert "Bank" in copy and "otter" not in copy
    metric = polysem.fit(norms, copy, measure="metric")
    best = metric.associates("a5")[0]
    assert metric.similarities([("a5", best.word)]).forward[0] == pytest.approx(
        best.score, rel=1e-4
    )


def test_fit_shape_returns_known_distances(toy):
    counts = polysem.count(toy / "parallelepiped.txt")
    words = ["king", "queen", "man", "woman"]
    assert counts.fit_shape("parallelogram", words, weight="count")["distance"] == 0
    assert counts.find_pairs("king", "queen", top=3).shape[0] == 3
    fit = polysem.fit_shape("parallelogram", [[0, 0], [1, 0], [0, 1], [1, 3]], order="given")
    assert (fit["distance"], fit["corners"]) == (pytest.approx(1), [0, 1, 2, 3])


def test_coined_words_are_new():
    known = set(polysem.bundled_model().words[:100])
    coined = polysem.coin([*known, ""], limit=5, hidden=8)
    assert len(set(coined["words"]) - known) == 5


def test_a_replaced_file_does_not_change_a_model(model):
    model.save("m.psm")
    loaded = Model.load("m.psm")
    polysem.count_texts(["otter eel"]).save("m.psm")
    assert loaded.complete(["c1", "c2"]) == model.complete(["c1", "c2"])
