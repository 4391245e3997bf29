"""Groups the records that are one work, so that a reviewer reads each work once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from index.base.arrays import DocIds
from index.store.annotations import DuplicateDecision
from index.store.collection import Filter, Snapshot
from searcher.duplicates.groups import find_groups


@dataclass(frozen=True)
class Works:
    """The records of a review, in which one record stands for each work."""

    doc_ids: DocIds
    """The records that are shown, in ascending order."""
    duplicates: Mapping[int, int]
    """Each hidden record, with the record that is shown in its place."""

    @classmethod
    def find(cls, snapshot: Snapshot, decisions: Sequence[DuplicateDecision]) -> "Works":
        doc_ids = snapshot.members(Filter()).doc_ids
        groups = (group.doc_ids for group in find_groups(snapshot, decisions))
        duplicates = {other: first for first, *others in groups for other in others}
        return cls(doc_ids[~np.isin(doc_ids, [*duplicates])], duplicates)
