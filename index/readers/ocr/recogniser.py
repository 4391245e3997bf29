"""Spreads the recognition of pages over the cores, and caches it by their pixels.

Readers lie deep inside one another, as a PDF in a message in an archive does. So they find the
run's recogniser through a context variable, and outside a run each document gets its own.
"""

import hashlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from contextvars import Context, ContextVar
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from index.base.disk_cache import DiskCache
from index.base.parallel import cores
from index.base.progress import stop_if_cancelled
from index.readers import limits
from index.readers.ocr.recognition import Recognition
from index.readers.ocr.tesseract import Tesseract, explain_absence
from index.readers.skips import SkipKind, UnreadableError

if TYPE_CHECKING:
    from PIL.Image import Image

VERSION = 1
"""Raise it when the same pixels start to give another `Recognition`."""

NO_ENGINE, BROKEN = "none", "broken"
PATIENCE_SECONDS = 0.1  # between checks for cancellation and for idle cores

_current = ContextVar["Recogniser | None"]("recogniser", default=None)
_is_scouting = ContextVar("is_scouting", default=False)


def recognise(pictures: Iterable["Image"], may_be_photos: bool = False) -> list[Recognition]:
    """Return the text in each grey picture, as far as the limit on pages.

    Without an engine the list is empty, and `pictures` is not touched.
    """
    if recogniser := _current.get():
        return recogniser.recognise(pictures, may_be_photos)
    with closing(Recogniser(DiskCache(None))) as recogniser:
        return recogniser.recognise(pictures, may_be_photos)


@contextmanager
def provisionally_cached() -> Iterator[Callable[[], None]]:
    """Yield a function that has the run erase the pages which were recognised in the block.

    They are also erased if the block finds that they are a secret.
    """
    used = recogniser.used_keys if (recogniser := _current.get()) else []
    before = len(used)

    def disown() -> None:
        del used[before:]

    try:
        yield disown
    except UnreadableError as error:
        if error.kind is SkipKind.SECRET:
            disown()
        raise


class Recogniser:
    """The recognition of one run. One thread calls it, and each core runs Tesseract on a page.

    Most scans have fewer pages than a machine has cores. So while the caller waits for a page, it
    scouts: it reads on in the coming files, only to start their pages on the idle cores.

    Attributes:
        used_keys: The cache's entries that the current file uses.
        has_met_scans: Whether the current file had pages to recognise, even without an engine.
    """

    def __init__(self, cache: DiskCache, report: Callable[[int], None] = lambda _: None) -> None:
        """`report` receives the number of pages that have been recognised so far."""
        self.used_keys: list[str] = []
        self.has_met_scans = False
        self._cache, self._report = cache, report
        self._engine = Tesseract()
        self._pool: ThreadPoolExecutor | None = None
        self._started: dict[str, Future[Recognition]] = {}
        self._seen: set[str] = set()
        self._scout: Iterator[object] = iter(())
        self._scouts_context = Context()
        self._scouts_context.run(_current.set, self)
        self._scouts_context.run(_is_scouting.set, True)
        self._done = 0

    @cached_property
    def languages(self) -> str:
        """One word for the languages that can be read. Scans are read again when it changes."""
        try:
            names = [] if explain_absence() else self._engine.languages
        except (UnreadableError, OSError):  # Reading a scan reports it.
            return BROKEN
        return _digest("+".join(names).encode())[:8] if names else NO_ENGINE

    def may_improve_on(self, languages: str) -> bool:
        """Return whether scans that were read with these `languages` should be read again.

        They keep their text while there is no engine, as under a scheduler with a shorter PATH.
        """
        return bool(languages) and self.languages not in (languages, NO_ENGINE, BROKEN)

    def scout_with(self, scout: Iterator[object]) -> None:
        """Take an iterator of which each step reads one of the coming documents."""
        self._scout = scout

    @contextmanager
    def reading_file(self) -> Iterator[None]:
        """Return a context in which the readers use this recogniser, for one file."""
        self.used_keys, self.has_met_scans = [], False
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def recognise(self, pictures: Iterable["Image"], may_be_photos: bool) -> list[Recognition]:
        if _is_scouting.get():
            for picture in islice(pictures, cores()):
                if (key := self._key(picture, may_be_photos)) not in self._seen:
                    self._start(key, picture, may_be_photos)
            return []
        self.has_met_scans = True
        if self.languages == NO_ENGINE:
            return []
        found, waiting = [], deque[tuple[str, Future[Recognition]]]()
        for picture in islice(pictures, limits.MAX_OCR_PAGES):
            key = self._key(picture, may_be_photos)
            waiting.append((key, self._start(key, picture, may_be_photos)))
            if len(waiting) > 2 * cores():
                found.append(self._finish(*waiting.popleft(), may_scout=False))
        return found + [self._finish(*each, may_scout=True) for each in waiting]

    def close(self) -> None:
        if self._pool:
            self._engine.stop()
            self._pool.shutdown(cancel_futures=True)

    def _key(self, picture: "Image", may_be_photo: bool) -> str:
        engine = self._engine
        settings = VERSION, engine.version, engine.languages, picture.size, may_be_photo
        return _digest(repr(settings).encode() + picture.tobytes())

    def _start(self, key: str, picture: "Image", may_be_photo: bool) -> Future[Recognition]:
        self._seen.add(key)
        if key in self._started:
            return self._started[key]
        if stored := self._cache.get(key):
            known = Future[Recognition]()
            known.set_result(Recognition.from_bytes(stored))
            return known
        from index.readers.ocr.pages import recognise_page

        self._pool = self._pool or ThreadPoolExecutor(cores())
        self._started[key] = self._pool.submit(recognise_page, self._engine, picture, may_be_photo)
        return self._started[key]

    def _finish(self, key: str, page: Future[Recognition], may_scout: bool) -> Recognition:
        stop_if_cancelled()
        while not page.done():
            has_room = sum(not each.done() for each in self._started.values()) <= cores()
            if not (may_scout and has_room and self._scouts_context.run(next, self._scout, None)):
                wait([page], PATIENCE_SECONDS)
            stop_if_cancelled()
        self.used_keys.append(key)
        if self._started.pop(key, None):
            self._cache.put(key, page.result().to_bytes())
            self._done += 1
            self._report(self._done)
        return page.result()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
