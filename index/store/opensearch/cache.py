"""Arrays that readers compute from the documents, kept in the state index for every client."""

import os
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from weakref import WeakValueDictionary

from index.base.arrays import Array
from index.base.errors import SearcherError
from index.store.opensearch.records import pack, unpack
from index.store.opensearch.state import Header, State

MAX_CACHED_BYTES = 20 * 2**20

_locks = WeakValueDictionary[tuple[str, str], "threading.Lock"]()


def documents_version(state: State, header: Header) -> str:
    """Return a name for the documents and their fit as they are now. Labels do not change it."""
    return f"{header.fit} {header.changes_since_fit} {state.get('stamp', '')}"


def cached_arrays(
    state: State, version: str, name: str, compute: Callable[[], Mapping[str, Array]], key: str
) -> Mapping[str, Array]:
    """See `Snapshot.cached`. Of a process's threads that ask at once, only one computes."""
    with _locks.setdefault((state.index, name), threading.Lock()):
        stored = state.get("cache", name)
        if stored and stored["version"] == version and stored["key"] == key:
            return unpack(stored["arrays"])
        arrays = compute()
        if sum(array.nbytes for array in arrays.values()) <= MAX_CACHED_BYTES:
            with suppress(SearcherError):  # a user who may only read works, only slower
                stored = {"version": version, "key": key, "arrays": pack(arrays)}
                state.put("cache", name, stored, refresh="true")
                if documents_version(state, state.header()) != version:
                    state.delete("cache", name)  # a writer cleared the cache meanwhile
        return arrays


def clear_cache(state: State) -> None:
    """Change the documents' version, and delete the arrays, which may hold a deleted text's words.

    A writer calls this before and after each batch, so that it holds even if the run is cut off.
    """
    state.put("stamp", "", os.urandom(8).hex())
    found = state.client.scan(state.index, {"term": {"kind": "cache"}}, ["key"])
    state.client.write(
        {"_op_type": "delete", "_index": state.index, "_id": f"cache-{record['key']}"}
        for record in found
    )
