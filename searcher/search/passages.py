"""Ranks passages, not documents: the parts of long documents, and short documents whole.

A passage's score is the mean of the measure's score and BM25+. The measure finds the topic, which
all the passages of a document share. The query's own words then tell them apart.
"""

from dataclasses import dataclass

import numpy as np

from index.analysis.analysis import TITLES
from index.analysis.batch import Batch, Views
from index.analysis.fit import concatenated, searched
from index.analysis.rows import passage_offsets, passage_rows
from index.base.arrays import DocIds, Ints, Vector, entry_rows, hash64, largest, locate, reduce_rows
from index.base.parallel import on_one_thread
from index.retrieval.bm25 import saturated
from index.retrieval.query_terms import K1
from index.text.bags import BOILERPLATE, BOILERPLATE_WEIGHT
from index.text.documents import Document
from index.text.passages import passage_spans
from searcher.search.ranking import ROWS_AT_ONCE, SCORE_DECIMALS, Ranker

DELTA = 1  # what BM25+ gives for a word's presence, however long the passage is
USUAL_LENGTH = 100  # content words. It is fixed, so that no score depends on the other candidates
MIN_RERANKED, RERANKED_PER_HIT = 100, 5  # passages that the measure scores


@dataclass(frozen=True)
class ScoredPassage:
    document: Document
    span: tuple[int, int]
    score: float
    matched: str | None = None

    @property
    def text(self) -> str:
        return self.document.text[slice(*self.span)]


@on_one_thread()
def rank_passages(ranker: Ranker, query: Batch, doc_ids: DocIds, top: int) -> list[ScoredPassage]:
    """Return the best passages of these documents, the best first. Ties break by id and position.

    More than `top` come back if there are more, so that the caller can leave some out.
    """
    if not len(doc_ids):
        return []
    batch = ranker.snapshot.batch(doc_ids)
    rows, offsets = passage_rows(batch.offsets), passage_offsets(batch.offsets)
    runs = np.split(rows, range(ROWS_AT_ONCE, len(rows), ROWS_AT_ONCE))
    lexical, cosines = np.hstack([_first_pass(query.whole, batch.views.take(run)) for run in runs])
    kept = np.sort(largest(lexical + cosines, max(MIN_RERANKED, RERANKED_PER_HIT * top)))

    owners = entry_rows(offsets)[kept]
    needed = np.unique(owners)
    documents = dict(zip(needed.tolist(), ranker.snapshot.documents(doc_ids[needed]), strict=True))
    spans = {owner: passage_spans(document.text) for owner, document in documents.items()}
    numbered = zip(owners.tolist(), (kept - offsets[owners]).tolist(), strict=True)
    places = [(documents[owner], spans[owner][number]) for owner, number in numbered]
    texts = [document.text[slice(*span)] for document, span in places]

    passages = _as_documents(batch.views, rows[kept], batch.offsets[owners], texts)
    scores = (ranker.measure.score(query, passages)[0] + lexical[kept]) / 2
    rounded = scores.astype(np.float64).round(SCORE_DECIMALS).tolist()
    found = [ScoredPassage(*place, score) for place, score in zip(places, rounded, strict=True)]
    return sorted(found, key=lambda each: (-each.score, each.document.id, each.span))


def _first_pass(query: Views, passages: Views) -> Vector:
    """Return two rows: each passage's BM25+, and the cosine of its vector with the query's."""
    ours, theirs = (concatenated(searched(side.vectors)) for side in (query, passages))
    return np.stack([_bm25_plus(query, passages), theirs @ ours[0]])


def _bm25_plus(query: Views, passages: Views) -> Vector:
    """Return each passage's BM25+ (Lv and Zhai, 2011), as a share of the highest possible."""
    (wanted, idf), bags = query.field("words"), passages.words
    lengths = reduce_rows(np.add, bags.counts.astype(np.int64), bags.offsets)
    columns = locate(wanted.terms, bags.terms)
    shared = (columns >= 0).nonzero()[0]
    owners = bags.owners[shared]
    gains = (K1 + 1) * saturated(bags.counts[shared], lengths[owners] / USUAL_LENGTH) + DELTA
    gains *= np.where(bags.firsts[shared] == BOILERPLATE, BOILERPLATE_WEIGHT, 1)
    sums = np.bincount(owners, gains * idf[columns[shared]], len(bags))
    shares: Vector = sums / max((K1 + 1 + DELTA) * idf.sum(), 1e-9)
    return shares


def _as_documents(views: Views, rows: Ints, heads: Ints, texts: list[str]) -> Batch:
    """Return these rows as documents of their own, with the titles of the rows `heads`.

    A passage has no title, and would otherwise lose to every short document, which has one.
    """
    own, titled, norm = views.take(rows), views.take(heads), f"norm of {TITLES}"
    summaries = own.summaries.copy()
    summaries[norm] = titled.summaries[norm]
    bags = {**own.bags, TITLES: titled.bags[TITLES]}
    idf = {**own.idf, TITLES: titled.idf[TITLES]}
    digests = np.array([*map(hash64, texts)], np.int64)
    offsets = np.arange(len(rows) + 1)
    apart = Views(bags, idf, own.vectors, summaries, own.read_pieces)
    return Batch(apart, offsets, digests, lambda: texts)
