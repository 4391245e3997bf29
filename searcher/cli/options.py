"""Options that several commands share, and the queries that they name."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeVar

from typer import Argument, BadParameter, Option

from searcher import TEXT_QUERY, Document, NoWordsError, SearcherError, read_queries, read_query
from searcher.cli.output import say

Answer = TypeVar("Answer")

Location = Annotated[
    str | None,
    Option(
        "--index", metavar="DIR|URL", help="The index. Default: $SEARCHER_INDEX, or ./.searcher."
    ),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON Lines.")]
MeasureName = Annotated[
    str | None,
    Option("--measure", metavar="NAME|FILE", help="How to score: see `searcher measures`."),
]
Explain = Annotated[bool, Option("--explain", help="Say why the documents are alike.")]
KnowledgeName = Annotated[
    str | None,
    Option("--kb", metavar="NAME|DIR", help="wikipedia, wordnet, or a folder that `kb` wrote."),
]
Where = Annotated[
    str | None, Option(metavar="FILTER", help='Such as: label:sport AND NOT "exact phrase"')
]
QueryFiles = Annotated[
    list[str] | None, Argument(metavar="QUERY...", help="Files in any format; - reads stdin.")
]
QueryText = Annotated[str | None, Option("--text", help="The query itself, in place of a file.")]
QueryBatch = Annotated[
    Path | None, Option("--queries", metavar="FILE.jsonl", help="A batch, with id and text.")
]


@dataclass(frozen=True)
class Query:
    name: str
    text: str
    record: Document | None = None
    """The whole record of a query in a batch, whose fields go into a table."""
    is_typed: bool = False
    """Given by `--text`, and so perhaps a quoted phrase."""


def gather_queries(files: list[str] | None, text: str | None, batch: Path | None) -> list[Query]:
    if not files and text is None and batch is None:
        raise BadParameter("give a query: a file, - for stdin, --text or --queries")
    queries = [Query(file, read_query(file).text) for file in files or []]
    if text is not None:
        queries.append(Query(TEXT_QUERY, text, is_typed=True))
    if batch is not None:
        queries += [Query(query.id, query.text, query) for query in read_queries(batch)]
    return queries


def answered(
    queries: list[Query], answers: Iterable[Answer | None]
) -> Iterator[tuple[str, Answer]]:
    """A query without words does not stop the rest of a batch."""
    refused = 0
    for query, answer in zip(queries, answers, strict=True):
        if answer is not None:
            yield query.name, answer
        elif len(queries) == 1:
            raise NoWordsError.about(query.text)
        else:
            refused += 1
            say(f"skipped {query.name}: {NoWordsError.about(query.text)}")
    if refused == len(queries):
        raise SearcherError("no query had words to search for", "Give them some text")
