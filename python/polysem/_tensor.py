"""Sparse tensors of words."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from . import _arrays, _convert, _frames, _native
from ._display import render_table
from ._files import Dataset, DatasetSummary
from ._lazy import CachedAttribute, np, pd
from ._model import Model
from ._senses import Senses, build_senses
from .typing import Array, ArrayLike, Inputs, Rows, TensorWeight, Words

_DEFAULT_MODES = ["subject", "verb", "object"]
_MAX_LISTED_WORDS = 8


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Factors:
    """A tensor decomposition. `fit` has the fields that `polysem factor --json` prints.

    `core` holds the component weights for CP, or the core tensor for Tucker. `factors` maps each
    mode to a DataFrame with one row per word and one column per component.

    >>> polysem.Tensor.read("triples.tsv").factor(2)
    <polysem.Factors by cp of rank 2, which explain ...%>
    """

    fit: dict[str, Any]
    core: Array
    factors: dict[str, pd.DataFrame]

    def to_pandas(self) -> pd.DataFrame:
        """Returns a row for each mode and word, and a column for each component.

        >>> list(polysem.Tensor.read("triples.tsv").factor(2).to_pandas().index.names)
        ['mode', 'word']
        """
        return pd.concat(self.factors, names=["mode", "word"])

    def __repr__(self) -> str:
        return (
            f"<polysem.Factors by {self.fit['method']} of rank {self.fit['rank']}, "
            f"which explain {self.fit['explained']:.0%}>"
        )

    def _repr_html_(self) -> str:
        top_words = pd.DataFrame(
            {
                mode: {
                    component: ", ".join(column.abs().nlargest(_MAX_LISTED_WORDS).index)
                    for component, column in rows.items()
                }
                for mode, rows in self.factors.items()
            }
        )
        return render_table(top_words.fillna(""), len(top_words))


class Tensor(Dataset, kind="tensor", suffix=".pst"):
    """A sparse count tensor: subject × verb × object, or any other modes of words.

    `entries` are `(subject, verb, object)` triples, or a DataFrame with one column per mode.
    Duplicates are summed. `weights` is one number per entry or a column name, and defaults to 1.

    >>> polysem.Tensor([("otter", "eat", "eel"), ("heron", "eat", "eel")])
    <polysem.Tensor 2 × 1 × 1>
    """

    def __init__(self, entries: Rows, weights: str | int | ArrayLike | None = None) -> None:
        modes = _DEFAULT_MODES
        if _frames.is_frame(entries):
            entries = _frames.to_pandas(entries)
            if isinstance(weights, (str, int)):
                weight_column = entries[[weights]]
                entries = entries.drop(columns=weights)
                weights = _arrays.to_dense(weight_column)[:, 0]
            numeric_names = [name for name, dtype in entries.dtypes.items() if dtype.kind in "iuf"]
            if numeric_names and weights is None:
                raise ValueError(
                    f"column {numeric_names[0]!r} is numeric; pass it as `weights`, or convert it to text"
                )
            if not entries.columns.equals(pd.RangeIndex(3)):
                modes = _convert.to_axis(entries.columns, entries.shape[1], "the header")
        columns = _convert.to_columns(entries, len(modes))
        entry_count = len(columns[0]) if columns else 0
        values = np.ones(entry_count) if weights is None else _arrays.to_dense(weights, 1)
        self._data = _native.build_tensor(modes, columns, _arrays.to_contiguous(values, np.float64))

    @classmethod
    def read(
        cls,
        files: Inputs,
        *,
        columns: Words = (),
        prepositions: bool = False,
        pronouns: bool = False,
        keep_case: bool = False,
        skip_bad: bool = False,
        slice: str | Iterable[str] | Mapping[str, str] | None = None,
        keep: Words = (),
        weight: TensorWeight = "count",
        min_count: float = 0,
        encoding: str | None = None,
        delimiter: str | None = None,
        header: bool | None = None,
        skip_rows: int = 0,
    ) -> Tensor:
        """Reads and sums tables or CoNLL-U triples, and then applies the keywords of `select`.

        `columns` is the column order of a table without a header, such as `["count", "verb",
        "subject", "object"]`. For CoNLL-U, `prepositions` also extracts prepositional objects,
        `pronouns` keeps pronouns, `keep_case` disables lower-casing, and `skip_bad` skips malformed
        sentences with a warning.

        >>> list(polysem.Tensor.read("parsed.conllu").words)
        ['subject', 'verb', 'object']
        """
        return cls._wrap(_native.read_tensor(locals()))

    @CachedAttribute
    def _summary(self) -> DatasetSummary:
        return self.info()

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._summary.shape)

    @property
    def words(self) -> dict[str, tuple[str, ...]]:
        """The words of each mode, by mode name."""
        return dict(zip(self._summary["modes"], self._labels))

    def to_pandas(self) -> pd.DataFrame:
        """Returns a row for each entry: a categorical column for each mode, and its `weight`.

        >>> polysem.Tensor([("otter", "eat", "eel")] * 2).to_pandas()
          subject verb object  weight
        0   otter  eat    eel     2.0
        """
        mode_indices, weights = _native.get_tensor_entries(self._data)
        frame = pd.DataFrame(
            {
                mode: pd.Categorical.from_codes(indices, categories=pd.Index(words))
                for (mode, words), indices in zip(self.words.items(), mode_indices)
            }
        )
        frame.insert(len(mode_indices), "weight", weights, allow_duplicates=True)
        return frame

    def select(
        self,
        *,
        slice: str | Iterable[str] | Mapping[str, str] | None = None,
        keep: Words = (),
        weight: TensorWeight = "count",
        min_count: float = 0,
    ) -> Tensor:
        """Sums over the modes not in `keep`, applies `weight` and `min_count`, and then slices.

        `slice` fixes modes at words and removes those modes, as in `{"verb": "eat"}`.

        >>> polysem.Tensor.read("triples.tsv").select(slice={"verb": "eat"}, keep="object").shape
        (10,)
        """
        return Tensor._wrap(_native.select_tensor(self._data, locals()))

    def unfold(self, mode: str | int | None = None, *, direct_sum: bool = False) -> Model:
        """Returns the unfolding whose rows are the words of `mode`, or the word-by-word matrix.

        The columns of an unfolding are pairs of words of the other modes, or single words if
        `direct_sum` is true.

        >>> polysem.Tensor([("otter", "eat", "eel"), ("heron", "eat", "eel")]).unfold("subject")
        <polysem.Model 2 × 1>
        """
        return Model._wrap(_native.unfold_tensor(self._data, locals()))

    def senses(
        self,
        word: str,
        *,
        role: Literal["verb", "noun", "subject", "object"] | None = None,
        detail: float = 1.0,
        max_senses: int = 8,
        senses: int | None = None,
    ) -> Senses:
        """Finds the senses of `word` by clustering its triples. Each has `frames` and a `triconcept`.

        A noun is a subject or an object. By default `word` is a verb if it is one in a tenth of its
        triples, and otherwise a noun. The other keywords are those of `Model.senses`.

        >>> tensor = polysem.Tensor([("otter", "eat", "eel"), ("heron", "eat", "eel")])
        >>> tensor.senses("eat")[0].triconcept["object"]
        ['eel']
        """
        return build_senses(_native.find_triple_senses(self._data, word, locals()), None)

    def factor(
        self,
        rank: int | Sequence[int],
        *,
        method: Literal["cp", "tucker"] = "cp",
        weight: TensorWeight | None = None,
        top: int = 8,
        iterations: int = 200,
        starts: int | None = None,
        seed: int = 0,
    ) -> Factors:
        """Computes a Poisson CP or a Tucker decomposition. Tucker also accepts one `rank` per mode.

        `weight` defaults to `"count"` for CP and `"log"` for Tucker. CP keeps the best of `starts`
        random initialisations, each with up to `iterations` iterations. `top` is the number of
        words per component in the summary.

        >>> polysem.Tensor.read("triples.tsv").factor((4, 3, 2), method="tucker").core.shape
        (4, 3, 2)
        """
        fit, core, modes = _native.factor_tensor(self._data, locals())
        factors = {name: pd.DataFrame(rows, index=words) for name, words, rows in modes}
        return Factors(fit, core.reshape(fit["rank"]), factors)

    def triconcepts(self, min_size: Sequence[int] | None = None) -> pd.DataFrame:
        """Mines triadic concepts: maximal sets of subjects, verbs and objects that all co-occur.

        `min_size` is the minimum size of each of the three sets.

        >>> polysem.Tensor([("otter", "eat", "eel"), ("heron", "eat", "eel")]).triconcepts((2, 1, 1))
                  subject   verb object
        0  [otter, heron]  [eat]  [eel]
        """
        return pd.DataFrame(
            _native.find_triconcepts(self._data, locals()), columns=list(self.words)
        )
