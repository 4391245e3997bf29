"""Fitting a measure to rated pairs of indexed documents."""

import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from index.backends.collection import Rating
from index.base.arrays import Mask, Vector
from index.base.errors import SearcherError
from rerank.common.measure import Adaptable, Pairs, Trainable
from rerank.common.ratings import check_ratings
from searcher.applications.folds import stratified_folds
from searcher.pipeline.engine import Engine
from searcher.pipeline.ranking import Ranker
from searcher.results import Training

FOLDS = 5
MIN_VALIDATION_PAIRS = 20  # a correlation over fewer pairs says nothing


def record_ratings(engine: Engine, ratings: Iterable[Rating]) -> None:
    """All are checked before any is stored. Their documents need not be in the index."""
    checked = []
    for rating in ratings:
        if not all(map(_is_id, (rating.id_a, rating.id_b))):
            raise SearcherError(f"{rating} has an invalid id. Give each rating two ids, as text")
        require_unit_rating(rating.score)
        checked.append(Rating(rating.id_a, rating.id_b, float(rating.score)))
    engine.collection.add_ratings(checked)


def _is_id(id: object) -> bool:
    return isinstance(id, str) and id != "" and id.encode(errors="replace").decode() == id


def require_unit_rating(score: float, place: str = "") -> None:
    if not 0 <= score <= 1:
        raise SearcherError(
            f"{place}the rating {score:g} is out of range. Scale ratings to lie from 0 to 1"
        )


def usable_ratings(ranker: Ranker, recorded: Sequence[Rating]) -> list[Rating]:
    """Each pair's latest rating, of the pairs whose documents are in the index now."""
    latest = {frozenset((rating.id_a, rating.id_b)): rating for rating in recorded}
    present = [
        r for pair, r in latest.items() if None not in ranker.snapshot.doc_ids_of(list(pair))
    ]
    if not present:
        raise SearcherError(
            "there are no ratings of indexed documents to train on. "
            "Record some with `searcher judge A B RATING`, or give a file of rated pairs"
        )
    return present


def train(
    engine: Engine,
    measure: str,
    ratings: Iterable[Rating] | None,
    out: Path | None,
    *,
    adapt: bool,
    use: bool,
) -> Training:
    """With no `ratings`, the recorded ones. With `use`, the model becomes the index's default."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "model.json") if out is None else out.absolute()
        with engine.ranker(measure) as ranker:
            if ratings is None:
                ratings = usable_ratings(ranker, engine.collection.ratings())
            training = _fit(ranker, list(ratings), path, adapt)
        if use:
            engine.use_by_default(str(path))
    return training


def _fit(ranker: Ranker, ratings: Sequence[Rating], out: Path, adapt: bool) -> Training:
    measure = ranker.measure
    if not isinstance(measure, Trainable):
        raise SearcherError("this measure has no model to fit. Choose learned or huang")
    adaptable = measure if adapt and isinstance(measure, Adaptable) else None
    if adapt and not adaptable:
        raise SearcherError("only learned can be adapted. Leave out --adapt or --measure")
    scores = np.array([rating.score for rating in ratings])
    check_ratings(scores)
    pairs = _pairs_of(ranker, ratings)
    evidence = measure.evidence(pairs.documents, pairs.left, pairs.right)

    def held_out(held: Mask) -> Vector:
        known = evidence[~held], scores[~held]
        if not adaptable:
            return measure.fit(*known).predict(evidence[held])
        adapted = adaptable.adapt(pairs.take(~held), *known)
        return adapted.predict_pairs(pairs.take(held), evidence[held])

    fitted = (
        adaptable.adapt(pairs, evidence, scores) if adaptable else measure.fit(evidence, scores)
    )
    fitted.save(out)
    if len(scores) < MIN_VALIDATION_PAIRS:
        return Training(len(scores), None, None)
    shipped = _correlation(measure.predict(evidence), scores) if adapt else None
    return Training(len(scores), _cross_validate(held_out, scores), shipped)


def _pairs_of(ranker: Ranker, ratings: Sequence[Rating]) -> Pairs:
    doc_ids = ranker.doc_ids_of([id for rating in ratings for id in (rating.id_a, rating.id_b)])
    distinct, rows = np.unique(doc_ids, return_inverse=True)
    return Pairs(ranker.snapshot.batch(distinct), rows[::2], rows[1::2])


def _cross_validate(held_out: Callable[[Mask], Vector], scores: Vector) -> float | None:
    predictions = np.empty(len(scores))
    for fold in stratified_folds(scores, FOLDS):
        if np.ptp(scores[fold.train]) == 0:
            return None
        predictions[fold.test] = held_out(np.isin(np.arange(len(scores)), fold.test))
    return _correlation(predictions, scores)


def _correlation(predictions: Vector, scores: Vector) -> float | None:
    from scipy.stats import pearsonr  # slow to import, and `judge` needs this module too

    return round(float(pearsonr(predictions, scores).statistic), 3) if np.ptp(predictions) else None
