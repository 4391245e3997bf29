"""Concept vectors, each the direction of the concept's article and the text around its links."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from index.base.arrays import Ints, Matrix, locate, to_offsets, unit_rows
from index.base.progress import Progress, tracked
from index.knowledge.build.chunks import Chunk
from index.knowledge.build.concepts import Catalogue
from index.knowledge.build.word_vectors import count_windows

CONTEXT_WORDS = 16  # on each side of a link: about a sentence
OPENING_WORDS = 200  # of an article: the part that says what its subject is
ARTICLE_WEIGHT = 3  # a concept's own article counts as this many links


def sum_contexts(
    chunks: Sequence[Path], catalogue: Catalogue, stems: Ints, vectors: Matrix, progress: Progress
) -> Matrix:
    sums = np.zeros((len(catalogue), vectors.shape[1]), np.float32)
    for chunk in map(Chunk, tracked(chunks, progress, "Placing concepts", len(chunks))):
        words = chunk.per_token(locate(stems, chunk.distinct_stems))
        place = to_offsets(words >= 0)  # from the token stream to the stream of known words
        bounds, links = place[chunk.offsets], chunk.links
        articles = np.append(links.articles, np.arange(len(chunk.articles)))
        starts = np.append(place[links.starts] - CONTEXT_WORDS, bounds[:-1])
        ends = np.append(place[links.ends] + CONTEXT_WORDS, bounds[:-1] + OPENING_WORDS)
        weights = np.repeat([1, ARTICLE_WEIGHT], [len(links.articles), len(chunk.articles)])
        concepts = catalogue.concept_of(np.append(links.targets, chunk.articles))

        kept = (concepts >= 0) & ~chunk.is_held_out(catalogue.held_out_share)[articles]
        starts = np.maximum(starts, bounds[articles])[kept]
        ends = np.minimum(ends, bounds[articles + 1])[kept]
        contexts = unit_rows(count_windows(words[words >= 0], starts, ends, len(stems)) @ vectors)
        distinct, rows = np.unique(concepts[kept], return_inverse=True)
        gathering = csr_array(
            (weights[kept].astype(np.float32), (rows, np.arange(len(rows)))),
            shape=(len(distinct), len(rows)),
        )
        sums[distinct] += gathering @ contexts
    return sums
