"""Finds pairs that say the same in other words: those that stand out from their neighbours."""

from functools import partial

import numpy as np

from index.base.arrays import Ints, locate, union
from index.base.errors import SearcherError
from index.store.collection import Candidates, Filter, Snapshot
from searcher.results import Duplicate
from searcher.search.copies import MIN_RESEMBLANCE, are_whole, resemblances
from searcher.search.engine import Engine
from searcher.search.margins import MAX_OTHERS, margin
from searcher.search.neighbour_graph import TOP, NeighbourGraph
from searcher.search.ranking import Ranker

MIN_MARGIN = 0.05  # Most documents have a neighbour that stands out by about this much.
MIN_SCORE = 0.6  # On the scale of human ratings, texts that score less share only a topic.


def find_reworded(engine: Engine, min_score: float, where: str | None) -> list[Duplicate]:
    """Return the reworded pairs, the greatest margin first.

    Copies are left out, because an archive has so many that they would bury the rest.
    """
    if not 0 <= min_score <= 1:
        raise SearcherError(f"min_score is {min_score}", "Choose from 0 to 1")
    return engine.ranking(partial(_pairs, engine, min_score, where))


def _pairs(engine: Engine, min_score: float, where: str | None, ranker: Ranker) -> list[Duplicate]:
    snapshot, documents = ranker.snapshot, len(ranker.snapshot)
    if ranker.measure.weak_score is not None:  # The measure scores on the human scale.
        min_score = max(min_score, MIN_SCORE)
    graph = NeighbourGraph.of(engine, ranker, None, Filter(where))
    doc_ids, scores = graph.members.doc_ids, graph.exact_scores()[:, :TOP]
    rows, ranks = ((scores >= min_score) & (graph.nearest[:, :TOP] >= 0)).nonzero()
    ends = np.sort([rows, graph.nearest[rows, ranks]], axis=0).T
    pairs, firsts = np.unique(ends, axis=0, return_index=True)
    scores, sides = scores[rows, ranks][firsts], graph.lists(pairs.ravel(), MAX_OTHERS + 1)
    if snapshot.knowledge.languages.others and len(pairs):
        sides = _without_third_languages(snapshot, graph, pairs, sides)
    margins = np.array(
        [
            margin(score, *sides[2 * at : 2 * at + 2], pair=pair, documents=documents)
            for at, (score, pair) in enumerate(
                zip(scores.tolist(), doc_ids[pairs].tolist(), strict=True)
            )
        ]
    )
    kept = np.flatnonzero(margins >= MIN_MARGIN)
    kept = kept[resemblances(snapshot, doc_ids[pairs[kept]]) < MIN_RESEMBLANCE]
    kept = kept[are_whole(snapshot, doc_ids[pairs[kept]])]
    ids = [entry.id for entry in snapshot.entries(doc_ids[pairs[kept]].ravel())]
    found = [
        Duplicate(min(a, b), max(a, b), float(scores[at]), margin=float(margins[at]))
        for at, a, b in zip(kept, ids[::2], ids[1::2], strict=True)
    ]
    return sorted(found, key=lambda pair: (-(pair.margin or 0), pair.id_a, pair.id_b))


def _without_third_languages(
    snapshot: Snapshot, graph: NeighbourGraph, pairs: Ints, sides: list[Candidates]
) -> list[Candidates]:
    """Give each pair in two languages only the neighbours that are in those two.

    A text's translations into many other languages would otherwise hide every one of them.
    """
    deep = graph.lists(pairs.ravel())
    doc_ids = union(graph.members.doc_ids[pairs.ravel()], *(side.doc_ids for side in deep))
    languages = snapshot.batch(doc_ids).languages
    theirs = languages[locate(doc_ids, graph.members.doc_ids[pairs.ravel()])].reshape(-1, 2)

    def within(side: Candidates, wanted: Ints) -> Candidates:
        is_kept = np.isin(languages[locate(doc_ids, side.doc_ids)], wanted)
        return Candidates(side.doc_ids[is_kept], side.scores[is_kept])

    each = zip(sides, deep, theirs.repeat(2, axis=0), strict=True)
    return [side if both[0] == both[1] else within(full, both) for side, full, both in each]
