"""Studies: experiments that compare methods with their baselines."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Literal, get_args

from . import _convert, _frames, _native
from ._files import Dataset
from ._lazy import pd
from ._report import Report
from ._space import Space
from .dcs import DcsModel
from .typing import (
    Encoder,
    Frame,
    Inputs,
    Measure,
    Measures,
    Path,
    StudyName,
    VectorFormat,
    Weight,
    WordList,
)

_COMMON_PARAMETERS = "name threads encoding delimiter header skip_rows"
_SPACE_PARAMETERS = (
    "model data from_ vocab rank power weight smoothing shift threshold row_top min_count "
    "drop_commonest keep_commonest"
)
_PARAMETERS_BY_STUDY = {
    "senses": "model data nouns pseudo_words protocol detail max_senses senses transformer encoder",
    "categories": "model data",
    "usf": "model data measure frequencies vectors",
    "choice": _SPACE_PARAMETERS,
    "phrases": "model data plain vectors",
    "entailment": "model data",
    "order-effects": "data trials seed",
    "analogy": _SPACE_PARAMETERS,
    "similarity": _SPACE_PARAMETERS,
    "parallelograms": f"{_SPACE_PARAMETERS} sizes section seed",
    "toy": "seed",
}


def study(
    name: StudyName,
    model: Dataset | Path | None = None,
    data: Inputs | None = None,
    *,
    measure: Measures | None = None,
    frequencies: Path | Frame | None = None,
    vectors: Space | Path | None = None,
    nouns: WordList | Frame | None = None,
    pseudo_words: int = 200,
    protocol: Literal["tagging", "clustering"] | None = None,
    detail: float = 1.0,
    max_senses: int = 8,
    senses: int | None = None,
    transformer: Path | None = None,
    encoder: Encoder | None = None,
    plain: DcsModel | Path | None = None,
    trials: int = 5000,
    sizes: int | Iterable[int] | None = None,
    section: str | None = None,
    seed: int = 0,
    from_: VectorFormat | Literal["fasttext"] | None = None,
    vocab: int | None = None,
    rank: int | None = None,
    power: float | None = None,
    weight: Weight | None = None,
    smoothing: float | None = None,
    shift: float | None = None,
    threshold: float | None = None,
    row_top: int | None = None,
    min_count: int = 0,
    drop_commonest: int = 0,
    keep_commonest: int | None = None,
    threads: int | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    skip_rows: int = 0,
) -> Report:
    """Runs the study `name` on `model`, and returns its report.

    `data` is a gold-standard file, a directory, a DataFrame, or a list of these.

    Each study takes the keywords that `polysem study NAME --help` lists:

    - `usf`: `measure`, `frequencies` and `vectors`. A measure is a name, a function of a cue and a
      target, or a DataFrame of `cue, target, score` or of `a, b, forward, backward`. Give several
      in a list, or in a dict whose keys name the custom measures.
    - `senses`: `nouns`, `pseudo_words`, `protocol`, and the keywords of `Model.senses`.
    - `phrases`: the baselines `plain` and `vectors`.
    - `order-effects`: `trials` and `seed`. `toy`: `seed`.
    - `analogy`, `similarity` and `choice`: the keywords described in `Space`.
    - `parallelograms`: the keywords described in `Space`, and `sizes`, `section` and `seed`.

    >>> def shorter(cue, target):
    ...     return 1 / len(target)
    >>> polysem.study("usf", "corpus.psm", "usf", measure=["cosine", shorter]).summary.measure.tolist()
    ['cosine', 'frequency', 'shorter']
    """
    keywords = dict(locals())
    _check_parameters(name, keywords)
    if measure is not None:
        keywords["measure"], keywords["custom_measures"] = _split_measures(measure)
    return Report(name, dict(sorted(_native.run_study(name, keywords))))


def _check_parameters(name: str, arguments: dict[str, Any]) -> None:
    """Raises `TypeError` for a non-default argument that the study `name` would ignore."""
    if name not in _PARAMETERS_BY_STUDY:
        return
    allowed = f"{_COMMON_PARAMETERS} {_PARAMETERS_BY_STUDY[name]}".split()
    for parameter, value in arguments.items():
        default = (study.__kwdefaults__ or {}).get(parameter)
        is_default = value is None or isinstance(value, (int, float)) and value == default
        if parameter not in allowed and not is_default:
            raise TypeError(f"the {name} study does not accept `{parameter}`")


def _split_measures(measure: Any) -> tuple[list[str], list[tuple[str, object]]]:
    """Splits `measure` into built-in measure names and `(name, custom measure)` pairs."""
    if isinstance(measure, Mapping):
        named_measures = list(measure.items())
    else:
        is_single = (
            not isinstance(measure, Iterable)
            or isinstance(measure, str)
            or _frames.is_frame(measure)
        )
        named_measures = [(None, item) for item in ([measure] if is_single else measure)]
    if not named_measures:
        raise ValueError("`measure` is empty")
    built_in = []
    custom: list[tuple[str, object]] = []
    for name, item in named_measures:
        if isinstance(item, str):
            built_in.append(item)
        elif _frames.is_frame(item):
            custom += _list_score_tables(_frames.to_pandas(item), name)
        elif callable(item):
            custom.append((name or getattr(item, "__name__", type(item).__name__), item))
        else:
            raise TypeError(f"`measure` takes names, functions and DataFrames, got {item!r}")
    if len(dict(custom)) < len(custom):
        raise ValueError("two custom measures have the same name; give `measure` as a dict")
    for name, _ in custom:
        if name in get_args(Measure) or not str(name).isprintable():
            raise ValueError(
                f"a custom measure cannot be named {name!r}, which is built in or unprintable; "
                "give `measure` as a dict with another name"
            )
    return built_in, custom


def _list_score_tables(frame: pd.DataFrame, name: str | None) -> list[tuple[str, object]]:
    """Returns `(name, (cues, targets, scores))` for each measure in `frame`."""
    if "measure" in frame:
        groups = frame.groupby("measure", sort=False, observed=True)
        return [
            table
            for label, rows in groups
            for table in _list_score_tables(
                rows.drop(columns="measure"), f"{name or 'table'}: {label}"
            )
        ]
    if {"forward", "backward"} <= set(frame.columns):
        pairs = (
            frame[["a", "b"]]
            if {"a", "b"} <= set(frame.columns)
            else frame.drop(columns=["forward", "backward"])
        )
        firsts, seconds = _convert.to_columns(pairs, 2)
        scores = [*frame["forward"].astype(float), *frame["backward"].astype(float)]
        return [(name or "table", (firsts + seconds, seconds + firsts, scores))]
    if frame.shape[1] != 3:
        raise ValueError(
            "a table in `measure` must have the columns cue, target, score or a, b, forward, "
            f"backward, got {list(frame.columns)}"
        )
    if {"cue", "target"} <= set(frame.columns):
        frame = frame[["cue", "target", *frame.columns.drop(["cue", "target"])]]
    return [
        (name or "table", (*_convert.to_columns(frame, 2), frame.iloc[:, 2].astype(float).tolist()))
    ]
