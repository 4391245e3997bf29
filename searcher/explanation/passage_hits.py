"""Runs a search for passages, and gives each its text and page."""

from index.analysis.batch import Batch
from index.text.documents import Document
from index.text.language import Language
from searcher.explanation.passages import cut_passage, is_contents
from searcher.results import PassageHit, PassageHits
from searcher.search import searching
from searcher.search.passages import ScoredPassage, rank_passages
from searcher.search.ranking import Queries, Ranker, Request


def search_passages(ranker: Ranker, query: str | Document, request: Request) -> PassageHits:
    """Return the passages for one query, or raise `NoWordsError` if it has no words."""
    queries = Queries(ranker.analyse_query(query if isinstance(query, str) else query.text))
    plain = Request(request.top, request.doc_filter)
    (scored,) = ranker.scored(queries, plain)
    found = rank_passages(ranker, queries.batch, scored.doc_ids, request.top)
    floor = request.min_score
    found = [each for each in found if floor is None or each.score >= floor]
    found = [each for each in found if not is_contents(each.document, each.span)] or found
    language = ranker.snapshot.knowledge.language
    hits = [
        _make_hit(*pair, queries.batch, language) for pair in enumerate(found[: request.top], 1)
    ]
    (ranking,) = searching.rank(ranker, queries, plain, [scored])
    (verdict,) = searching.assess(ranker, queries, plain, [ranking.hits])
    return PassageHits(hits, is_weak=verdict.is_weak, misses_every_word=verdict.misses_every_word)


def _make_hit(rank: int, found: ScoredPassage, query: Batch, language: Language) -> PassageHit:
    document, text = found.document, found.document.text[slice(*found.span)]
    start = found.span[0] + len(text) - len(text.lstrip())
    passage = cut_passage(query, document, (start, start + len(text.strip())), language)
    return PassageHit(
        rank, document.id, found.score, document.title, document.label, **vars(passage)
    )
