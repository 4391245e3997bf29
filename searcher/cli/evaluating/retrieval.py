"""`evaluate retrieval`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from searcher.cli.evaluating.shared import Encoder, MeasureNames, Out, evaluating, present
from searcher.cli.options import AsJson, KnowledgeName, Location
from searcher.evaluation.retrieval import TOP, evaluate_retrieval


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
    with evaluating(folder, location, kb, encoder) as dataset:
        report = evaluate_retrieval(dataset, measures or [None], top, part)
    present(report, "retrieval", as_json, out)
