"""MkDocs hooks that generate the reference pages from the code."""

import inspect
import io
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from typing import Any

from typer.main import get_command

import searcher
from searcher.cli import application


def on_page_markdown(markdown: str, **_: object) -> str:
    for name, generate in ("commands", describe_commands), ("python", describe_python_api):
        if (marker := f"<!-- generated: {name} -->") in markdown:
            markdown = markdown.replace(marker, "\n\n".join(generate()))
    return markdown


def describe_commands(group: Any = None, path: tuple[str, ...] = ()) -> Iterator[str]:
    """Yield a section with the help of each command."""
    for name, command in (group or get_command(application())).commands.items():
        if hasattr(command, "commands"):
            yield from describe_commands(command, (*path, name))
            continue
        with redirect_stdout(io.StringIO()) as help_text, suppress(SystemExit):
            application()([*path, name, "--help"], prog_name="searcher")
        yield f"## {' '.join([*path, name])}\n\n```text\n{help_text.getvalue()}```"


def describe_python_api() -> Iterator[str]:
    """Yield an mkdocstrings directive for `Index`, its parts, and every other public name."""
    public = [getattr(searcher, name) for name in searcher.__all__]
    for each in dict.fromkeys([searcher.Index, *_parts_of_index(), *public]):
        if inspect.isclass(each) or inspect.isfunction(each):
            yield f"::: {each.__module__}.{each.__qualname__}"


def _parts_of_index() -> Iterator[type]:
    """Yield the classes of properties such as `Index.labels`."""
    index = searcher.Index("unused")
    for name, member in vars(searcher.Index).items():
        is_public = isinstance(member, property) and not name.startswith("_")
        if is_public and type(getattr(index, name)).__module__.startswith("searcher.api"):
            yield type(getattr(index, name))
