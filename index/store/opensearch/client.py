"""Sends requests to a cluster. A failure becomes one message, and never a partial answer.

A request whose reply is lost is sent again, though the cluster may have applied it. So every write
must be safe to repeat: it names its id, and a conflict may be with its own first attempt.
"""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from opensearchpy import OpenSearch, Urllib3HttpConnection, exceptions, helpers

from index.base.errors import SearcherError
from index.store.opensearch.address import (
    AUTHORITY,
    PASSWORD,
    USER,
    Address,
    authority_file,
    login_headers,
)

Json = dict[str, Any]

TIMEOUT_SECONDS = 90  # longer than the minute for which a write waits for a shard's new primary
RETRIES = 6  # after a 429: about half a minute in all
FIRST_BACKOFF_SECONDS = 0.5
PAGE = 1_000
BULK_BYTES = 10 * 2**20  # within the 5 to 15 MiB that OpenSearch recommends

_SIZE_LIMITS = "http.max_content_length, or the limit of a proxy in between"
_WRONG_URL_STATUSES = {*range(300, 400), HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED}
PROBE_SECONDS = 5  # a live node answers a probe in milliseconds
PROBE_INTERVAL_SECONDS = 30  # under the minute for which opensearch-py rests a failed node

last_node = ContextVar[str]("last_node")
"""The URL to which this thread sent its latest request, so that an error names that node."""


class ConflictError(SearcherError):
    """Another client wrote it first, or this request did before its reply was lost."""


class MissingError(SearcherError):
    """The index or the document is not there."""


@dataclass(frozen=True)
class Refusal:
    """A change that the cluster would refuse again."""

    id: str
    is_too_large: bool
    cause: str


class Client:
    def __init__(self, address: Address) -> None:
        self.address, has_peers = address, len(address.nodes) > 1
        self.api = OpenSearch(
            list(address.nodes),
            headers=login_headers(),
            verify_certs=True,
            timeout=TIMEOUT_SECONDS,
            max_retries=len(address.nodes),
            retry_on_timeout=has_peers,
            connection_class=Node,
            has_peers=has_peers,
            pool_maxsize=10,
            ca_certs=authority_file(),
        )

    def call(self, request: Callable[..., Any], **arguments: Any) -> Any:
        attempt = 0
        while True:
            try:
                return request(**arguments)
            except exceptions.TransportError as error:
                if error.status_code != HTTPStatus.TOO_MANY_REQUESTS or attempt == RETRIES:
                    raise self._explain(error) from None  # the cause would show the request
            except exceptions.SerializationError:
                raise self._not_opensearch() from None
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
        """Yield every match, in the order of their keys.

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
        """Yield these records as they are now, even before a refresh. A missing one is None."""
        for first in range(0, len(ids), PAGE):
            body = {"ids": list(map(str, ids[first : first + PAGE]))}
            answer = self.call(self.api.mget, index=index, body=body, _source_includes=fields)
            for found in answer["docs"]:
                if "error" in found:
                    raise self._partial()
                yield found["_source"] if found["found"] else None

    def write(self, actions: Iterable[Json]) -> None:
        """Apply the actions, and wait for each. One that is refused does not stop the others."""
        if refusals := self.offer(list(actions)):
            raise self.refused([refusal.cause for refusal in refusals])

    def offer(self, actions: Sequence[Json]) -> list[Refusal]:
        """Apply the actions as `write` does, but return the refusals of faulty ones."""
        faults = self._faults(actions)
        lasting = HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE
        if passing := [_cause(fault) for fault in faults if fault["status"] not in lasting]:
            raise self.refused(passing, "run the command again")
        return [Refusal(fault["_id"], _is_too_large(fault), _cause(fault)) for fault in faults]

    def refused(self, causes: Sequence[str], remedy: str = "") -> SearcherError:
        return SearcherError(
            f"{self.address} refused {len(causes):,} of the changes ({causes[0]})",
            f"The rest are stored{remedy and ': '}{remedy}",
        )

    def refresh(self, index: str) -> None:
        self.call(self.api.indices.refresh, index=index)

    def _faults(self, actions: Sequence[Json]) -> list[Json]:
        """Send a bulk request, and return its failed items. One that is too large is halved."""
        faults = list(self._bulk(actions))
        large = {fault["_id"] for fault in faults if _is_too_large(fault)}
        if len(large) < 2:  # it was alone in its request
            return faults
        again = [action for action in actions if action["_id"] in large]
        others = [fault for fault in faults if not _is_too_large(fault)]
        half = len(again) // 2
        return others + self._faults(again[:half]) + self._faults(again[half:])

    def _bulk(self, actions: Sequence[Json]) -> Iterator[Json]:
        results = helpers.streaming_bulk(
            self.api,
            actions,
            chunk_size=PAGE,
            max_chunk_bytes=BULK_BYTES,
            raise_on_error=False,
            raise_on_exception=False,
            max_retries=RETRIES,
            initial_backoff=FIRST_BACKOFF_SECONDS,  # type: ignore[arg-type]
            yield_ok=False,
        )
        try:
            for item in (item for _, result in results for item in result.values()):
                if "exception" in item and not _is_too_large(item):
                    raise self._explain(item["exception"])
                # Deleting what has gone is reported as a failure, but without an error.
                # A conditional write that lost, to another writer or to itself, is not needed.
                if "error" in item and item["status"] != HTTPStatus.CONFLICT:
                    yield item
        except exceptions.SerializationError:
            raise self._not_opensearch() from None

    def _not_opensearch(self) -> SearcherError:
        return SearcherError(
            f"{last_node.get()} does not answer as OpenSearch does", "Check the URL"
        )

    def _partial(self) -> SearcherError:
        return SearcherError(
            f"only part of {self.address} answered", "Try again when the cluster is healthy"
        )

    def _explain(self, error: exceptions.TransportError) -> SearcherError:
        node = last_node.get()
        match error:
            case exceptions.SSLError():
                return SearcherError(
                    f"cannot verify {node} over TLS",
                    "Check that it speaks https, and put the path of its authority's certificate "
                    f"in {AUTHORITY}",
                )
            case exceptions.ConnectionTimeout():
                return SearcherError(
                    f"{node} did not answer in time", "Try again when it is less busy"
                )
            case exceptions.ConnectionError():
                return SearcherError(
                    f"cannot reach {node}", "Check the URL, and that it is running"
                )
            case exceptions.AuthenticationException():
                return SearcherError(f"{node} refused the login", f"Check {USER} and {PASSWORD}")
            case exceptions.AuthorizationException():
                return SearcherError(f"{self.address} forbids this", f"Check the rights of {USER}")
            case exceptions.ConflictError():
                return ConflictError(f"another client changed {self.address}", "Try again")
            case exceptions.NotFoundError() if _is_from_opensearch(error):
                return MissingError(
                    f"no index at {self.address}", "Create one with: searcher index FOLDER"
                )
        if error.error == "resource_already_exists_exception":
            return ConflictError(f"{self.address} exists already")
        if error.status_code == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            return SearcherError(f"a request is too large for {node}", f"Raise {_SIZE_LIMITS}")
        if error.status_code in _WRONG_URL_STATUSES or "no handler found" in str(error.error):
            return self._not_opensearch()
        return SearcherError(
            f"{node} failed ({error.status_code} {str(error.error)[:200]})",
            "Try again when the cluster is healthy",
        )


def _is_from_opensearch(error: exceptions.TransportError) -> bool:
    """Return whether OpenSearch sent this error. A proxy's 404 says nothing about the index."""
    is_document = isinstance(error.info, dict) and "found" in error.info
    return is_document or error.error == "index_not_found_exception"


def _is_too_large(fault: Json) -> bool:
    return bool(fault["status"] == HTTPStatus.REQUEST_ENTITY_TOO_LARGE)


def _cause(fault: Json) -> str:
    if _is_too_large(fault):
        return f"the cluster takes no request this large. Split it up, or raise {_SIZE_LIMITS}"
    return f"{fault['error']['type']}: {fault['error']['reason'][:200]}"


class Node(Urllib3HttpConnection):
    """A connection to one node, which is probed before use if another could take its place.

    A request may rightly take over a minute, so its own timeout is slow to reveal a hung node.
    A node that has just failed its probe is asked again only when no other is left, and then
    gets the whole timeout.
    """

    def __init__(self, *, has_peers: bool, **options: Any) -> None:
        super().__init__(**options)
        self._has_peers, self._probed_at = has_peers, -math.inf

    def perform_request(self, *arguments: Any, **options: Any) -> Any:
        last_node.set(self.host + self.url_prefix)
        if self._has_peers and time.monotonic() - self._probed_at > PROBE_INTERVAL_SECONDS:
            self._probe()
        return super().perform_request(*arguments, **options)

    def _probe(self) -> None:
        """Raise `ConnectionError` unless the node answers. A refusal is an answer too."""
        try:
            super().perform_request("GET", "/", timeout=PROBE_SECONDS)
        except exceptions.TransportError as error:
            if isinstance(error, exceptions.ConnectionError):
                raise
        finally:
            self._probed_at = time.monotonic()
