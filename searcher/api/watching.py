"""The method of `Index` that follows its sources as they change."""

import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from index.base.errors import BusyError, SearcherError
from index.base.progress import Cancelled, cancelled_when
from index.readers import path_of
from index.sync.writer import is_upload
from searcher.api.sources import Sources

if TYPE_CHECKING:
    from index.sync.refresh import Outcome

RESCAN_SECONDS = 60  # network shares and the targets of links send no notice of their changes
RESCAN_FACTOR = 20  # a large collection rests this many times as long as an idle scan takes
BUSY_SECONDS = 1


class Watching(Sources):
    """The method of `Index` that follows its sources as they change."""

    def watch(
        self,
        *,
        stop: threading.Event | None = None,
        on_error: Callable[[SearcherError], object] | None = None,
    ) -> "Iterator[list[Outcome]]":
        """Run `update` now, and again whenever a source changes, for as long as you iterate.

        A change is read once the files have been still for half a second. The sources are also
        scanned about once a minute, since a network share reports no changes.

        Args:
            stop: An event that ends the iteration when another thread sets it.
            on_error: A function that is told when an update fails, as it does while a source is
                missing. Watching then goes on. By default, the error is raised.

        Returns:
            A list for each update: the files that were added, updated or removed, and those that
            are newly skipped. Only the first list may be empty.

        Raises:
            SearcherError: The index is missing, or follows no file or folder.
        """
        if not self._list_paths():
            raise SearcherError(
                "the index has no file or folder to watch", "Add one with: searcher index FOLDER"
            )
        return self._follow(stop or threading.Event(), on_error)

    def _follow(
        self, stop: threading.Event, on_error: Callable[[SearcherError], object] | None
    ) -> "Iterator[list[Outcome]]":
        from index.sync.changes import ChangeMonitor

        paths, own_folder = self._list_paths(), Path(self._engine.collection.location).resolve()
        skipped: set[str] | None = None
        failure = None
        while not stop.is_set():
            # The watch starts before the update, so a change during the update is not missed.
            with ChangeMonitor(paths, own_folder, stop) as monitor:
                started, pause = time.monotonic(), float(RESCAN_SECONDS)
                try:
                    with cancelled_when(stop.is_set):
                        outcomes = self.update()
                    watched, paths = paths, self._list_paths()
                except Cancelled:
                    return
                except BusyError:
                    pause = BUSY_SECONDS
                except SearcherError as error:
                    if on_error is None:
                        raise
                    if str(error) != failure:
                        on_error(error)
                    failure = str(error)
                else:
                    news = [each for each in outcomes if _is_news(each, skipped)]
                    if paths != watched:  # Another process has added or moved a source.
                        pause = 0
                    elif not news:
                        pause = max(pause, RESCAN_FACTOR * (time.monotonic() - started))
                    if news or skipped is None:
                        yield news
                    skipped = {each.source for each in outcomes if each.status == "skipped"}
                    failure = None
                monitor.wait(pause)

    def _list_paths(self) -> list[Path]:
        roots = self._engine.collection.facts()["sources"]
        return [path_of(root) for root in roots if not is_upload(root)]


def _is_news(outcome: "Outcome", skipped: set[str] | None) -> bool:
    """Return whether to report the outcome. `skipped` holds the previous update's skips."""
    if outcome.status == "skipped":
        return outcome.is_faulty and skipped is not None and outcome.source not in skipped
    return outcome.status != "unchanged"
