"""Ranks documents from examples alone: those nearest to the examples' centroid come first."""

from dataclasses import dataclass, replace

import numpy as np

from index.analysis.batch import Batch
from index.base.arrays import DocId, DocIds, Ints, Matrix, union
from index.base.errors import SearcherError
from index.base.parallel import on_one_thread
from index.store.collection import Candidates, Filter
from index.text.documents import Document
from searcher.search.hits import Ranking, rank_candidates
from searcher.search.ranking import SCORE_DECIMALS, Ranker, Request, require_examples
from searcher.search.rocchio import WEIGHTS, Points, centroid_query

MAX_EXAMPLES = 10_000  # of each kind: a few hundred MB once analysed
UNLIKE_WEIGHT = 0.5  # near misses resemble the wanted documents too, so a higher weight did harm
MIN_CANDIDATES, CANDIDATES_PER_HIT = 500, 10
MAX_CANDIDATES = 4_000  # past this, every document is scored
DOCUMENTS_AT_ONCE = 2_000
PAIRS_AT_ONCE = 2**20  # of a document and an example: about 60 MB


@dataclass(frozen=True)
class Examples:
    """The liked or the unliked examples of a search, as the user named them."""

    given: tuple[str | Document, ...] = ()
    """Ids, or documents that need not be in the index."""
    where: str | None = None
    """A filter, whose documents are examples too."""

    def __bool__(self) -> bool:
        return bool(self.given) or self.where is not None

    def resolve(self, ranker: Ranker) -> tuple[DocIds, list[Document]]:
        """Return the indexed examples and the outside ones, without repeats."""
        doc_ids = ranker.doc_ids_of([each for each in self.given if isinstance(each, str)])
        outside = {each.text: each for each in self.given if isinstance(each, Document)}
        passing = np.empty(0, DocId)
        if self.where is not None:
            passing = ranker.snapshot.doc_ids(Filter(self.where))
            if not len(passing):
                raise SearcherError(f"no document passes {self.where!r}", "Widen that filter")
        doc_ids = union(doc_ids, passing)
        if (count := len(doc_ids) + len(outside)) > MAX_EXAMPLES:
            raise SearcherError(f"there are {count:,} examples", f"Give at most {MAX_EXAMPLES:,}")
        return doc_ids, list(outside.values())

    def texts(self, ranker: Ranker) -> tuple[str, ...]:
        doc_ids, outside = self.resolve(ranker)
        return tuple(each.text for each in [*ranker.snapshot.documents(doc_ids), *outside])


@dataclass(frozen=True)
class ExampleRanking:
    """A ranking from examples, with what is needed to explain its hits."""

    ranking: Ranking
    liked: Batch
    nearest: Ints
    """Each hit's nearest example, as a place in `liked`."""
    parts: Matrix
    """The parts of each hit's score, a column a hit: see `_compare`."""


@dataclass(frozen=True)
class _Analysed:
    ids: list[str]
    batch: Batch
    doc_ids: DocIds
    """The examples that are in the index."""

    @classmethod
    def from_examples(cls, examples: Examples, ranker: Ranker) -> "_Analysed":
        snapshot, (doc_ids, outside) = ranker.snapshot, examples.resolve(ranker)
        ids = [each.id for each in snapshot.entries(doc_ids)] + [each.id for each in outside]
        parts = [snapshot.batch(doc_ids)] if len(doc_ids) else []
        if outside:
            parts.append(snapshot.analyse([each.text for each in outside]))
            known = snapshot.doc_ids_of([each.id for each in outside])
            doc_ids = union(doc_ids, np.array([at for at in known if at is not None], DocId))
        # Sort by id, so that every backend names the same one of two equally near examples.
        order = np.array(sorted(range(len(ids)), key=ids.__getitem__))
        return cls(sorted(ids), require_examples(Batch.join(parts).take(order)), doc_ids)


@on_one_thread()
def rank_from_examples(
    ranker: Ranker, like: Examples, unlike: Examples, request: Request
) -> ExampleRanking:
    """Rank every document but the examples. One that is liked and unliked counts as both."""
    ranker.require_documents()
    liked = _Analysed.from_examples(like, ranker)
    unliked = _Analysed.from_examples(unlike, ranker) if unlike else None
    left_out = union(liked.doc_ids, unliked.doc_ids) if unliked else liked.doc_ids
    doc_ids = _find_candidates(ranker, liked.batch, request, left_out)
    parts, nearest = _compare(ranker, doc_ids, liked.batch, unliked.batch if unliked else None)
    scored = Candidates(doc_ids, parts.sum(axis=0).round(SCORE_DECIMALS))
    (ranking,) = rank_candidates(ranker.snapshot, [scored], request)
    order = doc_ids.argsort()
    rows = order[doc_ids[order].searchsorted(ranking.doc_ids)]
    named = zip(ranking.hits, nearest[rows].tolist(), strict=True)
    hits = [replace(hit, nearest_example=liked.ids[example]) for hit, example in named]
    return ExampleRanking(replace(ranking, hits=hits), liked.batch, nearest[rows], parts[:, rows])


def _find_candidates(ranker: Ranker, liked: Batch, request: Request, left_out: DocIds) -> DocIds:
    snapshot = ranker.snapshot
    count = max(MIN_CANDIDATES, CANDIDATES_PER_HIT * request.top) + len(left_out)
    if count > min(MAX_CANDIDATES, len(snapshot) // 2):
        doc_ids = snapshot.doc_ids(request.doc_filter)
    else:
        doc_ids = snapshot.candidates(centroid_query(liked), count, request.doc_filter)[0].doc_ids
    return doc_ids[~np.isin(doc_ids, left_out)]


def _compare(
    ranker: Ranker, doc_ids: DocIds, liked: Batch, unliked: Batch | None
) -> tuple[Matrix, Ints]:
    """Return the parts of each document's score, as a column, and its nearest liked example.

    The parts are those of `WEIGHTS`, and then what the unliked examples take away.
    """
    examples = Points.from_batch(liked)
    wanted, unwanted = (
        examples.centroid(),
        Points.from_batch(unliked).centroid() if unliked else None,
    )
    parts, nearest = np.zeros((len(WEIGHTS) + 1, len(doc_ids))), np.zeros(len(doc_ids), np.intp)
    step = min(DOCUMENTS_AT_ONCE, PAIRS_AT_ONCE // len(liked))
    for start in range(0, len(doc_ids), step):
        block = slice(start, start + step)
        points = Points.from_batch(ranker.snapshot.batch(doc_ids[block]))
        parts[:-1, block] = points.parts(wanted)[..., 0]
        if unwanted:
            share = UNLIKE_WEIGHT * points.parts(unwanted).sum(axis=0)[:, 0]
            parts[-1, block] = -share * parts[:-1, block].sum(axis=0)
        nearest[block] = points.parts(examples).sum(axis=0).argmax(axis=1)
    return parts, nearest
