"""Checked conversions of arrays, sparse matrices and frames of numbers."""

from __future__ import annotations

import sys
from typing import Any, NamedTuple

from . import _frames
from ._lazy import np, pd, sparse
from .typing import Array, AxisLabels, Table

# The same limits as for files. Empty rows and columns use memory without holding entries.
_MAX_EMPTY_COUNT = 2**22
# Products of larger values overflow.
_MAX_MAGNITUDE = 1e100


class CompressedRows(NamedTuple):
    shape: tuple[int, ...]
    offsets: Array
    columns: Array
    values: Array


def split_labels(
    table: Any, rows: AxisLabels, columns: AxisLabels
) -> tuple[Table, AxisLabels, AxisLabels]:
    """Returns `table`, `rows` and `columns`. Labels that are None default to the frame's."""
    if not _frames.is_frame(table):
        return table, rows, columns
    frame = _frames.to_indexed(table)
    return (
        frame,
        frame.index if rows is None else rows,
        frame.columns if columns is None else columns,
    )


def _is_sparse(value: object) -> bool:
    return "scipy.sparse" in sys.modules and sparse.issparse(value)


def to_dense(table: Any, dimension_count: int = 2) -> Array:
    """Converts `table` to a NumPy array, and checks that its entries are real and finite."""
    if isinstance(table, np.ma.MaskedArray) and np.ma.is_masked(table):
        raise ValueError("the array has masked values; fill them")
    if _frames.is_frame(table):
        frame = _frames.require_complete(_frames.to_indexed(table))
        for name, dtype in frame.dtypes.items():
            if dtype.kind not in "biuf":
                raise ValueError(f"column {name!r} must be numeric, got dtype {dtype}")
        table = frame.to_numpy(dtype=float)
    array = np.asarray(table.toarray() if _is_sparse(table) else table)
    if array.ndim == 0:
        raise TypeError(f"expected an array or a DataFrame, got a {type(table).__name__}")
    if array.ndim != dimension_count:
        raise ValueError(
            f"expected an array of {dimension_count} dimensions, got shape {array.shape}"
        )
    if array.dtype.kind not in "biuf":
        raise ValueError(f"expected real numbers, got dtype {array.dtype}")
    if not np.isfinite(array).all():
        index = tuple(np.argwhere(~np.isfinite(array))[0].tolist())
        raise ValueError(f"entry {index} must be finite, got {array[index]}")
    return array


def to_contiguous(array: Array, dtype: type[np.generic]) -> Array:
    """Returns `array` as aligned, C-contiguous `dtype` values, as the native module requires."""
    return np.require(array, dtype, ["C_CONTIGUOUS", "ALIGNED"])


def compress_rows(table: Any) -> CompressedRows:
    if _frames.is_pandas_frame(table) and _has_implicit_zeros(table):
        accessor: Any = table.sparse
        table = accessor.to_coo()
    if _is_sparse(table):
        entries = _compress_sparse(table)
    else:
        array = to_dense(table)
        rows, columns = array.nonzero()
        offsets = rows.searchsorted(np.arange(len(array) + 1))
        entries = CompressedRows(array.shape, offsets, columns, array[rows, columns])
    for value in map(float, (entries.values.min(initial=0), entries.values.max(initial=0))):
        if abs(value) > _MAX_MAGNITUDE:
            raise ValueError(f"an entry's magnitude must be at most {_MAX_MAGNITUDE}, got {value}")
    return entries


def _has_implicit_zeros(frame: pd.DataFrame) -> bool:
    dtypes = set(frame.dtypes)
    return bool(dtypes) and all(
        isinstance(dtype, pd.SparseDtype)
        and not pd.isna(dtype.fill_value)
        and dtype.fill_value == 0
        for dtype in dtypes
    )


def _compress_sparse(table: Any) -> CompressedRows:
    if table.ndim != 2 or table.dtype.kind not in "biuf":
        raise ValueError(f"expected a matrix of real numbers, got {table!r}")
    if max(table.shape) > table.nnz + _MAX_EMPTY_COUNT:
        raise ValueError(
            f"a shape of {table.shape} is too large for {table.nnz} nonzeros; "
            "drop the empty rows and columns"
        )
    matrix: sparse.csr_array[Any] = sparse.csr_array(table)
    if not matrix.has_canonical_format:
        # Sum duplicate entries, as SciPy does, without modifying the caller's arrays.
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return CompressedRows(matrix.shape, matrix.indptr, matrix.indices, matrix.data)
