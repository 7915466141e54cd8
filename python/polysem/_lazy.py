"""Deferred work: imports of large libraries, and cached attributes."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

__all__ = ["CachedAttribute", "np", "pd", "sparse"]

T = TypeVar("T")


class _LazyModule:
    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> object:
        value = getattr(importlib.import_module(self._name), attribute)
        setattr(self, attribute, value)
        return value


if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from scipy import sparse
else:
    np, pd, sparse = map(_LazyModule, ["numpy", "pandas", "scipy.sparse"])


class CachedAttribute(Generic[T]):
    """Like `functools.cached_property`, but without a lock that a forked child could inherit."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: object, owner: type) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        value: T = vars(instance).setdefault(self._compute.__name__, self._compute(instance))
        return value
