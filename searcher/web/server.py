"""Listening, and running the application."""

import errno
import mimetypes
import signal
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from searcher import SearcherError
from searcher.api.serving import on_one_thread
from searcher.web.app import application
from searcher.web.guard import Access

__all__ = ["Access", "address_of", "listen", "serve", "server_for"]

SHUTDOWN_SECONDS = 5  # for requests under way, once the server is told to stop


def serve(location: str | None, access: Access, port: int, announce: Callable[[str], None]) -> None:
    """Until interrupted. `announce` gets the page's address once requests can be sent."""
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may call it plain text
    server = server_for(location, access)
    with listen(access.host, port) as listener, on_one_thread():
        announce(address_of(listener))
        # Uvicorn raises the signal again once it has stopped. By default that would end the
        # process at once, without the clean-up that an ordinary exit does.
        for name in "SIGTERM", "SIGHUP":
            if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
                signal.signal(getattr(signal, name), server.handle_exit)
        with suppress(KeyboardInterrupt):
            server.run([listener])


def server_for(location: str | None, access: Access) -> uvicorn.Server:
    config = uvicorn.Config(
        application(location, access),
        log_level="warning",  # an access log would list the ids that people look at
        ws="none",
        server_header=False,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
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
