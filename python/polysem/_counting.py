"""Counting co-occurrences in text, and merging the resulting models."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from . import _convert, _frames, _native
from ._model import Model
from .typing import Boundary, Path, Paths, Window, WordList

# The number of texts that are converted from Arrow at a time.
_ARROW_BATCH_SIZE = 10_000


def count(
    files: Paths,
    *,
    from_: Literal["text", "jsonl", "conllu", "vertical", "markup", "aozora"] | None = None,
    field: str = "text",
    columns: str | None = None,
    lemmas: bool = False,
    skip_bad: bool = False,
    window: Window = 5,
    side: Literal["left", "right", "both"] = "both",
    decay: Literal["none", "harmonic", "linear"] = "none",
    stop_at: Boundary | Iterable[Boundary] | None = None,
    contexts: Literal["words", "documents", "dependencies"] = "words",
    tokens: Literal["words", "whitespace", "words-v1"] = "words",
    unit: Literal["form", "lemma", "lemma-pos"] | None = None,
    dictionary: Path | None = None,
    vocab: int = 30_000,
    min_word_count: int = 1,
    vocab_file: WordList | None = None,
    stop_words: WordList | None = None,
    include: WordList | None = None,
    phrases: Literal["auto"] | WordList | Iterable[str] | None = None,
    min_count: int = 1,
    keep_text: int = 100_000_000,
    memory: int | str = "4G",
    temp_dir: Path | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    skip_rows: int = 0,
) -> Model:
    """Counts word-context co-occurrences in files or directories of any corpus format.

    `window` is the number of tokens per side, a `(left, right)` pair, or `"line"`. `side` restricts
    it to one side, and `decay` weights tokens by distance. A window never crosses a `stop_at`
    boundary, by default a line break. `from_` overrides the detected format, and `field` is the
    JSON Lines field with the text.

    The vocabulary is the `vocab` most frequent words, or exactly `vocab_file`. `stop_words` are
    excluded from it, and the words of `include` are added. Each of these three word lists is a list
    of strings, a file, a model or vectors. Each of `phrases`, which is such a list or `"auto"` to
    learn them, is counted as one word.

    Entries below `min_count` are dropped. Up to `keep_text` tokens are stored in the occurrence
    index for sense induction. Data that exceeds the `memory` budget spills to `temp_dir`.

    `unit` selects forms, lemmas, or labels such as `run/VERB`. `dictionary` is the directory of a
    MeCab source dictionary, with which Japanese is counted by lemma unless `unit` is given.

    >>> model = polysem.count("corpus.txt", window=10, stop_words=["river"])
    >>> "bass" in model, "river" in model
    (True, False)
    """
    keywords = dict(locals())
    corpus = _native.Corpus([(path, False) for path in _convert.to_paths(files)], keywords)
    return Model._wrap(corpus.count())


def count_texts(
    texts: Iterable[str],
    *,
    window: Window = 5,
    side: Literal["left", "right", "both"] = "both",
    decay: Literal["none", "harmonic", "linear"] = "none",
    stop_at: Boundary | Iterable[Boundary] | None = None,
    contexts: Literal["words", "documents", "dependencies"] = "words",
    tokens: Literal["words", "whitespace", "words-v1"] = "words",
    unit: Literal["form", "lemma", "lemma-pos"] | None = None,
    dictionary: Path | None = None,
    vocab: int = 30_000,
    min_word_count: int = 1,
    vocab_file: WordList | None = None,
    stop_words: WordList | None = None,
    include: WordList | None = None,
    phrases: Literal["auto"] | WordList | Iterable[str] | None = None,
    min_count: int = 1,
    keep_text: int = 100_000_000,
    memory: int | str = "4G",
    temp_dir: Path | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    skip_rows: int = 0,
) -> Model:
    """Counts co-occurrences in an iterable or a column of strings, with the keywords of `count`.

    Each string is one document. `texts` is iterated only once.

    >>> polysem.count_texts(["Otters eat eels.", "Herons eat eels too."]).words[:2]
    ('eat', 'eels')
    """
    return Model._wrap(_native.count_texts(_iterate_texts(texts), locals()))


def _iterate_texts(texts: Any) -> Iterator[str]:
    if _frames.is_frame(texts) or hasattr(type(texts), "column_names"):
        raise TypeError("`texts` must be one column, got a table")
    if hasattr(type(texts), "to_pylist"):
        starts = range(0, len(texts), _ARROW_BATCH_SIZE)
        return itertools.chain.from_iterable(
            texts.slice(start, _ARROW_BATCH_SIZE).to_pylist() for start in starts
        )
    return iter([texts] if isinstance(texts, str) else texts)


def merge(
    models: Iterable[Model | Path],
    *,
    min_count: int = 1,
    keep_text: int = 100_000_000,
    memory: int | str = "4G",
    temp_dir: Path | None = None,
) -> Model:
    """Merges the models of corpus shards by summing their counts.

    The shards must have been counted with the same options and the same `vocab_file`. The keywords
    are those of `count`.

    >>> words = ["otters", "eat", "eels"]
    >>> shards = [polysem.count_texts([text], vocab_file=words) for text in ["otters eat", "eat eels"]]
    >>> int(polysem.merge(shards).frequencies["eat"])
    2
    """
    if _convert.is_path(models):
        raise TypeError("`models` must be a list of models or paths")
    shards = [model._data if isinstance(model, Model) else os.fsdecode(model) for model in models]
    return Model._wrap(_native.merge_models(shards, locals()))
