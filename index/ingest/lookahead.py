"""Reading a stream a little ahead, so that what its items need can be fetched together."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from index.text.documents import Document

Item = TypeVar("Item")

ITEMS_AHEAD = 500
CHARACTERS_AHEAD = 2_000_000


def announced(items: Iterable[Item], announce: Callable[[list[Item]], None]) -> Iterator[Item]:
    """The same items. Each run of them is announced before its first one comes."""
    run, characters = list[Item](), 0
    for item in items:
        run.append(item)
        characters += len(item.text) if isinstance(item, Document) else 0
        if len(run) == ITEMS_AHEAD or characters >= CHARACTERS_AHEAD:
            announce(run)
            yield from run
            run, characters = [], 0
    announce(run)
    yield from run
