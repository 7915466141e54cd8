"""Argument conversions for the native module, which also calls some of them by name."""

from __future__ import annotations

import numbers
import os
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from ._frames import CsvTable, is_frame, to_csv_table, to_pandas
from ._lazy import np, pd
from .typing import AxisLabels, Paths, Rows

if TYPE_CHECKING:
    from typing_extensions import TypeIs


def is_path(value: object) -> TypeIs[str | bytes | os.PathLike[Any]]:
    return isinstance(value, (str, bytes, os.PathLike))


def to_paths(files: Paths) -> list[str]:
    return [os.fsdecode(file) for file in ([files] if is_path(files) else files)]


def is_single(value: object) -> bool:
    """Returns whether `value` is a single label, as opposed to a collection of labels."""
    return isinstance(value, (str, bytes, numbers.Number))


def to_words(value: Any, name: str) -> list[str]:
    """Converts a label or a collection of labels to a list. Errors refer to `value` as `name`."""
    if type(value) is str:
        return [value]
    return to_labels([value] if is_single(value) else value, name)


def to_list(values: Any) -> list[Any]:
    """Converts a NumPy, pandas, polars or Arrow column, or any other iterable, to a list."""
    for method in ("tolist", "to_pylist", "to_list"):
        if hasattr(type(values), method):
            return list(getattr(values, method)())
    return list(values)


def to_labels(values: Any, name: str) -> list[str]:
    if isinstance(values, (str, bytes)):
        raise TypeError(f"{name} must be a list, not one string")
    # Test the type, because a Series exposes its index labels as attributes.
    if hasattr(type(values), "columns") or getattr(values, "ndim", 1) > 1:
        raise TypeError(f"{name} must be one column, not a whole table")
    if not isinstance(values, Iterable) and not hasattr(values, "__getitem__"):
        raise TypeError(f"`{name}` must be a string or a list, got {values!r}")
    labels = to_list(values)
    if set(map(type, labels)) <= {str}:
        return labels
    return [_to_label(label, name, position) for position, label in enumerate(labels)]


def _to_label(label: Any, name: str, position: int) -> str:
    if type(label) in (str, int):
        return str(label)
    if hasattr(label, "as_py"):
        label = label.as_py()
    if isinstance(label, bytes):
        return label.decode()
    if isinstance(label, (list, set, dict, np.ndarray)):
        raise TypeError(f"{name} has a {type(label).__name__} at position {position}, not a string")
    if pd.isna(label) is True:
        raise ValueError(f"{name} has a missing value at position {position}")
    return str(label)


def _require_ordered(values: object, name: str) -> None:
    if isinstance(values, (set, frozenset, Mapping)):
        raise TypeError(f"{name} must be an ordered sequence, got a {type(values).__name__}")


def to_axis(values: AxisLabels, length: int, name: str) -> list[str]:
    """Converts `values` to `length` distinct labels. None gives the indices from 0."""
    if values is None:
        return list(map(str, range(length)))
    _require_ordered(values, name)
    labels = to_labels(values, name)
    if len(labels) != length:
        raise ValueError(f"{name} must have {length} labels, got {len(labels)}")
    composed = [unicodedata.normalize("NFC", label) for label in labels]
    # Some vocabularies have a word in two normal forms, which must stay distinct.
    for candidate in (composed, labels):
        if len(set(candidate)) == length:
            return candidate
    index = pd.Index(labels)
    raise ValueError(f"{name} has {index[index.duplicated()][0]!r} more than once")


def to_columns(table: Rows, column_count: int) -> list[list[str]]:
    """Returns `column_count` columns of labels. A frame may have more columns, but rows may not."""
    if is_frame(table):
        frame = to_pandas(table)
        if frame.shape[1] < column_count:
            raise ValueError(f"the table must have {column_count} columns, got {frame.shape[1]}")
        return [
            to_labels(frame.iloc[:, index], f"column {frame.columns[index]!r}")
            for index in range(column_count)
        ]
    if isinstance(table, Mapping) or hasattr(type(table), "columns"):
        raise TypeError(f"expected rows or a DataFrame, got a {type(table).__name__}")
    rows = to_list(table)
    if not (set(map(type, rows)) <= {tuple, list} and set(map(len, rows)) <= {column_count}):
        rows = [_to_row(row, column_count, index) for index, row in enumerate(rows)]
    return [
        to_labels([row[index] for row in rows], f"column {index}") for index in range(column_count)
    ]


def _to_row(values: Any, length: int, index: int) -> tuple[object, ...]:
    _require_ordered(values, f"row {index}")
    row = (values,) if isinstance(values, (str, bytes)) else tuple(values)
    if len(row) != length:
        raise ValueError(f"row {index} must have {length} words, got {row!r}")
    return row


def broadcast_words(arguments: Mapping[str, object]) -> list[list[str]]:
    """Converts `arguments` to word lists of equal length, repeating any single word."""
    columns = {name: to_words(value, name) for name, value in arguments.items()}
    lengths = {
        name: len(columns[name]) for name, value in arguments.items() if not is_single(value)
    }
    if len(set(lengths.values())) > 1:
        raise ValueError(f"the lists must have the same length, got {lengths}")
    length = max(lengths.values(), default=1)
    return [words if name in lengths else words * length for name, words in columns.items()]


def to_table_inputs(value: Any, name: str) -> list[str | CsvTable]:
    inputs: list[str | CsvTable] = []
    for item in (
        value
        if isinstance(value, Iterable) and not is_path(value) and not is_frame(value)
        else [value]
    ):
        if is_frame(item):
            inputs.append(to_csv_table(item, f"table{len(inputs) + 1}"))
        elif is_path(item):
            inputs.append(os.fsdecode(item))
        else:
            raise TypeError(f"`{name}` takes paths and DataFrames, got a {type(item).__name__}")
    return inputs


def to_word_list(value: Any, name: str) -> tuple[list[str], list[str | CsvTable]]:
    """Returns the literal words in `value`, and the files or tables to read words from."""
    if is_path(value) or (name in ("responses", "nouns") and is_frame(value)):
        return [], to_table_inputs(value, name)
    if hasattr(type(value), "words"):
        return [word for word in value.words if name != "phrases" or " " in word], []
    items = list(value) if isinstance(value, Iterator) else value
    if (
        isinstance(items, (list, tuple))
        and items
        and all(isinstance(item, os.PathLike) for item in items)
    ):
        return [], to_table_inputs(items, name)
    return to_labels(items, name), []


def to_assignments(value: Any, name: str) -> list[str]:
    if isinstance(value, Mapping):
        return [f"{key}={item}" for key, item in value.items()]
    return to_words(value, name)


def to_equations(value: Any) -> list[list[float]]:
    """Parses the coefficients of one or more equations, from numbers or text like `"1,-2,1"`."""
    try:
        items = [value] if isinstance(value, str) else to_list(value)
        if items and isinstance(items[0], numbers.Real):
            items = [items]
        rows = [
            item.replace("−", "-").replace(",", " ").split() if isinstance(item, str) else item
            for item in items
        ]
        return [[float(weight) for weight in row] for row in rows]
    except (TypeError, ValueError):
        raise ValueError(f"`equation` must be weights such as (1, -2, 1), got {value!r}") from None


def copy_keywords(arguments: Mapping[str, Any], excluded: Iterable[str]) -> dict[str, Any]:
    """Copies `arguments` without the `excluded` names. Iterators and lists become new lists."""
    return {
        name: list(value) if isinstance(value, (Iterator, list)) else value
        for name, value in arguments.items()
        if name not in excluded
    }
