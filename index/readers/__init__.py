"""Reads files into documents, queries and tables.

This package is cheap to import, because a format's library loads only when a file needs it. To keep
it so, `rows` is not imported here.
"""

from index.readers.context import Fields, ReadContext
from index.readers.documents import holds_records, read_bytes, read_documents
from index.readers.folders import FoundFile, walk
from index.readers.identity import id_of, id_of_argument, path_of
from index.readers.queries import read_queries, read_query
from index.readers.registry import FORMATS
from index.readers.skips import SkipKind, Skipped
from index.readers.text_cache import TextCache

__all__ = [
    "FORMATS",
    "Fields",
    "FoundFile",
    "ReadContext",
    "SkipKind",
    "Skipped",
    "TextCache",
    "holds_records",
    "id_of",
    "id_of_argument",
    "path_of",
    "read_bytes",
    "read_documents",
    "read_queries",
    "read_query",
    "walk",
]
