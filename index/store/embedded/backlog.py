"""The documents that await a segment, which workers analyse while more are being read.

The profile is not certain until the last has been read. So the workers start with a guess, and the
documents that it may have misread are analysed again. The result never depends on the guess.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from heapq import heappop, heappush
from itertools import count

import numpy as np

from index.analysis.analyser import JOB_CHARACTERS, Analyser, warm_up_workers
from index.analysis.analysis import Analysis, grouped
from index.analysis.profile import Profile
from index.base.arrays import DocId, hash64
from index.base.parallel import MIN_JOBS, Task, cores, may_start_workers, stopping, submit, wait_for
from index.base.progress import Progress, stop_if_cancelled
from index.retrieval.keywords import keywords_in, neutral_keywords
from index.retrieval.segments.keywords import Keywords
from index.retrieval.segments.segment import Contents
from index.text.documents import Document


class Backlog:
    def __init__(self, analyser: Analyser, guess: Callable[[Iterable[str]], Profile]) -> None:
        """`guess` returns the likely profile, given the first texts."""
        self.documents: dict[int, Document] = {}
        """The documents by `DocId`, which ascends."""
        self.digests: dict[int, int] = {}
        self.characters = 0
        self._analyser, self._guess = analyser, guess
        self._spare_cores: int | None = None
        """The number of jobs that may run during the reading. None until there is enough work."""
        self._waiting: list[tuple[int, int]] = []
        """A heap of documents that no job has. The highest digests, which a fit samples, lead."""
        self._waiting_characters = 0
        self._jobs = deque[tuple[list[int], Callable[[], Analysis]]]()
        """The documents of each job, and the function that waits for it or else does it."""
        self._tasks = deque[Task]()
        """The jobs' tasks, if workers do them."""
        self._parts: list[Analysis] = []
        self._analysed = 0
        self._places: dict[int, int] = {}
        """The position of each analysed document in all the parts together."""
        self._keywords: dict[int, list[str]] = {}
        """The keywords that need no analysis."""

    def add(self, doc_id: int, document: Document) -> None:
        self.documents[doc_id] = document
        self.characters += len(document.text)
        self.digests[doc_id] = hash64(document.text)
        self._keywords[doc_id] = neutral_keywords(document)
        # A longer one waits, since a process that is interrupted now must let its jobs end.
        if len(document.text) <= JOB_CHARACTERS:
            heappush(self._waiting, (-self.digests[doc_id], doc_id))
            self._waiting_characters += len(document.text)
            self._work_ahead()

    def discard(self, doc_id: int) -> bool:
        """Drop a document, and return whether it was here."""
        self.digests.pop(doc_id, None)
        return self.documents.pop(doc_id, None) is not None

    @contextmanager
    def analysing(self, analyser: Analyser, urgent: Sequence[int]) -> Iterator[None]:
        """Start all the work that remains, with the final analyser and the `urgent` ones first."""
        if (profile := analyser.profile) != (guess := self._analyser.profile):
            while self._jobs:
                self._collect()
            self._places = {
                at: place
                for at, place in self._places.items()
                if at in self.documents and not profile.differs_on(self.documents[at].text, guess)
            }
        self._analyser = analyser
        begun = self._places.keys() | {at for doc_ids, _ in self._jobs for at in doc_ids}
        left = (at for at in dict.fromkeys([*urgent, *self.documents]) if at not in begun)
        groups = [*grouped(left, JOB_CHARACTERS, lambda at: len(self.documents[at].text))]
        is_parallel = self._spare_cores or (len(groups) >= MIN_JOBS and may_start_workers())
        with stopping(self._tasks):
            for group in groups:
                self._start(group, in_worker=bool(is_parallel))
            yield

    def analysis(self, doc_ids: Sequence[int], progress: Progress) -> Analysis:
        """Wait for some documents' analysis, without the encoder's vectors."""
        missing = set(doc_ids) - self._places.keys()
        while missing:
            stop_if_cancelled()
            missing.difference_update(self._collect())
            done = min(len(self._places), len(self.documents))
            progress("Finding concepts", done, len(self.documents))
        self._parts = [Analysis.join(self._parts)]
        places = np.array([self._places[at] for at in doc_ids], np.int64)
        is_whole = np.array_equal(places, np.arange(self._analysed))
        return self._parts[0] if is_whole else self._parts[0].take(places)

    def contents(self, progress: Progress) -> Contents:
        """Wait for every document's analysis, and hand it over."""
        doc_ids = list(self.documents)
        analysis = self.analysis(doc_ids, progress)
        pairs = zip(self.documents.items(), analysis.document_languages, strict=True)
        keywords = Keywords.of(
            [self._keywords[at] + keywords_in(language, each) for (at, each), language in pairs]
        )
        self._parts, self._analysed, self._places, self._keywords = [], 0, {}, {}
        analysis = self._analyser.encode(analysis, self.documents.values(), progress)
        return Contents(np.array(doc_ids, DocId), analysis, keywords)

    def _work_ahead(self) -> None:
        """Keep each core busy that the reading leaves free."""
        if self._spare_cores is None:
            if self._waiting_characters < MIN_JOBS * JOB_CHARACTERS:
                return
            self._spare_cores = cores() - 1 if may_start_workers() else 0
            if self._spare_cores:
                warm_up_workers()
                texts = (document.text for document in self.documents.values())
                self._analyser = self._analyser.with_profile(self._guess(texts))
        has_ended = bool(self._tasks and self._tasks[0].done())
        has_room = len(self._jobs) - has_ended < self._spare_cores
        if has_room and self._waiting_characters >= JOB_CHARACTERS:
            self._start(self._next_group(), in_worker=True)
        if has_ended:
            self._collect()

    def _next_group(self) -> list[int]:
        group, size = [], 0
        while self._waiting and size < JOB_CHARACTERS:
            if document := self.documents.get(doc_id := heappop(self._waiting)[1]):
                group.append(doc_id)
                size += len(document.text)
        self._waiting_characters = self._waiting_characters - size if self._waiting else 0
        return group

    def _start(self, doc_ids: list[int], in_worker: bool) -> None:
        work = self._analyser.job([self.documents[at] for at in doc_ids])
        if in_worker:
            self._tasks.append(submit(work))
        self._jobs.append((doc_ids, partial(wait_for, self._tasks[-1]) if in_worker else work))

    def _collect(self) -> list[int]:
        """Wait for the oldest job, and return its documents."""
        doc_ids, result = self._jobs.popleft()
        self._parts.append(result())
        if self._tasks:
            self._tasks.popleft()
        self._places |= zip(doc_ids, count(self._analysed))
        self._analysed += len(doc_ids)
        return doc_ids
