"""The one interface that Wikipedia and WordNet sit behind."""

from dataclasses import dataclass
from typing import Protocol

from index.base.arrays import Ints, Matrix
from index.text.bags import Bags
from index.text.tokens import Tokens

WORDNET_FILE = "wordnet.arrays"
"""The file that marks a folder as a compiled WordNet."""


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
    """A set of concepts numbered from 0, with a linker and a measure of relatedness."""

    @property
    def fingerprint(self) -> str:
        """Return a key that changes whenever the numbering or the linking may have changed."""

    def __len__(self) -> int: ...

    def title(self, concept: int) -> str: ...

    def url(self, concept: int) -> str | None: ...

    def named(self, name: str) -> list[int]:
        """Return the concepts that a name may mean, if any. An exact title means only one."""

    def link(self, tokens: Tokens) -> Mentions:
        """Find the mentions in each text, independently of the other texts in the batch."""

    def relatedness(self, rows: Ints, columns: Ints) -> Matrix:
        """Return each row concept's relatedness to each column concept.

        It is symmetric, from 0 (unrelated) to 1 (the same concept). Concepts may repeat.
        """
