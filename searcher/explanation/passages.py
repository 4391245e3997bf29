"""Finds the passage and the page of a long document that best match a query."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from index.analysis.analysis import PAIRS
from index.analysis.batch import Batch
from index.base.arrays import Ints, Vector, locate, places_by_value, row_sizes
from index.text.documents import Document
from index.text.language import Language
from index.text.passages import passage_spans
from index.text.tokens import Tokens
from rerank.learned.passages import closest_passages
from searcher.explanation.excerpts import LEADER, Match, Span
from searcher.results import Passage

MIN_COVERAGE = 0.5  # A passage quotes a query if it has this share of its words, by idf.
MAX_QUOTED_WORDS = 50  # A longer query fills enough of a passage for a cosine to find it.
MIN_LEADERS = 3  # So many dotted leaders mark a passage as a table of contents or an index.


def best_passages(
    queries: Batch,
    analysed: Batch,
    lefts: Ints,
    rights: Ints,
    documents: Sequence[Document],
) -> list[Passage]:
    """Return the best passage of document `rights[i]` for query `lefts[i]`, for every i.

    A passage that quotes the query wins. Failing that, the most similar one does.
    """
    spans = [passage_spans(document.text) for document in documents]
    best = np.full(len(lefts), -1)

    @cache
    def query_at(left: int) -> Batch:
        return queries if len(queries) == 1 else queries.take(np.array([left]))

    words = queries.views.words.sizes[queries.offsets[:-1]]
    may_quote = ((row_sizes(queries.offsets) == 1) & (words <= MAX_QUOTED_WORDS))[lefts].nonzero()[
        0
    ]
    for places in places_by_value(lefts[may_quote]):
        pairs = may_quote[places]
        query = query_at(lefts[pairs[0]])
        for pair, quoting in zip(pairs, _quoting(query, analysed.take(rights[pairs])), strict=True):
            document, own = documents[rights[pair]], spans[rights[pair]]
            language = analysed.language_of(rights[pair])
            fit = (at for at in quoting if not _only_lists(document, own[at], query, language))
            best[pair] = next(fit, -1)

    rest = (best < 0).nonzero()[0]
    best[rest] = closest_passages(queries, analysed, lefts[rest], rights[rest])
    for pair, right in zip(rest.tolist(), rights[rest].tolist(), strict=True):
        if is_contents(documents[right], spans[right][best[pair]]):
            prose = [not is_contents(documents[right], span) for span in spans[right]]
            if kept := np.flatnonzero(prose).tolist():
                alone = _with_only(analysed, right, kept)
                (at,) = closest_passages(queries, alone, lefts[[pair]], np.zeros(1, np.intp))
                best[pair] = kept[at]

    def passage(left: int, right: int, at: int) -> Passage:
        language = analysed.language_of(right)
        return cut_passage(query_at(left), documents[right], spans[right][at], language)

    return [*map(passage, lefts.tolist(), rights.tolist(), best.tolist())]


def cut_passage(query: Batch, document: Document, span: Span, language: Language) -> Passage:
    """Return a span of a document as a passage, with the page on which it best matches a query."""
    page = document.page_at(span[0])
    if page != document.page_at(max(span[0], span[1] - 1)):
        page = document.page_at(Match.of(query.whole, document, span, language).centre)
    return Passage(document.text[slice(*span)], *span, page)


def _quoting(query: Batch, analysed: Batch) -> list[list[int]]:
    """Return each document's passages that hold most of a short query, the fullest first.

    A cosine would favour a short passage on the topic over a long one that has the very words.
    """
    found: list[list[int]] = [[] for _ in range(len(analysed))]
    words = _coverage(query, analysed, "words")
    rows = (words >= MIN_COVERAGE).nonzero()[0]
    if not len(rows):
        return found
    fullness = (words + _coverage(query, analysed, PAIRS))[rows]
    bags = analysed.views.words.take(rows)
    mentions = np.bincount(
        bags.owners, bags.damped * (locate(query.views.words.terms, bags.terms) >= 0)
    )
    rows = rows[np.lexsort((-mentions, -fullness.round(4)))]
    owners = analysed.offsets.searchsorted(rows, "right") - 1
    passages = rows - analysed.offsets[owners] - (row_sizes(analysed.offsets)[owners] > 1)
    for owner, at in zip(owners.tolist(), passages.tolist(), strict=True):
        if at >= 0:  # Skip the row that stands for the whole document.
            found[owner].append(at)
    return found


def _coverage(query: Batch, analysed: Batch, field: str) -> Vector:
    """Return the share of the query's terms that each row has, weighted by idf."""
    (wanted, idf), bags = query.views.field(field), analysed.views.bags[field]
    columns = locate(wanted.terms, bags.terms)
    held = ((columns >= 0) & (bags.counts > 0)).nonzero()[0]
    sums = np.bincount(bags.owners[held], idf[columns[held]], len(bags))
    shares: Vector = sums / max(idf.sum(), 1e-9)
    return shares


def is_contents(document: Document, span: Span) -> bool:
    """Return whether the passage is a table of contents or an index."""
    return len(LEADER.findall(document.text, *span)) >= MIN_LEADERS


def _only_lists(document: Document, span: Span, query: Batch, language: Language) -> bool:
    """Return whether the passage has some of the query's words only in a table of contents."""
    if not is_contents(document, span):
        return False
    text = document.text[slice(*span)]
    prose = "\n".join(line for line in text.split("\n") if not LEADER.search(line))
    words = Tokens.from_texts([text, prose], language).words
    in_all, in_prose = np.bincount(words.owners, np.isin(words.terms, query.views.words.terms), 2)
    return bool(in_prose < in_all)


def _with_only(analysed: Batch, document: int, passages: Sequence[int]) -> Batch:
    """Return a batch of one long document, reduced to these passages."""
    rows = analysed.offsets[document] + np.array([-1, *passages]) + 1
    alone = analysed.take(np.array([document]))
    return replace(alone, views=analysed.views.take(rows), offsets=np.array([0, len(rows)]))
