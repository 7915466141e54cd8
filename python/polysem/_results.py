"""The containers that results share."""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeVar

from . import _native
from ._display import MAX_DISPLAYED_ROWS, format_fields, format_items, render_table
from ._lazy import pd
from .typing import Path

T = TypeVar("T")


class Scored(NamedTuple):
    """A word and its score in a ranking.

    >>> polysem.bundled_model().neighbours("trout")[0]
    Scored(word=..., score=...)
    """

    word: str
    score: float

    def __repr__(self) -> str:
        return format_fields("Scored", zip(self._fields, self))


class Scores(NamedTuple):
    """The scores of a pair in both directions. `forward` has the first word as the cue.

    >>> forward, backward = polysem.bundled_model().similarity("trout", "fish", "trace")
    >>> forward > backward
    True
    """

    forward: float
    backward: float


class Records(list[T]):
    """A list of named tuples.

    >>> [word for word, score in polysem.bundled_model().neighbours("violin", top=2)]
    [...]
    """

    _fields: tuple[str, ...] | None = None

    def to_pandas(self) -> pd.DataFrame:
        """Returns a DataFrame with one row per record.

        >>> list(polysem.bundled_model().neighbours("trout").to_pandas().columns)
        ['word', 'score']
        """
        return pd.DataFrame(list(self), columns=self._fields)

    def __repr__(self) -> str:
        return f"[{format_items(self)}]"

    def _repr_html_(self) -> str:
        return render_table(
            pd.DataFrame(self[:MAX_DISPLAYED_ROWS], columns=self._fields), len(self)
        )


def build_records(record_type: Any, rows: Iterable[Iterable[object]]) -> Records[Any]:
    records = Records(map(record_type._make, rows))
    records._fields = record_type._fields
    return records


class ByWord(dict[str, T]):
    """A dict from each query word to its result.

    >>> polysem.bundled_model().neighbours(["trout", "violin"])
    <polysem.ByWord of 2 words: 'trout', 'violin'>
    """

    def to_pandas(self) -> pd.DataFrame:
        """Concatenates the rows of all results, with the query word in the column `query`.

        >>> polysem.bundled_model().neighbours(["trout", "violin"], top=3).to_pandas().shape
        (6, 3)
        """
        results: dict[str, Any] = self
        rows = [
            {"query": word, **row}
            for word, result in results.items()
            for row in (
                [record._asdict() for record in result]
                if isinstance(result, Records)
                else result._list_rows()
            )
        ]
        return pd.DataFrame(rows, columns=None if rows else ["query"])

    def __repr__(self) -> str:
        return f"<polysem.ByWord of {len(self):,} words: {format_items(self)}>"

    def _repr_html_(self) -> str:
        head = ByWord(itertools.islice(self.items(), MAX_DISPLAYED_ROWS)).to_pandas()
        return f"<p>{len(self):,} words</p>" + render_table(head, len(head))


def build_rankings(
    query: object, words: list[str], rankings: list[list[tuple[str, float]]]
) -> Records[Scored] | ByWord[Records[Scored]]:
    """Returns one ranking if `query` is a single word, and otherwise one for each of `words`."""
    records = [build_records(Scored, ranking) for ranking in rankings]
    return records[0] if isinstance(query, str) else ByWord(zip(words, records))


class Result(dict[str, Any]):
    """A dict of result fields, which are also accessible as attributes.

    >>> inference = polysem.dcs.entail("otter eat eel", "no otter eat eel")
    >>> inference.verdict == inference["verdict"] == "contradiction"
    True
    """

    # The field that has the rows of `to_pandas`. Without one, the result is a single row.
    _rows_field: ClassVar[str | None] = None

    # A type checker sees only the fields that a subclass declares.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name in self:
                return self[name]
            raise AttributeError(f"{type(self).__name__} has no field {name!r}")

    def __dir__(self) -> Iterable[str]:
        return [*super().__dir__(), *self]

    def _list_rows(self) -> list[dict[str, Any]]:
        return [dict(self)] if self._rows_field is None else self[self._rows_field]

    def to_pandas(self) -> pd.DataFrame:
        """Returns the main table of the result, or else its fields as one row.

        >>> polysem.dcs.tree("otter eat eel").to_pandas().word.tolist()
        ['eat', 'otter', 'eel']
        """
        return pd.DataFrame(self._list_rows())

    def __repr__(self) -> str:
        return format_fields(type(self).__name__, self.items())

    def _repr_html_(self) -> str | None:
        table = self.to_pandas()
        return render_table(table, len(table))


@dataclasses.dataclass(frozen=True, repr=False)
class Figure:
    """An SVG figure, which a notebook displays.

    >>> polysem.study("toy").figures["Figure 3.3"]
    <polysem.Figure 'Figure 3.3'>
    """

    title: str
    svg: str

    def save(self, path: Path) -> None:
        """Writes the figure to `path`, which must have the extension `.svg`.

        >>> polysem.study("toy").figures["Figure 3.3"].save("cube.svg")
        """
        _native.save_picture(self.svg, {"path": path})

    def __repr__(self) -> str:
        return f"<polysem.Figure {self.title!r}>"

    def _repr_svg_(self) -> str:
        return self.svg


class DrawnResult(Result):
    """A result with an SVG figure, which a notebook displays."""

    def __init__(self, fields: Mapping[str, Any], render: Callable[[], str]) -> None:
        super().__init__(fields)
        self._render = render

    def to_svg(self) -> str:
        """Returns the figure as SVG.

        >>> polysem.dcs.tree("otter eat eel").to_svg()[:4]
        '<svg'
        """
        return self._render()

    def save(self, path: Path) -> None:
        """Writes the figure to `path`, which must have the extension `.svg`.

        >>> polysem.dcs.tree("otter eat eel").save("tree.svg")
        """
        Figure(type(self).__name__, self.to_svg()).save(path)

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def _repr_html_(self) -> None:
        """Returns None, because a notebook would display HTML instead of the SVG figure."""

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), (dict(self), functools.partial(str, self.to_svg()))
