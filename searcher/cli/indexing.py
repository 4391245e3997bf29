"""`index`, `remove` and `move`."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, get_args

from typer import Argument, BadParameter, Option

from searcher import Index, Outcome, SearcherError, Status
from searcher.cli.options import AsJson, KnowledgeName, Location
from searcher.cli.output import counted, plain, progress_bar, say, shown_path, write, write_json
from searcher.cli.skips import say_notes_and_skips
from searcher.cli.watching import Watch, watch_until_interrupted

Globs = list[str] | None
FieldName = str | None


def index(
    paths: Annotated[
        list[Path] | None, Argument(metavar="[PATH]...", help="Default: every known source.")
    ] = None,
    include: Annotated[Globs, Option(metavar="GLOB", help="Read only files like this.")] = None,
    exclude: Annotated[Globs, Option(metavar="GLOB", help="Leave out files like this.")] = None,
    text_field: Annotated[
        list[str] | None, Option(metavar="NAME", help="A record's text. Repeat it to join several.")
    ] = None,
    title_field: Annotated[FieldName, Option(metavar="NAME", help="A record's title.")] = None,
    id_field: Annotated[FieldName, Option(metavar="NAME", help="A record's id.")] = None,
    label_field: Annotated[FieldName, Option(metavar="NAME", help="A record's label.")] = None,
    follow_links: Annotated[
        bool | None,
        Option("--follow-links/--no-follow-links", help="Follow links that lead out of a source."),
    ] = None,
    language: Annotated[
        str | None,
        Option(metavar="CODE", help="One for all documents, such as de. Default: auto."),
    ] = None,
    stop_words: Annotated[
        str | None,
        Option(metavar="WORDS", help="Words to keep out of key phrases and groups' names."),
    ] = None,
    kb: KnowledgeName = None,
    encoder: Annotated[
        bool | None, Option("--encoder/--no-encoder", help="Use a sentence encoder as well.")
    ] = None,
    encoder_model: Annotated[
        str | None, Option(metavar="NAME|DIR", help="Another encoder: a hub name or a folder.")
    ] = None,
    shard: Annotated[
        str, Option(metavar="I/N", help="Do the Ith of N parts, beside other writers.")
    ] = "1/1",
    strict: Annotated[bool, Option("--strict", help="Fail if anything is skipped.")] = False,
    verbose: Annotated[bool, Option("--verbose", help="Give each skipped file a line.")] = False,
    watch: Watch = False,
    location: Location = None,
    as_json: AsJson = False,
) -> None:
    """Create the index, or bring it up to date with these files and folders."""
    if not (share := re.fullmatch(r"(\d+)/(\d+)", shard)):
        raise BadParameter("write --shard as I/N, from 1/N to N/N")
    if watch and shard != "1/1":
        raise BadParameter("--watch follows every file, so it takes no --shard")
    with progress_bar() as progress, Index(location, progress=progress) as opened:
        outcomes = opened.update(
            *paths or [],
            include=include or (),
            exclude=exclude or (),
            text_field=text_field,
            title_field=title_field,
            id_field=id_field,
            label_field=label_field,
            language=language,
            stop_words=None if stop_words is None else [stop_words],
            follow_links=follow_links,
            kb=kb,
            encoder=encoder_model or encoder,
            shard=(int(share[1]), int(share[2])),
        )
        summary = f"{_counts(outcomes)}; the index holds {counted(len(opened), 'document')}"
        unattached = len(opened.unattached())
    if as_json:
        write_json(outcomes)
    say_notes_and_skips(outcomes, verbose)
    _say_unattached(unattached)
    (say if as_json else write)(summary)
    if not watch and (outcomes or (paths and shard == "1/1")):  # A watched folder may fill up.
        _require_something_read(outcomes)
    if strict and (faulty := sum(each.is_faulty for each in outcomes)):
        raise SearcherError(f"--strict: {counted(faulty, 'file')} skipped, in whole or in part")
    if watch:
        watch_until_interrupted(location, as_json)


def remove(
    ids: Annotated[
        list[str] | None, Argument(metavar="ID...", help="Ids, files, folders or uploads.")
    ] = None,
    show: Annotated[bool, Option("--list", help="List what has been removed.")] = False,
    undo: Annotated[bool, Option("--undo", help="Bring these back.")] = False,
    location: Location = None,
    as_json: AsJson = False,
) -> None:
    """Take documents out of the index until you ask for them back. No file is touched."""
    if show == bool(ids) or (show and undo):
        raise BadParameter("give either ids or --list")
    with progress_bar() as progress, Index(location, progress=progress) as opened:
        change = opened.reinstate if undo else opened.remove
        found = change(*ids) if ids else opened.removed()
    if as_json:
        write_json({"id": id} for id in found)
    elif show:
        write("\n".join(plain(shown_path(id) or "") for id in found) or "nothing is removed")
    else:
        write(f"{'brought back' if undo else 'removed'} {counted(len(found), 'document')}")
        if undo and not found:
            say(
                "the removal is undone, but no file in the index has those documents now. "
                "If they came from an upload, upload it again"
            )
        elif not found:
            say("every record of it is also in another file, and stays in the index")


def move(
    old: Annotated[str, Argument(metavar="OLD", help="Where it was, or an id that has gone.")],
    new: Annotated[str, Argument(metavar="NEW", help="Where it is now, or its new id.")],
    location: Location = None,
    as_json: AsJson = False,
) -> None:
    """Follow a file or folder that you have moved, with its ratings and labels."""
    with progress_bar() as progress, Index(location, progress=progress) as opened:
        moved = opened.move(old, new)
        _say_unattached(len(opened.unattached()))
    if as_json:
        write_json({"id": id} for id in moved)
    else:
        write(f"followed {counted(len(moved), 'document')} to {plain(new)}")


def report(outcomes: Sequence[Outcome]) -> None:
    """Report the update that `search --in` makes: on stderr, and briefly if nothing changed."""
    if any(outcome.status in ("added", "updated", "removed") for outcome in outcomes):
        say_notes_and_skips(outcomes)
        say(_counts(outcomes))
    elif all(outcome.status == "skipped" for outcome in outcomes):
        say_notes_and_skips(outcomes)
    elif faulty := sum(each.is_faulty for each in outcomes):
        say(f"{counted(faulty, 'file')} skipped, in whole or in part: `searcher index` says why")
    _require_something_read(outcomes)


def _say_unattached(count: int) -> None:
    if count:
        say(
            f"the labels or ratings of {counted(count, 'missing document')} are kept, but "
            "unattached. List them with: searcher export --unattached"
        )


def _counts(outcomes: Sequence[Outcome]) -> str:
    counts = Counter(outcome.status for outcome in outcomes)
    listed = ", ".join(f"{counts[status]:,} {status}" for status in get_args(Status))
    return f"{counted(len(outcomes), 'file')}: {listed}"


def _require_something_read(outcomes: Sequence[Outcome]) -> None:
    if all(outcome.status == "skipped" for outcome in outcomes):
        raise SearcherError("nothing could be read", "Give files or folders that hold documents")
