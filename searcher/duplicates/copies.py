"""Finds every pair of copies and near-copies in a collection, with MinHash."""

import numpy as np

from index.base.arrays import DocIds
from index.base.errors import SearcherError
from index.base.progress import Progress
from index.store.collection import Filter, Snapshot
from searcher.search.copies import (
    BAND_HASHES,
    BANDS,
    ESTIMATE_SLACK,
    TEXTS_AT_ONCE,
    are_whole,
    likely_pairs,
    min_hashes,
    resemblances,
)

LOWEST_RESEMBLANCE = 0.3  # The MinHash bands find two thirds of such pairs, and fewer below this.


def require_resemblance(min_score: float) -> None:
    if not LOWEST_RESEMBLANCE <= min_score <= 1:
        raise SearcherError(
            f"min_score is {min_score}",
            f"Choose from {LOWEST_RESEMBLANCE} to 1; "
            "for documents that are less alike, use: searcher related --all",
        )


def find_copies(
    snapshot: Snapshot, doc_ids: DocIds, min_score: float, progress: Progress
) -> list[tuple[int, int, float]]:
    """Return the pairs of copies as two places in `doc_ids` and a score, the most alike first.

    A group of over `PARTNERS` copies gives only enough pairs to connect it.
    """
    signatures = np.empty((len(doc_ids), BANDS * BAND_HASHES), np.uint32)
    for at in range(0, len(doc_ids), TEXTS_AT_ONCE):
        progress("Looking for copies", at, len(doc_ids))
        run = slice(at, at + TEXTS_AT_ONCE)
        signatures[run] = min_hashes(snapshot.token_sequences(doc_ids[run]))

    pairs = likely_pairs(signatures, min_score - ESTIMATE_SLACK)
    pairs = pairs[are_whole(snapshot, doc_ids[pairs])]
    scored = zip(
        pairs.tolist(), resemblances(snapshot, doc_ids[pairs], progress).tolist(), strict=True
    )
    found = [(a, b, round(score, 6)) for (a, b), score in scored if score >= min_score]
    return sorted(found, key=lambda pair: -pair[2])


def sorted_by_id(snapshot: Snapshot, where: str | None) -> tuple[DocIds, list[str]]:
    """Return the documents that pass the filter and their ids, both in order of id."""
    doc_ids = snapshot.doc_ids(Filter(where))
    ids = [entry.id for entry in snapshot.entries(doc_ids)]
    return doc_ids[sorted(range(len(ids)), key=ids.__getitem__)], sorted(ids)
