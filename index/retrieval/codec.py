"""A read-only Whoosh codec over our segments, so that one copy of the postings has two readers.

Whoosh's searcher reads it for filters; the candidate stage scores the same arrays in
bulk. A Whoosh document is a row of the segment. Words and concepts are posted on passages, and a
document's keywords on its first row. The schema is built here, so nothing is ever unpickled.
"""

# mypy: disable-error-code="misc"
# (Whoosh has no types, so its classes cannot be checked as bases.)

import math
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

import numpy as np

from index.base.arrays import Ints, Mask, sizes_of
from index.retrieval.quiet_whoosh import codec, fields, formats, matching, reading
from index.retrieval.segments.postings import Postings
from index.retrieval.segments.segment import Segment
from index.text.fields import Field

KEYWORDS = "keywords"
_BIAS = 2**63  # makes the bytes of signed terms sort as the numbers do


class IntegerField(fields.FieldType):
    """Terms are keys of stems or numbers of concepts, analysed before Whoosh sees them."""

    def __init__(self) -> None:
        super().__init__(formats.Frequency(), analyzer=None, scorable=True)

    def to_bytes(self, value: int | bytes) -> bytes:
        if isinstance(value, bytes | str):  # Whoosh asks for the first term with an empty string
            return value or b""
        return (int(value) + _BIAS).to_bytes(8)

    def from_bytes(self, spelt: bytes) -> int:
        return int.from_bytes(spelt) - _BIAS


SCHEMA = fields.Schema(words=IntegerField(), concepts=IntegerField(), keywords=fields.ID())


class ArrayReader(reading.SegmentReader):
    """A Whoosh `IndexReader`. Give several to a `MultiReader` for a whole index."""

    def __init__(self, segment: Segment, live: Mask | None = None) -> None:
        """`live` has an entry for each document; without it, none is deleted."""
        rows = _Rows(segment, np.ones(len(segment), bool) if live is None else live)
        super().__init__(None, SCHEMA, rows, codec=ArrayCodec())
        self.keywords = KeywordColumns(segment)


class ArrayCodec(codec.Codec):
    def terms_reader(self, storage: None, segment: "_Rows") -> "_Terms":
        return _Terms(segment.arrays)

    def per_document_reader(self, storage: None, segment: "_Rows") -> "_Rows":
        return segment


class ArrayMatcher(matching.ListMatcher):
    """Offers no bounds on its scores: with them, Whoosh prunes hits that belong in the top k."""

    def supports_block_quality(self) -> bool:
        return False

    def max_quality(self) -> float:
        return math.inf

    def skip_to(self, id: int) -> None:
        self._i: int = bisect_left(self._ids, id, self._i)


class KeywordColumns:
    """The keywords of a segment, as sorted terms that each have a column of rows."""

    def __init__(self, segment: Segment) -> None:
        self._keywords, self._first_rows = segment.keywords, segment.offsets
        self._offsets, self._utf8 = segment.keywords.terms.offsets, segment.keywords.terms.utf8.data

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, column: int) -> bytes:
        return bytes(self._utf8[self._offsets[column] : self._offsets[column + 1]])

    def postings(self, column: int) -> tuple[Ints, Ints]:
        rows = self.rows(slice(column, column + 1))
        return rows, np.ones(len(rows), np.int64)

    def rows(self, columns: slice, chosen: Mask | None = None) -> Ints:
        """Ascending: those with any of these columns, or with any `chosen` among them."""
        offsets = self._keywords.offsets[columns.start : columns.stop + 1]
        documents = self._keywords.documents[offsets[0] : offsets[-1]]
        if chosen is not None:
            documents = documents[chosen.repeat(sizes_of(offsets))]
        return self._first_rows[np.bincount(documents).nonzero()[0]]

    def spellings(self, columns: slice) -> Iterator[memoryview]:
        offsets = self._offsets[columns.start : columns.stop + 1].tolist()
        return map(self._utf8.__getitem__, map(slice, offsets, offsets[1:]))


class _IntegerColumns:
    def __init__(self, postings: Postings) -> None:
        self._postings = postings

    def __len__(self) -> int:
        return len(self._postings.terms)

    def __getitem__(self, column: int) -> bytes:
        return (int(self._postings.terms[column]) + _BIAS).to_bytes(8)

    def postings(self, column: int) -> tuple[Ints, Ints]:
        entries = slice(*self._postings.column_offsets[column : column + 2])
        return self._postings.column_rows[entries], self._postings.column_counts[entries]


class _Terms(codec.TermsReader):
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


class _Rows(codec.PerDocumentReader, codec.Segment):
    """What Whoosh knows of each row. Lengths are exact, where its own codec keeps a byte."""

    def __init__(self, arrays: Segment, live: Mask) -> None:
        self.arrays, self.name = arrays, arrays.file.path.name
        self._deleted = (~live).repeat(sizes_of(arrays.offsets))
        self._deleted_rows: list[int] = self._deleted.nonzero()[0].tolist()

    def doc_count_all(self) -> int:
        return self.arrays.rows

    def doc_count(self) -> int:
        return self.arrays.rows - self.deleted_count()

    def deleted_count(self) -> int:
        return len(self._deleted_rows)

    def has_deletions(self) -> bool:
        return bool(self._deleted_rows)

    def is_deleted(self, docnum: int) -> bool:
        return bool(self._deleted[docnum])

    def deleted_docs(self) -> list[int]:
        return self._deleted_rows

    def stored_fields(self, docnum: int) -> dict[str, Any]:
        """None: they are in the store."""
        return {}

    def doc_field_length(self, docnum: int, fieldname: Field, default: int = 0) -> int:
        return int(self.arrays.postings[fieldname].lengths[docnum]) or default

    def field_length(self, fieldname: Field) -> int:
        return int(self.arrays.postings[fieldname].lengths.sum())

    def min_field_length(self, fieldname: Field) -> int:
        return int(self.arrays.postings[fieldname].lengths.min())

    def max_field_length(self, fieldname: Field) -> int:
        return int(self.arrays.postings[fieldname].lengths.max())
