"""A query and a hit, side by side. Each opens where it meets the other."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from index.store.collection import Candidates
from index.text.documents import Document
from index.text.tokens import Tokens, spans
from searcher.explanation.excerpts import Match, Span
from searcher.explanation.passages import best_passages
from searcher.explanation.shown_concepts import ShownConcepts, find_mentions
from searcher.feedback.ratings import ratings_of
from searcher.results import Explanation, Hit, Mark
from searcher.search.engine import Engine, retry_on_removal
from searcher.search.hits import hits_of
from searcher.search.ranking import SCORE_DECIMALS, Ranker, Request
from searcher.web.views.cards import Card, cards_of
from searcher.web.views.concept_graph import ConceptGraph, concept_graph
from searcher.web.views.reading import MarkedText, marked_text, passages_around
from searcher.web.views.subjects import Subject


@dataclass(frozen=True)
class Pane:
    card: Card
    reading: MarkedText
    graph: ConceptGraph
    urls: dict[str, str | None]
    """The address of each of its concepts, by title."""


@dataclass(frozen=True)
class SideBySide:
    score: float
    explanation: Explanation
    rating: float | None
    query: Pane
    hit: Pane


@retry_on_removal
def side_by_side(engine: Engine, id: str | None, text: str | None, hit_id: str) -> SideBySide:
    rating = ratings_of(engine, id or Document("", text or "")).get(hit_id)
    with engine.ranker() as ranker:
        query, other = Subject.of(ranker, id, text), Subject.of(ranker, hit_id)
        hit = _as_hit(ranker, query, other)
        why, excerpt = hit.explanation, hit.excerpt
        assert why is not None and excerpt is not None
        marked = (excerpt.text[m.start : m.end] for m in excerpt.marks if m.kind == "word")
        words = " ".join([*why.words, *why.phrases, *marked])
        ours, theirs = {x.concept_a for x in why.links}, {x.concept_b for x in why.links}

        def pane(own: Subject, match: Span, linked: set[str]) -> Pane:
            return _pane(engine, ranker, own, match, {*why.concepts, *linked}, words)

        return SideBySide(
            hit.score,
            why,
            rating,
            pane(query, _where_it_meets(ranker, query, excerpt.text), ours),
            pane(other, (excerpt.start, excerpt.end), theirs),
        )


def _as_hit(ranker: Ranker, query: Subject, other: Subject) -> Hit:
    """By the steps of a search, so that its excerpt is the one that the list of hits showed."""
    scores = ranker.measure.score(query.analysed, other.analysed)[0].astype(np.float64)
    scored = Candidates(ranker.doc_ids_of([other.document.id]), scores.round(SCORE_DECIMALS))
    return hits_of(ranker, query.block, Request(1, explain=True), [scored])[0][0]


def _where_it_meets(ranker: Ranker, own: Subject, excerpt: str) -> Span:
    snapshot, language = ranker.snapshot, ranker.snapshot.knowledge.language
    wanted, first = snapshot.analyse([excerpt]), np.zeros(1, np.intp)
    (best,) = best_passages(wanted, own.analysed, first, first, [own.document], snapshot)
    if best.text == own.document.text:  # short enough to take in whole
        return 0, 0
    found = Match.of(wanted.whole, own.document, (best.start, best.end), language).excerpt(language)
    return found.start, found.end


def _pane(
    engine: Engine, ranker: Ranker, own: Subject, match: Span, named: set[str], words: str
) -> Pane:
    system, shown = ranker.snapshot.concepts, ShownConcepts.of(ranker.snapshot)
    by_title = {system.title(each): each for each in own.analysed.whole.concepts.terms.tolist()}
    drawn = [*(by_title[title] for title in sorted(named)), *own.concepts(shown).tolist()]
    around = passages_around(own.document.text, match[0])
    marks = [*_marks(own, around, named, words, shown)]
    return Pane(
        cards_of(engine, [own.document])[0],
        marked_text(own.document, (around[0][0], around[-1][1]), marks, match),
        concept_graph([*dict.fromkeys(drawn)], system),
        {title: system.url(concept) for title, concept in by_title.items()},
    )


def _marks(
    own: Subject, passages: list[Span], named: set[str], words: str, shown: ShownConcepts
) -> Iterator[Mark]:
    """The shared `words`, the `named` concepts, and those of its others that are likely right."""
    knowledge, concepts = shown.knowledge, own.analysed.whole.concepts.terms
    texts = [own.document.text[start:end] for start, end in passages]
    right = set(map(knowledge.concepts.title, concepts[shown.are_right(concepts, texts)].tolist()))
    shared = set(Tokens.of([words], knowledge.language).words.terms.tolist())
    for (offset, _), text in zip(passages, texts, strict=True):
        stems = zip(spans(text), Tokens.of([text], knowledge.language).stems.tolist(), strict=False)
        places = [place for place, stem in stems if stem in shared]
        for each in find_mentions(text, knowledge):
            hides_a_word = any(each.start <= start < each.end for start, _ in places)
            if each.concept in named or (each.concept in right and not hides_a_word):
                yield Mark(offset + each.start, offset + each.end, "concept", each.concept)
        yield from (Mark(offset + a, offset + b, "word", text[a:b].lower()) for a, b in places)
