"""`classify`."""

from collections.abc import Iterable, Sequence
from typing import Annotated

from typer import BadParameter, Option

from searcher import Index, Suggestion
from searcher.api.rows import ClassificationRow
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
    rows: Sequence[ClassificationRow | Suggestion]
    with progress_bar() as progress, Index(location, progress=progress) as index:
        if misfiled:
            rows = index.misfiled(k, min_confidence=min_confidence, measure=measure)
        elif unlabelled:
            found = index.classify_unlabelled(k, min_confidence=min_confidence, measure=measure)
            rows = [ClassificationRow.of(each.id, each) for each in found]
        else:
            texts = [query.text for query in queries]
            answers = index.classify_many(texts, k, min_confidence=min_confidence, measure=measure)
            rows = [ClassificationRow.of(*answer) for answer in answered(queries, answers)]
    if not rows:
        say("no document looks misfiled" if misfiled else "every document has a label")
    (write_json if as_json else _write_table)(rows)


def _write_table(rows: Iterable[ClassificationRow | Suggestion]) -> None:
    cells, notes = [], []
    for row in rows:
        filed = row.filed if isinstance(row, Suggestion) else None
        cells.append((shown_path(row.id), filed, row.label or "(none)", row.confidence))
        shown = [f"{each.score:.3f}  {each.label}  {shown_path(each.id)}" for each in row.neighbors]
        rest = len(shown) - SHOWN_NEIGHBOURS
        notes.append(shown[:SHOWN_NEIGHBOURS] + [f"and {rest} more"] * (rest > 0))
    write_table(["id", "filed under", "label", "confidence"], cells, notes)
