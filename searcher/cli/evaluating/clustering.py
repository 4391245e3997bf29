"""`evaluate clustering`."""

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
    from searcher.evaluation.clustering import evaluate_clustering

    with evaluating(folder, location, kb, encoder) as dataset:
        report = evaluate_clustering(dataset, measures, methods or (), seed)
    present(report, "clustering", as_json, out)
