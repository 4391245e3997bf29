"""The similarity of given pairs."""

from collections.abc import Sequence

import numpy as np

from index.analysis.batch import Batch
from index.base.arrays import places_by_value
from rerank.common.measure import Measure
from searcher.explanation.explaining import explain
from searcher.explanation.shown_concepts import ShownConcepts
from searcher.results import Comparison
from searcher.search.ranking import SCORE_DECIMALS, Ranker, require_words


def compare_texts(
    pair: Batch, measure: Measure, shown: ShownConcepts, explained: bool
) -> Comparison:
    a, b = pair.take(np.array([0])), pair.take(np.array([1]))
    require_words(a, a.texts[0], "the first text")
    require_words(b, b.texts[0], "the second text")
    score = round(float(measure.score(a, b)[0, 0]), SCORE_DECIMALS)
    return Comparison(score, explain(a, b, measure, shown) if explained else None)


def compare_indexed(
    ranker: Ranker, pairs: Sequence[tuple[str, str]], explained: bool
) -> list[Comparison]:
    """All the pairs that share their first document are scored as one block."""
    snapshot, measure = ranker.snapshot, ranker.measure
    left, right = ranker.doc_ids_of([id for pair in pairs for id in pair]).reshape(-1, 2).T
    scores = np.empty(len(pairs))
    for rows in places_by_value(left):
        scores[rows] = measure.score(snapshot.batch(left[rows[:1]]), snapshot.batch(right[rows]))[0]

    def comparison(row: int) -> Comparison:
        score = round(float(scores[row]), SCORE_DECIMALS)
        if not explained:
            return Comparison(score)
        a, b = (snapshot.batch(side[row : row + 1]) for side in (left, right))
        return Comparison(score, explain(a, b, measure, ShownConcepts.of(snapshot)))

    return [comparison(row) for row in range(len(pairs))]
