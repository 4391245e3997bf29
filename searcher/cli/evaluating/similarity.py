"""`evaluate similarity`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from searcher.cli.evaluating.shared import Encoder, MeasureNames, Out, Seed, evaluating, present
from searcher.cli.options import AsJson, KnowledgeName, Location
from searcher.evaluation.raters import evaluate_raters
from searcher.evaluation.similarity import Design, evaluate_concepts, evaluate_similarity
from searcher.evaluation.validation import Split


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
    with evaluating(folder, location, kb, encoder) as dataset:
        if raters:
            report = evaluate_raters(dataset, seed)
        elif concepts:
            report = evaluate_concepts(dataset, design)
        else:
            report = evaluate_similarity(dataset, measures or [None], design, background=background)
    present(report, "similarity", as_json, out)
