"""Global settings, and the progress and message callbacks of the native module."""

from __future__ import annotations

import inspect
import logging
import os
import sys
import warnings
from typing import TYPE_CHECKING, NoReturn

from . import _native
from .errors import InputWarning

if TYPE_CHECKING:
    from tqdm import tqdm

_shows_progress: bool | None = None

if hasattr(os, "register_at_fork"):
    # Python warns of a fork in a process that has other threads, even idle ones.
    os.register_at_fork(before=_native.end_idle_threads)


def configure(*, threads: int | None = None, progress: bool | None = None) -> None:
    """Sets the default thread count and the progress display. None leaves a setting unchanged.

    `threads=0`, the default, uses all CPUs. `progress` sets whether long calls show a progress bar.
    By default, it is shown only in a terminal or a notebook.

    >>> polysem.configure(threads=0, progress=False)
    """
    global _shows_progress
    if threads is not None:
        _native.set_threads(threads)
    if progress is not None:
        _shows_progress = progress


def warn_caller(message: str) -> None:
    """Issues an `InputWarning`, attributed to the first stack frame outside polysem."""
    frame = inspect.currentframe()
    level = 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    warnings.warn(message, InputWarning, stacklevel=level)


def log_note(message: str) -> None:
    logging.getLogger("polysem").info("%s", message)


class ProgressBar:
    """The progress display of one call. Each new stage replaces the previous bar."""

    def __init__(self) -> None:
        is_interactive = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
        self._is_shown = is_interactive if _shows_progress is None else _shows_progress
        self._stage: tuple[str, int | None] | None = None
        self._bar: tqdm[NoReturn] | None = None

    def update(self, stage: str, completed: int, total: int | None, result_count: int) -> None:
        if not self._is_shown:
            return
        if self._bar is None or (stage, total) != self._stage:
            from tqdm import tqdm

            self.close()
            meter = "{percentage:3.0f}% {bar:30} " if total else ""
            layout = "{desc} " + meter + "{elapsed}{postfix}"
            self._stage = (stage, total)
            self._bar = tqdm(
                desc=stage or "Working", total=total, leave=False, bar_format=layout, miniters=0
            )
        if result_count:
            self._bar.set_postfix_str(f"{result_count:,} so far", refresh=False)
        self._bar.update(min(completed, total or completed) - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
