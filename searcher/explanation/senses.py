"""Which of the linker's concepts are fit to show, by all their mentions in some passages.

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
    locate,
    offsets_of,
    owners_of,
    reduce_rows,
    unit_rows,
)
from index.knowledge.knowledge import Knowledge
from index.knowledge.system import Mentions
from index.knowledge.term_vectors import TermVectors
from index.text.bags import Bags
from index.text.tokens import NO_STEM, Tokens
from index.text.words import Shape
from searcher.explanation.keyness import USUAL_TITLE_SHARE, title_length, title_share

MIN_PASSAGES = 3  # that make a verdict firm
MIN_AGREEMENT = 0.15  # "props" as stage properties has 0.11 in a text about React
SURE_CONFIDENCE = 0.4  # needs no agreement: a country may be named in a text about anything
MIN_SUPPORT = 0.7  # the sense's probability plus its agreement: either can make up for the other
TELLING_SUPPORT = 0.9
TELLING_CONFIDENCE = 0.3
TELLING_PROBABILITY = 0.5  # of the sense; agreement cannot tell two senses within one field apart
SURE_PROBABILITY = 0.75
SUBJECT_AGREEMENT = 0.3
EVERYDAY_IDF = 3.0  # one Wikipedia article in twenty mentions the concept
JARGON_IDF = 4.0  # a rarer concept's name is often borrowed: props, repo, callback
MAX_UNIT_SHARE = 0.4  # of mentions after a number; more makes it a unit, such as "tonnes"


@dataclass(frozen=True)
class Senses:
    """A verdict on each concept that the passages mention."""

    concepts: Ints
    """Sorted."""
    passages: Ints
    """How many of them mention each."""
    is_right: Mask
    """It is likely what its mentions mean and, if the verdict is firm, no bare everyday word."""
    is_telling: Mask
    """It is also what an author would link, and so a reason for a match."""
    is_subject: Mask
    """It is telling, or a plain noun in a sure sense: a reason if both texts are about it."""
    title_shares: Vector
    """How often a passage that mentions it opens with it."""

    @classmethod
    def of(cls, passages: Sequence[str], knowledge: Knowledge) -> "Senses":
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
        """`as_subjects` says which of them the texts are about, and do not only mention."""
        is_subject = locate(self.concepts[self.is_subject], concepts) >= 0
        return (locate(self.concepts[self.is_telling], concepts) >= 0) | (is_subject & as_subjects)

    def title_shares_of(self, concepts: Ints) -> Vector:
        shares: Vector = np.append(self.title_shares, USUAL_TITLE_SHARE)
        return shares[locate(self.concepts, concepts)]

    def firm(self) -> "Senses":
        """The verdicts that rest on several passages."""
        return Senses(*(array[self.passages >= MIN_PASSAGES] for array in vars(self).values()))


def _observe(passages: Sequence[str], knowledge: Knowledge) -> tuple[Ints, Matrix]:
    """For each concept of each passage: five features of its first mention, and its context."""
    tokens, linker = Tokens.of(passages), knowledge.wikipedia.linker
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
    """The direction of each mention's passage, less its own words, which would vouch for it."""
    bags, owners = tokens.words, tokens.owners[mentions.starts]
    vocabulary, columns = np.unique(bags.terms, return_inverse=True)
    offsets = offsets_of(mentions.ends - mentions.starts)
    of_token = owners_of(offsets)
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
    """The distinct concepts, how many observations each has, and their sum."""
    distinct, counts = np.unique(concepts, return_counts=True)
    in_order = observations[concepts.argsort(kind="stable")]
    return distinct, counts, reduce_rows(np.add, in_order.T, offsets_of(counts)).T
