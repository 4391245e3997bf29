"""Cutting work into pieces of bounded size."""

from collections.abc import Iterable, Iterator

TEXT_CHUNK = 2**20
"""Characters analysed together: enough to hide NumPy's overhead, in some tens of MB."""


def runs_within(costs: Iterable[int], budget: int) -> Iterator[slice]:
    """Consecutive runs that each cost at most the budget, or else hold a single item."""
    start = end = spent = 0
    for cost in costs:
        if spent + cost > budget and end > start:
            yield slice(start, end)
            start, spent = end, 0
        end += 1
        spent += cost
    if end > start:
        yield slice(start, end)


def text_chunks(texts: Iterable[str]) -> Iterator[list[str]]:
    """A stream of texts, about `TEXT_CHUNK` characters at a time."""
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
