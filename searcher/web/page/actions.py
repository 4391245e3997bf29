"""The page's routes that change the index, all of which `--read-only` refuses."""

from io import BytesIO

from fastapi import APIRouter, Depends, Request
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from searcher import Document
from searcher.api.uploads import Fields, add_uploads, read_uploads
from searcher.web import limits
from searcher.web.api.changes import require_writable
from searcher.web.context import RequestContext
from searcher.web.page import asked
from searcher.web.responses import Json

router = APIRouter(dependencies=[Depends(require_writable)])


@router.put("/rating")
async def rate(about: asked.Rating, context: RequestContext) -> Json:
    query = about.id or Document("", about.text or "")
    await context.executors.changes.run(context.index.rate, query, about.hit_id, about.score)
    return Json(about.score)


@router.post("/retrain")
async def retrain(about: asked.Retraining, context: RequestContext) -> Json:
    return Json(await context.executors.changes.run(context.views.retrain, **vars(about)))


@router.post("/earlier-measure")
async def use_earlier_measure(context: RequestContext) -> Json:
    return Json(await context.executors.changes.run(context.views.use_earlier_measure))


@router.post("/files")
async def add_files(request: Request, context: RequestContext) -> Json:
    """Many at once, since each change to an index has a fixed cost."""
    body = BytesIO(await request.body())
    try:
        parcel = asked.Parcel.model_validate_json(body.readline())
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from error
    uploads = await context.executors.files.run(
        read_uploads,
        ((file.name, body.read(file.size), file.label) for file in parcel.files),
        Fields(**vars(parcel.columns)),
        limits.MAX_ADDED_DOCUMENTS,
        limits.MAX_ADDED_CHARACTERS,
    )
    return Json(await context.executors.changes.run(add_uploads, context.index, uploads))
