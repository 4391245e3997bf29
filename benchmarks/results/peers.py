"""Four other ways to rank by example, each with one setting for every set."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from benchmarks.speed.engines import MiniLM, WordLlama
from index.base.arrays import Matrix, Vector, unit_rows

Texts = Sequence[str]
Peer = Callable[[Texts, Texts], Matrix]
"""From queries and documents to scores, with a row for each query."""


def bm25(queries: Texts, documents: Texts) -> Matrix:
    """bm25s with its defaults, English stop words and Snowball stems."""
    import bm25s
    import Stemmer

    def tokens(texts: Texts) -> list[list[str]]:
        stemmer = Stemmer.Stemmer("english")
        return bm25s.tokenize([*texts], stemmer=stemmer, return_ids=False, show_progress=False)

    index = bm25s.BM25()
    index.index(tokens(documents), show_progress=False)
    return np.array([index.get_scores(query or [""]) for query in tokens(queries)])


def tf_idf(queries: Texts, documents: Texts) -> Matrix:
    """scikit-learn's cosine, with sublinear tf and English stop words."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(sublinear_tf=True, stop_words="english")
    vectors = vectorizer.fit_transform(documents)
    return (vectorizer.transform(queries) @ vectors.T).toarray()


def wordllama(queries: Texts, documents: Texts) -> Matrix:
    return _cosines(WordLlama.encoder(threads=1), queries, documents)


def minilm(queries: Texts, documents: Texts) -> Matrix:
    """all-MiniLM-L6-v2 in int8, on each text's first 256 tokens."""
    return _cosines(MiniLM.encoder(threads=1), queries, documents)


def _cosines(embed: Callable[[str], Vector], queries: Texts, documents: Texts) -> Matrix:
    embed = cache(embed)  # the queries are documents too
    left, right = (unit_rows(np.array([*map(embed, texts)])) for texts in (queries, documents))
    return left @ right.T


PEERS: dict[str, Peer] = {
    "BM25": bm25,
    "tf-idf": tf_idf,
    "WordLlama": wordllama,
    "MiniLM": minilm,
}
