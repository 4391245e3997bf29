"""Find documents like a given one. Only the names in `__all__` are public."""

from searcher import shadowing  # noqa: F401 (first: it guards the next imports)

# isort: split
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from index.base.errors import BusyError, SearcherError
    from index.base.progress import Progress, cancelled_when
    from index.readers import read_queries, read_query
    from index.readers.id_lists import read_ids
    from index.readers.skips import Skipped
    from index.store.annotations import DuplicateDecision
    from index.store.collection import Label, QueryRating, Rating
    from index.sync.refresh import Outcome, Status
    from index.sync.summaries import SourceSummary, TableColumns
    from index.sync.uploads import Receipt, TooLargeError, Upload
    from index.text.documents import Document
    from rerank.measures import describe_measures
    from searcher.api import Index, compare, concepts
    from searcher.api.catalog import Listing, Overview, read_upload
    from searcher.api.inputs import read_id_pairs, read_ratings
    from searcher.api.knowledge import (
        build_knowledge,
        build_wordnet,
        describe_knowledge,
    )
    from searcher.api.options import RelatedOptions, SearchOptions
    from searcher.api.review import LatestRating, Proposal, Proposals
    from searcher.api.screening import Screening
    from searcher.api.workers import Workers
    from searcher.classification.quality import ClassificationQuality, LabelQuality
    from searcher.clustering.islands import Island
    from searcher.estimators import DocumentClassifier, DocumentClusterer
    from searcher.explanation.cards import Card
    from searcher.explanation.excerpts import Piece, pieces_of
    from searcher.explanation.side_by_side import Pane, Side, SideBySide, Topics
    from searcher.export.rows import (
        EXAMPLES_QUERY,
        FILTER_QUERY,
        TEXT_QUERY,
        ClassificationRow,
        ClusterRow,
        ComparisonRow,
        DuplicateRow,
        HitRow,
        json_object,
    )
    from searcher.feedback.labels import EditedLabel, LabelEdit
    from searcher.feedback.retraining import Trial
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
    from searcher.screening.results import (
        PrismaCount,
        ScreeningDecision,
        ScreeningProgress,
        ScreeningRecord,
    )
    from searcher.screening.stopping import STOPPING_CONFIDENCE, STOPPING_RECALL
    from searcher.search.engine import DEFAULT_MEASURE
    from searcher.search.ranking import NoWordsError, UnknownIdError

__all__ = [
    "DEFAULT_MEASURE",
    "EXAMPLES_QUERY",
    "FILTER_QUERY",
    "GROUP_RESEMBLANCE",
    "STOPPING_CONFIDENCE",
    "STOPPING_RECALL",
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

_NAMES_BY_MODULE = {
    "index.base.errors": "BusyError SearcherError",
    "index.base.progress": "Progress cancelled_when",
    "index.readers": "read_queries read_query",
    "index.readers.id_lists": "read_ids",
    "index.readers.skips": "Skipped",
    "index.store.annotations": "DuplicateDecision",
    "index.store.collection": "Label QueryRating Rating",
    "index.sync.refresh": "Outcome Status",
    "index.sync.summaries": "SourceSummary TableColumns",
    "index.sync.uploads": "Receipt TooLargeError Upload",
    "index.text.documents": "Document",
    "rerank.measures": "describe_measures",
    "searcher.api": "Index compare concepts",
    "searcher.api.catalog": "Listing Overview read_upload",
    "searcher.api.inputs": "read_id_pairs read_ratings",
    "searcher.api.knowledge": "build_knowledge build_wordnet describe_knowledge",
    "searcher.api.options": "RelatedOptions SearchOptions",
    "searcher.api.review": "LatestRating Proposal Proposals",
    "searcher.api.screening": "Screening",
    "searcher.api.workers": "Workers",
    "searcher.classification.quality": "ClassificationQuality LabelQuality",
    "searcher.clustering.islands": "Island",
    "searcher.estimators": "DocumentClassifier DocumentClusterer",
    "searcher.explanation.cards": "Card",
    "searcher.explanation.excerpts": "Piece pieces_of",
    "searcher.explanation.side_by_side": "Pane Side SideBySide Topics",
    "searcher.export.rows": (
        "ClassificationRow ClusterRow ComparisonRow DuplicateRow EXAMPLES_QUERY FILTER_QUERY "
        "HitRow TEXT_QUERY json_object"
    ),
    "searcher.feedback.labels": "EditedLabel LabelEdit",
    "searcher.feedback.retraining": "Trial",
    "searcher.results": (
        "Classification Cluster Comparison Conflict Copy Duplicate DuplicateGroup Excerpt "
        "Explanation GROUP_RESEMBLANCE Hit Hits LabelProbability Link Mark Mention Neighbor "
        "Passage PassageHit PassageHits Results SheetImport Suggestion Training Unattached"
    ),
    "searcher.screening.results": (
        "PrismaCount ScreeningDecision ScreeningProgress ScreeningRecord"
    ),
    "searcher.screening.stopping": "STOPPING_CONFIDENCE STOPPING_RECALL",
    "searcher.search.engine": "DEFAULT_MEASURE",
    "searcher.search.ranking": "NoWordsError UnknownIdError",
}
"""Each name is imported on first use, so that a command or a worker loads only what it needs."""

_MODULES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'searcher' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(_MODULES[name]), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
