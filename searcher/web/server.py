"""Listening, and running the application."""

import errno
import mimetypes
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from index.base.errors import SearcherError
from index.base.threads import on_one_thread
from searcher.web.app import application
from searcher.web.guard import Access
from searcher.web.served import ServedIndex

FAREWELL_SECONDS = 5  # for requests under way, once the server is told to stop


def serve(location: str | None, access: Access, port: int, announce: Callable[[str], None]) -> None:
    """Until interrupted. `announce` gets the page's address once requests can be sent."""
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may call it plain text
    with ServedIndex(location) as index:
        _warm_up(index)
        with listen(access.host, port) as listener, on_one_thread():
            server = server_for(index, access)
            announce(address_of(listener))
            with suppress(KeyboardInterrupt):
                server.run([listener])


def server_for(index: ServedIndex, access: Access) -> uvicorn.Server:
    config = uvicorn.Config(
        application(index, access),
        log_level="warning",  # an access log would list the ids that people look at
        ws="none",
        server_header=False,
        timeout_graceful_shutdown=FAREWELL_SECONDS,
    )
    return uvicorn.Server(config)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SearcherError(f"port {port} is in use. Choose another with --port") from error
        raise SearcherError(
            f"cannot listen on {host}, port {port}: {error.strerror}. Check --host and --port"
        ) from error
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def _warm_up(index: ServedIndex) -> None:
    """The first search loads the knowledge base and the model, or says what is wrong."""
    if len(index):
        index.search("a first search")
