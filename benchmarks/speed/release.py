"""Whole commands in an earlier release, and in this checkout with and without its compiled core."""

import random
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from benchmarks.pages import CHECKOUT
from benchmarks.speed.bench import USUAL_SIZE, WARMING_QUERIES, Bench, size_on_disk
from benchmarks.speed.engines import records_in
from benchmarks.speed.versions import Version
from index.base.kernels import SWITCH

SHORT_RUNS = 7  # A command of a few seconds runs this often, and its median counts.


def run(bench: Bench) -> None:
    versions = [
        Version.of(bench.release, bench.work / "release"),
        Version.of(CHECKOUT, bench.work / "compiled"),
        Version.of(CHECKOUT, bench.work / "plain", **{SWITCH: "0"}),
    ]
    rows = []
    for name, figures in _measure(bench, versions):
        ratios = (f"{figures[0] / figure:.2f}" for figure in figures[1:])
        rows.append((name, *(f"{figure:.3g}" for figure in figures), *ratios))
        print(*rows[-1], flush=True)
    header = ["", "Release", "Compiled", "NumPy", "Release over compiled", "Release over NumPy"]
    bench.table("release", header, rows)


def _measure(bench: Bench, versions: list[Version]) -> Iterator[tuple[str, Sequence[float]]]:
    """Yield the name of each job, with each version's figure. The versions take turns."""
    source, query = bench.collection(USUAL_SIZE), bench.work / "query.txt"
    query.write_text(bench.queries[0]["text"])

    def seconds(*command: object, runs: int = SHORT_RUNS, is_first: bool = False) -> np.ndarray:
        def once(version: Version) -> float:
            if is_first:
                shutil.rmtree(version.index(source) / "cache", ignore_errors=True)
            return version.seconds(source, *command)

        return np.median([[*map(once, versions)] for _ in range(runs)], axis=0)

    (line := bench.work / "line.txt").write_text(
        "".join(random.Random(0).choices("abcdefgh", k=10**6))
    )
    for version in versions:  # This compiles their bytecode.
        version.build(line)
    yield "`index`, a 1 MB line without spaces, s", [v.build(line).seconds for v in versions]
    yield "`index`, s", [version.build(source).seconds for version in versions]
    text = sum(len(record["text"].encode()) for record in records_in(source))
    yield "Disk, over the text", [size_on_disk(v.index(source)) / text for v in versions]
    yield "A warm query, ms", _median_ms(bench, versions, source)
    yield "A cold `search`, s", seconds("search", query)
    yield (
        "The first `search --explain`, s",
        seconds("search", query, "--explain", runs=3, is_first=True),
    )
    yield "`cluster`, s", seconds("cluster", runs=1, is_first=True)
    yield "`cluster` again, s", seconds("cluster", runs=1)
    yield "`related --all --json`, s", seconds("related", "--all", "--json", runs=1, is_first=True)


def _median_ms(bench: Bench, versions: list[Version], source: Path) -> Sequence[float]:
    texts = [record["text"] for record in bench.records[:WARMING_QUERIES] + bench.queries]
    with ExitStack() as stack:
        searches = [stack.enter_context(version.searching(source)) for version in versions]
        times = [[search(text) for search in searches] for text in texts]
    return 1000 * np.median(times[WARMING_QUERIES:], axis=0)
