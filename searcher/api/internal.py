"""What our front ends ask of an `Index` beyond its public methods."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from index.base.errors import BusyError
from index.base.progress import Progress, silently
from index.readers import read_queries, read_query
from index.readers.skips import DELIBERATE
from index.sync.refresh import Outcome, Status
from index.text.documents import Document
from searcher.api.index import Index
from searcher.api.texts import concepts
from searcher.explanation.excerpts import Piece, pieces_of
from searcher.results import Cluster, Mention
from searcher.search.engine import retry_on_removal
from searcher.search.ranking import NoWordsError, UnknownIdError

__all__ = [
    "DELIBERATE",
    "BusyError",
    "NoWordsError",
    "Piece",
    "Progress",
    "Status",
    "UnknownIdError",
    "add_with_outcomes",
    "check_destination",
    "concepts_in",
    "draw_clusters",
    "exists",
    "file_content",
    "location_of",
    "misses_every_word",
    "open_with_exact_ids",
    "pieces_of",
    "read_queries",
    "read_query",
    "require_documents",
    "silently",
    "weak_score",
]


def open_with_exact_ids(location: str | None) -> Index:
    """An index that never tries an id as a path, so that a request cannot name a file."""
    index = Index(location)
    index._engine.exact_ids = True
    return index


def location_of(index: Index) -> str:
    """Opens the same index in another process."""
    return index._engine.collection.location


def exists(index: Index) -> bool:
    return index._engine.collection.exists


@retry_on_removal
def require_documents(index: Index, measure: str | None) -> None:
    with index._engine.ranker(measure) as ranker:
        ranker.require_documents()


@retry_on_removal
def weak_score(
    index: Index, measure: str | None, *, rerank: bool, has_unlike: bool = False
) -> float | None:
    """In such a search, a best score below this is no good match. None if scores cannot tell."""
    with index._engine.ranker(measure) as ranker:
        return ranker.weak_score() if rerank and not has_unlike else None


@retry_on_removal
def misses_every_word(index: Index, texts: Sequence[str]) -> list[bool]:
    """For each text: whether it has words, and no document has any of them."""
    with index._engine.ranker() as ranker:
        return [ranker.misses_every_word(text) for text in texts]


@retry_on_removal
def concepts_in(index: Index, text: str, kb: str | None = None) -> list[Mention]:
    """By `kb`, or else the index's knowledge base, or with no index the bundled one."""
    from searcher.explanation.shown_concepts import ShownConcepts, shown_mentions

    if not text.strip():
        raise NoWordsError.about(text)
    if kb or not exists(index):
        return concepts(text, kb=kb) if kb else concepts(text)
    with index._engine.collection.snapshot() as snapshot:
        return shown_mentions(text, ShownConcepts.of(snapshot))


@retry_on_removal
def add_with_outcomes(index: Index, documents: Sequence[Document]) -> list[Outcome]:
    """`Index.add`, saying of each document whether it was new."""
    doc_ids: list[int | None] = [None] * len(documents)
    if exists(index):
        with index._engine.collection.snapshot() as snapshot:
            doc_ids = snapshot.doc_ids_of([document.id for document in documents])
    index.add(documents)
    return [
        Outcome(document.id, "added" if doc_id is None else "updated")
        for document, doc_id in zip(documents, doc_ids, strict=True)
    ]


def check_destination(
    index: Index, path: Path, inputs: Iterable[str | Path], *, of_neighbours: bool
) -> None:
    from searcher.export import files as writing

    writing.check_destination(index._engine, path, inputs, of_neighbours=of_neighbours)


def file_content(
    index: Index, results: Iterable[object], format: str, max_bytes: int, site: str | None = None
) -> bytes:
    """What `Index.write_results` would put in a file with this ending."""
    from searcher.export.files import rendered

    return b"".join(rendered(index._engine, results, format, lambda note: None, max_bytes, site))


@retry_on_removal
def draw_clusters(index: Index, clusters: Sequence[Cluster], path: Path) -> None:
    from searcher.clustering.layout import map_positions
    from searcher.evaluation.drawing import draw_map

    with index._engine.collection.snapshot() as snapshot:
        positions = map_positions(snapshot, clusters)
    draw_map([cluster.name for cluster in clusters], positions, path)
