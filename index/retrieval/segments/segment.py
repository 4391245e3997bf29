"""A segment: some documents, analysed and inverted, in one file that never changes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import call
from pathlib import Path
from typing import Any

import numpy as np

from index.analysis.analysis import BAGS, PAIRS, SUBWORD_SPACE, Analysis
from index.analysis.pieces import Pieces
from index.analysis.rows import passage_offsets, with_wholes
from index.base.arrays import (
    Array,
    DocIds,
    Ints,
    Mask,
    distinct,
    gather_rows,
    locate,
    row_sizes,
    to_offsets,
)
from index.base.errors import DamagedFileError
from index.base.files import ArrayFile, write_arrays
from index.base.packing import PackedRows, PackedVectors, number_values
from index.base.parallel import in_threads
from index.base.ragged import Ragged
from index.retrieval.segments.forward import Forward
from index.retrieval.segments.keywords import Keywords
from index.retrieval.segments.postings import Postings
from index.text.bags import FIELDS, Bags, Field

LAYOUT = 3
"""Raise this when derived files store the same data otherwise. Indexes then derive them again."""
MIN_THREADED_ROWS = 2_000
_UNTUNED = f"vectors.{SUBWORD_SPACE}"
_PIECES = "pieces", "boilerplate_pieces"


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
            **{f"vectors.{space}": vectors for space, vectors in analysis.vectors.items()},
            **self.keywords.arrays("keywords"),
        }
        arrays[_UNTUNED] = PackedVectors.pack(arrays[_UNTUNED]).packed
        pieces = zip(_PIECES, (analysis.pieces.own, analysis.pieces.boilerplate), strict=True)
        sequences = [("tokens", analysis.token_sequence), *pieces]
        jobs = [partial(self._bag_arrays, name) for name in BAGS]
        jobs += [partial(_sequence_arrays, name, rows) for name, rows in sequences]
        is_large = len(analysis.spans) >= MIN_THREADED_ROWS
        for part in in_threads(call, jobs) if is_large else map(call, jobs):
            arrays |= part
        return write_arrays(path, arrays, {"spaces": list(analysis.vectors)})

    def _bag_arrays(self, name: str) -> dict[str, Array]:
        bags = self.analysis.bags[name]
        if name == PAIRS:  # Most pairs occur once, so a table of them would save nothing.
            return Forward.pack(bags).arrays(name)
        terms, columns = number_values(np.ascontiguousarray(bags.terms, np.int64))
        bags = replace(bags, terms=columns)
        arrays = Forward.pack(bags, terms).arrays(name)
        if name in FIELDS:
            arrays |= Postings.invert(bags, terms, self.analysis.offsets).arrays(name)
        return arrays


def _sequence_arrays(name: str, rows: Ragged) -> dict[str, Array]:
    return PackedRows.pack(rows).arrays(name)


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
        # Arrays are sized by these offsets, so a wild one could take all the memory.
        ends = self.offsets[0], self.offsets[-1]
        if ends != (0, self.rows) or (self.offsets[:-1] >= self.offsets[1:]).any():
            raise DamagedFileError(f"{file.path} is damaged (its rows are out of order)")
        self.languages: Ints = file["languages"]
        self.token_sequence = PackedRows.read(file.arrays, "tokens")
        self._pieces = [PackedRows.read(file.arrays, n) for n in _PIECES]
        self.vectors: dict[str, Any] = {s: file[f"vectors.{s}"] for s in file.facts["spaces"]}
        """An array for each space, but `PackedVectors` for the one that is never searched."""
        self.vectors[SUBWORD_SPACE] = PackedVectors(file[_UNTUNED])
        self.postings: dict[Field, Postings] = {f: Postings.read(file, f) for f in FIELDS}
        self.forward = {name: Forward.read(file.arrays, name) for name in BAGS}
        self.keywords = Keywords.read(file, "keywords")

    def __len__(self) -> int:
        return len(self.doc_ids)

    @property
    def rows(self) -> int:
        return len(self.spans)

    def documents_of(self, rows: Ints) -> Ints:
        return self.offsets.searchsorted(rows, "right") - 1

    def pieces_of(self, documents: Ints) -> Pieces:
        _, passages = gather_rows(self._passage_offsets, documents)
        return Pieces(*(packed.take(passages) for packed in self._pieces))

    def piece_bags(self, rows: Ints) -> Bags:
        """Return the bag of subword pieces of each of these rows, which may be in any order."""
        documents, places = distinct(self.documents_of(rows))
        offsets, _ = gather_rows(self.offsets, documents)
        every = with_wholes(self.pieces_of(documents).bags(), offsets)
        return every.take(offsets[places] + rows - self.offsets[documents[places]])

    def bags(self, name: str, rows: Ints) -> Bags:
        return self.forward[name].bags(rows)

    def analysis(self, documents: Ints) -> Analysis:
        offsets, rows = gather_rows(self.offsets, documents)
        return Analysis(
            offsets,
            self.digests[documents],
            self.spans[rows],
            self.languages[rows],
            {name: self.bags(name, rows) for name in BAGS},
            {space: vectors.take(rows, 0) for space, vectors in self.vectors.items()},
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

        It reads as the one that `contents` would write, but this is little more than a copy.
        """
        sizes = row_sizes(self.offsets)
        rows, passages = kept.repeat(sizes), kept.repeat(row_sizes(self._passage_offsets))
        arrays: dict[str, Array] = {
            "doc_ids": self.doc_ids[kept],
            "offsets": to_offsets(sizes[kept]),
            "digests": self.digests[kept],
            "spans": self.spans[rows],
            "languages": self.languages[rows],
            **{f"vectors.{space}": self.file[f"vectors.{space}"][rows] for space in self.vectors},
            **self.keywords.take(kept.nonzero()[0]).arrays("keywords"),
            **self.token_sequence.select(kept).arrays("tokens"),
        }
        for name, pieces in zip(_PIECES, self._pieces, strict=True):
            arrays |= pieces.select(passages).arrays(name)
        unused = dict[str, Ints]()
        for field, postings in self.postings.items():
            dropped = self.bags(field, self.offsets[:-1][~kept])
            selected = postings.select(rows, dropped)
            unused[field] = dropped.terms[locate(selected.terms, dropped.terms) < 0]
            arrays |= selected.arrays(field)
        for name, forward in self.forward.items():
            arrays |= forward.select(rows, unused.get(name)).arrays(name)
        return write_arrays(path, arrays, self.file.facts)

    @cached_property
    def _passage_offsets(self) -> Ints:
        return passage_offsets(self.offsets)
