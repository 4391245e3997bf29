"""Work stops when its client has gone."""

import asyncio
import os
import threading
import time
from itertools import count
from pathlib import Path
from unittest.mock import Mock

import httpx
import pytest

from index.analysis import analysis
from index.base.progress import Cancelled, cancelled_when, stop_if_cancelled
from index.store.embedded.cache import cached_arrays
from searcher import Index
from searcher.web.executors import ChangeExecutor, Executor, WorkerPool
from tests.support import news


def until_cancelled(index, mark):
    Path(f"{mark}.started").write_text(str(os.getpid()))
    try:
        for _ in range(3_000):
            stop_if_cancelled()
            time.sleep(0.01)
    except Cancelled:
        Path(f"{mark}.stopped").touch()
        raise


async def appearing(*paths):
    async with asyncio.timeout(25):
        while not all(Path(path).exists() for path in paths):
            await asyncio.sleep(0.02)


def test_a_search_stops_when_its_client_hangs_up(serve, monkeypatch):
    client = serve()
    monkeypatch.setattr(Index, "search", lambda index, **_: until_cancelled(index, "search"))
    with pytest.raises(httpx.ReadTimeout):
        client.post("api/v1/search", json={"text": "bees"}, timeout=1)
    asyncio.run(appearing("search.stopped"))


@pytest.mark.slow
def test_a_worker_stops_too(filled, tmp_path):
    async def scenario(workers):
        jobs = [asyncio.create_task(workers.run(until_cancelled, mark=tmp_path / n)) for n in "ab"]
        await appearing("a.started", "b.started")
        for job in jobs:
            job.cancel()
        await appearing("a.stopped", "b.stopped")
        assert Path("b.started").read_text() != str(os.getpid())
        workers.close()

    asyncio.run(scenario(WorkerPool(Index(filled), Executor())))


def test_a_long_query_stops_before_all_of_it_is_analysed(examples, monkeypatch):
    counted = Mock(wraps=analysis._count)
    monkeypatch.setattr(analysis, "_count", counted)
    monkeypatch.setattr(analysis, "GROUP_CHARACTERS", 10_000)
    with pytest.raises(Cancelled), cancelled_when(lambda: counted.called):
        examples.search(" ".join(news()))
    assert counted.call_count == 1


def test_waiting_for_what_another_caller_computes_stops_too(tmp_path):
    asked = count()

    def compute():
        with pytest.raises(Cancelled), cancelled_when(lambda: next(asked) > 1):
            cached_arrays(tmp_path, "0" * 16, "name", dict)
        return {}

    cached_arrays(tmp_path, "0" * 16, "name", compute)


def test_a_block_of_searches_stops_part_way(examples, monkeypatch):
    monkeypatch.setattr("searcher.search.ranking.CANDIDATES_AT_ONCE", 1)  # a run for each query
    asked, ids = count(), [each.id for each in examples.documents()]  # no kept graph answers these
    with pytest.raises(Cancelled), cancelled_when(lambda: next(asked) > 3):
        list(examples.related_many(ids))
    assert len(list(examples.related_many(ids))) == len(examples)


def test_a_change_is_made_even_if_its_client_has_gone():
    async def scenario(changes, go_on):
        def change(name):
            go_on.wait(20)
            stop_if_cancelled()
            Path(name).touch()

        jobs = [asyncio.create_task(changes.run(change, name)) for name in "ab"]
        await asyncio.sleep(0)
        for job in jobs:
            job.cancel()
        await asyncio.wait(jobs)
        go_on.set()
        await appearing("a", "b")

    asyncio.run(scenario(ChangeExecutor(), threading.Event()))
