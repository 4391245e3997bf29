"""Find documents like a given one. Only the names in `__all__` are public."""

from searcher import shadowing  # noqa: F401 (first: it guards the next imports)

# isort: split
from typing import TYPE_CHECKING

from index.base.errors import SearcherError
from index.store.collection import Label, QueryRating, Rating
from index.sync.refresh import Outcome
from index.sync.uploads import Receipt, Upload
from index.text.documents import Document
from searcher.api import Index, compare, concepts
from searcher.results import (
    Classification,
    Cluster,
    Comparison,
    Conflict,
    Duplicate,
    Excerpt,
    Explanation,
    Hit,
    Link,
    Mark,
    Mention,
    Neighbor,
    Passage,
    SheetImport,
    Suggestion,
    Training,
    Unattached,
)

if TYPE_CHECKING:
    from searcher.estimators import DocumentClassifier, DocumentClusterer

__all__ = [
    "Classification",
    "Cluster",
    "Comparison",
    "Conflict",
    "Document",
    "DocumentClassifier",
    "DocumentClusterer",
    "Duplicate",
    "Excerpt",
    "Explanation",
    "Hit",
    "Index",
    "Label",
    "Link",
    "Mark",
    "Mention",
    "Neighbor",
    "Outcome",
    "Passage",
    "QueryRating",
    "Rating",
    "Receipt",
    "SearcherError",
    "SheetImport",
    "Suggestion",
    "Training",
    "Unattached",
    "Upload",
    "compare",
    "concepts",
]


def __getattr__(name: str) -> object:
    """The estimators load on first use, since scikit-learn takes a second to import."""
    if name not in ("DocumentClassifier", "DocumentClusterer"):
        raise AttributeError(f"module 'searcher' has no attribute {name!r}")
    from searcher import estimators

    return getattr(estimators, name)
