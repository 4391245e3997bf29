"""`duplicates`, which lists pairs or groups, and records what a person says of them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from searcher import (
    GROUP_RESEMBLANCE,
    Duplicate,
    DuplicateDecision,
    DuplicateGroup,
    DuplicateRow,
    Index,
    SearcherError,
)
from searcher.cli.options import AsJson, Location, Where
from searcher.cli.output import (
    counted,
    progress_bar,
    say,
    shortened,
    shown_path,
    write_json,
    write_table,
)
from searcher.cli.writing import Out, check_out, write_out

PAIR_RESEMBLANCE = 0.5
NOTE_WIDTH = 90


def duplicates(
    ids: Annotated[
        list[str] | None, Argument(metavar="[ID]...", help="For --same, --different or --undo.")
    ] = None,
    groups: Annotated[
        bool, Option("--groups", help="List groups, each with the one to keep, and not pairs.")
    ] = False,
    reworded: Annotated[
        bool, Option("--reworded", help="In their place, pairs that say the same in other words.")
    ] = False,
    passages: Annotated[
        bool, Option("--passages", help="In their place, sections that different documents share.")
    ] = False,
    same: Annotated[
        bool, Option("--same", help="Record that these are one work, and keep the first.")
    ] = False,
    different: Annotated[
        bool, Option("--different", help="Record that these differ. One id leaves its group.")
    ] = False,
    listing: Annotated[bool, Option("--list", help="List those decisions.")] = False,
    undo: Annotated[bool, Option("--undo", help="Take back the latest such decision.")] = False,
    min_score: Annotated[
        float | None,
        Option(
            help="The least share of three-word runs in common; if reworded, score. "
            f"Default: {PAIR_RESEMBLANCE}, and {GROUP_RESEMBLANCE} for groups."
        ),
    ] = None,
    top: Annotated[int | None, Option("--top", min=1, help="How many. Default: all.")] = None,
    where: Where = None,
    location: Location = None,
    as_json: AsJson = False,
    out: Out = None,
) -> None:
    """List the copies and near-copies in the index, and the references to one work."""
    decides = same + different + listing + undo
    if decides + groups + (reworded or passages) > 1:
        raise BadParameter(
            "give only one of --groups, --reworded, --passages, --same, --different, --list, --undo"
        )
    if bool(ids) != (same or different) and not (undo and len(ids or ()) == 1):
        raise BadParameter("give ids with --same or --different, or one id with --undo")
    if decides and (out or where or top or min_score is not None):
        raise BadParameter("--out, --where, --top and --min-score are for lists of duplicates")
    if min_score is None:
        min_score = GROUP_RESEMBLANCE if groups else PAIR_RESEMBLANCE
    check_out(out, location, as_json)
    with progress_bar() as progress, Index(location, progress=progress) as index:
        if same or different:
            decisions = [(index.mark_same if same else index.mark_different)(ids or ())]
        elif decides:
            decisions = _undo(index, ids) if undo else index.duplicate_decisions()
        elif groups:
            found = index.duplicate_groups(min_score=min_score, where=where)
        else:
            pairs = index.duplicates(
                min_score=min_score, where=where, reworded=reworded, passages=passages
            )[:top]
    if decides:
        _show_decisions(decisions, as_json, is_undone=undo)
        return
    with Index(location) as index:
        if groups:
            _show_groups(index, found[:top], as_json, out)
            say(_sum_up(found))
            return
        if not pairs:
            say("no shared passages" if passages else f"no {'reworded ' * reworded}duplicates")
        _show_pairs(index, pairs, as_json, out)


def _undo(index: Index, ids: Sequence[str] | None) -> list[DuplicateDecision]:
    if (undone := index.undo_duplicate_decision(*ids or ())) is None:
        raise SearcherError(
            "there is no such decision to take back", "List them with: searcher duplicates --list"
        )
    return [undone]


def _show_decisions(decisions: Sequence[DuplicateDecision], as_json: bool, is_undone: bool) -> None:
    if is_undone or not decisions:
        say("took back:" if is_undone else "no decisions about duplicates")
    if as_json:
        write_json(decisions)
        return
    rows = [(each.verdict, shown_path(each.ids[0])) for each in decisions]
    notes = [
        [
            f"{'as' if x.verdict == 'same' else 'from'} {shown_path(id)}"
            for id in x.ids[1:] + x.others
        ]
        for x in decisions
    ]
    write_table(["verdict", "id"], rows, notes)


def _show_groups(
    index: Index, groups: Sequence[DuplicateGroup], as_json: bool, out: Path | None
) -> None:
    if out:
        write_out(index, groups, out)
    elif as_json:
        write_json(DuplicateRow.from_groups(groups))
    else:
        rows = [
            (
                group.number,
                "could go" if place else "keep",
                group.score if group.score < 1 else None,
                shown_path(copy.id),
                shortened(copy.title),
            )
            for group in groups
            for place, copy in enumerate(group.members)
        ]
        write_table(["group", "advice", "score", "id", "title"], rows)


def _sum_up(groups: Sequence[DuplicateGroup]) -> str:
    if not groups:
        return "no duplicates"
    spare = sum(len(group.members) - 1 for group in groups)
    return (
        f"{counted(spare, 'duplicate')} in {counted(len(groups), 'group')}. Nothing was removed. "
        "To write one record for each work: searcher export --unique --out FILE"
    )


def _show_pairs(index: Index, pairs: Sequence[Duplicate], as_json: bool, out: Path | None) -> None:
    if out:
        write_out(index, pairs, out)
    elif as_json:
        write_json(pairs)
    else:
        rows = [
            (p.margin, p.words, p.score, *map(shown_path, (p.id_a, p.id_b)), _list_matched(p))
            for p in pairs
        ]
        notes = [_passage_notes(p) if p.margin is None else _titles(index, p) for p in pairs]
        write_table(["margin", "words", "score", "id_a", "id_b", "matched"], rows, notes)


def _list_matched(pair: Duplicate) -> str | None:
    return ", ".join(pair.matched) or None


def _titles(index: Index, pair: Duplicate) -> list[str]:
    documents = map(index.get, (pair.id_a, pair.id_b))
    return [shortened(each.title or each.text, NOTE_WIDTH) or "" for each in documents]


def _passage_notes(pair: Duplicate) -> list[str]:
    if not pair.passage_a or not pair.passage_b:
        return []
    pages = {"first": pair.passage_a.page, "second": pair.passage_b.page}
    where = ", ".join(f"page {page} of the {side}" for side, page in pages.items() if page)
    return [*filter(None, [where, shortened(pair.passage_a.text, NOTE_WIDTH)])]
