"""Working ahead, and fitting early, never change what is stored."""

from concurrent.futures import BrokenExecutor, Future
from itertools import count
from pathlib import Path

import pytest

from index.base.files import ArrayFile
from index.store.embedded import backlog, segment_writer
from searcher import Document, Index, SearcherError
from tests.support import news

FOOTER = "\nSent from the newsroom of the evening paper"


class LateFuture(Future):
    """A worker's task that is done only when it has been asked about a few times."""

    def __init__(self, work):
        super().__init__()
        self.set_result(work())
        self.asked = 0

    def done(self):
        self.asked += 1
        return self.asked > 3


def checksums(folder, batches):
    with Index(folder) as index:
        for batch in batches:
            index.add(batch)
        assert index.check() == []
    return {path.suffix: ArrayFile.open(path).checksum for path in Path(folder).glob("derived/*")}


def batches():
    """The footer comes too late for the guess, though the first documents have it too."""
    texts = [text[:300] + FOOTER * (at < 2 or at > 20) for at, text in enumerate(news()[:60])]
    documents = [Document(str(at), text, modified=1) for at, text in enumerate(texts)]
    return [documents[:40], [*documents[40:], Document("3", "Bees make honey.", modified=1)]]


@pytest.mark.parametrize("size", [1, 2])
def test_a_wrong_guess_at_the_profile_changes_nothing(monkeypatch, size):
    monkeypatch.setattr(segment_writer, "MAX_SAMPLED", 25)
    expected, tasks = checksums("plain", batches()[:size]), []
    monkeypatch.setattr(backlog, "JOB_CHARACTERS", 600)
    monkeypatch.setattr(backlog, "warm_up_workers", lambda: None)
    monkeypatch.setattr(backlog, "cores", lambda: 2)
    monkeypatch.setattr(backlog, "submit", lambda work: tasks.append(work) or LateFuture(work))
    assert checksums("ahead", batches()[:size]) == expected
    assert len(tasks) > 15


def test_an_early_fit_equals_one_made_from_the_segments(monkeypatch):
    monkeypatch.setattr(segment_writer, "MAX_SAMPLED", 25)
    early = checksums("index", batches())
    with Index("index") as index:
        index.rebuild()
    assert checksums("index", []) == early


@pytest.mark.parametrize("doomed", [0, 8], ids=["while reading", "afterwards"])
def test_a_worker_that_dies_is_reported_and_costs_nothing_that_was_stored(monkeypatch, doomed):
    def submit(work):
        if next(jobs) != doomed:
            return LateFuture(work)
        (task := Future()).set_exception(BrokenExecutor())
        return task

    (first, second), jobs = batches(), count()
    with Index("index") as index:
        index.add(first)
        index.labels.set("3", "kept")
        monkeypatch.setattr(backlog, "JOB_CHARACTERS", 600)
        monkeypatch.setattr(backlog, "warm_up_workers", lambda: None)
        monkeypatch.setattr(backlog, "cores", lambda: 2)
        monkeypatch.setattr(backlog, "submit", submit)
        with pytest.raises(SearcherError, match="a worker process was killed"):
            index.add(second)
        assert (len(index), index.get("3").text, index.check()) == (40, first[3].text, [])
        index.add(second)
        assert (len(index), index.get("3").label, index.check()) == (60, "kept", [])


@pytest.mark.slow
def test_real_workers_give_the_same_files(monkeypatch):
    expected = checksums("plain", batches())
    monkeypatch.setattr(backlog, "JOB_CHARACTERS", 600)
    assert checksums("ahead", batches()) == expected
