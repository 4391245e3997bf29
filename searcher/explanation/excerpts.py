"""Picks the few sentences of a passage that show a match, and the words to mark in them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from index.analysis.analysis import PAIRS
from index.analysis.batch import Views
from index.base.arrays import largest, locate
from index.text.bags import BOILERPLATE
from index.text.compounds import part_stems, with_parts
from index.text.documents import Document
from index.text.grams import word_pairs
from index.text.language import Language
from index.text.tokens import Tokens, spans
from searcher.results import Excerpt, Hit, Mark

EXCERPT_LENGTH = 300  # characters: about three lines
MAX_TERMS = 20  # Only so many words, and so many pairs, count. A long query shares many by chance.
MAX_MARKED = 8  # Only so many words of a long query are marked, or none would stand out.
PAIR_WEIGHT = 0.5  # Two adjacent words earn this on top of their own weights.
TITLE_DISCOUNT = 0.5  # A hit already shows its title, so the excerpt should come from the body.

LEADER = re.compile(r"\.(?: ?\.){4,}+")
"""The dots that lead to a page number, in a table of contents or an index."""

_SENTENCE_BREAK = re.compile(
    r"""[.!?](?<![ .].)(?<!\b[A-Z]\.)["'”’)]*\s+(?=[^\sa-z])|[。！？]+\s*|\n\s*\n\s*"""
)
_HEADING_END = re.compile(r"[\w:*][^\S\n]*\n\s*\n\s*\Z")
_CLAUSE = re.compile(r"(?s).{20,120}\n|.{1,100}(?:\s|\Z)|.{100}")

Span = tuple[int, int]
Terms = dict[tuple[str, int | str], float]
"""The weight of each term, keyed by its kind and the term itself."""


class QueryTerms:
    """A query's weighted words and word pairs, ready to be found in many texts."""

    def __init__(self, query: Views) -> None:
        """`query` has one row."""
        self.words = len(query.words.terms)
        self._fields = {}
        for kind, scale in ("words", 1), (PAIRS, PAIR_WEIGHT):
            bags, idf = query.field(kind)
            weights = scale * bags.damped * idf * (bags.firsts < BOILERPLATE)
            self._fields[kind] = bags.terms, weights

    def find(self, texts: Sequence[str], language: Language) -> list[Terms]:
        """Return the query's weightiest words and word pairs that each sentence holds."""
        sentences = Tokens.from_texts(texts, language)
        found: list[Terms] = [{} for _ in texts]
        for kind, bags in (
            ("words", with_parts(texts, sentences.words, language)),
            (PAIRS, word_pairs(sentences)),
        ):
            terms, weights = self._fields[kind]
            columns = locate(terms, bags.terms)
            entries = (columns >= 0).nonzero()[0]
            columns = columns[entries]
            if len(entries) > MAX_TERMS:
                weights = weights * (np.bincount(columns, minlength=len(weights)) > 0)
                top, kept = largest(weights, MAX_TERMS), np.zeros_like(weights)
                kept[top] = weights[top]
                weights = kept
            shared = bags.owners[entries], terms[columns], weights[columns]
            for sentence, term, weight in zip(*(each.tolist() for each in shared), strict=True):
                if weight > 0:
                    found[sentence][kind, term] = weight
        return found


@dataclass(frozen=True)
class Match:
    """The sentences of a passage, and the query terms in each. Offsets are in the whole text."""

    text: str
    sentences: list[Span]
    terms: list[Terms]
    """The query's terms that each sentence holds."""
    best: range
    """The run of sentences that holds the most terms and fits in an excerpt."""
    marked: set[int | str]
    """The stems to mark."""
    body_start: int
    """The offset after the title, or 0 if the text does not start with its title."""

    @classmethod
    def of(
        cls,
        query: QueryTerms,
        document: Document,
        passage: Span,
        language: Language,
        named: Sequence[Mark] = (),
    ) -> "Match":
        """Find a query's terms in a passage, and choose the best sentences.

        `named` holds the mentions of shared phrases and concepts.
        """
        text, body_start = document.text, _body_start(document)
        sentences = [*_sentences(text, passage, [*document.page_starts, body_start])]
        parts = [text[start:end] for start, end in sentences]
        if LEADER.search(text, *passage):
            parts = ["" if LEADER.search(part) else part for part in parts]
        terms = query.find(parts, language)
        if named:
            weight = max((max(own.values(), default=1) for own in terms), default=1)
            for own, (start, end) in zip(terms, sentences, strict=True):
                own |= {(m.kind, m.name): weight for m in named if start <= m.start < end}

        words = {term: at for own in terms for (kind, term), at in own.items() if kind == "words"}
        limit = MAX_TERMS if query.words <= MAX_TERMS else MAX_MARKED
        marked = set(sorted(words, key=words.__getitem__, reverse=True)[:limit])
        return cls(
            text, sentences, terms, _best_window(sentences, terms, body_start), marked, body_start
        )

    @property
    def centre(self) -> int:
        """The offset at which the best sentence starts."""
        return self.sentences[max(self.best, key=lambda at: sum(self.terms[at].values()))][0]

    def excerpt(self, language: Language, named: Sequence[Mark] = ()) -> Excerpt:
        """Return the best sentences, with the shared words and the `named` mentions marked."""
        start, end = self._padded()
        text = self.text[start:end].strip()
        start = self.text.index(text, start)
        inside = [
            replace(mark, start=mark.start - start, end=mark.end - start)
            for mark in named
            if start <= mark.start and mark.end <= start + len(text)
        ]
        is_marked = [
            *map(self.marked.__contains__, Tokens.from_texts([text], language).stems.tolist())
        ]
        has_parts = not self.marked.isdisjoint(part_stems(text, language))
        words = [
            Mark(a, b, "word", text[a:b].lower())
            for (a, b), is_shared in zip(spans(text), is_marked, strict=False)
            if is_shared
            or (has_parts and not self.marked.isdisjoint(part_stems(text[a:b], language)))
        ]
        return Excerpt(text, start, start + len(text), _without_overlaps([*inside, *words]))

    def _padded(self) -> Span:
        """Return the span of the best sentences, widened to each side in turn while it fits."""
        first, last = self.best[0], self.best[-1]
        for step in range(1, len(self.sentences)):
            for at in self.best[-1] + step, self.best[0] - step:
                if 0 <= at < len(self.sentences) and at in (first - 1, last + 1):
                    start, end = self.sentences[min(at, first)][0], self.sentences[max(at, last)][1]
                    is_title = at < first and start < self.body_start
                    is_contents = LEADER.search(self.text, *self.sentences[at])
                    if end - start <= EXCERPT_LENGTH and not is_title and not is_contents:
                        first, last = min(at, first), max(at, last)
        if last > self.best[-1] and _HEADING_END.search(self.text, *self.sentences[last]):
            last -= 1
        return self.sentences[first][0], self.sentences[last][1]


def with_excerpt(
    hit: Hit, document: Document, query: QueryTerms, language: Language, named: Sequence[Mark] = ()
) -> Hit:
    """Return the hit with an excerpt, and with the page on which that excerpt lies.

    `named` holds the mentions of shared phrases and concepts, which draw the excerpt to them.
    """
    match = Match.of(query, document, span_of(hit, document), language, named)
    passage = hit.passage and replace(hit.passage, page=document.page_at(match.centre))
    return replace(hit, passage=passage, excerpt=match.excerpt(language, named))


def span_of(hit: Hit, document: Document) -> Span:
    """Return the span of the hit's passage, or of the whole text if it has no passage."""
    return (hit.passage.start, hit.passage.end) if hit.passage else (0, len(document.text))


def _body_start(document: Document) -> int:
    opening = document.text[: 2 * EXCERPT_LENGTH]
    line, _, rest = opening.lstrip().partition("\n")
    is_title = line.strip(" #\r") == document.title and rest.strip()
    return len(opening) - len(rest.lstrip()) if is_title else 0


def _sentences(text: str, passage: Span, breaks: Sequence[int]) -> Iterator[Span]:
    """Yield the spans of a passage's sentences, of which there is at least one.

    A sentence also ends at each of `breaks`. One that is too long for an excerpt comes in parts.
    """
    start, end = passage
    cuts = {found.end() for found in _SENTENCE_BREAK.finditer(text, start, end)}.union(breaks)
    for a, b in pairwise([start, *sorted(cut for cut in cuts if start < cut < end), end]):
        if b - a <= EXCERPT_LENGTH:
            yield a, b
        else:
            yield from (part.span() for part in _CLAUSE.finditer(text, a, b))


def _best_window(sentences: Sequence[Span], terms: Sequence[Terms], body_start: int) -> range:
    """Return the run of sentences that fits in an excerpt and is worth the most.

    Its best sentence counts twice, so that a quotation beats the same words scattered.
    """
    totals = [sum(own.values()) for own in terms]
    best, most = range(1), (-1.0, False, 0)
    for first, (start, _) in enumerate(sentences):
        held, peak, in_body = Terms(), 0.0, start >= body_start
        for last in range(first, len(sentences)):
            if sentences[last][1] - start > EXCERPT_LENGTH:
                break
            if terms[last] or last == first:  # A sentence without terms only makes the run longer.
                held |= terms[last]
                peak = max(peak, totals[last])
                total = (sum(held.values()) + peak) * (1 if in_body else TITLE_DISCOUNT)
                if (worth := (round(total, 3), in_body, first - last)) > most:
                    best, most = range(first, last + 1), worth
    return best


def _without_overlaps(marks: Sequence[Mark]) -> tuple[Mark, ...]:
    """Return the marks in order, without any that overlaps an earlier one.

    When two start together, the longer one stays, or else the one that is listed first.
    """
    kept = list[Mark]()
    for mark in sorted(marks, key=lambda mark: (mark.start, -mark.end)):
        if not kept or kept[-1].end <= mark.start:
            kept.append(mark)
    return tuple(kept)


_PARAGRAPH_BREAK = re.compile(r"(?<![.!?:\s])\s*\n\s*\n\s*")  # A break without punctuation.
_SENTENCE_END = re.compile(r"""[.!?。！？]["'”’)]*$""")


@dataclass(frozen=True)
class Piece:
    """A stretch of text that is either plain or marked."""

    text: str
    is_marked: bool = False
    concept: str | None = None


def cut(text: str, marks: Iterable[Mark]) -> list[Piece]:
    """Split a text into plain and marked pieces. The marks must be in order and not overlap."""
    pieces, start = [], 0
    for mark in marks:
        concept = mark.name if mark.kind == "concept" else None
        pieces += [
            Piece(text[start : mark.start]),
            Piece(text[mark.start : mark.end], True, concept),
        ]
        start = mark.end
    return [piece for piece in [*pieces, Piece(text[start:])] if piece.text]


def pieces_of(excerpt: Excerpt) -> list[Piece]:
    """Split an excerpt into marked and plain pieces, for display on one line.

    Args:
        excerpt: A hit's excerpt.

    Returns:
        The pieces. A dot separates paragraphs, and an ellipsis shows where a sentence was cut.
    """
    pieces = [
        replace(piece, text=_PARAGRAPH_BREAK.sub(" · ", piece.text))
        for piece in cut(excerpt.text, excerpt.marks)
    ]
    opening = [Piece("… ")] if excerpt.start and excerpt.text[:1].islower() else []
    # An opening that had to be cut would fill more of the excerpt, so this one merely lacks a stop.
    is_whole = not excerpt.start and len(excerpt.text) < EXCERPT_LENGTH // 2
    is_cut = excerpt.text and not is_whole and not _SENTENCE_END.search(excerpt.text)
    closing = [Piece(" …")] if is_cut else []
    return [*opening, *pieces, *closing]
