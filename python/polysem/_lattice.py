"""Concept lattices."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._concepts import Concept, ConceptList
from ._lazy import np
from .typing import Array, Path

if TYPE_CHECKING:
    import networkx

    from ._context import Context


class Lattice(ConceptList):
    """A concept lattice: a sequence of concepts by descending extent size, and their edges.

    >>> polysem.Context([["tea"], ["milk"]]).lattice()
    <polysem.Lattice of 4 concepts>
    """

    def __init__(self, context: Context, keywords: dict[str, Any]) -> None:
        self.context = context
        self._keywords = keywords
        self._lattice = _native.Lattice(context._data, keywords)

    def __len__(self) -> int:
        return len(self._lattice)

    def _get_concept(self, index: int) -> Concept:
        sides = zip(self.context._labels, self._lattice.get_concept(index))
        return Concept._make(tuple(map(labels.__getitem__, members)) for labels, members in sides)

    @property
    def edges(self) -> Array:
        """An array with one row of concept indices `(upper, lower)` per edge."""
        return self._lattice.get_edges().reshape(-1, 2).astype(np.int64)

    @property
    def supports(self) -> Array:
        """The extent size of each concept."""
        return self._lattice.get_supports().astype(np.int64)

    def upper(self, concept: int) -> list[int]:
        """Returns the indices of the upper neighbours of the concept at index `concept`.

        >>> polysem.Context([["tea"], ["milk"]]).lattice().upper(-1)
        [1, 2]
        """
        return self._lattice.get_neighbours(concept)[0]

    def lower(self, concept: int) -> list[int]:
        """Returns the indices of the lower neighbours of the concept at index `concept`.

        >>> polysem.Context([["tea"], ["milk"]]).lattice().lower(1)
        [3]
        """
        return self._lattice.get_neighbours(concept)[1]

    def meet(self, one: int, other: int) -> int | None:
        """Returns the index of the meet of `one` and `other`, or None if it was filtered out.

        The extent of the meet is the intersection of the two extents.

        >>> polysem.Context([["tea"], ["milk"]]).lattice().meet(1, 2)
        3
        """
        return self._lattice.meet(one, other)

    def join(self, one: int, other: int) -> int | None:
        """Returns the index of the join of `one` and `other`, or None if it was filtered out.

        The intent of the join is the intersection of the two intents.

        >>> polysem.Context([["tea"], ["milk"]]).lattice().join(1, 2)
        0
        """
        return self._lattice.join(one, other)

    def to_networkx(self) -> networkx.DiGraph[int]:
        """Returns a graph with edges from upper to lower concepts.

        Each node has the attributes `extent` and `intent`.

        >>> polysem.Context([["tea"], ["milk"]]).lattice().to_networkx().number_of_edges()
        4
        """
        import networkx

        graph: networkx.DiGraph[int] = networkx.DiGraph()
        graph.add_nodes_from((index, concept._asdict()) for index, concept in enumerate(self))
        graph.add_edges_from(self.edges.tolist())
        return graph

    def save(
        self,
        path: Path,
        *,
        to: Literal["svg", "html", "dot", "tex", "json"] | None = None,
        max_concepts: int = _native.MAX_DRAWN_CONCEPTS,
        no_extents: bool = False,
    ) -> None:
        """Writes the lattice to `path`. The format `to` defaults to the extension's.

        A diagram of more than `max_concepts` concepts raises `ValueError`. `no_extents` writes the
        size of each extent instead of its objects.

        >>> polysem.Context([["tea"], ["milk"]]).lattice().save("drinks.html")
        """
        self._lattice.save(locals())

    def to_svg(
        self, *, max_concepts: int = _native.MAX_DRAWN_CONCEPTS, no_extents: bool = False
    ) -> str:
        """Returns the line diagram as SVG. The keywords are those of `save`.

        >>> polysem.Context([["tea"], ["milk"]]).lattice().to_svg()[:4]
        '<svg'
        """
        return self._lattice.render_svg(locals())

    def _repr_svg_(self) -> str | None:
        return self.to_svg() if 0 < len(self) <= _native.MAX_DRAWN_CONCEPTS else None

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Lattice, (self.context, self._keywords)
