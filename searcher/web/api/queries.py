"""The routes that change nothing."""

from typing import Annotated

from fastapi import APIRouter, Query, Request

from searcher import Comparison, Document, Duplicate, Index, Mention, Rating
from searcher.api.internal import concepts_in
from searcher.api.uploads import read_as_query
from searcher.export.rows import (
    EXAMPLES,
    FILTER,
    TEXT,
    ClassificationRow,
    ClusterRow,
    ComparisonRow,
    HitRow,
)
from searcher.web import limits, requests, responses
from searcher.web.context import RequestContext
from searcher.web.responses import Json

router = APIRouter()


@router.post("/search", response_model=list[HitRow])
async def search(asked: requests.Search, context: RequestContext) -> Json:
    """The documents most like a text or some examples, best first; or those that pass a filter."""
    hits = await context.searches.search(asked)
    name = (
        TEXT if asked.text is not None else EXAMPLES if asked.like or asked.like_where else FILTER
    )
    return Json([HitRow.of(name, hit) for hit in hits])


@router.get("/spelling", response_model=responses.Spelling)
async def spelling(text: requests.Name, context: RequestContext) -> Json:
    """A short query with the nearest word for each that no document has; null if it is fine."""
    meant = await context.executors.queries.run(context.index.did_you_mean, text)
    return Json(responses.Spelling(meant))


@router.get("/related", response_model=list[HitRow])
async def related(asked: Annotated[requests.Related, Query()], context: RequestContext) -> Json:
    """The neighbours of an indexed document, without itself."""
    hits = await context.workers.run(Index.related, **vars(asked))
    return Json([HitRow.of(asked.id, hit) for hit in hits])


@router.post("/compare", response_model=ComparisonRow)
async def compare(asked: requests.Compare, context: RequestContext) -> Json:
    """The similarity of two texts or indexed documents."""

    def score() -> Comparison:
        sides = ((asked.id_a, asked.text_a), (asked.id_b, asked.text_b))
        a, b = (context.index.get(id).text if id else text or "" for id, text in sides)
        return context.index.compare(a, b, measure=asked.measure, explain=asked.explain)

    result = await context.executors.queries.run(score)
    return Json(ComparisonRow.of(asked.id_a or TEXT, asked.id_b or TEXT, result))


@router.post("/concepts", response_model=list[Mention])
async def concepts(asked: requests.Concepts, context: RequestContext) -> Json:
    """The concepts that a text mentions. Offsets count code points."""
    return Json(await context.executors.queries.run(concepts_in, context.index, asked.text))


@router.post("/classify", response_model=ClassificationRow)
async def classify(asked: requests.Classify, context: RequestContext) -> Json:
    """A label for a text, by the vote of its nearest neighbours."""
    result = await context.executors.votes.run(context.index.classify, **vars(asked))
    return Json(ClassificationRow.of(TEXT, result))


@router.get("/clusters", response_model=list[ClusterRow])
async def clusters(asked: Annotated[requests.Clustering, Query()], context: RequestContext) -> Json:
    """Every document's group: the largest group first, and its most typical document first."""
    groups = await context.executors.clusters.run(context.views.clusters, asked.k, asked.seed)
    return Json(ClusterRow.of_all(groups))


@router.get("/duplicates", response_model=list[Duplicate])
async def duplicates(
    asked: Annotated[requests.Duplicates, Query()], context: RequestContext
) -> Json:
    """Pairs of copies, or of reworded duplicates, or of documents that share a passage."""
    options = asked.model_dump(exclude={"top"})
    pairs = await context.executors.clusters.run(context.index.duplicates, **options)
    return Json(pairs[: asked.top])


@router.get("/documents", response_model=Document)
async def get_document(id: requests.Id, context: RequestContext) -> Json:
    """One document, as `export` gives it."""
    return Json(await context.executors.queries.run(context.index.get, id))


@router.post("/extract", response_model=responses.Extract, openapi_extra=requests.FILE_AS_BODY)
async def extract(name: requests.FileName, request: Request, context: RequestContext) -> Json:
    """The text of the file in the body, to search with. Nothing is stored."""
    document = await context.executors.files.run(
        read_as_query, name, await request.body(), limits.MAX_QUERY_CHARACTERS
    )
    return Json(responses.Extract(document.title, document.text))


@router.get("/ratings", response_model=list[Rating])
async def ratings(context: RequestContext) -> Json:
    """The recorded ratings, oldest first."""
    return Json(await context.executors.queries.run(context.index.ratings))


@router.get("/info", response_model=responses.Info)
async def info(context: RequestContext) -> Json:
    """The size of the index, its labels and its default measure."""
    facts = await context.executors.queries.run(context.index.info)
    names = ("documents", "format", "labels", "measure", "ratings")
    return Json(
        responses.Info(**{name: facts[name] for name in names}, read_only=context.read_only)
    )
