"""`screen`."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from searcher import (
    STOPPING_CONFIDENCE,
    STOPPING_RECALL,
    Index,
    ScreeningDecision,
    ScreeningProgress,
    SearcherError,
)
from searcher.cli.options import AsJson, Location
from searcher.cli.output import counted, say, shortened, shown_path, write, write_json, write_table
from searcher.cli.screening_session import Session, summarise
from searcher.cli.writing import Overrule, check_out, report_import, write_out

CURVE_WIDTH, CURVE_HEIGHT = 60, 10


def screen(
    about: Annotated[
        str | None, Option(metavar="TEXT", help="What the review is about, to start from.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the next records as a sheet, .ris or .bib.")
    ] = None,
    top: Annotated[int, Option(min=1, help="How many records the sheet has.")] = 20,
    sheet: Annotated[
        Path | None, Option("--from", metavar="FILE", help="Store the decisions of a sheet.")
    ] = None,
    overrule: Overrule = False,
    status: Annotated[
        bool, Option("--status", help="Show the recall curve, and whether you can stop.")
    ] = False,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the recall curve: .png, .svg or .pdf.")
    ] = None,
    prisma: Annotated[
        Path | None, Option(metavar="FILE", help="Write the counts for a PRISMA diagram.")
    ] = None,
    listing: Annotated[bool, Option("--list", help="List the decisions in order.")] = False,
    undo: Annotated[bool, Option("--undo", help="Take back the latest decision.")] = False,
    recall: Annotated[float, Option(help="The share of the includes to find.")] = STOPPING_RECALL,
    confidence: Annotated[
        float, Option(help="How sure to be of that before stopping.")
    ] = STOPPING_CONFIDENCE,
    location: Location = None,
    as_json: AsJson = False,
) -> None:
    """Screen a review's records, the likeliest include first, and learn from each decision."""
    has_files = any((out, sheet, plot, prisma))
    if (listing or undo) and listing + undo + (has_files or status) > 1:
        raise BadParameter("give --list or --undo alone")
    if overrule and sheet is None:
        raise BadParameter("--overrule goes with --from")
    if as_json and not (listing or undo or has_files or status):
        raise BadParameter("--json goes with --status, --list or --undo")
    check_out(prisma, location, False, [sheet, out])
    with Index(location) as index:
        screening = index.screening
        if listing:
            _write_decisions(screening.decisions(), as_json)
        elif undo:
            if not (undone := screening.undo()):
                raise SearcherError("there is no decision to take back")
            _write_decisions([undone], as_json)
            say("took back this decision")
        elif not (has_files or status):
            Session(screening, about, recall, confidence).run()
        else:
            if sheet:
                imported = index.labels.import_sheet(sheet, overrule=overrule)
                report_import(imported)
                say(f"stored {counted(len(imported.applied), 'decision')}")
            if out and (records := screening.next(top, about=about)):
                write_out(index, records, out)
            if prisma:
                write_out(index, screening.prisma(), prisma)
            if plot:
                screening.draw_curve(plot)
                say(f"wrote {plot}")
            progress = screening.progress(recall=recall, confidence=confidence)
            _write_progress(progress, as_json, has_curve=status)


def _write_decisions(decisions: list[ScreeningDecision], as_json: bool) -> None:
    if not decisions:
        say("no decisions yet")
    elif as_json:
        write_json(decisions)
    else:
        rows = [(each.decision, shown_path(each.id), shortened(each.title)) for each in decisions]
        write_table(["decision", "id", "title"], rows)


def _write_progress(progress: ScreeningProgress, as_json: bool, *, has_curve: bool) -> None:
    if as_json:
        write_json([progress])
        return
    if has_curve and progress.included:
        for line in _draw_curve(progress):
            write(line)
    write(summarise(progress))
    if has_curve and progress.duplicates:
        write(f"{counted(progress.duplicates, 'duplicate')} left out")
    if progress.excluded_in_bulk:
        write(f"{progress.excluded_in_bulk:,} excluded in bulk, which the stopping test leaves out")
    if has_curve:
        goal, level = f"{100 * progress.recall:g}% recall", 1 - progress.confidence
        write(f"Stopping test for {goal}: p = {progress.p_value:.3f}, to be below {level:g}")
    write(progress.verdict)


def _draw_curve(progress: ScreeningProgress) -> list[str]:
    """Return a chart of the includes that were found, over the whole collection."""
    columns = -(-CURVE_WIDTH * progress.read // progress.total)
    found = [
        sum(place * CURVE_WIDTH <= column * progress.total for place in progress.found_at)
        for column in range(1, columns + 1)
    ]
    height, top = min(CURVE_HEIGHT, progress.included), f"{progress.included:,}"
    lines = ["Includes found"]
    for row in reversed(range(height)):
        bars = "".join("#" if count * height > row * progress.included else " " for count in found)
        lines.append(f"{top if row == height - 1 else '':>{len(top)}} |{bars}")
    margin, end = " " * len(top), f"{progress.total:,} records"
    return [*lines, f"{margin} +{'-' * CURVE_WIDTH}", f"{margin}  0{end:>{CURVE_WIDTH - 1}}", ""]
