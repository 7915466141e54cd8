"""The file of a model's occurrence index, whose path a pickle holds."""

from __future__ import annotations

import os
import pathlib
import tempfile

from . import _native
from ._files import Dataset


def find_index_file(model: Dataset) -> str | None:
    """Returns the path of the occurrence index that `model` was loaded or saved with, if any."""
    path = model._data.index_path
    if path is not None and os.path.exists(path):
        return path
    stored_path = model._get_stored_path() if model._data.has_index else None
    return None if stored_path is None else _native.load_dataset(stored_path, {}).index_path


def write_temporary_index(model: Dataset) -> str:
    """Writes the index to an owner-only file that is deleted with `model`, and returns its path."""
    import multiprocessing.util

    descriptor, path = tempfile.mkstemp(prefix="polysem-", suffix=".psi")
    # Unlike `weakref.finalize`, this also runs when a worker of a process pool exits.
    multiprocessing.util.Finalize(
        model, pathlib.Path(path).unlink, kwargs={"missing_ok": True}, exitpriority=0
    )
    with open(descriptor, "wb") as file:
        file.write(model._data.serialize_index() or b"")
    return path
