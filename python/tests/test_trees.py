"""Tensors and DCS."""

import json
import pathlib

import numpy as np
import pandas as pd
import polysem
import pytest
from polysem import Tensor, dcs


@pytest.fixture
def triples(toy):
    return pd.read_csv(toy / "parallelepiped.tsv", sep="\t")


def test_all_constructors_give_equal_tensors(toy, triples):
    read = Tensor.read(toy / "parallelepiped.tsv")
    assert read.shape == (8, 3, 6)
    assert read.words["verb"] == ("wear", "live", "eat")
    for tensor in [Tensor(triples), Tensor(triples.to_numpy()), Tensor(read.to_pandas(), "weight")]:
        assert tensor.to_pandas().equals(read.to_pandas())
    assert Tensor([("a", "b", "c")] * 2, [1, 2.5]).to_pandas().weight.tolist() == [3.5]
    assert read.select(slice="verb=eat", keep="object").to_pandas().weight.tolist() == [4, 4]


def test_tensors_equal_the_commands(triples, cli):
    tensor = Tensor(triples)
    tensor.save("t.pst")
    cli("unfold t.pst --mode verb -o verbs.psm")
    assert tensor.unfold("verb").to_pandas().equals(polysem.load("verbs.psm").to_pandas())
    assert tensor.triconcepts((2, 1, 1)).to_dict("records") == cli(
        "triconcepts t.pst --min-size 2,1,1 --json"
    )
    factors = tensor.factor(3, seed=4)
    assert [factors.fit] == cli("factor t.pst --rank 3 --seed 4 --json -o f.json")
    saved = json.loads(pathlib.Path("f.json").read_text())
    np.testing.assert_array_equal(factors.factors["verb"], np.float32(saved["factors"][1]))


def test_tensor_senses_equal_the_command(cli):
    topics = [("team", "win", ["game", "match", "final"]), ("band", "sing", ["song", "hymn"])]
    tensor = Tensor(
        [
            (subject, verb, item)
            for subject, synonym, items in topics
            for verb in ["play", synonym]
            for item in items
        ]
    )
    tensor.save("t.pst")
    senses = tensor.senses("play")
    assert senses.role == "verb"
    assert [sense.triconcept["verb"] for sense in senses] == [["play", "win"], ["play", "sing"]]
    [printed] = cli("senses play -m t.pst --json")
    assert [sense.frames for sense in senses] == [sense["frames"] for sense in printed["senses"]]
    assert tensor.senses("team").role == "noun"


def test_tucker_rebuilds_the_tensor(triples):
    factors = Tensor(triples).factor((4, 3, 6), method="tucker", weight="count")
    dense = np.einsum("abc,ia,jb,kc->ijk", factors.core, *factors.factors.values())
    indices = [rows.index.get_indexer(triples[mode]) for mode, rows in factors.factors.items()]
    np.testing.assert_allclose(dense[tuple(indices)], 1, atol=1e-4)
    assert np.abs(dense).sum() == pytest.approx(24, abs=1e-2)


def test_dcs_equals_the_commands(toy, triples, cli):
    model = dcs.train(toy / "parallelepiped.txt", dimension=12, threads=1)
    cli("dcs train --dimension 12 --threads 1 -o cli.psm", toy / "parallelepiped.txt")
    printed = cli("dcs score --json -m cli.psm", toy / "parallelepiped.tsv")
    assert model.score(triples[["verb", "object", "subject"]]).tolist() == [
        record["score"] for record in printed
    ]
    assert np.isnan(model.score([("otter", "wear", "tie")])[0])
    a, b = "king wear tie", "tie wear king"
    assert model.similarity(a, b) == cli("dcs similarity --json -m cli.psm", a, b)[0]["cosine"]
    assert model.vector(a).shape == (12,)
    answers = cli("dcs answers --json -m cli.psm", "king wear ?")
    assert [record._asdict() for record in model.answers("king wear ?")] == answers
    assert len(model.neighbours(a, top=2)) == 2


def test_denote_entail_and_tree_return_known_results(triples):
    assert set(dcs.denote("? live palace", triples).word) == {"king", "queen", "kings", "queens"}
    assert dcs.entail("man sell drug", "no man sell drug")["verdict"] == "contradiction"
    assert [node["word"] for node in dcs.tree("dog bite man")["nodes"]] == ["bite", "dog", "man"]
