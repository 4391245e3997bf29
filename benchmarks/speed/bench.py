"""What a section works with: collections of several sizes, and a stopwatch for processes."""

import json
import random
import re
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import psutil

from benchmarks.fitting.development import REPORTED, Record, read_records
from benchmarks.pages import write_table
from searcher import Index

SIZES = (7_500, 20_000, 74_795, 1_000_000)
USUAL_SIZE = 20_000
QUERIES, WARMING_QUERIES = 200, 20
SEARCHER = (sys.executable, "-m", "searcher")
SAMPLING_SECONDS = 0.1


@dataclass(frozen=True)
class Bench:
    data: Path
    work: Path
    docs: Path
    sizes: Sequence[int]
    dumps: Sequence[Path]
    opensearch: Path | None
    release: Path | None = None

    @cached_property
    def records(self) -> list[Record]:
        """The three whole collections, shuffled."""
        every = [
            {"id": f"{name}/{r['id']}", "text": r["text"], "label": r.get("label")}
            for name in REPORTED
            for r in read_records(self.data / name / "docs.jsonl.gz")
        ]
        return random.Random(0).sample(every, len(every))

    @cached_property
    def queries(self) -> list[Record]:
        """Whole documents, which only the largest collections hold."""
        return [r for r in self.records if r["label"] and len(r["text"]) > 100][-QUERIES:]

    def collection(self, size: int) -> Path:
        path = self.work / f"{size}.jsonl"
        if not path.exists():
            records = self.records[:size] if size <= len(self.records) else self._recombined(size)
            with path.open("w") as file:
                file.writelines(json.dumps(record) + "\n" for record in records)
        return path

    def index(self, size: int = USUAL_SIZE) -> Path:
        with Index(location := self.work / f"searcher-{size}") as index:
            index.update(self.collection(size))
        return location

    def table(self, name: str, header: Sequence[str], rows: Sequence[Sequence]) -> None:
        write_table(self.docs / "performance.md", name, header, rows)

    def _recombined(self, size: int) -> Iterator[Record]:
        """Made-up documents, each of paragraphs drawn from the real ones with one label."""
        chance, paragraphs, models = random.Random(0), defaultdict(list), []
        for record in self.records:
            own = re.split(r"\n\s*\n|\n {4}", record["text"])
            paragraphs[record["label"]] += own
            models.append((record["label"], len(own)))
        for number in range(size):
            label, count = models[number % len(models)]
            text = "\n\n".join(chance.choices(paragraphs[label], k=count))
            yield {"id": f"made/{number}", "text": text, "label": label}


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: int
    """The peak, over the process and its workers; a page that they share counts once."""


def cost_of(*command: object, environment: dict[str, str] | None = None) -> Cost:
    started, peak, words = time.perf_counter(), 0, list(map(str, command))
    with psutil.Popen(words, stdout=subprocess.DEVNULL, env=environment) as process:
        while True:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
            with suppress(psutil.TimeoutExpired):
                if process.wait(SAMPLING_SECONDS * (1 + peak / 2e8)):
                    raise RuntimeError(f"{command} failed")
                return Cost(time.perf_counter() - started, peak // 10**6)


def size_on_disk(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*"))


def seconds_of(work, *arguments, **options) -> float:
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started
