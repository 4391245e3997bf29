"""Finds the passage and the page of a long document that best match a query."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from index.analysis.analysis import PAIRS
from index.analysis.batch import Batch
from index.base.arrays import Array, Ints, Vector, entry_rows, gather_rows, reduce_rows, row_sizes
from index.text.bags import Bags
from index.text.documents import Document
from index.text.language import Language
from index.text.passages import passage_spans
from index.text.tokens import Tokens
from rerank.learned.cosines import RowPairs, Sparse, sparse_cosines
from rerank.learned.passages import closest_passages
from searcher.explanation.excerpts import LEADER, Match, QueryTerms, Span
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

    for pair, quoting in _quoting(queries, analysed, lefts, rights).items():
        document, own = documents[rights[pair]], spans[rights[pair]]
        query, language = query_at(lefts[pair]), analysed.language_of(rights[pair])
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
        document, span = documents[right], spans[right][at]
        if not document.page_starts:
            return Passage(document.text[slice(*span)], *span, None)
        return cut_passage(query_at(left), document, span, analysed.language_of(right))

    return [*map(passage, lefts.tolist(), rights.tolist(), best.tolist())]


def cut_passage(query: Batch, document: Document, span: Span, language: Language) -> Passage:
    """Return a span of a document as a passage, with the page on which it best matches a query."""
    page = document.page_at(span[0])
    if page != document.page_at(max(span[0], span[1] - 1)):
        page = document.page_at(Match.of(QueryTerms(query.whole), document, span, language).centre)
    return Passage(document.text[slice(*span)], *span, page)


def _quoting(queries: Batch, analysed: Batch, lefts: Ints, rights: Ints) -> dict[int, list[int]]:
    """Return the passages that hold most of a short query, the fullest first, by pair.

    A cosine would favour a short passage on the topic over a long one that has the very words.
    """
    found: dict[int, list[int]] = {}
    words = queries.views.words.sizes[queries.offsets[:-1]]
    is_short = (row_sizes(queries.offsets) == 1) & (words <= MAX_QUOTED_WORDS)
    if not len(short := is_short[lefts].nonzero()[0]):
        return found
    offsets, rows = gather_rows(analysed.offsets, rights[short])
    owners = short[entry_rows(offsets)]
    # A long document's first row is its whole text, which is no passage.
    passages = rows - (analysed.offsets[:-1] + (row_sizes(analysed.offsets) > 1))[rights[owners]]
    owners, rows, passages = (each[passages >= 0] for each in (owners, rows, passages))
    asked = queries.offsets[lefts[owners]]
    coverage = _coverage(RowPairs.of(queries.views, analysed.views, asked, rows), "words")
    if not len(kept := (coverage >= MIN_COVERAGE).nonzero()[0]):
        return found
    pairs = RowPairs.of(queries.views, analysed.views, asked[kept], rows[kept])
    fullness = coverage[kept] + _coverage(pairs, PAIRS)
    ours, theirs = pairs.left.words, pairs.right.words
    mentions = sparse_cosines(
        _unscaled(ours, np.ones(len(ours.terms))),
        _unscaled(theirs, theirs.damped),
        pairs.lefts,
        pairs.rights,
    )
    kept = kept[np.lexsort((-mentions, -fullness.round(4)))]
    for pair, at in zip(owners[kept].tolist(), passages[kept].tolist(), strict=True):
        found.setdefault(pair, []).append(at)
    return found


def _coverage(pairs: RowPairs, field: str) -> Vector:
    """Return the share of each left row's terms that its right row has, weighted by idf."""
    (wanted, idf), bags = pairs.left.field(field), pairs.right.bags[field]
    ours = Sparse(wanted, idf, reduce_rows(np.add, idf, wanted.offsets))
    return sparse_cosines(ours, _unscaled(bags, bags.counts > 0), pairs.lefts, pairs.rights)


def _unscaled(bags: Bags, values: Array) -> Sparse:
    return Sparse(bags, values.astype(np.float32), np.ones(len(bags), np.float32))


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
