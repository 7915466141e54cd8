"""The distance of points from a shape."""

from __future__ import annotations

from typing import Literal

from . import _arrays, _native
from ._lazy import np
from ._results import DrawnResult
from .typing import Equations, Shape, Table


class ShapeFit(DrawnResult):
    """The minimum displacement (`distance`) of vectors that makes them form a shape.

    `normalized` is the scale-invariant distance, from 0 to 1. `corners` lists the points in the
    order of the fit. Further keys depend on `shape`.

    >>> polysem.fit_shape("collinear", [[0, 0], [1, 1], [3, 3]])
    ShapeFit(shape='collinear', distance=0.0, normalized=0.0, ...)
    """

    shape: Shape
    distance: float
    normalized: float
    spread: float
    corners: list[str] | list[int]
    assignments: int
    words: list[str]
    # Of a parallelogram:
    corrected: float | None
    distances: list[float]
    pairing: int
    # Of a polygon:
    share_in_a_plane: float
    asymmetry_of_cycle: float
    # Of an affine combination:
    weights: list[float]


def fit_shape(
    shape: Shape,
    points: Table,
    *,
    order: Literal["given", "best"] | None = None,
    equation: Equations | None = None,
    axes: Literal[2, 3] | None = None,
) -> ShapeFit:
    """Measures the distance of the rows of `points` from `shape`, like `Space.fit_shape`.

    The `corners` of the result are row indices.

    >>> points = [[0, 0], [1, 0], [0, 1], [1, 3]]
    >>> round(polysem.fit_shape("parallelogram", points, order="given").distance, 2)
    1.0
    """
    rows = _arrays.to_contiguous(_arrays.to_dense(points), np.float64)
    result = ShapeFit(*_native.measure_points(shape, rows, locals()))
    del result["words"]
    result["corners"] = list(map(int, result["corners"]))
    return result
