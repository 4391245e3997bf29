"""`info`, `export`, `check`, `rebuild`, `backup` and `restore`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from searcher import GROUP_RESEMBLANCE, Document, Index, SearcherError
from searcher.cli.options import AsJson, Location, Where
from searcher.cli.output import (
    counted,
    plain,
    progress_bar,
    say,
    shown_path,
    write,
    write_facts,
    write_json,
)
from searcher.cli.writing import Out, check_out, write_out


def info(location: Location = None, as_json: AsJson = False) -> None:
    """Describe the index."""
    with Index(location) as index:
        facts = index.info()
    if as_json:
        write_json([facts])
    else:
        write_facts(facts)


def export(
    unique: Annotated[
        bool, Option("--unique", help="One record for each work, filled in from its copies.")
    ] = False,
    min_score: Annotated[
        float | None,
        Option(help=f"How alike texts must be for --unique. Default: {GROUP_RESEMBLANCE}."),
    ] = None,
    where: Where = None,
    out: Out = None,
    ratings: Annotated[bool, Option("--ratings", help="The ratings, not the documents.")] = False,
    labels: Annotated[
        bool, Option("--labels", help="The labels given in the index, for `label --from`.")
    ] = False,
    unattached: Annotated[
        bool, Option("--unattached", help="The labels and ratings whose documents have gone.")
    ] = False,
    location: Location = None,
    as_json: Annotated[bool, Option("--json", help="It always prints JSON Lines.")] = True,
) -> None:
    """Print every document as JSON Lines, which `index` reads back, or write them to a file."""
    if ratings + labels + unattached > 1:
        raise BadParameter("give only one of --ratings, --labels and --unattached")
    if (ratings or labels or unattached) and (unique or where or out):
        raise BadParameter("--unique, --where and --out are for the documents")
    if min_score is not None and not unique:
        raise BadParameter("--min-score needs --unique")
    check_out(out, location, is_printed=False)
    with Index(location) as index:
        if ratings or unattached:
            write_json(index.ratings() if ratings else index.unattached())
        elif labels:
            write_json(index.labels)
        elif unique:
            min_score = GROUP_RESEMBLANCE if min_score is None else min_score
            _export_unique(index, min_score, where, out)
        else:
            _write_documents(index, index.documents(where=where), out)


def _export_unique(index: Index, min_score: float, where: str | None, out: Path | None) -> None:
    with progress_bar() as progress, Index(index.location, progress=progress) as watched:
        groups = watched.duplicate_groups(min_score=min_score)
    written = set[str]()

    def note_ids(documents: Iterable[Document]) -> Iterator[Document]:
        for document in documents:
            written.add(document.id)
            yield document

    _write_documents(index, note_ids(index.unique_documents(min_score=min_score, where=where)), out)
    spare = [copy for group in groups if group.ids[0] in written for copy in group.members[1:]]
    say(
        f"kept {counted(len(written), 'document')}, and left out {counted(len(spare), 'duplicate')}"
    )
    if files := sum(copy.path == copy.id for copy in spare):
        say(f"{counted(files, 'file')} could go. To list them: searcher duplicates --groups")


def _write_documents(index: Index, documents: Iterable[Document], out: Path | None) -> None:
    if out:
        write_out(index, documents, out)
    else:
        write_json(documents)


def check(location: Location = None, as_json: AsJson = False) -> None:
    """Read the whole index, and report any damage."""
    with Index(location) as index:
        faults = index.check()
    if as_json:
        write_json([{"ok": not faults, "faults": faults}])
    elif not faults:
        write("the index is sound")
    for fault in faults:
        say(fault)
    if faults:
        raise SearcherError(
            f"found {counted(len(faults), 'fault')}", "Repair the index with: searcher rebuild"
        )


def rebuild(location: Location = None, as_json: AsJson = False) -> None:
    """Derive everything again from the stored documents. The source files are not needed."""
    with progress_bar() as progress, Index(location, progress=progress) as index:
        index.rebuild()
        documents = len(index)
    if as_json:
        write_json([{"documents": documents}])
    else:
        write(f"rebuilt the index of {counted(documents, 'document')}")


def backup(
    path: Annotated[Path, Argument(metavar="PATH", help="The file to write, or a folder for it.")],
    location: Location = None,
    as_json: AsJson = False,
) -> None:
    """Copy all that the index holds to one file. It is safe beside a server or a writer."""
    with Index(location) as index:
        file = index.backup(path)
    if as_json:
        write_json([{"path": str(file.absolute()), "bytes": file.stat().st_size}])
    else:
        write(plain(f"backed up to {file}"))


def restore(
    path: Annotated[Path, Argument(metavar="PATH", help="What `backup` wrote.")],
    location: Location = None,
    as_json: AsJson = False,
) -> None:
    """Make the index what a backup holds. What it held until now is kept in a file."""
    with progress_bar() as progress, Index(location, progress=progress) as index:
        kept = index.restore(path)
        documents, ratings = len(index), len(index.ratings())
    if as_json:
        write_json([{"documents": documents, "ratings": ratings, "replaced": kept and str(kept)}])
        return
    write(f"restored {counted(documents, 'document')} and {counted(ratings, 'rating')}")
    if kept:
        say(f"what the index held until now is kept in {shown_path(str(kept))}")
