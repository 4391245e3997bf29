"""`classify`."""

from collections.abc import Iterable, Sequence
from typing import Annotated

from typer import BadParameter, Option

from searcher import ClassificationRow, Index, Suggestion
from searcher.cli.labelling import NO_LABEL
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
from searcher.cli.output import counted, progress_bar, say, shown_path, write_json, write_table
from searcher.cli.writing import Out, check_out, write_out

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
    out: Out = None,
    apply: Annotated[
        bool, Option("--apply", help="With --unlabelled: store the labels, as suggestions.")
    ] = False,
) -> None:
    """Label documents by their nearest neighbours in the index."""
    if unlabelled + misfiled + bool(files or batch or text is not None) != 1:
        raise BadParameter("give queries, or --unlabelled, or --misfiled")
    if apply and not unlabelled:
        raise BadParameter("--apply goes with --unlabelled. Set other labels with: searcher label")
    check_out(out, location, as_json, [*(files or []), batch])
    queries = [] if unlabelled or misfiled else gather_queries(files, text, batch)
    found: list[Suggestion] = []
    results: Sequence[object]
    rows: Sequence[ClassificationRow | Suggestion]
    with progress_bar() as progress, Index(location, progress=progress) as index:
        if misfiled:
            results = rows = index.misfiled(k, min_confidence=min_confidence, measure=measure)
        elif unlabelled:
            found += index.classify_unlabelled(k, min_confidence=min_confidence, measure=measure)
            results = rows = [ClassificationRow.from_result(each.id, each) for each in found]
        else:
            texts = [query.text for query in queries]
            answers = list(
                index.classify_many(texts, k, min_confidence=min_confidence, measure=measure)
            )
            rows = [ClassificationRow.from_result(*answer) for answer in answered(queries, answers)]
            results = [
                (q.record or q.name, answer) for q, answer in zip(queries, answers, strict=True)
            ]
    if not rows:
        say("no document looks misfiled" if misfiled else "every document has a label")
    with Index(location) as index:
        if out:
            write_out(index, results, out)
        # After the file, which may fail, and before printing, which a closed pipe ends.
        stored = index.labels.apply(found) if apply else []
    if not out:
        (write_json if as_json else _write_table)(rows)
    if apply and rows:
        say(
            f"stored suggestions for {len(stored):,} of {counted(len(rows), 'document')}. "
            "They vote once you confirm them: searcher label --confirm [ID...]"
        )


def _write_table(rows: Iterable[ClassificationRow | Suggestion]) -> None:
    cells, notes = [], []
    for row in rows:
        filed = row.filed if isinstance(row, Suggestion) else None
        cells.append((shown_path(row.id), filed, row.label or NO_LABEL, row.confidence or None))
        shown = [f"{each.score:.3f}  {each.label}  {shown_path(each.id)}" for each in row.neighbors]
        rest = len(shown) - SHOWN_NEIGHBOURS
        voters = shown[:SHOWN_NEIGHBOURS] + [f"and {rest} more"] * (rest > 0)
        notes.append([row.reason, *voters] if row.reason else voters)
    write_table(["id", "filed under", "label", "confidence"], cells, notes)
