"""The routes that list documents, ratings and measures without a query."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse
from pydantic import Field

from searcher import Card, LatestRating, Listing
from searcher.web import limits, requests, responses
from searcher.web.context import RequestContext
from searcher.web.responses import Json

router = APIRouter()


class FilteredPage(requests.Page):
    where: requests.Name | None = None


class Ids(requests.Strict):
    ids: list[requests.Id] = Field(max_length=2 * limits.MAX_EXAMPLES)


class MapOptions(requests.Clustering):
    member: requests.Id | None = Field(None, description="Also return this document's cluster.")


@router.get("/cards", response_model=Listing)
async def list_cards(asked: Annotated[FilteredPage, Query()], context: RequestContext) -> Json:
    """Return one page of the documents that pass a filter, each with its opening lines."""
    return Json(await context.executors.queries.run(context.index.catalog.page, **vars(asked)))


@router.post("/cards", response_model=list[Card])
async def get_cards(asked: Ids, context: RequestContext) -> Json:
    """Return the cards of these documents. An unknown id is left out."""
    return Json(await context.executors.queries.run(context.index.catalog.cards, asked.ids))


@router.get("/cards/sample", response_model=list[Card])
async def sample_cards(context: RequestContext) -> Json:
    """Return a few cards, spread evenly through the collection."""
    return Json(await context.executors.queries.run(context.index.catalog.sample))


@router.get("/ids", response_model=list[str])
async def list_ids(context: RequestContext, where: requests.Name | None = None) -> Json:
    """Return the ids of all documents that pass a filter."""
    return Json(await context.executors.queries.run(context.index.catalog.ids, where))


@router.get("/original", response_class=FileResponse)
async def download_original(id: requests.Id, context: RequestContext) -> FileResponse:
    """Download the file that a document was read from."""
    path = await context.executors.queries.run(context.index.catalog.original, id)
    name = path.name.encode(errors="replace").decode()
    # It is always a download, because an indexed HTML file must not run as our page.
    return FileResponse(path, filename=name, media_type="application/octet-stream")


@router.get("/map", response_model=responses.Map)
async def draw_map(asked: Annotated[MapOptions, Query()], context: RequestContext) -> Json:
    """Return the clusters as islands of points on a plane."""
    clusters = await context.cluster(asked.k, asked.seed)
    chosen = next((each for each in clusters if asked.member in each.ids), None)
    return Json(responses.Map(await context.map(clusters), chosen))


@router.get("/ratings/current", response_model=list[LatestRating])
async def list_current_ratings(context: RequestContext) -> Json:
    """Return each rated pair once, with its latest rating. The newest comes first."""
    return Json(await context.executors.queries.run(context.index.review.latest_ratings))


@router.post("/ratings/lookup", response_model=dict[str, float])
async def look_up_ratings(asked: requests.Subject, context: RequestContext) -> Json:
    """Return the latest rating of each document that was rated against this id or text."""
    return Json(await context.executors.queries.run(context.index.ratings_of, asked.query()))


@router.get("/examples", response_model=dict[str, requests.Side])
async def list_examples(context: RequestContext) -> Json:
    """Return the stored examples by id, oldest first, for a search's `like` and `unlike`."""
    return Json(await context.executors.queries.run(context.index.review.examples))


@router.get("/measures", response_model=responses.Measures)
async def list_measures(context: RequestContext) -> Json:
    """Return the measures that this index can use, and the name of the previous default."""
    earlier = await context.executors.queries.run(context.index.review.earlier_measure)
    usable = await context.executors.queries.run(context.index.review.usable_measures)
    measures = [responses.Measure(each.name, each.description) for each in usable]
    return Json(responses.Measures(measures, earlier))
