"""The index as requests see it: an id is only ever an id, and never a path to resolve."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import numpy as np
from cachetools import LRUCache

from index.backends.collection import Snapshot
from index.base.doc_ids import DocId, DocIds
from index.ingest.sync import Outcome
from index.text.documents import Document
from searcher.api import Index
from searcher.pipeline.mentions import find_mentions
from searcher.pipeline.ranking import Ranker
from searcher.results import Cluster, Hit, Mention
from searcher.web.errors import NotFoundError

REMEMBERED_CLUSTERINGS = 4


class ServedIndex(Index):
    def __init__(self, location: str | None) -> None:
        super().__init__(location)
        self.location = self._collection.location
        self._clusterings = LRUCache[_Clustering, list[Cluster]](REMEMBERED_CLUSTERINGS)

    def ranker(self, measure: str | None = None) -> AbstractContextManager[Ranker]:
        return self._engine.ranker(measure)

    def related_to_id(self, id: str, **options: Any) -> list[Hit]:
        self.require(id)
        return self.related(id, **options)

    def require(self, *ids: str) -> None:
        """Call this before handing ids to a method of `Index`, which would try them as paths."""
        if ids:
            with self._collection.snapshot() as snapshot:
                exact_doc_ids(snapshot, ids)

    def get(self, id: str) -> Document:
        with self._collection.snapshot() as snapshot:
            return snapshot.documents(exact_doc_ids(snapshot, [id]))[0]

    def mentions(self, text: str) -> list[Mention]:
        with self._collection.snapshot() as snapshot:
            return find_mentions(text, snapshot.concepts)

    def put(self, documents: Sequence[Document]) -> list[Outcome]:
        with self._collection.snapshot() as snapshot:
            keys = snapshot.doc_ids_of([document.id for document in documents])
        self.add(documents)
        return [
            Outcome(document.id, "added" if key is None else "updated")
            for document, key in zip(documents, keys, strict=True)
        ]

    def clusters(self, ranker: Ranker, k: int | None = None, seed: int = 0) -> list[Cluster]:
        """Kept until the index or its measure changes. For one thread at a time."""
        from searcher.applications.clustering.grouping import Grouping, cluster

        key = _Clustering(ranker.snapshot.version, self._collection.default_measure(), k, seed)
        if key not in self._clusterings:
            self._clusterings[key] = cluster(ranker, Grouping(k=k, seed=seed))
        return self._clusterings[key]


@dataclass(frozen=True)
class _Clustering:
    version: str
    measure: str | None
    k: int | None
    seed: int


def exact_doc_ids(snapshot: Snapshot, ids: Sequence[str]) -> DocIds:
    keys = snapshot.doc_ids_of(ids)
    if None in keys:
        raise NotFoundError(
            f"no document has the id {ids[keys.index(None)]!r}. It may have been removed"
        )
    return np.array(keys, DocId)
