"""The small second index, which holds all but the documents: sources, ratings, labels and more."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from index.base.arrays import hash64
from index.base.errors import SearcherError
from index.base.files import require_format
from index.store.opensearch import records
from index.store.opensearch.client import Client, ConflictError, Json, MissingError
from index.store.opensearch.queries import EVERYTHING, all_of
from index.text.language import AUTOMATIC

FORMAT = 3
"""The state's format. Format 2 has no removals, and names a record without an id by its text alone.

Format 1 also lacks the language and the profile in its header, and packs arrays otherwise.
"""
UNKNOWN_DERIVATION = "0"
"""A fingerprint older than any release's, so that the documents are analysed again."""
MAPPING = {
    "dynamic": "strict",
    "properties": {
        "kind": {"type": "keyword"},
        "group": {"type": "keyword"},
        "key": {"type": "long"},
        "value": {"type": "object", "enabled": False},
    },
}


@dataclass(frozen=True)
class Header:
    """The settings and version of an index, which a client reads before anything else."""

    knowledge: str
    encoder: str
    fingerprint: str
    """The analyser's fingerprint. It is empty during a rebuild."""
    stamp: str = ""
    """A random name that each change replaces."""
    fit: str = ""
    """The name of the current `Sample`."""
    fitted_documents: int = 0
    changes_since_fit: int = 0
    language: str = AUTOMATIC
    """The language that the user chose."""
    profile: str = ""
    """The `Profile` that documents are analysed with; empty until the first batch."""
    has_labels: bool = False
    """Whether any label was ever given in the index."""
    stop_words: str = ""
    """See `Settings.stop_words`."""
    format: int = FORMAT
    seen: Json = field(default_factory=dict, compare=False)
    """The condition under which a write may replace this one."""


class State:
    def __init__(self, client: Client) -> None:
        self.client, self.documents = client, client.address.name
        self.index = f"{self.documents}-state"

    def create(self, header: Header) -> None:
        """Create whichever of the two indexes is missing. Several clients may do this at once."""
        if self.get("header", "") is not None:
            self._forget_documents(header)
        self._create_index(self.documents, records.MAPPING, self.client.address.shards)
        self._create_index(self.index, MAPPING, 1)
        self.client.refresh(self.documents)
        if self.client.count(self.documents, EVERYTHING):  # the state index was deleted
            header = replace(header, fingerprint=UNKNOWN_DERIVATION)
        with suppress(ConflictError):
            self.replace_header(replace(header, seen={"op_type": "create"}))

    def has_documents_index(self) -> bool:
        try:
            self.client.refresh(self.documents)
        except MissingError:
            return False
        return True

    def header(self) -> Header:
        found = self._get("header", "")
        content = _decode_value(found["_source"])
        require_format(content["format"], FORMAT, f"the index at {self.client.address}")
        seen = {"if_seq_no": found["_seq_no"], "if_primary_term": found["_primary_term"]}
        return Header(**content, seen=seen)

    def replace_header(self, header: Header) -> None:
        """Store a header. Raise `ConflictError` if another client changed it since it was read.

        That client may have built on this very write, if the reply to it was lost.
        """
        content = asdict(replace(header, stamp=os.urandom(8).hex()))
        try:
            self.put("header", "", content, **content.pop("seen"))
        except ConflictError:
            if self.header().stamp != content["stamp"]:
                raise

    def delete_unused_fits(self, *names: str) -> None:
        """Delete these fits, unless the header names them. No pending write may name them."""
        unused = set(names) - {"", self.header().fit}
        self.client.write(self.delete_action("fit", name) for name in unused)

    def get(self, kind: str, name: str) -> Any:
        try:
            return _decode_value(self._get(kind, name)["_source"])
        except MissingError:
            return None

    def put(self, kind: str, name: str, value: Any, key: int | None = None, **options: Any) -> None:
        action = self.put_action(kind, name, value, key=key)
        request = self.client.api.index
        self.client.call(
            request, index=self.index, id=action["_id"], body=action["_source"], **options
        )

    def delete(self, kind: str, name: str) -> None:
        self.client.write([self.delete_action(kind, name)])

    def put_action(
        self, kind: str, name: str, value: Any, group: str = "", key: int | None = None
    ) -> Json:
        source: Json = {"kind": kind, "group": group, "key": hash64(name) if key is None else key}
        source["value"] = {"json": json.dumps(value)}
        return {"_index": self.index, "_id": _record_id(kind, name), "_source": source}

    def delete_action(self, kind: str, name: str) -> Json:
        return {"_op_type": "delete", "_index": self.index, "_id": _record_id(kind, name)}

    def values(self, kind: str, group: str = "") -> Iterator[Any]:
        """Yield the values of one kind that the last refresh made visible, in order of key."""
        query = all_of({"term": {"kind": kind}}, {"term": {"group": group}})
        found = self.client.scan(self.index, query, ["value"])
        return map(_decode_value, found)

    def last_key(self, kind: str) -> int:
        """Return the highest key among the records of a kind, or 0 if there are none."""
        query, order = {"term": {"kind": kind}}, [{"key": "desc"}]
        found = self.client.search(self.index, query=query, size=1, sort=order, _source=["key"])
        return max((hit["_source"]["key"] for hit in found["hits"]["hits"]), default=0)

    def _create_index(self, index: str, mapping: Json, shards: int) -> None:
        """Create an index. One that exists and is not ours is left alone, and raises an error."""
        client, address = self.client, self.client.address
        copies: Json = {"number_of_replicas": address.replicas}
        if address.replicas is None:
            copies = {"auto_expand_replicas": "0-1"}
        body = {
            "settings": {"number_of_shards": shards, **copies},
            "mappings": {"_meta": {"searcher": FORMAT}, **mapping},
        }
        try:
            client.call(client.api.indices.create, index=index, body=body)
        except ConflictError:
            (found,) = client.call(client.api.indices.get_mapping, index=index).values()
            if "searcher" not in found["mappings"].get("_meta", {}):
                raise SearcherError(
                    f"{index} at {address.nodes[0]} holds something else", "Choose another name"
                ) from None
            client.call(client.api.cluster.health, index=index, wait_for_status="yellow")

    def _forget_documents(self, fresh: Header) -> None:
        """Forget the files' states if the documents' index was deleted.

        The user's decisions stay.
        """
        old = self.header()
        if self.has_documents_index():
            return
        self.client.refresh(self.index)
        files = self.client.scan(self.index, {"term": {"kind": "file"}}, ["value"])
        self.client.write(
            self.delete_action("file", _decode_value(file)["id"]) | file["unchanged"]
            for file in files
        )
        with suppress(ConflictError):
            self.replace_header(replace(fresh, has_labels=old.has_labels, seen=old.seen))
        self.delete_unused_fits(old.fit)

    def _get(self, kind: str, name: str) -> Any:
        return self.client.call(self.client.api.get, index=self.index, id=_record_id(kind, name))


def _decode_value(record: Json) -> Any:
    return json.loads(record["value"]["json"])


def _record_id(kind: str, name: str) -> str:
    return f"{kind}-{hash64(name)}"
