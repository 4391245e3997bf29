"""Opens the listening socket, and runs the application on it."""

import errno
import mimetypes
import os
import signal
import socket
import threading
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from threadpoolctl import threadpool_limits

from searcher import SearcherError
from searcher.web.app import build_app
from searcher.web.guard import Access

__all__ = ["Access", "address_of", "listen", "serve", "server_for"]

SHUTDOWN_SECONDS = 5  # how long running requests may take once the server is told to stop


def serve(location: str | None, access: Access, port: int, announce: Callable[[str], None]) -> None:
    """Serve until interrupted. `announce` gets the page's address once requests can be sent."""
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may call it plain text
    server = server_for(location, access)
    # Requests already run side by side, so more BLAS threads would only compete with them.
    with listen(access.host, port) as listener, threadpool_limits(1):
        announce(address_of(listener))
        _exit_cleanly_on_signals(server)
        with suppress(KeyboardInterrupt):
            server.run([listener])


def _exit_cleanly_on_signals(server: uvicorn.Server) -> None:
    """Handle SIGTERM and SIGHUP, which uvicorn raises again once it has stopped.

    Their default handlers would skip all clean-up.
    """

    def stop(*_: object) -> None:
        server.should_exit = True
        # An ordinary exit waits for every thread, and a clustering may run for minutes.
        deadline = threading.Timer(2 * SHUTDOWN_SECONDS, os._exit, [0])
        deadline.daemon = True
        deadline.start()

    for number in (
        getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)
    ):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, stop)


def server_for(location: str | None, access: Access) -> uvicorn.Server:
    config = uvicorn.Config(
        build_app(location, access),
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
            raise SearcherError(f"port {port} is in use", "Choose another with --port") from error
        raise SearcherError(
            f"cannot listen on {host}, port {port}: {error.strerror}", "Check --host and --port"
        ) from error
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
