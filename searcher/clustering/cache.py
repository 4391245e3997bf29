"""Caches the latest clustering until a document changes. Reading it needs no heavy library."""

import json
from collections.abc import Callable
from dataclasses import astuple

import numpy as np
import xxhash

from index.base.arrays import Array
from index.store.collection import Filter
from searcher.results import Cluster
from searcher.search.ranking import Ranker


def cached_clusters(
    ranker: Ranker, where: str | None, options: str, compute: Callable[[], list[Cluster]]
) -> list[Cluster]:
    """Return `compute()`, which clusters the documents that pass `where` as `options` describe."""
    snapshot = ranker.snapshot

    def encode() -> dict[str, Array]:
        text = json.dumps([*map(astuple, compute())])
        return {"json": np.frombuffer(text.encode(), np.uint8)}

    # Labels matter only through the filter, so the key is the members and not the labels.
    key = xxhash.xxh3_128(np.sort(snapshot.doc_ids(Filter(where))).tobytes())
    key.update(json.dumps([options, ranker.choice]).encode())
    stored = snapshot.cached(f"clusters 1 {where is not None}", encode, key.hexdigest())
    return [
        Cluster(number, name, tuple(concepts), tuple(ids))
        for number, name, concepts, ids in json.loads(stored["json"].tobytes())
    ]
