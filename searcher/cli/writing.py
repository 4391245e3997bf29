"""`--out`: results as a file."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from searcher import Index
from searcher.api.internal import check_destination
from searcher.cli.output import say

Out = Annotated[
    Path | None,
    Option("--out", metavar="FILE", help="Write a table: .csv, .tsv, .xlsx or .jsonl."),
]
NeighboursOut = Annotated[
    Path | None,
    Option(
        "--out",
        metavar="FILE",
        help="Write a table (.csv, .tsv, .xlsx, .jsonl), a site's map (.json) or a .graphml.",
    ),
]


def check_out(
    out: Path | None,
    location: str | None,
    is_printed: bool,
    inputs: Iterable[str | Path | None] = (),
    *,
    of_neighbours: bool = False,
) -> None:
    """First of all, so that a slip in the name costs no work and changes nothing."""
    if out is None:
        return
    if is_printed:
        raise BadParameter("give --out without another form of output. For JSON, name a .jsonl")
    with Index(location) as index:
        check_destination(index, out, filter(None, inputs), of_neighbours=of_neighbours)


def write_out(index: Index, results: Iterable[object], out: Path) -> None:
    notes = index.write_results(results, out)
    for line in f"wrote {out}", *notes:
        say(line)
