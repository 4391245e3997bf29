"""Lists an index's duplicates as pairs or as groups, and records what a person says of them."""

from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np

from index.base.arrays import DocId
from index.base.errors import SearcherError
from index.store.annotations import DuplicateDecision
from index.store.collection import Entry, Filter, Snapshot
from searcher.duplicates.groups import MATCHED, Group, find_groups
from searcher.feedback.ratings import as_stored
from searcher.results import GROUP_RESEMBLANCE, Copy, Duplicate, DuplicateGroup
from searcher.search.copies import PARTNERS
from searcher.search.engine import Engine, retry_on_removal


def read_groups(
    engine: Engine, snapshot: Snapshot, min_score: float, *, any_title: bool = False
) -> list[Group]:
    decisions = engine.collection.annotations.duplicate_decisions()
    return find_groups(snapshot, decisions, min_score, engine.progress, any_title=any_title)


@retry_on_removal
def list_pairs(engine: Engine, min_score: float, where: str | None) -> list[Duplicate]:
    """Return the pairs that both pass the filter, the most alike first."""
    with engine.collection.snapshot() as snapshot:
        passing = set(snapshot.doc_ids(Filter(where)).tolist())
        groups = read_groups(engine, snapshot, min_score, any_title=True)
        ids = _read_ids(snapshot, groups)
    pairs = [
        Duplicate(min(ids[a], ids[b]), max(ids[a], ids[b]), score, matched=matched)
        for group in groups
        for (a, b), (score, matched) in _pair_up(group).items()
        if a in passing and b in passing
    ]
    return sorted(pairs, key=lambda pair: (-pair.score, pair.id_a, pair.id_b))


@retry_on_removal
def list_groups(engine: Engine, min_score: float, where: str | None) -> list[DuplicateGroup]:
    """Return the groups in which some document passes the filter, the largest first."""
    with engine.collection.snapshot() as snapshot:
        passing = set(snapshot.doc_ids(Filter(where)).tolist())
        groups = read_groups(engine, snapshot, min_score)
        groups = [group for group in groups if not passing.isdisjoint(group.doc_ids)]
        entries = read_entries(snapshot, groups)
    copies = {at: Copy(x.id, x.title, x.label, x.path) for at, x in entries.items()}
    groups.sort(key=lambda group: (-len(group.doc_ids), min(copies[x].id for x in group.doc_ids)))
    return [
        DuplicateGroup(
            number,
            tuple(copies[at] for at in group.doc_ids),
            min((link.score for link in group.links), default=1.0),
            tuple(name for name in MATCHED if any(name in x.matched for x in group.links)),
            group.is_confirmed,
        )
        for number, group in enumerate(groups, 1)
    ]


def decide(
    engine: Engine, verdict: Literal["same", "different"], ids: Iterable[str]
) -> DuplicateDecision:
    """Store a decision. One id alone is decided against the rest of its group."""
    given = tuple(dict.fromkeys(engine.stored_ids([*ids])))
    if not given:
        raise SearcherError("no id was given", "Name a document of a group, or several documents")
    rest = _find_rest_of_group(engine, given[0]) if len(given) == 1 else ()
    if verdict == "same" or len(rest) == 1:
        given, rest = given + rest, ()
    decision = DuplicateDecision(verdict, given, rest)
    engine.collection.annotations.add_duplicate_decision(decision)
    return decision


def undo(engine: Engine, id: str | None) -> DuplicateDecision | None:
    stored = None if id is None else as_stored(engine, {id})[id]
    return engine.collection.annotations.undo_duplicate_decision(stored)


def read_entries(snapshot: Snapshot, groups: Sequence[Group]) -> dict[int, Entry]:
    doc_ids = [at for group in groups for at in group.doc_ids]
    return dict(zip(doc_ids, snapshot.entries(np.array(doc_ids, DocId)), strict=True))


def _read_ids(snapshot: Snapshot, groups: Sequence[Group]) -> dict[int, str]:
    return {at: entry.id for at, entry in read_entries(snapshot, groups).items()}


def _find_rest_of_group(engine: Engine, id: str) -> tuple[str, ...]:
    for group in list_groups(engine, GROUP_RESEMBLANCE, None):
        if id in group.ids:
            return tuple(other for other in group.ids if other != id)
    raise SearcherError(f"{id!r} is in no group of duplicates", "Name the other documents too")


def _pair_up(group: Group) -> dict[tuple[int, int], tuple[float, tuple[str, ...]]]:
    """Return each pair's score and agreeing fields.

    Being one work is transitive, unlike sharing most of a text, so all of a work's records pair up.
    """
    pairs: dict[tuple[int, int], tuple[float, tuple[str, ...]]] = {}
    if group.is_confirmed or all(link.matched != ("text",) for link in group.links):
        members = sorted(group.doc_ids)
        for place, a in enumerate(members, 1):
            pairs |= {(a, b): (1.0, ()) for b in members[place : place + PARTNERS]}
    for link in group.links:
        fields = () if link.matched == ("text",) else link.matched
        pairs[min(link.a, link.b), max(link.a, link.b)] = link.score, fields
    return pairs
