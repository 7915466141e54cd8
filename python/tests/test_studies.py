"""Custom measures, and the parts of a report."""

import pathlib
import typing
from xml.etree import ElementTree

import pandas as pd
import polysem
import pytest


def test_custom_measures_equal_the_built_in_one(model, norms):
    pairs = [(a, b) for a in model.words for b in model.words if a < b]
    table = model.similarities(pairs, "conditional").drop(columns="measure")
    scores = {
        **dict(zip(zip(table.a, table.b), table.forward)),
        **dict(zip(zip(table.b, table.a), table.backward)),
    }
    directed = pd.DataFrame([(*pair, score) for pair, score in scores.items()])
    measures = {
        "built in": "conditional",
        "both ways": table,
        "directed": directed,
        "function": lambda *pair: scores.get(pair),
    }
    summary = polysem.study("usf", model, norms, measure=measures).summary.set_index("measure")
    for name in ["both ways", "directed", "function"]:
        for column in ["coverage", "both_rho_mean", "both_direction_mean", "both_rank"]:
            assert summary.loc[name, column] == pytest.approx(summary.loc["conditional", column])


def test_table_of_only_the_normed_pairs_gets_no_rank(model, norms):
    report = polysem.study("usf", model, norms, measure=model.similarities(norms, "conditional"))
    outcome = report.results["measures"][-1]
    assert (outcome["measure"], outcome["coverage"]) == ("table: conditional", 1)
    assert outcome["both"]["rank"] is None


@pytest.mark.parametrize(
    ("measure", "error", "message"),
    [
        (lambda cue, target: 1 / 0, ZeroDivisionError, None),
        (lambda cue, target: "high", TypeError, None),
        ([lambda cue, target: 1, lambda cue, target: 2], ValueError, "same name"),
        (pd.DataFrame([("a1", "a2", 1), ("a1", "a2", 2)]), ValueError, "two scores"),
        ({"frequency": lambda cue, target: 1}, ValueError, "built in"),
        (pd.DataFrame([("a1", "a2")]), ValueError, "must have the columns"),
    ],
)
def test_invalid_measure_is_an_error(model, norms, measure, error, message):
    with pytest.raises(error, match=message):
        polysem.study("usf", model, norms, measure=measure)


ARGUMENTS = {
    "senses": (["corpus.psm", "labelled.tsv"], {"protocol": "clustering"}),
    "categories": (["corpus.psm", "battig.csv"], {}),
    "usf": (["corpus.psm", "usf"], {"measure": "conditional"}),
    "choice": (["corpus.psv", "usf"], {}),
    "phrases": (["trees.psm", "data"], {}),
    "entailment": (["trees.psm", "sick"], {}),
    "order-effects": ([], {"trials": 5}),
    "analogy": (["corpus.psv", "analogies.txt"], {}),
    "similarity": (["corpus.psm", "ratings"], {"rank": 5}),
    "parallelograms": (["corpus.psm", "analogies.txt"], {"rank": 5}),
    "toy": ([], {"seed": 1}),
}


@pytest.mark.parametrize("name", typing.get_args(polysem.typing.StudyName))
def test_report_equals_the_command_and_loads_again(name, example_files):
    arguments, keywords = ARGUMENTS[name]
    report = polysem.study(name, *arguments, **keywords)
    polysem.run(
        f"study {name}", output="out", **dict(zip(["model", "data"], arguments)), **keywords
    )
    pathlib.Path("out/other.svg").write_text("<svg>unrelated</svg>")
    assert polysem.Report.load("out") == report
    assert len(report.summary) > 0 and report.summary.select_dtypes("number").shape[1] > 0
    assert len(report.figures) == report.html.count("<svg")
    for figure in report.figures.values():
        assert ElementTree.fromstring(figure.svg).get("aria-label") == figure.title
