"""`search` and `related`."""

from itertools import compress
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from searcher import Document, Index
from searcher.api.inputs import read_query
from searcher.api.internal import UnknownIdError, misses_every_word, require_documents, weak_score
from searcher.cli.hits import write_hits
from searcher.cli.options import (
    AsJson,
    Explain,
    Location,
    MeasureName,
    QueryBatch,
    QueryFiles,
    QueryText,
    Where,
    answered,
    gather_queries,
)
from searcher.cli.output import progress_bar, say, shown_path

Top = Annotated[int, Option("--top", min=1, help="How many documents to list.")]
MinScore = Annotated[float | None, Option(help="Leave out documents that score less.")]
FoldCopies = Annotated[bool, Option("--fold-copies", help="List near-copies as one hit.")]
NoRerank = Annotated[bool, Option("--no-rerank", help="Keep the candidates' BM25 order.")]
Trec = Annotated[bool, Option("--trec", help="Print a TREC run.")]
Examples = list[str] | None


def search(
    files: QueryFiles = None,
    text: QueryText = None,
    batch: QueryBatch = None,
    top: Top = 10,
    folder: Annotated[
        Path | None, Option("--in", metavar="FOLDER", help="Index this first, and search only it.")
    ] = None,
    where: Where = None,
    like: Annotated[Examples, Option(metavar="ID|FILE", help="More like this too.")] = None,
    unlike: Annotated[Examples, Option(metavar="ID|FILE", help="Less like this.")] = None,
    min_score: MinScore = None,
    fold_copies: FoldCopies = False,
    no_rerank: NoRerank = False,
    explain: Explain = False,
    measure: MeasureName = None,
    location: Location = None,
    as_json: AsJson = False,
    trec: Trec = False,
) -> None:
    """Find the documents most like a query document."""
    style, queries = _style(as_json, trec), gather_queries(files, text, batch)
    if folder is not None:
        from searcher.cli.indexing import report

        with progress_bar() as progress, Index(location, progress=progress) as index:
            report(index.update(folder))
    with Index(location) as index:
        answers = index.search_many(
            [query.text for query in queries],
            top,
            where=where,
            under=folder,
            like=[_example(index, each) for each in like or []],
            unlike=[_example(index, each) for each in unlike or []],
            measure=measure,
            rerank=not no_rerank,
            min_score=min_score,
            explain=explain,
            fold_copies=fold_copies,
            excerpts=style == "table",
        )
        weak = weak_score(index, measure, rerank=not no_rerank, has_unlike=bool(unlike))
        missing = misses_every_word(index, [query.text for query in queries])
        for query in compress(queries, missing):
            whose = shown_path(query.name) if len(queries) > 1 else "the query"
            say(f"no document has any word of {whose}, so any hits rest on meaning alone")
        write_hits(answered(queries, answers), style, several=len(queries) > 1, weak_score=weak)


def related(
    ids: Annotated[list[str] | None, Argument(metavar="ID...", help="Ids or paths.")] = None,
    everything: Annotated[bool, Option("--all", help="Every document of the index.")] = False,
    top: Top = 10,
    where: Where = None,
    min_score: MinScore = None,
    fold_copies: FoldCopies = False,
    no_rerank: NoRerank = False,
    explain: Explain = False,
    measure: MeasureName = None,
    location: Location = None,
    as_json: AsJson = False,
    trec: Trec = False,
) -> None:
    """List the neighbours of indexed documents."""
    if bool(ids) == everything:
        raise BadParameter("give either ids or --all")
    style = _style(as_json, trec)
    with Index(location) as index:
        require_documents(index, measure)
        answers = index.related_many(
            ids or None,
            top,
            where=where,
            measure=measure,
            rerank=not no_rerank,
            min_score=min_score,
            explain=explain,
            fold_copies=fold_copies,
            excerpts=style == "table",
        )
        weak = weak_score(index, measure, rerank=not no_rerank)
        write_hits(answers, style, several=len(ids or index) > 1, weak_score=weak)


def _example(index: Index, id_or_file: str) -> Document:
    try:
        return index.get(id_or_file)
    except UnknownIdError:
        if not Path(id_or_file).is_file():
            raise
    return read_query(id_or_file)


def _style(as_json: bool, trec: bool) -> str:
    if as_json and trec:
        raise BadParameter("give either --json or --trec")
    return "json" if as_json else "trec" if trec else "table"
