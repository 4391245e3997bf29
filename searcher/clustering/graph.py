"""Builds the graph that joins each document to its nearest neighbours."""

from collections.abc import Callable, Mapping
from itertools import chain, combinations_with_replacement
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack

from index.analysis.analysis import ENCODER_SPACE
from index.analysis.batch import Views
from index.base.arrays import DocIds, Ints, Matrix, Vector, locate, unit_rows
from index.base.parallel import in_threads
from index.base.progress import Progress, tracked
from index.retrieval.top_k import descending_keys, top_columns
from index.store.collection import Filter
from index.text.bags import FIELDS
from rerank.common.tfidf import tfidf_of
from searcher.search.engine import QUERIES_PER_JOB
from searcher.search.ranking import Queries, Ranker, Request

MAX_NEIGHBOURS = 15
DOCUMENTS_PER_NEIGHBOUR = 10  # More neighbours would join all the groups of a small collection.
MAX_DOCUMENT_FREQUENCY = 1_000  # Commoner terms weigh little, and would cost the most.
TILE = 2_000  # The score matrix is computed in squares of this size, and never held whole.
ENCODER_WEIGHT = 8  # Each other space weighs 1. This ratio clustered best in development.


def embed_points(views: Views, centres: dict[str, Matrix] | None = None) -> Matrix:
    """Return the documents' centred vectors, all spaces side by side, for centroids and the map."""
    centres = centres or mean_vectors(views)
    weights = {s: ENCODER_WEIGHT if s == ENCODER_SPACE else 1 for s in sorted(views.vectors)}
    scales = {space: (weight / sum(weights.values())) ** 0.5 for space, weight in weights.items()}
    return np.hstack([unit_rows(views.vectors[s] - centres[s]) * scales[s] for s in scales])


def mean_vectors(views: Views) -> dict[str, Matrix]:
    return {space: rows.mean(axis=0) for space, rows in views.vectors.items()}


def graph_of_cosines(views: Views, weights: Mapping[str, float]) -> Any:
    """Build the graph by a weighted sum of cosines of tf-idf and of centred vectors."""
    fields, spaces = [], []
    for field in FIELDS:
        tfidf = tfidf_of(views, field)
        terms, frequencies = np.unique(tfidf.bags.terms, return_counts=True)
        values = tfidf.values * weights.get(field, 0) ** 0.5
        fields.append(tfidf.bags.sparse(values, terms[frequencies <= MAX_DOCUMENT_FREQUENCY]))
    for space, centre in mean_vectors(views).items():
        spaces.append(unit_rows(views.vectors[space] - centre) * weights.get(space, 0) ** 0.5)
    sparse, dense = hstack(fields, "csr"), np.hstack(spaces)

    def score_block(rows: slice, columns: slice) -> Matrix:
        scores: Matrix = (sparse[rows] @ sparse[columns].T).toarray()
        scores += dense[rows] @ dense[columns].T
        return scores

    return graph_of_scores(len(views), score_block)


def graph_of_scores(size: int, score_block: Callable[[slice, slice], Matrix]) -> Any:
    """Build the graph from a symmetric score matrix, of which `score_block` returns one tile.

    Only the tiles of the upper half are asked for.
    """
    count = _neighbours_among(size)

    def best_in(tile: tuple[int, ...]) -> list[tuple[Ints, Ints, Vector]]:
        top, left = tile
        scores = np.array(score_block(*(slice(at, at + TILE) for at in tile)), np.float32)
        if top == left:
            np.fill_diagonal(scores, 0)
            return [_best_of_rows(scores, top, left, count)]
        return [_best_of_rows(scores, top, left, count), _best_of_rows(scores.T, left, top, count)]

    tiles = [*combinations_with_replacement(range(0, size, TILE), 2)]
    found = chain.from_iterable(in_threads(best_in, tiles))
    rows, columns, scores = map(np.concatenate, zip(*found, strict=True))
    order = descending_keys(rows, scores).argsort(kind="stable")
    ranks = np.arange(len(order)) - rows[order].searchsorted(rows[order])
    kept, ranks = order[ranks < count], ranks[ranks < count]
    nearest, similarities = np.zeros((size, count), int), np.zeros((size, count), np.float32)
    nearest[rows[kept], ranks], similarities[rows[kept], ranks] = columns[kept], scores[kept]
    return _joined(nearest, similarities)


def graph_of_searches(
    ranker: Ranker, doc_ids: DocIds, where: str | None, progress: Progress
) -> Any:
    """Build the graph by searching the index once for each document. Any measure can do this."""
    count, order = _neighbours_among(len(doc_ids)), doc_ids.argsort()
    nearest, similarities = np.zeros((len(doc_ids), count), int), np.zeros((len(doc_ids), count))
    ascending, request = doc_ids[order], Request(top=count, doc_filter=Filter(where))
    blocks = np.split(doc_ids, range(QUERIES_PER_JOB, len(doc_ids), QUERIES_PER_JOB))
    answers = (ranker.scored(Queries.stored(ranker.snapshot, own), request) for own in blocks)
    searches = tracked(chain.from_iterable(answers), progress, "Finding neighbours", len(doc_ids))
    for row, scored in enumerate(searches):
        found, scores = scored.doc_ids, scored.scores
        places = locate(ascending, found)
        best = np.argsort(-scores * (places >= 0), kind="stable")[:count]
        nearest[row, : len(best)] = order[places[best]]
        similarities[row, : len(best)] = scores[best] * (places[best] >= 0)
    return _joined(nearest, similarities)


def _best_of_rows(scores: Matrix, top: int, left: int, count: int) -> tuple[Ints, Ints, Vector]:
    """Return the rows, columns and scores of each row's `count` best cells in a tile.

    Among equal scores, the first column wins.
    """
    rows, columns = top_columns(np.ascontiguousarray(scores), np.full(len(scores), count))
    values = scores[rows, columns]
    order = descending_keys(rows, values).argsort(kind="stable")
    kept = order[np.arange(len(rows)) - rows.searchsorted(rows) < count]
    return top + rows[kept], left + columns[kept], values[kept]


def _neighbours_among(size: int) -> int:
    return min(max(size // DOCUMENTS_PER_NEIGHBOUR, 2), MAX_NEIGHBOURS, max(size - 1, 1))


def _joined(nearest: Ints, similarities: Matrix) -> Any:
    """Return the symmetric graph, after scaling each document's own edges to sum to 1."""
    size, count = nearest.shape
    weights = similarities.clip(0).astype(float)
    weights /= weights.sum(axis=1, keepdims=True).clip(1e-12)
    edges = csr_array((weights.ravel(), nearest.ravel(), np.arange(size + 1) * count), (size, size))
    return edges + edges.T
