"""Find documents like a given one. Only the names in `__all__` are public."""

from searcher import shadowing  # noqa: F401 (first: it guards the next imports)

# isort: split
from importlib import import_module
from typing import TYPE_CHECKING

from index.base.errors import BusyError, SearcherError
from index.base.progress import Progress, cancelled_when
from index.readers import read_queries, read_query
from index.readers.skips import Skipped
from index.store.annotations import DuplicateDecision
from index.store.collection import Label, QueryRating, Rating
from index.sync.refresh import Outcome, Status
from index.sync.summaries import SourceSummary, TableColumns
from index.sync.uploads import Receipt, TooLargeError, Upload
from index.text.documents import Document
from rerank.measures import describe_measures
from searcher.api import Index, compare, concepts
from searcher.api.knowledge import (
    build_knowledge,
    build_wordnet,
    describe_knowledge,
)
from searcher.api.options import RelatedOptions, SearchOptions
from searcher.explanation.excerpts import Piece, pieces_of
from searcher.export.rows import EXAMPLES as EXAMPLES_QUERY
from searcher.export.rows import FILTER as FILTER_QUERY
from searcher.export.rows import TEXT as TEXT_QUERY
from searcher.export.rows import (
    ClassificationRow,
    ClusterRow,
    ComparisonRow,
    DuplicateRow,
    HitRow,
    json_object,
)
from searcher.results import (
    GROUP_RESEMBLANCE,
    Classification,
    Cluster,
    Comparison,
    Conflict,
    Copy,
    Duplicate,
    DuplicateGroup,
    Excerpt,
    Explanation,
    Hit,
    Hits,
    LabelProbability,
    Link,
    Mark,
    Mention,
    Neighbor,
    Passage,
    PassageHit,
    PassageHits,
    Results,
    SheetImport,
    Suggestion,
    Training,
    Unattached,
)
from searcher.search.engine import DEFAULT_MEASURE
from searcher.search.ranking import NoWordsError, UnknownIdError

if TYPE_CHECKING:
    from index.readers.id_lists import read_ids
    from searcher.api.catalog import Listing, Overview, read_upload
    from searcher.api.inputs import read_id_pairs, read_ratings
    from searcher.api.review import LatestRating, Proposal, Proposals
    from searcher.api.screening import Screening
    from searcher.api.workers import Workers
    from searcher.classification.quality import ClassificationQuality, LabelQuality
    from searcher.clustering.islands import Island
    from searcher.estimators import DocumentClassifier, DocumentClusterer
    from searcher.explanation.cards import Card
    from searcher.explanation.side_by_side import Pane, Side, SideBySide, Topics
    from searcher.feedback.labels import EditedLabel, LabelEdit
    from searcher.feedback.retraining import Trial
    from searcher.screening.results import (
        PrismaCount,
        ScreeningDecision,
        ScreeningProgress,
        ScreeningRecord,
    )

__all__ = [
    "DEFAULT_MEASURE",
    "EXAMPLES_QUERY",
    "FILTER_QUERY",
    "GROUP_RESEMBLANCE",
    "TEXT_QUERY",
    "BusyError",
    "Card",
    "Classification",
    "ClassificationQuality",
    "ClassificationRow",
    "Cluster",
    "ClusterRow",
    "Comparison",
    "ComparisonRow",
    "Conflict",
    "Copy",
    "Document",
    "DocumentClassifier",
    "DocumentClusterer",
    "Duplicate",
    "DuplicateDecision",
    "DuplicateGroup",
    "DuplicateRow",
    "EditedLabel",
    "Excerpt",
    "Explanation",
    "Hit",
    "HitRow",
    "Hits",
    "Index",
    "Island",
    "Label",
    "LabelEdit",
    "LabelProbability",
    "LabelQuality",
    "LatestRating",
    "Link",
    "Listing",
    "Mark",
    "Mention",
    "Neighbor",
    "NoWordsError",
    "Outcome",
    "Overview",
    "Pane",
    "Passage",
    "PassageHit",
    "PassageHits",
    "Piece",
    "PrismaCount",
    "Progress",
    "Proposal",
    "Proposals",
    "QueryRating",
    "Rating",
    "Receipt",
    "RelatedOptions",
    "Results",
    "Screening",
    "ScreeningDecision",
    "ScreeningProgress",
    "ScreeningRecord",
    "SearchOptions",
    "SearcherError",
    "SheetImport",
    "Side",
    "SideBySide",
    "Skipped",
    "SourceSummary",
    "Status",
    "Suggestion",
    "TableColumns",
    "TooLargeError",
    "Topics",
    "Training",
    "Trial",
    "Unattached",
    "UnknownIdError",
    "Upload",
    "Workers",
    "build_knowledge",
    "build_wordnet",
    "cancelled_when",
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
    "read_upload",
]

_LAZY = {
    "Card": "searcher.explanation.cards",
    "ClassificationQuality": "searcher.classification.quality",
    "DocumentClassifier": "searcher.estimators",
    "DocumentClusterer": "searcher.estimators",
    "EditedLabel": "searcher.feedback.labels",
    "Island": "searcher.clustering.islands",
    "LabelEdit": "searcher.feedback.labels",
    "LabelQuality": "searcher.classification.quality",
    "LatestRating": "searcher.api.review",
    "Listing": "searcher.api.catalog",
    "Overview": "searcher.api.catalog",
    "Pane": "searcher.explanation.side_by_side",
    "PrismaCount": "searcher.screening.results",
    "Proposal": "searcher.api.review",
    "Proposals": "searcher.api.review",
    "Screening": "searcher.api.screening",
    "ScreeningDecision": "searcher.screening.results",
    "ScreeningProgress": "searcher.screening.results",
    "ScreeningRecord": "searcher.screening.results",
    "Side": "searcher.explanation.side_by_side",
    "SideBySide": "searcher.explanation.side_by_side",
    "Topics": "searcher.explanation.side_by_side",
    "Trial": "searcher.feedback.retraining",
    "Workers": "searcher.api.workers",
    "read_id_pairs": "searcher.api.inputs",
    "read_ids": "index.readers.id_lists",
    "read_ratings": "searcher.api.inputs",
    "read_upload": "searcher.api.catalog",
}
"""The names that are imported on first use, because a search does not need their modules."""


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module 'searcher' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
