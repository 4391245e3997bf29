"""The routes under /page: what the page shows beyond the API. They change with the page."""

from typing import Annotated, Self

from fastapi import APIRouter, Query
from pydantic import Field, model_validator

from searcher.web import limits, requests
from searcher.web.context import RequestContext
from searcher.web.responses import Json

MAX_HITS = 200  # each is explained, and nobody scrolls further

router = APIRouter()


class About(requests.Strict):
    id: requests.Id | None = None
    text: requests.Text | None = None

    @model_validator(mode="after")
    def _has_a_subject(self) -> Self:
        requests.require_either(id=self.id, text=self.text)
        return self


class AboutResults(About):
    where: requests.Name | None = None
    top: int = Field(10, ge=1, le=MAX_HITS)


class AboutPair(About):
    hit_id: requests.Id


@router.post("/results")
async def show_results(asked: AboutResults, context: RequestContext) -> Json:
    return Json(await context.executors.queries.run(context.views.hit_list, **vars(asked)))


@router.post("/pair")
async def show_pair(asked: AboutPair, context: RequestContext) -> Json:
    return Json(await context.executors.queries.run(context.views.side_by_side, **vars(asked)))


@router.get("/map")
async def show_map(
    context: RequestContext, k: Annotated[int | None, Query(ge=1, le=limits.MAX_CLUSTERS)] = None
) -> Json:
    return Json(await context.executors.clusters.run(context.views.islands, k))


@router.get("/starting-points")
async def show_starting_points(context: RequestContext) -> Json:
    return Json(await context.executors.queries.run(context.views.starting_points))
