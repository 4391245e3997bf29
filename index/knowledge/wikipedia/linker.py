"""The linker, which finds the concepts in a text, after Milne and Witten's "Learning to link".

Three steps: the longest anchors in the text are the candidates; one classifier picks each one's
sense; another drops those that an author would not have linked.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from index.base.arrays import (
    Ints,
    Mask,
    Matrix,
    Vector,
    entry_rows,
    gather_rows,
    reduce_rows,
    run_starts,
    unit_rows,
)
from index.base.kernels import kernel
from index.knowledge.system import Mentions
from index.knowledge.term_vectors import TermVectors
from index.knowledge.wikipedia.anchors import PLAIN_NAME, QUALIFIED_NAME, Anchors
from index.knowledge.wikipedia.classifier import LinkerModel
from index.text.phrases import Matches
from index.text.tokens import UNTELLING, Tokens
from index.text.words import Shape

MIN_LINK_PROBABILITY = 0.004  # rarer phrases are not worth disambiguating
MIN_CONFIDENCE = 0.02
"""The threshold for a mention.

It is far below 0.5, since authors link sparingly and similarity needs everyday concepts too.
"""

SENSE_FEATURES = (
    "log commonness",
    "commonness in any case",
    "is the concept's plain name",
    "is its name but for brackets",
    "log links of the anchor",
    "concept's idf",
    "relatedness to the words",
    "relatedness to the other concepts",
    "lead in relatedness to the words",
    "lead in relatedness to the other concepts",
    "context quality",
    "log words in the text",
)
PRUNING_FEATURES = (
    "log link probability",
    "log link probability in any case",
    "log odds of the sense",
    "is several tokens",
    "log mentions",
    "is lower case",
    "case is untelling",
    "is part of a longer name",
    *SENSE_FEATURES,
)


@dataclass(frozen=True)
class AnchorCandidates:
    """The candidate anchors: one for each distinct text, phrase and letter case, in text order."""

    matches: Matches
    of_match: Ints
    """The candidate that each match is an occurrence of."""
    texts: Ints
    anchors: Ints
    cases: Ints
    in_name: Vector
    """The share of each candidate's mentions that adjoin a capitalised word, as "Smith" may."""
    sense_offsets: Ints
    concepts: Ints
    """The concept of each sense."""
    features: Matrix
    """One row of `SENSE_FEATURES` per sense."""


@dataclass(frozen=True)
class Spotter:
    """The part of linking that needs no training: candidates and their features."""

    anchors: Anchors
    words: TermVectors
    concepts: TermVectors
    """The concepts' unit vectors."""
    concept_idf: Vector

    def spot(self, tokens: Tokens) -> Matches:
        """Return the longest of the anchors that are worth disambiguating, in text order."""
        matches = self.anchors.phrases.find(tokens.keys)
        cases = tokens.cases.take(matches.ends - 1)  # the first word may be a sentence's capital
        table = self.anchors.link_probability
        probability = table.take(table.shape[1] * matches.phrases + cases)
        likely = matches.take((probability >= MIN_LINK_PROBABILITY).nonzero()[0])
        return likely.take(likely.longest())

    def topics(self, tokens: Tokens) -> Matrix:
        """Return the direction of each text's words."""
        return unit_rows(self.words.embed(tokens.words, tokens.words.damped))

    def candidates(self, tokens: Tokens, matches: Matches | None = None) -> AnchorCandidates:
        anchors, matches = self.anchors, matches or self.spot(tokens)
        count = max(len(anchors.log_links), 1)
        distinct, of_match = np.unique(
            (tokens.owners[matches.starts] * count + matches.phrases) * 4
            + tokens.cases[matches.ends - 1],
            return_inverse=True,
        )
        (texts, phrases), cases = np.divmod(distinct >> 2, count), distinct & 3
        offsets, senses = gather_rows(anchors.sense_offsets, phrases)
        features = self._sense_features(tokens, texts, phrases, cases, offsets, senses)
        in_name = np.bincount(of_match, _is_in_name(tokens, matches)) / np.bincount(of_match)
        concepts = anchors.concepts[senses]
        return AnchorCandidates(
            matches, of_match, texts, phrases, cases, in_name, offsets, concepts, features
        )

    def _sense_features(
        self, tokens: Tokens, texts: Ints, phrases: Ints, cases: Ints, offsets: Ints, senses: Ints
    ) -> Matrix:
        anchors, owners = self.anchors, entry_rows(offsets)
        concepts = anchors.concepts[senses]
        commonness = anchors.commonness[senses, cases[owners]].astype(np.float32)
        # Weight each sense in the context by how likely it is before any context is read.
        trust = commonness**2 * np.sqrt(anchors.link_probability[phrases, cases])[owners]
        by_text = offsets[texts.searchsorted(np.arange(len(tokens) + 1))]
        relatedness, quality = self._read_contexts(tokens, concepts, trust, by_text)
        lead = relatedness - reduce_rows(np.maximum, relatedness, offsets)[:, owners]
        return np.array(
            [
                np.log(commonness + 1e-3),
                anchors.commonness[senses, UNTELLING],
                anchors.naming[senses] == PLAIN_NAME,
                anchors.naming[senses] == QUALIFIED_NAME,
                anchors.log_links[phrases][owners],
                self.concept_idf[concepts],
                *relatedness,
                *lead,
                quality,
                np.log1p(tokens.words.sizes)[texts][owners],
            ],
            np.float32,
        ).T

    def _read_contexts(
        self, tokens: Tokens, concepts: Ints, trust: Vector, by_text: Ints
    ) -> tuple[Matrix, Vector]:
        """Return each sense's cosines to its text's words and other concepts, and their weight."""
        topics, scales = self.topics(tokens), self.concepts.scales[concepts]
        weights = trust * scales
        products = np.empty((2, len(concepts)), np.float32)
        squares = np.empty(len(concepts), np.float32)
        for text, (start, end) in enumerate(pairwise(by_text.tolist())):
            directions = self.concepts.directions[concepts[start:end]].astype(np.float32)
            context = weights[start:end] @ directions
            products[0, start:end] = directions @ topics[text]
            products[1, start:end] = directions @ context
            squares[start:end] = context @ context
        products *= scales
        # Subtract each sense's own part from the context, so that it does not support itself.
        quality = np.sqrt(np.maximum(squares - 2 * trust * products[1] + trust**2, 1e-2))
        products[1] = (products[1] - trust) / quality
        return products, np.log(quality)

    def disambiguate(
        self, found: AnchorCandidates, disambiguator: LinkerModel
    ) -> tuple[Ints, Matrix]:
        """Return each candidate's best concept, and its `PRUNING_FEATURES`."""
        log_odds, owners = disambiguator.log_odds(found.features), entry_rows(found.sense_offsets)
        best = np.lexsort((-log_odds, owners))[run_starts(owners)]
        several = np.zeros(len(best), bool)
        several[found.of_match] = found.matches.ends - found.matches.starts > 1
        probability = self.anchors.link_probability[found.anchors].astype(np.float32)
        own = [
            np.log(probability[np.arange(len(best)), found.cases]),
            np.log(probability[:, UNTELLING] + 1e-4),
            log_odds[best],
            several,
            np.log(np.bincount(found.of_match)),
            found.cases == 0,
            found.cases == UNTELLING,
            found.in_name,
        ]
        return found.concepts[best], np.hstack([np.array(own, np.float32).T, found.features[best]])


def _is_in_name(tokens: Tokens, matches: Matches) -> Mask:
    capitalised = tokens.cases == Shape.CAPITALISED.value
    in_name: Mask = tokens.shapes[matches.ends - 1] == Shape.CAPITALISED.value
    # Index -1 is safe for the first token: the stream always ends in punctuation.
    in_name &= capitalised[matches.starts - 1] | capitalised[matches.ends]
    return in_name


@dataclass(frozen=True)
class Linker:
    spotter: Spotter
    disambiguator: LinkerModel
    pruner: LinkerModel

    def link(self, tokens: Tokens, min_confidence: float = MIN_CONFIDENCE) -> Mentions:
        return self.link_with_log_odds(tokens, min_confidence)[0]

    def link_with_log_odds(
        self, tokens: Tokens, min_confidence: float = MIN_CONFIDENCE
    ) -> tuple[Mentions, Vector, Vector]:
        """Return the mentions, the log odds that an author would link each, and of each sense."""
        matches = self.spotter.spot(tokens)
        concepts, worth, senses = judge_matches(self, tokens, matches)
        kept = (worth >= math.log(min_confidence / (1 - min_confidence))).nonzero()[0]
        mentions = Mentions(matches.starts[kept], matches.ends[kept], concepts[kept])
        return mentions, worth[kept], senses[kept]


@kernel
def judge_matches(linker: Linker, tokens: Tokens, matches: Matches) -> tuple[Ints, Vector, Vector]:
    """Return each match's concept, the log odds of linking it, and those of its sense.

    Training uses `Spotter`'s features. The compiled twin has its own copy, so change both.
    """
    found = linker.spotter.candidates(tokens, matches)
    concepts, features = linker.spotter.disambiguate(found, linker.disambiguator)
    worth = linker.pruner.log_odds(features)[found.of_match]
    senses = features[found.of_match, PRUNING_FEATURES.index("log odds of the sense")]
    return concepts[found.of_match].astype(np.int64), worth, senses
