"""`serve` starts the web page and the HTTP API, and `mcp` a server for language models."""

from contextlib import nullcontext, suppress
from importlib.util import find_spec
from typing import Annotated

from typer import Option

from searcher import Index, SearcherError
from searcher.cli.options import Location
from searcher.cli.output import say
from searcher.cli.watching import Watch, watching_in_background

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
    watch: Watch = False,
    location: Location = None,
) -> None:
    """Serve a web page and an HTTP API for the index."""
    _require_extra("serve", "fastapi", "uvicorn")
    from searcher.web import server

    def announce(address: str) -> None:
        say(f"serving at {address} (Ctrl+C stops it)")

    with watching_in_background(location) if watch else nullcontext():
        server.serve(location, server.Access(host, token, read_only), port, announce)


def mcp(watch: Watch = False, location: Location = None) -> None:
    """Let an AI assistant search and read the index, by the Model Context Protocol on stdio."""
    _require_extra("mcp", "mcp")
    from searcher.mcp.server import build_server

    with Index(location, exact_ids=True) as index:
        if not index.exists:  # A client starts us in a folder of its own choosing.
            raise SearcherError(
                f"no index at {index.location}",
                "Create one with `searcher index FOLDER`, and give its full path to --index",
            )
        watching = watching_in_background(location) if watch else nullcontext()
        with watching, suppress(KeyboardInterrupt):
            build_server(index).run("stdio")


def _require_extra(command: str, *packages: str) -> None:
    if not all(map(find_spec, packages)):
        raise SearcherError(
            f"{command} needs the extra `{command}`",
            f'In the project\'s folder, run: pip install ".[{command}]"',
        )
