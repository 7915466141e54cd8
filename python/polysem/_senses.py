"""The senses of a word."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypedDict

from ._display import format_fields, render_iframe
from ._results import Records

_MAX_REPR_CONTEXTS = 5


class SenseDefinition(TypedDict):
    """The formal concept of occurrences that defines a sense."""

    intent: list[str]
    support: int
    coverage: float
    precision: float


class SenseConcept(TypedDict):
    """A formal concept of words and contexts."""

    extent: list[str]
    intent: list[str]
    gain: float
    is_characteristic: bool


class SenseFrame(TypedDict):
    """Some words for each mode of a tensor."""

    subject: list[str]
    verb: list[str]
    object: list[str]


class SenseSplit(TypedDict):
    """The `detail` at which a sense splits, and the features of its two parts."""

    detail: float
    parts: list[list[str]]


class Citation(TypedDict):
    source: str
    line: int


class Sense(NamedTuple):
    """One sense, with the fields that `polysem senses --json` prints.

    >>> polysem.bundled_model().senses("bass")[0]
    Sense(share=0.5..., contexts=['baritone', 'basso', ...])
    """

    share: float
    contexts: list[str]
    similar: list[str]
    concepts: list[SenseConcept]
    examples: list[str]
    explained: float | None = None
    part: dict[str, float] | None = None
    definition: SenseDefinition | None = None
    is_name: bool = False
    citations: Sequence[Citation] = ()
    split: SenseSplit | None = None
    frames: Sequence[SenseFrame] = ()
    triconcept: SenseFrame | None = None

    def __repr__(self) -> str:
        return format_fields("Sense", [("share", self.share), ("contexts", self.contexts)])


class Senses(Records[Sense]):
    """The senses of a word, by descending `share`.

    The word vector is the sum of `remainder` and the `part` of each sense.

    >>> polysem.bundled_model().senses("bass")
    <polysem.Senses of 'bass'
      1. 55% baritone, basso, voice, clarinet, lowest
      2. 36% sunfish, fish, freshwater, flesh, lean
      ...>
    """

    _fields = Sense._fields
    word: str
    role: str | None = None
    explained: float | None
    remainder: dict[str, float] | None
    _page: Callable[[], str] | None = None

    def __repr__(self) -> str:
        lines = [f"<polysem.Senses of {self.word!r}"]
        for number, sense in enumerate(self, 1):
            lines.append(
                f"  {number}. {sense.share:3.0%} {', '.join(sense.contexts[:_MAX_REPR_CONTEXTS])}"
            )
        return "\n".join(lines) + ">"

    def _repr_html_(self) -> str:
        return render_iframe(self._page(), 640) if self._page else super()._repr_html_()

    def __getstate__(self) -> dict[str, object]:
        # `_page` references the whole model, so it is not pickled.
        return {**vars(self), "_page": None}


def build_senses(report: dict[str, Any], render_page: Callable[[], str] | None) -> Senses:
    senses = Senses(Sense(**fields) for fields in report["senses"])
    for sense in senses:
        if sense.split is not None:
            sense.split["parts"] = list(sense.split["parts"])
    senses.word = report["word"]
    senses.role = report.get("role")
    senses.explained = report.get("explained")
    senses.remainder = report.get("remainder")
    senses._page = render_page
    return senses
