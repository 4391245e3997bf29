"""Filters and candidate searches, in OpenSearch's query language."""

import os
import re

from index.retrieval.filters.tree import (
    Among,
    And,
    Between,
    Condition,
    Keyword,
    Not,
    Or,
    Pattern,
    Phrase,
    Term,
)
from index.retrieval.query_terms import K1
from index.store.opensearch.client import Json

EVERYTHING: Json = {"match_all": {}}
MAX_TERMS = 65_536  # OpenSearch's own limit on one `terms` query


def translate(condition: Condition) -> Json:
    match condition:
        case And(parts):
            return all_of(*map(translate, parts))
        case Or(parts):
            return any_of([*map(translate, parts)])
        case Not(part):
            return {"bool": {"must_not": translate(part)}}
        case Term(field, term):
            found = {"rank_feature": {"field": f"{field}.{term}", "linear": {}}}
            return {"bool": {"filter": found, "must_not": {"term": {"keywords": str(term)}}}}
        case Phrase(words, _):
            return _phrase_query(words)
        case Keyword(keyword):
            return {"term": {"keywords": keyword}}
        case Between(low, high):
            return {"range": {"keywords": {"gte": low, "lt": high}}}
        case Among(keys):
            starts = range(0, len(keys) or 1, MAX_TERMS)
            return any_of([{"terms": {"key": keys[at : at + MAX_TERMS]}} for at in starts])
        case Pattern(pieces):
            literal = (re.sub(r"[\\*?]", r"\\\g<0>", piece) for piece in pieces)
            return {"wildcard": {"keywords": "*".join(literal)}}


def _phrase_query(words: tuple[tuple[int, ...], ...]) -> Json:
    if all(len(keys) == 1 for keys in words):  # one clause, however long the phrase
        return {"match_phrase": {"wording": " ".join(str(key) for (key,) in words)}}
    spans = [[{"span_term": {"wording": str(key)}} for key in keys] for keys in words]
    clauses = [{"span_or": {"clauses": choices}} for choices in spans]
    return {"span_near": {"clauses": clauses, "slop": 0, "in_order": True}}


def all_of(*queries: Json) -> Json:
    return {"bool": {"filter": list(queries)}}


def any_of(queries: list[Json], within: Json = EVERYTHING) -> Json:
    """Return a query that is scored by the sum of the queries that match."""
    return {"bool": {"should": queries, "minimum_should_match": 1, "filter": within}}


def under(root: str) -> Json:
    """Return a query for the documents at or below a path, or reached from it by a link."""
    below = {"prefix": {"file": root.rstrip(os.sep) + os.sep}}
    return any_of([{"term": {"file": root}}, {"term": {"root": root}}, below])


def bm25(field: str, term: int, weight: float) -> Json:
    """Return a term's BM25 clause. The weight holds the idf, so shards cannot change scores."""
    return {
        "rank_feature": {"field": f"{field}.{term}", "saturation": {"pivot": K1}, "boost": weight}
    }


def along(direction: str, weight: float) -> Json:
    return {"rank_feature": {"field": f"directions.{direction}", "linear": {}, "boost": weight}}
