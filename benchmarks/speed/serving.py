"""Many clients on `searcher serve`, over loopback."""

import json
import re
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

import numpy as np

from benchmarks.speed.bench import SEARCHER, Bench

CLIENTS = 16
SECONDS = 10
WARMING_SECONDS = 5  # in which the server starts its workers

Answers = list[tuple[float, int]]
"""Each request's seconds and status."""


def run(bench: Bench) -> None:
    rows = []
    with serving(bench, bench.index()) as port:
        for name, is_adding in ("Searches only", False), ("While documents are added", True):
            searches, added = load(bench, port, SECONDS, is_adding)
            errors = sum(status != 200 for _, status in searches + added)
            median = round(1000 * np.median([wait for wait, _ in searches]))
            rows.append((name, len(searches) // SECONDS, median, len(added), errors))
    header = [f"{CLIENTS} clients", "Searches a second", "Median ms", "Documents added", "Errors"]
    bench.table("serving", header, rows)


@contextmanager
def serving(bench: Bench, index: Path, environment: dict[str, str] | None = None) -> Iterator[int]:
    """The port of a warm server."""
    command = [*SEARCHER, "serve", "--port", "0", "--index", index]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            port = int(re.search(r":(\d+)/", server.stderr.readline())[1])
            load(bench, port, WARMING_SECONDS)
            yield port
        finally:
            server.terminate()


def load(bench: Bench, port: int, seconds: int, is_adding: bool = False) -> tuple[Answers, Answers]:
    """The searches, and the additions."""
    texts, end = [query["text"] for query in bench.queries], time.perf_counter() + seconds

    def client(path: str, first: int) -> Answers:
        connection, answers = HTTPConnection("127.0.0.1", port), []
        while (started := time.perf_counter()) < end:
            number = first + len(answers)
            body = {"text": texts[number % len(texts)]}
            body = body if path == "search" else [body | {"id": f"added/{number}"}]
            headers = {"Content-Type": "application/json"}
            connection.request("POST", f"/api/v1/{path}", json.dumps(body), headers)
            (response := connection.getresponse()).read()
            answers.append((time.perf_counter() - started, response.status))
        return answers

    with ThreadPoolExecutor(CLIENTS + 1) as threads:
        adding = threads.submit(client, "documents", 0) if is_adding else None
        searching = threads.map(client, ["search"] * CLIENTS, range(0, 12 * CLIENTS, 12))
        return [each for own in searching for each in own], adding.result() if adding else []
