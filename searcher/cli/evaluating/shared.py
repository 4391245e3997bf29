"""The options that every protocol takes, and how its report is given."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from searcher.cli.output import progress_bar, say, write_json, write_table
from searcher.evaluation.datasets import Dataset
from searcher.evaluation.drawing import draw
from searcher.evaluation.reports import Report

Folder = Annotated[
    Path | None, Argument(metavar="[FOLDER]", help="A data set. Default: the index.")
]
MeasureNames = Annotated[
    list[str] | None,
    Option("--measure", metavar="NAME|FILE", help="Repeat it to compare others with the first."),
]
Encoder = Annotated[bool, Option("--encoder", help="Index FOLDER with the sentence encoder.")]
Seed = Annotated[int, Option(min=0, help="For whatever is drawn at random.")]
Out = Annotated[
    Path | None,
    Option(metavar="DIR", file_okay=False, help="Write the table as JSON here, and the plots."),
]


@contextmanager
def evaluating(
    folder: Path | None, location: str | None, kb: str | None, encoder: bool
) -> Iterator[Dataset]:
    """With a progress bar, which is gone by the time that the report is printed."""
    with progress_bar() as progress:
        yield Dataset(folder, location, kb, encoder, progress, say)


def present(report: Report, protocol: str, as_json: bool, out: Path | None) -> None:
    """The table comes first, so that a fault in writing the files loses no result."""
    if as_json:
        write_json(report.rows)
    else:
        header = list(dict.fromkeys(key for row in report.rows for key in row))
        write_table(header, [[row.get(key) for key in header] for row in report.rows])
    if out is not None:
        path = out / f"{protocol}.json"
        report.save_rows(path)
        say(f"wrote {path}")
        for plot in report.plots:
            say(f"wrote {draw(plot, out)}")
