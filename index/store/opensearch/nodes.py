"""Connections that notice a hung node quickly, and remember which node was asked last."""

import math
import time
from contextvars import ContextVar
from typing import Any

from opensearchpy import Urllib3HttpConnection, exceptions

PROBE_SECONDS = 5  # a live node answers a probe in milliseconds
PROBE_INTERVAL_SECONDS = 30  # under the minute for which opensearch-py rests a failed node

last_node = ContextVar[str]("last_node")
"""The URL to which this thread sent its latest request, so that an error names that node."""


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
