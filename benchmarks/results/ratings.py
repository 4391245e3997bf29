"""What a simulated user's ratings gain, on the rated query and on new ones."""

import json
import random
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.results.study import Study
from searcher import Index, Rating

COLLECTIONS = ("smallreuters", "news-de-10kgnad")
TOP = 10
THUMBED_QUERIES = 40
RATED_QUERIES, TESTED_QUERIES, USERS = (10, 100), 150, 1

Labels = Mapping[str, str | None]


def run(study: Study) -> None:
    thumbs, adapted = [], {count: [] for count in RATED_QUERIES}
    for name in COLLECTIONS:
        with _open_copy(study, name) as (index, model):
            labels = {document.id: document.label for document in index.documents()}
            for count, rows in adapted.items():
                users = [_adapt(index, labels, count, seed, model) for seed in range(USERS)]
                rows.append((name, count * TOP, *np.mean(users, axis=0)))
            thumbs.append((name, *_give_thumbs(index, labels)))
    mean = np.mean([row[1:] for row in thumbs], axis=0)
    study.table("thumbs", ["Set", "Without thumbs", "With thumbs"], [*thumbs, ("Mean", *mean)])
    table = []
    for count, rows in adapted.items():
        table += [*rows, ("Mean", count * TOP, *np.mean([row[2:] for row in rows], axis=0))]
    study.table("adapting", ["Set", "Ratings", "Shipped", "Weights alone", "Adapted"], table)


@contextmanager
def _open_copy(study: Study, name: str) -> Iterator[tuple[Index, Path]]:
    """Yield an index that may be changed, and a place for a model."""
    with study.index(name) as engine, tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(engine.collection.location, Path(scratch, "index"))
        with Index(copy) as index:
            yield index, Path(scratch, "model.json")


def _rate_hits(index: Index, labels: Labels, ids: Sequence[str]) -> list[Rating]:
    found = index.related_many(ids, TOP)
    return [Rating(id, h.id, float(h.label == labels[id])) for id, hits in found for h in hits]


def _give_thumbs(index: Index, labels: Labels) -> list[float]:
    """Return the precision of the next ten hits, before and after the first ten are rated."""
    precisions = []
    for id in random.Random(0).sample(sorted(labels), THUMBED_QUERIES):
        ratings, before = _rate_hits(index, labels, [id]), index.related(id, 2 * TOP)
        index.add_ratings(ratings)
        rated, after = {each.id_b for each in ratings}, index.related(id, 2 * TOP)
        unrated = ([hit for hit in hits if hit.id not in rated][:TOP] for hits in (before, after))
        precisions.append([fmean(hit.label == labels[id] for hit in hits) for hits in unrated])
        for _ in ratings:
            index.undo_rating()
    return np.mean(precisions, axis=0).tolist()


def _adapt(index: Index, labels: Labels, count: int, seed: int, model: Path) -> list[float]:
    """Return the precision on unrated documents: as shipped, with the new weights, and with all."""
    ids = random.Random(seed).sample(sorted(labels), len(labels))
    ratings = _rate_hits(index, labels, ids[:count])
    index.train(ratings, out=model, adapt=True)
    content, weights = json.loads(model.read_text("utf-8")), model.with_stem("weights")
    del content["rated_pairs"]
    weights.write_text(json.dumps(content), "utf-8")
    seen = {id for rating in ratings for id in (rating.id_a, rating.id_b)}
    tested = [id for id in ids if id not in seen][:TESTED_QUERIES]
    runs = (index.related_many(tested, TOP, measure=each) for each in ("learned", weights, model))
    return [fmean(h.label == labels[id] for id, hits in run for h in hits) for run in runs]
