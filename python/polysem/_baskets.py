"""Baskets: lists of the items that each object has."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping
from typing import Any

from . import _convert, _frames, _native
from .typing import AxisLabels


def are_baskets(table: Any) -> bool:
    """Returns whether `table` is a collection of item lists, as opposed to a Boolean matrix."""
    if isinstance(table, Mapping):
        if are_baskets(list(table.values())):
            return True
        raise TypeError(
            "a mapping of numbers is ambiguous; use pd.DataFrame or Context.from_baskets"
        )
    # A column of pandas, polars or Arrow may hold lists.
    is_column = hasattr(type(table), "to_list") or hasattr(type(table), "to_pylist")
    if _frames.is_frame(table) or not (is_column or isinstance(table, (list, tuple))):
        return False
    rows = _convert.to_list(table)
    if not all(isinstance(row, Iterable) and not _convert.is_single(row) for row in rows):
        return False
    if is_column or any(isinstance(row, (set, frozenset)) for row in rows):
        return True
    has_names = isinstance(next(itertools.chain.from_iterable(rows), None), (str, bytes))
    if not has_names and len(set(map(len, rows))) <= 1:
        return False
    if all(item in (0, 1, "0", "1") for item in itertools.chain.from_iterable(rows)):
        raise ValueError(
            "the table looks like a Boolean matrix, but its values are text or its rows "
            "differ in length; if 0 and 1 are item numbers, use Context.from_baskets"
        )
    return True


def build_context(baskets: Any, objects: AxisLabels) -> _native.Data:
    if _frames.is_frame(baskets):
        raise TypeError("expected a column of baskets, got a DataFrame")
    if isinstance(baskets, Mapping) and objects is not None:
        raise TypeError("`objects` must be None for a mapping, whose keys are its objects")
    if objects is None and hasattr(type(baskets), "keys"):
        objects = list(baskets.keys())
    rows = _convert.to_list(baskets.values() if isinstance(baskets, Mapping) else baskets)
    sizes = []
    items = []
    for index, basket in enumerate(rows):
        if basket is None or isinstance(basket, float):
            raise ValueError(f"basket {index} is missing; use an empty list or drop it")
        if isinstance(basket, Mapping):
            raise TypeError(f"basket {index} must be a list of items, not a mapping")
        labels = _convert.to_labels(basket, f"basket {index}")
        sizes.append(len(labels))
        # The order of a set differs between processes.
        items.extend(sorted(labels) if isinstance(basket, (set, frozenset)) else labels)
    return _native.build_context_from_baskets(
        _convert.to_axis(objects, len(rows), "objects"), sizes, items
    )
