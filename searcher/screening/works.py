"""Groups the records that are one work, so that a reviewer reads each work once."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from index.base.arrays import DocId, DocIds
from index.store.collection import Filter, Members, Snapshot


@dataclass(frozen=True)
class Works:
    """The records of a review, in which one record stands for each work."""

    doc_ids: DocIds
    """The records that are shown, in ascending order."""
    duplicates: Mapping[int, int]
    """Each hidden record, with the record that is shown in its place."""

    @classmethod
    def find(cls, snapshot: Snapshot) -> "Works":
        members = snapshot.members(Filter())
        groups = find_duplicates(snapshot, members)
        duplicates = {other: first for first, *others in groups for other in others}
        return cls(members.doc_ids[~np.isin(members.doc_ids, [*duplicates])], duplicates)


def find_duplicates(snapshot: Snapshot, members: Members) -> list[list[int]]:
    """Return the groups of records with the same text. The first of each is the one to show."""
    _, groups, sizes = np.unique(members.digests, return_inverse=True, return_counts=True)
    is_repeated = sizes[groups] > 1
    doc_ids = members.doc_ids[is_repeated].astype(DocId)
    ids = [entry.id for entry in snapshot.entries(doc_ids)]
    found = defaultdict[int, list[int]](list)
    for _, group, doc_id in sorted(zip(ids, groups[is_repeated], doc_ids.tolist(), strict=True)):
        found[group].append(doc_id)
    return [*found.values()]
