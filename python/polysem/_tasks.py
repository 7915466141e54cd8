"""Choice, recall and word generation."""

from __future__ import annotations

from typing import Any, TypedDict

from . import _convert, _native
from ._lazy import pd
from ._results import DrawnResult, Result
from .typing import WordList, Words


class OptionScores(TypedDict):
    word: str
    cosine: float
    projection: float
    regression: float
    centred: float


class Choice(DrawnResult):
    """The result of `Space.choose`, with the scores of all methods in `options`.

    `choice` is the selected word, or None if all options have the same score.

    >>> polysem.bundled_model().choose("trout", ["fish", "cello"])
    Choice(target='trout', choice='fish', ...)
    """

    _rows_field = "options"
    target: str
    choice: str | None
    explained: float
    options: list[OptionScores]


class HeldOutEntropy(TypedDict):
    words: int
    network_bits: float
    bigram_bits: float


class CoinedWords(Result):
    """The result of `coin`. Of the `draws` sampled words, `new` were not in the training list.

    >>> len(polysem.coin("onomatopoeia.txt", limit=3, hidden=8).words)
    3
    """

    words: list[str]
    draws: int
    new: int
    held_out: HeldOutEntropy

    def _list_rows(self) -> list[dict[str, Any]]:
        return [{"word": word} for word in self.words]


def coin(
    words: WordList,
    *,
    limit: int = 20,
    prefix: str = "",
    temperature: float = 1.0,
    hidden: int = 128,
    seed: int = 0,
    encoding: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    skip_rows: int = 0,
    threads: int | None = None,
) -> CoinedWords:
    """Trains a character-level language model on `words`, and generates up to `limit` new words.

    A single string is a file path. Every generated word starts with `prefix`. A `temperature` below
    1 gives more probable words. `hidden` is the number of hidden units.

    >>> polysem.coin(polysem.bundled_model().words[:100], limit=1, prefix="st", hidden=8).words
    ['st...']
    """
    return CoinedWords(_native.coin_words(locals()))


def simulate_recall(
    data: _native.Data, cue: Words | None, keywords: dict[str, Any]
) -> pd.DataFrame:
    is_single = cue is None or isinstance(cue, str)
    cues = [None] if cue is None else _convert.to_words(cue, "cue")
    walks = _native.recall_words(data, cues, keywords)
    if is_single:
        return pd.DataFrame(walks[0], columns=["word", "chance"])
    rows = [(start, *step) for start, walk in zip(cues, walks) for step in walk]
    return pd.DataFrame(rows, columns=["cue", "word", "chance"])
