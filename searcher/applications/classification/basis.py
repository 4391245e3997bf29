"""When a vote would mean nothing. Every text has nearest neighbours, however far they are."""

from collections.abc import Sequence

from index.analysis.batch import Batch
from index.text.fields import FIELDS
from searcher.pipeline.ranking import Ranker
from searcher.results import Neighbor


def lack_of_basis(
    ranker: Ranker, query: Batch, pool: Sequence[Neighbor], *, is_indexed: bool, has_one_label: bool
) -> str | None:
    """Why no label can be given, if none can. `pool` has the nearest first."""
    weak = ranker.weak_score()
    if pool and weak is not None and pool[0].score >= weak:
        return None
    terms = (ranker.snapshot.frequencies(field, query.views.bags[field].terms) for field in FIELDS)
    if not any((frequencies > is_indexed).any() for frequencies in terms):
        return "no other document has any of its words"
    if not pool:
        return "no labelled document is like it"
    if has_one_label:  # it would win every vote
        return f"{pool[0].label!r} is the only label, and none of its documents is a good match"
    return None
