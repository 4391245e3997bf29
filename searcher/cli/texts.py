"""`compare` and `concepts`: commands that work on texts, with or without an index."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

import searcher
from searcher import ComparisonRow, Index, read_query
from searcher.cli.hits import explanation_lines
from searcher.cli.options import (
    AsJson,
    Explain,
    KnowledgeName,
    Location,
    MeasureName,
    QueryText,
    gather_queries,
)
from searcher.cli.output import say, shown_path, write_json, write_table


def compare(
    files: Annotated[list[str] | None, Argument(metavar="A B", help="Files or ids.")] = None,
    table: Annotated[
        Path | None, Option("--pairs", metavar="FILE.tsv", help="Indexed ids: id_a and id_b.")
    ] = None,
    explain: Explain = False,
    measure: MeasureName = None,
    location: Location = None,
    as_json: AsJson = False,
) -> None:
    """Say how alike two files are, or pairs of indexed documents."""
    if len(files or []) != (0 if table else 2):
        raise BadParameter("give either two files or --pairs")
    with Index(location) as index:
        if table:
            from searcher import read_id_pairs

            pairs = read_id_pairs(table)
            results = index.compare_pairs(pairs, measure=measure, explain=explain)
        else:
            has_index = index.exists
            (id_a, a), (id_b, b) = (_named(index if has_index else None, x) for x in files or [])
            scorer = index.compare if has_index else searcher.compare
            pairs, results = [(id_a, id_b)], [scorer(a, b, measure=measure, explain=explain)]
    compared = list(zip(pairs, results, strict=True))
    if as_json:
        write_json(ComparisonRow.from_comparison(*pair, result) for pair, result in compared)
    else:
        write_table(
            ["score", "id_a", "id_b"],
            [(result.score, *map(shown_path, pair)) for pair, result in compared],
            [explanation_lines(result.explanation) for result in results],
        )


def concepts(
    file: Annotated[str | None, Argument(metavar="QUERY", help="A file; - reads stdin.")] = None,
    text: QueryText = None,
    kb: KnowledgeName = None,
    location: Location = None,
    as_json: AsJson = False,
) -> None:
    """List the concepts that a text mentions."""
    if (file is None) == (text is None):
        raise BadParameter("give either a file or --text")
    (query,) = gather_queries([file] if file is not None else None, text, None)
    with Index(location) as index:
        mentions = index.concepts(query.text, kb=kb)
    if not mentions:
        say("no concepts found")
    elif as_json:
        write_json(mentions)
    else:
        rows = [(each.start, each.end, each.mention, each.concept) for each in mentions]
        write_table(["start", "end", "mention", "concept"], rows)


def _named(index: Index | None, file_or_id: str) -> tuple[str, str]:
    is_file = file_or_id == "-" or os.path.exists(file_or_id)  # noqa: PTH110 (never raises)
    document = (
        index.get(file_or_id) if index is not None and not is_file else read_query(file_or_id)
    )
    return document.id, document.text
