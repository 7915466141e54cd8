"""Formal concepts, word senses and asymmetric similarity from word co-occurrence.

>>> import polysem
>>> [sense.contexts[0] for sense in polysem.bundled_model().senses("bass")][:2]
['baritone', 'sunfish']
"""

from . import _native, dcs
from ._command import query, run
from ._concepts import Concept, Concepts, Rule
from ._context import Context
from ._counting import count, count_texts, merge
from ._encoders import Occurrence
from ._feedback import configure
from ._files import Dataset, DatasetSummary, load
from ._fitted import Fitted, Metric, fit
from ._induction import Comparison, InducedSenses, InducedWord, compare, induce
from ._lattice import Lattice
from ._matrix import Matrix
from ._model import Model, bundled_model
from ._report import Report
from ._results import ByWord, Figure, Records, Result, Scored, Scores
from ._senses import Sense, Senses
from ._shapes import ShapeFit, fit_shape
from ._space import Space, Vectors
from ._studies import study
from ._tasks import Choice, CoinedWords, coin
from ._tensor import Factors, Tensor
from .errors import FormatError, InputWarning, UnknownLabelError

__version__ = _native.VERSION

__all__ = [
    "ByWord",
    "Choice",
    "CoinedWords",
    "Comparison",
    "Concept",
    "Concepts",
    "Context",
    "Dataset",
    "DatasetSummary",
    "Factors",
    "Figure",
    "Fitted",
    "FormatError",
    "InducedSenses",
    "InducedWord",
    "InputWarning",
    "Lattice",
    "Matrix",
    "Metric",
    "Model",
    "Occurrence",
    "Records",
    "Report",
    "Result",
    "Rule",
    "Scored",
    "Scores",
    "Sense",
    "Senses",
    "ShapeFit",
    "Space",
    "Tensor",
    "UnknownLabelError",
    "Vectors",
    "bundled_model",
    "coin",
    "compare",
    "configure",
    "count",
    "count_texts",
    "dcs",
    "fit",
    "fit_shape",
    "induce",
    "load",
    "merge",
    "query",
    "run",
    "study",
]
