"""`classify`."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Annotated, Any

from typer import BadParameter, Option

from searcher.applications.classification.classifier import Classifier, classify_indexed
from searcher.cli.options import (
    AsJson,
    Location,
    MeasureName,
    QueryBatch,
    QueryFiles,
    QueryText,
    answered,
    gather_queries,
)
from searcher.cli.output import progress_bar, say, shown_path, write_json, write_table
from searcher.pipeline.engine import Engine

SHOWN_NEIGHBOURS = 3


def classify(
    files: QueryFiles = None,
    text: QueryText = None,
    batch: QueryBatch = None,
    unlabelled: Annotated[
        bool, Option("--unlabelled", "--unlabeled", help="The index's documents without a label.")
    ] = False,
    misfiled: Annotated[
        bool, Option("--misfiled", help="Those whose neighbours elect another label.")
    ] = False,
    k: Annotated[
        int | None, Option("--k", min=1, help="Voters. Default: the best of 1 to 10.")
    ] = None,
    min_confidence: Annotated[
        float, Option(min=0, max=1, help="Give no label with less confidence.")
    ] = 0,
    measure: MeasureName = None,
    location: Location = None,
    as_json: AsJson = False,
) -> None:
    """Label documents by their nearest neighbours in the index."""
    if unlabelled + misfiled + bool(files or batch or text is not None) != 1:
        raise BadParameter("give queries, or --unlabelled, or --misfiled")
    queries = [] if unlabelled or misfiled else gather_queries(files, text, batch)
    with progress_bar() as progress:
        engine = Engine(location, progress)
        classifier = Classifier.of(engine, measure, k, min_confidence)
        if queries:
            answers = engine.each(classifier.of_text_or_error, [q.text for q in queries], measure)
            rows = [{"id": name, **asdict(answer)} for name, answer in answered(queries, answers)]
        else:
            found = classify_indexed(engine, measure, classifier, labelled=misfiled)
            rows = [
                {"id": entry.id, **asdict(answer)} | ({"filed": entry.label} if misfiled else {})
                for entry, answer in found
                if not misfiled or answer.label not in (None, entry.label)
            ]
    if misfiled:
        rows.sort(key=lambda row: -row["confidence"])
    if not rows:
        say("no document looks misfiled" if misfiled else "every document has a label")
    (write_json if as_json else _write_table)(rows)


def _write_table(rows: Iterable[dict[str, Any]]) -> None:
    cells, notes = [], []
    for row in rows:
        label, voters = row["label"] or "(none)", row["neighbors"]
        cells.append((shown_path(row["id"]), row.get("filed"), label, row["confidence"]))
        shown = [f"{v['score']:.3f}  {v['label']}  {shown_path(v['id'])}" for v in voters]
        rest = len(shown) - SHOWN_NEIGHBOURS
        notes.append(shown[:SHOWN_NEIGHBOURS] + [f"and {rest} more"] * (rest > 0))
    write_table(["id", "filed under", "label", "confidence"], cells, notes)
