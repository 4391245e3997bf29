"""Four other ways to rank by example, each with one setting for every set."""

from collections.abc import Callable, Sequence
from functools import cache
from importlib.metadata import distribution

import numpy as np

from benchmarks.speed.engines import MiniLM
from index.analysis.encoder.tokens import open_tokenizer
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
    """The mean of the tokens' vectors. Its files are read, as its code fails with tokenizers 1."""
    from safetensors.numpy import load_file

    package = distribution("wordllama").locate_file("wordllama")
    (table,) = load_file(package / "weights" / "l2_supercat_256.safetensors").values()
    encode = open_tokenizer(package / "tokenizers" / "l2_supercat_tokenizer_config.json")

    def embed(text: str) -> Vector:
        return table[list(encode(text, add_special_tokens=False).ids)].sum(0, np.float32)

    return _cosines(embed, queries, documents)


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
