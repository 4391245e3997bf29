"""The compiled WordNet."""

from bisect import bisect_left
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from index.base.arrays import Ints, Matrix, to_offsets
from index.base.files import ArrayFile, require_format
from index.base.ragged import Strings
from index.knowledge.system import WORDNET_FILE, Mentions
from index.knowledge.wordnet.taxonomy import Taxonomy
from index.text.phrases import Phrases
from index.text.tokens import NO_STEM, Tokens
from index.text.words import Shape

FORMAT = 2
"""The current format. Format 1 did not deflate its arrays."""


@dataclass(frozen=True)
class WordNet:
    """A `ConceptSystem` that reads every phrase in its most frequent sense."""

    fingerprint: str
    names: Strings
    """The synsets' names, sorted, such as `dog.n.01`."""
    phrases: Phrases
    """The entries and their inflections."""
    senses: Ints
    """The synset of each phrase."""
    taxonomy: Taxonomy

    @classmethod
    def open(cls, folder: Path) -> "WordNet":
        file = ArrayFile.open(folder / WORDNET_FILE)
        require_format(file.facts.get("format"), FORMAT, f"the WordNet in {folder}")
        return cls(
            f"wordnet-{FORMAT}-{file.checksum}",
            Strings.read(file, "names"),
            Phrases.read(file, "phrases"),
            file["senses"],
            Taxonomy.read(file),
        )

    def __len__(self) -> int:
        return len(self.names)

    def title(self, concept: int) -> str:
        return self.names[concept]

    def url(self, concept: int) -> str | None:
        return None

    def named(self, name: str) -> list[int]:
        """Return the synset of that name, or else the sense that `link` gives the phrase."""
        title = name.strip().lower().replace(" ", "_")
        place = bisect_left(self.names, title)
        if place < len(self) and self.names[place] == title:
            return [place]
        keys = Tokens.from_texts([name]).keys
        matches = self.phrases.find(keys)
        whole = matches.ends - matches.starts == len(keys) - 1
        return [int(sense) for sense in self.senses[matches.phrases[whole]]]

    def link(self, tokens: Tokens) -> Mentions:
        # WordNet lists "in" (the inch) and "who" (the agency): only capitals make them mean that.
        telling = (tokens.stems != NO_STEM) | (tokens.cases == Shape.UPPER.value)
        told = to_offsets(telling)
        matches = self.phrases.find(tokens.keys)
        matches = matches.take(told[matches.ends] > told[matches.starts])
        matches = matches.take(matches.longest())
        return Mentions(matches.starts, matches.ends, self.senses[matches.phrases].astype(np.int64))

    def relatedness(self, rows: Ints, columns: Ints) -> Matrix:
        return self.taxonomy.relatedness(rows, columns)
