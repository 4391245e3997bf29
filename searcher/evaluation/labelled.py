"""Labelled documents and their pair scores, for evaluating classification and clustering."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations_with_replacement

import numpy as np

from index.analysis.batch import Batch
from index.base.arrays import Ints, Matrix, hash64
from index.base.errors import SearcherError
from index.base.progress import tracked
from index.store.collection import Filter
from searcher.clustering.quadratic import MAX_DOCUMENTS
from searcher.evaluation.datasets import Dataset
from searcher.search.engine import Engine
from searcher.search.ranking import Ranker

BASELINE = "cosine"
TILE = 400  # documents a side: one job


@dataclass(frozen=True)
class Labelled:
    ids: list[str]
    names: list[str]
    labels: Ints
    """Each document's label, as an index into `names`."""

    @classmethod
    def of(cls, engine: Engine, dataset: Dataset, limit: int | None = MAX_DOCUMENTS) -> "Labelled":
        with engine.ranker(BASELINE) as ranker:
            entries = ranker.snapshot.entries(ranker.snapshot.doc_ids(Filter(labelled=True)))
        if limit and len(entries) > limit:
            dataset.warn(
                f"every pair is scored, so {limit:,} of {len(entries):,} documents are used"
            )
        entries = sorted(entries, key=lambda entry: hash64(entry.id))[:limit]
        names, labels = np.unique([entry.label or "" for entry in entries], return_inverse=True)
        if len(names) < 2:
            raise SearcherError(
                f"the documents have {'one label' if len(names) else 'no labels'}, and an "
                "evaluation needs two",
                "Sort the files into sub-folders, or label the records",
            )
        return cls([entry.id for entry in entries], names.tolist(), labels)

    def scores(self, engine: Engine, measure: str | None) -> Matrix:
        """Return the matrix of all pairs' scores. It is symmetric, so only half is computed."""
        sides = [slice(first, first + TILE) for first in range(0, len(self.ids), TILE)]
        tiles = list(combinations_with_replacement(sides, 2))
        found = engine.each(partial(_score_tiles, self.ids), tiles, measure, per_job=1)
        scores = np.empty((len(self.ids), len(self.ids)), np.float32)
        step = f"Scoring pairs: {measure or engine.default_name()}"
        for tile, (rows, columns) in zip(
            tracked(found, engine.progress, step, len(tiles)), tiles, strict=True
        ):
            scores[rows, columns], scores[columns, rows] = tile, tile.T
        return scores


def with_baseline(engine: Engine, measures: list[str] | None) -> list[str | None]:
    """Return the measures to test, with word cosine first as the baseline for the others."""
    names: list[str | None] = (
        [*dict.fromkeys([BASELINE, *measures])] if measures else [BASELINE, None]
    )
    for name in names:  # load each now, so that a mistyped name fails before any long run
        with engine.ranker(name):
            pass
    return names


def _score_tiles(
    ids: list[str], ranker: Ranker, tiles: Sequence[tuple[slice, slice]]
) -> list[Matrix]:
    def batch(side: slice) -> Batch:
        return ranker.snapshot.batch(ranker.doc_ids_of(ids[side]))

    return [ranker.measure.score(*map(batch, tile)).astype(np.float32) for tile in tiles]
