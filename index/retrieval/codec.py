"""A Whoosh codec that reads a segment's arrays.

Whoosh's own codec is too slow, since it makes a Python call for each posting.

Words and concepts are posted on passages, and keywords on every row of their document.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from index.base.arrays import Ints, Mask, gather_rows, row_sizes
from index.retrieval.keywords import ID, Kind, keyword
from index.retrieval.quiet_whoosh import codec, matching, reading
from index.retrieval.schema import KEYWORDS, term_bytes
from index.retrieval.segments.postings import Postings
from index.retrieval.segments.segment import Segment
from index.retrieval.segments.segment_set import ProjectedSegment
from index.text.bags import Field

_PAST_ALL_TEXT = b"\xff"  # a byte that UTF-8 never uses


class ArrayCodec(codec.Codec):
    def terms_reader(self, storage: None, segment: "WhooshSegment") -> "_TermsReader":
        return _TermsReader(segment.arrays)

    def per_document_reader(self, storage: None, segment: "WhooshSegment") -> "WhooshSegment":
        return segment


class ArrayMatcher(matching.ListMatcher):
    """A matcher that reports no score bounds.

    Given bounds, Whoosh prunes hits that belong in the top k.
    """

    def supports_block_quality(self) -> bool:
        return False

    def max_quality(self) -> float:
        return math.inf

    def skip_to(self, id: int) -> None:
        self._i: int = bisect_left(self._ids, id, self._i)


class KeywordColumns:
    """The keywords of a segment, as sorted terms that each have a column of rows."""

    def __init__(self, segment: Segment) -> None:
        self._keywords, self._row_offsets = segment.keywords, segment.offsets
        self._offsets, self._utf8 = segment.keywords.terms.offsets, segment.keywords.terms.utf8.data

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, column: int) -> bytes:
        return bytes(self._utf8[self._offsets[column] : self._offsets[column + 1]])

    def between(self, low: bytes, high: bytes) -> slice:
        first = bisect_left(self, low)
        return slice(first, bisect_left(self, high, first))

    def starting_with(self, prefix: bytes) -> slice:
        return self.between(prefix, prefix + _PAST_ALL_TEXT)

    def postings(self, column: int) -> tuple[Ints, Ints]:
        rows = self.rows(slice(column, column + 1))
        return rows, np.ones(len(rows), np.int64)

    def documents(self, columns: slice, chosen: Mask | None = None) -> Ints:
        """Return each column's documents in turn, or only those of the `chosen` columns."""
        offsets = self._keywords.offsets[columns.start : columns.stop + 1]
        documents = self._keywords.documents[offsets[0] : offsets[-1]]
        return documents if chosen is None else documents[chosen.repeat(row_sizes(offsets))]

    def rows(self, columns: slice, chosen: Mask | None = None) -> Ints:
        """Return the rows of the documents that have any of these keywords, ascending."""
        distinct = np.bincount(self.documents(columns, chosen)).nonzero()[0]
        return gather_rows(self._row_offsets, distinct)[1]

    def spellings(self, columns: slice) -> Iterator[memoryview]:
        offsets = self._offsets[columns.start : columns.stop + 1].tolist()
        return map(self._utf8.__getitem__, map(slice, offsets, offsets[1:]))


class _IntegerColumns:
    def __init__(self, postings: Postings) -> None:
        self._postings = postings

    def __len__(self) -> int:
        return len(self._postings.terms)

    def __getitem__(self, column: int) -> bytes:
        return term_bytes(int(self._postings.terms[column]))

    def postings(self, column: int) -> tuple[Ints, Ints]:
        entries = slice(*self._postings.column_offsets[column : column + 2])
        counts = np.maximum(self._postings.column_counts[entries], 1)  # a name's word has 0
        return self._postings.column_rows[entries], counts


class _TermsReader(codec.TermsReader):
    def __init__(self, segment: Segment) -> None:
        self._fields: dict[str, KeywordColumns | _IntegerColumns] = {
            KEYWORDS: KeywordColumns(segment)
        }
        self._lengths: dict[str, Ints] = {}
        for field, postings in segment.postings.items():
            self._fields[field], self._lengths[field] = _IntegerColumns(postings), postings.lengths

    def __contains__(self, term: tuple[str, bytes]) -> bool:
        return self._column(*term) is not None

    def indexed_field_names(self) -> list[str]:
        return sorted(self._fields)

    def terms(self) -> Iterator[tuple[str, bytes]]:
        return self.terms_from("", b"")

    def terms_from(self, fieldname: str, prefix: bytes) -> Iterator[tuple[str, bytes]]:
        for name, columns in sorted(self._fields.items()):
            if name >= fieldname:
                first = bisect_left(columns, prefix) if name == fieldname else 0
                yield from ((name, columns[column]) for column in range(first, len(columns)))

    def items(self) -> Iterator[tuple[tuple[str, bytes], Any]]:
        return self.items_from("", b"")

    def items_from(self, fieldname: str, prefix: bytes) -> Iterator[tuple[tuple[str, bytes], Any]]:
        return ((term, self.term_info(*term)) for term in self.terms_from(fieldname, prefix))

    def term_info(self, fieldname: str, text: bytes) -> Any:
        rows, counts = self._postings(fieldname, text)
        lengths = self._lengths[fieldname][rows] if fieldname in self._lengths else counts
        figures = (lengths.min(), lengths.max(), counts.max(), rows[0], rows[-1])
        return reading.TermInfo(int(counts.sum()), len(rows), *map(int, figures))

    def matcher(self, fieldname: str, text: bytes, format_: Any, scorer: Any = None) -> Any:
        if (fieldname, text) not in self:
            raise reading.TermNotFound(f"{fieldname}:{text!r}")
        rows, counts = self._postings(fieldname, text)
        term = (fieldname, text)
        return ArrayMatcher(rows.tolist(), counts.tolist(), None, format_, scorer, term=term)

    def _postings(self, fieldname: str, text: bytes) -> tuple[Ints, Ints]:
        if (column := self._column(fieldname, text)) is None:
            raise KeyError(text)
        return self._fields[fieldname].postings(column)

    def _column(self, fieldname: str, text: bytes) -> int | None:
        columns = self._fields[fieldname]
        column = bisect_left(columns, text)
        return column if column < len(columns) and columns[column] == text else None


class WhooshSegment(codec.PerDocumentReader, codec.Segment):
    """A segment as Whoosh sees it.

    Lengths are exact, where Whoosh's codec rounds them to a byte.
    """

    def __init__(self, part: ProjectedSegment) -> None:
        self.arrays, self.name = part.segment, part.segment.file.path.name

    def codec(self) -> ArrayCodec:
        return ArrayCodec()

    def doc_count_all(self) -> int:
        return self.arrays.rows

    def doc_count(self) -> int:
        return self.arrays.rows

    def deleted_count(self) -> int:
        return 0  # A deletion rewrites the segment, so that the text is erased.

    def has_deletions(self) -> bool:
        return False

    def is_deleted(self, docnum: int) -> bool:
        return False

    def deleted_docs(self) -> frozenset[int]:
        return frozenset()

    def stored_fields(self, docnum: int) -> dict[str, Any]:
        """Return the document's id and the row's span in its text. The store has the rest."""
        start, end = self.arrays.spans[docnum].tolist()
        document = self.arrays.documents_of(np.array(docnum)).item()
        return {"id": self._ids[document], "start": start, "end": end}

    def doc_field_length(self, docnum: int, fieldname: Field, default: int = 0) -> int:
        return int(self.arrays.postings[fieldname].lengths[docnum]) or default

    def field_length(self, fieldname: Field) -> int:
        return int(self.arrays.postings[fieldname].lengths.sum())

    def min_field_length(self, fieldname: Field) -> int:
        return int(self.arrays.postings[fieldname].lengths.min())

    def max_field_length(self, fieldname: Field) -> int:
        return int(self.arrays.postings[fieldname].lengths.max())

    @cached_property
    def _ids(self) -> dict[int, str]:
        """Return each document's id, by its number in the segment."""
        keywords, prefix = KeywordColumns(self.arrays), keyword(ID, Kind.TEXT).encode()
        columns = keywords.starting_with(prefix)
        return {
            document: keywords[column][len(prefix) :].decode()
            for column in range(columns.start, columns.stop)
            for document in keywords.documents(slice(column, column + 1)).tolist()
        }
