"""The builder of the index of articles' words and links that ESA needs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from index.base.progress import Progress, tracked
from index.knowledge.build.chunks import Chunk
from index.knowledge.build.concepts import Catalogue
from index.knowledge.build.word_vectors import WordVectors
from index.knowledge.wikipedia.articles import Articles

MIN_WORDS = 100  # Gabrilovich and Markovitch leave out stubs too
MAX_ARTICLES = 400_000  # about 2 GB of weights; a larger dump is sampled


def index_articles(
    chunks: Sequence[Path], catalogue: Catalogue, words: WordVectors, progress: Progress
) -> Articles:
    share, pages = MAX_ARTICLES / max(words.articles, 1), len(catalogue)
    weights, stems, holders, sources, targets = [], [], [], [], []
    for chunk in map(Chunk, tracked(chunks, progress, "Indexing articles", len(chunks))):
        bags = chunk.tokens.words
        kept = np.bincount(bags.owners, bags.counts, len(bags)) >= MIN_WORDS
        kept &= (chunk.articles >> 32) % 1_000_000 < share * 1_000_000
        own = catalogue.concept_of(chunk.articles)
        is_extra = kept & ((own < 0) | ~chunk.has_links)
        own[is_extra] = pages + np.arange(is_extra.sum())
        pages += int(is_extra.sum())
        if kept.any():
            cells = normalize(bags.sparse(bags.damped, words.stems)[kept] * words.idf).tocoo()
            weights.append(cells.data.astype(np.float32))
            stems.append(cells.col)
            holders.append(own[kept][cells.row].astype(np.int32))
        ends = own[chunk.links.articles], catalogue.concept_of(chunk.links.targets)
        known = (ends[0] >= 0) & (ends[1] >= 0)
        sources.append(ends[0][known])
        targets.append(ends[1][known])
    none = [np.empty(0, np.int32)]
    places = np.concatenate(none + stems), np.concatenate(none + holders)
    values = np.concatenate([np.empty(0, np.float32), *weights])
    edges = np.concatenate(sources + targets), np.concatenate(targets + sources)
    links = csr_array((np.ones(len(edges[0]), np.float32), edges), (pages, pages)).minimum(1)
    return Articles(
        words.stems, words.idf, csr_array((values, places), (len(words.stems), pages)), links
    )
