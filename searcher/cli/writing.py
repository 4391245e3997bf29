"""`--out`, which writes results as a file, and the report on a table that comes back."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from searcher import Index, SearcherError, SheetImport
from searcher.cli.output import counted, say, shown_path

Out = Annotated[
    Path | None,
    Option("--out", metavar="FILE", help="Write a .csv, .tsv, .xlsx, .jsonl, .ris or .bib."),
]
NeighboursOut = Annotated[
    Path | None,
    Option(
        "--out",
        metavar="FILE",
        help="Write a table (.csv, .tsv, .xlsx, .jsonl), a site's map (.json) or a .graphml.",
    ),
]
Site = Annotated[
    Path | None,
    Option("--site", metavar="FOLDER", help="Which source is the site, for a .json or .graphml."),
]
Overrule = Annotated[
    bool, Option("--overrule", help="Let the table's edits replace decisions made in the index.")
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
        index.check_destination(out, filter(None, inputs), neighbours=of_neighbours)


def write_out(index: Index, results: Iterable[object], out: Path, site: Path | None = None) -> None:
    notes = index.write_results(results, out, site=site)
    for line in f"wrote {out}", *notes:
        say(line)


def report_import(imported: SheetImport[Any]) -> None:
    """List the edits that were not applied, and fail if there are any."""
    for note in imported.notes:
        say(note)
    for each in imported.conflicts:
        say(f"conflict: {each.place}: {each.value!r} for {shown_path(each.id)}: {each.reason}")
    if imported.conflicts:
        raise SearcherError(
            f"did not apply {counted(len(imported.conflicts), 'cell')}, and applied "
            f"{len(imported.applied):,}",
            "Mend those rows, or add --overrule to replace the decisions in the index",
        )
