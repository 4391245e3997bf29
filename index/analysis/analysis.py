"""Texts, analysed as far as that can be done without knowing their collection."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from index.base.arrays import Array, Ints, offsets_of, owners_of, quantise, sizes_of
from index.base.hashing import key_of
from index.knowledge.knowledge import Knowledge
from index.text.bags import FAR, Bags
from index.text.passages import passage_spans
from index.text.tokens import Tokens
from index.text.words import Shape

WIKIPEDIA_SPACE, ENCODER_SPACE = "wikipedia", "encoder"
GROUP_CHARACTERS = 100_000  # tokenised and linked together: arrays of this size stay in the cache


@dataclass(frozen=True)
class Analysis:
    """Each document has a row for its whole, then, if it is long, one for each passage."""

    offsets: Ints
    """The rows of each document."""
    digests: Ints
    spans: Ints
    """The start and end of each row in its document's text."""
    words: Bags
    concepts: Bags
    vectors: dict[str, Array]
    """Quantised, by the name of their space."""
    token_offsets: Ints
    token_sequence: Array
    """Each document's words in order, stop words too, for phrase filters."""

    @classmethod
    def join(cls, parts: Sequence["Analysis"]) -> "Analysis":
        if len(parts) == 1:
            return parts[0]
        return cls(
            offsets_of(np.concatenate([sizes_of(part.offsets) for part in parts])),
            np.concatenate([part.digests for part in parts]),
            np.concatenate([part.spans for part in parts]),
            Bags.join([part.words for part in parts]),
            Bags.join([part.concepts for part in parts]),
            {
                space: np.concatenate([part.vectors[space] for part in parts])
                for space in parts[0].vectors
            },
            offsets_of(np.concatenate([sizes_of(part.token_offsets) for part in parts])),
            np.concatenate([part.token_sequence for part in parts]),
        )


def passage_rows(offsets: Ints) -> Ints:
    """The rows that are passages. A short document's one row is its passage."""
    is_passage = np.ones(offsets[-1], bool)
    is_passage[offsets[:-1][sizes_of(offsets) > 1]] = False
    return is_passage.nonzero()[0]


def token_sequence_of(tokens: Tokens) -> tuple[Ints, Array]:
    """Ragged rows of 32-bit keys of the folded tokens, without punctuation."""
    is_word = tokens.shapes < Shape.PAUSE.value
    return offsets_of(is_word)[tokens.offsets], tokens.keys[is_word].astype(np.uint32)


def grouped(texts: Iterable[str], characters: int) -> Iterator[list[str]]:
    """Consecutive texts, in lists of about this many characters."""
    group, size = list[str](), 0
    for text in texts:
        group.append(text)
        size += len(text) + 1
        if size >= characters:
            yield group
            group, size = [], 0
    if group:
        yield group


def analyse(texts: Sequence[str], knowledge: Knowledge) -> Analysis:
    """What a text yields never depends on the others."""
    spans = [passage_spans(text) for text in texts]
    passages = (text[a:b] for text, own in zip(texts, spans, strict=True) for a, b in own)
    words, concepts, sequences = [], [], []
    for group in grouped(passages, GROUP_CHARACTERS) if texts else [[]]:
        tokens = Tokens.of(group)
        words.append(tokens.words)
        concepts.append(knowledge.concepts.link(tokens).bags(tokens))
        sequences.append(token_sequence_of(tokens))

    counts = np.array([len(own) for own in spans], np.int64)
    offsets = offsets_of(counts + (counts > 1))
    word_rows, concept_rows = (_with_wholes(Bags.join(part), offsets) for part in (words, concepts))
    row_spans = [
        span for own in spans for span in (own if len(own) == 1 else [(0, own[-1][1]), *own])
    ]
    sequence_sizes = np.concatenate([sizes_of(own) for own, _ in sequences])
    return Analysis(
        offsets,
        np.array([key_of(text) for text in texts], np.int64),
        np.array(row_spans, np.int32).reshape(-1, 2),
        word_rows,
        concept_rows,
        {WIKIPEDIA_SPACE: quantise(knowledge.embed(word_rows, concept_rows))},
        offsets_of(sequence_sizes)[offsets_of(counts)],
        np.concatenate([keys for _, keys in sequences]),
    )


def _with_wholes(passages: Bags, offsets: Ints) -> Bags:
    """The passages' bags, with each long document's sum put before its own."""
    if offsets[-1] == len(passages):
        return passages
    rows = passage_rows(offsets)
    documents = owners_of(offsets)[rows]
    parts = (sizes_of(offsets)[documents] > 1).nonzero()[0]
    is_later = (rows - offsets[documents] > 1).repeat(passages.sizes)  # only the first has a lead
    passages = replace(passages, firsts=np.where(is_later, FAR, passages.firsts))
    long = passages.take(parts)
    owners = documents[parts][long.owners]
    wholes = Bags.count(len(offsets) - 1, owners, long.terms, long.counts, long.firsts)
    order = len(passages) + owners_of(offsets)
    order[rows] = np.arange(len(passages))
    return Bags.join([passages, wholes]).take(order)
