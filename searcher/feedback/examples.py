"""The liked and unliked examples of a search, and how alike a document is to them.

With few unliked examples, that is Rocchio's score. With more, the learner takes over, and the
order becomes that of screening.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from index.analysis.batch import Batch
from index.base.arrays import DocId, DocIds, Matrix, Vector, union
from index.base.errors import SearcherError
from index.store.collection import Filter, Snapshot
from index.text.documents import Document
from searcher.search.ranking import Ranker
from searcher.search.rocchio import WEIGHTS, Points

MAX_EXAMPLES = 10_000  # of each kind: a few hundred MB once analysed
UNLIKE_WEIGHT = 0.5  # near misses resemble the wanted documents too, so a higher weight did harm
FEW_UNLIKES, MANY_UNLIKES = 5, 20  # From a handful, Rocchio learns a topic better than the learner.
DOCUMENTS_AT_ONCE = 2_000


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
class Analysed:
    """Examples of one kind: some indexed documents, and then any other texts."""

    snapshot: Snapshot
    doc_ids: DocIds
    others: Batch | None = None

    def __len__(self) -> int:
        return len(self.doc_ids) + len(self.others or ())

    @cached_property
    def batch(self) -> Batch:
        stored = [self.snapshot.batch(self.doc_ids)] if len(self.doc_ids) else []
        return Batch.join([*stored, self.others] if self.others else stored)


def learner_share(unliked: Analysed) -> float:
    """Return the learner's share of a score, from 0 to 1."""
    return float(np.interp(len(unliked), [FEW_UNLIKES, MANY_UNLIKES], [0, 1]))


def score_by_examples(doc_ids: DocIds, liked: Analysed, unliked: Analysed) -> Matrix:
    """Return the parts of each document's score, as a column. They add up to between 0 and 1.

    The parts are those of Rocchio's `WEIGHTS`, what the unliked examples take away from them, and
    the learner's.
    """
    parts, share = np.zeros((len(WEIGHTS) + 2, len(doc_ids))), learner_share(unliked)
    if share < 1:
        parts[:-1] = (1 - share) * _compare_with_centroids(doc_ids, liked, unliked)
    if share > 0:
        parts[-1] = share * _score_by_learner(doc_ids, liked, unliked)
    return parts


def _compare_with_centroids(doc_ids: DocIds, liked: Analysed, unliked: Analysed) -> Matrix:
    wanted = Points.from_batch(liked.batch).centroid()
    unwanted = Points.from_batch(unliked.batch).centroid() if unliked else None
    parts = np.zeros((len(WEIGHTS) + 1, len(doc_ids)))
    for start in range(0, len(doc_ids), DOCUMENTS_AT_ONCE):
        block = slice(start, start + DOCUMENTS_AT_ONCE)
        points = Points.from_batch(liked.snapshot.batch(doc_ids[block]))
        parts[:-1, block] = points.parts(wanted)[..., 0]
        if unwanted:
            share = UNLIKE_WEIGHT * points.parts(unwanted).sum(axis=0)[:, 0]
            parts[-1, block] = -share * parts[:-1, block].sum(axis=0)
    return parts


def _score_by_learner(doc_ids: DocIds, liked: Analysed, unliked: Analysed) -> Vector:
    from searcher.feedback.learner.relevance import Embedded, Relevance, Rows

    embedded = Embedded.load(liked.snapshot, union(doc_ids, union(liked.doc_ids, unliked.doc_ids)))

    def embed(examples: Analysed) -> Rows:
        others = [embedded.space.embed(examples.others)] if examples.others else []
        return Rows.join([embedded.take(examples.doc_ids), *others])

    model = Relevance.fit(embedded.space, embed(liked), embed(unliked))
    return model.score(embedded.rows)[embedded.find(doc_ids)]
