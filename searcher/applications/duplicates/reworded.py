"""Pairs that say the same in other words, by their margins."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from index.backends.collection import Filter
from index.base.errors import SearcherError
from searcher.applications.duplicates.copies import resemblances, sorted_by_id
from searcher.pipeline.copies import MIN_RESEMBLANCE
from searcher.pipeline.engine import Engine
from searcher.pipeline.margins import MAX_OTHERS, margin
from searcher.pipeline.ranking import Ranker, Request
from searcher.results import Duplicate, Hit

MIN_MARGIN = 0.05  # most documents have a neighbour that stands out by about this much
MIN_SCORE = 0.6  # on people's scale, texts that score less share only a topic


def find_reworded(engine: Engine, min_score: float, where: str | None) -> list[Duplicate]:
    """The greatest margin first. Copies are left out, or an archive's would bury the rest."""
    if not 0 <= min_score <= 1:
        raise SearcherError(f"min_score is {min_score}. Choose from 0 to 1")
    with engine.ranker() as ranker:
        (_, ids), documents = sorted_by_id(ranker.snapshot, where), len(ranker.snapshot)
        if ranker.measure.weak_score is not None:  # its scores are on that scale
            min_score = max(min_score, MIN_SCORE)
    neighbours, scores = dict[str, list[Hit]](), dict[tuple[str, str], float]()
    for done, (id, hits) in enumerate(_neighbours(engine, ids, where)):
        engine.progress("Finding neighbours", done, len(ids))
        neighbours[id] = hits
        scores |= {(min(id, h.id), max(id, h.id)): h.score for h in hits if h.score >= min_score}

    found = []
    for pair, score in scores.items():
        sides = (neighbours.get(id, []) for id in pair)  # one may have been added meanwhile
        above = margin(score, *sides, pair=pair, documents=documents)
        if above >= MIN_MARGIN:
            found.append(Duplicate(*pair, score, margin=above))
    with engine.ranker() as ranker:
        stored = ranker.snapshot.doc_ids_of  # one may have been removed meanwhile
        found = [each for each in found if None not in stored([each.id_a, each.id_b])]
        doc_ids = ranker.doc_ids_of([id for each in found for id in (each.id_a, each.id_b)])
        is_reworded = resemblances(ranker.snapshot, doc_ids.reshape(-1, 2)) < MIN_RESEMBLANCE
    found = [found[at] for at in np.flatnonzero(is_reworded)]
    return sorted(found, key=lambda pair: (-(pair.margin or 0), pair.id_a, pair.id_b))


def _neighbours(
    engine: Engine, ids: Sequence[str], where: str | None
) -> Iterator[tuple[str, list[Hit]]]:
    request = Request(MAX_OTHERS + 1, Filter(where))
    return engine.each_stored(partial(Ranker.related, request=request), ids)
