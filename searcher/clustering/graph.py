"""Builds the graph that joins each document to its nearest neighbours."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import chain
from operator import call
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack

from index.analysis.analysis import ENCODER_SPACE
from index.analysis.batch import Views
from index.base.arrays import DocIds, Ints, Matrix, locate, to_offsets, unit_rows
from index.base.kernels import kernel
from index.base.packing import number_values
from index.base.parallel import in_threads, thread_count
from index.base.progress import Progress, tracked
from index.retrieval.top_k import descending_keys, top_columns
from index.store.collection import Filter
from index.text.bags import FIELDS, Field
from rerank.common.tfidf import tfidf_of
from searcher.search.engine import QUERIES_PER_JOB
from searcher.search.ranking import Queries, Ranker, Request

MAX_NEIGHBOURS = 15
DOCUMENTS_PER_NEIGHBOUR = 10  # More neighbours would join all the groups of a small collection.
MAX_DOCUMENT_FREQUENCY = 1_000  # Commoner terms weigh little, and would cost the most.
ROWS_AT_ONCE = 256  # The score matrix is computed in strips, and never held whole.
MAX_EXACT_DOCUMENTS = 5_000  # Past this, the vectors are cut to their principal components.
COMPONENTS = 128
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
    parts = [partial(_weigh_terms, views, field, weights.get(field, 0)) for field in FIELDS]
    *fields, dense = in_threads(call, [*parts, partial(_weigh_vectors, views, weights)])
    terms = hstack(fields, "csr", np.float32)
    return _graph_of_sums(lambda rows, columns: dense[rows] @ dense[columns].T, terms)


def graph_of_scores(scores: Matrix) -> Any:
    """Build the graph from the score of every pair."""
    no_terms = csr_array((len(scores), 1), dtype=np.float32)
    return _graph_of_sums(lambda *block: scores[block].astype(np.float32, order="C"), no_terms)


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


def _weigh_terms(views: Views, field: Field, weight: float) -> Any:
    """Return a sparse matrix whose rows' inner products are the field's weighted cosines."""
    tfidf = tfidf_of(views, field)
    _, columns = number_values(tfidf.bags.terms.astype(np.int64, copy=False))
    frequencies = np.bincount(columns)
    is_kept = ((frequencies > 1) & (frequencies <= MAX_DOCUMENT_FREQUENCY))[columns]
    offsets = to_offsets(is_kept)[tfidf.bags.offsets].astype(np.int32)
    entries = tfidf.values[is_kept] * weight**0.5, columns[is_kept].astype(np.int32), offsets
    return csr_array(entries, (len(views), len(frequencies) + 1))


def _weigh_vectors(views: Views, weights: Mapping[str, float]) -> Matrix:
    """Return rows whose inner products are the weighted cosines of the centred vectors."""
    centred = ((s, views.vectors[s] - centre) for s, centre in mean_vectors(views).items())
    vectors = np.hstack([unit_rows(rows) * weights.get(s, 0) ** 0.5 for s, rows in centred])
    if len(vectors) <= MAX_EXACT_DOCUMENTS:
        return vectors
    sample = vectors[:: len(vectors) // MAX_EXACT_DOCUMENTS]
    components: Matrix = vectors @ np.linalg.eigh(sample.T @ sample)[1][:, -COMPONENTS:]
    return components


def _graph_of_sums(score_block: Callable[[slice, slice], Matrix], terms: Any) -> Any:
    """Build the graph from symmetric scores, plus the inner products of the rows of `terms`.

    `score_block` returns the scores of some rows and columns. Only the lower half is asked for.
    """
    size, postings = terms.shape[0], terms.T.tocsr()
    count = _neighbours_among(size)

    def search(firsts: range) -> tuple[Ints, Matrix]:
        nearest, best = np.zeros((size, count), np.int32), np.zeros((size, count), np.float32)
        for first in firsts:
            rows = slice(first, first + ROWS_AT_ONCE)
            scores = score_block(rows, slice(rows.stop))
            np.fill_diagonal(scores[:, rows], -np.inf)
            keep_nearest(scores, terms[rows], postings, nearest, best)
        return nearest, best

    # Each thread has lists of its own. Their number does not change the merged result.
    firsts, threads = range(0, size, ROWS_AT_ONCE), thread_count()
    found = in_threads(search, [firsts[at::threads] for at in range(min(threads, len(firsts)))])
    nearest, best = map(np.hstack, zip(*found, strict=True))
    order = np.argsort(-best.view(np.int32).astype(np.int64) << 32 | nearest)[:, :count]
    return _joined(*(np.take_along_axis(each, order, axis=1) for each in (nearest, best)))


@kernel
def keep_nearest(scores: Matrix, terms: Any, postings: Any, nearest: Ints, best: Matrix) -> None:
    """Update the documents' lists of neighbours from a strip of the score matrix's lower half.

    The strip ends at the diagonal, and the sparse product `terms @ postings` is added to it.
    `nearest` has each list, and `best` its descending scores. A newcomer must beat the last.
    """
    first, last = scores.shape[1] - len(scores), scores.shape[1]
    scores += (terms @ postings[:, :last]).toarray()
    _merge(nearest[first:last], best[first:last], scores, 0)
    if first:
        _merge(nearest[:first], best[:first], scores[:, :first].T, first)


def _merge(nearest: Ints, best: Matrix, scores: Matrix, first: int) -> None:
    """Merge each row's scores into its list. The columns are the documents from `first` on."""
    count, both = best.shape[1], np.hstack([best, scores])
    rows, columns = top_columns(both, np.full(len(both), count))
    columns = columns[descending_keys(rows, both[rows, columns]).argsort(kind="stable")]
    ranks = np.arange(len(rows)) - rows.searchsorted(rows)
    rows, columns, ranks = (each[ranks < count] for each in (rows, columns, ranks))
    listed = nearest[rows, columns.clip(max=count - 1)]
    nearest[rows, ranks] = np.where(columns < count, listed, first + columns - count)
    best[rows, ranks] = both[rows, columns]


def _neighbours_among(size: int) -> int:
    return min(max(size // DOCUMENTS_PER_NEIGHBOUR, 2), MAX_NEIGHBOURS, max(size - 1, 1))


def _joined(nearest: Ints, similarities: Matrix) -> Any:
    """Return the symmetric graph, after scaling each document's own edges to sum to 1."""
    size, count = nearest.shape
    weights = similarities.clip(0).astype(float)
    weights /= weights.sum(axis=1, keepdims=True).clip(1e-12)
    edges = csr_array((weights.ravel(), nearest.ravel(), np.arange(size + 1) * count), (size, size))
    return edges + edges.T
