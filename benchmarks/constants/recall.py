"""Measures how much of an exhaustive search the candidates hold, in the code that runs it."""

import json
import sys
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks import modern_sets
from benchmarks.fitting.development import REPORTED, unreported
from index.store.collection import Filter
from searcher import Document, Index
from searcher.evaluation.datasets import open_index

QUERIES, LONG_QUERIES = 100, 25
MIXED_DOCUMENTS = 2_500  # from each of the three whole collections
TOP = 10


def measure_recall(data: Path, work: Path) -> dict[str, str]:
    """Return the share of an exhaustive top 10 that the candidates hold, and how many they are."""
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


def _indexed(location: Path, documents: Iterable[Document]) -> str:
    if not location.exists():
        with Index(location) as index:
            index.add(documents)
    return str(location)


def _exhaustive(location: str, texts: list[str]) -> tuple[str, list[str], list[list[int]]]:
    with open_index(location) as engine, engine.ranker() as ranker:
        doc_ids = ranker.snapshot.doc_ids()
        scores = ranker.measure.score(
            ranker.snapshot.analyse(texts), ranker.snapshot.batch(doc_ids)
        )
    return location, texts, doc_ids[np.argsort(-scores)[:, :TOP]].tolist()


if __name__ == "__main__":
    data, work = sys.argv[1:]
    Path(work).mkdir(parents=True, exist_ok=True)
    print(json.dumps(measure_recall(Path(data), Path(work))))
