"""Find documents like a given one. Only the names in `__all__` are public."""

from searcher import shadowing  # noqa: F401 (first: it guards the next imports)

# isort: split
from typing import TYPE_CHECKING

from index.base.errors import BusyError, SearcherError
from index.base.progress import Progress, silently
from index.readers import read_queries, read_query
from index.readers.id_lists import read_ids
from index.store.collection import Label, QueryRating, Rating
from index.sync.refresh import Outcome, Status
from index.sync.uploads import Receipt, TooLargeError, Upload
from index.text.documents import Document
from searcher.api import Index, compare, concepts
from searcher.api.inputs import read_id_pairs, read_ratings
from searcher.api.knowledge import (
    build_knowledge,
    build_wordnet,
    describe_knowledge,
    describe_measures,
)
from searcher.api.options import RelatedOptions, SearchOptions
from searcher.explanation.excerpts import Piece, pieces_of
from searcher.export.rows import EXAMPLES as EXAMPLES_QUERY
from searcher.export.rows import FILTER as FILTER_QUERY
from searcher.export.rows import TEXT as TEXT_QUERY
from searcher.export.rows import ClassificationRow, ClusterRow, ComparisonRow, HitRow, json_object
from searcher.results import (
    Classification,
    Cluster,
    Comparison,
    Conflict,
    Duplicate,
    Excerpt,
    Explanation,
    Hit,
    Hits,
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
from searcher.search.engine import DEFAULT_MEASURE
from searcher.search.ranking import NoWordsError, UnknownIdError

if TYPE_CHECKING:
    from searcher.estimators import DocumentClassifier, DocumentClusterer

__all__ = [
    "DEFAULT_MEASURE",
    "EXAMPLES_QUERY",
    "FILTER_QUERY",
    "TEXT_QUERY",
    "BusyError",
    "Classification",
    "ClassificationRow",
    "Cluster",
    "ClusterRow",
    "Comparison",
    "ComparisonRow",
    "Conflict",
    "Document",
    "DocumentClassifier",
    "DocumentClusterer",
    "Duplicate",
    "Excerpt",
    "Explanation",
    "Hit",
    "HitRow",
    "Hits",
    "Index",
    "Label",
    "Link",
    "Mark",
    "Mention",
    "Neighbor",
    "NoWordsError",
    "Outcome",
    "Passage",
    "Piece",
    "Progress",
    "QueryRating",
    "Rating",
    "Receipt",
    "RelatedOptions",
    "SearchOptions",
    "SearcherError",
    "SheetImport",
    "Status",
    "Suggestion",
    "TooLargeError",
    "Training",
    "Unattached",
    "UnknownIdError",
    "Upload",
    "build_knowledge",
    "build_wordnet",
    "compare",
    "concepts",
    "describe_knowledge",
    "describe_measures",
    "json_object",
    "pieces_of",
    "read_id_pairs",
    "read_ids",
    "read_queries",
    "read_query",
    "read_ratings",
    "silently",
]


def __getattr__(name: str) -> object:
    """Load the estimators on first use, since scikit-learn takes a second to import."""
    if name not in ("DocumentClassifier", "DocumentClusterer"):
        raise AttributeError(f"module 'searcher' has no attribute {name!r}")
    from searcher import estimators

    return getattr(estimators, name)
