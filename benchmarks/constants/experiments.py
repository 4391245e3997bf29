"""The experiments. Each gives some figures for the code that it runs with."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks import modern_sets
from benchmarks.fitting.development import REPORTED, capped, ranking_tasks, unreported
from benchmarks.fitting.examples import DISCOUNTS
from benchmarks.results.learned import simulate_user
from index.store.collection import Filter
from searcher import Document, Index
from searcher.evaluation.classification import compare_classifiers
from searcher.evaluation.clustering import compare_clusterings
from searcher.evaluation.datasets import Dataset, open_index
from searcher.evaluation.labelled import Labelled

QUERIES, LONG_QUERIES = 100, 25
MIXED_DOCUMENTS, LABELLED_DOCUMENTS = 2_500, 1_500  # from each of the three whole collections
RANKED = ("Reuters topics", "Oncology subjects", "Threads", "Medical titles", "seamonkey")
TOP = len(DISCOUNTS)
USERS = 3


def candidates(data: Path, work: Path) -> dict[str, str]:
    """The share of an exhaustive top 10 that the candidates hold, and how many they are."""
    if not (kept := work / "exhaustive.json").exists():
        records = [r for name in REPORTED for r in unreported(data, name)[:MIXED_DOCUMENTS]]
        asked = records[:: len(records) // QUERIES]
        mixed = _indexed(
            work / "mixed", (Document(str(n), r["text"]) for n, r in enumerate(records))
        )
        peps = modern_sets.load(data, "peps")
        long = [query.text for query in peps.queries[:LONG_QUERIES]]
        searches = {
            "Documents": _exhaustive(mixed, [record["text"] for record in asked]),
            "Titles": _exhaustive(mixed, [record["title"] for record in asked]),
            "Long documents": _exhaustive(_indexed(work / "peps", peps.documents), long),
        }
        kept.write_text(json.dumps(searches))
    figures = {}
    for name, (location, texts, tops) in json.loads(kept.read_text()).items():
        with open_index(location) as engine, engine.ranker() as ranker:
            snapshot, count = ranker.snapshot, ranker.measure.candidate_count
            candidates = snapshot.candidates(snapshot.analyse(texts), count, Filter())
        found = [each.doc_ids for each in candidates]
        share = fmean(np.isin(top, own).mean() for top, own in zip(tops, found, strict=True))
        figures[name] = f"{share:.3f} of {fmean(map(len, found)):.0f}"
    return figures


def ranking(data: Path, work: Path) -> dict[str, float]:
    """nDCG@10, with the shipped weights."""
    figures = {}
    for task in (task for task in ranking_tasks(data) if task.name in RANKED):
        documents = (Document(str(number), text) for number, text in enumerate(task.documents))
        with Index(_indexed(work / task.name, documents)) as index:
            ndcgs = []
            for hits, gains in zip(
                index.search_many(task.queries, TOP + 1), task.gains, strict=True
            ):
                found = gains[[int(hit.id) for hit in hits or ()]]
                found = found[~np.isnan(found)][:TOP]
                if ideal := -np.sort(-np.nan_to_num(gains))[:TOP] @ DISCOUNTS:
                    ndcgs.append(found @ DISCOUNTS[: len(found)] / ideal)
        figures[task.name] = fmean(ndcgs)
    return figures | {"Mean": fmean(figures.values())}


def classification(data: Path, work: Path) -> dict[str, float]:
    """Weighted F1."""
    figures = {}
    for name in REPORTED:
        with open_index(_labelled(data, work, name)) as engine:
            documents = Labelled.of(engine, Dataset(data / name))
            if not (kept := work / f"{name}.npy").exists():
                np.save(kept, documents.scores(engine, "learned"))
        figures[name] = compare_classifiers(documents, {"learned": np.load(kept)}, 2).rows[0]["f1"]
    return figures


def clustering(data: Path, work: Path) -> dict[str, float]:
    """NMI."""
    figures = {}
    for name in REPORTED:
        with open_index(_labelled(data, work, name)) as engine:
            documents = Labelled.of(engine, Dataset(data / name))
            (row,) = compare_clusterings(engine, documents, {"learned": None}, ["graph"]).rows
        figures[name] = row["nmi"]
    return figures


def adapting(data: Path, work: Path) -> dict[str, float]:
    """The gain in precision at 10 from a hundred ratings."""
    figures = {}
    for name in REPORTED:
        with Index(_labelled(data, work, name)) as index:
            labels = {document.id: document.label for document in index.documents()}
            users = [
                simulate_user(index, labels, seed, work / "user.json") for seed in range(USERS)
            ]
        figures[name] = fmean(after - before for before, after in users)
    return figures


def _indexed(location: Path, documents: Iterable[Document]) -> str:
    if not location.exists():
        with Index(location) as index:
            index.add(documents)
    return str(location)


def _labelled(data: Path, work: Path, name: str) -> str:
    def documents() -> Iterable[Document]:
        records = [r | {"labels": [r["label"]]} for r in unreported(data, name) if r.get("label")]
        for number, record in enumerate(capped(records)[:LABELLED_DOCUMENTS]):
            yield Document(str(number), record["text"], label=record["label"])

    return _indexed(work / name, documents())


def _exhaustive(location: str, texts: list[str]) -> tuple[str, list[str], list[list[int]]]:
    with open_index(location) as engine, engine.ranker() as ranker:
        doc_ids = ranker.snapshot.doc_ids()
        scores = ranker.measure.score(
            ranker.snapshot.analyse(texts), ranker.snapshot.batch(doc_ids)
        )
    return location, texts, doc_ids[np.argsort(-scores)[:, :TOP]].tolist()


if __name__ == "__main__":
    experiment, data, work = sys.argv[1:]
    Path(work).mkdir(parents=True, exist_ok=True)
    print(json.dumps(globals()[experiment](Path(data), Path(work))))
