"""Where an index is, from its URL, and the login to it, from the environment."""

import os
import re
from base64 import b64encode
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, quote, urlsplit

from index.base.errors import SearcherError

USER, PASSWORD, AUTHORITY = (f"SEARCHER_OPENSEARCH_{name}" for name in ("USER", "PASSWORD", "CA"))
MAX_PORT = 65_535

_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]{0,199}")
_HOST = re.compile(r"(?:\[[0-9a-fA-F:.]+\]|[\w.-]+)(?::([0-9]{1,5}))?")


@dataclass(frozen=True)
class Address:
    nodes: tuple[str, ...]
    """The nodes' URLs, each with the path under which a proxy serves the cluster."""
    name: str
    shards: int = 1
    replicas: int | None = None

    @classmethod
    def parse(cls, url: str) -> "Address":
        if "@" in url:  # the URL is not repeated, since it holds a secret
            raise SearcherError("the URL holds credentials", f"Put them in {USER} and {PASSWORD}")
        scheme, _, rest = url.partition("://")
        hosts, _, tail = rest.partition("/")
        parts = urlsplit(f"/{tail.lstrip('/')}")
        prefix, _, name = parts.path.rstrip("/").rpartition("/")
        options = dict(parse_qsl(parts.query))
        if not (
            _NAME.fullmatch(name)
            and all(map(_is_host, hosts.split(",")))
            and options.keys() <= {"shards", "replicas"}
            and all(value.isdecimal() for value in options.values())
            and int(options.get("shards", 1))
        ):
            raise SearcherError(
                "cannot read the index's URL",
                "Write https://HOST:PORT/NAME, with NAME in lower case; it may list hosts with "
                "commas, and end in ?shards=4&replicas=1",
            )
        prefix = quote(os.fsencode(prefix), safe="/%:+,=")
        nodes = tuple(f"{scheme.lower()}://{host}{prefix}" for host in hosts.split(","))
        return cls(nodes, name, **{option: int(value) for option, value in options.items()})

    def __str__(self) -> str:
        return f"{self.nodes[0]}/{self.name}"


def login_headers() -> dict[str, str]:
    """Return the login headers in UTF-8. opensearch-py's own `http_auth` would use Latin-1."""
    if not (user := os.environ.get(USER)):
        return {}
    login = f"{user}:{os.environ.get(PASSWORD, '')}".encode(errors="surrogateescape")
    return {"authorization": f"Basic {b64encode(login).decode()}"}


def authority_file() -> str | None:
    """Return the certificate file of a private authority, if the user has named one."""
    if not (path := os.environ.get(AUTHORITY)):
        return None
    if not (file := Path(path).expanduser()).is_file():
        raise SearcherError(
            f"no file at {path}", f"Put the path of a PEM certificate in {AUTHORITY}"
        )
    return str(file)


def _is_host(host: str) -> bool:
    match = _HOST.fullmatch(host)
    return match is not None and int(match[1] or 0) <= MAX_PORT
