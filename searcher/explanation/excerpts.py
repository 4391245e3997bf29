"""The few sentences of a passage that show a match, and what to mark in them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from index.analysis.analysis import PAIRS
from index.analysis.batch import Batch, Views
from index.base.arrays import largest, locate
from index.text.bags import BOILERPLATE
from index.text.documents import Document
from index.text.grams import word_pairs
from index.text.language import Language
from index.text.tokens import Tokens, spans
from searcher.results import Excerpt, Hit, Mark

EXCERPT_LENGTH = 300  # characters: about three lines
MAX_TERMS = 20  # words, and pairs, that count: a long query shares many by chance
MAX_MARKED = 8  # words of a query that has more than `MAX_TERMS`; to mark all is to mark none
PAIR_WEIGHT = 0.5  # of two words side by side, on top of their own weights
TITLE_DISCOUNT = 0.5  # a hit shows its title already

LEADER = re.compile(r"\.(?: ?\.){4,}+")
"""The dots that lead to a page number, in a table of contents or an index."""

_SENTENCE_BREAK = re.compile(
    r"""[.!?](?<![ .].)(?<!\b[A-Z]\.)["'”’)]*\s+(?=[^\sa-z])|[。！？]+\s*|\n\s*\n\s*"""
)
_HEADING_END = re.compile(r"[\w:*][^\S\n]*\n\s*\n\s*\Z")
_CLAUSE = re.compile(r"(?s).{20,120}\n|.{1,100}(?:\s|\Z)|.{100}")

Span = tuple[int, int]
Terms = dict[tuple[str, int | str], float]
"""Weights, by the kind of term and the term."""


@dataclass(frozen=True)
class Match:
    """Where a stretch of a document meets a query. Offsets are in the document's text."""

    text: str
    sentences: list[Span]
    terms: list[Terms]
    """Those of the query that each sentence holds."""
    best: range
    """The sentences that hold most of them and fit an excerpt."""
    marked: set[int | str]
    """The stems to mark."""
    body_start: int
    """After the title, if the text starts with it."""

    @classmethod
    def of(
        cls,
        query: Views,
        document: Document,
        passage: Span,
        language: Language,
        named: Sequence[Mark] = (),
    ) -> "Match":
        """`query` has one row. `named` are the mentions of shared phrases and concepts."""
        text, body_start = document.text, _body_start(document)
        sentences = [*_sentences(text, passage, [*document.page_starts, body_start])]
        parts = ["" if LEADER.search(text, *each) else text[slice(*each)] for each in sentences]
        terms = _shared_terms(query, Tokens.of(parts, language))
        weight = max((max(own.values(), default=1) for own in terms), default=1)
        for own, (start, end) in zip(terms, sentences, strict=True):
            own |= {(m.kind, m.name): weight for m in named if start <= m.start < end}

        def worth(window: range) -> tuple[float, bool, int]:
            """Its best sentence counts twice, so that a quotation beats its scattered words."""
            held = {term: weight for at in window for term, weight in terms[at].items()}
            total = sum(held.values()) + max(sum(terms[at].values()) for at in window)
            in_body = sentences[window.start][0] >= body_start
            return round(total * (1 if in_body else TITLE_DISCOUNT), 3), in_body, -len(window)

        words = {term: at for own in terms for (kind, term), at in own.items() if kind == "words"}
        limit = MAX_TERMS if len(query.words.terms) <= MAX_TERMS else MAX_MARKED
        marked = set(sorted(words, key=words.__getitem__, reverse=True)[:limit])
        return cls(text, sentences, terms, max(_windows(sentences), key=worth), marked, body_start)

    @property
    def centre(self) -> int:
        """Where its best sentence starts."""
        return self.sentences[max(self.best, key=lambda at: sum(self.terms[at].values()))][0]

    def excerpt(self, language: Language, named: Sequence[Mark] = ()) -> Excerpt:
        start, end = self._padded()
        text = self.text[start:end].strip()
        start = self.text.index(text, start)
        inside = [
            replace(mark, start=mark.start - start, end=mark.end - start)
            for mark in named
            if start <= mark.start and mark.end <= start + len(text)
        ]
        words = [
            Mark(a, b, "word", text[a:b].lower())
            for (a, b), stem in zip(spans(text), Tokens.of([text], language).stems, strict=False)
            if stem in self.marked
        ]
        return Excerpt(text, start, start + len(text), _without_overlaps([*inside, *words]))

    def _padded(self) -> Span:
        """The best sentences, with their neighbours from each side in turn while they fit."""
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
    hit: Hit, document: Document, query: Batch, language: Language, named: Sequence[Mark] = ()
) -> Hit:
    """`named` may move the excerpt, so the hit's page follows it."""
    match = Match.of(query.whole, document, span_of(hit, document), language, named)
    passage = hit.passage and replace(hit.passage, page=document.page_at(match.centre))
    return replace(hit, passage=passage, excerpt=match.excerpt(language, named))


def span_of(hit: Hit, document: Document) -> Span:
    return (hit.passage.start, hit.passage.end) if hit.passage else (0, len(document.text))


def _body_start(document: Document) -> int:
    opening = document.text[: 2 * EXCERPT_LENGTH]
    line, _, rest = opening.lstrip().partition("\n")
    is_title = line.strip(" #\r") == document.title and rest.strip()
    return len(opening) - len(rest.lstrip()) if is_title else 0


def _sentences(text: str, passage: Span, breaks: Sequence[int]) -> Iterator[Span]:
    """At least one. They also end at `breaks`, and one too long for an excerpt comes in parts."""
    start, end = passage
    cuts = {found.end() for found in _SENTENCE_BREAK.finditer(text, start, end)}.union(breaks)
    for a, b in pairwise([start, *sorted(cut for cut in cuts if start < cut < end), end]):
        if b - a <= EXCERPT_LENGTH:
            yield a, b
        else:
            yield from (part.span() for part in _CLAUSE.finditer(text, a, b))


def _shared_terms(query: Views, sentences: Tokens) -> list[Terms]:
    terms: list[Terms] = [{} for _ in range(len(sentences))]
    for kind, bags, scale in (
        ("words", sentences.words, 1),
        (PAIRS, word_pairs(sentences), PAIR_WEIGHT),
    ):
        wanted, idf = query.field(kind)
        weights = scale * wanted.damped * idf * (wanted.firsts < BOILERPLATE)
        columns = locate(wanted.terms, bags.terms)
        present = np.bincount(columns[columns >= 0], minlength=len(weights)) * weights > 0
        top = largest(weights * present, MAX_TERMS)
        weight_of = {at: float(weights[at]) for at in top[present[top]].tolist()}
        found = columns >= 0
        entries = bags.owners[found].tolist(), columns[found].tolist(), bags.terms[found].tolist()
        for sentence, column, term in zip(*entries, strict=True):
            if column in weight_of:
                terms[sentence][kind, term] = weight_of[column]
    return terms


def _windows(sentences: Sequence[Span]) -> Iterator[range]:
    for first, (start, _) in enumerate(sentences):
        for last in range(first, len(sentences)):
            if sentences[last][1] - start > EXCERPT_LENGTH:
                break
            yield range(first, last + 1)


def _without_overlaps(marks: Sequence[Mark]) -> tuple[Mark, ...]:
    """In order. Of two that start together the longer stays, or else the one listed first."""
    kept = list[Mark]()
    for mark in sorted(marks, key=lambda mark: (mark.start, -mark.end)):
        if not kept or kept[-1].end <= mark.start:
            kept.append(mark)
    return tuple(kept)


_PARAGRAPH_BREAK = re.compile(r"(?<![.!?:\s])\s*\n\s*\n\s*")  # where no punctuation shows it
_SENTENCE_END = re.compile(r"""[.!?。！？]["'”’)]*$""")


@dataclass(frozen=True)
class Piece:
    text: str
    is_marked: bool = False
    concept: str | None = None


def cut(text: str, marks: Iterable[Mark]) -> list[Piece]:
    """Pieces that join to the text. The marks are in order, and do not overlap."""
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
    """To show as one line: a dot parts its paragraphs, and an ellipsis ends a cut sentence."""
    pieces = [
        replace(piece, text=_PARAGRAPH_BREAK.sub(" · ", piece.text))
        for piece in cut(excerpt.text, excerpt.marks)
    ]
    opening = [Piece("… ")] if excerpt.start and excerpt.text[:1].islower() else []
    closing = [] if _SENTENCE_END.search(excerpt.text) or not excerpt.text else [Piece(" …")]
    return [*opening, *pieces, *closing]
