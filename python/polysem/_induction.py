"""Senses among given sentences, and across two corpora."""

# A str is also an Iterable[str], and takes the first overload.
# mypy: disable-error-code="overload-overlap"

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from typing import Any, TypedDict, overload

from . import _convert, _frames, _native
from ._display import format_items, render_table
from ._lazy import pd
from ._model import Model, bundled_model
from ._results import ByWord, Result
from ._senses import Citation, SenseDefinition
from .typing import Array, Encoder, Frame, Path, Words


class InducedSense(TypedDict):
    share: float
    definition: SenseDefinition | None


class InducedWord(Result):
    """The senses that `induce` found for one word.

    If the input has a `group` column, `groups` has the sense counts of each group. With exactly two
    groups, `change`, `p_value` and `distance` compare them, as in `Comparison`.

    >>> polysem.induce("sentences.tsv", "corpus.psm").words["bass"].sentences
    22
    """

    _rows_field = "senses"
    word: str
    sentences: int
    senses: list[InducedSense]
    groups: list[list[Any]]
    change: float
    p_value: float
    distance: float


@dataclasses.dataclass(frozen=True, repr=False, eq=False)
class InducedSenses:
    """The result of `induce`: a sense label for each sentence, and the senses of each word.

    >>> polysem.induce("sentences.tsv", "corpus.psm")
    <polysem.InducedSenses of 22 sentences with 'bass'>
    """

    words: ByWord[InducedWord]
    _table: pd.DataFrame

    @property
    def labels(self) -> Array:
        """Each sentence's sense number, from 1, or 0 if it lacks the word or any known context."""
        return self._table["sense"].to_numpy(copy=True)

    @property
    def scores(self) -> Array:
        """The cosine similarity of each sentence to its sense."""
        return self._table["score"].to_numpy(copy=True)

    def to_pandas(self) -> pd.DataFrame:
        """Returns the input table with the additional columns `form`, `sense` and `score`.

        An input column with one of these names gets the prefix `input_`.

        >>> list(polysem.induce("sentences.tsv", "corpus.psm").to_pandas().columns)
        ['word', 'sentence', 'form', 'sense', 'score']
        """
        return self._table.copy()

    def __repr__(self) -> str:
        return f"<polysem.InducedSenses of {len(self._table):,} sentences with {format_items(self.words)}>"

    def _repr_html_(self) -> str:
        return render_table(self._table, len(self._table))


def induce(
    table: Frame | Path | Iterable[str],
    model: Model | Path | None = None,
    *,
    word: str | None = None,
    detail: float = 1.0,
    max_senses: int = 8,
    senses: int | None = None,
    transformer: Path | None = None,
    encoder: Encoder | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    skip_rows: int = 0,
) -> InducedSenses:
    """Induces word senses by clustering sentences.

    `table` is a DataFrame or a file with the columns `word` and `sentence`, and optionally
    `position` (character offsets) and `group`. If `word` is given, `table` may be a list of
    sentences. Occurrences are encoded by `transformer` or `encoder` if given, and otherwise by the
    counts of `model`, which defaults to the bundled model. See `Model.senses` for these keywords
    and for `detail`, `max_senses` and `senses`.

    >>> sentences = ["a bass in the river", "bass and trout", "the bass voice", "bass and cello"]
    >>> polysem.induce(sentences, "corpus.psm", word="bass", senses=2).labels
    array([2, 2, 1, 1])
    """
    keywords = dict(locals())
    frame = _to_sentence_frame(table, word)
    if frame is not None:
        del keywords["table"]
    data = (bundled_model() if model is None else _load_model(model))._data
    rows, words = _native.induce_senses(
        data, None if frame is None else _list_rows(frame), keywords
    )
    output = pd.DataFrame(
        rows, columns=["word", "sentence", "id", "group", "form", "sense", "score"]
    )
    labels = output[["form", "sense", "score"]]
    if frame is None:
        frame = output.drop(columns=[name for name in ("id", "group") if output[name].isna().all()])
    else:
        frame = frame.rename(columns={name: f"input_{name}" for name in labels})
        frame = frame.assign(**{str(name): column.to_numpy() for name, column in labels.items()})
    return InducedSenses(ByWord((fields["word"], InducedWord(fields)) for fields in words), frame)


def _to_sentence_frame(table: Any, word: str | None) -> pd.DataFrame | None:
    """Converts `table` to a frame with `word` and `sentence` columns, or None if it is a path."""
    if _convert.is_path(table):
        if word is not None:
            raise TypeError(f"`word` cannot be used when `table` is a path, got {table!r}")
        return None
    if _frames.is_frame(table):
        frame = _frames.to_pandas(table)
    else:
        frame = pd.DataFrame({"sentence": _convert.to_labels(table, "the sentences")})
    if word is not None:
        frame = frame.assign(word=word)
    for name in ("word", "sentence"):
        if name not in frame:
            raise ValueError(f"`table` must have a column {name!r}, got {list(frame.columns)}")
    return frame


def _list_rows(frame: pd.DataFrame) -> list[tuple[str, str, str | None, str | None]]:
    words, sentences = _convert.to_columns(frame[["word", "sentence"]], 2)
    absent = [None] * len(frame)
    positions = map(_format_position, frame.get("position", absent))
    groups = _convert.to_labels(frame["group"], "column 'group'") if "group" in frame else absent
    return list(zip(words, sentences, positions, groups))


def _format_position(value: Any) -> str | None:
    if pd.api.types.is_list_like(value):
        return ",".join(map(str, value))
    return None if pd.isna(value) else str(value)


def _load_model(model: Model | Path) -> Model:
    return model if isinstance(model, Model) else Model.load(model)


class JointSense(TypedDict):
    """A sense in two corpora. Each list has two items: for `model`, and for `against`."""

    shares: list[float]
    definition: SenseDefinition | None
    examples: list[str | None]
    citations: list[Citation | None]


class Comparison(Result):
    """The result of `compare`: the senses of a word in two corpora.

    `change` is the Jensen-Shannon distance of the two sense distributions: 0 if they are equal, and
    1 if no sense is shared. `p_value` is its permutation p-value.

    >>> polysem.compare("bass", "old.psm", "new.psm").occurrences
    [..., ...]
    """

    _rows_field = "senses"
    word: str
    occurrences: list[int]
    change: float
    p_value: float
    distance: float
    senses: list[JointSense]

    def _list_rows(self) -> list[dict[str, Any]]:
        return [
            {
                "sense": number,
                "share": sense["shares"][0],
                "share_against": sense["shares"][1],
                "definition": sense["definition"] and sense["definition"]["intent"],
                "example": sense["examples"][0],
                "example_against": sense["examples"][1],
                "change": self.change,
                "p_value": self.p_value,
            }
            for number, sense in enumerate(self.senses, 1)
        ]


@overload
def compare(
    word: str,
    model: Model | Path,
    against: Model | Path,
    *,
    forms: Words = (),
    detail: float = 1.0,
    max_senses: int = 8,
    senses: int | None = None,
    transformer: Path | None = None,
    encoder: Encoder | None = None,
) -> Comparison: ...
@overload
def compare(
    word: Iterable[str],
    model: Model | Path,
    against: Model | Path,
    *,
    detail: float = 1.0,
    max_senses: int = 8,
    senses: int | None = None,
    transformer: Path | None = None,
    encoder: Encoder | None = None,
) -> ByWord[Comparison]: ...
def compare(
    word: Words,
    model: Model | Path,
    against: Model | Path,
    *,
    forms: Words = (),
    detail: float = 1.0,
    max_senses: int = 8,
    senses: int | None = None,
    transformer: Path | None = None,
    encoder: Encoder | None = None,
) -> Comparison | ByWord[Comparison]:
    """Compares the senses of `word` in two corpora by clustering its occurrences jointly.

    `model` and `against` must both have an occurrence index. The keywords are those of
    `Model.senses`. If `word` is a list, words missing from a corpus are skipped with a warning.

    >>> polysem.compare("bass", "old.psm", "new.psm").change < 0.1
    True
    """
    keywords = dict(locals())
    words = _convert.to_words(word, "word")
    first, second = _load_model(model)._data, _load_model(against)._data
    results = _native.compare_corpora(words, first, second, keywords)
    if isinstance(word, str):
        return Comparison(results[0])
    return ByWord((fields["word"], Comparison(fields)) for fields in results)
