"""Imports the ratings that were typed in a sheet of pairs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from index.readers.rows import TableRow, read_workbook
from index.store.collection import QueryRating, Rating
from searcher.feedback import ratings as recording
from searcher.feedback.sheets.cells import is_resaved_score, typed_value
from searcher.feedback.sheets.rows import Sheet, UnplacedError, is_result, row_stamp
from searcher.feedback.sheets.stamps import state_key
from searcher.results import Conflict, SheetImport
from searcher.search.engine import Engine

LAYOUTS = (("id_a", "id_b", "score"), ("id_a", "id_b", "rating"))

Pair = frozenset[str]


@dataclass
class RatingPlan:
    """The ratings that importing a sheet would store, and the edits that it would refuse."""

    ratings: list[Rating] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    unsaved: int = 0
    """How many ratings the index does not hold, and so would be lost with the sheet."""

    def refuse(self, row: TableRow, rating: Rating, reason: str) -> None:
        ids = f"{rating.id_a} and {rating.id_b}"
        self.conflicts.append(Conflict(ids, f"{rating.score:g}", row.place, reason))


def import_ratings(engine: Engine, path: Path, *, overrule: bool) -> SheetImport[Rating]:
    engine.require_index()
    workbook = read_workbook(path, LAYOUTS)
    plan = plan_ratings(engine, workbook.rows, overrule=overrule)
    if plan.ratings:
        recording.record_ratings(engine, plan.ratings)
    notes = [f"the sheet {name!r} has no id_a, id_b and score" for name in workbook.other_sheets]
    return SheetImport(tuple(plan.ratings), tuple(plan.conflicts), tuple(notes))


def typed_rating(row: TableRow) -> Rating | None:
    """Return the row's rating, or None if its cell is blank or holds the score that we wrote."""
    stamp, column = row_stamp(row), "rating"
    if not typed_value(row.cell(column)) or (typed_value(row.cell("score")) and not is_result(row)):
        column, cell = "score", typed_value(row.cell("score"))
        if not cell or (stamp and is_resaved_score(stamp.score, cell)):
            return None
    score = row.number(column)
    recording.require_unit_rating(score, f"{row.source}, {row.place}: ")
    rated = row.cell("id_a"), row.cell("id_b"), score
    is_query = rated[0].startswith(recording.QUERY_PREFIX) and row.cell("text")
    return QueryRating(*rated, row.cell("text")) if is_query else Rating(*rated)


def scores_by_pair(ratings: Iterable[Rating]) -> dict[Pair, list[float]]:
    scores = defaultdict[Pair, list[float]](list)
    for rating in ratings:
        scores[_pair(rating)].append(rating.score)
    return scores


def plan_ratings(engine: Engine, rows: Sequence[TableRow], *, overrule: bool = False) -> RatingPlan:
    """Find the ratings that the index lacks. A list made by hand may rate a pair several times."""
    plan, recorded = RatingPlan(), scores_by_pair(engine.collection.annotations.ratings())
    typed = [(row, rating) for row in rows if (rating := typed_rating(row))]
    plain = [(row, rating) for row, rating in typed if not row_stamp(row)]
    unmatched = Counter((pair, score) for pair, scores in recorded.items() for score in scores)
    spelt = recording.as_stored(engine, {id for _, each in plain for id in _pair(each)})
    for row, rating in plain:
        if unmatched[key := (frozenset(spelt[id] for id in _pair(rating)), rating.score)]:
            unmatched[key] -= 1
        elif is_result(row) and row.has("text_a") and not (overrule or row.cell("rating")):
            plan.refuse(row, rating, "the score may be searcher's own. Type yours under rating")
        else:
            plan.ratings.append(rating)
            plan.unsaved += 1
    stamped = [(row, rating) for row, rating in typed if row_stamp(row)]
    for pair, edits in _placed(Sheet(engine, rows), stamped, plan).items():
        _plan_pair(plan, edits, recorded.get(pair, []), overrule)
    return plan


def _placed(
    sheet: Sheet, edits: list[tuple[TableRow, Rating]], plan: RatingPlan
) -> dict[Pair, list[tuple[TableRow, Rating]]]:
    ids = sheet.place([subject for row, _ in edits for subject in sheet.subjects(row)])
    by_pair = defaultdict[Pair, list[tuple[TableRow, Rating]]](list)
    for (row, rating), id_a, id_b in zip(edits, ids[::2], ids[1::2], strict=True):
        if isinstance(id_a, str) and isinstance(id_b, str):
            by_pair[frozenset((id_a, id_b))].append((row, replace(rating, id_a=id_a, id_b=id_b)))
        else:
            plan.refuse(row, rating, str(id_a if isinstance(id_a, UnplacedError) else id_b))
            plan.unsaved += 1
    return by_pair


def _plan_pair(
    plan: RatingPlan, edits: list[tuple[TableRow, Rating]], recorded: list[float], overrule: bool
) -> None:
    row, rating = edits[0]
    stamp, scores = row_stamp(row), {each.score for _, each in edits}
    keys = [state_key(recorded[:count]) for count in range(len(recorded) + 1)]
    since = (
        recorded[keys.index(stamp.ratings_key) :]
        if stamp and stamp.ratings_key in keys
        else recorded
    )
    plan.unsaved += len(scores - {*since, *recorded[-1:]})
    if len(scores) > 1:
        for each in edits:
            plan.refuse(*each, "another row gives the pair another rating")
    elif recorded[-1:] == [rating.score]:
        return
    elif since and not overrule:
        plan.refuse(row, rating, f"it has been rated {since[-1]:g} since the sheet was written")
    else:
        plan.ratings.append(rating)


def _pair(rating: Rating) -> Pair:
    return frozenset((rating.id_a, rating.id_b))
