"""The page's routes that change the index, all of which `--read-only` refuses."""

from io import BytesIO

from fastapi import APIRouter, Depends, Request
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from searcher import Document, Receipt, Upload
from searcher.api.uploads import is_omission
from searcher.web import limits
from searcher.web.api.changes import require_writable
from searcher.web.context import RequestContext
from searcher.web.page import asked
from searcher.web.responses import Json

MAX_REASONS = 20  # for one file; the rest are counted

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
    receipts = await context.executors.changes.run(
        context.index.upload,
        *(Upload(f.name, body.read(f.size), f.label, f.modified) for f in parcel.files),
        **{f"{role}_field": name for role, name in vars(parcel.columns).items()},
        max_documents=limits.MAX_ADDED_DOCUMENTS,
        max_characters=limits.MAX_ADDED_CHARACTERS,
    )
    return Json([*map(_summarise, receipts)])


def _summarise(receipt: Receipt) -> dict[str, object]:
    return {
        "name": receipt.name,
        "stored_as": receipt.stored_as,
        "added": len(receipt.added),
        "replaced": len(receipt.updated) + len(receipt.unchanged),
        "removed": len(receipt.removed),
        "skipped": sum(not is_omission(skip) for skip in receipt.skips),
        "reasons": [*map(str, receipt.skips[:MAX_REASONS])],
    }
