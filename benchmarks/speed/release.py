"""This checkout beside an earlier release, which `--release` names as a checkout of its own."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from benchmarks.speed.bench import USUAL_SIZE, Bench, size_on_disk
from benchmarks.speed.engines import records_in
from benchmarks.speed.serving import CLIENTS, SECONDS, load, serving
from benchmarks.speed.versions import Version

CHECKOUT = Path(__file__).parents[2]
RELATED_SIZES = (2_000, 6_000, USUAL_SIZE)
LABELLED = 6_000
LONG_DOCUMENTS, LONG_QUERIES, LONG_CHARACTERS = 400, 20, 40_000
RUNS = 3  # of the short jobs, whose median counts

Row = tuple[str, Sequence[float]]
"""What was measured, and each version's figure."""


def run(bench: Bench) -> None:
    versions = [
        Version.of(bench.release, bench.work / "release"),
        Version.of(CHECKOUT, bench.work / "now"),
    ]
    rows = []
    for job in _indexing, _related, _added_one, _long, _grouping, _serving:
        for name, (old, new) in job(bench, versions):
            rows.append((name, *(f"{figure:,.4g}" for figure in (old, new)), f"{old / new:.2f}"))
            print(*rows[-1], flush=True)
    bench.table("release", ["", "Release", "Now", "Release over now"], rows)


def _indexing(bench: Bench, versions: list[Version]) -> Iterator[Row]:
    source, texts = bench.collection(USUAL_SIZE), [query["text"] for query in bench.queries]
    seconds = np.median([[v.build(source).seconds for v in versions] for _ in range(RUNS)], axis=0)
    yield f"`index`, {USUAL_SIZE:,} documents, s", seconds
    text = sum(len(record["text"].encode()) for record in records_in(source))
    yield (
        "Its size on disk, over the text's",
        [size_on_disk(v.index(source)) / text for v in versions],
    )
    yield "Its warm query, ms", _median_ms(versions, source, texts)
    first = [v.from_scratch(source, "classify", "--text", texts[0]).seconds for v in versions]
    yield "Its first `classify`, s", first


def _related(bench: Bench, versions: list[Version]) -> Iterator[Row]:
    for size in RELATED_SIZES:
        source, command = bench.collection(size), ("related", "--all", "--json")
        if size != USUAL_SIZE:
            for version in versions:
                version.build(source)
        first = [version.from_scratch(source, *command).seconds for version in versions]
        yield f"`related --all`, {size:,}, s", first
        if size == LABELLED:
            again = [_after_adding(bench, v, source, 0, *command) for v in versions]
            yield "Again, after adding one document, s", again


def _added_one(bench: Bench, versions: list[Version]) -> Iterator[Row]:
    labelled = [record for record in bench.records if record["label"]][:LABELLED]
    source, text = _written(bench.work / "labelled.jsonl", labelled), bench.queries[-1]["text"]
    for version in versions:
        version.build(source)
        version.seconds(source, "classify", "--text", text)
    runs = [
        [
            [_after_adding(bench, v, source, run, "classify", "--text", text) for v in versions],
            [v.seconds(source, "search", "--text", text) for v in versions],
        ]
        for run in range(RUNS)
    ]
    classifying, searching = np.median(runs, axis=0)
    yield f"`classify` after adding one to {LABELLED:,} labelled, s", classifying
    yield "A cold `search` there, s", searching


def _long(bench: Bench, versions: list[Version]) -> Iterator[Row]:
    """Each long text is made of real ones that share a label."""
    by_label = defaultdict(list)
    for record in bench.records:
        by_label[record["label"]].append(record["text"])
    texts = [
        whole[end - LONG_CHARACTERS : end]
        for whole in map("\n\n".join, by_label.values())
        for end in range(LONG_CHARACTERS, len(whole), LONG_CHARACTERS)
    ]
    np.random.default_rng(0).shuffle(texts)
    records = [{"id": str(at), "text": text} for at, text in enumerate(texts[:LONG_DOCUMENTS])]
    source = _written(bench.work / "long.jsonl", records)
    for version in versions:
        version.build(source)
    name = f"A query of {LONG_CHARACTERS:,} characters, {LONG_DOCUMENTS} documents as long, ms"
    yield name, _median_ms(versions, source, texts[-LONG_QUERIES:])


def _grouping(bench: Bench, versions: list[Version]) -> Iterator[Row]:
    source = bench.data / "20newsgroups" / "docs.jsonl.gz"
    for version in versions:
        version.build(source)
    for command in "cluster", "duplicates":
        costs = [version.from_scratch(source, command) for version in versions]
        yield f"`{command}`, all of 20newsgroups, s", [cost.seconds for cost in costs]
        yield "Its peak, MB", [cost.megabytes for cost in costs]


def _serving(bench: Bench, versions: list[Version]) -> Iterator[Row]:
    source, times = bench.collection(USUAL_SIZE), []
    for version in versions:
        with serving(bench, version.index(source), version.environment) as port:
            times.append(1000 * SECONDS / len(load(bench, port, SECONDS)[0]))
    yield f"The server with {CLIENTS} clients, ms a search", times


def _after_adding(bench: Bench, version: Version, source: Path, run: int, *command: str) -> float:
    added = _written(bench.work / f"added-{run}.jsonl", [bench.queries[run]])
    version.seconds(source, "index", added)
    return version.seconds(source, *command)


def _median_ms(versions: list[Version], source: Path, texts: list[str]) -> Sequence[float]:
    """The versions take turns, after a round that warms them."""
    with ExitStack() as stack:
        searches = [stack.enter_context(version.searching(source)) for version in versions]
        seconds = [[search(text) for search in searches] for text in texts * 2]
    return 1000 * np.median(seconds[len(texts) :], axis=0)


def _written(path: Path, records: list[dict]) -> Path:
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path
