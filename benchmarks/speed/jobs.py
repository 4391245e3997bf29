"""Single jobs, each a whole process unless it says otherwise."""

import shutil

import numpy as np

from benchmarks.speed.bench import SEARCHER, Bench, cost_of, seconds_of
from index.base.files import bundled
from index.knowledge.wikipedia.wikipedia import Wikipedia
from searcher import Index
from searcher.search.engine import Engine

HUANG_QUERIES = 200


def run(bench: Bench) -> None:
    work, rows = bench.work, []
    Index(work / "smallreuters").update(bench.data / "smallreuters" / "docs.jsonl.gz")
    (work / "large.txt").write_text("\n\n".join(r["text"] for r in bench.records)[: 20 * 10**6])
    shutil.rmtree(work / "large", ignore_errors=True)
    cost = cost_of(*SEARCHER, "index", work / "large.txt", "--index", work / "large")
    rows.append(("`index`, a 20 MB text file", f"{cost.seconds:.1f} s", cost.megabytes))
    opening = seconds_of(Wikipedia.open, bundled("wikipedia"))
    rows.append(("Opening the knowledge base, in process", f"{1000 * opening:.1f} ms", None))
    with Engine(str(work / "smallreuters")).ranker("huang") as ranker:
        every = ranker.snapshot.batch(ranker.snapshot.doc_ids())
        seconds = seconds_of(ranker.measure.score, every.take(np.arange(HUANG_QUERIES)), every)
    rate = f"{HUANG_QUERIES * len(every) / seconds:,.0f} pairs a second"
    rows.append((f"`huang`, {HUANG_QUERIES} against all of SmallReuters, in process", rate, None))
    bench.table("jobs", ["Job", "Time", "Peak MB"], rows)
