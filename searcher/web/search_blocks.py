"""Short searches that wait for a core are answered together, which takes half the time."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from searcher import Hit, Index, SearcherError
from searcher.web import requests
from searcher.web.worker_pool import WorkerPool

MAX_BLOCK = 16  # a larger one saves little more, and its first search waits for its last
MAX_CHARACTERS, MAX_TOP = 10_000, 100
QUICK_OPTIONS = {"text", "top", "min_score", "excerpts"}
"""With any other, or past those limits, a search may be slow and must not hold up a block."""


@dataclass(eq=False)
class _Waiting:
    text: str
    options: dict[str, Any]
    hits: asyncio.Future[list[Hit] | None] = field(default_factory=asyncio.Future)
    """None if it has to search by itself after all."""


class SearchBlocks:
    def __init__(self, workers: WorkerPool) -> None:
        self._workers, self._cores = workers, asyncio.Semaphore(workers.size)
        self._waiting: list[_Waiting] = []

    async def search(self, asked: requests.Search) -> list[Hit]:
        options = vars(asked).copy()
        text = options.pop("text")
        if _is_quick(asked):
            self._waiting.append(own := _Waiting(text, options))
            try:
                async with self._cores:
                    if own in self._waiting:  # no earlier search took it along
                        if len(block := self._take_block(options)) == 1:
                            return await self._workers.run(Index.search, text=text, **options)
                        await self._answer(block)
            finally:
                with suppress(ValueError):
                    self._waiting.remove(own)
            if (hits := await asyncio.shield(own.hits)) is not None:
                return hits
        return await self._workers.run(Index.search, text=text, **options)

    def _take_block(self, options: dict[str, Any]) -> list[_Waiting]:
        block = [each for each in self._waiting if each.options == options][:MAX_BLOCK]
        self._waiting = [each for each in self._waiting if each not in block]
        return block

    async def _answer(self, block: list[_Waiting]) -> None:
        """One's faulty text, or the first one's client going away, must not fail the others."""
        found: list[list[Hit] | None] = [None] * len(block)
        try:
            with suppress(SearcherError):
                texts = [each.text for each in block]
                found = await self._workers.run(_search_all, texts=texts, **block[0].options)
        finally:
            for each, hits in zip(block, found, strict=True):
                each.hits.set_result(hits)


def _is_quick(asked: requests.Search) -> bool:
    if asked.text is None or asked.top is None or asked.model_fields_set - QUICK_OPTIONS:
        return False
    return len(asked.text) <= MAX_CHARACTERS and asked.top <= MAX_TOP


def _search_all(index: Index, texts: list[str], **options: Any) -> list[list[Hit] | None]:
    return list(index.search_many(texts, **options))
