"""Judges whether a search found a good match.

Two short texts score fairly high as soon as they share a word. So a short query's best hit must
score higher than a document's, and higher still if it lacks the query's rarer words. The constants
were chosen on other collections than those that docs/internals/results.md reports.
"""

from collections.abc import Sequence

from index.analysis.batch import Batch
from index.base.arrays import locate
from rerank.learned.regimes import shortness
from searcher.results import Hits
from searcher.search.hits import Ranking
from searcher.search.ranking import Queries, Ranker, Request

SHORT_SURCHARGE = 0.05  # on the measure's threshold, for any short query
MISSING_SURCHARGE = 0.16  # and this on top, times the share of its words that the hit lacks


def assess(
    ranker: Ranker, queries: Queries, request: Request, rankings: Sequence[Ranking]
) -> list[Hits]:
    """Return each query's hits, with how far they can be trusted and any margins requested."""
    found = [each.hits for each in rankings]
    if request.margin:
        from searcher.search.margins import add_margins

        found = add_margins(ranker, queries, request, found)
    verdicts = _find_weak(ranker, queries, request, rankings), ranker.find_unmatched(queries)
    return [
        Hits(hits, is_weak=is_weak, misses_every_word=misses and not (hits and hits[0].matched))
        for hits, is_weak, misses in zip(found, *verdicts, strict=True)
    ]


def _find_weak(
    ranker: Ranker, queries: Queries, request: Request, rankings: Sequence[Ranking]
) -> list[bool]:
    """Return whether each query's best hit is no good match.

    A hit is a good one if it holds the phrase, has the name, or has every word of a short query.
    BM25 scores have no threshold, nor has a query whose best hits `unlike` may have pushed down.
    """
    threshold = ranker.weak_score()
    if threshold is None or request.unlike or not request.rerank:
        return [False] * len(rankings)
    # An indexed document is no question, and nor is a query with liked examples.
    is_question = queries.own is None and not request.like
    shares = shortness(queries.batch.lengths) * is_question

    def is_weak(at: int, ranking: Ranking) -> bool:
        if not ranking.hits or ranking.hits[0].has_phrase or ranking.hits[0].matched:
            return False
        spare = ranking.hits[0].score - threshold - shares[at] * SHORT_SURCHARGE
        if not shares[at] or spare >= shares[at] * MISSING_SURCHARGE:  # The words cannot matter.
            return bool(spare < 0)
        best = ranker.snapshot.batch(ranking.doc_ids[:1])
        missing = _missing_share(queries[at : at + 1].batch, best)
        return bool(missing and spare < shares[at] * MISSING_SURCHARGE * missing)

    return [is_weak(*each) for each in enumerate(rankings)]


def _missing_share(query: Batch, document: Batch) -> float:
    """Return the share of the query's words that the document lacks, by the collection's idf."""
    words, idf = query.whole.field("words")
    is_missing = locate(document.whole.words.terms, words.terms) < 0
    return float(idf[is_missing].sum() / idf.sum()) if idf.sum() > 0 else 1.0
