"""Concepts, one at a time and as arrays."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, overload

from ._display import MAX_DISPLAYED_ROWS, format_fields, render_table
from ._lazy import CachedAttribute, np, pd, sparse
from .typing import Array


class Concept(NamedTuple):
    """A formal concept: a maximal set of objects (`extent`) and their attributes (`intent`).

    >>> polysem.Context([["tea", "milk"], ["tea"]]).concepts(min_extent=2)[0]
    Concept(extent=('0', '1'), intent=('tea',))
    """

    extent: tuple[str, ...]
    intent: tuple[str, ...]

    def __repr__(self) -> str:
        return format_fields("Concept", zip(self._fields, self))


class Rule(NamedTuple):
    """An implication or association rule between sets of attributes.

    `confidence` is the proportion of the objects with `premise` that also have `conclusion`.

    >>> polysem.Context([["tea", "milk"], ["tea"]]).implications()[0]
    Rule(premise=(), conclusion=('tea',), support=2, confidence=1.0)
    """

    premise: tuple[str, ...]
    conclusion: tuple[str, ...]
    support: int
    confidence: float

    def __repr__(self) -> str:
        return format_fields("Rule", zip(self._fields, self))


class ConceptList(Sequence[Concept]):
    """A sequence of concepts whose labels are looked up on access."""

    def _get_concept(self, index: int) -> Concept:
        raise NotImplementedError

    @overload
    def __getitem__(self, index: int) -> Concept: ...
    @overload
    def __getitem__(self, index: slice) -> list[Concept]: ...
    def __getitem__(self, index: int | slice) -> Concept | list[Concept]:
        selected = range(len(self))[index]
        if isinstance(selected, int):
            return self._get_concept(selected)
        return list(map(self._get_concept, selected))

    def __iter__(self) -> Iterator[Concept]:
        return map(self._get_concept, range(len(self)))

    def to_pandas(self) -> pd.DataFrame:
        """Returns a DataFrame with one row per concept.

        >>> polysem.Context([["tea", "milk"], ["tea"]]).concepts().to_pandas()
           extent       intent  support
        0  (0, 1)       (tea,)        2
        1    (0,)  (tea, milk)        1
        """
        return self._build_frame(len(self))

    def _build_frame(self, row_count: int) -> pd.DataFrame:
        return pd.DataFrame(self[:row_count], columns=list(Concept._fields))

    def __repr__(self) -> str:
        return f"<polysem.{type(self).__name__} of {len(self):,} concepts>"


class _LabelSets:
    """All extents or all intents: the concatenated label indices, and the size of each set."""

    def __init__(self, labels: tuple[str, ...], sizes: Array, members: Array) -> None:
        self.labels = labels
        self.sizes = sizes
        self.members = members

    @CachedAttribute
    def _offsets(self) -> Array:
        return np.concatenate([[0], np.cumsum(self.sizes, dtype=np.int64)])

    @CachedAttribute
    def _label_array(self) -> Array:
        return np.array(self.labels, dtype=object)

    def get_labels(self, index: int) -> tuple[str, ...]:
        members = self.members[self._offsets[index] : self._offsets[index + 1]]
        return tuple(self._label_array.take(members).tolist())

    def to_scipy(self) -> sparse.csr_array[Any]:
        arrays = np.ones(len(self.members), dtype=bool), self.members, self._offsets.copy()
        return sparse.csr_array(arrays, shape=(len(self.sizes), len(self.labels)))


class Concepts(ConceptList):
    """A sequence of concepts, stored in arrays at 4 bytes per extent or intent member.

    >>> polysem.Context([["tea", "milk"], ["tea"]]).concepts().supports
    array([2, 1])
    """

    def __init__(
        self, labels: Sequence[tuple[str, ...]], arrays: Sequence[Array], has_extents: bool
    ) -> None:
        self._arrays = arrays
        self._has_extents = has_extents
        objects, attributes = labels
        supports, object_indices, intent_sizes, attribute_indices = arrays
        self._extents = _LabelSets(objects, supports, object_indices)
        self._intents = _LabelSets(attributes, intent_sizes, attribute_indices)

    def __len__(self) -> int:
        return len(self._extents.sizes)

    def _get_concept(self, index: int) -> Concept:
        return Concept(self._require_extents().get_labels(index), self._intents.get_labels(index))

    def _require_extents(self) -> _LabelSets:
        if not self._has_extents:
            raise ValueError(
                "the concepts were mined with extents=False; use `supports` and `intents`"
            )
        return self._extents

    @property
    def supports(self) -> Array:
        """The extent size of each concept."""
        return self._extents.sizes.astype(np.int64)

    @property
    def extents(self) -> sparse.csr_array[Any]:
        """A sparse Boolean matrix with one row per concept and one column per object."""
        return self._require_extents().to_scipy()

    @property
    def intents(self) -> sparse.csr_array[Any]:
        """A sparse Boolean matrix with one row per concept and one column per attribute."""
        return self._intents.to_scipy()

    def _build_frame(self, row_count: int) -> pd.DataFrame:
        sides = {"extent": self._extents} if self._has_extents else {}
        sides["intent"] = self._intents
        columns = {name: [*map(side.get_labels, range(row_count))] for name, side in sides.items()}
        return pd.DataFrame({**columns, "support": self.supports[:row_count]})

    def _repr_html_(self) -> str:
        return render_table(self._build_frame(min(len(self), MAX_DISPLAYED_ROWS)), len(self))
