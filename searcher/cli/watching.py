"""`--watch`, which keeps the index up to date while a command runs."""

import sys
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Annotated

from typer import Option

from searcher import Index, Outcome, SearcherError
from searcher.cli.output import say, shown_path, write_json
from searcher.cli.skips import say_notes_and_skips

MAX_NAMED_FILES = 5  # a larger change is only counted

Watch = Annotated[
    bool, Option("--watch", help="Keep the index up to date as its files and folders change.")
]


def watch_until_interrupted(location: str | None, as_json: bool) -> None:
    with Index(location) as index, suppress(KeyboardInterrupt):
        updates = index.watch(on_error=_say_failure)
        sys.stdout.flush()
        say("watching for changes (Ctrl+C stops it)")
        for outcomes in updates:
            if as_json:
                write_json(outcomes)
                sys.stdout.flush()
            _say_changes(outcomes)


@contextmanager
def watching_in_background(location: str | None) -> Iterator[None]:
    """Keep the index up to date from another thread, for the length of the block."""
    stop = threading.Event()
    with Index(location) as index:
        updates = index.watch(stop=stop, on_error=_say_failure)

        def follow() -> None:
            try:
                for outcomes in updates:
                    _say_changes(outcomes)
            except SearcherError as error:
                say(f"stopped watching: {error}")

        thread = threading.Thread(target=follow, name="watch")
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()


def _say_changes(outcomes: Sequence[Outcome]) -> None:
    say_notes_and_skips(outcomes)
    changed = [each for each in outcomes if each.status != "skipped"]
    if len(changed) > MAX_NAMED_FILES:
        counts = Counter(each.status for each in changed)
        say(f"{len(changed):,} files: {', '.join(f'{n:,} {what}' for what, n in counts.items())}")
    else:
        for each in changed:
            say(f"{each.status} {shown_path(each.source)}")


def _say_failure(error: SearcherError) -> None:
    say(f"not updated, but still watching: {error}")
