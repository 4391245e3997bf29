"""The part of a document's analysis that needs nothing fitted to its collection."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TypeVar

import numpy as np

from index.analysis.pieces import Pieces, embed, tokenise
from index.analysis.profile import Profile
from index.analysis.rows import passage_offsets, row_offsets, with_wholes
from index.base.arrays import (
    Array,
    Ints,
    gather_rows,
    hash64,
    quantise,
    row_sizes,
    to_offsets,
)
from index.base.packing import coarsen
from index.base.progress import stop_if_cancelled
from index.base.ragged import Ragged
from index.knowledge.knowledge import Knowledge
from index.text.bags import FAR, FIELDS, Bags, saturating
from index.text.boilerplate import Boilerplate, Run
from index.text.compounds import with_parts
from index.text.descriptors import Descriptors
from index.text.grams import character_grams, word_pairs
from index.text.language import Language
from index.text.passages import passage_spans
from index.text.tokens import plain_words

Item = TypeVar("Item")

SUBWORD_SPACE, ENCODER_SPACE = "subwords", "encoder"
PAIRS, TITLES = GRAMS = ("pairs", "titles")
"""Bags that are only compared. Unlike words and concepts, they are not searched."""
BAGS = (*FIELDS, *GRAMS)
GROUP_CHARACTERS = 100_000  # tokenised and linked together: arrays of this size stay in the cache
TITLE_LENGTH = 150  # characters of the first line
TITLE_GRAM_LENGTH = 4


@dataclass(frozen=True)
class Text:
    """The parts of a document that count for similarity."""

    body: str
    descriptors: Descriptors = Descriptors()  # noqa: RUF009 (frozen)
    language: Language | None = None
    """The text's language, if it is not to be detected."""
    other_stems: tuple[int, ...] = ()
    """The keys of a short query's stems in the collection's other languages."""

    def __len__(self) -> int:
        return len(self.body)


@dataclass(frozen=True)
class Analysis:
    """Some documents' bags, vectors and token sequences."""

    offsets: Ints
    """The rows of each document: see `index.analysis.rows`."""
    digests: Ints
    spans: Ints
    """The start and end of each row in its document's text."""
    languages: Ints
    """The `Language.number` of each row, which is that of its document."""
    bags: dict[str, Bags]
    """One bag per row, for each of `BAGS`. Only a document's first row has its title."""
    vectors: dict[str, Array]
    """One quantised vector per row, by the name of the vector space."""
    pieces: Pieces
    """The subword pieces of each passage."""
    token_sequence: Ragged
    """The word keys of each document in order, for phrase filters and for finding copies."""

    @classmethod
    def join(cls, parts: Sequence["Analysis"]) -> "Analysis":
        if len(parts) == 1:
            return parts[0]
        return cls(
            to_offsets(np.concatenate([row_sizes(part.offsets) for part in parts])),
            np.concatenate([part.digests for part in parts]),
            np.concatenate([part.spans for part in parts]),
            np.concatenate([part.languages for part in parts]),
            {name: Bags.join([part.bags[name] for part in parts]) for name in parts[0].bags},
            {s: np.concatenate([part.vectors[s] for part in parts]) for s in parts[0].vectors},
            Pieces.join([part.pieces for part in parts]),
            Ragged.join([part.token_sequence for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.digests)

    @property
    def document_languages(self) -> list[Language]:
        return [*map(Language.numbered, self.languages[self.offsets[:-1]].tolist())]

    @cached_property
    def piece_bags(self) -> Bags:
        """Return one bag of subword pieces per row."""
        return with_wholes(self.pieces.bags(), self.offsets)

    def take(self, documents: Ints) -> "Analysis":
        offsets, rows = gather_rows(self.offsets, documents)
        return Analysis(
            offsets,
            self.digests[documents],
            self.spans[rows],
            self.languages[rows],
            {name: bags.take(rows) for name, bags in self.bags.items()},
            {space: vectors[rows] for space, vectors in self.vectors.items()},
            self.pieces.take(gather_rows(passage_offsets(self.offsets), documents)[1]),
            self.token_sequence.take(documents),
        )


@dataclass(frozen=True)
class Passage:
    text: str
    runs: list[Run]
    descriptors: Descriptors
    """The document's descriptors in its first passage, and empty in the others."""

    @property
    def own_text(self) -> str:
        """Return the passage's text with its descriptors and without its boilerplate."""
        lines = [self.descriptors.words, *(text for text, is_shared in self.runs if not is_shared)]
        return "\n".join(filter(None, lines))

    @property
    def title(self) -> str:
        lines = (text.strip() for text, is_shared in self.runs if not is_shared)
        first = next(filter(None, lines), "")[:TITLE_LENGTH].partition("\n")[0]
        return f" {plain_words(f'{self.descriptors.heading[:TITLE_LENGTH]} {first}')} "


def passages_of(text: Text, boilerplate: Boilerplate) -> Iterator[Passage]:
    for start, end in passage_spans(text.body):
        own = text.body[start:end]
        yield Passage(own, boilerplate.runs(own), Descriptors() if start else text.descriptors)


def grouped(
    items: Iterable[Item], characters: int, length_of: Callable[[Item], int]
) -> Iterator[list[Item]]:
    """Yield consecutive items in lists of about this many characters."""
    group: list[Item] = []
    size = 0
    for item in items:
        group.append(item)
        size += length_of(item) + 1
        if size >= characters:
            stop_if_cancelled()
            yield group
            group, size = [], 0
    if group:
        yield group


def analyse(texts: Sequence[Text], knowledge: Knowledge, boilerplate: Boilerplate) -> Analysis:
    """Analyse each text in its own language. No text's result depends on the other texts."""
    profile = Profile(knowledge.languages, boilerplate)
    places: dict[Language, list[int]] = {}
    for at, text in enumerate(texts):
        places.setdefault(text.language or profile.language_of(text.body), []).append(at)
    parts = [
        _analyse_in(language, [texts[at] for at in own], knowledge, boilerplate)
        for language, own in (places or {profile.language: []}).items()
    ]
    if len(parts) == 1:
        return parts[0]
    return Analysis.join(parts).take(np.concatenate([*places.values()]).argsort())


def _analyse_in(
    language: Language, texts: Sequence[Text], knowledge: Knowledge, boilerplate: Boilerplate
) -> Analysis:
    by_text = [list(passages_of(text, boilerplate)) for text in texts]
    passages = [passage for own in by_text for passage in own]
    offsets = row_offsets(map(len, by_text))
    groups = grouped(passages, GROUP_CHARACTERS, lambda each: len(each.text)) if passages else [[]]
    counted = (_count(group, language, knowledge) for group in groups)
    parts, pieces, sequences = zip(*counted, strict=True)
    bags = {n: with_wholes(Bags.join([part[n] for part in parts]), offsets) for n in parts[0]}
    if any(text.other_stems for text in texts):
        bags["words"] = _with_other_stems(bags["words"], texts, offsets)
    pairs = bags[PAIRS]
    bags[PAIRS] = Bags(pairs.offsets, pairs.terms, saturating(pairs.counts), pairs.firsts)

    titles = [""] * offsets[-1]
    for row, own in zip(offsets, by_text, strict=False):
        titles[row] = own[0].title
    bags[TITLES] = character_grams(titles, TITLE_GRAM_LENGTH, narrow=True)

    analysis = Analysis(
        offsets,
        np.array([hash64(text.body) for text in texts], np.int64),
        np.array([span for own in by_text for span in _spans(own)], np.int32).reshape(-1, 2),
        np.full(offsets[-1], language.number, np.uint8),
        bags,
        {},
        Pieces.join(pieces),
        Ragged.join(sequences).merged(to_offsets([*map(len, by_text)])),
    )
    subwords = embed(analysis.piece_bags)
    analysis.vectors[SUBWORD_SPACE] = coarsen(quantise(subwords))
    return analysis


def _count(
    passages: Sequence[Passage], language: Language, knowledge: Knowledge
) -> tuple[dict[str, Bags], Pieces, Ragged]:
    texts = [passage.text for passage in passages]
    tokens, by_token = tokenise(texts, language)
    tokens = tokens.with_runs([each.runs for each in passages])
    words, pieces = tokens.words, Pieces.of(tokens, by_token)
    described = [passage.descriptors for passage in passages]
    if any(each.words or each.codes for each in described):
        leading, by_token = tokenise([each.words for each in described], language)
        codes, _ = tokenise([each.codes for each in described], language)
        words = _with_descriptors(words, leading.words, codes.words)
        pieces = pieces.led_by(Pieces.of(leading, by_token))
    words = with_parts(texts, words, language)
    concepts = knowledge.mentions(texts, tokens, language).bags(tokens)
    return (
        {"words": words, "concepts": concepts, PAIRS: word_pairs(tokens)},
        pieces,
        tokens.sequence,
    )


def _with_descriptors(words: Bags, leading: Bags, codes: Bags) -> Bags:
    """Put the descriptors' terms at the start of each bag, with a count of 0.

    The papers' measures use the counts, which must be those of the text alone.
    """
    codes = replace(codes, firsts=np.full_like(codes.firsts, FAR))
    return Bags.sum(words, *(replace(each, counts=0 * each.counts) for each in (leading, codes)))


def _with_other_stems(words: Bags, texts: Sequence[Text], offsets: Ints) -> Bags:
    owners = offsets[:-1].repeat([len(text.other_stems) for text in texts])
    stems = np.array([stem for text in texts for stem in text.other_stems], np.int64)
    return Bags.sum(words, Bags.count(len(words), owners, stems, positions=0))


def _spans(passages: Sequence[Passage]) -> list[tuple[int, int]]:
    ends = [0, *accumulate(len(passage.text) for passage in passages)]
    own = list(pairwise(ends))
    return own if len(own) == 1 else [(0, ends[-1]), *own]
