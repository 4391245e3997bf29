"""The word baseline of Huang et al.: the cosine of tf-idf vectors of stems."""

from dataclasses import dataclass

from index.analysis.batch import Batch
from index.analysis.statistics import Statistics
from index.base.arrays import Matrix
from rerank.common.measure import Measure
from rerank.common.tfidf import cosine_words, word_vectors


@dataclass(frozen=True)
class Cosine(Measure):
    statistics: Statistics

    def score(self, left: Batch, right: Batch) -> Matrix:
        return cosine_words(
            word_vectors(left.whole.words, self.statistics),
            word_vectors(right.whole.words, self.statistics),
        )
