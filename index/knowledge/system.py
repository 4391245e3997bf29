"""The one interface that Wikipedia and WordNet sit behind."""

from dataclasses import dataclass
from typing import Protocol

from index.base.arrays import Ints, Matrix
from index.text.bags import Bags
from index.text.tokens import Tokens

WORDNET_FILE = "wordnet.arrays"
"""What marks a folder as a compiled WordNet."""


@dataclass(frozen=True)
class Mentions:
    """Phrases that name concepts, in text order and never overlapping."""

    starts: Ints
    """Positions in the token stream."""
    ends: Ints
    concepts: Ints

    def bags(self, tokens: Tokens) -> Bags:
        owners, positions = tokens.owners[self.starts], tokens.positions[self.starts]
        return Bags.count(len(tokens), owners, self.concepts, positions=positions)


class ConceptSystem(Protocol):
    """Concepts are numbered from 0."""

    @property
    def fingerprint(self) -> str:
        """Changes whenever the numbering or the linking may have."""

    def __len__(self) -> int: ...

    def title(self, concept: int) -> str: ...

    def url(self, concept: int) -> str | None: ...

    def named(self, name: str) -> list[int]:
        """The concepts that a user means by this name; maybe none. An exact title means one."""

    def link(self, tokens: Tokens) -> Mentions:
        """The mentions in each text. They never depend on the other texts of the batch."""

    def relatedness(self, rows: Ints, columns: Ints) -> Matrix:
        """Symmetric, from 0 (unrelated) to 1 (a concept with itself). Concepts may repeat."""
