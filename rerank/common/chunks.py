"""Helpers that cut work into pieces of bounded size."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator

from index.base.arrays import Array, to_offsets
from index.base.progress import stop_if_cancelled

TEXT_CHUNK = 2**20
"""The characters analysed at once: enough to hide NumPy's overhead, in some tens of MB."""


def runs_within(costs: Array | list[int], budget: int) -> Iterator[slice]:
    """Yield consecutive runs that each cost at most the budget, or else hold a single item."""
    spent, start = to_offsets(costs).tolist(), 0
    while start < len(costs):
        end = max(bisect_right(spent, spent[start] + budget) - 1, start + 1)
        stop_if_cancelled()
        yield slice(start, end)
        start = end


def text_chunks(texts: Iterable[str]) -> Iterator[list[str]]:
    """Yield the texts in lists of about `TEXT_CHUNK` characters."""
    chunk: list[str] = []
    characters = 0
    for text in texts:
        chunk.append(text)
        characters += len(text)
        if characters >= TEXT_CHUNK:
            yield chunk
            chunk, characters = [], 0
    if chunk:
        yield chunk
