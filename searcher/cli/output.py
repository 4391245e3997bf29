"""Printing: tables and JSON Lines to stdout, all else to stderr. Users' text stays text."""

import json
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from searcher import Progress, json_object

_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
TITLE_WIDTH = 60  # ids and paths are never cut

json_line = json.JSONEncoder(default=json_object, check_circular=False).encode


def plain(text: str) -> str:
    """On one line, with nothing that a terminal would act on."""
    return _CONTROLS.sub("\ufffd", " ".join(text.split()))


def printable(text: str) -> str:
    """Return the text with its line breaks and its length, but nothing that a terminal acts on."""
    return _CONTROLS.sub(
        lambda c: c[0] if c[0] == "\n" else " " if c[0].isspace() else "\ufffd", text
    )


class Emphasised(str):
    """A line that is `plain` already, but for its emphasis."""

    @classmethod
    def of(cls, pieces: Iterable[tuple[str, bool]]) -> "Emphasised":
        """The marked pieces are bold on a terminal, and between asterisks elsewhere."""
        on, off = ("\x1b[1m", "\x1b[0m") if _is_styled() else ("**", "**")
        line = ""
        for text, is_marked in pieces:
            safe = _CONTROLS.sub("\ufffd", re.sub(r"\s+", " ", text))
            line += f"\1{safe}\2" if is_marked else safe
        line = re.sub("\2([ -]?)\1", r"\1", line)  # marks side by side become one
        return cls(line.replace("\1", on).replace("\2", off))


def say(message: str) -> None:
    print(plain(message), file=sys.stderr)


def write(line: str) -> None:
    """What the terminal's encoding lacks is escaped. A closed pipe ends the command quietly."""
    encoding = sys.stdout.encoding or "utf-8"
    try:
        print(line.encode(encoding, "backslashreplace").decode(encoding))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(0)


def write_json(rows: Iterable[object]) -> None:
    """Each row is a dataclass or a dict."""
    for row in rows:
        write(json_line(row))


def shown_path(id: str | None) -> str | None:
    """An absolute path, relative to the working directory if it lies below it."""
    with suppress(OSError):
        return id and id.removeprefix(os.getcwd().rstrip(os.sep) + os.sep)  # noqa: PTH109
    return id


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def write_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], notes: Sequence[Sequence[str]] = ()
) -> None:
    """Columns with no values are left out. `notes` are lines to put under each row."""
    from rich.cells import cell_len

    body = list(rows)
    kept = [at for at in range(len(header)) if any(row[at] is not None for row in body)]
    numeric = [all(isinstance(row[at], int | float | None) for row in body) for at in kept]
    cells = [[plain(header[at]) for at in kept], *([_cell(row[at]) for at in kept] for row in body)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for number, line in enumerate(cells if body else []):
        padded = []
        for cell, width, is_number in zip(line, widths, numeric, strict=True):
            padding = " " * (width - cell_len(cell))
            padded.append(padding + cell if is_number else cell + padding)
        text = "  ".join(padded).rstrip()
        write(f"\x1b[1m{text}\x1b[0m" if number == 0 and _is_styled() else text)
        for note in notes[number - 1] if number and notes else ():
            write(f"      {note if isinstance(note, Emphasised) else plain(note)}")


def write_facts(facts: Mapping[str, object], indent: str = "") -> None:
    width = max((len(plain(name)) for name in facts), default=0)
    for name, value in facts.items():
        if isinstance(value, Mapping) and value:
            write(f"{indent}{plain(name)}")
            write_facts(value, indent + "  ")
        elif value not in (None, [], {}):
            shown = ", ".join(map(_cell, value)) if isinstance(value, list) else _cell(value)
            write(f"{indent}{plain(name):{width}}  {shown}")


def shortened(text: str | None, length: int = TITLE_WIDTH) -> str | None:
    line = text and plain(text[: 4 * length])
    return line if line is None or len(line) <= length else f"{line[: length - 1].rstrip()}…"


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """On a terminal only. It vanishes when the work is done."""
    if not sys.stderr.isatty():
        yield lambda step, done, total: None
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(console=Console(stderr=True), transient=True) as bar:
        tasks: dict[str, progress.TaskID] = {}

        def show(step: str, done: int, total: int | None) -> None:
            if step not in tasks:
                if tasks:
                    bar.remove_task(tasks.popitem()[1])
                tasks[step] = bar.add_task(step, total=total)
            bar.update(tasks[step], completed=done, total=total)

        yield show


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "" if value is None else plain(str(value))


def _is_styled() -> bool:
    return sys.stdout.isatty() and "NO_COLOR" not in os.environ
