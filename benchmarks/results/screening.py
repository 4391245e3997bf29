"""Screening eight systematic reviews beside ASReview, and stopping by the test."""

import gzip
import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from math import ceil
from pathlib import Path

import numpy as np

from benchmarks.results.study import Study
from index.base.arrays import Mask
from searcher import Document, Index
from searcher.screening.stopping import STOPPING_RECALL, StoppingTest

REVIEWS = {
    "adhd": "review-adhd",
    "atypical": "review-atypicalantipsychotics",
    "estrogens": "review-estrogens",
    "nsaids": "review-nsaids",
    "proton": "review-protonpumpinhibitors",
    "triptans": "review-triptans",
    "nudging": "screen-nudging",
    "software": "screen-software",
}
SEEDS, BATCH = (0, 1), 20
SHUFFLES = 50
TIMED_RECORDS, TIMED_DECISIONS = 5_000, (100, 2_500)


@dataclass(frozen=True)
class Review:
    name: str
    documents: Sequence[Document]
    is_included: Mask

    @classmethod
    def read(cls, data: Path, name: str) -> "Review":
        with gzip.open(data / REVIEWS[name] / "docs.jsonl.gz", "rt", encoding="utf-8") as lines:
            rows = [*map(json.loads, lines)]
        documents = [Document(f"{name}-{x['id']}", x["text"], x["title"] or None) for x in rows]
        return cls(name, documents, np.array([row["label"] == "included" for row in rows]))

    def draw_start(self, seed: int) -> list[int]:
        """Return one included record and one excluded."""
        choose = random.Random(seed).choice
        return [choose(np.flatnonzero(self.is_included == y).tolist()) for y in (True, False)]


def run(study: Study) -> None:
    ranking, stopping = [], []
    for review in (Review.read(study.data, name) for name in REVIEWS):
        starts = [review.draw_start(seed) for seed in SEEDS]
        runs = [_screen(study, review, start) for start in starts]
        ours = [found for found, _ in runs]
        theirs = [review.is_included[x["order"]] for x in _run_asreview(study, review, starts)]
        figures = np.array([np.mean([*map(_rate, own)], axis=0) for own in (ours, theirs)])
        sizes = len(review.documents), int(review.is_included.sum())
        ranking.append((review.name, *sizes, *figures.T.ravel().tolist()))
        unread, recalls = np.array([_rate_stop(*each) for each in runs]).T
        shuffle = np.random.default_rng(0).permutation
        at_random = [shuffle(review.is_included) for _ in range(SHUFFLES)]
        kept = [np.mean([*map(_is_promise_kept, each)]) for each in (ours, at_random)]
        stopping.append((review.name, unread.mean(), recalls.min(), *kept))
    header = ["Review", "Records", "Included", "Read", "Read by ASReview", "Mean position"]
    header += ["Position in ASReview"]
    means = np.mean([row[3:] for row in ranking], axis=0)
    study.table("screening", header, [*ranking, ("Mean", None, None, *means)])
    header = [
        "Review",
        "Left unread",
        "Lowest recall",
        "Promise kept",
        "In random order",
    ]
    means = np.mean([row[1:] for row in stopping], axis=0)
    study.table("stopping", header, [*stopping, ("Mean", *means)])
    study.table("screening-speed", ["CPU seconds", "searcher", "ASReview"], _time(study))


def _rate(found: Mask) -> tuple[float, float]:
    """Return the share that was read for 95% recall, and the includes' mean position."""
    places = (found.nonzero()[0] + 1) / len(found)
    return places[ceil(STOPPING_RECALL * len(places)) - 1], places.mean()


def _rate_stop(found: Mask, read: int) -> tuple[float, float]:
    """Return the share that was left unread, and the recall."""
    return 1 - read / len(found), found[:read].sum() / found.sum()


def _is_promise_kept(found: Mask) -> bool:
    """Return whether the test, tried after every decision, is first passed at the full recall."""
    # The p-value only falls between two includes, so it is lowest just before the next.
    too_early = found.nonzero()[0][: ceil(STOPPING_RECALL * found.sum())]
    return not any(StoppingTest(found[:end], len(found) - end).is_passed for end in too_early)


@contextmanager
def _open_copy(study: Study, review: Review) -> Iterator[Index]:
    """Yield an index of the review's records, without labels, that may be changed."""
    kept = study.indexes / f"screening-{review.name}"
    if not kept.exists():
        with Index(draft := kept.with_suffix(".draft")) as index:
            index.add(review.documents)
        draft.rename(kept)
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(kept, Path(scratch, "index"))
        with Index(copy) as index:
            yield index


def _screen(study: Study, review: Review, start: list[int]) -> tuple[Mask, int]:
    """Return the decisions in the order of reading, and after how many one could first stop.

    ASReview reads every record, so a hidden duplicate counts as read right after its original.
    """
    places = {document.id: place for place, document in enumerate(review.documents)}
    order, batch, stops = [], start, []
    with _open_copy(study, review) as index:
        hidden = _find_hidden(index, places)
        while batch:
            _decide(index, review, batch)
            order = [*dict.fromkeys(order + [x for at in batch for x in hidden.get(at, [at])])]
            if not stops and index.screening.progress().can_stop:
                stops.append(len(order))
            batch = [places[record.id] for record in index.screening.next(BATCH)]
    return review.is_included[order], stops[0]


def _find_hidden(index: Index, places: Mapping[str, int]) -> dict[int, list[int]]:
    """Return, for each record that has duplicates, its own place and then theirs."""
    groups = ([places[id] for id in group.ids] for group in index.duplicate_groups())
    return {place: [place, *group] for group in groups for place in group}


def _decide(index: Index, review: Review, places: Sequence[int]) -> None:
    for place in places:
        decision = "include" if review.is_included[place] else "exclude"
        index.screening.decide(review.documents[place].id, decision)


def _run_asreview(
    study: Study, review: Review, starts: list[list[int]], rounds: int | None = None
) -> list[dict]:
    job = {
        "titles": [each.title or "" for each in review.documents],
        "abstracts": [
            each.text.removeprefix(each.title or "").strip() for each in review.documents
        ],
        "labels": review.is_included.astype(int).tolist(),
    } | {"starts": starts, "batch": BATCH, "rounds": rounds}
    # -P keeps this folder off the path, where its modules would hide ASReview's.
    command = [study.asreview or sys.executable, "-P", Path(__file__).with_name("asreview_peer.py")]
    ran = subprocess.run(
        command, input=json.dumps(job).encode(), stdout=subprocess.PIPE, check=True
    )
    return json.loads(ran.stdout)


def _time(study: Study) -> list[tuple]:
    """Time one review of 5,000 records, which is made of the others."""
    parts = [Review.read(study.data, name) for name in REVIEWS]
    documents = [each for part in parts for each in part.documents][:TIMED_RECORDS]
    review = Review(
        "all", documents, np.concatenate([x.is_included for x in parts])[:TIMED_RECORDS]
    )
    order = np.random.default_rng(0).permutation(TIMED_RECORDS).tolist()
    theirs = _run_asreview(study, review, [order[:count] for count in TIMED_DECISIONS], rounds=2)
    with _open_copy(study, review) as index:
        started = time.process_time()
        index.screening.next()
        rows, done = (
            [("The first record, once", time.process_time() - started, theirs[0]["first"])],
            0,
        )
        for count, peer in zip(TIMED_DECISIONS, theirs, strict=True):
            _decide(index, review, order[done : count - 1])
            started, done = time.process_time(), count
            _decide(index, review, order[count - 1 : count])
            index.screening.next()
            index.screening.progress()
            rows.append((f"Decision {count:,}", time.process_time() - started, peer["last"]))
    return rows
