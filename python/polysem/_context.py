"""Formal contexts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from . import _arrays, _baskets, _convert, _frames, _native
from ._concepts import Concept, Concepts, Rule
from ._lattice import Lattice
from ._lazy import np, pd, sparse
from ._matrix import SparseDataset, build_matrix
from ._results import Records, build_records
from .typing import AxisLabels, ConceptRank, Frame, Labels, Rows, Scales, SimdLevel, Table

Baskets = Iterable[Iterable[object]] | Mapping[Any, Iterable[object]]


class Context(SparseDataset, kind="context", suffix=".npz"):
    """A formal context: a binary relation between objects and attributes.

    `table` is an array, a SciPy sparse matrix or a DataFrame of Booleans or of 0 and 1, or lists of
    item names as in `from_baskets`. A `Matrix` is converted to its nonzero entries, and a `Model`
    to its default context. `objects` and `attributes` label the rows and the columns.

    >>> polysem.Context([[1, 1], [1, 0]], ["Ann", "Bo"], ["tea", "milk"]).extent("milk")
    ('Ann',)
    >>> polysem.Context([["tea", "milk"], ["tea"]]).attributes
    ('tea', 'milk')
    """

    def __init__(
        self,
        table: Table | Baskets | SparseDataset,
        objects: AxisLabels = None,
        attributes: AxisLabels = None,
    ) -> None:
        if isinstance(table, SparseDataset):
            if objects is not None or attributes is not None:
                raise TypeError(
                    f"`objects` and `attributes` must be None for a {type(table).__name__}, "
                    "which has its own labels"
                )
            self._data = _native.build_context(table._data)
        elif attributes is None and _baskets.are_baskets(table):
            self._data = _baskets.build_context(table, objects)
        else:
            self._data = _build_from_crosses(*_arrays.split_labels(table, objects, attributes))

    @classmethod
    def from_baskets(cls, baskets: Baskets, objects: AxisLabels = None) -> Context:
        """Builds a context from one collection of items (attributes) per object.

        `baskets` is a list, a column of lists, or a mapping whose keys are the objects.

        >>> polysem.Context.from_baskets({"Ann": [7, 12], "Bo": [7]}).intent("Bo")
        ('7',)
        """
        return cls._wrap(_baskets.build_context(baskets, objects))

    @classmethod
    def from_pairs(cls, pairs: Rows) -> Context:
        """Builds a context from `(object, attribute)` pairs or a DataFrame's first two columns.

        >>> polysem.Context.from_pairs([("otter", "swims"), ("heron", "flies")]).objects
        ('otter', 'heron')
        """
        if not _frames.is_frame(pairs):
            return cls._wrap(_native.build_context_from_pairs(*_convert.to_columns(pairs, 2)))
        frame = _frames.to_pandas(pairs)
        context = cls._wrap(_native.build_context_from_pairs(*_convert.to_columns(frame, 2)))
        orders = [_frames.get_category_order(frame.iloc[:, index]) for index in (0, 1)]
        return context._reorder(orders[0], [orders[1]], context.objects) if any(orders) else context

    @classmethod
    def from_values(
        cls, frame: Frame, scale: Scales = "nominal", objects: AxisLabels = None
    ) -> Context:
        """Builds a context from a many-valued table by conceptual scaling.

        `scale` is one scale for all columns, or a mapping from column names to scales. A scale is
        `nominal`, `ordinal`, `interordinal`, or an explicit order such as `ordinal:low,high`. An
        ordered Categorical supplies the order of its categories. As in a file, `"?"`, `"NA"` and
        `""` are unknown values and produce no cross.

        `objects` defaults to the index of `frame`. For polars and Arrow, it defaults to the first
        column if that holds text and `scale` is a mapping that omits it.

        >>> sizes = pd.Categorical(["large", "small"], ["small", "large"], ordered=True)
        >>> polysem.Context.from_values(pd.DataFrame({"size": sizes}), "ordinal").attributes
        ('size>=small', 'size>=large')
        """
        values = _frames.to_pandas(frame) if _frames.is_frame(frame) else pd.DataFrame(frame)
        if (
            isinstance(scale, Mapping)
            and _frames.is_frame(frame)
            and next(iter(values), None) not in scale
        ):
            values = _frames.to_indexed(frame)
        names = _convert.to_axis(values.columns, values.shape[1], "the header")
        # Use placeholder row labels: the CSV reader trims labels, and may take numbers for crosses.
        row_labels = pd.Index(
            [f"row {index}" for index in range(len(values))], name="\N{EMPTY SET}"
        )
        table = _frames.require_complete(values).set_axis(row_labels).set_axis(names, axis=1)
        orders = {name: _frames.get_category_order(table[name]) for name in names}
        orders = {name: order for name, order in orders.items() if order}
        for name, order in orders.items():
            table[name] = table[name].cat.rename_categories(order)
        assignments = _convert.to_assignments(scale or "nominal", "scale")
        scaled = cls._wrap(
            _native.scale_values(_frames.to_csv_table(table, "values"), assignments, orders)
        )
        nominal_orders = [[f"{name}={value}" for value in order] for name, order in orders.items()]
        return scaled._reorder([], nominal_orders, values.index if objects is None else objects)

    def _reorder(
        self, object_order: list[str], attribute_orders: list[list[str]], objects: AxisLabels
    ) -> Context:
        """Returns a copy with the row labels `objects`, and both axes in the given orders."""
        labels = _convert.to_axis(objects, len(self.objects), "objects")
        rows = _compute_permutation(labels, [object_order])
        columns = _compute_permutation(list(self.attributes), attribute_orders)
        attributes = [self.attributes[index] for index in columns]
        return Context(
            self.to_scipy()[rows][:, columns], [labels[index] for index in rows], attributes
        )

    @classmethod
    def _convert_data(cls, data: _native.Data) -> Context:
        return cls._wrap(_native.build_context(data))

    @property
    def objects(self) -> tuple[str, ...]:
        return self._labels[0]

    @property
    def attributes(self) -> tuple[str, ...]:
        return self._labels[1]

    def to_scipy(self) -> sparse.csr_array[Any]:
        """Returns the crosses as a sparse Boolean matrix.

        >>> polysem.Context([["tea", "milk"], ["tea"]]).to_scipy().nnz
        3
        """
        crosses: sparse.csr_array[Any] = super().to_scipy().astype(np.bool_)
        return crosses

    def intent(self, objects: Labels) -> tuple[str, ...]:
        """Returns the attributes that all of `objects` have.

        >>> polysem.Context([["tea", "milk"], ["tea"]]).intent([0, 1])
        ('tea',)
        """
        return tuple(_native.compute_intent(self._data, _convert.to_words(objects, "objects")))

    def extent(self, attributes: Labels) -> tuple[str, ...]:
        """Returns the objects that have all of `attributes`.

        >>> polysem.Context([["tea", "milk"], ["tea"]]).extent("milk")
        ('0',)
        """
        return tuple(
            _native.compute_extent(self._data, _convert.to_words(attributes, "attributes"))
        )

    def reshape(
        self,
        *,
        keep_object: Labels | None = None,
        keep_attribute: Labels | None = None,
        drop_object: Labels | None = None,
        drop_attribute: Labels | None = None,
        clarify: bool = False,
        reduce: bool = False,
        transpose: bool = False,
    ) -> Context:
        """Returns a copy with objects and attributes selected by the `keep_*` and `drop_*` labels.

        Three steps may follow, in this order. `clarify` removes duplicate rows and columns, keeping
        the first of each. `reduce` also removes those that are intersections of others. `transpose`
        swaps objects and attributes.

        >>> polysem.Context([["tea", "milk"], ["tea"]]).reshape(transpose=True).objects
        ('tea', 'milk')
        """
        return Context._wrap(_native.reshape_context(self._data, locals()))

    def count(
        self,
        *,
        min_extent: int = 0,
        min_intent: int = 0,
        max_extent: int | None = None,
        max_intent: int | None = None,
        min_area: int = 0,
        object: Labels | None = None,
        attribute: Labels | None = None,
        simd: SimdLevel | None = None,
        limit: int | None = None,
        top: int | None = None,
        by: ConceptRank = "area",
        part: str | None = None,
    ) -> int:
        """Counts the concepts that `concepts` would return, without storing them.

        >>> polysem.Context([["tea", "milk"], ["tea"]]).count(min_intent=2)
        1
        """
        return _native.count_concepts(self._data, locals())

    def concepts(
        self,
        *,
        extents: bool = True,
        min_extent: int = 0,
        min_intent: int = 0,
        max_extent: int | None = None,
        max_intent: int | None = None,
        min_area: int = 0,
        object: Labels | None = None,
        attribute: Labels | None = None,
        simd: SimdLevel | None = None,
        limit: int | None = None,
        top: int | None = None,
        by: ConceptRank = "area",
        part: str | None = None,
    ) -> Concepts:
        """Mines the formal concepts. `extents=False` stores only supports and intents.

        Omitting the extents saves most of the time and memory. The `min_*` and `max_*` keywords
        bound the extent size, the intent size and the area (their product). `object` and
        `attribute` are labels that each concept must contain.

        `limit` stops the search after `limit` concepts. `top` selects the `top` highest-ranked
        concepts by the criterion `by`. `part="2/3"` mines only partition 2 of 3. `simd` is the
        maximum SIMD instruction set.

        >>> list(polysem.Context([["tea", "milk"], ["tea"]]).concepts(attribute="milk"))
        [Concept(extent=('0',), intent=('tea', 'milk'))]
        """
        return Concepts(
            self._labels, _native.mine_concepts(self._data, locals()), extents is not False
        )

    def iter_concepts(
        self,
        *,
        min_extent: int = 0,
        min_intent: int = 0,
        max_extent: int | None = None,
        max_intent: int | None = None,
        min_area: int = 0,
        object: Labels | None = None,
        attribute: Labels | None = None,
        simd: SimdLevel | None = None,
        limit: int | None = None,
        top: int | None = None,
        by: ConceptRank = "area",
        part: str | None = None,
    ) -> Iterator[Concept]:
        """Iterates over the result of `concepts` in constant memory.

        Deleting the iterator cancels the search.

        >>> next(polysem.Context([["tea", "milk"], ["tea"]]).iter_concepts()).intent
        ('tea',)
        """
        stream = _native.ConceptStream(self._data, locals())
        return (Concept(*pair) for batch in iter(stream.next_batch, None) for pair in batch)

    def lattice(
        self,
        *,
        min_extent: int = 0,
        min_intent: int = 0,
        max_extent: int | None = None,
        max_intent: int | None = None,
        min_area: int = 0,
        object: Labels | None = None,
        attribute: Labels | None = None,
        simd: SimdLevel | None = None,
        limit: int | None = None,
        top: int | None = None,
        by: ConceptRank = "area",
        max_concepts: int = 20_000_000,
    ) -> Lattice:
        """Builds the lattice of the concepts that `concepts` would return.

        `min_extent` gives an iceberg lattice. Raises `ValueError` if there are more than
        `max_concepts` concepts.

        >>> polysem.Context([["tea", "milk"], ["tea"]]).lattice().edges
        array([[0, 1]])
        """
        return Lattice(self, _convert.copy_keywords(locals(), ["self"]))

    def implications(
        self, *, min_support: int | None = None, min_confidence: float | None = None
    ) -> Records[Rule]:
        """Returns the canonical basis of implications, and association rules if requested.

        `min_confidence`, from 0 to 1, adds the rules with at least that confidence. `min_support`
        is a number of objects, and defaults to 0, or to 1 with `min_confidence`.

        >>> polysem.Context([["tea", "milk"], ["tea"]]).implications(min_confidence=0.5)[-1]
        Rule(premise=('tea',), conclusion=('milk',), support=1, confidence=0.5)
        """
        return build_records(Rule, _native.find_rules(self._data, locals()))

    def stability(
        self,
        *,
        min_extent: int = 0,
        min_intent: int = 0,
        max_extent: int | None = None,
        max_intent: int | None = None,
        min_area: int = 0,
        object: Labels | None = None,
        attribute: Labels | None = None,
        simd: SimdLevel | None = None,
        limit: int | None = None,
        top: int | None = None,
        by: ConceptRank = "area",
        part: str | None = None,
        no_extents: bool = False,
        keep_object: Labels | None = None,
        keep_attribute: Labels | None = None,
        drop_object: Labels | None = None,
        drop_attribute: Labels | None = None,
        clarify: bool = False,
        reduce: bool = False,
        transpose: bool = False,
        threads: int | None = None,
    ) -> pd.DataFrame:
        """Mines concepts, and computes their `support`, `area`, `delta`, `stability` and `bits`.

        If the exact computation is too expensive, `stability` and `bits` are each a lower and an
        upper bound. The keywords of `reshape` apply first, and then those of `concepts`.
        `no_extents` omits the `extent` column.

        >>> polysem.Context([["tea", "milk"], ["tea"]]).stability().support.tolist()
        [2, 1]
        """
        rows = _native.compute_stabilities(_native.reshape_context(self._data, locals()), locals())
        columns = [*Concept._fields, "support", "area", "delta", "stability", "bits"]
        return _build_concept_frame(rows, columns, no_extents)

    def cover(
        self,
        *,
        coverage: float = 1.0,
        limit: int | None = None,
        no_extents: bool = False,
        keep_object: Labels | None = None,
        keep_attribute: Labels | None = None,
        drop_object: Labels | None = None,
        drop_attribute: Labels | None = None,
        clarify: bool = False,
        reduce: bool = False,
        transpose: bool = False,
        threads: int | None = None,
    ) -> pd.DataFrame:
        """Selects a small set of concepts that covers the crosses, by the greedy GreConD method.

        The search stops at the proportion `coverage` of the crosses, or after `limit` concepts. The
        keywords of `reshape` apply first. `no_extents` replaces `extent` with `support`.

        >>> polysem.Context([["tea", "milk"], ["tea"]]).cover().gain.tolist()
        [2, 1]
        """
        rows = _native.find_cover(_native.reshape_context(self._data, locals()), locals())
        return _build_concept_frame(rows, [*Concept._fields, "gain", "coverage"], no_extents)


def _build_from_crosses(table: Table, objects: AxisLabels, attributes: AxisLabels) -> _native.Data:
    entries = _arrays.compress_rows(table)
    invalid_values = entries.values[(entries.values != 0) & (entries.values != 1)]
    if len(invalid_values):
        raise ValueError(
            f"entries must be 0 or 1, got {invalid_values[0]}; compare the table with a "
            "threshold, or use Context.from_values or Context.from_baskets"
        )
    return _native.build_context(
        build_matrix(entries, objects, attributes, ("objects", "attributes"))
    )


def _compute_permutation(labels: list[str], orders: list[list[str]]) -> list[int]:
    """Returns a permutation of `labels` that follows each of `orders`.

    The labels of one order only exchange positions with each other, and other labels do not move.
    """
    indices = {label: index for index, label in enumerate(labels)}
    permutation = list(range(len(labels)))
    for order in orders:
        ordered_indices = [indices[label] for label in order if label in indices]
        for position, index in zip(sorted(ordered_indices), ordered_indices):
            permutation[position] = index
    return permutation


def _build_concept_frame(rows: list[Any], columns: list[str], no_extents: bool) -> pd.DataFrame:
    if no_extents not in (True, False, None):
        raise ValueError(f"`no_extents` must be True or False, got {no_extents!r}")
    frame = pd.DataFrame(rows, columns=columns)
    return (
        frame.assign(support=frame["extent"].map(len)).drop(columns="extent")
        if no_extents
        else frame
    )
