"""Checks access and size limits before a request's body is read."""

import ipaddress
import re
import secrets
from dataclasses import dataclass
from http import HTTPStatus

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from searcher import SearcherError
from searcher.web import limits
from searcher.web.responses import HttpError

MIN_TOKEN_LENGTH = 16  # characters; there is no rate limit, so only length resists guessing

BROWSER_RULES = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        b"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        b"require-trusted-types-for 'script'",  # so that assigning to innerHTML throws
    ),
    (b"cross-origin-opener-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-cache"),
]

_HOST = re.compile(r"(?:\[(?P<address>[0-9a-f:.]+)\]|(?P<name>[^:]+))(?::\d+)?")
_TOKEN = re.compile(rf"[!-~]{{{MIN_TOKEN_LENGTH},}}")
_OWN_SITES = ("same-origin", "none")  # `none` is the address bar or a bookmark


@dataclass(frozen=True)
class Access:
    """Where the server listens, and who may use it. Unsafe combinations are refused."""

    host: str = "127.0.0.1"
    token: str | None = None
    read_only: bool = False

    def __post_init__(self) -> None:
        if self.token is None and not is_loopback(self.host):
            raise SearcherError(
                f"other machines can reach {self.host!r}, so it needs a token",
                "Set SEARCHER_TOKEN or --token, or leave out --host",
            )
        if self.token is not None and not _TOKEN.fullmatch(self.token):
            raise SearcherError(
                f"a token needs at least {MIN_TOKEN_LENGTH} ASCII characters, and no spaces",
                "Make one with: openssl rand -hex 16",
            )


class Guard:
    """ASGI middleware that refuses foreign, unauthorised and oversized requests.

    The page's own files hold no data, so they need no token.
    """

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limits.MAX_BODY_BYTES:  # a chunked body states no length
                raise _too_large()
            return message

        async def send_with_rules(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *BROWSER_RULES]
            await send(message)

        refusal = self._find_refusal(scope["path"], Headers(scope=scope))
        answer: ASGIApp = refusal.response() if refusal else self._app
        await answer(scope, receive_within_limit, send_with_rules)

    def _find_refusal(self, path: str, headers: Headers) -> HttpError | None:
        host = headers.get("host", "").lower()
        # This stops DNS rebinding. A token does that too, since another site cannot know it.
        if self._token is None and not _names_loopback(host):
            return HttpError(
                HTTPStatus.FORBIDDEN,
                "this server answers only to localhost",
                "To use another name, give it a token",
            )
        if path == "/" or path.startswith("/static/"):
            return None
        if _is_from_another_site(headers, host):
            return HttpError(HTTPStatus.FORBIDDEN, "other web pages may not use this server")
        if self._token is not None and not _has_token(headers, self._token):
            return HttpError(
                HTTPStatus.UNAUTHORIZED,
                "the token is missing or wrong",
                "Send the header Authorization: Bearer TOKEN",
                {"WWW-Authenticate": "Bearer"},
            )
        if int(headers.get("content-length", 0)) > limits.MAX_BODY_BYTES:
            return _too_large()
        return None


def is_loopback(host: str) -> bool:
    """Return whether the host is spelt as a loopback name or address.

    DNS is not asked, because someone else may control what a name resolves to.
    """
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _names_loopback(host_header: str) -> bool:
    match = _HOST.fullmatch(host_header)
    return match is not None and is_loopback(match["address"] or match["name"])


def _is_from_another_site(headers: Headers, host: str) -> bool:
    # Browsers leave Origin out of an image's or a script's GET, but not Sec-Fetch-Site.
    origins = (None, f"http://{host}", f"https://{host}")
    site = headers.get("sec-fetch-site", "none")
    return headers.get("origin") not in origins or site not in _OWN_SITES


def _has_token(headers: Headers, token: str) -> bool:
    scheme, _, offered = headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and secrets.compare_digest(offered.encode(), token.encode())


def _too_large() -> HttpError:
    return HttpError(
        HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
        f"the request is over {limits.MAX_BODY_BYTES // limits.MB} MB",
        "Split it up, or use the command line",
    )
