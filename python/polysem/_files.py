"""The `Dataset` base class, with loading and saving."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any, ClassVar, Literal, TypeVar

from . import _native
from ._lazy import CachedAttribute
from ._results import Result
from .errors import FormatError
from .typing import InputFormat, Labels, OutputFormat, Path, Scales, Self, VectorFormat, Weight

D = TypeVar("D", bound="Dataset")

_STORED_SUFFIXES = (".psm", ".pst", ".psv", ".psf")


class DatasetSummary(Result):
    """The kind, size and provenance of a dataset. Further keys depend on `kind`.

    >>> polysem.bundled_model().info().kind
    'model'
    """

    kind: str
    shape: list[int]
    nonzeros: int
    total: float
    origin: dict[str, Any]


def _read_file_version(path: str) -> tuple[int, int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


class Dataset:
    """The base class of models, tensors, matrices, contexts and vectors. All are immutable.

    >>> isinstance(polysem.bundled_model(), polysem.Dataset)
    True
    """

    _classes_by_kind: ClassVar[dict[str, type[Dataset]]] = {}
    _suffix: ClassVar[str]
    _data: _native.Data
    # The path of the last load or save, and the file's `_read_file_version` at that time.
    _stored_file: tuple[str, object] | None = None

    def __init_subclass__(cls, kind: str = "", suffix: str = "") -> None:
        if kind:
            Dataset._classes_by_kind[kind] = cls
            cls._suffix = suffix

    def __init__(self) -> None:
        raise TypeError(f"a {type(self).__name__} is made by a function such as polysem.load")

    @classmethod
    def _wrap(cls, data: _native.Data) -> Self:
        if data.kind not in Dataset._classes_by_kind:
            raise FormatError("this is an occurrence index; load its model, the .psm file")
        dataset = object.__new__(Dataset._classes_by_kind[data.kind])
        dataset._set_data(data)
        if not isinstance(dataset, cls):
            raise FormatError(f"expected a {cls.__name__}, got a {type(dataset).__name__}")
        return dataset

    def _set_data(self, data: _native.Data) -> None:
        self._data = data

    @classmethod
    def _convert_data(cls, data: _native.Data) -> Self:
        """Wraps `data` like `_wrap`. A subclass may override this to convert other kinds."""
        return cls._wrap(data)

    @classmethod
    def load(
        cls,
        path: Path,
        *,
        from_: InputFormat | None = None,
        encoding: str | None = None,
        delimiter: str | None = None,
        header: bool | None = None,
        skip_rows: int = 0,
        scale: Scales | None = None,
        row_names: bool = False,
        no_row_names: bool = False,
        x_means: Literal["cross", "gap"] | None = None,
        weight: Weight | None = None,
        smoothing: float | None = None,
        shift: float | None = None,
        threshold: float | None = None,
        row_top: int | None = None,
        min_count: int = 0,
        drop_commonest: int = 0,
        keep_commonest: int | None = None,
        keep_object: Labels | None = None,
        keep_attribute: Labels | None = None,
        drop_object: Labels | None = None,
        drop_attribute: Labels | None = None,
        clarify: bool = False,
        reduce: bool = False,
        transpose: bool = False,
    ) -> Self:
        """Reads a file like `polysem.load`. Raises `FormatError` if it does not fit this class.

        >>> polysem.Model.load("corpus.psm")
        <polysem.Model ...>
        """
        return cls._load_file(path, locals())

    @classmethod
    def _load_file(cls, path: Path, keywords: dict[str, Any]) -> Self:
        data = _native.load_dataset(os.fsdecode(path), keywords)
        try:
            dataset = cls._convert_data(data)
        except ValueError as error:
            raise FormatError(f"{os.fsdecode(path)}: {error}") from None
        if dataset._data is data:
            dataset._set_stored_file(path)
        return dataset

    def save(self, path: Path, *, to: OutputFormat | VectorFormat | None = None) -> None:
        """Writes the dataset to `path` atomically. The format `to` defaults to the extension's.

        >>> polysem.load("corpus.psm").save("counts.npz")
        """
        _native.save_dataset(self._data, {"path": os.fsdecode(path), "to": to})
        if to is None:
            self._set_stored_file(path)

    def info(self) -> DatasetSummary:
        """Returns the kind, the shape, the total and the origin, as `polysem info` does.

        >>> polysem.Matrix([[1, 0], [2, 3]]).info()
        DatasetSummary(kind='matrix', shape=[2, 2], nonzeros=3, total=6)
        """
        return DatasetSummary(self._data.summarize())

    @CachedAttribute
    def _labels(self) -> list[tuple[str, ...]]:
        return self._data.list_labels()

    def _set_stored_file(self, path: Path) -> None:
        absolute_path = os.path.abspath(os.fsdecode(path))
        if absolute_path.endswith(self._suffix) and self._suffix in _STORED_SUFFIXES:
            self._stored_file = absolute_path, _read_file_version(absolute_path)

    def _get_stored_path(self) -> str | None:
        """Returns the path of the last load or save, or None if that file has changed since."""
        if self._stored_file is None:
            return None
        path, version = self._stored_file
        return path if _read_file_version(path) == version else None

    def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
        return _unpickle, (type(self), _native.serialize_dataset(self._data, self._suffix))

    def __repr__(self) -> str:
        shape = " × ".join(f"{len(axis):,}" for axis in self._labels)
        return f"<polysem.{type(self).__name__} {shape}".rstrip() + ">"


def _unpickle(dataset_type: type[D], stored: bytes) -> D:
    return dataset_type._convert_data(_native.load_dataset(stored, {}))


def load(
    path: Path,
    *,
    from_: InputFormat | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    skip_rows: int = 0,
    scale: Scales | None = None,
    row_names: bool = False,
    no_row_names: bool = False,
    x_means: Literal["cross", "gap"] | None = None,
    weight: Weight | None = None,
    smoothing: float | None = None,
    shift: float | None = None,
    threshold: float | None = None,
    row_top: int | None = None,
    min_count: int = 0,
    drop_commonest: int = 0,
    keep_commonest: int | None = None,
    keep_object: Labels | None = None,
    keep_attribute: Labels | None = None,
    drop_object: Labels | None = None,
    drop_attribute: Labels | None = None,
    clarify: bool = False,
    reduce: bool = False,
    transpose: bool = False,
) -> Any:
    """Reads a file in any supported format, and returns the matching `Dataset` subclass.

    Stored files (`.psm`, `.pst`, `.psv`, `.psf`) are memory-mapped. `from_` overrides the detected
    format. `encoding`, `delimiter`, `header` and `skip_rows` describe a text table.

    `scale` scales a many-valued table, as in `Context.from_values`. `row_names` and `no_row_names`
    set whether its first column holds object names, and `x_means` whether `x` is true (`"cross"`)
    or false (`"gap"`). The remaining keywords are those of `Matrix.weigh` and `Context.reshape`.

    >>> polysem.load("animals.csv", scale={"legs": "ordinal", "size": "nominal"})
    <polysem.Context 2 × 5>
    """
    return Dataset._load_file(path, locals())
