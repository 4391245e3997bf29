"""Shows a query beside a hit: where each best matches the other, and what they share."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from index.analysis.batch import Batch
from index.base.arrays import Ints
from index.store.collection import Candidates
from index.text.documents import Document
from index.text.passages import passage_spans
from index.text.tokens import Tokens, spans
from searcher.explanation.cards import Card, build_cards
from searcher.explanation.concept_graph import ConceptGraph, build_concept_graph
from searcher.explanation.excerpts import Match, QueryTerms, Span
from searcher.explanation.hits import hits_of
from searcher.explanation.passages import best_passages
from searcher.explanation.shown_concepts import ShownConcepts, find_mentions
from searcher.results import Explanation, Hit, Mark, Passage
from searcher.search.engine import Engine
from searcher.search.ranking import SCORE_DECIMALS, Queries, Ranker, Request
from searcher.search.searching import phrase_of

PASSAGES_AROUND = 12  # on each side of the match: about ten pages in all


@dataclass(frozen=True)
class Side:
    """One of two compared texts. Offsets count code points of the document's text.

    Attributes:
        shown: The start and end of the part that was marked. A long text is marked only
            around its match.
        match: The start and end of the part that is most like the other text. It is (0, 0) if
            no part stands out.
        marks: The marked words and concepts. They may overlap.
        page: The page of the match's best sentence, if there are pages and a match.
    """

    card: Card
    document: Document
    shown: Span
    match: Span
    marks: tuple[Mark, ...]
    page: int | None


@dataclass(frozen=True)
class Pane(Side):
    """A `Side` with its concept graph, and with the address of each concept by its title."""

    graph: ConceptGraph
    urls: Mapping[str, str | None]


@dataclass(frozen=True)
class SideBySide:
    """A query and a hit, with their score and the reasons for it."""

    score: float
    explanation: Explanation
    query: Pane
    hit: Pane


@dataclass(frozen=True)
class Topics:
    """A query's card, and the concepts that describe it best, the weightiest first."""

    card: Card
    concepts: tuple[str, ...]


@dataclass(frozen=True)
class AnalysedText:
    """An indexed document or a given text, with its analysis as a block of one query."""

    document: Document
    block: Queries

    @property
    def analysed(self) -> Batch:
        return self.block.batch

    @classmethod
    def from_query(cls, ranker: Ranker, query: str | Document) -> "AnalysedText":
        """Look up an id, or analyse the text of a document that is not in the index."""
        snapshot = ranker.snapshot
        if isinstance(query, str):
            doc_ids = ranker.doc_ids_of([query])
            return cls(snapshot.documents(doc_ids)[0], Queries.stored(snapshot, doc_ids))
        phrase = phrase_of(query.text)  # a quoted phrase is valid even if it is all stop words
        analysed = snapshot.analyse([phrase]) if phrase else ranker.analyse_query(query.text)
        return cls(Document("", phrase or query.text), Queries(analysed))

    def rank_concepts(self, shown: ShownConcepts) -> Ints:
        """Return the concepts that are fit to describe the text, by descending term weight."""
        bags, idf = self.analysed.whole.field("concepts")
        ranked = bags.terms[(-bags.term_weights * idf).argsort(kind="stable")]
        return shown.telling_in(self.analysed, ranked)


def find_topics(engine: Engine, ranker: Ranker, query: str | Document, top: int) -> Topics:
    own, snapshot = AnalysedText.from_query(ranker, query), ranker.snapshot
    concepts = own.rank_concepts(ShownConcepts.of(snapshot))[:top].tolist()
    (card,) = build_cards(engine, [own.document])
    return Topics(card, tuple(map(snapshot.concepts.title, concepts)))


def passages_around(text: str, offset: int) -> list[Span]:
    """Return the spans of the passage at this offset and of its neighbours."""
    passages = passage_spans(text)
    at = sum(end <= offset for _, end in passages[:-1])
    return passages[max(0, at - PASSAGES_AROUND) :][: 2 * PASSAGES_AROUND + 1]


def mark_matches(engine: Engine, ranker: Ranker, query: str | Document, id: str) -> SideBySide:
    asked, other = AnalysedText.from_query(ranker, query), AnalysedText.from_query(ranker, id)
    hit = _explain_as_hit(ranker, asked, other)
    why, excerpt = hit.explanation, hit.excerpt
    assert why is not None and excerpt is not None
    marked = (excerpt.text[m.start : m.end] for m in excerpt.marks if m.kind == "word")
    words = " ".join([*why.words, *why.phrases, *marked])
    ours, theirs = {x.concept_a for x in why.links}, {x.concept_b for x in why.links}
    page = hit.passage.page if hit.passage else None

    def build(own: AnalysedText, match: Passage, linked: set[str]) -> Pane:
        return _build_pane(engine, ranker, own, match, {*why.concepts, *linked}, words)

    return SideBySide(
        hit.score,
        why,
        build(asked, _find_match(ranker, asked, excerpt.text), ours),
        build(other, Passage(excerpt.text, excerpt.start, excerpt.end, page), theirs),
    )


def _explain_as_hit(ranker: Ranker, query: AnalysedText, other: AnalysedText) -> Hit:
    """Explain the pair as a search does, so that the excerpt is the one that the search showed."""
    scores = ranker.measure.score(query.analysed, other.analysed)[0].astype(np.float64)
    scored = Candidates(ranker.doc_ids_of([other.document.id]), scores.round(SCORE_DECIMALS))
    return hits_of(ranker, query.block, Request(top=1, explain=True), [scored])[0][0]


def _find_match(ranker: Ranker, own: AnalysedText, excerpt: str) -> Passage:
    """Return the part of the text that is most like the other text's excerpt."""
    snapshot, language = ranker.snapshot, own.analysed.language_of()
    wanted, first = snapshot.analyse([excerpt]), np.zeros(1, np.intp)
    (best,) = best_passages(wanted, own.analysed, first, first, [own.document])
    if best.text == own.document.text:  # the text is short enough to read whole
        return Passage("", 0, 0, None)
    match = Match.of(QueryTerms(wanted.whole), own.document, (best.start, best.end), language)
    found = match.excerpt(language)
    return Passage(found.text, found.start, found.end, own.document.page_at(match.centre))


def _build_pane(
    engine: Engine, ranker: Ranker, own: AnalysedText, match: Passage, named: set[str], words: str
) -> Pane:
    system, shown = ranker.snapshot.concepts, ShownConcepts.of(ranker.snapshot)
    by_title = {system.title(each): each for each in own.analysed.whole.concepts.terms.tolist()}
    drawn = [*(by_title[title] for title in sorted(named)), *own.rank_concepts(shown).tolist()]
    around = passages_around(own.document.text, match.start)
    marks = tuple(_find_marks(own, around, named, words, shown))
    return Pane(
        build_cards(engine, [own.document])[0],
        own.document,
        (around[0][0], around[-1][1]),
        (match.start, match.end),
        marks,
        match.page,
        build_concept_graph([*dict.fromkeys(drawn)], system),
        {title: system.url(concept) for title, concept in by_title.items()},
    )


def _find_marks(
    own: AnalysedText, passages: list[Span], named: set[str], words: str, shown: ShownConcepts
) -> Iterator[Mark]:
    """Yield marks for the shared `words`, the `named` concepts, and other reliable concepts."""
    knowledge, concepts = shown.knowledge, own.analysed.whole.concepts.terms
    texts = [own.document.text[start:end] for start, end in passages]
    right = set(map(knowledge.concepts.title, concepts[shown.are_right(concepts, texts)].tolist()))
    language = own.analysed.language_of()
    shared = set(Tokens.from_texts([words], language).words.terms.tolist())
    for (offset, _), text in zip(passages, texts, strict=True):
        stems = zip(spans(text), Tokens.from_texts([text], language).stems.tolist(), strict=False)
        places = [place for place, stem in stems if stem in shared]
        for each in find_mentions(text, knowledge):
            hides_a_word = any(each.start <= start < each.end for start, _ in places)
            if each.concept in named or (each.concept in right and not hides_a_word):
                yield Mark(offset + each.start, offset + each.end, "concept", each.concept)
        yield from (Mark(offset + a, offset + b, "word", text[a:b].lower()) for a, b in places)
