"""A pair's margin: how far its score lies above those of both documents' other neighbours.

Reports that fill in one template all score high with one another. Two that say the same also
score higher with each other than with the rest.
"""

from collections.abc import Container, Sequence
from dataclasses import replace
from statistics import median

from index.analysis.batch import Batch
from searcher.pipeline.ranking import SCORE_DECIMALS, Ranker, Request
from searcher.results import Hit

MIN_OTHERS, MAX_OTHERS = 3, 9  # neighbours of each document that a pair is held against
DOCUMENTS_PER_OTHER = 10  # in a small collection nine reach past a topic, so any pair stands out


def margin(score: float, *sides: Sequence[Hit], pair: Container[str], documents: int) -> float:
    """`sides` are each document's neighbours, best first. `pair` has their own ids."""
    count = min(max(documents // DOCUMENTS_PER_OTHER, MIN_OTHERS), MAX_OTHERS)
    others = ([hit.score for hit in side if hit.id not in pair][:count] for side in sides)
    # The median, so that a third report of the same thing does not hide the pair.
    usual = [median(scores or [0]) for scores in others]
    return round(score - sum(usual) / len(usual), SCORE_DECIMALS)


def with_margins(ranker: Ranker, query: Batch, request: Request, hits: list[Hit]) -> list[Hit]:
    """Each hit costs a search of its own."""
    nearby = Request(MAX_OTHERS + 2, request.doc_filter)  # the hit and the query may be among them
    ours = ranker.hits(query, nearby)
    itself = {hit.id for hit in ours if hit.score == 1}  # the query may be in the index already
    found, documents = [], len(ranker.snapshot)
    for hit in hits:
        theirs, pair = ranker.related(hit.id, nearby), {hit.id, *itself}
        above = margin(hit.score, ours, theirs, pair=pair, documents=documents)
        found.append(replace(hit, margin=above))
    return found
