"""Stopping work that nobody waits for any more. Long loops ask between their steps."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Cancelled(BaseException):
    """Like `KeyboardInterrupt` it is no `Exception`, so that nothing takes it for a failure."""


_is_cancelled = ContextVar[Callable[[], bool] | None]("is_cancelled", default=None)


@contextmanager
def cancelled_when(condition: Callable[[], bool] | None) -> Iterator[None]:
    """For this thread's work within the block. With None, it runs to its end."""
    token = _is_cancelled.set(condition)
    try:
        stop_if_cancelled()
        yield
    finally:
        _is_cancelled.reset(token)


def stop_if_cancelled() -> None:
    if (condition := _is_cancelled.get()) and condition():
        raise Cancelled
