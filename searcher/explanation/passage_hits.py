"""Runs a search for passages, and gives each its text and page."""

from dataclasses import replace

from index.analysis.batch import Batch
from index.analysis.profile import Profile
from index.base.arrays import DocIds, union
from index.text.documents import Document
from index.text.tokens import plain_words
from searcher.explanation.passages import cut_passage, is_contents
from searcher.results import PassageHit, PassageHits
from searcher.search.hits import Ranking
from searcher.search.passages import ScoredPassage, rank_passages
from searcher.search.ranking import Queries, Ranker, Request, require_words
from searcher.search.typed import Reading, rank_reading, read_query
from searcher.search.verdicts import assess

MIN_DOCUMENTS = 30  # whose passages are ranked: a good passage may lie in a middling document


def search_passages(ranker: Ranker, query: str | Document, request: Request) -> PassageHits:
    """Return the passages for one query, or raise `NoWordsError` if it has no words."""
    reading = read_query(ranker, query, request)
    asked = Queries(ranker.snapshot.analyse([reading.text]))
    if reading.is_plain:
        require_words(asked.batch, reading.text)
    wide = Request(max(request.top, MIN_DOCUMENTS), request.doc_filter)
    documents, shown = rank_reading(ranker, asked, reading, wide)
    found = _order(ranker, shown.batch, reading, documents, request.top)
    floor, profile = request.min_score, ranker.snapshot.profile
    kept = [each for each in found if floor is None or each.score >= floor][: request.top]
    (verdict,) = assess(ranker, asked, wide, [documents])
    hits = PassageHits(
        (_make_hit(*each, shown.batch, profile) for each in enumerate(kept, 1)),
        is_weak=bool(kept) and verdict.is_weak,
        misses_every_word=verdict.misses_every_word,
    )
    reading.annotate(hits)
    return hits


def _order(
    ranker: Ranker, query: Batch, reading: Reading, documents: Ranking, top: int
) -> list[ScoredPassage]:
    """Return the documents' passages by score, but first those that a phrase or a name asks for."""

    def rank(doc_ids: DocIds, count: int) -> list[ScoredPassage]:
        found = rank_passages(ranker, query, union(doc_ids), count)
        return [each for each in found if not is_contents(each.document, each.span)] or found

    first = []
    for at, hit in enumerate(documents.hits[:top]):
        if hit.matched:  # A named document gives its best passage, with the document's score.
            best, *_ = rank(documents.doc_ids[at : at + 1], 1)
            first.append(replace(best, score=hit.score, matched=hit.matched))
    if reading.is_phrase:
        phrase = f" {plain_words(reading.text)} "
        holders = rank(documents.doc_ids[[bool(hit.has_phrase) for hit in documents.hits]], top)
        first = [each for each in holders if phrase in f" {plain_words(each.text)} "]
    taken = {(each.document.id, each.span) for each in first}
    rest = rank(documents.doc_ids, top)
    return [*first, *(each for each in rest if (each.document.id, each.span) not in taken)]


def _make_hit(rank: int, found: ScoredPassage, query: Batch, profile: Profile) -> PassageHit:
    document, text = found.document, found.text
    start = found.span[0] + len(text) - len(text.lstrip())
    language = profile.language_of(document.text)
    passage = cut_passage(query, document, (start, start + len(text.strip())), language)
    return PassageHit(
        rank,
        document.id,
        found.score,
        document.title,
        document.label,
        **vars(passage),
        recognised=document.recognised,
        matched=found.matched,
    )
