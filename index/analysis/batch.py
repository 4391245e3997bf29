"""Analysed documents, as measures see them: no ids, paths or labels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from index.base.arrays import Array, Ints, Matrix, Vector, gather_rows, to_offsets
from index.text.bags import Bags
from index.text.language import Language


def _no_pieces(rows: Ints) -> Bags:
    return Bags.count(len(rows), rows[:0], rows[:0])


@dataclass(frozen=True)
class Views:
    """Every representation of some texts, with one row per text."""

    bags: Mapping[str, Bags]
    """The bags, by their name in `BAGS`."""
    idf: Mapping[str, Vector]
    """The idf of each entry of those bags, from the collection's fit."""
    vectors: Mapping[str, Matrix]
    """Rows of length 1 (or 0), by the name of their space."""
    summaries: Array
    """See `index.analysis.summaries`."""
    read_pieces: Callable[[Ints], Bags] = _no_pieces
    """The source of some rows' subword pieces. Only a pair in two languages needs them."""

    @classmethod
    def join(cls, parts: Sequence["Views"]) -> "Views":
        if len(parts) == 1:
            return parts[0]

        def read_pieces(rows: Ints) -> Bags:
            return Bags.join([part.read_pieces(np.arange(len(part))) for part in parts]).take(rows)

        return cls(
            {name: Bags.join([part.bags[name] for part in parts]) for name in parts[0].bags},
            {name: np.concatenate([part.idf[name] for part in parts]) for name in parts[0].idf},
            {
                space: np.concatenate([part.vectors[space] for part in parts])
                for space in parts[0].vectors
            },
            np.concatenate([part.summaries for part in parts]),
            read_pieces,
        )

    def __len__(self) -> int:
        return len(self.summaries)

    @property
    def words(self) -> Bags:
        return self.bags["words"]

    @property
    def concepts(self) -> Bags:
        return self.bags["concepts"]

    @property
    def languages(self) -> Ints:
        """Return each row's `Language.number`."""
        languages: Ints = self.summaries["language"]
        return languages

    def field(self, name: str) -> tuple[Bags, Vector]:
        """Return a field's bags, and the idf of their entries."""
        return self.bags[name], self.idf[name]

    def take(self, rows: Ints) -> "Views":
        return Views(
            {name: bags.take(rows) for name, bags in self.bags.items()},
            {n: self.idf[n][gather_rows(bags.offsets, rows)[1]] for n, bags in self.bags.items()},
            {space: vectors[rows] for space, vectors in self.vectors.items()},
            self.summaries[rows],
            lambda places: self.read_pieces(rows[places]),
        )


@dataclass(frozen=True)
class Batch:
    """A batch of documents.

    Each has a row of `views` for its whole text and, if it is long, one more for each passage.
    """

    views: Views
    offsets: Ints
    """The rows of `views` that each document has."""
    digests: Ints
    """A hash of each text: equal for copies, and the key for anything cached about a text."""
    read_texts: Callable[[], Sequence[str]]
    """The source of the texts, for measures that analyse them anew. It may read the store."""

    @classmethod
    def join(cls, parts: Sequence["Batch"]) -> "Batch":
        if len(parts) == 1:
            return parts[0]
        return cls(
            Views.join([part.views for part in parts]),
            to_offsets(np.concatenate([np.diff(part.offsets) for part in parts])),
            np.concatenate([part.digests for part in parts]),
            lambda: [text for part in parts for text in part.texts],
        )

    def __len__(self) -> int:
        return len(self.digests)

    @cached_property
    def whole(self) -> Views:
        """Return the views of the whole documents, without their passages."""
        return self.views if len(self.views) == len(self) else self.views.take(self.offsets[:-1])

    @cached_property
    def lengths(self) -> Ints:
        """Return each document's number of content words, not counting its boilerplate."""
        lengths: Ints = self.views.summaries["length"][self.offsets[:-1]]
        return lengths

    @cached_property
    def languages(self) -> Ints:
        """Return each document's `Language.number`."""
        return self.views.languages[self.offsets[:-1]]

    def language_of(self, document: int = 0) -> Language:
        return Language.numbered(self.languages[document])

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
