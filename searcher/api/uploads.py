"""Reads an uploaded file as a query."""

from itertools import islice

from index.base.errors import SearcherError
from index.readers import Skipped, read_bytes
from index.readers.omissions import is_omission, without_omissions
from index.sync.uploads import TooLargeError, tidy_name
from index.text.documents import Document

__all__ = ["TooLargeError", "is_omission", "read_as_query"]


def read_as_query(name: str, content: bytes, max_characters: int) -> Document:
    first, *others = islice(without_omissions(read_bytes(tidy_name(name), content)), 2)
    for outcome in first, *others:
        if isinstance(outcome, Skipped) and (outcome.line is None or not others):
            raise SearcherError(f"cannot read {name}: {outcome}")
    if others or isinstance(first, Skipped):
        raise SearcherError(
            f"{name} holds several records, and a query is one text. "
            "Add the file to the collection, or paste one record's text"
        )
    if len(first.text) > max_characters:
        raise TooLargeError(
            f"{name} has over {max_characters:,} characters. Search with a part of it"
        )
    return first
