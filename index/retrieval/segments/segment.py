"""A segment: some documents, analysed and inverted, in one file that never changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from index.analysis.analysis import Analysis
from index.base.arrays import Array, Ints, gather_rows
from index.base.doc_ids import DocIds
from index.base.files import ArrayFile, write_arrays
from index.retrieval.segments.keywords import Keywords
from index.retrieval.segments.postings import Postings
from index.text.fields import FIELDS, Field


@dataclass(frozen=True)
class Contents:
    """What a segment is written from, and gives back for a merge."""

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
        """Returns the checksum."""
        analysis = self.analysis
        arrays: dict[str, Array] = {
            "numbers": self.doc_ids,
            "offsets": analysis.offsets,
            "digests": analysis.digests,
            "spans": analysis.spans,
            "wording_offsets": analysis.token_offsets,
            "wording": analysis.token_sequence,
            **{f"vectors.{space}": vectors for space, vectors in analysis.vectors.items()},
            **Postings.invert(analysis.words, analysis.offsets).arrays("words"),
            **Postings.invert(analysis.concepts, analysis.offsets).arrays("concepts"),
            **self.keywords.arrays("keywords"),
        }
        return write_arrays(path, arrays, {"spaces": list(analysis.vectors)})


class Segment:
    """Documents are counted from 0 in ascending order of `doc_ids`. See `Analysis` for the rows."""

    def __init__(self, file: ArrayFile) -> None:
        self.file = file
        self.doc_ids: DocIds = file["numbers"]
        self.offsets: Ints = file["offsets"]
        self.digests: Ints = file["digests"]
        self.spans: Ints = file["spans"]
        self.token_offsets: Ints = file["wording_offsets"]
        self.token_sequence = file["wording"]
        self.vectors = {space: file[f"vectors.{space}"] for space in file.facts["spaces"]}
        self.postings: dict[Field, Postings] = {
            field: Postings.read(file, field) for field in FIELDS
        }
        self.keywords = Keywords.read(file, "keywords")

    def __len__(self) -> int:
        return len(self.doc_ids)

    @property
    def rows(self) -> int:
        return len(self.spans)

    def documents_of(self, rows: Ints) -> Ints:
        return self.offsets.searchsorted(rows, "right") - 1

    def analysis(self, documents: Ints) -> Analysis:
        offsets, rows = gather_rows(self.offsets, documents)
        token_offsets, positions = gather_rows(self.token_offsets, documents)
        return Analysis(
            offsets,
            self.digests[documents],
            self.spans[rows],
            self.postings["words"].bags(rows)[0],
            self.postings["concepts"].bags(rows)[0],
            {space: vectors[rows] for space, vectors in self.vectors.items()},
            token_offsets,
            self.token_sequence[positions],
        )

    def contents(self, documents: Ints) -> Contents:
        """For ascending `documents`."""
        return Contents(
            self.doc_ids[documents], self.analysis(documents), self.keywords.take(documents)
        )
