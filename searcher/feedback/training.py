"""Fits a measure to rated pairs of indexed documents."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from index.analysis.batch import Batch
from index.base.arrays import Matrix, Vector
from index.base.errors import SearcherError
from index.store.collection import QueryRating, Rating
from rerank.common.measure import Adaptable, Pairs, Trainable, check_ratings
from searcher.feedback.folds import query_folds
from searcher.results import Training
from searcher.search.engine import Engine
from searcher.search.ranking import Ranker

FOLDS = 5
MIN_VALIDATION_PAIRS = 20  # a correlation over fewer pairs says nothing


def usable_ratings(ranker: Ranker, recorded: Sequence[Rating]) -> list[Rating]:
    """Return the latest rating of each pair whose documents are in the index now."""
    latest = {frozenset((rating.id_a, rating.id_b)): rating for rating in recorded}
    present = [r for r in latest.values() if None not in ranker.snapshot.doc_ids_of(_ids_of(r))]
    if not present:
        raise SearcherError(
            "there are no ratings of indexed documents to train on",
            "Record some with `searcher judge A B RATING`, or give a file of rated pairs",
        )
    return present


def _ids_of(rating: Rating) -> list[str]:
    """Return the rating's document ids. A typed query's id is not one."""
    return [rating.id_b] if isinstance(rating, QueryRating) else [rating.id_a, rating.id_b]


def train(
    engine: Engine,
    measure: str,
    ratings: Iterable[Rating] | None,
    out: Path | None,
    *,
    adapt: bool,
    use: bool,
) -> Training:
    """Fit a measure to the ratings, or to the recorded ones if `ratings` is None.

    The model is saved to `out`, if given. With `use`, it becomes the index's default.
    """
    given = None if ratings is None else list(ratings)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "model.json") if out is None else out.absolute()

        def fit(ranker: Ranker) -> Training:
            rated = (
                usable_ratings(ranker, engine.collection.annotations.ratings())
                if given is None
                else given
            )
            return _fit(ranker, rated, path, adapt)

        training = engine.ranking(fit, measure)
        if use:
            engine.use_by_default(str(path))
    return training


def _fit(ranker: Ranker, ratings: Sequence[Rating], out: Path, adapt: bool) -> Training:
    measure = ranker.measure
    if not isinstance(measure, Trainable):
        raise SearcherError("this measure has no model to fit", "Choose learned or huang")
    adaptable = measure if adapt and isinstance(measure, Adaptable) else None
    if adapt and not adaptable:
        raise SearcherError("only learned can be adapted", "Leave out --adapt or --measure")
    scores = np.array([rating.score for rating in ratings])
    check_ratings(scores)
    pairs = pairs_of(ranker, ratings)
    evidence = measure.evidence(pairs.documents, pairs.left, pairs.right)

    fitted = (
        adaptable.adapt(pairs, evidence, scores) if adaptable else measure.fit(evidence, scores)
    )
    fitted.save(out)
    if len(scores) < MIN_VALIDATION_PAIRS:
        return Training(len(scores), None, None)
    shipped = _correlation(measure.predict(evidence), scores) if adapt else None
    held_out = held_out_scores(measure, pairs, evidence, scores, adapt=adapt)
    validated = None if held_out is None else _correlation(held_out, scores)
    return Training(len(scores), validated, shipped)


def pairs_of(ranker: Ranker, ratings: Sequence[Rating]) -> Pairs:
    """Return the rated pairs, over a batch of the indexed documents and then the typed queries."""
    ids = [id for rating in ratings for id in _ids_of(rating)]
    distinct, rows = np.unique(ranker.doc_ids_of(ids), return_inverse=True)
    row_of_id = dict(zip(ids, rows.tolist(), strict=True))
    texts = list(dict.fromkeys(each.text for each in ratings if isinstance(each, QueryRating)))
    row_of_text = {text: row for row, text in enumerate(texts, len(distinct))}
    left = [
        row_of_text[each.text] if isinstance(each, QueryRating) else row_of_id[each.id_a]
        for each in ratings
    ]
    batches = [ranker.snapshot.batch(distinct)]
    if texts:
        batches.append(ranker.snapshot.analyse(texts))
    right = [row_of_id[each.id_b] for each in ratings]
    return Pairs(Batch.join(batches), np.array(left), np.array(right))


def held_out_scores(
    measure: Trainable, pairs: Pairs, evidence: Matrix, ratings: Vector, *, adapt: bool
) -> Vector | None:
    """Return each pair's score by a fit that has not seen its query, which is its left side.

    Return None if some fit would have no two different ratings, as when there is only one query.
    """
    scores, digests = np.empty(len(ratings)), pairs.documents.digests  # a copy is the same query
    for fold in query_folds(digests[pairs.left], digests[pairs.right], FOLDS):
        seen, held = (np.isin(np.arange(len(ratings)), rows) for rows in (fold.train, fold.test))
        known = evidence[seen], ratings[seen]
        if len(np.unique(known[1])) < 2:
            return None
        if adapt and isinstance(measure, Adaptable):
            adapted = measure.adapt(pairs.take(seen), *known)
            scores[held] = adapted.predict_pairs(pairs.take(held), evidence[held])
        else:
            scores[held] = measure.fit(*known).predict(evidence[held])
    return scores


def _correlation(predictions: Vector, scores: Vector) -> float | None:
    from scipy.stats import pearsonr  # slow to import, and `judge` needs this module too

    return round(float(pearsonr(predictions, scores).statistic), 3) if np.ptp(predictions) else None
