"""Judges which linked concepts are fit to show, from all their mentions in some passages.

Ranking gains from weak links, so the linker keeps them. A reader needs a higher bar.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from index.analysis.analysis import GROUP_CHARACTERS, grouped
from index.base.arrays import (
    Array,
    Ints,
    Mask,
    Matrix,
    are_among,
    entry_rows,
    locate,
    reduce_rows,
    to_offsets,
    unit_rows,
    values_at,
)
from index.knowledge.knowledge import Knowledge
from index.knowledge.system import Mentions
from index.knowledge.term_vectors import TermVectors
from index.text.bags import Bags
from index.text.tokens import NO_STEM, Tokens
from index.text.words import Shape
from searcher.explanation.usage import Usage

MIN_PASSAGES = 3  # A verdict is firm if it rests on this many passages.
MIN_AGREEMENT = 0.15  # "Props" as stage properties has 0.11 with a text about React.
SURE_CONFIDENCE = 0.4  # So sure a link needs no agreement: any text may name a country.
MIN_SUPPORT = 0.7  # Support is the sense's probability plus its agreement with the context.
TELLING_SUPPORT = 0.9
TELLING_CONFIDENCE = 0.3
TELLING_PROBABILITY = 0.5  # Agreement alone cannot tell two senses within one field apart.
SURE_PROBABILITY = 0.75
SUBJECT_AGREEMENT = 0.3
EVERYDAY_IDF = 3.0  # One Wikipedia article in twenty mentions such a concept.
JARGON_IDF = 4.0  # Jargon often borrows a rarer concept's name: props, repo, callback.
MAX_UNIT_SHARE = 0.4  # A word that follows a number more often is a unit, such as "tonnes".
OTHER_PASSAGES = 8  # So many of the collection's passages add their contexts to a text's own.
FEATURES = 4  # of a mention: its confidence, its sense's probability, is a name, follows a number


@dataclass(frozen=True)
class Senses:
    """A verdict on each concept that the passages mention."""

    concepts: Ints
    """The concepts, in ascending order. The other arrays have one item for each."""
    passages: Ints
    """The number of passages that mention the concept."""
    is_right: Mask
    """Whether the concept is likely what its mentions mean.

    A concept that enough passages mention must also be more than a bare everyday word.
    """
    is_telling: Mask
    """Whether an author would link the concept, which makes it a reason for a match."""
    is_subject: Mask
    """Whether the concept is a reason for a match when both texts are about it.

    This holds for a telling concept, and for a plain noun whose sense is sure.
    """

    @classmethod
    def of(cls, passages: Sequence[str], knowledge: Knowledge) -> "Senses":
        """Link the passages, and judge each concept that they mention."""
        groups = [*grouped(passages, GROUP_CHARACTERS, len)] or [[]]
        observed = [observe(group, knowledge) for group in groups]
        concepts = np.concatenate([each.concepts for each in observed])
        rows = np.concatenate([each.rows for each in observed])
        return cls.judge(*_totals(concepts, rows), knowledge)

    @classmethod
    def from_text(
        cls, observed: "Observations", wanted: Ints, usage: Usage, knowledge: Knowledge
    ) -> "Senses":
        """Judge some concepts of one text.

        The text alone decides whether a sense is right. Whether it is telling also rests on the
        collection's other passages with the concept.
        """
        chosen = are_among(observed.concepts, wanted).nonzero()[0]
        concepts, counts, sums = _totals(observed.concepts[chosen], observed.rows[chosen])
        own = cls.judge(concepts, counts, sums, knowledge)
        firsts = chosen[np.unique(observed.concepts[chosen], return_index=True)[1]]
        sums[:, FEATURES:] += _contexts_in(usage, concepts, observed.words.take(firsts), knowledge)
        return replace(cls.judge(concepts, counts, sums, knowledge), is_right=own.is_right)

    @classmethod
    def judge(cls, concepts: Ints, counts: Ints, sums: Matrix, knowledge: Knowledge) -> "Senses":
        """Judge each concept by the number of its observations, and their sum."""
        confidence, probability, as_name, after_number = sums[:, :FEATURES].T / counts
        contexts = unit_rows(sums[:, FEATURES:])
        agreement = np.vecdot(contexts, knowledge.directions("concepts", concepts))
        support, idf = probability + agreement, knowledge.idf("concepts", concepts)
        agrees = (agreement >= MIN_AGREEMENT) | (confidence >= SURE_CONFIDENCE)
        is_linkworthy, is_bare_word = confidence >= TELLING_CONFIDENCE, as_name < 0.5
        is_sure, is_unit = probability >= SURE_PROBABILITY, after_number >= MAX_UNIT_SHARE

        # A passage or two may mention anything in passing. There, only a doubtful word must agree.
        is_plausible = np.where(
            counts >= MIN_PASSAGES,
            agrees & (is_linkworthy | ~is_bare_word | (idf >= EVERYDAY_IDF)),
            agrees | ~is_bare_word | ((idf < JARGON_IDF) & is_sure),
        )
        is_right = is_plausible & (support >= MIN_SUPPORT)
        is_telling = agrees & is_linkworthy & (support >= TELLING_SUPPORT)
        is_telling &= (probability >= TELLING_PROBABILITY) & ~is_unit
        is_plain = is_sure & (agreement >= SUBJECT_AGREEMENT) & (idf >= EVERYDAY_IDF) & ~is_unit
        verdicts = is_right, is_telling, is_telling | is_plain
        return cls(concepts, counts.astype(np.int64), *verdicts)

    @classmethod
    def read(cls, arrays: Mapping[str, Array]) -> "Senses":
        return cls(*(arrays[part.name] for part in fields(cls)))

    def arrays(self) -> dict[str, Array]:
        return dict(vars(self))

    def knows(self, concepts: Ints) -> Mask:
        return locate(self.concepts, concepts) >= 0

    def are_right(self, concepts: Ints) -> Mask:
        return locate(self.concepts[self.is_right], concepts) >= 0

    def are_telling(self, concepts: Ints, as_subjects: Mask | bool = False) -> Mask:
        """Return whether each concept is a reason for a match.

        `as_subjects` marks the concepts that the texts are about, and do not only mention.
        """
        is_subject = locate(self.concepts[self.is_subject], concepts) >= 0
        return (locate(self.concepts[self.is_telling], concepts) >= 0) | (is_subject & as_subjects)

    def firm(self) -> "Senses":
        """Return only the verdicts that rest on at least `MIN_PASSAGES` passages."""
        return Senses(*(array[self.passages >= MIN_PASSAGES] for array in vars(self).values()))


@dataclass(frozen=True)
class Observations:
    """The first mention of each concept in each of some passages."""

    concepts: Ints
    rows: Matrix
    """Each mention's `FEATURES`, and then its context vector."""
    words: Bags
    """Each mention's own words."""


def observe(passages: Sequence[str], knowledge: Knowledge) -> Observations:
    """Link the passages, and describe the first mention of each concept in each."""
    tokens, linker = Tokens.from_texts(passages), knowledge.wikipedia.linker
    mentions, *log_odds = linker.link_with_log_odds(tokens)
    cells = tokens.owners[mentions.starts] * len(knowledge.concepts) + mentions.concepts
    first = np.unique(cells, return_index=True)[1]
    mentions = Mentions(mentions.starts[first], mentions.ends[first], mentions.concepts[first])
    is_capital = tokens.shapes[mentions.starts] != Shape.LOWER.value
    own = _words_of(tokens, mentions)
    columns = [
        *(1 / (1 + np.exp(-each[first])) for each in log_odds),
        is_capital | (mentions.ends - mentions.starts > 1),
        tokens.shapes[mentions.starts - 1] == Shape.NUMBER.value,
        _contexts(tokens.words, tokens.owners[mentions.starts], own, linker.spotter.words),
    ]
    return Observations(mentions.concepts, np.column_stack(columns).astype(np.float32), own)


def _words_of(tokens: Tokens, mentions: Mentions) -> Bags:
    offsets = to_offsets(mentions.ends - mentions.starts)
    owners = entry_rows(offsets)
    stems = tokens.stems[np.arange(offsets[-1]) + (mentions.starts - offsets[:-1])[owners]]
    return Bags.count(len(mentions.starts), owners[stems != NO_STEM], stems[stems != NO_STEM])


def _contexts(passages: Bags, places: Ints, mentions: Bags, words: TermVectors) -> Matrix:
    """Return the unit vector of each mention's passage, which `places` gives.

    The mention's own words are left out, since they would always agree with its concept.
    """
    whole = words.embed(passages, passages.damped)[places]
    entries = _locate_in(passages, places[mentions.owners], mentions.terms)
    rest = whole - words.embed(mentions, values_at(passages.damped, entries))
    # Where the mention is the whole passage, only rounding errors are left.
    contexts: Matrix = unit_rows(rest * (np.abs(rest) > 1e-4 * np.abs(whole)))
    return contexts


def _locate_in(bags: Bags, rows: Ints, terms: Ints) -> Ints:
    """Return the entry of each term in its row, or -1. A stem's first 40 bits tell it apart."""
    return locate((bags.owners << 40) + (bags.terms >> 24), (rows << 40) + (terms >> 24))


def _contexts_in(usage: Usage, concepts: Ints, mentions: Bags, knowledge: Knowledge) -> Matrix:
    """Return the sum of each concept's contexts in the collection, given how a text words it."""
    offsets, passages = usage.words_around(concepts, OTHER_PASSAGES)
    own, words = mentions.take(entry_rows(offsets)), knowledge.wikipedia.linker.spotter.words
    contexts = _contexts(passages, np.arange(len(passages)), own, words)
    return reduce_rows(np.add, contexts.T, offsets).T


def _totals(concepts: Ints, observations: Matrix) -> tuple[Ints, Ints, Matrix]:
    """Return the distinct concepts, the number of observations of each, and their sums."""
    distinct, counts = np.unique(concepts, return_counts=True)
    in_order = observations[concepts.argsort(kind="stable")]
    return distinct, counts, reduce_rows(np.add, in_order.T, to_offsets(counts)).T
