"""The phrases that Wikipedia's authors link, how often, and to what."""

from dataclasses import dataclass, fields

from index.base.arrays import Array, Ints, Matrix, Vector
from index.base.files import ArrayFile
from index.text.phrases import Phrases

PLAIN_NAME = 2
"""The phrase is the concept's title, or that of a redirect to it: its usual sense."""
QUALIFIED_NAME = 1
"""The phrase is such a title without its brackets, as "key" is for "Key (music)"."""


@dataclass(frozen=True)
class Anchors:
    """Anchor statistics.

    Each matrix has a column for each letter case of `Tokens.cases`, and the last column is for any
    case.
    """

    phrases: Phrases
    link_probability: Matrix
    """The share of the articles holding the phrase that link it."""
    log_links: Vector
    """The logarithm of the phrase's link count: how reliable the other figures are."""
    sense_offsets: Ints
    """The senses of each phrase, as ragged rows of the arrays below."""
    concepts: Ints
    commonness: Matrix
    """The share of the phrase's links that lead to this concept."""
    naming: Ints
    """How the phrase names the concept: `PLAIN_NAME`, `QUALIFIED_NAME` or 0."""

    @classmethod
    def read(cls, file: ArrayFile) -> "Anchors":
        return cls(Phrases.read(file, "phrases"), *(file[part.name] for part in fields(cls)[1:]))

    def arrays(self) -> dict[str, Array]:
        tables = {part.name: getattr(self, part.name) for part in fields(self)[1:]}
        return self.phrases.arrays("phrases") | tables
