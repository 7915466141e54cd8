"""The signatures, defaults and docstrings of the public API."""

import doctest
import inspect
import re
import subprocess
import sys
import tempfile
import typing
import warnings

import pandas as pd
import polysem
import polysem.dask
import pytest
from polysem import Context, Lattice, Metric, Model, Tensor, dcs

STUDIES = typing.get_args(polysem.typing.StudyName)
# The commands whose options each function takes.
COMMANDS = {
    polysem.coin: ["coin"],
    polysem.compare: ["compare"],
    polysem.count: ["count"],
    polysem.count_texts: ["count"],
    polysem.dask.concepts: ["concepts"],
    polysem.dask.count: ["count"],
    polysem.dask.count_concepts: ["concepts"],
    polysem.dask.inventory: ["senses"],
    polysem.fit: ["fit"],
    polysem.fit_shape: ["shape"],
    polysem.induce: ["induce"],
    polysem.load: ["convert"],
    polysem.merge: ["merge"],
    polysem.study: [f"study {name}" for name in STUDIES],
    Context.concepts: ["concepts"],
    Context.count: ["concepts"],
    Context.cover: ["concepts"],
    Context.implications: ["implications"],
    Context.iter_concepts: ["concepts"],
    Context.lattice: ["lattice"],
    Context.reshape: ["concepts"],
    Context.stability: ["concepts"],
    Lattice.save: ["lattice"],
    Metric.associates: ["associates"],
    Metric.recall: ["recall"],
    Model.analogy: ["analogy"],
    Model.associates: ["associates"],
    Model.choose: ["choose"],
    Model.complete: ["complete"],
    Model.concordance: ["senses"],
    Model.find_pairs: ["shape"],
    Model.fit_shape: ["shape"],
    Model.inventory: ["senses"],
    Model.load: ["convert"],
    Model.neighbours: ["neighbours"],
    Model.recall: ["recall"],
    Model.reduce: ["vectors"],
    Model.sense_vectors: ["senses"],
    Model.senses: ["senses"],
    Model.similarities: ["similarity"],
    Model.similarity: ["similarity"],
    Model.subspace: ["similarity"],
    Model.tag: ["tag"],
    Model.weigh: ["convert"],
    Tensor.factor: ["factor"],
    Tensor.read: ["tensor"],
    Tensor.select: ["tensor"],
    Tensor.senses: ["senses"],
    dcs.DcsModel.answers: ["dcs answers"],
    dcs.DcsModel.neighbours: ["dcs neighbours"],
    dcs.denote: ["dcs denote"],
    dcs.train: ["dcs train"],
    dcs.tree: ["dcs tree"],
    dcs.trees: ["dcs tree"],
}
# These defaults are described in words by `--help`, or are spelled out only in Python.
UNLISTED_DEFAULTS = {
    "drop_commonest": 0,
    "extents": True,
    "min_count": 0,
    "prefix": "",
    "skip_rows": 0,
}


def list_public_callables():
    callables = {}
    for module in (polysem, dcs, polysem.dask):
        for name in module.__all__:
            value = getattr(module, name)
            if callable(value):
                callables[f"{module.__name__}.{name}"] = value
            for member_name, member in inspect.getmembers(value) if inspect.isclass(value) else []:
                is_in_package = (getattr(member, "__module__", None) or "").startswith("polysem")
                if (
                    inspect.isroutine(member)
                    and callable(member)
                    and is_in_package
                    and member_name[0] != "_"
                ):
                    callables[f"{name}.{member_name}"] = member
    return callables


def list_keywords(function):
    parameters = inspect.signature(function).parameters.values()
    return {one.name: one for one in parameters if one.kind == one.KEYWORD_ONLY}


def read_options(command, capfd):
    """Returns the help text of each option, by its keyword."""
    assert polysem._native.main(["polysem", *command.split(), "--help"]) == 0
    blocks = re.split(
        r"^ {2,6}(?:-\w, )?--([a-z-]+)(?= |$)", capfd.readouterr().out, flags=re.MULTILINE
    )
    texts = zip(blocks[1::2], blocks[2::2])
    return {flag.replace("-", "_"): " ".join(text.split("\n\n")[0].split()) for flag, text in texts}


def list_choices(annotation):
    if typing.get_origin(annotation) is typing.Literal:
        return set(typing.get_args(annotation))
    return set().union(*map(list_choices, typing.get_args(annotation)))


def test_only_run_and_query_take_variadic_arguments():
    variadic = set()
    for name, value in list_public_callables().items():
        function = value.__init__ if inspect.isclass(value) else value
        parameters = (
            inspect.signature(function).parameters.values()
            if inspect.isfunction(function) or inspect.ismethod(function)
            else []
        )
        if any(one.kind in (one.VAR_KEYWORD, one.VAR_POSITIONAL) for one in parameters):
            variadic.add(name)
    assert variadic == {"polysem.run", "polysem.query"}


def test_every_public_callable_has_an_example():
    callables = list_public_callables()
    assert len(callables) > 100
    assert [name for name, value in callables.items() if ">>>" not in (value.__doc__ or "")] == []


def test_docstring_examples_run_without_temporary_files(example_files, monkeypatch):
    flags = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
    names = [name for name in sys.modules if name.split(".")[0] == "polysem"]
    outcomes = []
    for name in sorted(set(names) - {"polysem.dask"}):
        with monkeypatch.context() as patch, warnings.catch_warnings():
            if name != "polysem._command":
                patch.setattr(tempfile, "tempdir", "absent")
                patch.delattr(polysem._native, "run_command")
            outcome = doctest.testmod(
                sys.modules[name], extraglobs={"polysem": polysem, "pd": pd}, optionflags=flags
            )
        outcomes.append(outcome)
    assert sum(outcome.failed for outcome in outcomes) == 0
    assert sum(outcome.attempted for outcome in outcomes) > 100


def test_defaults_and_choices_equal_those_of_rust(capfd):
    """`--help` prints the `Default` of each options struct, and the variants of each enum."""
    options_by_command = {
        command: read_options(command, capfd) for command in set().union(*COMMANDS.values())
    }
    default_count = 0
    for function, commands in COMMANDS.items():
        overloads = getattr(typing, "get_overloads", lambda _: [])(function)
        for name, parameter in list_keywords(function).items():
            label = f"{function.__qualname__}({name})"
            texts = [options_by_command[command].get(name.rstrip("_")) for command in commands]
            for text in filter(None, texts):
                default_count += check_default(parameter, text, label)
                check_choices(function, parameter, text, label)
            for overload in overloads:
                repeated = list_keywords(overload).get(name, parameter)
                assert repeated.default in (parameter.default, parameter.empty), label
    assert default_count > 100


def check_default(parameter, help_text, label):
    """Returns whether the help has a default value to compare."""
    stated = re.search(r"\[default: (.*?)\]", help_text)
    default = parameter.default
    if stated is None:
        assert default in (None, False, ()) or default == UNLISTED_DEFAULTS[parameter.name], label
        return False
    if default is None or default is False:
        # The library applies its own default.
        return False
    if " " in stated[1]:
        assert str(default) in re.findall(r"\w+", stated[1]), label
        return False
    assert type(default)(stated[1]) == default, label
    return True


def check_choices(function, parameter, help_text, label):
    stated = re.search(r"\[possible values: (.*?)\]", help_text)
    if stated is not None and label != "study(measure)":
        annotation = typing.get_type_hints(function)[parameter.name]
        assert list_choices(annotation) == set(stated[1].split(", ")), label


def test_positional_choices_equal_those_of_rust(model):
    for choices, call in [
        (polysem.typing.Measure, lambda: model.similarity("a1", "a2", "?")),
        (polysem.typing.Shape, lambda: polysem.fit_shape("?", [[1]])),
        (polysem.typing.OutputFormat, lambda: model.save("m.psm", to="?")),
    ]:
        with pytest.raises(ValueError, match=f"one of {', '.join(typing.get_args(choices))}$"):
            call()


def test_every_keyword_is_validated(example_files):
    """A keyword that the native module never read would accept any value."""
    model = polysem.load("corpus.psm")
    context = polysem.load("pond.csv")
    tensor = polysem.load("triples.pst")
    trees = polysem.load("trees.psm")
    metric = polysem.fit("usf", "corpus.psv", measure="metric")
    arguments_by_function = {
        polysem.coin: ["onomatopoeia.txt"],
        polysem.compare: ["bass", model, model],
        polysem.count: ["corpus.txt"],
        polysem.count_texts: [["otter eel"]],
        polysem.fit: ["usf", model],
        polysem.fit_shape: ["collinear", [[0], [1], [2]]],
        polysem.induce: ["sentences.tsv", model],
        polysem.load: ["pond.csv"],
        polysem.merge: [[model]],
        context.lattice().save: ["pond.svg"],
        model.analogy: ["paris", "france", "rome"],
        model.choose: ["otter", ["eel", "tin"]],
        model.find_pairs: ["paris", "france"],
        model.fit_shape: ["collinear", ["otter", "eel", "tin"]],
        model.similarities: [[("otter", "eel")]],
        model.similarity: ["otter", "eel", "cosine"],
        model.tag: ["bass", "a bass"],
        Tensor.read: ["triples.tsv"],
        tensor.factor: [2],
        tensor.senses: ["eat"],
        dcs.denote: ["? eat eel", "facts.tsv"],
        dcs.train: ["parsed.conllu"],
    }
    for function in [model.weigh, model.reduce, tensor.select, tensor.unfold]:
        arguments_by_function[function] = []
    for name in [
        "concepts",
        "count",
        "cover",
        "implications",
        "iter_concepts",
        "lattice",
        "reshape",
        "stability",
    ]:
        arguments_by_function[getattr(context, name)] = []
    for name in [
        "associates",
        "complete",
        "concordance",
        "inventory",
        "neighbours",
        "recall",
        "sense_vectors",
        "senses",
        "subspace",
    ]:
        arguments_by_function[getattr(model, name)] = ["otter"]
    for function in [
        metric.associates,
        metric.recall,
        trees.answers,
        trees.neighbours,
        dcs.tree,
        dcs.trees,
    ]:
        arguments_by_function[function] = ["otter"]

    for function, arguments in arguments_by_function.items():
        for name in list_keywords(function):
            check_rejection(function, arguments, name)
    for study_name, names in polysem._studies._PARAMETERS_BY_STUDY.items():
        for name in set(names.split()) - {"model", "data"}:
            check_rejection(polysem.study, [study_name, model if "model" in names else None], name)


def check_rejection(function, arguments, name):
    with pytest.raises(
        (TypeError, ValueError), match=None if name in ("output", "word", "among") else name
    ):
        function(*arguments, **{name: object()})
        pytest.fail(f"{function.__qualname__} ignores {name}")


def test_none_selects_the_default_and_a_number_may_be_text(model, pond):
    assert pond.count(min_extent="2") == pond.count(min_extent=2)
    assert model.neighbours("bank", top=None, within=None) == model.neighbours("bank")
    assert list(pond.concepts(extents=None, min_extent=None, by=None)) == list(pond.concepts())


def test_study_rejects_a_keyword_of_another_study():
    with pytest.raises(TypeError, match="the toy study does not accept `trials`"):
        polysem.study("toy", trials=5)


def test_only_a_metric_has_queries(model, norms):
    assert not hasattr(polysem.fit(norms, model), "associates")
    polysem.fit(norms, model.reduce(8), measure="metric").save("metric.psf")
    metric = polysem.Fitted.load("metric.psf")
    assert type(metric) is Metric and len(metric.recall("a1", length=3)) == 3


SCRIPT = """\
import polysem
model = polysem.bundled_model()
share: float = model.senses("bass", detail=2)[0].share
many: polysem.Senses = model.senses(["bass"])["bass"]
choice: str | None = model.choose("gull", ["sea", "pond"], weight="log").choice
polysem.fit("usf", model, measure="metric").associates("a")
polysem.study("usf", measure={"mine": lambda cue, target: 1 / len(target), "a": "cosine"})
model.senses("bass", detial=2)
model.complete(["iron"], method="fuzy")
model.similarity("a", "b", "cosin")
model.choose("gull", ["sea", "pond"]).choise
polysem.fit("usf", model).associates("a")
polysem.study("sense")
"""


def test_mypy_rejects_misspelt_keywords_and_choices(tmp_path, pytestconfig):
    (tmp_path / "script.py").write_text(SCRIPT)
    # The root has the configuration and the cache of the package's own check.
    command = [sys.executable, "-m", "mypy", tmp_path / "script.py"]
    output = subprocess.run(
        command, capture_output=True, text=True, check=False, cwd=pytestconfig.rootpath
    ).stdout
    assert set(re.findall(r":(\d+): error", output)) == set(map(str, range(8, 14))), output
