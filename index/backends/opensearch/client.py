"""Talking to a cluster. Every failure leaves here as one message, and no answer in part."""

import os
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from opensearchpy import OpenSearch, exceptions, helpers

from index.base.errors import SearcherError

Json = dict[str, Any]

USER, PASSWORD, AUTHORITY = (f"SEARCHER_OPENSEARCH_{name}" for name in ("USER", "PASSWORD", "CA"))
TIMEOUT_SECONDS = 90  # longer than the minute for which a write waits for a shard's new primary
RETRIES = 6  # after a 429: about half a minute in all
FIRST_BACKOFF_SECONDS = 0.5
PAGE = 1_000
BULK_BYTES = 10 * 2**20  # within the 5 to 15 MiB that OpenSearch recommends
CONFLICT, TOO_MANY_REQUESTS = 409, 429

_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]{0,199}")
_HOST = re.compile(r"(\[[0-9a-fA-F:.]+\]|[\w.-]+)(:\d{1,5})?")


class ConflictError(SearcherError):
    """Another client wrote it first."""


class MissingError(SearcherError):
    """The index or the document is not there."""


@dataclass(frozen=True)
class Address:
    nodes: tuple[str, ...]
    name: str
    shards: int = 1
    replicas: int | None = None

    @classmethod
    def parse(cls, url: str) -> "Address":
        if "@" in url:  # the URL is not repeated, since it holds a secret
            raise SearcherError(f"the URL holds credentials. Put them in {USER} and {PASSWORD}")
        scheme, _, rest = url.partition("://")
        hosts, _, tail = rest.partition("/")
        parts = urlsplit(f"/{tail}")
        name, options = parts.path.strip("/"), dict(parse_qsl(parts.query))
        if not (
            _NAME.fullmatch(name)
            and all(map(_HOST.fullmatch, hosts.split(",")))
            and options.keys() <= {"shards", "replicas"}
            and all(value.isdecimal() for value in options.values())
        ):
            raise SearcherError(
                "cannot read the index's URL. Write https://HOST:PORT/NAME, with NAME in lower "
                "case; it may list hosts with commas, and end in ?shards=4&replicas=1"
            )
        nodes = tuple(f"{scheme.lower()}://{host}" for host in hosts.split(","))
        return cls(nodes, name, **{option: int(value) for option, value in options.items()})

    def __str__(self) -> str:
        return f"{self.nodes[0]}/{self.name}"


class Client:
    def __init__(self, address: Address) -> None:
        self.address = address
        user, authority = os.environ.get(USER), os.environ.get(AUTHORITY)
        self.api = OpenSearch(
            list(address.nodes),
            http_auth=(user, os.environ.get(PASSWORD, "")) if user else None,
            verify_certs=True,
            timeout=TIMEOUT_SECONDS,
            max_retries=len(address.nodes),
            pool_maxsize=10,
            ca_certs=authority or None,
        )

    def call(self, request: Callable[..., Any], **arguments: Any) -> Any:
        attempt = 0
        while True:
            try:
                return request(**arguments)
            except exceptions.TransportError as error:
                if error.status_code != TOO_MANY_REQUESTS or attempt == RETRIES:
                    raise self._explained(error) from None  # the cause would show the request
            except exceptions.SerializationError:
                raise SearcherError(
                    f"{self.address.nodes[0]} does not answer as OpenSearch does. Check the URL"
                ) from None
            time.sleep(FIRST_BACKOFF_SECONDS * 2**attempt)
            attempt += 1

    def search(self, index: str, **body: Any) -> Json:
        body.setdefault("track_total_hits", False)
        answer: Json = self.call(
            self.api.search, index=index, body=body, allow_partial_search_results="false"
        )
        shards = answer["_shards"]
        if answer["timed_out"] or shards["failed"] or shards["successful"] < shards["total"]:
            raise self._partial()
        return answer

    def count(self, index: str, query: Json) -> int:
        found = self.search(index, query=query, size=0, track_total_hits=True)
        return int(found["hits"]["total"]["value"])

    def scan(self, index: str, query: Json, fields: list[str]) -> Iterator[Json]:
        """Every match, however many, in the order of their keys.

        Each has `unchanged`, the condition under which a write replaces just that version.
        """
        options: Json = {"sort": ["key"], "size": PAGE, "seq_no_primary_term": True}
        while True:
            answer = self.search(index, query=query, _source=fields, **options)
            hits = answer["hits"]["hits"]
            for hit in hits:
                unchanged = {"if_seq_no": hit["_seq_no"], "if_primary_term": hit["_primary_term"]}
                yield hit["_source"] | {"unchanged": unchanged}
            if len(hits) < PAGE:
                return
            options["search_after"] = hits[-1]["sort"]

    def fetch(self, index: str, ids: Sequence[object], fields: list[str]) -> Iterator[Json | None]:
        """As they are now, refreshed or not."""
        for first in range(0, len(ids), PAGE):
            body = {"ids": list(map(str, ids[first : first + PAGE]))}
            answer = self.call(self.api.mget, index=index, body=body, _source_includes=fields)
            for found in answer["docs"]:
                if "error" in found:
                    raise self._partial()
                yield found["_source"] if found["found"] else None

    def write(self, actions: Iterable[Json]) -> None:
        """On return each is acknowledged. One that is refused does not stop the others."""
        results = helpers.streaming_bulk(
            self.api,
            actions,
            chunk_size=PAGE,
            max_chunk_bytes=BULK_BYTES,
            raise_on_error=False,
            max_retries=RETRIES,
            initial_backoff=FIRST_BACKOFF_SECONDS,  # type: ignore[arg-type]
            yield_ok=False,
        )
        try:
            # Deleting what has gone is reported as a failure, but without an error.
            faults = [item for _, result in results for item in result.values() if "error" in item]
        except exceptions.TransportError as error:
            raise self._explained(error) from None
        # A conditional write that lost to another writer is no longer needed.
        faults = [item for item in faults if item["status"] != CONFLICT]
        if faults:
            cause = faults[0]["error"]
            raise SearcherError(
                f"{self.address} refused {len(faults):,} of the changes ({cause['type']}: "
                f"{cause['reason'][:200]}). The rest are stored: run the command again"
            )

    def refresh(self, index: str) -> None:
        self.call(self.api.indices.refresh, index=index)

    def _partial(self) -> SearcherError:
        return SearcherError(
            f"only part of {self.address} answered. Try again when the cluster is healthy"
        )

    def _explained(self, error: exceptions.TransportError) -> SearcherError:
        node = self.address.nodes[0]
        match error:
            case exceptions.SSLError():
                return SearcherError(
                    f"cannot verify {node} over TLS. Check that it speaks https, and put the "
                    f"path of its authority's certificate in {AUTHORITY}"
                )
            case exceptions.ConnectionTimeout():
                return SearcherError(
                    f"{node} did not answer in time. Try again when it is less busy"
                )
            case exceptions.ConnectionError():
                return SearcherError(f"cannot reach {node}. Check the URL, and that it is running")
            case exceptions.AuthenticationException():
                return SearcherError(f"{node} refused the login. Check {USER} and {PASSWORD}")
            case exceptions.AuthorizationException():
                return SearcherError(f"{self.address} forbids this. Check the rights of {USER}")
            case exceptions.ConflictError():
                return ConflictError(f"another client changed {self.address}. Try again")
            case exceptions.NotFoundError():
                return MissingError(
                    f"no index at {self.address}. Create one with: searcher index FOLDER"
                )
        if error.error == "resource_already_exists_exception":
            return ConflictError(f"{self.address} exists already")
        return SearcherError(
            f"{self.address} failed ({error.status_code} {str(error.error)[:200]}). "
            "Try again when the cluster is healthy"
        )
