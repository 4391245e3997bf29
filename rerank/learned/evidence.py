"""The evidence that `learned` weighs: several similarities of a pair, each from 0 to 1."""

import numpy as np

from index.analysis.analysis import ENCODER_SPACE, PAIRS, SUBWORD_SPACE, TITLES
from index.analysis.batch import Batch, Views
from index.analysis.fit import COLLECTION_SPACE, CollectionFit, concatenated, searched
from index.analysis.statistics import Statistics
from index.base.arrays import Ints, Matrix
from index.text.bags import FIELDS
from rerank.learned.alignment import alignments
from rerank.learned.cosines import RowPairs, nearness
from rerank.learned.glosses import gloss_cosines
from rerank.learned.passages import closest_rows
from rerank.learned.regimes import length_shares, widen_short

NEIGHBOURS = "neighbours"
TFIDF = ("words", PAIRS, TITLES)  # The concepts' cosine adds nothing to their alignment.
SPACES = (SUBWORD_SPACE, COLLECTION_SPACE, NEIGHBOURS, ENCODER_SPACE)
KINDS = (*TFIDF, *SPACES, *(f"aligned {field}" for field in FIELDS))
"""Cosines of tf-idf, cosines of vectors, and alignments. Model files use these names."""

POWERS = {PAIRS: 0.5, COLLECTION_SPACE: 2}
"""The powers to which two cosines are raised.

A few shared word pairs already say much, while tuned vectors say little until they are close.
"""
PASSAGE_DISCOUNTS = np.array([0.9, 0.9, 0.8, 0.5])
"""The discount on a passage match for each of `LENGTHS`, since some passages match by chance."""
WORDING = [KINDS.index(kind) for kind in (*TFIDF, "aligned words")]
"""The kinds that two languages cannot share but for names. The glosses stand in for them."""
GLOSS_GAIN = 1.5  # glosses match only about two in three of the words that correspond
MIN_NEARNESS = 0.5  # a text far from every centroid has no neighbours to share


def evidence(
    left: Batch, right: Batch, lefts: Ints, rights: Ints, statistics: Statistics
) -> tuple[Matrix, Matrix]:
    """Return each pair's row of `KINDS`, and its shares of `LENGTHS`.

    If a document is long, each kind is the better of two values: that of the whole documents, and
    that of their closest passages.
    """
    if not len(lefts):
        return np.empty((0, len(KINDS))), np.empty((0, len(PASSAGE_DISCOUNTS)))
    lengths = length_shares(left.lengths[lefts], right.lengths[rights])
    if statistics.has_encoder:
        lengths = widen_short(lengths)
    ours, theirs = left.offsets[lefts], right.offsets[rights]
    if len(left.views) == len(left) and len(right.views) == len(right):
        return _kinds(RowPairs.of(left.views, right.views, ours, theirs), statistics), lengths
    our_parts, their_parts = closest_rows(left, right, lefts, rights)
    in_part = ((our_parts != ours) | (their_parts != theirs)).nonzero()[0]

    # Every pair of wholes, and then the pairs of parts, scored in the order of their left rows.
    ours, theirs = np.append(ours, our_parts[in_part]), np.append(theirs, their_parts[in_part])
    order = ours.argsort(kind="stable")
    found = np.empty((len(order), len(KINDS)), np.float32)
    found[order] = _kinds(
        RowPairs.of(left.views, right.views, ours[order], theirs[order]), statistics
    )
    discounted = (lengths[in_part] @ PASSAGE_DISCOUNTS)[:, None] * found[len(lefts) :]
    found[in_part] = np.maximum(found[in_part], discounted)
    return found[: len(lefts)], lengths


def neighbourhoods(views: Views, fit: CollectionFit) -> Matrix:
    """Return each text's nearness to each centroid. Texts near the same centroids are alike."""
    return nearness(concatenated(searched(views.vectors)), fit.centroid_columns, MIN_NEARNESS)


def _kinds(pairs: RowPairs, statistics: Statistics) -> Matrix:
    sides, fit = (pairs.left, pairs.right), statistics.fit
    found = {name: pairs.tfidf_cosines(name) for name in TFIDF}
    for space in pairs.left.vectors:
        found[space] = pairs.inner_products(pairs.left.vectors[space], pairs.right.vectors[space])
    if len(fit.centroids):
        found[NEIGHBOURS] = pairs.inner_products(*(neighbourhoods(side, fit) for side in sides))
    for field in FIELDS:
        found[f"aligned {field}"] = alignments(pairs, field, statistics.knowledge)
    lacking = np.zeros(len(pairs.lefts), np.float32)
    kinds = np.maximum([found.get(kind, lacking) for kind in KINDS], 0)
    np.minimum(kinds, 1, out=kinds)
    for kind, power in POWERS.items():
        kinds[KINDS.index(kind)] **= power
    across = (pairs.left.languages[pairs.lefts] != pairs.right.languages[pairs.rights]).nonzero()[0]
    if len(across):
        crossing = RowPairs.of(*sides, pairs.lefts[across], pairs.rights[across])
        kinds[:, across] = _across_languages(kinds[:, across], crossing, fit)
    return kinds.T


def _across_languages(kinds: Matrix, pairs: RowPairs, fit: CollectionFit) -> Matrix:
    """Raise the kinds that two languages understate. `kinds` has a column for each pair."""
    glossed = np.minimum(GLOSS_GAIN * gloss_cosines(pairs, fit.frequencies), 1)
    kinds[WORDING] = np.maximum(kinds[WORDING], glossed)
    if ENCODER_SPACE in pairs.left.vectors:  # the default encoder reads only English
        encoder, subwords = KINDS.index(ENCODER_SPACE), KINDS.index(SUBWORD_SPACE)
        kinds[encoder] = np.maximum(kinds[encoder], kinds[subwords])
    return kinds
