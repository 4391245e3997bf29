"""The evidence that `learned` weighs: several similarities of a pair, each from 0 to 1."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from index.analysis.analysis import ENCODER_SPACE, GRAMS, PAIRS, SUBWORD_SPACE
from index.analysis.batch import Batch, Views
from index.analysis.fit import COLLECTION_SPACE, concatenated, searched
from index.analysis.statistics import Statistics
from index.base.arrays import Ints, Matrix, owners_of
from index.text.fields import FIELDS
from rerank.common.chunks import runs_within
from rerank.common.tfidf import Vectors
from rerank.learned.alignment import KeyTerms
from rerank.learned.regimes import length_shares

NEIGHBOURS = "neighbours"
BAGS = (*FIELDS, *GRAMS)
SPACES = (SUBWORD_SPACE, COLLECTION_SPACE, NEIGHBOURS, ENCODER_SPACE)
KINDS = (*BAGS, *SPACES, *(f"aligned {field}" for field in FIELDS))
"""Cosines of tf-idf, cosines of vectors, and alignments. Model files use these names."""

POWERS = {PAIRS: 0.5, COLLECTION_SPACE: 2}
"""Of those cosines. A few shared pairs already say much; tuned vectors say little until close."""
IDF_POWER = 0.75  # a cosine squares the weights, which overrates the rarest terms
PASSAGE_DISCOUNTS = np.array([0.9, 0.9, 0.8, 0.5])
"""For each of `LENGTHS`. Among the many passages of two long texts, some match by chance."""
MIN_NEARNESS = 0.5  # a text far from every centroid has no neighbours to share
CELLS_AT_ONCE = 2**20  # pairs of passages: about 50 MB


class Side:
    """A batch, with what comparing it takes, each part computed once."""

    def __init__(self, batch: Batch, statistics: Statistics) -> None:
        self.batch, self._knowledge = batch, statistics.knowledge
        self.tfidf = tfidf_of(batch.views)
        self.vectors = dict(batch.views.vectors)
        if len(centroids := statistics.fit.centroids):
            self.vectors[NEIGHBOURS] = neighbourhoods(batch.views, centroids)

    @cached_property
    def key_terms(self) -> list[KeyTerms]:
        return [KeyTerms.of(self.batch.views, field, self._knowledge) for field in FIELDS]


def evidence(left: Side, document: int, right: Side) -> tuple[Matrix, Matrix]:
    """For each right document: a row of `KINDS`, and the pair's shares of `LENGTHS`.

    Where a document is long, each kind is the better of the wholes' and the best passages'.
    """
    lengths = length_shares(left.batch.lengths[document : document + 1], right.batch.lengths)
    first, last = left.batch.offsets[document : document + 2].tolist()
    offsets, whole = right.batch.offsets, _cosines(left, slice(first, first + 1), right)[:, 0]
    if last - first == 1 and offsets[-1] == len(right.batch):
        return _kinds(whole, left, first, right, offsets[:-1]).T, lengths
    rows, cosines = _closest_rows(left, first, last, right, whole)
    best = np.lexsort((-cosines.sum(axis=0), owners_of(offsets)))[offsets[:-1]]
    in_part = ((rows[best] != first) | (best != offsets[:-1])).nonzero()[0]

    # Every pair of wholes, then the pairs of parts, aligned a left row at a time.
    parts, wholes = best[in_part], len(right.batch)
    ours, theirs = np.append(np.full(wholes, first), rows[parts]), np.append(offsets[:-1], parts)
    cosines = np.hstack([whole[:, offsets[:-1]], cosines[:, parts]])
    found = np.empty((len(KINDS), len(ours)), np.float32)
    for row in set(ours.tolist()):
        pairs = (ours == row).nonzero()[0]
        found[:, pairs] = _kinds(cosines[:, pairs], left, row, right, theirs[pairs])
    discounted = lengths[in_part] @ PASSAGE_DISCOUNTS * found[:, wholes:]
    found[:, in_part] = np.maximum(found[:, in_part], discounted)
    return found[:, :wholes].T, lengths


def closest_passages(query: Batch, documents: Batch, statistics: Statistics) -> list[int]:
    """Of each document, counted from 0."""
    if len(documents.views) == len(documents):
        return [0] * len(documents)
    left, right = Side(query, statistics), Side(documents, statistics)
    whole = _cosines(left, slice(0, 1), right)[:, 0]
    similarity = _closest_rows(left, 0, len(query.views), right, whole)[1].sum(axis=0)
    passages = (similarity[first + 1 : end] for first, end in pairwise(documents.offsets.tolist()))
    return [int(own.argmax()) if len(own) else 0 for own in passages]


def neighbourhoods(views: Views, centroids: Matrix) -> Matrix:
    """How near each text is to each landmark. Texts that are near the same ones are alike."""
    nearness = np.maximum(concatenated(searched(views.vectors)) @ centroids.T, 0)
    nearness *= np.sqrt(nearness)  # the nearest count most, but one alone must not drown the rest
    lengths = np.maximum(np.sqrt(np.vecdot(nearness, nearness)), MIN_NEARNESS)
    shares: Matrix = nearness / lengths[:, None]
    return shares


def tfidf_of(views: Views) -> dict[str, Vectors]:
    weighted = {field: views.field(field) for field in BAGS}
    return {
        field: Vectors(bags, bags.term_weights * idf**IDF_POWER).unit()
        for field, (bags, idf) in weighted.items()
    }


def _cosines(left: Side, rows: slice, right: Side) -> Matrix:
    """The kinds before the alignments, by these rows, by all the right rows."""
    ours, theirs = left.vectors, right.vectors
    shape = len(BAGS) + len(SPACES), rows.stop - rows.start, len(right.batch.views)
    cosines = np.zeros(shape, np.float32)
    for kind, field in enumerate(BAGS):
        own = left.tfidf[field]
        own = own if shape[1] == len(own.bags) else own.take(np.arange(rows.start, rows.stop))
        cosines[kind] = own.inner_products(right.tfidf[field])
    for kind, space in enumerate(SPACES, len(BAGS)):
        if space in ours:
            cosines[kind] = ours[space][rows] @ theirs[space].T
    return cosines.clip(0, 1, out=cosines)


def _closest_rows(
    left: Side, first: int, last: int, right: Side, whole: Matrix
) -> tuple[Ints, Matrix]:
    """For each of the right's rows, the left document's row most like it, and their cosines."""
    width, passages = len(right.batch.views), first + 1
    rows, cosines = np.full(width, first), whole.copy()
    for run in runs_within([width] * (last - passages), CELLS_AT_ONCE):
        block = _cosines(left, slice(passages + run.start, passages + run.stop), right)
        closest = block.sum(axis=0).argmax(axis=0)
        theirs = block[:, closest, np.arange(width)]
        better = theirs.sum(axis=0) > cosines.sum(axis=0)
        rows[better], cosines[:, better] = passages + run.start + closest[better], theirs[:, better]
    return rows, cosines


def _kinds(cosines: Matrix, left: Side, row: int, right: Side, rows: Ints) -> Matrix:
    """`KINDS` by `rows`, from their cosines with the left `row`."""
    pairs = zip(left.key_terms, right.key_terms, strict=True)
    kinds = np.vstack([cosines, *(ours.alignments(row, theirs, rows) for ours, theirs in pairs)])
    for kind, power in POWERS.items():
        kinds[KINDS.index(kind)] **= power
    return kinds
