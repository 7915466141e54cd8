import itertools
import json
import pathlib

import networkx
import numpy as np
import pandas as pd
import polysem
import pytest
from polysem import Context
from scipy import sparse


def test_pond_has_known_concepts_and_implications(pond):
    assert set(pond.concepts()) == {
        (("otter", "heron", "newt"), ()),
        (("otter", "newt"), ("swims",)),
        (("heron", "newt"), ("lays eggs",)),
        (("heron",), ("flies", "lays eggs")),
        (("newt",), ("swims", "lays eggs")),
        ((), ("swims", "flies", "lays eggs")),
    }
    assert pond.intent(["heron", "newt"]) == ("lays eggs",)
    assert pond.extent("swims") == ("otter", "newt")
    assert pond.implications() == [(("flies",), ("lays eggs",), 1, 1.0)]
    assert pond.reshape(transpose=True, drop_object="newt").attributes == ("otter", "heron")


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({}, ""),
        ({"min_extent": 4, "max_intent": 3}, "--min-extent 4 --max-intent 3"),
        ({"object": [3, "5"], "limit": None}, "--object 3 --object 5"),
        ({"top": 7, "by": "extent"}, "--top 7 --by extent"),
        ({"limit": np.int64(50)}, "--limit 50"),
        ({"part": "2/3"}, "--part 2/3"),
    ],
)
def test_concepts_equal_the_commands(noise, cli, options, flags):
    noise.save("noise.cxt")
    printed = cli(f"concepts noise.cxt --json {flags}")
    expected = [(tuple(item["extent"]), tuple(item["intent"])) for item in printed]
    assert expected
    assert list(noise.concepts(**options)) == list(noise.iter_concepts(**options)) == expected
    assert noise.count(**options) == len(expected)


def test_arrays_are_closed_sets(noise):
    concepts, crosses = noise.concepts(), noise.to_numpy()
    extents, intents = concepts.extents.toarray(), concepts.intents.toarray()
    assert np.array_equal(~(intents @ ~crosses.T), extents)
    assert np.array_equal(~(extents @ ~crosses), intents)
    without_extents = noise.concepts(extents=False)
    assert np.array_equal(without_extents.supports, extents.sum(axis=1))
    assert without_extents.to_pandas().equals(concepts.to_pandas().drop(columns="extent"))
    assert concepts[-2:] == list(concepts)[-2:]
    with pytest.raises(ValueError, match="extents=False"):
        without_extents[0]


def test_iteration_is_lazy():
    contranominal = Context(~np.eye(60, dtype=bool))
    first = list(itertools.islice(contranominal.iter_concepts(), 5000))
    assert len(set(first)) == 5000
    assert all(len(extent) + len(intent) == 60 for extent, intent in first)


def test_all_constructors_give_equal_contexts(pond):
    frame = pond.to_pandas()
    pairs = [(item, other) for item in pond.objects for other in pond.intent(item)]
    pond.save("pond.csv")
    for context in [
        Context(frame.astype("boolean")),
        Context(frame.astype(int).astype(pd.SparseDtype(int, 0))),
        Context(np.asfortranarray(frame.to_numpy()), frame.index, frame.columns),
        Context(sparse.coo_matrix(frame.to_numpy()), frame.index, frame.columns),
        Context(polysem.Matrix(frame * 2.5)),
        Context.from_pairs(pairs),
        Context.from_pairs(pd.DataFrame(pairs)),
        polysem.load("pond.csv"),
    ]:
        assert context.to_pandas().equals(frame)


def test_explicit_zero_is_not_an_incidence():
    matrix = sparse.csr_array(([1, 0], [0, 1], [0, 2]), shape=(1, 2))
    assert Context(matrix).intent("0") == ("0",)


def test_query_preserves_special_characters_in_labels():
    names = ["#1", 'a "b"', "c, d", "null"]
    assert Context.from_values(pd.DataFrame({"x": names})).attributes == tuple(
        f"x={name}" for name in names
    )
    (written,) = polysem.query("lattice", Context(np.eye(4), names))
    assert written["concepts"][0]["extent"] == names


def test_intent_accepts_integer_label():
    assert Context(np.eye(2)).intent([1]) == ("1",)


def test_from_values_applies_scales():
    frame = pd.DataFrame({"legs": [4, 2], "home": ["river", "tree"]})
    scaled = Context.from_values(frame, {"legs": "ordinal", "home": "nominal"})
    assert scaled.intent("0") == ("legs>=2", "legs>=4", "home=river")
    assert Context.from_values(frame).extent("legs=2") == ("1",)


def test_the_lattice_equals_the_commands(noise, cli):
    noise.save("noise.cxt")
    lattice = noise.lattice(min_extent=12)
    for name in ["json", "svg", "dot"]:
        lattice.save(f"python.{name}")
        cli(f"lattice noise.cxt --min-extent 12 -o cli.{name}")
        assert (
            pathlib.Path(f"python.{name}").read_bytes() == pathlib.Path(f"cli.{name}").read_bytes()
        )
    written = json.loads(pathlib.Path("cli.json").read_text())
    assert [list(concept.extent) for concept in lattice] == [
        item["extent"] for item in written["concepts"]
    ]
    assert lattice.supports.tolist() == [len(concept.extent) for concept in lattice]


def test_the_graph_is_the_cover_relation(noise):
    lattice = noise.lattice(min_extent=10)
    graph = lattice.to_networkx()
    extents = {node: set(extent) for node, extent in graph.nodes(data="extent")}
    order = networkx.DiGraph((a, b) for a in extents for b in extents if extents[b] < extents[a])
    assert set(graph.edges) == set(networkx.transitive_reduction(order).edges)
    assert lattice.lower(0) == sorted(graph.successors(0))
    assert lattice.upper(-1) == sorted(graph.predecessors(len(lattice) - 1))


def test_meet_and_join_return_concept_indices(pond):
    lattice = pond.lattice()
    assert lattice[lattice.meet(1, 2)].extent == ("newt",)
    assert lattice.join(1, 2) == 0
    with pytest.raises(IndexError):
        lattice.meet(0, 6)


def test_rules_equal_the_commands(noise, cli):
    noise.save("noise.cxt")
    rules = noise.implications(min_support=6, min_confidence=0.7)
    printed = cli("implications noise.cxt --min-support 6 --min-confidence 0.7 --json")
    assert min(rule.confidence for rule in rules) < 1
    assert json.loads(json.dumps([rule._asdict() for rule in rules])) == printed


def test_cover_and_stability_return_tables(pond):
    assert pond.cover()["gain"].sum() == 5
    assert pond.implications(min_support=9).to_pandas().premise.empty
    assert len(pond.stability(min_extent=2)) == 3


def test_mushroom_has_known_concept_count(real_data):
    mushroom = Context.load(real_data / "benchmarks" / "mushroom.dat.zst")
    assert len(mushroom.concepts(extents=False, min_extent=1, min_intent=1)) == 238_709
