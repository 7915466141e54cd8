"""Counting, mining and senses on a Dask cluster. Install `polysem[dask]`.

Each function returns the same result as its single-machine version, and runs on the current
`distributed.Client`. The native module partitions the work. Dask schedules the partitions, and
retries those of a failed worker.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import Any, Literal

from dask.base import compute
from dask.delayed import delayed
from distributed import get_client

from . import _convert, _native
from ._concepts import Concepts
from ._context import Context
from ._feedback import warn_caller
from ._lazy import np
from ._model import Model, _unpickle_model, serialize_with_index
from ._results import ByWord
from ._senses import Senses
from .typing import (
    Array,
    Boundary,
    Encoder,
    Labels,
    Path,
    Paths,
    SimdLevel,
    Window,
    WordList,
    Words,
)

__all__ = ["concepts", "count", "count_concepts", "inventory"]

_FAN_IN = 8
_PARTS_PER_THREAD = 4

# Paths, each with whether the file may be empty.
_Files = list[tuple[str, bool]]
# A model and its occurrence index.
_StoredModel = tuple[bytes, bytes | None]
_Keywords = dict[str, Any]


def count(
    files: Paths,
    *,
    shards: int | None = None,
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
    """Runs `polysem.count` on the cluster. Every worker must see `files` at the same paths.

    Whole files are grouped into at most `shards` shards of similar size, by default one per worker
    thread. Each file is read twice: to select the vocabulary, and to count. With
    `phrases="auto"`, the client first reads all files to learn the phrases.

    >>> "otter" in polysem.dask.count("corpus/")
    True
    """
    keywords = _convert.copy_keywords(locals(), ["files"])
    # A worker may have another working directory.
    paths = [(os.path.abspath(path), False) for path in _convert.to_paths(files)]
    keywords["dictionary"] = dictionary and os.path.abspath(dictionary)
    # Directories are listed and word lists are read only here, so that all tasks agree on them.
    corpus = _native.Corpus(paths, keywords)
    shard_files = list(map(_to_delayed, corpus.list_shards(_select_part_count(shards, 1))))
    keywords.update(zip(["vocab_file", "stop_words", "include"], corpus.get_word_lists()))
    keywords["phrases"] = corpus.resolve_phrases()
    job = _to_delayed(_CountJob(keywords))

    shard_frequencies = [delayed(_CountJob.count_frequencies)(job, shard) for shard in shard_files]
    sum_frequencies = delayed(_native.sum_frequencies)
    vocabulary = delayed(_CountJob.select_vocabulary)(
        job, sum_frequencies(_reduce_tree(shard_frequencies, sum_frequencies))
    )
    counts = [delayed(_CountJob.count)(job, shard, vocabulary) for shard in shard_files]
    last_group = _reduce_tree(counts, lambda group: delayed(_CountJob.merge)(job, group, False))
    (stored,) = compute(delayed(_CountJob.merge)(job, last_group, True))
    return _unpickle_model(*stored)


def count_concepts(
    context: Context,
    *,
    parts: int | None = None,
    min_extent: int = 0,
    min_intent: int = 0,
    max_extent: int | None = None,
    max_intent: int | None = None,
    min_area: int = 0,
    object: Labels | None = None,
    attribute: Labels | None = None,
    simd: SimdLevel | None = None,
    limit: None = None,
    top: None = None,
) -> int:
    """Runs `Context.count` in `parts` partitions. `limit` and `top` are not supported.

    >>> polysem.dask.count_concepts(polysem.Context([["tea"], ["milk"]]))
    4
    """
    return sum(_mine_parts(_count_concepts_in_part, context, parts, locals()))


def concepts(
    context: Context,
    *,
    parts: int | None = None,
    extents: bool = True,
    min_extent: int = 0,
    min_intent: int = 0,
    max_extent: int | None = None,
    max_intent: int | None = None,
    min_area: int = 0,
    object: Labels | None = None,
    attribute: Labels | None = None,
    simd: SimdLevel | None = None,
    limit: None = None,
    top: None = None,
) -> Concepts:
    """Runs `Context.concepts` in `parts` partitions. `limit` and `top` are not supported.

    The concepts are ordered by partition.

    >>> polysem.dask.concepts(polysem.Context([["tea"], ["milk"]]), min_extent=1)
    <polysem.Concepts of 3 concepts>
    """
    results = _mine_parts(_mine_concepts_in_part, context, parts, locals())
    return Concepts(context._labels, [np.concatenate(arrays) for arrays in zip(*results)], extents)


def inventory(
    model: Model | Path,
    words: Words | None = None,
    *,
    parts: int | None = None,
    concepts: bool = False,
    detail: float = 1.0,
    max_senses: int = 8,
    senses: int | None = None,
    transformer: Path | None = None,
    encoder: Encoder | None = None,
) -> ByWord[Senses]:
    """Runs `Model.inventory` in `parts` partitions.

    If every worker can read the model's file, pass its path to avoid transferring the model.

    >>> polysem.dask.inventory("corpus.psm", ["bass", "java"])
    <polysem.ByWord of 2 words: 'bass', 'java'>
    """
    keywords = _convert.copy_keywords(locals(), ["model", "words"])
    source = _to_delayed(
        _PortableModel(model) if isinstance(model, Model) else os.path.abspath(model)
    )
    request = _to_delayed((None if words is None else _convert.to_words(words, "words"), keywords))
    results = compute(
        *[delayed(_find_senses_in_part)(source, request, part) for part in _list_part_names(parts)]
    )
    for reason in {reason for _, reason in results if reason is not None}:
        warn_caller(f"senses come from counts alone, without the occurrence index: {reason}")
    return ByWord((word_senses.word, word_senses) for part, _ in results for word_senses in part)


class _PortableModel:
    """A model whose pickle includes its occurrence index, for workers that share no disk."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def __reduce__(self) -> tuple[Callable[..., object], _StoredModel]:
        return _unpickle_portable_model, serialize_with_index(self.model._data)


def _unpickle_portable_model(counts: bytes, index: bytes | None) -> _PortableModel:
    return _PortableModel(_unpickle_model(counts, index))


class _CountJob:
    """The Dask tasks of `count`, with the keywords that they share."""

    def __init__(self, keywords: _Keywords) -> None:
        self.keywords = keywords

    def count_frequencies(self, files: _Files) -> bytes:
        return _native.Corpus(files, self.keywords).count_frequencies()

    def select_vocabulary(self, frequencies: bytes) -> list[str]:
        return _native.Corpus([], self.keywords).select_vocabulary(frequencies)

    def count(self, files: _Files, vocabulary: list[str]) -> _StoredModel:
        return serialize_with_index(_native.Corpus(files, self.keywords).count_shard(vocabulary))

    def merge(self, stored_models: list[_StoredModel], is_last: bool) -> _StoredModel:
        # An entry that is rare in some shards may not be rare in all together.
        keywords = self.keywords if is_last else {**self.keywords, "min_count": None}
        models = [_native.load_model_bytes(*stored) for stored in stored_models]
        return serialize_with_index(_native.merge_models(models, keywords))


def _mine_parts(
    task: Callable[..., Any], context: Context, part_count: int | None, arguments: _Keywords
) -> tuple[Any, ...]:
    for name in ("limit", "top"):
        if arguments[name] is not None:
            raise ValueError(f"`{name}` cannot be applied in parts; use the method of `Context`")
    shared = _to_delayed(context), _to_delayed(_convert.copy_keywords(arguments, ["context"]))
    return tuple(compute(*[delayed(task)(*shared, part) for part in _list_part_names(part_count)]))


def _count_concepts_in_part(context: Context, keywords: _Keywords, part: str) -> int:
    return _native.count_concepts(context._data, {**keywords, "part": part})


def _mine_concepts_in_part(context: Context, keywords: _Keywords, part: str) -> list[Array]:
    return _native.mine_concepts(context._data, {**keywords, "part": part})


def _find_senses_in_part(
    source: _PortableModel | str, request: tuple[list[str] | None, _Keywords], part: str
) -> tuple[list[Senses], str | None]:
    """Returns the senses of each word, and the reason if the model's index is missing."""
    # A path is opened in each task, since Dask would send the result of a task between workers.
    model = Model.load(source) if isinstance(source, str) else source.model
    words, keywords = request
    return list(
        model._find_inventory(words, {**keywords, "part": part}).values()
    ), model._data.missing_index_reason


def _to_delayed(value: object) -> Any:
    """Wraps `value` as a single node of the task graph.

    `Client.scatter` is not used, because scattered data is lost when its worker fails.
    """
    return delayed(value, traverse=False)


def _select_part_count(requested: int | None, parts_per_thread: int) -> int:
    if requested is None:
        return parts_per_thread * max(1, sum(get_client().nthreads().values()))
    if requested < 1:
        raise ValueError(f"the number of parts must be at least 1, got {requested}")
    return requested


def _list_part_names(requested: int | None) -> list[str]:
    part_count = _select_part_count(requested, _PARTS_PER_THREAD)
    return [f"{number}/{part_count}" for number in range(1, part_count + 1)]


def _reduce_tree(tasks: list[Any], combine: Callable[[list[Any]], Any]) -> list[Any]:
    """Combines groups of adjacent `tasks` repeatedly, until at most `_FAN_IN` remain."""
    while len(tasks) > _FAN_IN:
        tasks = [combine(tasks[start : start + _FAN_IN]) for start in range(0, len(tasks), _FAN_IN)]
    return tasks
