"""The report of a study."""

from __future__ import annotations

import dataclasses
import html
import io
import json
import os
import pathlib
import re
from typing import Any

from . import _native
from ._display import render_iframe
from ._lazy import pd
from ._results import Figure
from .errors import FormatError
from .typing import Path

_FILE_NAMES = ("items.tsv", "report.html", "results.json")
# The key of each study's main list of results, where that is not `tests`.
_SUMMARY_KEYS = {
    "usf": "measures",
    "order-effects": "simulations",
    "parallelograms": "spaces",
    "toy": "shapes",
}
_FIGURE_PATTERN = re.compile(r'<svg [^>]*aria-label="([^"]*)".*?</svg>', re.DOTALL)


@dataclasses.dataclass(frozen=True, repr=False)
class Report:
    """The result of `study`. `files` maps file names to contents. A notebook displays `html`.

    >>> report = polysem.study("order-effects", trials=10)
    >>> list(report.summary.columns)
    ['m', 'n', 'state', 'trials', 'towards_larger', 'largest_gap']
    """

    name: str
    files: dict[str, bytes]

    @classmethod
    def load(cls, directory: Path) -> Report:
        """Reads the directory that `save` or `polysem study` wrote.

        >>> polysem.study("toy").save("toy")
        >>> polysem.Report.load("toy")
        <polysem.Report of the toy study>
        """
        directory = pathlib.Path(directory)
        files = {name: (directory / name).read_bytes() for name in _FILE_NAMES}
        for path in directory.glob("*.svg"):
            # The directory may also contain SVG files that are not part of this report.
            if (contents := path.read_bytes()) and contents in files["report.html"]:
                files[path.name] = contents
        try:
            name = json.loads(files["results.json"])["study"]
        except (ValueError, KeyError, TypeError) as error:
            raise FormatError(
                f"{directory / 'results.json'}: not the results of a study: {error}"
            ) from None
        return cls(name, dict(sorted(files.items())))

    @property
    def results(self) -> dict[str, Any]:
        """All results, as `polysem study --json` prints them."""
        results: dict[str, Any] = json.loads(self.files["results.json"])
        return results

    @property
    def summary(self) -> pd.DataFrame:
        """The main results, with a row for each method, measure or test."""
        results = self.results
        rows = []
        for entry in results[_SUMMARY_KEYS.get(self.name, "tests")]:
            test = {key: entry[key] for key in ("name", "metric") if key in entry}
            rows += (
                [{**test, **method} for method in entry["methods"]]
                if "methods" in entry
                else [entry]
            )
        for benchmark in results.get("benchmarks", []):
            rows += _list_benchmark_rows(benchmark)
        frame = pd.json_normalize(rows, sep="_").dropna(axis="columns", how="all")
        return frame[[name for name, column in frame.items() if list not in set(map(type, column))]]

    @property
    def items(self) -> pd.DataFrame:
        """The scores of each test item. The words `null` and `nan` are not read as missing."""
        table = io.BytesIO(self.files["items.tsv"])
        items = pd.read_csv(table, sep="\t", keep_default_na=False, na_values=[""])
        # Remove the apostrophe that escapes words which a spreadsheet would run as formulas.
        return items.replace(r"^'('*[-=+@].)", r"\1", regex=True)

    @property
    def html(self) -> str:
        """The contents of `report.html`."""
        return self.files["report.html"].decode()

    @property
    def figures(self) -> dict[str, Figure]:
        """The figures of the report by title. A duplicate title gets a numeric suffix."""
        figures: dict[str, Figure] = {}
        for number, match in enumerate(_FIGURE_PATTERN.finditer(self.html), 1):
            title = html.unescape(match[1])
            figures[f"{title} ({number})" if title in figures else title] = Figure(title, match[0])
        return figures

    def save(self, folder: Path) -> None:
        """Writes the files to the directory `folder`, which is created if needed.

        >>> polysem.study("order-effects", trials=10).save("order")
        """
        _native.save_report(os.fsdecode(folder), list(self.files.items()))

    def _repr_html_(self) -> str:
        return render_iframe(self.html, 800)

    def __repr__(self) -> str:
        return f"<polysem.Report of the {self.name} study>"


def _list_benchmark_rows(benchmark: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {
            "name": f"{benchmark['name']}, {benchmark['protocol']}",
            "metric": metric["name"],
            "method": method.replace("_", " "),
            **dict(zip(["dev_mean", "test_mean", "all_mean"], metric[method])),
        }
        for metric in benchmark["metrics"]
        for method in ("polysem", "one_sense")
    ]
