"""The `evaluate` commands, one for each protocol."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option, Typer

from searcher.cli.options import AsJson, KnowledgeName, Location
from searcher.cli.output import progress_bar, say, write_json, write_table
from searcher.evaluation import (
    TOP,
    Dataset,
    Design,
    Report,
    Split,
    draw,
    evaluate_concepts,
    evaluate_raters,
    evaluate_retrieval,
    evaluate_similarity,
)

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

evaluate = Typer(help="Measure quality on a data set, or on the index.", no_args_is_help=True)


@evaluate.command()
def similarity(
    folder: Annotated[
        Path | None,
        Argument(
            metavar="[FOLDER]",
            help="A data set, or just its pairs.tsv. Default: the ratings from `judge`.",
        ),
    ] = None,
    measures: MeasureNames = None,
    splits: Annotated[
        list[Split] | None,
        Option("--split", help="What each fit is kept from; none fits nothing. May be repeated."),
    ] = None,
    folds: Annotated[int, Option(min=2, help="Of the split by pairs.")] = Design.folds,
    repeats: Annotated[int, Option(min=1, help="Of the cross-validation. The paper has 5.")] = 1,
    part: Annotated[
        str | None, Option(metavar="NAME", help="Which of a split column to test. Default: test.")
    ] = None,
    background: Annotated[
        bool, Option("--background", help="Index FOLDER's background documents too.")
    ] = False,
    concepts: Annotated[
        bool, Option("--concepts", help="The pairs name concepts: test their relatedness.")
    ] = False,
    raters: Annotated[
        bool, Option("--raters", help="Compare the raters of ratings.tsv with one another.")
    ] = False,
    kb: KnowledgeName = None,
    encoder: Encoder = False,
    seed: Seed = 0,
    out: Out = None,
    location: Location = None,
    as_json: AsJson = False,
) -> None:
    """Correlate measures with people's ratings of pairs."""
    if concepts + raters + bool(measures or splits or background or encoder) > 1:
        raise BadParameter("--concepts and --raters test no measure: give either one by itself")
    design = Design(list(dict.fromkeys(splits or [])), part, folds, repeats, seed)
    with _with_progress(folder, location, kb, encoder) as dataset:
        if raters:
            report = evaluate_raters(dataset, seed)
        elif concepts:
            report = evaluate_concepts(dataset, design)
        else:
            report = evaluate_similarity(dataset, measures or [None], design, background=background)
    _print_report(report, "similarity", as_json, out)


@evaluate.command()
def retrieval(
    folder: Annotated[
        Path,
        Argument(
            metavar="[FOLDER]",
            help="Queries and judgements. Without documents of its own, the index is searched.",
        ),
    ] = Path(),
    measures: MeasureNames = None,
    top: Annotated[int, Option(min=1, help="As for `search`.")] = TOP,
    part: Annotated[str, Option(metavar="NAME", help="Which file of qrels/ to read.")] = "test",
    kb: KnowledgeName = None,
    encoder: Encoder = False,
    out: Out = None,
    location: Location = None,
    as_json: AsJson = False,
) -> None:
    """Score searches against relevance judgements, before and after reranking."""
    with _with_progress(folder, location, kb, encoder) as dataset:
        report = evaluate_retrieval(dataset, measures or [None], top, part)
    _print_report(report, "retrieval", as_json, out)


@evaluate.command()
def classification(
    folder: Folder = None,
    measures: MeasureNames = None,
    repeats: Annotated[int, Option(min=1, help="Of the 10-fold cross-validation.")] = 10,
    kb: KnowledgeName = None,
    encoder: Encoder = False,
    seed: Seed = 0,
    out: Out = None,
    location: Location = None,
    as_json: AsJson = False,
) -> None:
    """Cross-validate kNN on the labels, beside word cosine."""
    from searcher.evaluation import evaluate_classification  # slow to import

    with _with_progress(folder, location, kb, encoder) as dataset:
        report = evaluate_classification(dataset, measures, repeats, seed)
    _print_report(report, "classification", as_json, out)


@evaluate.command()
def clustering(
    folder: Folder = None,
    measures: MeasureNames = None,
    methods: Annotated[
        list[str] | None, Option("--method", metavar="M", help="As for `cluster`. Default: all.")
    ] = None,
    kb: KnowledgeName = None,
    encoder: Encoder = False,
    seed: Seed = 0,
    out: Out = None,
    location: Location = None,
    as_json: AsJson = False,
) -> None:
    """Compare clusters with the labels, beside word cosine."""
    from searcher.evaluation import evaluate_clustering  # slow to import

    with _with_progress(folder, location, kb, encoder) as dataset:
        report = evaluate_clustering(dataset, measures, methods or (), seed)
    _print_report(report, "clustering", as_json, out)


@contextmanager
def _with_progress(
    folder: Path | None, location: str | None, kb: str | None, encoder: bool
) -> Iterator[Dataset]:
    """Yield the data set with a progress bar, which is gone before the report is printed."""
    with progress_bar() as progress:
        yield Dataset(folder, location, kb, encoder, progress, say)


def _print_report(report: Report, protocol: str, as_json: bool, out: Path | None) -> None:
    """Print a report's table, and then write its files, so that a failed write loses no result."""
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
