"""A checkout of searcher, run in processes of its own, with indexes of its own."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.speed.bench import SEARCHER, Cost, cost_of, seconds_of

ANSWERING = """
import json, sys, time
from searcher import Index
index = Index(sys.argv[1])
for line in sys.stdin:
    started = time.perf_counter()
    index.search(json.loads(line))
    print(time.perf_counter() - started, flush=True)
"""


@dataclass(frozen=True)
class Version:
    folder: Path
    environment: dict[str, str]
    """In which `searcher` and its data come from the checkout, compiled as an install is."""

    @classmethod
    def of(cls, checkout: Path, folder: Path, **settings: str) -> "Version":
        (packages := folder / "packages").mkdir(parents=True, exist_ok=True)
        for name in "searcher", "index", "rerank", "searcher_data":
            (packages / name).unlink(missing_ok=True)
            (packages / name).symlink_to(checkout.resolve() / name.replace("searcher_", ""))
        compiled = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "compiled")}
        paths = {"PYTHONPATH": str(packages), "PYTHONSAFEPATH": "1"}
        return cls(folder, os.environ | compiled | paths | settings)

    def index(self, source: Path) -> Path:
        return self.folder / source.name

    def command(self, source: Path, *arguments: object) -> list[str]:
        return [*SEARCHER, *map(str, arguments), "--index", str(self.index(source))]

    def build(self, source: Path) -> Cost:
        shutil.rmtree(self.index(source), ignore_errors=True)
        return self.from_scratch(source, "index", source)

    def from_scratch(self, source: Path, *arguments: object) -> Cost:
        """Of a command, with nothing left in the index's cache by an earlier one."""
        shutil.rmtree(self.index(source) / "cache", ignore_errors=True)
        return cost_of(*self.command(source, *arguments), environment=self.environment)

    def seconds(self, source: Path, *arguments: object) -> float:
        """For a short command, which watching its memory would slow."""
        command = self.command(source, *arguments)
        return seconds_of(
            subprocess.run, command, env=self.environment, capture_output=True, check=True
        )

    @contextmanager
    def searching(self, source: Path) -> Iterator[Callable[[str], float]]:
        """The seconds that a search for a text takes, in a process that stays open."""
        command = [sys.executable, "-c", ANSWERING, self.index(source)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, env=self.environment, **pipes) as process:

            def search(text: str) -> float:
                print(json.dumps(text), file=process.stdin, flush=True)
                return float(process.stdout.readline())

            yield search
