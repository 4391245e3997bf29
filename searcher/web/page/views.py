"""The page's routes that change nothing."""

import hashlib

from fastapi import APIRouter
from fastapi.responses import FileResponse

from searcher.api.internal import location_of
from searcher.api.knowledge import describe_measures
from searcher.web import limits, requests
from searcher.web.context import RequestContext
from searcher.web.page import asked
from searcher.web.responses import Json

router = APIRouter()


@router.get("/overview")
async def overview(context: RequestContext) -> Json:
    facts = await context.executors.queries.run(context.views.overview)
    # A browser keeps examples by this, since one address may serve one index after another.
    key = hashlib.sha256(ascii(location_of(context.index)).encode()).hexdigest()[:8]
    own = {"read_only": context.read_only, "key": key, "max_bytes": limits.MAX_BODY_BYTES}
    return Json(vars(facts) | own)


@router.get("/starting-points")
async def starting_points(context: RequestContext) -> Json:
    return Json(await context.executors.queries.run(context.views.starting_points))


@router.post("/results")
async def results(about: asked.Results, context: RequestContext) -> Json:
    return Json(await context.executors.queries.run(context.views.hit_list, **vars(about)))


@router.post("/like")
async def like_examples(about: asked.LikeExamples, context: RequestContext) -> Json:
    return Json(await context.executors.queries.run(context.views.like_examples, **vars(about)))


@router.post("/pair")
async def pair(about: asked.Pair, context: RequestContext) -> Json:
    return Json(await context.executors.queries.run(context.views.side_by_side, **vars(about)))


@router.post("/differences")
async def differences(about: asked.Versions, context: RequestContext) -> Json:
    return Json(await context.executors.queries.run(context.views.differences, **vars(about)))


@router.post("/listing")
async def listing(about: asked.Listing, context: RequestContext) -> Json:
    return Json(await context.executors.queries.run(context.views.listing, **vars(about)))


@router.post("/ids")
async def ids(about: asked.Filter, context: RequestContext) -> Json:
    return Json(await context.executors.queries.run(context.views.ids_where, about.where))


@router.post("/cards")
async def cards(about: asked.Cards, context: RequestContext) -> Json:
    return Json(await context.executors.queries.run(context.views.cards, about.ids))


@router.post("/document")
async def document(about: asked.Opening, context: RequestContext) -> Json:
    return Json(await context.executors.queries.run(context.views.opened, **vars(about)))


@router.get("/original")
async def original(id: requests.Id, context: RequestContext) -> FileResponse:
    """Always a download: an indexed HTML file must not run as our page."""
    path = await context.executors.queries.run(context.views.original, id)
    name = path.name.encode(errors="replace").decode()
    return FileResponse(path, filename=name, media_type="application/octet-stream")


@router.post("/vote")
async def vote(about: asked.Subject, context: RequestContext) -> Json:
    return Json(await context.executors.votes.run(context.views.vote, **vars(about)))


@router.post("/proposals")
async def proposals(about: asked.Page, context: RequestContext) -> Json:
    return Json(await context.executors.votes.run(context.views.proposals, **vars(about)))


@router.post("/map")
async def show_map(about: asked.Map, context: RequestContext) -> Json:
    islands, chosen = await context.executors.clusters.run(context.views.map, **vars(about))
    return Json({"islands": islands, "chosen": chosen})


@router.get("/ratings")
async def ratings(context: RequestContext) -> Json:
    return Json(await context.executors.queries.run(context.views.rated))


@router.get("/measures")
async def measures(context: RequestContext) -> Json:
    earlier = await context.executors.queries.run(context.views.earlier_measure)
    return Json({"measures": describe_measures(), "earlier": earlier})
