"""`search` and `related`."""

import shlex
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from searcher import (
    EXAMPLES_QUERY,
    FILTER_QUERY,
    Document,
    Hits,
    Index,
    NoWordsError,
    PassageHits,
    SearcherError,
    UnknownIdError,
    read_query,
)
from searcher.cli.hits import Found, write_hits, write_passages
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
from searcher.cli.output import progress_bar, say, shown_path
from searcher.cli.writing import NeighboursOut, Out, Site, check_out, write_out

Top = Annotated[int, Option("--top", min=1, help="How many documents to list.")]
MinScore = Annotated[float | None, Option(help="Leave out documents that score less.")]
FoldCopies = Annotated[bool, Option("--fold-copies", help="List near-copies as one hit.")]
NoRerank = Annotated[bool, Option("--no-rerank", help="Keep the candidates' BM25 order.")]
Trec = Annotated[bool, Option("--trec", help="Print a TREC run.")]
Examples = list[str] | None

_PASSAGE_OPTIONS = ("where", "under", "min_score", "measure")


def search(
    files: QueryFiles = None,
    text: QueryText = None,
    batch: QueryBatch = None,
    top: Top = 10,
    everything: Annotated[bool, Option("--all", help="List every document, not the top.")] = False,
    folder: Annotated[
        Path | None, Option("--in", metavar="FOLDER", help="Index this first, and search only it.")
    ] = None,
    where: Where = None,
    passages: Annotated[
        bool, Option("--passages", help="List the best passages, in place of documents.")
    ] = False,
    like: Annotated[
        Examples, Option(metavar="ID|FILE", help="More like this. With it, no query is needed.")
    ] = None,
    unlike: Annotated[Examples, Option(metavar="ID|FILE", help="Less like this.")] = None,
    like_ids: Annotated[
        Path | None, Option(metavar="FILE", help="--like for each line, or each id of a table.")
    ] = None,
    unlike_ids: Annotated[Path | None, Option(metavar="FILE", help="Likewise, --unlike.")] = None,
    like_where: Annotated[
        str | None, Option(metavar="FILTER", help="--like for each document that passes.")
    ] = None,
    unlike_where: Annotated[
        str | None, Option(metavar="FILTER", help="Likewise, --unlike.")
    ] = None,
    min_score: MinScore = None,
    fold_copies: FoldCopies = False,
    no_rerank: NoRerank = False,
    explain: Explain = False,
    margin: Annotated[
        bool, Option("--margin", help="Add how far each hit stands out, as a duplicate does.")
    ] = False,
    measure: MeasureName = None,
    location: Location = None,
    as_json: AsJson = False,
    trec: Trec = False,
    out: Out = None,
) -> None:
    """Find the documents most like a query or some examples, or list those that pass a filter."""
    style, has_likes = _style(as_json, trec), bool(like or like_ids) or like_where is not None
    has_query = bool(files) or text is not None or batch is not None
    if not (has_query or has_likes or where is not None):
        raise BadParameter("give a query (a file, -, --text or --queries), --like or --where")
    steers = has_likes or unlike or unlike_ids or unlike_where or not has_query
    if passages and (steers or everything or fold_copies or no_rerank or explain or margin or trec):
        raise BadParameter(
            "--passages needs a query, and takes only --top, --in, --where, --min-score, "
            "--measure, --json and --out"
        )
    queries = gather_queries(files, text, batch) if has_query else []
    inputs = [*(files or []), batch, *(like or []), *(unlike or []), like_ids, unlike_ids, folder]
    check_out(out, location, as_json or trec, inputs)
    if folder is not None:
        from searcher.cli.indexing import report

        with progress_bar() as progress, Index(location, progress=progress) as index:
            report(index.update(folder, keep_removed=True))
    with Index(location) as index:
        options: dict[str, Any] = {
            "where": where,
            "under": folder,
            "like": _examples(index, like, like_ids),
            "unlike": _examples(index, unlike, unlike_ids),
            "like_where": like_where,
            "unlike_where": unlike_where,
            "measure": measure,
            "rerank": not no_rerank,
            "min_score": min_score,
            "explain": explain,
            "fold_copies": fold_copies,
            "excerpts": "passages" if style == "table" and not out else False,
            "margin": margin,
        }
        count = None if everything else top
        show = partial(_show, index, out, style)
        if passages:
            _search_passages(index, queries, top, options, out, style)
        elif has_query:
            _search_queries(index, queries, count, options, show)
        elif has_likes:
            hits = index.search(None, count, **options)
            show([(EXAMPLES_QUERY, hits)])
        else:
            hits = index.search(None, count and count + 1, **options)
            show([(FILTER_QUERY, Hits(hits[:count]))], is_ranked=False)
            if count and len(hits) > count:
                say(f"these are the first {count:,} by id. List every one with --all")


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
    out: NeighboursOut = None,
    site: Site = None,
) -> None:
    """List the neighbours of indexed documents."""
    if bool(ids) == everything:
        raise BadParameter("give either ids or --all")
    style = _style(as_json, trec)
    if site and not out:
        raise BadParameter("--site goes with --out")
    check_out(out, location, as_json or trec, of_neighbours=True)
    with Index(location) as index:
        if not len(index):
            raise SearcherError("the index is empty", "Add documents with: searcher index FOLDER")
        answers = index.related_many(
            ids or None,
            top,
            where=where,
            measure=measure,
            rerank=not no_rerank,
            min_score=min_score,
            explain=explain,
            fold_copies=fold_copies,
            excerpts="passages" if style == "table" and not out else False,
        )
        if out:
            write_out(index, answers, out, site)
        else:
            write_hits(answers, style, several=len(ids or index) > 1)


def _search_queries(
    index: Index,
    queries: list[Query],
    top: int | None,
    options: dict[str, Any],
    show: Callable[..., None],
) -> None:
    several = len(queries) > 1
    results = answered(queries, index.search_many(map(_as_asked, queries), top, **options))
    show(_say_doubts(results, several=several), several=several)


def _search_passages(
    index: Index,
    queries: list[Query],
    top: int,
    options: dict[str, Any],
    out: Path | None,
    style: str,
) -> None:
    def find(query: Query) -> PassageHits | None:
        try:
            return index.passages(
                _as_asked(query), top, **{n: options[n] for n in _PASSAGE_OPTIONS}
            )
        except NoWordsError:
            return None

    several = len(queries) > 1
    results = _say_doubts(answered(queries, map(find, queries)), several=several)
    if out:
        rows = ({"query": query, **vars(hit)} for query, hits in results for hit in hits)
        write_out(index, rows, out)
    else:
        write_passages(results, style, several=several)


def _as_asked(query: Query) -> str | Document:
    """Return a typed query as a string, which may be a look-up, and any other as a document."""
    return query.text if query.is_typed else Document(query.name, query.text)


def _say_doubts(
    results: Iterable[tuple[str, Found]], *, several: bool
) -> Iterator[tuple[str, Found]]:
    """Pass the results on, and say what each query's hits should be read with."""
    for query, hits in results:
        if hits.searched_as:
            say(f"searched for: {hits.searched_as}")
        if hits.suggested_filter:
            say(
                "in a query, - and NOT leave nothing out, and their words are searched for. "
                f"Take them out of it, and add: --where {shlex.quote(hits.suggested_filter)}"
            )
        if hits.misses_every_word:
            whose = shown_path(query) if several else "the query"
            say(f"no document has any word of {whose}, so any hits rest on meaning alone")
        if isinstance(hits, Hits) and hits and hits[0].has_phrase is False:
            say("no document that was searched holds the phrase, so the hits are only like it")
        yield query, hits
        if hits.did_you_mean:
            say(f"did you mean: {hits.did_you_mean}")


def _show(
    index: Index, out: Path | None, style: str, results: Iterable[tuple[str, Hits]], **how: Any
) -> None:
    if out:
        write_out(index, results, out)
    else:
        write_hits(results, style, **how)


def _examples(index: Index, given: Examples, id_list: Path | None) -> list[str | Document]:
    examples = [_example(index, each) for each in given or []]
    if id_list:
        from searcher import read_ids

        examples += read_ids(id_list)
    return examples


def _example(index: Index, id_or_file: str) -> str | Document:
    try:
        return index.get(id_or_file).id
    except UnknownIdError:
        if not Path(id_or_file).is_file():
            raise
    return read_query(id_or_file)


def _style(as_json: bool, trec: bool) -> str:
    if as_json and trec:
        raise BadParameter("give either --json or --trec")
    return "json" if as_json else "trec" if trec else "table"
