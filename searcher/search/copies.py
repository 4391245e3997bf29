"""Finds near-copies by Broder's resemblance: the fraction of word runs that two texts share.

Stories on one topic share words but few runs of them. Case, spacing and punctuation do not count.
MinHash finds the pairs worth measuring.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from index.analysis.batch import Batch
from index.base.arrays import Array, DocIds, Ints, Vector, row_sizes, run_starts
from index.base.progress import Progress, silently
from index.base.ragged import Ragged
from index.readers.omissions import is_whole
from index.store.collection import Snapshot
from index.text.bags import Bags

RUN = 3  # words in a shingle; changing one word in ten leaves a resemblance of about 0.55
MIN_RESEMBLANCE = 0.5
MIN_SHARED_RARITY = 0.5  # forms and footers share their runs, but not the words that are rare
BANDS, BAND_HASHES = 48, 3  # a pair at 0.5 shares a band with probability 0.998
ESTIMATE_SLACK = 0.15  # 3.6 standard errors of the resemblance that the signatures estimate
PARTNERS = 30  # a text meets only this many in its bucket, so many copies take linear time
TEXTS_AT_ONCE = 500
PAIRS_AT_ONCE = 2000

_MIX = np.uint64(0x9E3779B97F4A7C15)  # odd, so multiplying by it loses nothing


def fold_copies(snapshot: Snapshot, doc_ids: DocIds) -> dict[int, list[int]]:
    """Map the place of each original in the ranked `doc_ids` to the places of its copies."""
    if not len(doc_ids):
        return {}
    signatures = min_hashes(snapshot.token_sequences(doc_ids))
    pairs = likely_pairs(signatures, MIN_RESEMBLANCE - ESTIMATE_SLACK)
    originals = list(range(len(doc_ids)))
    pairs = pairs[resemblances(snapshot, doc_ids[pairs]) >= MIN_RESEMBLANCE]
    for better, worse in pairs[are_whole(snapshot, doc_ids[pairs])].tolist():
        originals[worse] = min(originals[worse], originals[better])
    folded: dict[int, list[int]] = {}
    for place, original in enumerate(originals):
        copies = folded.setdefault(original, [])
        if place != original:
            copies.append(place)
    return folded


def are_whole(snapshot: Snapshot, pairs: DocIds) -> Array:
    """Return whether both documents of each row were read in full.

    Only such a pair may be called copies: the pages that were not read may be all that differs.
    """
    involved, rows = np.unique(pairs, return_inverse=True)
    runs = (involved[at : at + TEXTS_AT_ONCE] for at in range(0, len(involved), TEXTS_AT_ONCE))
    whole = np.array([is_whole(each) for run in runs for each in snapshot.documents(run)], bool)
    both: Array = np.logical_and(*whole[rows.reshape(-1, 2)].T)
    return both


def resemblances(snapshot: Snapshot, pairs: DocIds, progress: Progress = silently) -> Vector:
    """Return the resemblance of each pair of documents, or 0 if they share few rare words."""
    scores = np.empty(len(pairs))
    for at in range(0, len(pairs), PAIRS_AT_ONCE):
        progress("Comparing them", at, len(pairs))
        involved, rows = np.unique(pairs[at : at + PAIRS_AT_ONCE], return_inverse=True)
        batch, words = snapshot.batch(involved), snapshot.token_sequences(involved)
        scores[at : at + PAIRS_AT_ONCE] = _resemblances(batch, words, rows.reshape(-1, 2))
    return scores


def run_hashes(words: Ragged, length: int) -> Array:
    """Return the hash of the run that starts at each word. Runs at a text's end are shorter."""
    left = words.offsets[1:][words.owners] - np.arange(len(words.values))
    runs = np.zeros(len(words.values), np.uint64)
    for step in range(length):
        runs = (runs + np.roll(words.values, -step) * (step < left)) * _MIX
    return runs


def min_hashes(words: Ragged) -> Array:
    """Return each text's MinHash signature. The share of equal hashes estimates resemblance."""
    hashes = (run_hashes(words, RUN) >> 32).astype(np.uint32)
    multipliers = np.random.default_rng(0).integers(
        2**32, size=BANDS * BAND_HASHES, dtype=np.uint32
    )
    signatures = np.zeros((len(words), len(multipliers)), np.uint32)
    filled = words.sizes.nonzero()[0]
    starts = words.offsets[filled]
    for place, multiplier in enumerate(multipliers | 1):
        signatures[filled, place] = np.minimum.reduceat(hashes * multiplier, starts)
    return signatures


def likely_pairs(signatures: Array, min_agreement: float) -> Ints:
    """Return pairs of rows that share a band and at least `min_agreement` of their hashes.

    A row is compared only with the next `PARTNERS` rows in its bucket, which bounds the work.
    The pairs are sorted, and each has its lower row first.
    """
    count = len(signatures)
    cells = np.empty(0, np.int64)
    for band in np.split(signatures, BANDS, axis=1):
        buckets = np.zeros(count, np.uint64)
        for hashes in band.T:
            buckets = (buckets + hashes) * _MIX
        found = [cells]
        for lower, higher in partners(buckets):
            agreement = (signatures[lower] == signatures[higher]).mean(axis=1)
            found.append((lower * count + higher)[agreement >= min_agreement])
        cells = np.sort(np.concatenate(found))
        cells = cells[run_starts(cells)]
    return np.column_stack(np.divmod(cells, max(count, 1)))


def partners(buckets: Array) -> Iterator[tuple[Ints, Ints]]:
    """Yield pairs that join each row with the next `PARTNERS` rows in its bucket."""
    order = buckets.argsort(kind="stable")
    bounds = np.append(run_starts(buckets[order]), len(order))
    followers = bounds[1:].repeat(row_sizes(bounds)) - np.arange(len(order)) - 1
    places = followers.nonzero()[0]
    for step in range(1, min(PARTNERS, followers.max(initial=0)) + 1):
        places = places[followers[places] >= step]
        yield order[places], order[places + step]


def _resemblances(batch: Batch, words: Ragged, pairs: Ints) -> Vector:
    runs = Bags.count(len(words), words.owners, run_hashes(words, RUN).view(np.int64))
    whole = batch.whole
    resemblance = _jaccard(runs, np.ones(len(runs.terms)), pairs)
    in_text = whole.words.counts > 0  # copies may have different names
    rarity = _jaccard(whole.words, in_text * whole.idf["words"].astype(np.float64) ** 2, pairs)
    identical = batch.digests[pairs[:, 0]] == batch.digests[pairs[:, 1]]
    is_copy = (rarity >= MIN_SHARED_RARITY) | (resemblance == 1)
    return np.where(identical, 1.0, resemblance * is_copy)


def _jaccard(bags: Bags, weights: Vector, pairs: Ints) -> Vector:
    """Return each pair's weighted Jaccard index: the terms in both rows, over those in either."""
    matrix: Any = bags.sparse(weights, np.unique(bags.terms))
    totals, shared = matrix.sum(axis=1), np.empty(len(pairs))
    for at in range(0, len(pairs), TEXTS_AT_ONCE):
        left, right = pairs[at : at + TEXTS_AT_ONCE].T
        shared[at : at + TEXTS_AT_ONCE] = matrix[left].minimum(matrix[right]).sum(axis=1)
    ratios: Vector = shared / np.maximum(totals[pairs].sum(axis=1) - shared, 1e-20)
    return ratios
