"""When a vote would mean nothing. Every text has nearest neighbours, however far they are."""

from collections.abc import Sequence

from index.analysis.batch import Batch
from index.backends.collection import Snapshot
from index.text.fields import FIELDS, Field
from searcher.pipeline.ranking import Queries, Ranker
from searcher.results import Neighbor


def lack_of_basis(
    ranker: Ranker, queries: Queries, at: int, pool: Sequence[Neighbor], *, has_one_label: bool
) -> str | None:
    """Why query `at` can be given no label, if so. `pool` has the nearest first."""
    weak = ranker.weak_score()
    if pool and weak is not None and pool[0].score >= weak:
        return None
    query, is_indexed = queries[at : at + 1].batch, queries.own is not None
    if not any(_is_known(ranker.snapshot, query, field, is_indexed) for field in FIELDS):
        return "none of its words is known, to the collection or the knowledge base"
    if not pool:
        return "no labelled document is like it"
    if has_one_label:  # it would win every vote
        return f"{pool[0].label!r} is the only label, and none of its documents is a good match"
    return None


def _is_known(snapshot: Snapshot, query: Batch, field: Field, is_indexed: bool) -> bool:
    """A word that the collection lacks may still match by its meaning."""
    terms = query.views.bags[field].terms
    is_in_others = (snapshot.frequencies(field, terms) > is_indexed).any()
    return bool(is_in_others or snapshot.knowledge.directions(field, terms).any())
