"""The command line. A command parses, makes one call, and prints."""

import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

import typer

from searcher import SearcherError
from searcher.cli.wildcards import WildcardCommand

COMMANDS = {
    "search": "searching",
    "related": "searching",
    "compare": "texts",
    "concepts": "texts",
    "classify": "classifying",
    "label": "labelling",
    "screen": "screening",
    "cluster": "grouping",
    "duplicates": "duplicates",
    "serve": "serving",
    "mcp": "serving",
    "index": "indexing",
    "remove": "indexing",
    "move": "indexing",
    "info": "upkeep",
    "export": "upkeep",
    "check": "upkeep",
    "rebuild": "upkeep",
    "backup": "upkeep",
    "restore": "upkeep",
    "judge": "learning",
    "train": "learning",
    "measures": "learning",
    "evaluate": "evaluating",
    "kb": "knowledge",
}
"""The module that has each command, as a function or a group of that name."""
OBJECTS_PER_COLLECTION = 50_000  # With Python's 700, the collector scans live results many times.


def application(arguments: Sequence[str] = ()) -> typer.Typer:
    """If the arguments name a command, only that one is loaded, so that it starts sooner."""
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_searcher)
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        command = getattr(import_module(f"searcher.cli.{COMMANDS[name]}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name, cls=WildcardCommand)(command)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. Without `arguments`, they are those of this process."""
    if arguments is None:
        _run_as_process(sys.argv[1:])
    else:
        _run(application(arguments), arguments)


def search() -> None:
    """The `search` script."""
    _run_as_process(["search", *sys.argv[1:]])


def _run_as_process(arguments: Sequence[str]) -> None:
    """Run a command in a process of our own, whose collector may skip all that is imported.

    Imports leave next to no garbage, and searching them for it takes a tenth of a cold search.
    """
    gc.disable()
    app = application(arguments)
    gc.freeze()
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    gc.enable()
    _run(app, arguments)


def _run(app: typer.Typer, arguments: Sequence[str]) -> None:
    from searcher.cli.output import say

    try:
        try:
            app(list(arguments), prog_name="searcher")
        finally:
            sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, closed the pipe
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except SearcherError as error:
        say(f"error: {error}")
        sys.exit(1)
    except OSError as error:
        say(f"error: {error.filename or 'input or output failed'}: {error.strerror or error}")
        sys.exit(1)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"searcher {version('searcher')}")
        raise typer.Exit


def _searcher(
    version: bool = typer.Option(False, "--version", callback=_print_version, help="Show it."),
) -> None:
    """Find documents like a given one. Start with: searcher search QUERY.txt --in FOLDER"""
