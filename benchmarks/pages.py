"""Writes measured tables and plots into the docs."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from searcher.evaluation.drawing import draw
from searcher.evaluation.reports import Plot

CHECKOUT = Path(__file__).parents[1]
DOCS = CHECKOUT / "docs" / "internals"
"""The folder of the pages that hold measured figures."""


def write_table(page: Path, name: str, header: Sequence[str], rows: Iterable[Sequence]) -> None:
    """Replace the page's block of this name, or add one at its end."""
    lines = [header, ["---"] * len(header), *rows]
    table = "".join(f"| {' | '.join(map(_cell, line))} |\n" for line in lines)
    print(f"{name}\n{table}", flush=True)
    start, end = f"<!-- table: {name} -->\n", "<!-- end -->\n"
    block, text = start + table + end, page.read_text("utf-8") if page.exists() else ""
    text, found = re.subn(f"(?s){re.escape(start)}.*?{end}", lambda _: block, text)
    page.write_text(text if found else f"{text}\n{block}", "utf-8")


def read_table(page: Path, name: str) -> list[dict[str, str]]:
    block = page.read_text("utf-8").partition(f"<!-- table: {name} -->\n")[2].partition("<!--")[0]
    header, _, *rows = ([c.strip() for c in line.split("|")[1:-1]] for line in block.splitlines())
    return [dict(zip(header, row, strict=True)) for row in rows]


def write_plot(docs: Path, plot: Plot) -> None:
    (docs / "plots").mkdir(exist_ok=True)
    draw(plot, docs / "plots")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{round(value, 3) + 0:.3f}"  # adding 0 drops the sign of -0.0
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)
