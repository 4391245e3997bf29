"""Searches that are answered together get what each would get alone."""

import asyncio

import pytest

from searcher import Index, SearcherError
from searcher.web.requests import Search
from searcher.web.search_blocks import SearchBlocks

TEXTS = ["chest pain", "planets and stars", "banks and loans", "a football match"]


class OneWorker:
    size = 1

    def __init__(self, index):
        self.index, self.jobs = index, []

    async def run(self, work, **options):
        self.jobs.append(options.get("texts") or options["text"])
        await asyncio.sleep(0)
        return work(self.index, **options)


def answers(worker, asked, cancelled=None):
    async def scenario():
        blocks = SearchBlocks(worker)
        tasks = [asyncio.create_task(blocks.search(each)) for each in asked]
        if cancelled is not None:
            while len(worker.jobs) < 2:
                await asyncio.sleep(0)
            tasks[cancelled].cancel()
        return await asyncio.gather(*tasks, return_exceptions=True)

    return asyncio.run(scenario())


@pytest.fixture
def worker(filled):
    with Index(filled) as index:
        yield OneWorker(index)


def test_those_that_wait_with_equal_options_share_a_block(worker):
    asked = [Search(text=text, top=top) for text, top in zip(TEXTS, [3, 3, 2, 3], strict=True)]
    asked.append(Search(text="comets", explain=True))
    assert answers(worker, asked) == [worker.index.search(**vars(each)) for each in asked]
    assert worker.jobs == [TEXTS[0], "comets", TEXTS[1::2], TEXTS[2]]


@pytest.mark.parametrize("faulty", ["of the", '"?!"'])
def test_a_faulty_text_fails_alone(worker, faulty):
    *found, error = answers(worker, [Search(text=text) for text in [*TEXTS, faulty]])
    assert found == [worker.index.search(text) for text in TEXTS]
    assert isinstance(error, SearcherError)


@pytest.mark.parametrize("gone", [1, 2], ids=["the block's first", "another"])
def test_a_client_that_goes_away_costs_the_others_nothing(worker, gone):
    found = answers(worker, [Search(text=text) for text in TEXTS], cancelled=gone)
    assert isinstance(found.pop(gone), asyncio.CancelledError)
    assert found == [worker.index.search(text) for text in TEXTS if text != TEXTS[gone]]
