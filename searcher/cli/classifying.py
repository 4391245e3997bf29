"""`classify`."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple
from typing import TYPE_CHECKING, Annotated, Any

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

if TYPE_CHECKING:
    from searcher import ClassificationQuality

Row = ClassificationRow | Suggestion
SHOWN_NEIGHBOURS = 3


def classify(
    files: QueryFiles = None,
    text: QueryText = None,
    batch: QueryBatch = None,
    unlabelled: Annotated[
        bool, Option("--unlabelled", "--unlabeled", help="The index's documents without a label.")
    ] = False,
    misfiled: Annotated[
        bool, Option("--misfiled", help="Those for which another label is likelier.")
    ] = False,
    quality: Annotated[
        bool, Option("--quality", help="Only say how well each label is recognised.")
    ] = False,
    fields: Annotated[
        list[str] | None,
        Option("--field", metavar="NAME", help="Learn this field, not the label. Repeat for more."),
    ] = None,
    method: Annotated[
        str | None, Option(metavar="learned|knn", help="knn is the neighbours' vote alone.")
    ] = None,
    k: Annotated[
        int | None, Option("--k", min=1, help="The vote alone, of this many neighbours.")
    ] = None,
    min_confidence: Annotated[
        float | None,
        Option(min=0, max=1, help="Give no label with a lower probability. 0 always gives one."),
    ] = None,
    measure: MeasureName = None,
    location: Location = None,
    as_json: AsJson = False,
    out: Out = None,
    apply: Annotated[
        bool, Option("--apply", help="With --unlabelled: store the labels, as suggestions.")
    ] = False,
) -> None:
    """Label documents, by learning from those in the index that have a label."""
    if unlabelled + misfiled + quality + bool(files or batch or text is not None) != 1:
        raise BadParameter("give queries, or --unlabelled, or --misfiled, or --quality")
    if apply and not unlabelled:
        raise BadParameter("--apply goes with --unlabelled. Set other labels with: searcher label")
    if apply and fields:
        raise BadParameter("the index stores only labels. Write a field's values with --out FILE")
    if quality and out:
        raise BadParameter("--quality writes no table. Use --json")
    check_out(out, location, as_json, [*(files or []), batch])
    queries = [] if unlabelled or misfiled or quality else gather_queries(files, text, batch)
    results, rows, qualities = list[Any](), list[Row](), list["ClassificationQuality"]()
    with progress_bar() as progress, Index(location, progress=progress) as index:
        for field in dict.fromkeys(fields) if fields else [None]:
            options: dict[str, Any] = {"k": k, "measure": measure, "method": method, "field": field}
            if len(queries) != 1 or not (k or method == "knn"):  # The vote's test takes time.
                qualities.append(index.classification_quality(**options))
            options["min_confidence"] = min_confidence
            if misfiled:
                results += (found := index.misfiled(**options))
                rows += found
            elif unlabelled:
                results += (found := [*index.classify_unlabelled(**options)])
                rows += [ClassificationRow.from_result(each.id, each) for each in found]
            elif queries:
                answers = [*index.classify_many([query.text for query in queries], **options)]
                rows += [
                    ClassificationRow.from_result(*answer) for answer in answered(queries, answers)
                ]
                results += zip([q.record or q.name for q in queries], answers, strict=True)
    if quality:
        return write_json(qualities) if as_json else _write_qualities(qualities)
    if not rows:
        lacking = f"every document has a {'value there' if fields else 'label'}"
        say("no document looks misfiled" if misfiled else lacking)
    with Index(location) as index:
        if out:
            write_out(index, results if misfiled or queries or fields else rows, out)
        # After the file, which may fail, and before printing, which a closed pipe ends.
        stored = index.labels.apply(results) if apply else []
    if not out:
        (write_json if as_json else _write_table)(rows)
    # One answer comes without the report, unless the report is that it cannot be trusted.
    _say_summaries(q for q in qualities if rows and (len(queries) != 1 or q.is_guessing))
    if apply and rows:
        say(
            f"stored suggestions for {len(stored):,} of {counted(len(rows), 'document')}. "
            "It learns from them once you confirm them: searcher label --confirm [ID...]"
        )
    return None


def _write_table(rows: Iterable[Row]) -> None:
    cells, notes = [], []
    for row in rows:
        filed = row.filed if isinstance(row, Suggestion) else None
        label = row.label or NO_LABEL
        cells.append((shown_path(row.id), row.field, filed, label, row.confidence or None))
        shown = [f"{each.score:.3f}  {each.label}  {shown_path(each.id)}" for each in row.neighbors]
        rest = len(shown) - SHOWN_NEIGHBOURS
        why = row.reason or (row.words and f"words: {' | '.join(row.words)}")
        notes.append([*([why] if why else []), *shown[:SHOWN_NEIGHBOURS]])
        notes[-1] += [f"and {rest} more"] * (rest > 0)
    write_table(["id", "field", "filed under", "label", "confidence"], cells, notes)


def _write_qualities(qualities: Sequence["ClassificationQuality"]) -> None:
    header = ["field", "label", "documents", "tested", "right", "suggested", "mistaken for"]
    write_table(header, [(q.field, *astuple(each)) for q in qualities for each in q.labels])
    _say_summaries(qualities)


def _say_summaries(qualities: Iterable["ClassificationQuality"]) -> None:
    for quality in qualities:
        for line in quality.summary.splitlines():
            say(f"{quality.field}: {line}" if quality.field else line)
