"""`search` and `related`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from index.backends.collection import Filter
from index.base.errors import SearcherError
from index.ingest.readers import id_of, read_query
from searcher.api import Index
from searcher.cli.hits import write_hits
from searcher.cli.indexing import report
from searcher.cli.options import (
    AsJson,
    Explain,
    Location,
    MeasureName,
    Query,
    QueryBatch,
    QueryFiles,
    QueryText,
    Where,
    answered,
    gather_queries,
)
from searcher.cli.output import progress_bar
from searcher.pipeline.engine import Engine
from searcher.pipeline.ranking import NoWordsError, Ranker, Request
from searcher.results import Hit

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
        with progress_bar() as progress, Index(location, progress=progress) as index:
            report(index.update(folder))
    likes, unlikes = (tuple(_example(location, x) for x in xs or []) for xs in (like, unlike))
    doc_filter = Filter(where, None if folder is None else id_of(folder))
    request = Request(
        top, doc_filter, likes, unlikes, not no_rerank, min_score, explain, fold_copies
    )
    engine = Engine(location)
    write_hits(
        answered(queries, engine.each(partial(_search, request), queries, measure)),
        style,
        several=len(queries) > 1,
        weak_score=_weak_score(engine, measure, request),
    )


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
    style, engine = _style(as_json, trec), Engine(location)
    with engine.ranker(measure) as ranker:
        ranker.require_documents()
        entries = ranker.snapshot.entries(
            ranker.doc_ids_of(ids) if ids else ranker.snapshot.doc_ids()
        )
    wanted = [entry.id for entry in entries] if ids else sorted(entry.id for entry in entries)
    request = Request(top, Filter(where), (), (), not no_rerank, min_score, explain, fold_copies)
    write_hits(
        zip(wanted, engine.each(partial(_related, request), wanted, measure), strict=True),
        style,
        several=len(wanted) > 1,
        weak_score=_weak_score(engine, measure, request),
    )


def _search(request: Request, ranker: Ranker, query: Query) -> list[Hit] | NoWordsError:
    try:
        return ranker.search(query.text, request)
    except NoWordsError as error:
        return error


def _related(request: Request, ranker: Ranker, id: str) -> list[Hit]:
    return ranker.related(id, request)


def _example(location: str | None, id_or_file: str) -> str:
    with Index(location) as index:
        try:
            return index.get(id_or_file).text
        except SearcherError:
            if not Path(id_or_file).is_file():
                raise
    return read_query(id_or_file).text


def _style(as_json: bool, trec: bool) -> str:
    if as_json and trec:
        raise BadParameter("give either --json or --trec")
    return "json" if as_json else "trec" if trec else "table"


def _weak_score(engine: Engine, measure: str | None, request: Request) -> float | None:
    with engine.ranker(measure) as ranker:
        return ranker.weak_score(request)
