"""Dependency-based compositional semantics: the meanings of trees, as sets and as vectors.

A tree argument is a string in DCS notation, such as `drug(COMP of ban(SUBJ: country))` or
`dog bite man`, or the path of a `.conllu` file with one sentence.
"""

from __future__ import annotations

import contextlib
import gc
import os
import pathlib
from collections.abc import Iterator
from typing import Any, Literal, TypedDict

from . import _convert, _frames, _native
from ._files import Dataset
from ._lazy import pd
from ._results import DrawnResult, Records, Result, Scored, build_records
from .typing import Array, Inputs, Path, Paths, Rows

__all__ = ["DcsModel", "Inference", "Tree", "denote", "entail", "train", "tree", "trees"]

_TRIPLE_COLUMNS = ["subject", "verb", "object"]

Node = TypedDict(
    "Node",
    {
        "word": str,
        "class": str | None,
        "operators": list[str],
        "parent": int | None,
        "fields": list[str] | None,
    },
)


class Tree(DrawnResult):
    """A parsed sentence: its `text`, its `tree` in DCS notation, and its `nodes`.

    >>> polysem.dcs.tree("otter eat eel").tree
    'eat(SUBJ: otter, COMP: eel)'
    """

    _rows_field = "nodes"
    text: str
    tree: str
    nodes: list[Node]


class AlignedClaim(TypedDict):
    claim: str
    support: str | None
    grounds: Literal["same", "anything", "similar", "phrase", "missing"]
    word_cost: float
    edge_cost: float


class Inference(Result):
    """The result of `entail`: the verdict, its scores, and the alignment of the two trees.

    >>> polysem.dcs.entail("otter eat eel", "otter eat eel")
    Inference(verdict='entailment', proved=True, ...)
    """

    _rows_field = "alignment"
    verdict: Literal["entailment", "contradiction", "neutral"]
    proved: bool
    entailment: float
    contradiction: float
    alignment: list[AlignedClaim]


class DcsModel(Dataset, kind="dcs", suffix=".psm"):
    """A DCS model from `train`: a vector for each word, and matrices for each field.

    >>> "otter/n" in polysem.dcs.DcsModel.load("trees.psm").words
    True
    """

    @property
    def words(self) -> tuple[str, ...]:
        return self._labels[0]

    def vector(self, tree: Paths) -> Array:
        """Returns the query vector of `tree`, or an array with one row per tree in a list.

        >>> polysem.load("trees.psm").vector(["otter eat eel", "eel"]).shape
        (2, 96)
        """
        rows = _native.compose_vectors(self._data, _list_trees(tree))
        return rows[0] if _convert.is_path(tree) else rows

    def similarity(self, a: Path, b: Path) -> float:
        """Returns the cosine similarity of the query vectors of the trees `a` and `b`.

        >>> polysem.load("trees.psm").similarity("dog bite man", "man bite dog") < 1
        True
        """
        return _native.compare_trees(self._data, (a, b))

    def score(self, triples: Rows) -> Array:
        """Scores the plausibility of `(subject, verb, object)` triples.

        A score estimates pointwise mutual information in nats. It is NaN if a word is unknown.

        >>> polysem.load("trees.psm").score([("otter", "eat", "eel"), ("yeti", "eat", "eel")])
        array([..., nan])
        """
        if _frames.is_frame(triples):
            triples = _frames.to_pandas(triples)
            if set(_TRIPLE_COLUMNS) <= set(triples.columns):
                triples = triples[_TRIPLE_COLUMNS]
        return _native.score_triples(self._data, _convert.to_columns(triples, 3))

    def answers(self, tree: Path, *, top: int = 10, threads: int | None = None) -> Records[Scored]:
        """Ranks the candidate words for the `?` of `tree`, or for its root if it has no `?`.

        >>> len(polysem.load("trees.psm").answers("otter eat ?", top=3))
        3
        """
        return build_records(Scored, _native.find_answers(self._data, tree, locals()))

    def neighbours(
        self, tree: Path, *, top: int = 10, among: Paths | None = None, threads: int | None = None
    ) -> pd.DataFrame:
        """Returns the `top` candidate trees that are nearest to `tree` by cosine similarity.

        `among` is a list of trees or a file of trees. It defaults to the model's words and most
        frequent two-word phrases.

        >>> model = polysem.load("trees.psm")
        >>> model.neighbours("otter eat eel", among=["dog bite man"]).tree.tolist()
        ['bite(SUBJ: dog, COMP: man)']
        """
        keywords = dict(locals())
        candidates = (
            None
            if among is None
            else [_to_path_object(among)]
            if _convert.is_path(among)
            else _list_trees(among)
        )
        rows = _native.find_similar_trees(self._data, tree, candidates, keywords)
        return pd.DataFrame(rows, columns=["tree", "score"])


def _list_trees(trees: Any) -> list[Path]:
    if _convert.is_path(trees):
        return [os.fsdecode(trees) if isinstance(trees, bytes) else trees]
    items = _convert.to_list(trees)
    if all(isinstance(item, os.PathLike) for item in items):
        return items
    return list(_convert.to_labels(items, "the trees"))


def _to_path_object(name: Any) -> Path:
    """Converts `name` to a path object, so that it is never parsed as DCS notation."""
    return pathlib.Path(os.fsdecode(name))


def train(
    files: Paths,
    *,
    dimension: int = 96,
    epochs: int | None = None,
    min_word_count: int | None = None,
    vocab: int = 100_000,
    fields: int = 24,
    path_length: int = 4,
    noise: float = 4.0,
    exchange: float = 5.0,
    sample: float = 0.0001,
    rate: float = 0.4,
    matrix_rate: float = 0.02,
    weight_decay: float = 0.04,
    inverse_pull: float = 0.1,
    no_matrices: bool = False,
    seed: int = 0,
    output: Path | None = None,
    resume: bool = False,
    checkpoint_every: int = 60,
    stop_after: int | None = None,
    skip_bad: bool = False,
    memory: int | str = "4G",
    temp_dir: Path | None = None,
    threads: int | None = None,
    encoding: str | None = None,
) -> DcsModel:
    """Trains a DCS model on files of CoNLL-U or of trees in DCS notation.

    `polysem dcs train --help` describes the hyperparameters. If `output` is given, a checkpoint is
    saved there every `checkpoint_every` seconds, and `resume=True` continues from it. Training
    stops early after `stop_after` seconds. The result is deterministic only with `threads=1`.

    >>> polysem.dcs.train("parsed.conllu", dimension=8, epochs=1).vector("otter").shape
    (8,)
    """
    return DcsModel._wrap(_native.train_dcs(locals()))


def tree(
    typed: Path,
    *,
    root: str | None = None,
    skip_bad: bool = False,
    encoding: str | None = None,
    threads: int | None = None,
) -> Tree:
    """Parses one tree. `typed` is DCS notation, or a file whose first tree is read.

    `root` re-roots the tree at that word.

    >>> polysem.dcs.tree("otter eat eel", root="eel").tree
    'eel(COMP of eat(SUBJ: otter))'
    """
    return Tree(*_native.parse_tree(typed, locals()))


def trees(
    file: Paths,
    *,
    root: str | None = None,
    skip_bad: bool = False,
    encoding: str | None = None,
    threads: int | None = None,
) -> pd.DataFrame:
    """Parses each sentence of a file, or each string of DCS notation in a list.

    The result has one row per tree, with the fields of `Tree`. `root` re-roots each tree at that
    word, and skips the trees that do not contain it.

    >>> list(polysem.dcs.trees("parsed.conllu").columns)
    ['text', 'tree', 'nodes']
    """
    keywords = dict(locals())
    with _pause_garbage_collection():
        rows = _native.read_trees(_list_trees(file), keywords)
        return pd.DataFrame(rows, columns=["text", "tree", "nodes"])


@contextlib.contextmanager
def _pause_garbage_collection() -> Iterator[None]:
    """Disables the garbage collector, whose repeated scans of new nodes double the run time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def denote(
    tree: Path,
    facts: Inputs,
    *,
    skip_bad: bool = False,
    encoding: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    skip_rows: int = 0,
    threads: int | None = None,
) -> pd.DataFrame:
    """Computes the denotation of `tree` in `facts`, which are triples or parsed sentences.

    Returns the tuples of the root, or for a tree with `?`, the words that can fill the `?`.

    >>> polysem.dcs.denote("? eat eel", pd.DataFrame([("otter", "eat", "eel")]))
        word  count
    0  otter      1
    """
    is_question, rows = _native.denote_tree(tree, locals())
    return pd.DataFrame(rows, columns=["word", "count" if is_question else "fields"])


def entail(premise: Path, hypothesis: Path, model: DcsModel | Path | None = None) -> Inference:
    """Classifies whether `premise` entails or contradicts `hypothesis`.

    With a `model`, similar words can be aligned as well as identical ones.

    >>> polysem.dcs.entail("sell(SUBJ: man, COMP: drug(COMP of ban))", "man sell drug").verdict
    'entailment'
    """
    return Inference(_native.infer_entailment(premise, hypothesis, locals()))
