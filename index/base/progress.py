"""How long jobs say where they are."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from index.base.cancellation import stop_if_cancelled

Item = TypeVar("Item")

Progress = Callable[[str, int, int | None], None]
"""Called with the step's name, how much of it is done, and its size if that is known."""


def silently(step: str, done: int, total: int | None) -> None:
    pass


def tracked(
    items: Iterable[Item], progress: Progress, step: str, total: int | None = None
) -> Iterator[Item]:
    progress(step, 0, total)
    for done, item in enumerate(items, 1):
        yield item
        stop_if_cancelled()
        progress(step, done, total)
