"""Measures that are fitted to association norms."""

# A str is also an Iterable[str], and takes the first overload.
# mypy: disable-error-code="overload-overlap"

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, overload

from . import _convert, _native
from ._files import Dataset
from ._lazy import pd
from ._model import Model
from ._results import ByWord, Records, Scored, build_rankings
from ._space import Space, score_pairs
from ._tasks import simulate_recall
from .typing import Frame, Inputs, Path, Rows, VectorFormat, Weight, WordList, Words


class Fitted(Dataset, kind="fitted", suffix=".psf"):
    """Word saliences (response biases) from `fit`, for the `fitted=` keyword of `Model` methods.

    >>> polysem.load("corpus.psm").associates("otter", fitted=polysem.Fitted.load("usf.psf"))
    [Scored(...), ...]
    """


class Metric(Fitted, kind="metric", suffix=".psf"):
    """A distance metric from `fit`. It contains its word vectors, so queries need no model.

    >>> polysem.fit("usf", "corpus.psv", measure="metric")
    <polysem.Metric ...>
    """

    @property
    def words(self) -> tuple[str, ...]:
        return self._labels[0]

    @overload
    def associates(
        self, cue: str, *, top: int = 10, threads: int | None = None
    ) -> Records[Scored]: ...
    @overload
    def associates(
        self, cue: Iterable[str], *, top: int = 10, threads: int | None = None
    ) -> ByWord[Records[Scored]]: ...
    def associates(
        self, cue: Words, *, top: int = 10, threads: int | None = None
    ) -> Records[Scored] | ByWord[Records[Scored]]:
        """Ranks words by association probability given `cue`, like `Model.associates`.

        >>> len(polysem.fit("usf", "corpus.psv", measure="metric").associates("otter", top=3))
        3
        """
        cues = _convert.to_words(cue, "cue")
        return build_rankings(cue, cues, _native.find_associates(self._data, cues, locals()))

    def similarities(self, pairs: Rows) -> pd.DataFrame:
        """Scores word `pairs` by the metric, with the columns of `Model.similarities`.

        >>> metric = polysem.fit("usf", "corpus.psv", measure="metric")
        >>> metric.similarities([("otter", "eel")]).measure.tolist()
        ['metric']
        """
        return score_pairs(self._data, pairs, {})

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
        delimiter: str | None = None,
        header: bool | None = None,
        skip_rows: int = 0,
        threads: int | None = None,
    ) -> pd.DataFrame:
        """Simulates free recall like `Space.recall`, but `temperature` defaults to 1.

        >>> polysem.fit("usf", "corpus.psv", measure="metric").recall("otter", length=5).shape
        (5, 2)
        """
        return simulate_recall(self._data, cue, locals())


@overload
def fit(
    norms: Inputs,
    model: Model | Path,
    *,
    measure: Literal["association"] = "association",
    frequencies: Path | Frame | None = None,
    responses: WordList | Frame | None = None,
    output: Path | None = None,
    threads: int | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    skip_rows: int = 0,
) -> Fitted: ...
@overload
def fit(
    norms: Inputs,
    model: Space | Path,
    *,
    measure: Literal["metric"],
    loss: Literal["kl", "least-squares", "temperature"] | None = None,
    from_: VectorFormat | Literal["fasttext"] | None = None,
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
    output: Path | None = None,
    threads: int | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    skip_rows: int = 0,
) -> Metric: ...
def fit(
    norms: Inputs,
    model: Space | Path,
    *,
    measure: Literal["association", "metric"] = "association",
    frequencies: Path | Frame | None = None,
    responses: WordList | Frame | None = None,
    loss: Literal["kl", "least-squares", "temperature"] | None = None,
    from_: VectorFormat | Literal["fasttext"] | None = None,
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
    output: Path | None = None,
    threads: int | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    skip_rows: int = 0,
) -> Fitted:
    """Fits word saliences or a metric to association norms, and saves it to `output` if given.

    `norms` are USF files, or tables with the columns cue, target, strength.

    With `measure="association"`, `frequencies` is a table of word counts from an external corpus,
    and `responses` lists additional response words. With `measure="metric"`, `loss` defaults to
    `"kl"`, and the keywords described in `Space` apply.

    >>> polysem.fit("usf", polysem.load("corpus.psm"))
    <polysem.Fitted>
    """
    return Fitted._wrap(_native.fit_measure(locals()))
