"""Short reprs, and HTML for notebooks."""

from __future__ import annotations

import html
import itertools
import reprlib
from collections.abc import Collection, Iterable
from typing import Any

from ._lazy import pd

MAX_DISPLAYED_ROWS = 20
_MAX_REPR_ITEMS = 10


class _ShortRepr(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel = 1
        self.maxstring = 60
        self.maxother = 200

    def repr_float(self, value: float, level: int) -> str:
        return repr(float(f"{value:.4g}"))


format_value = _ShortRepr().repr


def format_fields(name: str, fields: Iterable[tuple[str, object]]) -> str:
    return f"{name}({', '.join(f'{key}={format_value(value)}' for key, value in fields)})"


def format_items(items: Collection[Any]) -> str:
    """Joins the reprs of the first `_MAX_REPR_ITEMS` items, and appends the count of the rest."""
    texts = list(map(repr, itertools.islice(items, _MAX_REPR_ITEMS)))
    if len(items) > len(texts):
        texts.append(f"... {len(items) - len(texts):,} more")
    return ", ".join(texts)


def render_table(head: pd.DataFrame, row_count: int) -> str:
    """Renders `head`, the first rows of a table of `row_count` rows, as HTML.

    pandas escapes the cells. The CSS classes stop MathJax from interpreting dollar signs.
    """
    head = head.head(MAX_DISPLAYED_ROWS)
    footer = f"<p>The first {len(head)} of {row_count:,}</p>" if row_count > len(head) else ""
    return head.to_html(classes="tex2jax_ignore mathjax_ignore") + footer


def render_iframe(page: str, height: int) -> str:
    """Wraps `page` in an iframe, which isolates its styles from the notebook's."""
    style = f"width: 100%; height: {height}px; border: 0; resize: vertical"
    return f'<iframe sandbox style="{style}" srcdoc="{html.escape(page)}"></iframe>'
