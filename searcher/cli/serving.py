"""The `serve` command, which starts the web page and the HTTP API."""

from importlib.util import find_spec
from typing import Annotated

from typer import Option

from searcher import SearcherError
from searcher.cli.options import Location
from searcher.cli.output import say

DEFAULT_PORT = 8000


def serve(
    port: Annotated[
        int, Option(min=0, max=65535, help="The port to listen on. 0 picks a free one.")
    ] = DEFAULT_PORT,
    host: Annotated[
        str,
        Option(
            metavar="ADDRESS",
            help="The address to listen on. If other machines can reach it, set a token.",
        ),
    ] = "127.0.0.1",
    token: Annotated[
        str | None,
        Option(envvar="SEARCHER_TOKEN", help="A secret that every request must carry."),
    ] = None,
    read_only: Annotated[
        bool, Option("--read-only", help="Refuse additions, removals, ratings and training.")
    ] = False,
    location: Location = None,
) -> None:
    """Serve a web page and an HTTP API for the index."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise SearcherError(
            "serve needs the extra `serve`", 'In the project\'s folder, run: pip install ".[serve]"'
        )
    from searcher.web import server

    def announce(address: str) -> None:
        say(f"serving at {address} (Ctrl+C stops it)")

    server.serve(location, server.Access(host, token, read_only), port, announce)
