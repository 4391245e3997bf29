"""Progress reports and cancellation for long jobs."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar


class Cancelled(BaseException):
    """Raised to stop a cancelled job. It is not an `Exception`, so no handler swallows it."""


_is_cancelled = ContextVar[Callable[[], bool] | None]("is_cancelled", default=None)


@contextmanager
def cancelled_when(condition: Callable[[], bool] | None) -> Iterator[None]:
    """Return a context in which this thread's work stops once a condition is true.

    Args:
        condition: A function that long jobs call now and then. None never cancels.
    """
    token = _is_cancelled.set(condition)
    try:
        stop_if_cancelled()
        yield
    finally:
        _is_cancelled.reset(token)


def stop_if_cancelled() -> None:
    if (condition := _is_cancelled.get()) and condition():
        raise Cancelled


Item = TypeVar("Item")

Progress = Callable[[str, int, int | None], None]
"""A callback that receives a step's name, the amount done, and the total if it is known."""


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
