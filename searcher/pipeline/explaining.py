"""Saying why two documents are alike, and where."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from index.analysis.batch import Batch, Views
from index.analysis.statistics import Statistics
from index.base.arrays import Ints, largest
from index.knowledge.knowledge import Knowledge
from index.text.bags import BOILERPLATE
from index.text.documents import Document
from index.text.fields import Field
from index.text.language import Language
from index.text.passages import passage_spans
from index.text.tokens import Tokens, spellings
from rerank.common.measure import Explaining, Measure
from rerank.learned.evidence import closest_passages
from searcher.results import Explanation, Link, Passage

MAX_SHARED = 8
MAX_LINKS = 5
MIN_RELATEDNESS = 0.3  # below this, a link is mostly chance
MAX_LINKED = 60  # links are sought among each text's top concepts, by term weight


def explain(a: Batch, b: Batch, measure: Measure, knowledge: Knowledge) -> Explanation:
    """`a` and `b` hold one document each."""
    return Explanation(
        tuple(map(knowledge.concepts.title, _shared(a.whole, b.whole, "concepts").tolist())),
        _strongest_links(a.whole, b.whole, knowledge),
        _spelt(_shared(a.whole, b.whole, "words"), a.texts[0], knowledge.language),
        measure.contributions(a, b) if isinstance(measure, Explaining) else {},
    )


def best_passages(
    query: Batch, analysed: Batch, documents: Sequence[Document], statistics: Statistics
) -> list[Passage]:
    passages, language = [], statistics.knowledge.language
    for document, best in zip(
        documents, closest_passages(query, analysed, statistics), strict=True
    ):
        start, end = passage_spans(document.text)[best]
        page = (
            _best_page(query.whole, document, start, end, language)
            if document.page_starts
            else None
        )
        passages.append(Passage(document.text[start:end], start, end, page))
    return passages


def _best_page(
    query: Views, document: Document, start: int, end: int, language: Language
) -> int | None:
    """Of the pages that the passage spans, the one that shares most words with the query."""
    cuts = [start, *(cut for cut in document.page_starts if start < cut < end), end]
    words = Tokens.of([document.text[a:b] for a, b in pairwise(cuts)], language).words
    shared = np.bincount(words.owners, np.isin(words.terms, query.words.terms), len(words))
    return document.page_at(cuts[shared.argmax()])


def _shared(a: Views, b: Views, field: Field) -> Ints:
    (ours, idf), (theirs, _) = a.field(field), b.field(field)
    terms, here, there = np.intersect1d(ours.terms, theirs.terms, return_indices=True)
    weights = ours.term_weights[here] * theirs.term_weights[there] * idf[here] ** 2
    is_own = (ours.firsts[here] < BOILERPLATE) & (theirs.firsts[there] < BOILERPLATE)
    return terms[is_own][np.argsort(-weights[is_own], kind="stable")[:MAX_SHARED]]


def _strongest_links(a: Views, b: Views, knowledge: Knowledge) -> tuple[Link, ...]:
    """Links between concepts that only one of the texts has. No concept is in two links."""

    def own(views: Views, other: Views) -> Ints:
        alone = ~np.isin(views.concepts.terms, other.concepts.terms)
        alone &= views.concepts.firsts < BOILERPLATE
        weights = views.concepts.term_weights * views.idf["concepts"]
        return views.concepts.terms[alone][np.sort(largest(weights[alone], MAX_LINKED))]

    ours, theirs, links = own(a, b), own(b, a), list[Link]()
    if not len(ours) or not len(theirs):
        return ()
    system = knowledge.concepts
    relatedness = system.relatedness(ours, theirs)
    # WLM overrates two rare concepts that share one article, so scale it by their vectors' cosine.
    cosines = knowledge.directions("concepts", ours) @ knowledge.directions("concepts", theirs).T
    strength = relatedness * (relatedness >= MIN_RELATEDNESS) * (cosines if cosines.any() else 1)
    while len(links) < MAX_LINKS and strength.max() >= MIN_RELATEDNESS**2:
        row, column = divmod(int(strength.argmax()), len(theirs))
        titles = system.title(int(ours[row])), system.title(int(theirs[column]))
        links.append(Link(*titles, round(float(relatedness[row, column]), 2)))
        strength[row], strength[:, column] = 0, 0
    return tuple(links)


def _spelt(stems: Ints, text: str, language: Language) -> tuple[str, ...]:
    """Each stem as the text first spells it. CJK bigrams have no token, and are left out."""
    token_stems, written = Tokens.of([text], language).stems, spellings(text)
    places = [(token_stems == stem).nonzero()[0] for stem in stems]
    return tuple(written[found[0]].lower() for found in places if len(found))
