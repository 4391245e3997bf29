"""`evaluate classification`."""

from typing import Annotated

from typer import Option

from searcher.cli.evaluating.shared import (
    Encoder,
    Folder,
    MeasureNames,
    Out,
    Seed,
    evaluating,
    present,
)
from searcher.cli.options import AsJson, KnowledgeName, Location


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
    from searcher.evaluation.classification import evaluate_classification

    with evaluating(folder, location, kb, encoder) as dataset:
        report = evaluate_classification(dataset, measures, repeats, seed)
    present(report, "classification", as_json, out)
