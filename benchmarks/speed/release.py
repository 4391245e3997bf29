"""This checkout beside an earlier release, which `--release` names as a checkout of its own."""

import json
import os
import resource
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from benchmarks.speed.bench import SEARCHER, USUAL_SIZE, Bench

CHECKOUT = Path(__file__).parents[2]
COLD_RUNS = 15
INDEXING_RUNS = 2
SERVER = """
import json, sys, time
from searcher import Index
index = Index(sys.argv[1])
for line in sys.stdin:
    started = time.process_time()
    hits = index.search(json.loads(line))
    print(json.dumps([time.process_time() - started, [[h.id, h.score] for h in hits]]), flush=True)
"""


def run(bench: Bench) -> None:
    """In processor time, which other work on the machine disturbs least. The two take turns."""
    versions = {"release": _environment(bench.release, bench), "now": _environment(CHECKOUT, bench)}
    indexing = {name: [] for name in versions}
    for name, environment in [*versions.items()] * INDEXING_RUNS:
        shutil.rmtree(bench.work / name, ignore_errors=True)
        command = [*SEARCHER, "index", bench.collection(USUAL_SIZE), "--index", bench.work / name]
        indexing[name].append(_processor_seconds(command, environment))
    answers = _ask_in_turns(bench, versions)

    (query := bench.work / "query.txt").write_text(bench.queries[0]["text"])
    cold = {name: [] for name in [*versions, "numpy"]}
    for _ in range(COLD_RUNS):
        for name, environment in versions.items():
            command = [*SEARCHER, "search", query, "--index", bench.work / name]
            cold[name].append(_processor_seconds(command, environment))
        cold["numpy"].append(
            _processor_seconds([sys.executable, "-c", "import numpy"], environment)
        )

    figures = {
        "Indexing, s": [min(indexing[name]) for name in versions],
        "Warm query, ms": [1000 * np.median([s for s, _ in answers[name]]) for name in versions],
        "Cold search over `import numpy`": [
            np.median(cold[name]) / np.median(cold["numpy"]) for name in versions
        ],
    }
    rows = [(name, f"{a:.1f}", f"{b:.1f}", f"{b / a:.2f}") for name, (a, b) in figures.items()]
    same = np.mean([old == new for (_, old), (_, new) in zip(*answers.values(), strict=True)])
    print(f"queries with the same hits and scores: {same:.1%}")
    bench.table("release", [f"At {USUAL_SIZE:,} documents", "Release", "Now", "Ratio"], rows)


def _environment(checkout: Path, bench: Bench) -> dict[str, str]:
    """In which `searcher` and its data come from this checkout, compiled as an install is."""
    packages = bench.work / f"packages-{checkout.resolve().name}"
    packages.mkdir(exist_ok=True)
    for name in "searcher", "index", "rerank", "searcher_data":
        (packages / name).unlink(missing_ok=True)
        (packages / name).symlink_to(checkout.resolve() / name.replace("searcher_", ""))
    compiled = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(bench.work / "compiled")}
    return os.environ | compiled | {"PYTHONPATH": str(packages), "PYTHONSAFEPATH": "1"}


def _processor_seconds(command: list, environment: dict[str, str]) -> float:
    """Of the process and its workers."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, env=environment, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def _ask_in_turns(bench: Bench, versions: dict[str, dict[str, str]]) -> dict[str, list]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with ExitStack() as stack:
        servers = {
            name: stack.enter_context(
                subprocess.Popen(
                    [sys.executable, "-c", SERVER, bench.work / name], env=env, **pipes
                )
            )
            for name, env in versions.items()
        }
        answers = {name: [] for name in versions}
        for query in bench.queries * 2:
            for name, server in servers.items():
                print(json.dumps(query["text"]), file=server.stdin, flush=True)
                answers[name].append(json.loads(server.stdout.readline()))
    return {
        name: own[len(bench.queries) :] for name, own in answers.items()
    }  # the first round warms
