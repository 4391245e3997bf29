"""Erasing what deleted documents leave in the caches that outlive a commit."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from index.backends.embedded.cache import CACHE
from index.backends.embedded.store import Store
from index.ingest.readers import TextCache
from index.ingest.signatures import Signature


def erase_cached_texts(folder: Path, store: Store) -> None:
    """Erase the parsed text of each file that has gone, has changed, or had a document removed."""
    with closing(TextCache(folder / CACHE)) as cache:
        if cache.exists:
            query = "SELECT signature FROM files WHERE id NOT IN (SELECT file FROM removals)"
            cache.retain(_cache_keys(store.column(query)))


def _cache_keys(signatures: Iterable[str]) -> set[str]:
    return {key for each in signatures for key in Signature.parse(each).cache_keys}
