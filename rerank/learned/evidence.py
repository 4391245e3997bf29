"""The evidence that `learned` weighs: several similarities of a pair, each from 0 to 1."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from index.analysis.analysis import ENCODER_SPACE, WIKIPEDIA_SPACE
from index.analysis.batch import Batch, Views
from index.analysis.latent import COLLECTION_SPACE, concatenated
from index.analysis.statistics import Statistics
from index.base.arrays import Ints, Matrix, owners_of
from index.text.fields import FIELDS, Field
from rerank.common.chunks import runs_within
from rerank.common.tfidf import Vectors
from rerank.learned.alignment import KeyTerms

NEIGHBOURS = "neighbours"
SPACES = (WIKIPEDIA_SPACE, COLLECTION_SPACE, NEIGHBOURS, ENCODER_SPACE)
KINDS = (*FIELDS, *SPACES, *(f"aligned {field}" for field in FIELDS))
"""Cosines of tf-idf, cosines of vectors, and alignments. Model files use these names."""

IDF_POWER = 0.75  # a cosine squares the weights, which overrates the rarest terms
PASSAGE_DISCOUNT = 0.9  # a match in a part of a document says less than a match of the whole
MIN_NEARNESS = 0.5  # a text far from every landmark has no neighbours to share
CELLS_AT_ONCE = 2**20  # pairs of passages: about 50 MB


class Side:
    """A batch, with what comparing it takes, each part computed once."""

    def __init__(self, batch: Batch, statistics: Statistics) -> None:
        self.batch, self._knowledge = batch, statistics.knowledge
        self.tfidf = tfidf_of(batch.views)
        self.vectors = dict(batch.views.vectors)
        if len(centroids := statistics.space.centroids):
            self.vectors[NEIGHBOURS] = neighbourhoods(batch.views, centroids)

    @cached_property
    def key_terms(self) -> list[KeyTerms]:
        return [KeyTerms.of(self.batch.views, field, self._knowledge) for field in FIELDS]


def evidence(left: Side, document: int, right: Side) -> Matrix:
    """`KINDS` by right documents. Of a long one: the better of its whole and its best passage."""
    (first, last), offsets = (
        left.batch.offsets[document : document + 2].tolist(),
        right.batch.offsets,
    )
    whole = _cosines(left, slice(first, first + 1), right)[:, 0]
    if last - first == 1 and offsets[-1] == len(right.batch):
        return _with_alignments(whole, left, first, right, offsets[:-1])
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
        found[:, pairs] = _with_alignments(cosines[:, pairs], left, row, right, theirs[pairs])
    found[:, in_part] = np.maximum(found[:, in_part], PASSAGE_DISCOUNT * found[:, wholes:])
    return found[:, :wholes]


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
    nearness = np.maximum(concatenated(views.vectors) @ centroids.T, 0)
    nearness *= np.sqrt(nearness)  # the nearest count most, but one alone must not drown the rest
    lengths = np.maximum(np.sqrt(np.vecdot(nearness, nearness)), MIN_NEARNESS)
    shares: Matrix = nearness / lengths[:, None]
    return shares


def tfidf_of(views: Views) -> dict[Field, Vectors]:
    weighted = {field: views.field(field) for field in FIELDS}
    return {
        field: Vectors(bags, bags.term_weights * idf**IDF_POWER).unit()
        for field, (bags, idf) in weighted.items()
    }


def _cosines(left: Side, rows: slice, right: Side) -> Matrix:
    """The kinds before the alignments, by these rows, by all the right rows."""
    ours, theirs = left.vectors, right.vectors
    shape = len(FIELDS) + len(SPACES), rows.stop - rows.start, len(right.batch.views)
    cosines = np.zeros(shape, np.float32)
    for kind, field in enumerate(FIELDS):
        own = left.tfidf[field]
        own = own if shape[1] == len(own.bags) else own.take(np.arange(rows.start, rows.stop))
        cosines[kind] = own.inner_products(right.tfidf[field])
    for kind, space in enumerate(SPACES, len(FIELDS)):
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


def _with_alignments(cosines: Matrix, left: Side, row: int, right: Side, rows: Ints) -> Matrix:
    pairs = zip(left.key_terms, right.key_terms, strict=True)
    return np.vstack([cosines, *(ours.alignments(row, theirs, rows) for ours, theirs in pairs)])
