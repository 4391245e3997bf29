"""Ranking from five examples, and finding a tracker's reworded duplicates."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from statistics import fmean

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.modern_sets import EXCLUDED, FOLDERS, load
from benchmarks.results.study import Study
from searcher import Document, Index

SCREENINGS = ("nudging", "software")
TRACKERS, PAIR_DEPTHS = ("seamonkey", "eclipse"), (50, 200, 400)
DRAWS, EXAMPLES, DEPTH = 10, 5, 100


def run(study: Study) -> None:
    columns = [_precisions(study, name) for name in SCREENINGS]
    rows = [(system, *(column[system] for column in columns)) for system in columns[0]]
    study.table("examples", [f"Precision at {DEPTH}", *SCREENINGS], rows)
    header = ["Marked pairs", "Listed", *(f"Among the first {depth}" for depth in PAIR_DEPTHS)]
    study.table(
        "reworded", header, [row for name in TRACKERS for row in _marked_pairs(study, name)]
    )


def _marked_pairs(study: Study, name: str) -> Iterator[Sequence[object]]:
    queries = load(study.data, name).queries
    marked = {frozenset((q.own, other)) for q in queries for other in q.grades if other != q.own}
    with _index(study, name) as index:
        scores = {frozenset((id, h.id)): h.score for id, hits in index.related_many() for h in hits}
        lists = {
            "`duplicates`": [frozenset((p.id_a, p.id_b)) for p in index.duplicates()],
            "`related --all`, by score": sorted(scores, key=scores.__getitem__, reverse=True),
            "`duplicates --reworded`": [
                frozenset((p.id_a, p.id_b)) for p in index.duplicates(reworded=True)
            ],
        }
    for system, pairs in lists.items():
        found = (len(marked.intersection(pairs[:depth])) for depth in PAIR_DEPTHS)
        yield f"{name}, of {len(marked)}: {system}", len(pairs), *found


def _precisions(study: Study, name: str) -> dict[str, float]:
    documents = load(study.data, name).documents
    included = [document.id for document in documents if document.label != EXCLUDED]
    draws = [random.Random(seed).sample(included, EXAMPLES) for seed in range(DRAWS)]
    with _index(study, name) as index:
        rankings = {
            "tf-idf centroid": list(_by_tfidf_centroid(documents, draws)),
            "searcher, one as the query and four as `--like`": [
                [hit.id for hit in index.search(index.get(first).text, DEPTH + EXAMPLES, like=rest)]
                for first, *rest in draws
            ],
            "searcher, all five as `--like`": [
                [hit.id for hit in index.search(like=draw, top=DEPTH)] for draw in draws
            ],
        }

    def precision(ranking: Sequence[str], draw: Sequence[str]) -> float:
        return len(set([id for id in ranking if id not in draw][:DEPTH]) & set(included)) / DEPTH

    return {system: fmean(map(precision, own, draws)) for system, own in rankings.items()}


def _by_tfidf_centroid(
    documents: Sequence[Document], draws: Sequence[Sequence[str]]
) -> Iterator[list[str]]:
    ids = np.array([document.id for document in documents])
    vectorizer = TfidfVectorizer(sublinear_tf=True, stop_words="english")
    vectors = vectorizer.fit_transform(document.text for document in documents)
    for draw in draws:
        scores = vectors @ (vectors.T @ np.isin(ids, draw))
        yield ids[np.argsort(-scores, kind="stable")].tolist()


@contextmanager
def _index(study: Study, name: str) -> Iterator[Index]:
    with study.index(FOLDERS[name]) as engine, Index(engine.collection.location) as index:
        yield index
