"""Judges which linked concepts are fit to show, from all their mentions in some passages.

Ranking gains from weak links, so the linker keeps them. A reader needs a higher bar.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

import numpy as np

from index.analysis.analysis import GROUP_CHARACTERS, grouped
from index.base.arrays import (
    Array,
    Ints,
    Mask,
    Matrix,
    Vector,
    entry_rows,
    locate,
    reduce_rows,
    to_offsets,
    unit_rows,
)
from index.knowledge.knowledge import Knowledge
from index.knowledge.system import Mentions
from index.knowledge.term_vectors import TermVectors
from index.text.bags import Bags
from index.text.tokens import NO_STEM, Tokens
from index.text.words import Shape
from searcher.explanation.keyness import USUAL_TITLE_SHARE, title_length, title_share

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
    title_shares: Vector
    """The share of the concept's passages that have it in their first line."""

    @classmethod
    def of(cls, passages: Sequence[str], knowledge: Knowledge) -> "Senses":
        """Link the passages, and judge each concept that they mention."""
        groups = [*grouped(passages, GROUP_CHARACTERS, len)] or [[]]
        parts = zip(*(_observe(group, knowledge) for group in groups), strict=True)
        concepts, counts, sums = _totals(*map(np.concatenate, parts))
        confidence, probability, as_name, after_number, in_title = sums[:, :5].T / counts
        agreement = np.vecdot(unit_rows(sums[:, 5:]), knowledge.directions("concepts", concepts))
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
        shares = title_share(in_title * counts, counts)
        verdicts = is_right, is_telling, is_telling | is_plain
        return cls(concepts, counts.astype(np.int64), *verdicts, shares)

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

    def title_shares_of(self, concepts: Ints) -> Vector:
        shares: Vector = np.append(self.title_shares, [USUAL_TITLE_SHARE])
        return shares[locate(self.concepts, concepts)]

    def firm(self) -> "Senses":
        """Return only the verdicts that rest on at least `MIN_PASSAGES` passages."""
        return Senses(*(array[self.passages >= MIN_PASSAGES] for array in vars(self).values()))


def _observe(passages: Sequence[str], knowledge: Knowledge) -> tuple[Ints, Matrix]:
    """Return the concepts of each passage, and a row of observations about each.

    A row holds five features of the concept's first mention, and then its context vector.
    """
    tokens, linker = Tokens.from_texts(passages), knowledge.wikipedia.linker
    mentions, *log_odds = linker.link_with_log_odds(tokens)
    cells = tokens.owners[mentions.starts] * len(knowledge.concepts) + mentions.concepts
    first = np.unique(cells, return_index=True)[1]
    mentions = Mentions(mentions.starts[first], mentions.ends[first], mentions.concepts[first])
    is_capital = tokens.shapes[mentions.starts] != Shape.LOWER.value
    title_ends = tokens.offsets[:-1] + np.array([*map(title_length, passages)], np.int64)
    columns = [
        *(1 / (1 + np.exp(-each[first])) for each in log_odds),
        is_capital | (mentions.ends - mentions.starts > 1),
        tokens.shapes[mentions.starts - 1] == Shape.NUMBER.value,
        mentions.starts < title_ends[tokens.owners[mentions.starts]],
        _contexts(tokens, mentions, linker.spotter.words),
    ]
    return mentions.concepts, np.column_stack(columns).astype(np.float32)


def _contexts(tokens: Tokens, mentions: Mentions, words: TermVectors) -> Matrix:
    """Return the unit vector of each mention's passage.

    The mention's own words are left out, since they would always agree with its concept.
    """
    bags, owners = tokens.words, tokens.owners[mentions.starts]
    vocabulary, columns = np.unique(bags.terms, return_inverse=True)
    offsets = to_offsets(mentions.ends - mentions.starts)
    of_token = entry_rows(offsets)
    stems = tokens.stems[np.arange(offsets[-1]) + (mentions.starts - offsets[:-1])[of_token]]
    own = Bags.count(len(owners), of_token[stems != NO_STEM], stems[stems != NO_STEM])
    entries = (bags.owners * len(vocabulary) + columns).searchsorted(
        owners[own.owners] * len(vocabulary) + vocabulary.searchsorted(own.terms)
    )
    whole = words.embed(bags, bags.damped)[owners]
    rest = whole - words.embed(own, bags.damped[entries])
    # Where the mention is the whole passage, only rounding errors are left.
    contexts: Matrix = unit_rows(rest * (np.abs(rest) > 1e-4 * np.abs(whole)))
    return contexts


def _totals(concepts: Ints, observations: Matrix) -> tuple[Ints, Ints, Matrix]:
    """Return the distinct concepts, the number of observations of each, and their sums."""
    distinct, counts = np.unique(concepts, return_counts=True)
    in_order = observations[concepts.argsort(kind="stable")]
    return distinct, counts, reduce_rows(np.add, in_order.T, to_offsets(counts)).T
