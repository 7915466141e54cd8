"""The commands, run in this process on objects or on files."""

from __future__ import annotations

import contextlib
import json
import os
import pathlib
import tempfile
from collections.abc import Iterable, Mapping
from typing import Any

from . import _convert, _frames, _native
from ._files import Dataset
from ._lazy import np


class _ArgumentFormatter(contextlib.ExitStack):
    """Converts values to command-line arguments.

    Datasets and DataFrames are written to temporary files, which are deleted on exit.
    """

    def __init__(self) -> None:
        super().__init__()
        # The file of each frame, and whether it has a header.
        self.frame_files: dict[str, bool] = {}

    def format_option(self, value: Any) -> bool | str | list[str]:
        if isinstance(value, Dataset):
            return value._get_stored_path() or self._write_dataset(value)
        if _frames.is_frame(value):
            return self._write_frame(value)
        if _convert.is_path(value):
            return os.fsdecode(value)
        if isinstance(value, Mapping):
            return _convert.to_assignments(value, "the mapping")
        if isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0:
            return self.format_arguments(value)
        is_switch = type(value) is bool or hasattr(value, "dtype") and value.dtype == np.bool_
        return bool(value) if is_switch else _convert.to_labels([value], "the arguments")[0]

    def format_arguments(self, values: Iterable[object]) -> list[str]:
        arguments: list[str] = []
        for formatted in map(self.format_option, values):
            arguments.extend(formatted if isinstance(formatted, list) else [str(formatted)])
        return arguments

    def _create_path(self, name: str) -> str:
        directory = self.enter_context(tempfile.TemporaryDirectory(prefix="polysem-"))
        return os.path.join(directory, name)

    def _write_dataset(self, dataset: Dataset) -> str:
        path = self._create_path(f"{dataset._data.kind}{dataset._suffix}")
        _native.save_dataset(dataset._data, {"path": path})
        return path

    def _write_frame(self, frame: Any) -> str:
        table = _frames.to_csv_table(frame, f"table{len(self.frame_files) + 1}")
        path = self._create_path(table.name)
        pathlib.Path(path).write_bytes(table.contents)
        self.frame_files[path] = table.has_header
        return path


def run(command: str, *arguments: object, **options: object) -> str:
    """Runs a command such as `"dcs tree"` in this process, and returns its standard output.

    `options` become flags: `min_extent=2` is `--min-extent 2`. A polysem object or a DataFrame is
    accepted wherever the command takes a file. Notes are logged to the logger `polysem`.

    >>> polysem.run("concepts", polysem.Context([["tea", "milk"], ["tea"]]), count=True)
    '2\\n'
    """
    with _ArgumentFormatter() as formatter:
        positional = formatter.format_arguments(arguments)
        named = {
            name: formatter.format_option(value)
            for name, value in options.items()
            if value is not None
        }
        if named.get("output") == "-" or command == "convert" and "-" in positional[1:]:
            raise ValueError("the output must be a file, got '-' (standard output)")
        return _native.run_command(command, positional, list(named.items()), formatter.frame_files)


def query(command: str, *arguments: object, **options: object) -> list[dict[str, Any]]:
    """Calls `run` with `--json`, and returns a dict for each JSON object in the output.

    >>> orders = polysem.Context([["tea", "milk"], ["tea"]])
    >>> polysem.query("implications", orders, if_="milk", then="tea")[0]["holds"]
    True
    """
    text = run(command, *arguments, json=True, **options)
    decoder = json.JSONDecoder()
    records = []
    offset = 0
    while offset < len(text):
        record, offset = decoder.raw_decode(text, offset)
        records.append(record)
        offset += len("\n")
    return records
