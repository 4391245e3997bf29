"""Finds the labelled documents nearest to a query, and says when there is nothing to go by."""

from collections.abc import Sequence

import numpy as np

from index.analysis.batch import Batch
from index.base.arrays import DocId
from index.store.collection import Candidates, Snapshot
from index.text.bags import FIELDS, Field
from searcher.classification.targets import Targets
from searcher.results import Neighbor
from searcher.search.hits import best
from searcher.search.ranking import Queries, Ranker, Request


def find_neighbours(
    ranker: Ranker, queries: Queries, targets: Targets, top: int, depth: int
) -> list[list[Neighbor]]:
    """Return the first `depth` results of a search for `top`. No document is its own neighbour."""
    scored = []
    for each in ranker.scored(queries, Request(top=top, doc_filter=targets.doc_filter)):
        # A document may have been labelled since the targets were read.
        is_known = targets.look_up(each.doc_ids) >= 0
        scored.append(Candidates(each.doc_ids[is_known], each.scores[is_known]))
    found = []
    for rows in best(ranker.snapshot, scored, depth):
        numbers = targets.look_up(np.array([doc_id for _, _, doc_id in rows], DocId))
        pairs = zip(rows, numbers.tolist(), strict=True)
        found.append([Neighbor(e.id, targets.names[number], s) for (s, e, _), number in pairs])
    return found


def lack_of_basis(
    ranker: Ranker, queries: Queries, at: int, pool: Sequence[Neighbor], *, has_one_label: bool
) -> str | None:
    """Return why query `at` can get no label, or None if it can. `pool` has the nearest first."""
    weak = ranker.weak_score()
    if pool and weak is not None and pool[0].score >= weak:
        return None
    query, is_indexed = queries[at : at + 1].batch, queries.own is not None
    if not any(_is_known(ranker.snapshot, query, field, is_indexed) for field in FIELDS):
        return "none of its words is known, to the collection or the knowledge base"
    if not pool:
        return "no labelled document is like it"
    if has_one_label:  # The only label would win every vote.
        return f"{pool[0].label!r} is the only label, and none of its documents is a good match"
    return None


def _is_known(snapshot: Snapshot, query: Batch, field: Field, is_indexed: bool) -> bool:
    """Return whether a term of the query is in another document, or has a vector.

    A word that the collection lacks may still match by its meaning.
    """
    terms = query.views.bags[field].terms
    is_in_others = (snapshot.frequencies(field, terms) > is_indexed).any()
    return bool(is_in_others or snapshot.knowledge.directions(field, terms).any())
