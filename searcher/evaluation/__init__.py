"""Evaluation by the papers' protocols, on any data set. Only the names in `__all__` are public.

Each `evaluate_` function takes a `Dataset` and returns a `Report`, whose plots `draw` saves.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from searcher.evaluation.datasets import Dataset
from searcher.evaluation.drawing import draw
from searcher.evaluation.raters import evaluate_raters
from searcher.evaluation.reports import Plot, Report
from searcher.evaluation.retrieval import TOP, evaluate_retrieval
from searcher.evaluation.similarity import Design, evaluate_concepts, evaluate_similarity
from searcher.evaluation.validation import Split

if TYPE_CHECKING:
    from searcher.evaluation.classification import evaluate_classification
    from searcher.evaluation.clustering import evaluate_clustering

__all__ = [
    "TOP",
    "Dataset",
    "Design",
    "Plot",
    "Report",
    "Split",
    "draw",
    "evaluate_classification",
    "evaluate_clustering",
    "evaluate_concepts",
    "evaluate_raters",
    "evaluate_retrieval",
    "evaluate_similarity",
]


def __getattr__(name: str) -> object:
    """Load two of the protocols on first use, since scikit-learn takes a second to import."""
    if name not in ("evaluate_classification", "evaluate_clustering"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{name.removeprefix('evaluate_')}"), name)
