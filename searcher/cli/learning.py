"""`judge`, `train` and `measures`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from searcher import DEFAULT_MEASURE, Index, SearcherError, describe_measures
from searcher.cli.options import AsJson, Location
from searcher.cli.output import counted, say, shown_path, write, write_json, write_table
from searcher.cli.writing import Overrule, report_import

Id = Annotated[str | None, Argument(help="An id or a path.")]


def judge(
    a: Id = None,
    b: Id = None,
    rating: Annotated[str | None, Argument(help="From 0 (unrelated) to 1 (the same).")] = None,
    listing: Annotated[bool, Option("--list", help="List the ratings so far.")] = False,
    undo: Annotated[bool, Option("--undo", help="Take back the latest rating.")] = False,
    table: Annotated[
        Path | None, Option("--pairs", metavar="FILE", help="Record the ratings in a table.")
    ] = None,
    overrule: Overrule = False,
    location: Location = None,
    as_json: AsJson = False,
) -> None:
    """Record how alike you find two documents, for `train` to learn from."""
    if listing + undo + bool(table) + (a is not None) != 1 or (a is not None and rating is None):
        raise BadParameter("give A B RATING, or --pairs, --list or --undo")
    if overrule and table is None:
        raise BadParameter("--overrule goes with --pairs")
    imported = None
    with Index(location) as index:
        if a is not None and b is not None and rating is not None:
            ratings = [index.judge(a, b, _number(rating))]
        elif table:
            imported = index.import_ratings(table, overrule=overrule)
            ratings = list(imported.applied)
        elif listing:
            ratings = index.ratings()
        elif undone := index.undo_rating():
            say("took back this rating")
            ratings = [undone]
        else:
            raise SearcherError("there is no rating to take back")
    if not ratings:
        say("nothing to change" if imported else "no ratings yet")
    elif as_json:
        write_json(ratings)
    else:
        rows = [(each.score, shown_path(each.id_a), shown_path(each.id_b)) for each in ratings]
        write_table(["score", "id_a", "id_b"], rows)
    if imported:
        report_import(imported)


def train(
    pairs: Annotated[
        Path | None,
        Argument(metavar="[PAIRS.tsv]", help="id_a, id_b and score. Default: from `judge`."),
    ] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Where to write the model.")] = None,
    measure: Annotated[str, Option(metavar="NAME", help="Whose model to fit.")] = DEFAULT_MEASURE,
    adapt: Annotated[bool, Option("--adapt", help="Start from the shipped model.")] = False,
    use: Annotated[bool, Option("--use", help="Make it the index's default.")] = False,
    location: Location = None,
    as_json: AsJson = False,
) -> None:
    """Fit a measure to rated pairs of indexed documents."""
    if out is None and not use:
        raise BadParameter("give --out FILE, or --use, or both")
    from searcher import read_ratings

    ratings = read_ratings(pairs) if pairs else None
    with Index(location) as index:
        training = index.train(ratings, out=out, measure=measure, adapt=adapt, use=use)
    if as_json:
        write_json([training])
        return
    write(f"fitted to {counted(training.pairs, 'pair')}")
    if training.cross_validated is None:
        write("too few ratings, or too alike, to cross-validate")
    else:
        write(f"correlation with held-out ratings: {training.cross_validated:.3f}")
        if training.shipped is not None:
            gain = training.cross_validated - training.shipped
            write(f"the shipped model's: {training.shipped:.3f} (gain {gain:+.3f})")
    if use:
        write("it is now this index's default. To drop it: searcher measures --use learned")


def measures(
    use: Annotated[
        str | None, Option(metavar="NAME|FILE", help="Make this the index's default.")
    ] = None,
    location: Location = None,
    as_json: AsJson = False,
) -> None:
    """List the measures, or choose an index's default."""
    if use is not None:
        with Index(location) as index:
            index.use_measure(use)
        say(f"the index's default measure is now {use}")
    elif as_json:
        write_json(describe_measures())
    else:
        rows = [(each.name, each.description) for each in describe_measures()]
        write_table(["name", "description"], rows)


def _number(typed: str) -> float:
    try:
        return float(typed.replace(",", "."))
    except ValueError:
        raise BadParameter(f"the rating {typed!r} is not a number from 0 to 1") from None
