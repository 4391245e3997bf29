import asyncio
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from searcher import Document, Index
from searcher.web.executors import Executor, WorkerPool
from tests.support import QUERY

pytestmark = pytest.mark.slow


def process_id(index):
    return os.getpid()


def die_unless_in(index, server):
    return "answered" if os.getpid() == server else os._exit(1)


def test_concurrent_requests_get_what_a_lone_one_gets(serve):
    client = serve()

    def ask(number):
        answer = [
            lambda: client.post("api/v1/search", json={"text": QUERY, "explain": True}),
            lambda: client.post("api/v1/search", json={"text": "honey bees", "top": 1}),
            lambda: client.post("api/v1/search", json={"text": "the"}),
            lambda: client.get("api/v1/related?id=angina"),
            lambda: client.get("api/v1/related?id=nothing"),
        ][number % 5]()
        return answer.status_code, answer.json()

    for _ in ("before a change", "after it"):
        alone = [*map(ask, range(5))]
        assert [status for status, _ in alone] == [200, 200, 400, 200, 404]
        with ThreadPoolExecutor(10) as threads:
            assert [*threads.map(ask, range(30))] == alone * 6
        Index().add([Document("hive", "A hive of honey bees.")])
    assert alone[1][1][0]["id"] == "hive"


def test_only_concurrent_requests_use_workers_and_their_death_loses_no_answer():
    Index().add([Document("hive", "A hive of honey bees.")])

    async def scenario(workers):
        assert await workers.run(process_id) == os.getpid()
        dying = [workers.run(die_unless_in, server=os.getpid()) for _ in range(3)]
        assert await asyncio.gather(*dying) == ["answered"] * 3
        first, second = await asyncio.gather(workers.run(process_id), workers.run(process_id))
        assert first == os.getpid() != second
        workers.close()

    with Index() as index:
        asyncio.run(scenario(WorkerPool(index, Executor())))
