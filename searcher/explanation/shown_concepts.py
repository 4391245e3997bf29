"""Decides which concepts are good enough to show in a collection. Ranking never uses this."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from index.analysis.analysis import GROUP_CHARACTERS, grouped
from index.analysis.batch import Batch
from index.analysis.profile import Profile
from index.analysis.rows import passage_rows
from index.analysis.statistics import is_widespread
from index.base.arrays import Ints, Mask, Vector, locate
from index.knowledge.knowledge import Knowledge
from index.store.collection import Snapshot
from index.text.bags import LEAD_WORDS, Bags, Field
from index.text.detection import sample_of
from index.text.passages import passage_spans
from index.text.tokens import Tokens, spans
from searcher.explanation.keyness import USUAL_TITLE_SHARE, emphasis_in, specificity, title_share
from searcher.explanation.sampled import learn_senses, senses_of
from searcher.explanation.senses import MIN_PASSAGES, Observations, Senses, observe
from searcher.explanation.usage import Usage, usage_of
from searcher.results import Mention

MAX_PASSAGES_READ = 8  # for each document
NAMING_CHARACTERS = 750_000  # So much text is linked to judge the concepts of clusters.


@dataclass(frozen=True)
class ShownConcepts:
    """A judge of which concepts to show.

    A reason for a match is judged by the texts at hand, helped by the collection's `usage`. The
    concepts of a whole text are many, so a sample of the collection judges those that it knows.
    WordNet gives no confidence to judge by, so all of its concepts are shown.
    """

    knowledge: Knowledge
    snapshot: Snapshot | None = None
    """The collection. Without a snapshot, only the given texts are used."""

    @classmethod
    def of(cls, snapshot: Snapshot) -> "ShownConcepts":
        return cls(snapshot.knowledge, snapshot)

    @property
    def profile(self) -> Profile:
        return Profile() if self.snapshot is None else self.snapshot.profile

    @property
    def usage(self) -> Usage:
        return Usage.none() if self.snapshot is None else usage_of(self.snapshot)

    @cached_property
    def _observe(self) -> Callable[[tuple[str, ...]], Observations]:
        """A function that links passages. It remembers a query's, which every hit needs."""

        def link(passages: tuple[str, ...]) -> Observations:
            return observe([*map(self.profile.extract_prose, passages)], self.knowledge)

        return lru_cache(2)(link)

    def are_right(self, concepts: Ints, passages: Sequence[str]) -> Mask:
        """Return whether each concept is likely what its mentions in these passages mean."""
        if not self._can_judge(concepts):
            return np.ones(len(concepts), bool)
        usual, own = self._in_collection(), Senses.of(passages, self.knowledge)
        return np.where(usual.knows(concepts), usual.are_right(concepts), own.are_right(concepts))

    def are_telling(self, concepts: Ints, texts: Sequence[str]) -> Mask:
        """Return whether each concept may name a cluster. Several of the texts must mention it."""
        if not self._can_judge(concepts):
            return np.ones(len(concepts), bool)
        senses = learn_senses(texts, len(texts), self.profile, self.knowledge, NAMING_CHARACTERS)
        return senses.are_telling(concepts, as_subjects=True)

    def telling_in(self, document: Batch, concepts: Ints) -> Ints:
        """Return the document's concepts that are telling, and that its own prose supports."""
        return self.judge_in(document, concepts)[1]

    def judge_in(self, document: Batch, concepts: Ints) -> tuple[Ints, Ints]:
        """Return the concepts that the document's prose supports, and those that are also telling.

        Only a few of its passages are read, so put the most wanted concepts first.
        """
        if not self._can_judge(concepts):
            return concepts, concepts
        bags = document.whole.concepts
        subjects = bags.terms[~in_passing(bags)]
        if len(document.views) > 1:  # A long text mentions many side topics, even repeatedly.
            concepts = concepts[locate(subjects, concepts) >= 0]
            subjects = bags.terms[bags.firsts < LEAD_WORDS]
        if not len(concepts):
            return concepts, concepts
        observed = self._observe(tuple(_passages_with(concepts, document)))
        senses = Senses.from_text(observed, concepts, self.usage, self.knowledge)
        right = concepts[senses.are_right(concepts)]
        return right, right[senses.are_telling(right, locate(subjects, right) >= 0)]

    def distinctive(self, terms: Ints, field: Field = "concepts") -> Ints:
        """Return the terms that are not so widespread that any two documents might share them."""
        if self.snapshot is None:
            return terms
        return terms[~is_widespread(self.snapshot.frequencies(field, terms), len(self.snapshot))]

    def keyness(self, terms: Ints, a: Batch, b: Batch, field: Field = "concepts") -> Vector:
        """Return the keyness of each term. Both documents must have all the terms."""
        frequencies, documents = np.full(len(terms), 2), 2
        if self.snapshot is not None:
            frequencies, documents = self.snapshot.frequencies(field, terms), len(self.snapshot)
        shares = np.full(len(terms), USUAL_TITLE_SHARE)
        if field == "concepts" and self._can_judge(terms):
            uses = self.usage.count(field, terms)
            shares = np.where(
                uses.texts >= MIN_PASSAGES, title_share(uses.titles, uses.texts), shares
            )
        log_odds = specificity(frequencies, documents, self.knowledge.idf(field, terms), shares)
        for one in a, b:
            bag, _ = one.whole.field(field)
            log_odds += emphasis_in(one.texts[0], bag, terms, one.language_of())
        return log_odds

    def _can_judge(self, concepts: Ints) -> bool:
        return len(concepts) > 0 and self.knowledge.concepts is self.knowledge.wikipedia

    def _in_collection(self) -> Senses:
        return Senses.of([], self.knowledge) if self.snapshot is None else senses_of(self.snapshot)


def in_passing(bags: Bags) -> Mask:
    """Return whether each term occurs just once in its text, and not in the opening."""
    is_passing: Mask = (bags.counts == 1) & (bags.firsts >= LEAD_WORDS)
    return is_passing


def _passages_with(concepts: Ints, document: Batch) -> list[str]:
    """Return the passage that mentions each concept most, up to `MAX_PASSAGES_READ` in all."""
    bags = document.views.concepts.take(passage_rows(document.offsets))
    order = np.lexsort((-bags.counts.astype(np.int64), bags.terms))
    best = bags.owners[order[bags.terms[order].searchsorted(concepts)]]
    text = document.texts[0]
    spans = passage_spans(text)
    return [text[slice(*spans[at])] for at in [*dict.fromkeys(best.tolist())][:MAX_PASSAGES_READ]]


def shown_mentions(text: str, shown: ShownConcepts) -> list[Mention]:
    """Return the mentions in a text whose concept is likely what the text means."""
    passages = [text[start:end] for start, end in passage_spans(text)]
    linked = [*_linked(passages, shown.knowledge)]
    are_right = shown.are_right(np.array([concept for concept, _ in linked], np.int64), passages)
    return [mention for (_, mention), is_right in zip(linked, are_right, strict=True) if is_right]


def find_mentions(text: str, knowledge: Knowledge) -> list[Mention]:
    """Return every mention that indexing finds in a text, including the weak ones."""
    passages = [text[start:end] for start, end in passage_spans(text)]
    return [mention for _, mention in _linked(passages, knowledge)]


def _linked(passages: Sequence[str], knowledge: Knowledge) -> Iterator[tuple[int, Mention]]:
    """Yield each mention with its concept's number.

    Each passage is linked separately, as in indexing, so that the concepts are the same.
    """
    text, offset = "".join(passages), 0
    language = knowledge.languages.choose(sample_of(text))
    for group in grouped(passages, GROUP_CHARACTERS, len):
        tokens, places = Tokens.from_texts(group, language), list[tuple[int, int]]()
        for passage in group:
            places += [(offset + start, offset + end) for start, end in spans(passage)]
            offset += len(passage)
            places.append((offset, offset))  # the token that closes each text
        mentions = knowledge.mentions(group, tokens, language)
        for first, last, concept in zip(
            mentions.starts, mentions.ends - 1, mentions.concepts.tolist(), strict=True
        ):
            start, end = places[first][0], places[last][1]
            yield concept, Mention(knowledge.concepts.title(concept), text[start:end], start, end)
