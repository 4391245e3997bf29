"""A segment: some documents, analysed and inverted, in one file that never changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from index.analysis.analysis import BAGS, GRAMS, Analysis
from index.analysis.pieces import Pieces
from index.analysis.rows import passage_offsets, with_wholes
from index.base.arrays import (
    Array,
    DocIds,
    Ints,
    Mask,
    distinct,
    gather_rows,
    row_sizes,
    to_offsets,
)
from index.base.files import ArrayFile, write_arrays
from index.base.ragged import Ragged
from index.retrieval.segments.keywords import Keywords
from index.retrieval.segments.postings import Postings
from index.text.bags import FIELDS, Bags, Field


@dataclass(frozen=True)
class Contents:
    """The data that a segment is written from, and that it gives back for a merge."""

    doc_ids: DocIds
    analysis: Analysis
    keywords: Keywords

    @classmethod
    def join(cls, parts: Sequence["Contents"]) -> "Contents":
        return cls(
            np.concatenate([part.doc_ids for part in parts]),
            Analysis.join([part.analysis for part in parts]),
            Keywords.join([(part.keywords, len(part.doc_ids)) for part in parts]),
        )

    def write(self, path: Path) -> str:
        """Write the segment's file, and return its checksum."""
        analysis = self.analysis
        arrays: dict[str, Array] = {
            "doc_ids": self.doc_ids,
            "offsets": analysis.offsets,
            "digests": analysis.digests,
            "spans": analysis.spans,
            "languages": analysis.languages,
            **analysis.token_sequence.arrays("tokens"),
            **analysis.pieces.arrays(),
            **{f"vectors.{space}": vectors for space, vectors in analysis.vectors.items()},
            **self.keywords.arrays("keywords"),
        }
        for field in FIELDS:
            arrays |= Postings.invert(analysis.bags[field], analysis.offsets).arrays(field)
        for name in GRAMS:
            arrays |= analysis.bags[name].arrays(name, np.int32)
        return write_arrays(path, arrays, {"spaces": list(analysis.vectors)})


class Segment:
    """An open segment, whose documents are numbered from 0 in ascending order of `doc_ids`.

    `Analysis` describes its arrays.
    """

    def __init__(self, file: ArrayFile) -> None:
        self.file = file
        self.doc_ids: DocIds = file["doc_ids"]
        self.offsets: Ints = file["offsets"]
        self.digests: Ints = file["digests"]
        self.spans: Ints = file["spans"]
        self.languages: Ints = file["languages"]
        self.token_sequence = Ragged.read(file.arrays, "tokens")
        self.pieces = Pieces.read(file.arrays)
        self.vectors = {space: file[f"vectors.{space}"] for space in file.facts["spaces"]}
        self.postings: dict[Field, Postings] = {f: Postings.read(file, f) for f in FIELDS}
        self.grams = {name: Bags.read(file.arrays, name) for name in GRAMS}
        self.keywords = Keywords.read(file, "keywords")

    def __len__(self) -> int:
        return len(self.doc_ids)

    @property
    def rows(self) -> int:
        return len(self.spans)

    def documents_of(self, rows: Ints) -> Ints:
        return self.offsets.searchsorted(rows, "right") - 1

    def pieces_of(self, documents: Ints) -> Pieces:
        return self.pieces.take(gather_rows(self._passage_offsets, documents)[1])

    def piece_bags(self, rows: Ints) -> Bags:
        """Return the bag of subword pieces of each of these rows, which may be in any order."""
        documents, places = distinct(self.documents_of(rows))
        offsets, _ = gather_rows(self.offsets, documents)
        every = with_wholes(self.pieces_of(documents).bags(), offsets)
        return every.take(offsets[places] + rows - self.offsets[documents[places]])

    def bags(self, name: str, rows: Ints) -> Bags:
        for field, postings in self.postings.items():
            if field == name:
                return postings.bags(rows)[0]
        return self.grams[name].take(rows)

    def analysis(self, documents: Ints) -> Analysis:
        offsets, rows = gather_rows(self.offsets, documents)
        return Analysis(
            offsets,
            self.digests[documents],
            self.spans[rows],
            self.languages[rows],
            {name: self.bags(name, rows) for name in BAGS},
            {space: vectors[rows] for space, vectors in self.vectors.items()},
            self.pieces_of(documents),
            self.token_sequence.take(documents),
        )

    def contents(self, documents: Ints) -> Contents:
        """Return the contents of these documents, which must ascend."""
        return Contents(
            self.doc_ids[documents], self.analysis(documents), self.keywords.take(documents)
        )

    def write_selection(self, kept: Mask, path: Path) -> str:
        """Write a segment of the documents that `kept` marks, and return its checksum.

        It equals the one that `contents` would write, but this is little more than a copy.
        """
        sizes = row_sizes(self.offsets)
        rows, passages = kept.repeat(sizes), kept.repeat(row_sizes(self._passage_offsets))
        pieces = Pieces(self.pieces.own.select(passages), self.pieces.boilerplate.select(passages))
        arrays: dict[str, Array] = {
            "doc_ids": self.doc_ids[kept],
            "offsets": to_offsets(sizes[kept]),
            "digests": self.digests[kept],
            "spans": self.spans[rows],
            "languages": self.languages[rows],
            **self.token_sequence.select(kept).arrays("tokens"),
            **pieces.arrays(),
            **{f"vectors.{space}": vectors[rows] for space, vectors in self.vectors.items()},
            **self.keywords.take(kept.nonzero()[0]).arrays("keywords"),
        }
        for field, postings in self.postings.items():
            arrays |= postings.select(rows, self.offsets[:-1][~kept]).arrays(field)
        for name, bags in self.grams.items():
            entries = rows.repeat(bags.sizes)
            columns = bags.terms[entries], bags.counts[entries], bags.firsts[entries]
            arrays |= Bags(to_offsets(bags.sizes[rows]), *columns).arrays(name, np.int32)
        return write_arrays(path, arrays, self.file.facts)

    @cached_property
    def _passage_offsets(self) -> Ints:
        return passage_offsets(self.offsets)
