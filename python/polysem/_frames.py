"""Data frames of pandas, polars and Arrow."""

from __future__ import annotations

import csv
import sys
from typing import TYPE_CHECKING, Any, NamedTuple

from ._lazy import np, pd

if TYPE_CHECKING:
    from typing_extensions import TypeIs

    from .typing import ArrowTable, Frame


class CsvTable(NamedTuple):
    """A DataFrame serialized as CSV, for the native table reader."""

    name: str
    contents: bytes
    has_header: bool


def is_pandas_frame(value: object) -> TypeIs[pd.DataFrame]:
    # Avoid the slow import of pandas: if it is not loaded, `value` cannot be a DataFrame.
    return "pandas" in sys.modules and isinstance(value, pd.DataFrame)


def is_frame(value: object) -> TypeIs[pd.DataFrame | ArrowTable]:
    kind = type(value)
    is_arrow_table = hasattr(kind, "__arrow_c_stream__") and hasattr(kind, "columns")
    return is_arrow_table or is_pandas_frame(value)


def to_pandas(frame: Frame) -> pd.DataFrame:
    """Converts `frame` to pandas, preserving missing values and the order of categories."""
    if is_pandas_frame(frame):
        return frame
    table: Any = frame
    if not hasattr(table, "get_columns"):
        converted: pd.DataFrame = table.to_pandas()
        return converted
    # The `to_pandas` of polars needs pyarrow.
    return pd.DataFrame(
        {column.name: _convert_polars_column(column) for column in table.get_columns()}
    )


def _convert_polars_column(column: Any) -> Any:
    if type(column.dtype).__name__ == "Enum":
        return pd.Categorical(column.to_list(), column.dtype.categories.to_list(), ordered=True)
    return (
        pd.Series(column.to_list(), dtype=object) if column.dtype.is_nested() else column.to_numpy()
    )


def to_indexed(frame: Frame) -> pd.DataFrame:
    """Converts `frame` to pandas. A first text column of polars or Arrow becomes the index."""
    converted = to_pandas(frame)
    has_label_column = (
        converted is not frame
        and isinstance(converted.index, pd.RangeIndex)
        and converted.shape[1] > 1
        and converted.dtypes.iloc[0].kind not in "biuf"
        and pd.api.types.infer_dtype(converted.iloc[:, 0]) != "boolean"
    )
    return converted.set_index(converted.columns[0]) if has_label_column else converted


def require_complete(frame: pd.DataFrame) -> pd.DataFrame:
    missing = np.argwhere(frame.isna().to_numpy())
    if len(missing):
        row, column = frame.index[missing[0][0]], frame.columns[missing[0][1]]
        raise ValueError(f"a value is missing in row {row}, column {column}; fill or drop it")
    return frame


def get_category_order(column: pd.Series[Any]) -> list[str]:
    """Returns the categories of `column` if it is an ordered Categorical, or an empty list."""
    is_ordered = isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered
    return list(map(str, column.cat.categories)) if is_ordered else []


def to_csv_table(frame: Frame, name: str) -> CsvTable:
    frame = require_complete(to_pandas(frame))
    has_row_labels = _has_row_labels(frame)
    # Integer column labels are not written as a header, so those columns are read by position.
    has_header = has_row_labels or frame.columns.dtype.kind not in "iu"
    text = frame.to_csv(index=has_row_labels, header=has_header, quoting=csv.QUOTE_NONNUMERIC)
    # The byte-order mark overrides any `encoding` that was given for other input files.
    return CsvTable(f"{name}.csv", text.encode("utf-8-sig"), has_header)


def _has_row_labels(frame: pd.DataFrame) -> bool:
    """Returns whether the index holds data: it is named, or all columns are numeric."""
    if frame.index.dtype.kind in "iu" or frame.columns.isin(frame.index.names).any():
        return False
    return None not in frame.index.names or all(dtype.kind in "biuf" for dtype in frame.dtypes)
