"""Reads a stream a little ahead, so that a remote backend can look its items up in one trip."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from index.text.documents import Document

Item = TypeVar("Item")

BATCH_ITEMS = 500
BATCH_CHARACTERS = 2_000_000


def with_prefetch(items: Iterable[Item], prefetch: Callable[[list[Item]], None]) -> Iterator[Item]:
    """Yield the items, calling `prefetch` with each batch before its first item."""
    batch, characters = list[Item](), 0
    for item in items:
        batch.append(item)
        characters += len(item.text) if isinstance(item, Document) else 0
        if len(batch) == BATCH_ITEMS or characters >= BATCH_CHARACTERS:
            prefetch(batch)
            yield from batch
            batch, characters = [], 0
    prefetch(batch)
    yield from batch
