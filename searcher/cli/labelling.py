"""`label`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from searcher import Index, Label, SearcherError
from searcher.cli.options import AsJson, Location
from searcher.cli.output import counted, say, shown_path, write_json, write_table
from searcher.cli.writing import Overrule, report_import

NO_LABEL = "(none)"
UNDO = "To take it back: searcher label --undo"


def label(
    ids: Annotated[list[str] | None, Argument(metavar="ID...", help="Ids or paths.")] = None,
    name: Annotated[str | None, Option("--as", metavar="NAME", help="The label to give.")] = None,
    clear: Annotated[bool, Option("--clear", help="Leave them without a label.")] = False,
    confirm: Annotated[
        bool, Option("--confirm", help="Accept their suggested labels; without ids, all.")
    ] = False,
    old: Annotated[
        str | None, Option("--rename", metavar="OLD", help="Rename this label, with --as.")
    ] = None,
    table: Annotated[
        Path | None, Option("--from", metavar="FILE", help="Apply the labels edited in a table.")
    ] = None,
    overrule: Overrule = False,
    listing: Annotated[bool, Option("--list", help="List the labels given so far.")] = False,
    undo: Annotated[bool, Option("--undo", help="Take back the latest change.")] = False,
    location: Location = None,
    as_json: AsJson = False,
) -> None:
    """Label documents in the index. Their files stay as they are."""
    actions = (name is not None, clear, confirm, table is not None, listing, undo)
    takes_ids = clear or (name is not None and old is None)
    if (
        sum(actions) != 1
        or (old is not None and name is None)
        or (not confirm and bool(ids) != takes_ids)
    ):
        raise BadParameter(
            "give ids with --as NAME, --clear or --confirm; or --rename OLD --as NEW; "
            "or one of --confirm, --from, --list and --undo"
        )
    if overrule and table is None:
        raise BadParameter("--overrule goes with --from")
    imported = None
    with Index(location) as index:
        if old is not None and name is not None:
            labels = index.labels.rename(old, name)
        elif confirm:
            labels = index.labels.confirm(ids or None)
        elif ids:
            labels = index.labels.set(ids, name)
        elif table:
            imported = index.labels.import_sheet(table, overrule=overrule)
            labels = list(imported.applied)
        elif listing:
            labels = list(index.labels)
        elif not (labels := index.labels.undo()):
            raise SearcherError("there is no change of labels to take back")
    if not labels:
        say(
            "no label is waiting to be confirmed"
            if confirm
            else "no labels yet"
            if listing
            else "nothing to change"
        )
    elif as_json:
        write_json(labels)
    elif listing:
        rows = [(shown_path(x.id), x.label or NO_LABEL, x.origin, x.confidence) for x in labels]
        write_table(["id", "label", "origin", "confidence"], rows)
    else:
        _write_counts(labels)
        say(f"took back {counted(len(labels), 'label')}" if undo else UNDO)
    if imported:
        report_import(imported)


def _write_counts(labels: Sequence[Label]) -> None:
    counts = Counter(each.label or NO_LABEL for each in labels)
    write_table(["label", "documents"], counts.most_common())
