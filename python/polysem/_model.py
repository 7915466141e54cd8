"""Models: words by their contexts, with counts."""

# A str is also an Iterable[str], and takes the first overload.
# mypy: disable-error-code="overload-overlap"

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any, Literal, overload

from . import _arrays, _convert, _index_files, _native
from ._lazy import CachedAttribute, np, pd
from ._matrix import CountDataset, build_matrix
from ._results import ByWord, Records, Scored, Scores, build_rankings, build_records
from ._senses import Senses, build_senses
from ._space import Space, Vectors, score_pairs
from .typing import (
    Array,
    AxisLabels,
    Encoder,
    FittedInput,
    Measure,
    Path,
    Rows,
    SubspaceBasis,
    Table,
    Words,
)

_CONCORDANCE_COLUMNS = [
    "word",
    "before",
    "form",
    "after",
    "features",
    "source",
    "line",
    "sense",
    "score",
]


class Model(CountDataset, Space, kind="model", suffix=".psm"):
    """A word-by-context count matrix, usually from `count` or `Tensor.unfold`.

    `counts` is an array, a SciPy sparse matrix or a DataFrame, and is copied. `words` and
    `contexts` label its rows and columns. A model caches intermediate results, so later queries are
    faster than the first.

    >>> polysem.Model([[3, 0], [1, 2]], ["otter", "duck"], ["swims", "flies"])
    <polysem.Model 2 × 2>
    """

    def __init__(
        self, counts: Table, words: AxisLabels = None, contexts: AxisLabels = None
    ) -> None:
        counts, words, contexts = _arrays.split_labels(counts, words, contexts)
        matrix = build_matrix(_arrays.compress_rows(counts), words, contexts, ("words", "contexts"))
        self._data = _native.build_model(matrix)

    def _set_data(self, data: _native.Data) -> None:
        _register_process_reducer()
        self._data = data

    @classmethod
    def _convert_data(cls, data: _native.Data) -> Model:
        return cls._wrap(_native.build_model(data) if data.kind == "matrix" else data)

    @property
    def contexts(self) -> tuple[str, ...]:
        return self._labels[1]

    @property
    def frequencies(self) -> pd.Series[float]:
        """The number of occurrences of each word."""
        return pd.Series(self._data.get_frequencies(), index=list(self.words), name="frequency")

    @overload
    def senses(
        self,
        word: str,
        *,
        forms: Words = (),
        detail: float = 1.0,
        max_senses: int = 8,
        senses: int | None = None,
        transformer: Path | None = None,
        encoder: Encoder | None = None,
    ) -> Senses: ...
    @overload
    def senses(
        self,
        word: Iterable[str],
        *,
        detail: float = 1.0,
        max_senses: int = 8,
        senses: int | None = None,
        transformer: Path | None = None,
        encoder: Encoder | None = None,
    ) -> ByWord[Senses]: ...
    def senses(
        self,
        word: Words,
        *,
        forms: Words = (),
        detail: float = 1.0,
        max_senses: int = 8,
        senses: int | None = None,
        transformer: Path | None = None,
        encoder: Encoder | None = None,
    ) -> Senses | ByWord[Senses]:
        """Finds the senses of `word`, or of each word in a list.

        `forms` are other forms of the word, such as its plural, whose occurrences are pooled with
        it. `detail=0` gives one sense, and larger values give finer senses, up to `max_senses`.
        `senses` sets the exact number of senses instead.

        Occurrences are encoded by the model's counts, unless `transformer` or `encoder` is given.
        `transformer` is a Hugging Face model name or a directory. `encoder` is a callable that
        takes a list of `Occurrence`s, and returns a vector, a dict of feature weights or a list of
        features for each.

        >>> [sense.contexts[0] for sense in polysem.bundled_model().senses("bass", senses=2)]
        ['baritone', 'fish']
        """
        if isinstance(word, str):
            return build_senses(*_native.find_senses(self._data, word, locals()))
        keywords = {**locals(), "concepts": True}
        spellings = {
            given: self._data.resolve_word(given) for given in _convert.to_words(word, "word")
        }
        inventory = self._find_inventory(list(dict.fromkeys(spellings.values())), keywords)
        return ByWord((given, inventory[spelling]) for given, spelling in spellings.items())

    def inventory(
        self,
        words: Words | None = None,
        *,
        concepts: bool = False,
        detail: float = 1.0,
        max_senses: int = 8,
        senses: int | None = None,
        transformer: Path | None = None,
        encoder: Encoder | None = None,
    ) -> ByWord[Senses]:
        """Finds the senses of `words`, by default the whole vocabulary.

        If several words are given, unknown ones are skipped with a warning. `concepts=True`
        includes all concepts of each sense and its `part` of the word vector. The other keywords
        are those of `senses`.

        >>> polysem.bundled_model().inventory(["bass", "mercury"])
        <polysem.ByWord of 2 words: 'bass', 'mercury'>
        """
        return self._find_inventory(words, locals())

    def _find_inventory(self, words: Words | None, arguments: dict[str, Any]) -> ByWord[Senses]:
        keywords = _convert.copy_keywords(arguments, ["self", "word", "words"])
        inventory: ByWord[Senses] = ByWord()

        def add_report(report: dict[str, Any]) -> None:
            render_page = functools.partial(_render_senses, self._data, report["word"], keywords)
            # Rendering repeats the induction, and a callable `encoder` may be nondeterministic.
            inventory[report["word"]] = build_senses(
                report, render_page if keywords["encoder"] is None else None
            )

        word_list = None if words is None else _convert.to_words(words, "words")
        _native.find_inventory(self._data, word_list, keywords, add_report)
        return inventory

    def concordance(
        self,
        word: Words,
        *,
        forms: Words = (),
        detail: float = 1.0,
        max_senses: int = 8,
        senses: int | None = None,
        transformer: Path | None = None,
        encoder: Encoder | None = None,
    ) -> pd.DataFrame:
        """Returns the sampled occurrences of one or more words, with their sense numbers.

        The columns are `word, before, form, after, features, source, line, sense, score`. The
        keywords and the sense numbers are those of `senses`.

        >>> sorted(set(polysem.load("corpus.psm").concordance("bass", senses=2).sense))
        [1, 2]
        """
        rows = _native.build_concordance(self._data, _convert.to_words(word, "word"), locals())
        return pd.DataFrame(rows, columns=_CONCORDANCE_COLUMNS)

    def sense_vectors(
        self,
        words: Words | None = None,
        *,
        detail: float = 1.0,
        max_senses: int = 8,
        senses: int | None = None,
        transformer: Path | None = None,
        encoder: Encoder | None = None,
        part: str | None = None,
        threads: int | None = None,
    ) -> Vectors:
        """Returns a dense vector for each sense of `words`, by default the whole vocabulary.

        `part="2/3"` processes only partition 2 of 3 of the words. See `senses` for the keywords of
        sense induction.

        >>> polysem.load("corpus.psm").sense_vectors("bass", senses=2).words
        ('bass#1', 'bass#2')
        """
        word_list = None if words is None else _convert.to_words(words, "words")
        return Vectors._wrap(_native.build_sense_vectors(self._data, word_list, locals()))

    def tag(
        self,
        word: Words,
        texts: Words,
        *,
        min_score: float | None = None,
        forms: Words = (),
        detail: float = 1.0,
        max_senses: int = 8,
        senses: int | None = None,
        transformer: Path | None = None,
        encoder: Encoder | None = None,
    ) -> Array:
        """Returns the sense number of the first occurrence of `word` in each of `texts`.

        Senses are numbered from 1, in the order of `senses`. The result is 0 if the word is absent,
        or if no sense reaches `min_score`, which is from -1 to 1. `word` may also be a list with
        one word per text.

        >>> polysem.bundled_model().tag("bass", ["a bass voice", "a freshwater bass", "a trout"])
        array([1, 2, 0])
        """
        if isinstance(word, str):
            return _native.tag_texts(self._data, word, _convert.to_words(texts, "texts"), locals())
        keywords = _convert.copy_keywords(locals(), ["word", "texts"])
        words, lines = _convert.broadcast_words({"word": word, "texts": texts})
        indices_by_word: dict[str, list[int]] = {}
        for index, target in enumerate(words):
            indices_by_word.setdefault(target, []).append(index)
        if _convert.to_words(keywords["forms"] or (), "forms") and len(indices_by_word) > 1:
            raise ValueError(f"`forms` requires exactly one word, got {len(indices_by_word)}")
        numbers = np.zeros(len(lines), dtype=np.int64)
        for target, indices in indices_by_word.items():
            numbers[indices] = _native.tag_texts(
                self._data, target, [lines[index] for index in indices], keywords
            )
        return numbers

    def similarity(
        self,
        a: str,
        b: str,
        measure: Measure,
        *,
        fitted: FittedInput | None = None,
        basis: SubspaceBasis = "whole",
        min_context_count: int | None = None,
        state: str | None = None,
        within: Words = (),
        without: Words = (),
    ) -> Scores:
        """Scores `a` and `b` by `measure` in both directions. An undefined score is NaN.

        `fitted` supplies word saliences from `fit` instead of frequencies. `basis` selects the
        vectors that span a word's subspace, and `min_context_count` is the minimum co-occurrence
        count of a context in its concept vectors. `state` is the word whose vector is the initial
        state of a sequential projection. `within` and `without` project the vectors, as in
        `neighbours`. Use `similarities` for many pairs.

        >>> polysem.bundled_model().similarity("trout", "fish", "trace")
        Scores(forward=0..., backward=0...)
        """
        return Scores(*_native.score_pair(self._data, (a, b), measure, locals()))

    def similarities(
        self,
        pairs: Rows,
        measures: Measure | Iterable[Measure] = (),
        *,
        fitted: FittedInput | None = None,
        basis: SubspaceBasis = "whole",
        min_context_count: int | None = None,
        state: str | None = None,
        within: Words = (),
        without: Words = (),
    ) -> pd.DataFrame:
        """Scores word `pairs` by each of `measures`, by default all, with one row per combination.

        Scores are NaN for an unknown word. The keywords are those of `similarity`.

        >>> list(polysem.bundled_model().similarities([("trout", "fish")], "cosine").columns)
        ['a', 'b', 'measure', 'forward', 'backward']
        """
        return score_pairs(self._data, pairs, locals())

    @overload
    def subspace(
        self,
        word: str,
        *,
        basis: SubspaceBasis = "whole",
        min_context_count: int | None = None,
        state: str | None = None,
        within: Words = (),
        without: Words = (),
    ) -> Array | None: ...
    @overload
    def subspace(
        self,
        word: Iterable[str],
        *,
        basis: SubspaceBasis = "whole",
        min_context_count: int | None = None,
        state: str | None = None,
        within: Words = (),
        without: Words = (),
    ) -> dict[str, Array | None]: ...
    def subspace(
        self,
        word: Words,
        *,
        basis: SubspaceBasis = "whole",
        min_context_count: int | None = None,
        state: str | None = None,
        within: Words = (),
        without: Words = (),
    ) -> Array | None | dict[str, Array | None]:
        """Returns an orthonormal basis of the subspace of `word`, or None if it has no concept.

        The array has one row per basis vector and one column per context. A list of words gives a
        dict of bases. The keywords are those of `similarity`.

        >>> model = polysem.bundled_model()
        >>> model.subspace("trout").shape[1] == len(model.contexts)
        True
        """
        words = _convert.to_words(word, "word")
        bases = _native.find_subspaces(self._data, words, locals())
        return bases[0] if isinstance(word, str) else dict(zip(words, bases))

    @overload
    def associates(
        self,
        cue: str,
        *,
        top: int = 10,
        fitted: FittedInput | None = None,
        threads: int | None = None,
    ) -> Records[Scored]: ...
    @overload
    def associates(
        self,
        cue: Iterable[str],
        *,
        top: int = 10,
        fitted: FittedInput | None = None,
        threads: int | None = None,
    ) -> ByWord[Records[Scored]]: ...
    def associates(
        self,
        cue: Words,
        *,
        top: int = 10,
        fitted: FittedInput | None = None,
        threads: int | None = None,
    ) -> Records[Scored] | ByWord[Records[Scored]]:
        """Ranks words by association probability given `cue`, and returns the first `top`.

        `fitted` supplies word saliences from `fit` instead of frequencies.

        >>> len(polysem.bundled_model().associates("river", top=3))
        3
        """
        cues = _convert.to_words(cue, "cue")
        return build_rankings(cue, cues, _native.find_associates(self._data, cues, locals()))

    def complete(
        self,
        words: Words,
        *,
        method: Literal["fuzzy", "intent", "cosine", "closure"] = "fuzzy",
        top: int = 10,
        threads: int | None = None,
    ) -> Records[Scored]:
        """Ranks other members of the category of the seed `words`, and returns the first `top`.

        `method="intent"` ranks by cosine similarity to the seeds' minimum PPMI in each context,
        `"cosine"` to their centroid, and `"fuzzy"` to the sum of both. `"closure"` lists the extent
        of the seeds' formal concept.

        >>> polysem.bundled_model().complete(["iron", "zinc"], top=1)
        [Scored(word=..., score=...)]
        """
        seeds = _convert.to_words(words, "words")
        return build_records(Scored, _native.complete_category(self._data, seeds, locals()))

    def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
        """Pickles the counts and the path of the occurrence index, but never the corpus text."""
        index_path = _index_files.find_index_file(self)
        if index_path is None and self._data.has_index:
            index_path = self._temporary_index_path
        return _unpickle_model, (_native.serialize_dataset(self._data, self._suffix), index_path)

    def __copy__(self) -> Model:
        return self

    def __deepcopy__(self, memo: object) -> Model:
        return self

    @CachedAttribute
    def _temporary_index_path(self) -> str:
        return _index_files.write_temporary_index(self)


def _render_senses(data: _native.Data, word: str, keywords: dict[str, Any]) -> str:
    _, render_page = _native.find_senses(data, word, keywords)
    return render_page()


def serialize_with_index(data: _native.Data) -> tuple[bytes, bytes | None]:
    """Serializes a model and its occurrence index, with the corpus text, for `_unpickle_model`."""
    return _native.serialize_dataset(data, Model._suffix), data.serialize_index()


def _unpickle_model(stored: bytes, index: bytes | str | None) -> Model:
    return Model._wrap(_native.load_model_bytes(stored, index))


def _reduce_for_process(model: Model) -> tuple[Callable[..., object], tuple[object, ...]]:
    """Pickles `model` for multiprocessing. An index without a file is sent as bytes."""
    index = _index_files.find_index_file(model) or model._data.serialize_index()
    return _unpickle_model, (_native.serialize_dataset(model._data, model._suffix), index)


@functools.cache
def _register_process_reducer() -> None:
    # The import is deferred to keep the startup time of the command low.
    import multiprocessing.reduction

    multiprocessing.reduction.register(Model, _reduce_for_process)


@functools.cache
def bundled_model() -> Model:
    """Returns a small model of English, counted from the glosses of WordNet 3.0.

    >>> "otter" in polysem.bundled_model()
    True
    """
    return Model._wrap(_native.load_bundled_model())
