"""A reverse proxy on loopback, in front of the test node, that behaves as real ones do."""

import threading
from base64 import b64encode
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import httpx

HANG_UP = 0


@dataclass
class Proxy:
    prefix: str = ""
    login: str | None = None
    max_bytes: int = 10**9
    spoil: Callable = lambda method, path, body: None
    """Called once the node has answered. A status, or `HANG_UP`, replaces that answer."""
    is_hung: bool = False
    """Whether it takes requests, and then neither passes them on nor answers."""

    @contextmanager
    def before(self, url, tls=None):
        """Gives the URL of the same index, through this proxy."""
        node = urlsplit(url)
        with (
            httpx.Client(base_url=f"http://{node.netloc}", trust_env=False, timeout=90) as upstream,
            ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server,
        ):
            server.proxy, server.upstream, server.closing = self, upstream, threading.Event()
            if tls:
                server.socket = tls.wrap_socket(server.socket, server_side=True)
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            try:
                scheme = "https" if tls else "http"
                yield f"{scheme}://127.0.0.1:{server.server_port}{self.prefix}{node.path}"
            finally:
                server.closing.set()
                server.shutdown()


class Handler(BaseHTTPRequestHandler):
    def relay(self):
        proxy, body = self.server.proxy, self.rfile.read(int(self.headers["content-length"] or 0))
        if proxy.is_hung:
            return self.server.closing.wait()
        login = proxy.login and f"Basic {b64encode(proxy.login.encode()).decode()}"
        if login and self.headers["authorization"] != login:
            return self.reply(401)
        if not self.path.startswith(f"{proxy.prefix}/"):
            return self.reply(404)
        if len(body) > proxy.max_bytes:
            return self.reply(413)
        path, headers = self.path.removeprefix(proxy.prefix), {"content-type": "application/json"}
        answer = self.server.upstream.request(self.command, path, content=body, headers=headers)
        status = proxy.spoil(self.command, path, body)
        if status is None:
            return self.reply(answer.status_code, answer.content, "application/json")
        return None if status == HANG_UP else self.reply(status)

    do_GET = do_POST = do_PUT = do_DELETE = relay  # noqa: N815

    def reply(self, status, content=b"<html>The proxy's own page</html>", kind="text/html"):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
