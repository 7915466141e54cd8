"""Labelled sparse matrices."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from . import _arrays, _convert, _native
from ._arrays import CompressedRows
from ._files import D, Dataset
from ._lazy import np, pd, sparse
from .typing import Array, AxisLabels, Table, Weight


class SparseDataset(Dataset):
    """The base class of `Matrix`, `Model` and `Context`."""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self._labels[0]), len(self._labels[1])

    def to_scipy(self) -> sparse.csr_array[Any]:
        """Returns a copy as a SciPy CSR array.

        >>> polysem.Matrix([[1, 0], [2, 3]]).to_scipy().nnz
        3
        """
        offsets, columns, values = _native.get_entries(self._data)
        index_type = np.int32 if max(len(values), *self.shape) < 2**31 else np.int64
        arrays = values, columns.astype(index_type), offsets.astype(index_type)
        return sparse.csr_array(arrays, shape=self.shape)

    def to_numpy(self) -> Array:
        """Returns a dense copy, which also allocates memory for the zeros.

        >>> polysem.Matrix([[1, 0]]).to_numpy()
        array([[1., 0.]])
        """
        return self.to_scipy().toarray()

    def to_pandas(self) -> pd.DataFrame:
        """Returns a dense copy as a DataFrame with the row and column labels.

        >>> polysem.Matrix([[1, 0]], ["otter"], ["swims", "flies"]).to_pandas()
               swims  flies
        otter    1.0    0.0
        """
        rows, columns = self._labels
        return pd.DataFrame(self.to_numpy(), index=list(rows), columns=list(columns))

    def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
        return _unpickle_sparse, (type(self), self._labels, self.to_scipy())


def build_matrix(
    entries: CompressedRows, rows: AxisLabels, columns: AxisLabels, axis_names: tuple[str, str]
) -> _native.Data:
    row_labels = _convert.to_axis(rows, entries.shape[0], axis_names[0])
    column_labels = _convert.to_axis(columns, entries.shape[1], axis_names[1])
    return _build_labelled_matrix(row_labels, column_labels, entries)


def _build_labelled_matrix(
    rows: list[str], columns: list[str], entries: CompressedRows
) -> _native.Data:
    values = _arrays.to_contiguous(entries.values, np.float64)
    arrays = entries.offsets.astype(np.uint64), entries.columns.astype(np.uint32), values
    return _native.build_matrix(rows, columns, arrays)


def _unpickle_sparse(
    dataset_type: type[D], labels: list[list[str]], entries: sparse.csr_array[Any]
) -> D:
    matrix = _build_labelled_matrix(labels[0], labels[1], _arrays.compress_rows(entries))
    return dataset_type._convert_data(matrix)


class CountDataset(SparseDataset):
    """The base class of `Matrix` and `Model`."""

    def weigh(
        self,
        *,
        weight: Weight | None = None,
        smoothing: float | None = None,
        shift: float | None = None,
        threshold: float | None = None,
        row_top: int | None = None,
        min_count: int = 0,
        drop_commonest: int = 0,
        keep_commonest: int | None = None,
    ) -> Matrix:
        """Applies a weighting scheme to the counts, and filters the entries.

        `weight` defaults to `"ppmi"` for a model, and to `"count"` for a matrix. For PMI,
        `smoothing` is the exponent of the column sums, and `ln(shift)` is subtracted.

        `threshold` is the minimum weight of an entry, and `min_count` its minimum count. `row_top`
        keeps the `row_top` largest entries of each row. `drop_commonest=n` removes the `n` most
        frequent columns, and `keep_commonest=n` keeps only those.

        >>> polysem.Matrix([[4, 0], [1, 3]]).weigh(weight="ppmi", row_top=1).to_numpy().round(2)
        array([[0.47, 0.  ],
               [0.  , 0.69]])
        """
        return Matrix._wrap(_native.weigh_matrix(self._data, locals()))


class Matrix(CountDataset, kind="matrix", suffix=".npz"):
    """A sparse matrix with row and column labels.

    `table` is an array, a SciPy sparse matrix or a DataFrame, and is copied. `rows` and `columns`
    default to the labels of a DataFrame, and otherwise to indices from 0.

    >>> polysem.Matrix([[1, 0]], ["otter"], ["swims", "flies"])
    <polysem.Matrix 1 × 2>
    """

    def __init__(self, table: Table, rows: AxisLabels = None, columns: AxisLabels = None) -> None:
        table, rows, columns = _arrays.split_labels(table, rows, columns)
        self._data = build_matrix(_arrays.compress_rows(table), rows, columns, ("rows", "columns"))

    @property
    def rows(self) -> tuple[str, ...]:
        return self._labels[0]

    @property
    def columns(self) -> tuple[str, ...]:
        return self._labels[1]
