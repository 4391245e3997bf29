"""Reads queries in the same way as documents, except that a failure is an error and not a skip."""

import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from index.base.errors import SearcherError
from index.readers import limits
from index.readers.context import ReadContext
from index.readers.documents import read_bytes, read_documents
from index.readers.folders import FoundFile
from index.readers.identity import escape
from index.readers.omissions import without_omissions
from index.readers.registry import FORMATS
from index.readers.skips import Skipped, UnreadableError, failures_as_reasons, inaccessible
from index.readers.sniffing import detect_format
from index.readers.streams import open_bytes, read_whole
from index.text.documents import Document

STANDARD_INPUT = "-"
_SHOWN_CHARACTERS = 200  # a whole text may have been typed where its path belongs


def read_query(argument: str) -> Document:
    """Return the document in a file, with the id that indexing would give it.

    Args:
        argument: The path of a file in any format, or `-` for standard input.

    Raises:
        SearcherError: The file cannot be read, or holds several records.
    """
    if argument == STANDARD_INPUT:
        return _read_standard_input()
    path, shown = Path(argument), escape(argument[:_SHOWN_CHARACTERS])
    if not argument or not os.path.exists(path):  # noqa: PTH110 (Path's raises on a long name)
        raise SearcherError(f"no file {shown!r}", "To search for the words themselves, use --text")
    if path.is_dir():
        raise SearcherError(
            f"{shown} is a folder", "Give a file as the query, or search it with --in"
        )
    try:
        file = _found(path)
    except OSError as error:
        raise _refusal(shown, str(inaccessible(error))) from error
    return _single_document(read_documents(ReadContext(file)), shown)


def read_queries(path: str | os.PathLike[str]) -> list[Document]:
    """Return a batch of queries. One without an id is named by its place, counted from 1.

    Args:
        path: A table, or any other file of records. The default format is JSON Lines.

    Raises:
        SearcherError: The file, or one of its records, cannot be read.
    """
    path, queries = Path(path), list[Document]()
    try:
        with failures_as_reasons(), open_bytes(path) as stream:
            file = _found(path)
            format = detect_format(stream, path)
            reader = format.read if format.holds_records else FORMATS["json"].read
            outcomes = list(reader(stream, ReadContext(file)))
    except UnreadableError as error:
        raise _refusal(
            escape(path), str(error), "Give a file of records with id and text"
        ) from error
    for place, query in enumerate(outcomes, 1):
        if isinstance(query, Skipped):
            raise _refusal(_place(escape(path), query), query.reason, "Mend or remove it")
        unnamed = query.id.startswith(f"{file.id}#")
        queries.append(replace(query, id=str(place)) if unnamed else query)
    return queries


def _read_standard_input() -> Document:
    try:
        with failures_as_reasons():
            content = read_whole(sys.stdin.buffer, limits.MAX_FILE_BYTES) if sys.stdin else b""
    except UnreadableError as error:
        raise _refusal("standard input", str(error)) from error
    return _single_document(read_bytes(STANDARD_INPUT, content), "standard input")


def _single_document(outcomes: Iterator[Document | Skipped], shown: str) -> Document:
    first, *others = islice(without_omissions(outcomes), 2)
    for outcome in (first, *others):
        if isinstance(outcome, Skipped) and (outcome.line is None or not others):
            raise _refusal(_place(shown, outcome), outcome.reason)
    if others or isinstance(first, Skipped):
        raise SearcherError(f"{shown} holds several records", "Run each as a query with --queries")
    return first


def _place(file: str, skip: Skipped) -> str:
    return f"{file}, line {skip.line}" if skip.line else file


def _found(path: Path) -> FoundFile:
    return FoundFile.at(path, Path(os.path.realpath(path)), None, path.stat())


def _refusal(
    where: str, reason: str, remedy: str = "Give a file with text in it, or use --text"
) -> SearcherError:
    """Return the error for an unreadable query. A remedy in `reason` replaces the default."""
    cause, _, own_remedy = reason.partition(". ")
    return SearcherError(f"cannot read {where}: {cause}", own_remedy or remedy)
