"""Fills an index with every kind of decision. `make_fixtures.py` runs this with a release."""

import shutil
from pathlib import Path

import surface
from decisions import (
    DELETED_FILE,
    DELETED_ROW,
    ENTRIES,
    NOTES,
    TABLES,
    decisions_in,
    mark_of,
    undo_all_labels,
    upload,
    write_sources,
)

from searcher import Document, Index

HAS_LABELS = hasattr(Index, "labels")
SOURCES = [*TABLES, *NOTES, *(ENTRIES if HAS_LABELS else ())]
# Records that share a text get different ratings and labels, so that a swap shows.
RATINGS = """R10 R13 1, R11 R13 0.75, R12 R14 0, R10 R11 0.5, R14 R15 0.25, R14 R15 1, R18 R17 0,
    R19 R22 0.5, R20 R22 0, R21 R23 0.25, R50 R51 1, R60 R70 0.5, R61 R16 0.75, R62 R63 0,
    R30 R34 1, R31 R34 0, R32 R30 0.75, R33 R31 0.25, R40 R60 1, R41 R42 0, R43 R63 0.5"""
BY_HAND = {
    "urgent": "R10 R20 R30 R40 R61 R19",
    "minor": "R11 R21 R31 R41 R62 R18",
    "included": "R32 R42 R51 R60",
    "excluded": "R33 R43 R70",
}


def decide(location):
    """Returns what the release reads back, once a file and a row have been deleted."""
    write_sources(SOURCES)
    with Index(location) as index:
        index.update("inputs/library")
        index.update("inputs/tickets.csv", **{} if HAS_LABELS else {"text_field": "Description"})
        index.add([Document("note", "The roof leaks whenever it rains. R70", label="building")])
    with surface.served(location) as api:
        upload(api)
    with Index(location) as index:
        ids = {mark_of(each): each.id for each in index.documents()}
        for a, b, score in map(str.split, RATINGS.split(",")):
            if HAS_LABELS or {a, b} <= ids.keys():
                index.judge(ids[a], ids[b], float(score))
        if HAS_LABELS:
            give_labels(index, ids)
            for mark, score in ("R11", 1), ("R10", 0), ("R31", 0.5), ("R21", 0):
                index.rate(Document("", "a damaged parcel"), ids[mark], score)
        index.train(adapt=True, use=True)
        before_deletion = decisions_in(index)
        write_sources(SOURCES, without=[DELETED_FILE, DELETED_ROW])
        index.update()
        return {
            "sources": SOURCES,
            "before deletion": before_deletion,
            "decisions": decisions_in(index),
            "measure": index.info()["measure"],
        }


def give_labels(index, ids):
    def where(*marks):
        return " OR ".join(f"branch:{mark}" for mark in marks)

    index.labels.set([ids["R10"], ids["R31"]], "first thought")
    for label, marks in BY_HAND.items():
        index.labels.set([ids[mark] for mark in marks.split()], label)
    index.labels.set(ids["R12"], None)
    # R13 and R14 have a label in their source, and R17 has none.
    index.labels.apply(index.cluster(2, where=where("R13", "R14", "R17")))
    index.labels.apply(index.classify_unlabelled())
    index.labels.confirm(ids["R23"])
    index.labels.rename("minor", "later")
    index.labels.set(ids["R50"], None)
    index.labels.set(ids["R34"], "taken back")
    index.labels.undo()
    assert {each.origin for each in index.labels} == {"manual", "cluster", "suggested"}


def make_decisions(saved_from_opensearch):
    outputs = {"root": str(Path.cwd()), "index": decide("index")}
    with saved_from_opensearch() as url:
        outputs["opensearch"] = decide(url)
        for name, location in {"index": "index", "opensearch": url}.items() if HAS_LABELS else ():
            with Index(location) as index, Index("copy") as copy:
                copy.restore(index.backup(f"{name}-backup.sqlite"))
                outputs[name]["after each undo"] = undo_all_labels(copy)
            shutil.rmtree("copy")
    return outputs
