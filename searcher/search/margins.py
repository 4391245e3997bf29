"""Computes margins: how far a pair's score lies above those of both documents' other neighbours.

Reports that fill in one template all score high with one another. Two that say the same also
score higher with each other than with the rest.
"""

from collections.abc import Container
from dataclasses import replace
from statistics import median

from index.store.collection import Candidates
from searcher.results import Hit
from searcher.search.ranking import SCORE_DECIMALS, Queries, Ranker, Request

MIN_OTHERS, MAX_OTHERS = 3, 9  # how many neighbours of each document a pair is compared with
DOCUMENTS_PER_OTHER = 10  # a small collection uses fewer, or they would be on other topics


def margin(score: float, *sides: Candidates, pair: Container[int], documents: int) -> float:
    """Return a pair's margin, given both documents' neighbours (`sides`) and `DocId`s (`pair`)."""
    count = min(max(documents // DOCUMENTS_PER_OTHER, MIN_OTHERS), MAX_OTHERS)
    others = (sorted(_without(side, pair), reverse=True)[:count] for side in sides)
    # Take the median, so that a third report of the same thing does not hide the pair.
    usual = [median(scores or [0]) for scores in others]
    return round(score - sum(usual) / len(usual), SCORE_DECIMALS)


def add_margins(
    ranker: Ranker, queries: Queries, request: Request, found: list[list[Hit]]
) -> list[list[Hit]]:
    """Return the hits with their margins. Each hit costs a search of its own."""
    if not (ids := list({hit.id: None for hits in found for hit in hits})):
        return found
    # Ask for two more, since the hit and the query may be among the neighbours.
    nearby = Request(top=MAX_OTHERS + 2, doc_filter=request.doc_filter)
    doc_ids, documents = ranker.doc_ids_of(ids), len(ranker.snapshot)
    scored = ranker.scored(Queries.stored(ranker.snapshot, doc_ids), nearby)
    theirs = dict(zip(ids, zip(doc_ids.tolist(), scored, strict=True), strict=True))

    def with_margin(hit: Hit, ours: Candidates) -> Hit:
        if hit.matched and hit.score == 1:  # Its name gave that score, and not its text.
            return hit
        doc_id, side = theirs[hit.id]
        pair = {doc_id, *ours.doc_ids[ours.scores == 1].tolist()}  # the query may be in the index
        return replace(hit, margin=margin(hit.score, ours, side, pair=pair, documents=documents))

    each = zip(found, ranker.scored(queries, nearby), strict=True)
    return [[with_margin(hit, ours) for hit in hits] for hits, ours in each]


def _without(side: Candidates, left_out: Container[int]) -> list[float]:
    neighbours = zip(side.doc_ids.tolist(), side.scores.tolist(), strict=True)
    return [score for doc_id, score in neighbours if doc_id not in left_out]
