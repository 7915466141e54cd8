"""Python callables as occurrence encoders."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from . import _arrays, _convert
from ._lazy import np
from .typing import Array, Encoder


class Occurrence(NamedTuple):
    """An occurrence of `word`: its surface `form`, and the text `before` and `after` it.

    >>> occurrence = polysem.Occurrence("bass", "Two ", "basses", " sang.")
    >>> occurrence.text, occurrence.span
    ('Two basses sang.', (4, 10))
    """

    word: str
    before: str
    form: str
    after: str

    @property
    def text(self) -> str:
        return self.before + self.form + self.after

    @property
    def span(self) -> tuple[int, int]:
        """The character offsets of `form` in `text`."""
        return len(self.before), len(self.before) + len(self.form)


def encode_occurrences(
    encoder: Encoder, rows: list[tuple[str, str, str, str]]
) -> Array | list[list[tuple[str, float]]]:
    """Calls `encoder` on `rows` for the native module, and validates the vectors or features."""
    encoded: Any = encoder(list(map(Occurrence._make, rows)))
    if not isinstance(encoded, Iterable):
        raise TypeError(f"`encoder` must return a row for each occurrence, got {encoded!r}")
    is_matrix = len(getattr(encoded, "shape", ())) == 2
    if not is_matrix:
        encoded = [
            list(row) if isinstance(row, Iterator) else row for row in _convert.to_list(encoded)
        ]
    row_count = encoded.shape[0] if is_matrix else len(encoded)
    if row_count != len(rows):
        raise ValueError(
            f"`encoder` must return {len(rows)} rows, one for each occurrence, got {row_count}"
        )
    if not is_matrix and all(map(_is_feature_row, encoded)):
        return list(map(_to_features, encoded))
    try:
        return _arrays.to_contiguous(_arrays.to_dense(encoded), np.float32)
    except ValueError as error:
        raise ValueError(f"`encoder` returned neither vectors nor features: {error}") from None


def _is_feature_row(row: Any) -> bool:
    if isinstance(row, Mapping):
        return True
    is_collection = isinstance(row, Iterable) and not isinstance(row, str)
    return is_collection and all(isinstance(item, str) for item in row)


def _to_features(row: Any) -> list[tuple[str, float]]:
    labels = _convert.to_labels(row, "the encoder's features")
    weights = map(float, row.values()) if isinstance(row, Mapping) else [1.0] * len(labels)
    features = list(zip(labels, weights))
    # The order of a set differs between processes.
    return sorted(features) if isinstance(row, (set, frozenset)) else features
