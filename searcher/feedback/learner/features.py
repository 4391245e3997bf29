"""What the learner sees of a document. None of it depends on the labels.

A label is often no topic: "how do I", a question mark or a form's heading tells a question from a
bug. So the features have the stop words, punctuation and boilerplate that ranking discards.
"""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from index.analysis.analysis import TITLE_LENGTH, TITLES
from index.analysis.batch import Batch
from index.base.arrays import DocIds, Ints, Matrix, hash64, to_offsets
from index.base.progress import stop_if_cancelled
from index.base.ragged import Ragged
from index.store.collection import Snapshot
from index.text.bags import Bags
from index.text.tokens import SpellingCache, mark_block_ends
from index.text.words import normalise
from rerank.common.tfidf import Vectors, tfidf_of

TEXT, OPENING, FIRST_LINE = WORDING = ("text", "opening", "first line")
"""The bags of tokens, and of pairs of tokens, as they were written."""
STORED = ("words", TITLES)
"""The bags that the index holds: stems, and the character n-grams of the title."""

MAX_CHARACTERS = 10_000  # of a text's wording; the stored bags and vectors cover the rest
OPENING_CHARACTERS = 400  # A writer says first what they want, and then adds logs and quotations.
DOCUMENTS_AT_ONCE = 1_000
_MULTIPLIER = np.int64(0x2545F4914F6CDD1D)  # odd, so that no bits are lost; overflow wraps

_KEYS = SpellingCache(lambda token: struct.pack("<q", hash64(normalise(token) or token)))


@dataclass(frozen=True)
class Features:
    """The features of some documents, with a row for each."""

    bags: Mapping[str, Vectors]
    """Sublinear counts for `WORDING`, and tf-idf for `STORED`."""
    vectors: Mapping[str, Matrix]
    """Rows of length 1 (or 0), by the name of their space."""

    @classmethod
    def from_batch(cls, batch: Batch) -> "Features":
        texts = [text[:MAX_CHARACTERS] for text in batch.texts]
        bags = {
            TEXT: _count_terms(texts),
            OPENING: _count_terms([text[:OPENING_CHARACTERS] for text in texts]),
            # The marks make pairs that say how the line begins and ends.
            FIRST_LINE: _count_terms([f"¶ {first_line(text)} ¶" for text in texts]),
        }
        stored = {name: tfidf_of(batch.whole, name) for name in STORED}
        return cls(bags | stored, dict(batch.whole.vectors))

    @classmethod
    def from_index(cls, snapshot: Snapshot, doc_ids: DocIds) -> "Features":
        """Return the features of one or more indexed documents, in the order given."""
        parts = []
        for start in range(0, len(doc_ids), DOCUMENTS_AT_ONCE):
            stop_if_cancelled()
            parts.append(cls.from_batch(snapshot.batch(doc_ids[start : start + DOCUMENTS_AT_ONCE])))
        return cls.join(parts)

    @classmethod
    def join(cls, parts: Sequence["Features"]) -> "Features":
        if len(parts) == 1:
            return parts[0]
        bags = {
            name: Vectors(
                Bags.join([part.bags[name].bags for part in parts]),
                np.concatenate([part.bags[name].values for part in parts]),
            )
            for name in parts[0].bags
        }
        spaces = parts[0].vectors
        return cls(bags, {s: np.concatenate([part.vectors[s] for part in parts]) for s in spaces})

    def __len__(self) -> int:
        return len(self.bags[TEXT].bags)

    def take(self, rows: Ints) -> "Features":
        return Features(
            {name: bag.take(rows) for name, bag in self.bags.items()},
            {space: vectors[rows] for space, vectors in self.vectors.items()},
        )


def first_line(text: str) -> str:
    return text.lstrip()[:TITLE_LENGTH].partition("\n")[0]


def tokenise(texts: Sequence[str]) -> Ragged:
    """Return the keys of each text's tokens, one for each of `index.text.tokens.spans`."""
    packed = [_KEYS.packed(mark_block_ends(text)) for text in texts]
    offsets = to_offsets([len(keys) // 8 for keys in packed])
    return Ragged(offsets, np.frombuffer(b"".join(packed), "<i8"))


def pair_keys(keys: Ints) -> Ints:
    """Return the key of each token together with the next one."""
    return keys[:-1] * _MULTIPLIER + keys[1:]


def _count_terms(texts: Sequence[str]) -> Vectors:
    tokens = tokenise(texts)
    owners = tokens.owners
    in_one_text = owners[:-1] == owners[1:]
    keys = np.concatenate([tokens.values, pair_keys(tokens.values)[in_one_text]])
    bags = Bags.count(len(texts), np.append(owners, owners[1:][in_one_text]), narrow(keys))
    return Vectors(bags, bags.damped)


def narrow(keys: Ints) -> Ints:
    """Return the keys' top 40 bits, which `Bags.count` sorts as they are. Collisions are rare."""
    return keys >> 24
