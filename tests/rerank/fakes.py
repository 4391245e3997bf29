"""A concept system and a collection that are small enough to reason about."""

import numpy as np

from index.analysis.batch import Batch, Views
from index.base.arrays import hash64, locate, values_at
from index.knowledge.system import Mentions
from index.text.bags import Bags
from index.text.tokens import Tokens


class TableOfConcepts:
    """The word "c7" mentions concept 7. Relatedness is read from a table."""

    fingerprint = "table"

    def __init__(self, table):
        self.table = np.asarray(table, np.float32)
        self.calls = []

    @classmethod
    def random(cls, size, seed=0):
        """In eighths, so that ties and the threshold itself occur."""
        upper = np.triu(np.random.default_rng(seed).integers(0, 9, (size, size)) / 8, 1)
        return cls(upper + upper.T + np.eye(size))

    def __len__(self):
        return len(self.table)

    def link(self, tokens):
        numbers = {hash64(f"c{concept}"): concept for concept in range(len(self))}
        concepts = np.array([numbers.get(key, -1) for key in tokens.keys.tolist()], np.int64)
        starts = (concepts >= 0).nonzero()[0]
        return Mentions(starts, starts + 1, concepts[starts])

    def relatedness(self, rows, columns):
        self.calls.append((len(rows), len(columns)))
        return self.table[np.ix_(rows, columns)]


class Collection:
    """`Statistics` in memory, and a maker of batches."""

    def __init__(self, texts=(), concepts=None):
        self.concepts = TableOfConcepts.random(12) if concepts is None else concepts
        self.documents = list(texts)
        self.cache = {}
        self.all = self.batch(self.documents)

    def __len__(self):
        return len(self.documents)

    def frequencies(self, field, terms):
        known, counts = np.unique(getattr(self.all.views, field).terms, return_counts=True)
        return values_at(counts, locate(known, terms))

    def texts(self):
        return iter(self.documents)

    def cached(self, name, compute):
        if name not in self.cache:
            self.cache[name] = compute()
        return self.cache[name]

    def batch(self, texts):
        tokens = Tokens.from_texts(texts)
        bags = {"words": tokens.words, "concepts": self.concepts.link(tokens).bags(tokens)}
        views = Views(
            bags, {field: _ones(own) for field, own in bags.items()}, {}, np.zeros(len(texts))
        )
        digests = np.array([hash64(text) for text in texts], np.int64)
        return Batch(views, np.arange(len(texts) + 1), digests, lambda: texts)


def _ones(bags: Bags):
    return np.ones(len(bags.terms))
