"""searcher beside Whoosh, bm25s, tantivy, WordLlama, MiniLM and a hybrid, at each size."""

import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.pages import write_plot
from benchmarks.speed.bench import (
    SEARCHER,
    USUAL_SIZE,
    WARMING_QUERIES,
    Bench,
    Cost,
    cost_of,
    seconds_of,
    size_on_disk,
)
from benchmarks.speed.engines import ENGINES, Hybrid, records_in
from index.analysis.fit import searched
from index.base.arrays import unit_rows
from index.base.files import bundled
from index.retrieval.fusion import TERM_OVERSAMPLING, VECTOR_OVERSAMPLING, Fusion
from index.retrieval.top_k import unpaired
from index.store.collection import Filter
from rerank.learned.measure import Learned
from searcher import Document, Index
from searcher.evaluation.reports import Panel, Plot, Series
from searcher.search.engine import Engine

QUERIES_PER_TURN = 20
COLD_RUNS = 9
RECALL_QUERIES = 10
COUNT = Learned.candidate_count


@dataclass(frozen=True)
class Result:
    rate: float
    megabytes: int
    disk: int
    median: float
    p95: float
    precision: float

    def cells(self) -> tuple:
        times = f"{self.median:.2f}", f"{self.p95:.1f}"
        return round(self.rate), self.megabytes, self.disk, *times, self.precision


def run(bench: Bench) -> None:
    results, stages = {}, {}
    for size in bench.sizes:
        results |= _measure(bench, size)
        stages[size] = _stages(bench, bench.work / f"searcher-{size}")
    header = [
        "Documents",
        "Engine",
        "Indexed a second",
        "Peak MB",
        "Disk MB",
        "Median ms",
        "p95 ms",
        "P@10",
    ]
    bench.table("peers", header, [(*key, *result.cells()) for key, result in results.items()])
    rows = [(size, *(f"{value:.2f}" for value in own.values())) for size, own in stages.items()]
    bench.table("stages", ["Documents", *stages[bench.sizes[0]]], rows)
    if USUAL_SIZE in bench.sizes:
        bench.table("ratios", [f"At {USUAL_SIZE:,} documents", "Ratio"], _ratios(bench, results))
    write_plot(bench.docs, Plot("speed", _panels(results), same_scale=False))


def _measure(bench: Bench, size: int) -> dict[tuple[int, str], Result]:
    labels = {record["id"]: record["label"] for record in records_in(bench.collection(size))}
    folders = {n: bench.work / f"{n}-{size}" for n, own in ENGINES.items() if size <= own.largest}
    costs = {name: _build(name, bench.collection(size), at) for name, at in folders.items()}
    _load_into_page_cache(*folders.values(), bundled())
    engines = {name: ENGINES[name](at, list(labels)) for name, at in folders.items()}
    disks, results = {name: size_on_disk(at) for name, at in folders.items()}, {}
    if engines.keys() >= set(Hybrid.parts):
        engines[Hybrid.name] = Hybrid(engines, list(labels))
        disks[Hybrid.name] = sum(disks[name] for name in Hybrid.parts)
        own = [costs[name] for name in Hybrid.parts]
        costs[Hybrid.name] = Cost(sum(c.seconds for c in own), max(c.megabytes for c in own))
    for name, answers in _ask_in_turns(bench, engines).items():
        disk = disks[name] // 10**6
        median, p95 = 1000 * np.percentile([seconds for seconds, _ in answers], [50, 95])
        right = [
            sum(labels[id] == query["label"] for id in [i for i in ids if i != query["id"]][:10])
            for query, (_, ids) in zip(bench.queries, answers, strict=True)
        ]
        rate, peak = size / costs[name].seconds, costs[name].megabytes
        results[size, name] = Result(rate, peak, disk, median, p95, float(np.mean(right)) / 10)
        print(size, name, results[size, name], flush=True)
    return results


def _build(name: str, records: Path, folder: Path) -> Cost:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return cost_of(sys.executable, "-m", "benchmarks.speed.engines", name, records, folder)


def _load_into_page_cache(*folders: Path) -> None:
    """Read every file, since the system may have dropped it while other engines were built."""
    for path in (path for folder in folders for path in folder.rglob("*") if path.is_file()):
        with path.open("rb") as file:
            while file.read(2**24):
                pass


def _ask_in_turns(bench: Bench, engines: dict) -> dict[str, list[tuple[float, list[str]]]]:
    """Seconds and ids for each query. A machine's speed drifts, so no engine has its own minute."""
    answers = {name: [] for name in engines}
    for engine in engines.values():
        for record in bench.records[:WARMING_QUERIES]:
            engine.search(record["text"])
    for first in range(0, len(bench.queries), QUERIES_PER_TURN):
        for name, engine in engines.items():
            for query in bench.queries[first : first + QUERIES_PER_TURN]:
                started = time.perf_counter()
                ids = engine.search(query["text"])
                answers[name].append((time.perf_counter() - started, ids))
    return answers


def _stages(bench: Bench, location: Path) -> dict[str, float]:
    rows = []
    with Engine(str(location)).ranker() as ranker:
        snapshot, fusion = ranker.snapshot, ranker.snapshot._published.fusion
        queries = [snapshot.analyse([query["text"]]) for query in bench.queries]
        for query in queries:
            (found,) = snapshot.candidates(query, COUNT, Filter())
            limits = np.full(len(query.views), TERM_OVERSAMPLING * COUNT)
            rows.append(
                {
                    "Analyse ms": seconds_of(snapshot.analyse, query.texts),
                    "Words and concepts": seconds_of(
                        list, fusion.terms.search(query.views, limits, None)
                    ),
                    "All candidates": seconds_of(fusion.candidates, query, COUNT, None),
                    "Load": seconds_of(snapshot.batch, found.doc_ids),
                    "Rerank": seconds_of(
                        ranker.measure.score, query, snapshot.batch(found.doc_ids)
                    ),
                }
            )
        recall = _vector_recall(fusion, queries[:RECALL_QUERIES])
    medians = {stage: 1000 * np.median([row[stage] for row in rows]) for stage in rows[0]}
    with Index(location) as index:
        new = [Document("added", query["text"]) for query in bench.queries[:5]]
        adding = np.median([seconds_of(index.add, [document]) for document in new])
        index.remove("added")
    return medians | {"Vector recall at 10": recall, "Adding one, s": adding}


def _vector_recall(fusion: Fusion, queries) -> float:
    """The share of an exact scan's ten nearest that the scan of binary codes passes on."""
    exact = []
    for part in fusion.segments.parts:
        sums = sum(
            unit_rows(rows) @ np.array([query.views.vectors[space][0] for query in queries]).T
            for space, rows in searched(part.vectors).items()
        )
        exact.append(np.maximum.reduceat(sums, part.segment.offsets[:-1]))
    best = np.argsort(-np.vstack(exact), axis=0)[:10].T
    limits = np.array([VECTOR_OVERSAMPLING * COUNT])
    found = [unpaired(fusion.vectors.search(query.whole, limits, None))[1] for query in queries]
    return float(np.mean([np.isin(*pair).mean() for pair in zip(best, found, strict=True)]))


def _ratios(bench: Bench, results: dict) -> list[tuple[str, str]]:
    ours, whoosh, bm25s, wordllama, minilm = (
        results[USUAL_SIZE, n] for n in ("searcher", "Whoosh", "bm25s", "WordLlama", "MiniLM")
    )
    (query := bench.work / "query.txt").write_text(bench.queries[0]["text"])
    search = [*SEARCHER, "search", query, "--index", bench.work / f"searcher-{USUAL_SIZE}"]
    cold, numpy = np.median(
        [
            [
                seconds_of(subprocess.check_output, each)
                for each in (search, [sys.executable, "-c", "import numpy"])
            ]
            for _ in range(COLD_RUNS)
        ],
        axis=0,
    )
    peak = int(
        subprocess.run(
            ["time", "-f", "%M", *search], capture_output=True, check=True
        ).stderr.split()[-1]
    )
    ratios = {
        "Whoosh's query time over ours": whoosh.median / ours.median,
        "MiniLM's query time over ours": minilm.median / ours.median,
        "The hybrid's query time over ours": results[USUAL_SIZE, Hybrid.name].median / ours.median,
        "Our query time over bm25s's": ours.median / bm25s.median,
        "Our query time over WordLlama's": ours.median / wordllama.median,
        "Our indexing rate over bm25s's": ours.rate / bm25s.rate,
        "Our indexing rate over MiniLM's": ours.rate / minilm.rate,
        f"A cold search ({cold:.2f} s, {peak // 1000} MB) over `import numpy`": cold / numpy,
    }
    return [(name, f"{ratio:.2f}") for name, ratio in ratios.items()]


def _panels(results: dict) -> list[Panel]:
    def lines(figure: str) -> list[Series]:
        by_engine = {
            e: {s: getattr(r, figure) for (s, n), r in results.items() if n == e}
            for _, e in results
        }
        return [Series(name, [*own], [*own.values()]) for name, own in by_engine.items()]

    return [
        Panel(
            "Query, text in to top 10 out",
            "Documents",
            "Median ms",
            lines("median"),
            logarithmic=True,
        ),
        Panel("Indexing", "Documents", "Documents a second", lines("rate"), logarithmic=True),
    ]
