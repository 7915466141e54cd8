"""The types of parameters, for annotations such as `measures: list[Measure]`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias


class ArrowTable(Protocol):
    """A polars DataFrame or an Arrow table."""

    @property
    def columns(self) -> Any: ...

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


if TYPE_CHECKING:
    from typing_extensions import Self as Self  # noqa: PLC0414

    from ._encoders import Occurrence
    from ._fitted import Fitted
    from ._lazy import np, pd, sparse
    from ._model import Model
    from ._space import Space

    Array: TypeAlias = np.typing.NDArray[Any]
    ArrayLike: TypeAlias = np.typing.ArrayLike
    Frame: TypeAlias = pd.DataFrame | ArrowTable
    _SparseMatrix: TypeAlias = sparse.sparray[Any] | sparse.spmatrix[Any]
else:
    # At run time, these would import large libraries or modules that import this one.
    Array = ArrayLike = Frame = _SparseMatrix = Self = Any
    Fitted = Model = Occurrence = Space = Any

Path: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = Path | Iterable[Path]
ModelInput: TypeAlias = Model | Path
FittedInput: TypeAlias = Fitted | Path
Table: TypeAlias = Frame | _SparseMatrix | ArrayLike
Rows: TypeAlias = Frame | Iterable[Iterable[object]]
Inputs: TypeAlias = Path | Frame | Iterable[Path | Frame]
Labels: TypeAlias = str | int | Iterable[object]
AxisLabels: TypeAlias = Iterable[object] | None
Words: TypeAlias = str | Iterable[str]
# Strings in a list are words. A single string or any path object names a file.
WordList: TypeAlias = Path | Iterable[Path] | Space
Scales: TypeAlias = str | Iterable[str] | Mapping[str, str]
Equations: TypeAlias = str | Iterable[float] | Iterable[str | Iterable[float]]
Window: TypeAlias = int | Literal["line"] | tuple[int | Literal["line"], int | Literal["line"]]
# For each occurrence, it returns a vector, a mapping of features to weights, or a list of features.
Encoder: TypeAlias = Callable[
    [list[Occurrence]], ArrayLike | Iterable[Mapping[str, float] | Iterable[str]]
]
CustomMeasure: TypeAlias = Callable[[str, str], float | None] | Frame

Boundary: TypeAlias = Literal["line", "sentence", "paragraph", "document"]
ConceptRank: TypeAlias = Literal["area", "extent", "stability", "delta"]
SimdLevel: TypeAlias = Literal["baseline", "sse4", "avx2", "avx512"]
SubspaceBasis: TypeAlias = Literal["concepts", "whole", "senses"]
Weight: TypeAlias = Literal["count", "log", "conditional", "pmi", "ppmi", "tfidf"]
TensorWeight: TypeAlias = Literal["count", "log", "binary", "ppmi"]
VectorFormat: TypeAlias = Literal["word2vec", "glove", "binary", "stored"]
InputFormat: TypeAlias = Literal[
    "fimi", "cxt", "cross", "edges", "cells", "triples", "mtx", "npz", "tns", "conllu", "vectors"
]
OutputFormat: TypeAlias = Literal[
    "tsv", "csv", "mtx", "npz", "fimi", "cxt", "cross", "bits", "edges", "model", "tensor", "tns"
]
Shape: TypeAlias = Literal[
    "parallelogram",
    "parallelepiped",
    "prism",
    "polygon",
    "pentagon",
    "tetrahedron",
    "affine",
    "collinear",
    "coplanar",
    "linear",
]
Measure: TypeAlias = Literal[
    "cosine",
    "frequency",
    "conditional",
    "smoothed",
    "luce",
    "contrast",
    "ratio",
    "concept-contrast",
    "concept-ratio",
    "weeds",
    "walk",
    "centroid",
    "sequential",
    "sequential-random",
    "trace",
    "angles",
    "blade",
    "weighted-centroid",
    "weighted-trace",
    "association",
    "metric",
]
StudyName: TypeAlias = Literal[
    "senses",
    "categories",
    "usf",
    "choice",
    "phrases",
    "entailment",
    "order-effects",
    "analogy",
    "similarity",
    "parallelograms",
    "toy",
]
Measures: TypeAlias = (
    Measure
    | CustomMeasure
    | Sequence[Measure | CustomMeasure]
    | Mapping[str, Measure | CustomMeasure]
)
