"""Words as vectors."""

# A str is also an Iterable[str], and takes the first overload.
# mypy: disable-error-code="overload-overlap"

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal, overload

from . import _arrays, _convert, _native
from ._files import Dataset
from ._lazy import np, pd
from ._results import ByWord, Records, Scored, build_rankings, build_records
from ._shapes import ShapeFit
from ._tasks import Choice, simulate_recall
from .typing import (
    Array,
    AxisLabels,
    Equations,
    ModelInput,
    Path,
    Rows,
    Shape,
    Table,
    VectorFormat,
    Weight,
    WordList,
    Words,
)


class Space(Dataset):
    """The base class of `Model` and `Vectors`. A model's vectors are its highest PPMI weights.

    Some methods take keywords that transform the space first. `vocab=n` keeps the first `n` words.
    `rank` reduces the vectors to that dimension by truncated SVD, scaled by the singular values to
    the exponent `power`, which defaults to 0.5. The keywords of `Model.weigh` set the weighting of
    a model's counts.

    >>> "otter" in polysem.bundled_model()
    True
    """

    @property
    def words(self) -> tuple[str, ...]:
        return self._labels[0]

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._data.has_word(word)

    def vectors_of(self, words: Words) -> Array:
        """Returns a dense array with the vector of each of `words` as a row.

        >>> polysem.load("corpus.psv").vectors_of(["otter", "eel"]).shape
        (2, 20)
        """
        return _native.get_vectors(self._data, _convert.to_words(words, "words"))

    @overload
    def cosine(self, a: str, b: str) -> float: ...
    @overload
    def cosine(self, a: Words, b: Words) -> Array: ...
    def cosine(self, a: Words, b: Words) -> float | Array:
        """Returns the cosine similarity of `a` and `b`, or NaN if either vector is zero.

        Lists of words are compared elementwise, and a single word is broadcast.

        >>> polysem.Vectors([[1, 0], [0, 2]], ["x", "y"]).cosine("x", ["x", "y"])
        array([1., 0.])
        """
        if isinstance(a, str) and isinstance(b, str):
            return _native.compute_cosines(self._data, [a], [b])[0]
        return np.array(
            _native.compute_cosines(self._data, *_convert.broadcast_words({"a": a, "b": b}))
        )

    @overload
    def neighbours(
        self,
        word: str,
        *,
        top: int = 10,
        within: Words = (),
        without: Words = (),
        senses: ModelInput | None = None,
        project_all: bool = False,
        among: WordList | None = None,
        except_: WordList | None = None,
        prefix: str | None = None,
        encoding: str | None = None,
        delimiter: str | None = None,
        header: bool | None = None,
        skip_rows: int = 0,
    ) -> Records[Scored]: ...
    @overload
    def neighbours(
        self,
        word: Iterable[str],
        *,
        top: int = 10,
        within: Words = (),
        without: Words = (),
        senses: ModelInput | None = None,
        project_all: bool = False,
        among: WordList | None = None,
        except_: WordList | None = None,
        prefix: str | None = None,
        encoding: str | None = None,
        delimiter: str | None = None,
        header: bool | None = None,
        skip_rows: int = 0,
    ) -> ByWord[Records[Scored]]: ...
    def neighbours(
        self,
        word: Words,
        *,
        top: int = 10,
        within: Words = (),
        without: Words = (),
        senses: ModelInput | None = None,
        project_all: bool = False,
        among: WordList | None = None,
        except_: WordList | None = None,
        prefix: str | None = None,
        encoding: str | None = None,
        delimiter: str | None = None,
        header: bool | None = None,
        skip_rows: int = 0,
    ) -> Records[Scored] | ByWord[Records[Scored]]:
        """Returns the `top` nearest neighbours of `word` by cosine, or of each word in a list.

        `within` projects the query onto the span of its terms, and `project_all` projects the
        candidates too. `without` projects onto the orthogonal complement of its terms. A term is a
        word, a sense such as `apple#2`, or a concept such as `venus+mars`. Senses and concepts come
        from the model `senses`, which defaults to this model.

        The candidates are restricted to the words that are in `among`, are not in `except_`, and
        start with `prefix`.

        >>> polysem.bundled_model().neighbours("mercury", without=["venus", "planet"], top=1)
        [Scored(word=..., score=...)]
        """
        words = _convert.to_words(word, "word")
        return build_rankings(word, words, _native.find_neighbours(self._data, words, locals()))

    @overload
    def analogy(
        self,
        a: str,
        b: str,
        c: str,
        *,
        method: Literal["3cosadd", "3cosmul"] = "3cosadd",
        keep_given: bool = False,
        top: int = 10,
    ) -> Records[Scored]: ...
    @overload
    def analogy(
        self,
        a: Words,
        b: Words,
        c: Words,
        *,
        method: Literal["3cosadd", "3cosmul"] = "3cosadd",
        keep_given: bool = False,
        top: int = 10,
    ) -> list[Records[Scored]]: ...
    def analogy(
        self,
        a: Words,
        b: Words,
        c: Words,
        *,
        method: Literal["3cosadd", "3cosmul"] = "3cosadd",
        keep_given: bool = False,
        top: int = 10,
    ) -> Records[Scored] | list[Records[Scored]]:
        """Ranks the answers to the analogy "`a` is to `b` as `c` is to ?".

        Lists of words give one ranking per question. `keep_given` allows `a`, `b` and `c` as
        answers.

        >>> vectors = polysem.Vectors([[1, 0], [1, 1], [2, 0], [2, 1]], ["man", "woman", "king", "queen"])
        >>> vectors.analogy("man", "woman", "king")[0].word
        'queen'
        """
        if isinstance(a, str) and isinstance(b, str) and isinstance(c, str):
            return build_records(
                Scored, _native.solve_analogies(self._data, [(a, b, c)], locals())[0]
            )
        questions = list(zip(*_convert.broadcast_words({"a": a, "b": b, "c": c})))
        rankings = _native.solve_analogies(self._data, questions, locals())
        return [build_records(Scored, ranking) for ranking in rankings]

    def fit_shape(
        self,
        shape: Shape,
        words: Iterable[str],
        *,
        order: Literal["given", "best"] | None = None,
        norm: Literal["given", "unit"] = "given",
        equation: Equations | None = None,
        axes: Literal[2, 3] | None = None,
        output: Path | None = None,
        vocab: int | None = None,
        rank: int | None = None,
        power: float | None = None,
        weight: Weight | None = None,
        smoothing: float | None = None,
        shift: float | None = None,
        threshold: float | None = None,
        row_top: int | None = None,
        min_count: int = 0,
        drop_commonest: int = 0,
        keep_commonest: int | None = None,
        threads: int | None = None,
    ) -> ShapeFit:
        """Measures the distance of the vectors of `words` from `shape`.

        `order` assigns words to corners. It defaults to `"given"` for `polygon` and `linear`, and
        otherwise to `"best"`. `norm="unit"` scales the vectors to length 1. The shape `linear`
        requires an `equation`: one coefficient per word, such as `(1, -2, 1)`, or a list of such
        equations. `axes` is the number of plot dimensions, and `output` an SVG file for the plot.

        >>> words = ["man", "woman", "king", "queen"]
        >>> polysem.bundled_model().fit_shape("parallelogram", words).normalized < 0.577
        True
        """
        result = ShapeFit(
            *_native.measure_words(self._data, shape, _convert.to_words(words, "words"), locals())
        )
        if output is not None:
            result.save(output)
        return result

    def find_pairs(
        self,
        a: str,
        b: str,
        *,
        top: int = 10,
        candidates: int = 256,
        sense: int | None = None,
        norm: Literal["given", "unit"] = "unit",
        vocab: int | None = None,
        rank: int | None = None,
        power: float | None = None,
        weight: Weight | None = None,
        smoothing: float | None = None,
        shift: float | None = None,
        threshold: float | None = None,
        row_top: int | None = None,
        min_count: int = 0,
        drop_commonest: int = 0,
        keep_commonest: int | None = None,
        threads: int | None = None,
    ) -> pd.DataFrame:
        """Returns the `top` word pairs that are closest to a parallelogram with `a` and `b`.

        The search pairs the `candidates` nearest neighbours of `a`, and of `b`, with every other
        word. `sense` restricts the candidates to those closest to that sense number of `a`.

        >>> list(polysem.load("corpus.psv").find_pairs("paris", "france").columns)
        ['words', 'distance', 'normalized', 'corrected']
        """
        rows = _native.find_pairs(self._data, (a, b), locals())
        return pd.DataFrame(rows, columns=["words", "distance", "normalized", "corrected"])

    def choose(
        self,
        target: str,
        among: Iterable[str],
        *,
        method: Literal["cosine", "projection", "regression", "centred"] = "centred",
        output: Path | None = None,
        vocab: int | None = None,
        rank: int | None = None,
        power: float | None = None,
        weight: Weight | None = None,
        smoothing: float | None = None,
        shift: float | None = None,
        threshold: float | None = None,
        row_top: int | None = None,
        min_count: int = 0,
        drop_commonest: int = 0,
        keep_commonest: int | None = None,
        threads: int | None = None,
    ) -> Choice:
        """Selects the word in `among` that is most related to `target` by the scoring `method`.

        `output` is an SVG file for the plot.

        >>> polysem.bundled_model().choose("gull", ["sea", "pond", "field"]).choice
        'sea'
        """
        choice = Choice(
            *_native.choose_option(self._data, target, _convert.to_words(among, "among"), locals())
        )
        if output is not None:
            choice.save(output)
        return choice

    def recall(
        self,
        cue: Words | None = None,
        *,
        length: int = 15,
        temperature: float | None = None,
        span: int | None = None,
        stay: bool = False,
        seed: int = 0,
        among: WordList | None = None,
        except_: WordList | None = None,
        prefix: str | None = None,
        encoding: str | None = None,
        within: Words = (),
        without: Words = (),
        senses: ModelInput | None = None,
        vocab: int | None = None,
        rank: int | None = None,
        power: float | None = None,
        weight: Weight | None = None,
        smoothing: float | None = None,
        shift: float | None = None,
        threshold: float | None = None,
        row_top: int | None = None,
        min_count: int = 0,
        drop_commonest: int = 0,
        keep_commonest: int | None = None,
        delimiter: str | None = None,
        header: bool | None = None,
        skip_rows: int = 0,
        threads: int | None = None,
    ) -> pd.DataFrame:
        """Simulates free recall as a random walk of up to `length` words from `cue`.

        A list of cues gives one walk per cue, and None starts at any candidate. Each row has a word
        and its sampling probability (`chance`).

        `temperature` is the softmax temperature, by default 0.02. The `span` most recent words, by
        default all, cannot be repeated. `stay` conditions each word on the cue instead of the
        previous word. See `neighbours` for the keywords that select and project the candidates.

        >>> polysem.bundled_model().recall("dog", length=5).shape
        (5, 2)
        """
        return simulate_recall(self._data, cue, locals())

    def reduce(
        self,
        rank: int | None = None,
        *,
        rounds: int = 5,
        seed: int = 0,
        output: Path | None = None,
        to: VectorFormat | None = None,
        threads: int | None = None,
        vocab: int | None = None,
        power: float | None = None,
        weight: Weight | None = None,
        smoothing: float | None = None,
        shift: float | None = None,
        threshold: float | None = None,
        row_top: int | None = None,
        min_count: int = 0,
        drop_commonest: int = 0,
        keep_commonest: int | None = None,
    ) -> Vectors:
        """Computes dense vectors of dimension `rank` by truncated SVD.

        For a model, `rank` defaults to 300. `rounds` is the number of passes of the randomised SVD,
        and more passes make the last dimensions more accurate. If `output` is given, the vectors
        are also written there in the format `to`, which defaults to the extension's.

        >>> polysem.load("corpus.psm").reduce(8).vectors_of("otter").shape
        (1, 8)
        """
        return Vectors._wrap(_native.reduce_space(self._data, self._get_stored_path(), locals()))


class Vectors(Space, kind="vectors", suffix=".psv"):
    """Dense word vectors in single precision.

    `table` is an array or a DataFrame with one row per word, and is copied. `words` defaults to the
    index of a DataFrame.

    >>> polysem.Vectors([[1, 0], [1, 1]], ["otter", "duck"])
    <polysem.Vectors 2>
    """

    def __init__(self, table: Table, words: AxisLabels = None) -> None:
        table, words, _ = _arrays.split_labels(table, words, None)
        rows = _arrays.to_contiguous(_arrays.to_dense(table), np.float32)
        self._data = _native.build_vectors(_convert.to_axis(words, len(rows), "words"), rows)

    def to_numpy(self) -> Array:
        """Returns a copy as an array with one row per word.

        >>> polysem.Vectors([[1, 0]], ["otter"]).to_numpy()
        array([[1., 0.]], dtype=float32)
        """
        return _native.get_vectors(self._data, None)

    def to_pandas(self) -> pd.DataFrame:
        """Returns a copy as a DataFrame, indexed by word.

        >>> polysem.Vectors([[1, 0]], ["otter"]).to_pandas().index.tolist()
        ['otter']
        """
        return pd.DataFrame(self.to_numpy(), index=list(self.words))


def score_pairs(data: _native.Data, pairs: Rows, keywords: dict[str, Any]) -> pd.DataFrame:
    """Scores `pairs` by a model or a metric, with one row per pair and measure."""
    firsts, seconds = _convert.to_columns(pairs, 2)
    names, columns = zip(*_native.score_pairs(data, firsts, seconds, keywords))
    scores = np.stack([column.reshape(-1, 2) for column in columns], axis=1).reshape(-1, 2)
    return pd.DataFrame(
        {
            "a": np.array(firsts, dtype=object).repeat(len(names)),
            "b": np.array(seconds, dtype=object).repeat(len(names)),
            "measure": np.tile(np.array(names, dtype=object), len(firsts)),
            "forward": scores[:, 0],
            "backward": scores[:, 1],
        }
    )
