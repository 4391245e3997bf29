"""The concepts that are good enough to show in one collection. Ranking never consults this."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from cachetools import LRUCache, cached

from index.analysis.batch import Batch
from index.analysis.rows import passage_rows
from index.analysis.senses import Senses
from index.backends.collection import Snapshot
from index.base.arrays import Ints, Mask
from index.knowledge.knowledge import Knowledge
from index.text.passages import passage_spans
from index.text.prose import prose_of

MAX_SAMPLED = 8_000  # documents
SAMPLE_CHARACTERS = 1_500_000  # about a second of linking
SAMPLE_PASSAGES = 1_200  # what a few long documents share out, to fill the sample
DOCUMENTS_AT_ONCE = 200
MAX_PASSAGES_READ = 8  # of one document
MAX_SHARE = 0.4  # of the documents
MIN_WIDESPREAD = 50  # documents; in a small collection, one topic may well fill half
CACHED_COLLECTIONS = 8


@dataclass(frozen=True)
class ShownConcepts:
    """A sample of the collection judges the concepts it has often; the texts at hand, the rest.

    WordNet gives no confidence to judge by, so all of its concepts are shown.
    """

    knowledge: Knowledge
    snapshot: Snapshot | None = None
    """Without one, only the texts at hand are heard."""

    @classmethod
    def of(cls, snapshot: Snapshot) -> "ShownConcepts":
        return cls(snapshot.knowledge, snapshot)

    def are_right(self, concepts: Ints, passages: Sequence[str]) -> Mask:
        """Which of the concepts of these passages are likely what their mentions mean."""
        if not self._can_judge(concepts):
            return np.ones(len(concepts), bool)
        usual, own = self._in_collection(), Senses.of(passages, self.knowledge)
        return np.where(usual.knows(concepts), usual.are_right(concepts), own.are_right(concepts))

    def are_telling(self, concepts: Ints) -> Mask:
        """Which are fit to name a group of the collection. One that the sample has seldom fails."""
        if not self._can_judge(concepts):
            return np.ones(len(concepts), bool)
        return self._in_collection().are_telling(concepts)

    def telling_in(self, document: Batch, concepts: Ints) -> Ints:
        """Those of one document's concepts that are telling, and that its own prose bears out.

        Only a few of its passages are read, so put the most wanted concepts first.
        """
        if not self._can_judge(concepts):
            return concepts
        usual = self._in_collection()
        concepts = concepts[usual.are_telling(concepts) | ~usual.knows(concepts)]
        own = Senses.of([*map(prose_of, _passages_with(concepts, document))], self.knowledge)
        is_telling = usual.knows(concepts) | own.are_telling(concepts)
        return concepts[is_telling & own.are_right(concepts)]

    def distinctive(self, concepts: Ints) -> Ints:
        """Those that are not so widespread that any two documents might share them."""
        if self.snapshot is None:
            return concepts
        limit = max(MAX_SHARE * len(self.snapshot), MIN_WIDESPREAD)
        return concepts[self.snapshot.frequencies("concepts", concepts) <= limit]

    def _can_judge(self, concepts: Ints) -> bool:
        return len(concepts) > 0 and self.knowledge.concepts is self.knowledge.wikipedia

    def _in_collection(self) -> Senses:
        return Senses.of([], self.knowledge) if self.snapshot is None else _senses_in(self.snapshot)


# Also kept in memory, since a read-only index cannot store it.
@cached(LRUCache(CACHED_COLLECTIONS), key=lambda snapshot: snapshot.version, lock=threading.Lock())
def _senses_in(snapshot: Snapshot) -> Senses:
    def compute() -> Senses:
        return Senses.of([*map(prose_of, _sample(snapshot))], snapshot.knowledge).firm()

    return Senses.read(snapshot.cached("senses-1", lambda: compute().arrays()))


def _sample(snapshot: Snapshot) -> Iterator[str]:
    """Passages spread evenly through each of some documents."""
    doc_ids, characters = snapshot.sample(MAX_SAMPLED), 0
    quota = max(SAMPLE_PASSAGES // max(len(doc_ids), 1), 2)
    for first in range(0, len(doc_ids), DOCUMENTS_AT_ONCE):
        for document in snapshot.documents(doc_ids[first : first + DOCUMENTS_AT_ONCE]):
            spans = passage_spans(document.text)
            for start, end in spans[:: -(-len(spans) // quota)]:
                yield document.text[start:end]
                characters += end - start
            if characters >= SAMPLE_CHARACTERS:
                return


def _passages_with(concepts: Ints, document: Batch) -> list[str]:
    """For each concept in turn, the passage that mentions it most."""
    bags = document.views.concepts.take(passage_rows(document.offsets))
    order = np.lexsort((-bags.counts.astype(np.int64), bags.terms))
    best = bags.owners[order[bags.terms[order].searchsorted(concepts)]]
    text = document.texts[0]
    spans = passage_spans(text)
    return [text[slice(*spans[at])] for at in [*dict.fromkeys(best.tolist())][:MAX_PASSAGES_READ]]
