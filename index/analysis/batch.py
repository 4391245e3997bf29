"""Analysed documents, as measures see them: no ids, paths or labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from index.base.arrays import Ints, Matrix, Vector, gather_rows, offsets_of
from index.text.bags import Bags
from index.text.fields import Field


@dataclass(frozen=True)
class Views:
    """Every representation of some texts, one row a text."""

    words: Bags
    concepts: Bags
    word_idf: Vector
    """For each entry of `words`: the collection's idf, blended with Wikipedia's."""
    concept_idf: Vector
    vectors: dict[str, Matrix]
    """Rows of length 1 (or 0), by the name of their space."""

    @classmethod
    def join(cls, parts: Sequence["Views"]) -> "Views":
        if len(parts) == 1:
            return parts[0]
        return cls(
            Bags.join([part.words for part in parts]),
            Bags.join([part.concepts for part in parts]),
            np.concatenate([part.word_idf for part in parts]),
            np.concatenate([part.concept_idf for part in parts]),
            {
                space: np.concatenate([part.vectors[space] for part in parts])
                for space in parts[0].vectors
            },
        )

    def __len__(self) -> int:
        return len(self.words)

    def field(self, field: Field) -> tuple[Bags, Vector]:
        """Its bags, and their entries' idf."""
        if field == "words":
            return self.words, self.word_idf
        return self.concepts, self.concept_idf

    def take(self, rows: Ints) -> "Views":
        return Views(
            self.words.take(rows),
            self.concepts.take(rows),
            self.word_idf[gather_rows(self.words.offsets, rows)[1]],
            self.concept_idf[gather_rows(self.concepts.offsets, rows)[1]],
            {space: vectors[rows] for space, vectors in self.vectors.items()},
        )


@dataclass(frozen=True)
class Batch:
    """Documents. Each has a row of `views` for its whole, then, if it is long, one a passage."""

    views: Views
    offsets: Ints
    """The rows of `views` that each document has."""
    digests: Ints
    """Of the texts: equal for copies, and the key for anything cached about a text."""
    read_texts: Callable[[], Sequence[str]]
    """For measures with representations of their own. It may go to the store."""

    @classmethod
    def join(cls, parts: Sequence["Batch"]) -> "Batch":
        if len(parts) == 1:
            return parts[0]
        return cls(
            Views.join([part.views for part in parts]),
            offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
            np.concatenate([part.digests for part in parts]),
            lambda: [text for part in parts for text in part.texts],
        )

    def __len__(self) -> int:
        return len(self.digests)

    @cached_property
    def whole(self) -> Views:
        """One row a document."""
        return self.views if len(self.views) == len(self) else self.views.take(self.offsets[:-1])

    @cached_property
    def texts(self) -> Sequence[str]:
        return self.read_texts()

    def take(self, documents: Ints) -> "Batch":
        offsets, rows = gather_rows(self.offsets, documents)
        return Batch(
            self.views.take(rows),
            offsets,
            self.digests[documents],
            lambda: [self.texts[document] for document in documents],
        )
