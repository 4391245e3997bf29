"""The routes that search, compare and describe. They change nothing."""

import hashlib
from collections.abc import Callable
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Query, Request

from searcher import (
    EXAMPLES_QUERY,
    FILTER_QUERY,
    TEXT_QUERY,
    ClassificationRow,
    ClusterRow,
    Comparison,
    ComparisonRow,
    Document,
    Duplicate,
    HitRow,
    Hits,
    Index,
    Mention,
    PassageHit,
    Rating,
    Results,
    Topics,
    Upload,
    read_upload,
)
from searcher.web import limits, requests, responses
from searcher.web.context import RequestContext
from searcher.web.responses import Json

router = APIRouter()

# The body of a search is a list of hits, so what holds for the whole list goes in headers.
_HEADERS = {
    "Searcher-Weak": "`true` if even the best hit is on another topic.",
    "Searcher-Misses-Every-Word": "`true` if no document has any word of the query.",
    "Searcher-Searched-As": "The query with its typos corrected, percent-encoded. It was searched.",
    "Searcher-Suggested-Filter": "The filter that `-word` or `NOT word` meant, percent-encoded.",
    "Searcher-Did-You-Mean": "The respelt query, percent-encoded. Sent only with `explain`.",
}
_WITH_HEADERS: dict[int | str, dict[str, Any]] = {
    200: {
        "headers": {
            name: {"description": meaning, "schema": {"type": "string"}}
            for name, meaning in _HEADERS.items()
        }
    }
}


@router.post("/search", response_model=list[HitRow], responses=_WITH_HEADERS)
async def search(asked: requests.Search, context: RequestContext) -> Json:
    """Return the documents most like a text or some examples, or those that pass a filter."""
    without_text = EXAMPLES_QUERY if asked.like or asked.like_where else FILTER_QUERY
    name = without_text if asked.text is None else TEXT_QUERY
    return Json(*await context.workers.run(_find, find=Index.search, name=name, **vars(asked)))


@router.post("/passages", response_model=list[PassageHit], responses=_WITH_HEADERS)
async def passages(asked: requests.Passages, context: RequestContext) -> Json:
    """Return the passages that best answer a question. Several may come from one document."""
    return Json(*await context.workers.run(_find_passages, **vars(asked)))


@router.get("/spelling", response_model=responses.Spelling)
async def spelling(text: requests.Name, context: RequestContext) -> Json:
    """Respell the words of a short query that no document has. Null means that it is fine."""
    meant = await context.executors.queries.run(context.index.did_you_mean, text)
    return Json(responses.Spelling(meant))


@router.get("/related", response_model=list[HitRow], responses=_WITH_HEADERS)
async def related(asked: Annotated[requests.Related, Query()], context: RequestContext) -> Json:
    """Return the documents most like an indexed one, without itself."""
    return Json(*await context.workers.run(_find, find=Index.related, name=asked.id, **vars(asked)))


def _find(
    index: Index, find: Callable[..., Hits], name: str, **options: Any
) -> tuple[list[HitRow], int, dict[str, str]]:
    """Run a search, perhaps in a worker, and return the response's rows, status and headers."""
    hits = find(index, **options)
    return (
        [HitRow.from_hit(name, hit) for hit in hits],
        200,
        _make_headers(hits, options["explain"]),
    )


def _find_passages(index: Index, **options: Any) -> tuple[list[PassageHit], int, dict[str, str]]:
    hits = index.passages(**options)
    return [*hits], 200, _make_headers(hits, explain=False)


def _make_headers(hits: Results[Any], explain: bool) -> dict[str, str]:
    meant = explain and hits.did_you_mean  # a plain search does not pay for spelling
    flags = hits.is_weak and "true", hits.misses_every_word and "true"
    values = zip(_HEADERS, [*flags, hits.searched_as, hits.suggested_filter, meant], strict=True)
    return {header: quote(value, errors="replace") for header, value in values if value}


@router.post("/compare", response_model=ComparisonRow)
async def compare(asked: requests.Compare, context: RequestContext) -> Json:
    """Score the similarity of two texts or indexed documents."""

    def score() -> Comparison:
        sides = ((asked.id_a, asked.text_a), (asked.id_b, asked.text_b))
        a, b = (context.index.get(id).text if id else text or "" for id, text in sides)
        return context.index.compare(a, b, measure=asked.measure, explain=asked.explain)

    result = await context.executors.queries.run(score)
    return Json(
        ComparisonRow.from_comparison(asked.id_a or TEXT_QUERY, asked.id_b or TEXT_QUERY, result)
    )


@router.post("/concepts", response_model=list[Mention])
async def concepts(asked: requests.Concepts, context: RequestContext) -> Json:
    """Return the concepts that a text mentions. Offsets count code points."""
    return Json(await context.executors.queries.run(context.index.concepts, asked.text))


@router.post("/topics", response_model=Topics)
async def topics(asked: requests.Subject, context: RequestContext) -> Json:
    """Return the concepts that describe a text or an indexed document best, and its card."""
    return Json(await context.executors.queries.run(context.index.highlights.topics, asked.query()))


@router.post("/classify", response_model=ClassificationRow)
async def classify(asked: requests.Classify, context: RequestContext) -> Json:
    """Suggest a label for a text or an indexed document, with the evidence for it."""
    options = asked.model_dump(exclude={"id", "text"})
    result = await context.executors.votes.run(context.index.review.vote, asked.query(), **options)
    return Json(ClassificationRow.from_result(asked.id or TEXT_QUERY, result))


@router.get("/clusters", response_model=list[ClusterRow])
async def clusters(asked: Annotated[requests.Clustering, Query()], context: RequestContext) -> Json:
    """Return every document's cluster: the largest first, and its most typical document first."""
    groups = await context.cluster(asked.k, asked.seed)
    return Json(ClusterRow.from_clusters(groups))


@router.get("/duplicates", response_model=list[Duplicate])
async def duplicates(
    asked: Annotated[requests.Duplicates, Query()], context: RequestContext
) -> Json:
    """Return pairs of copies, of reworded duplicates, or of documents that share a passage."""
    options = asked.model_dump(exclude={"top"})
    pairs = await context.executors.clusters.run(context.index.duplicates, **options)
    return Json(pairs[: asked.top])


@router.get("/documents", response_model=Document)
async def get_document(id: requests.Id, context: RequestContext) -> Json:
    """Return one document, as `export` prints it."""
    return Json(await context.executors.queries.run(context.index.get, id))


@router.post("/extract", response_model=responses.Extract, openapi_extra=requests.FILE_AS_BODY)
async def extract(name: requests.FileName, request: Request, context: RequestContext) -> Json:
    """Return the text of the file in the body, to search with. Nothing is stored."""
    document = await context.executors.files.run(
        read_upload, Upload(name, await request.body()), limits.MAX_QUERY_CHARACTERS
    )
    return Json(responses.Extract(document.title, document.text))


@router.get("/ratings", response_model=list[Rating])
async def ratings(context: RequestContext) -> Json:
    """Return the recorded ratings, oldest first."""
    return Json(await context.executors.queries.run(context.index.ratings))


@router.get("/info", response_model=responses.Info)
async def info(context: RequestContext) -> Json:
    """Return the size of the index, its labels and its default measure."""
    facts = await context.executors.queries.run(context.index.catalog.overview)
    key = hashlib.sha256(ascii(context.index.location).encode()).hexdigest()[:8]
    return Json(
        responses.Info(
            **vars(facts), read_only=context.read_only, key=key, max_bytes=limits.MAX_BODY_BYTES
        )
    )
