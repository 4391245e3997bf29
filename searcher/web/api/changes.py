"""The routes that change the index, all of which `--read-only` refuses."""

from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Body, Depends, HTTPException, Request

from searcher import Document, Outcome, Rating, SearcherError, Training, Upload
from searcher.api.internal import add_with_outcomes
from searcher.api.uploads import TooLargeError
from searcher.web import limits, requests
from searcher.web.context import RequestContext
from searcher.web.responses import Json

NewDocuments = Annotated[list[requests.NewDocument], Body(max_length=limits.MAX_ADDED_DOCUMENTS)]


async def require_writable(context: RequestContext) -> None:
    if context.read_only:
        raise HTTPException(
            HTTPStatus.FORBIDDEN, "this server is read-only. Start it without --read-only"
        )


router = APIRouter(dependencies=[Depends(require_writable)])


@router.post("/documents", response_model=list[Outcome])
async def add_documents(records: NewDocuments, context: RequestContext) -> Json:
    """Store documents. One with a known id replaces the old one, unless a file holds that id."""
    documents = [Document(**vars(record)) for record in records]
    return Json(await context.executors.changes.run(add_with_outcomes, context.index, documents))


@router.post("/files", response_model=list[Outcome], openapi_extra=requests.FILE_AS_BODY)
async def add_file(
    name: requests.FileName,
    request: Request,
    context: RequestContext,
    label: requests.Name | None = None,
) -> Json:
    """Store the file in the body as a named source. A newer version replaces the older one."""
    (receipt,) = await context.executors.changes.run(
        context.index.upload,
        Upload(name, await request.body(), label),
        max_documents=limits.MAX_ADDED_DOCUMENTS,
        max_characters=limits.MAX_ADDED_CHARACTERS,
    )
    if receipt.stored_as is None:
        error = TooLargeError if receipt.skips[0].kind == "too large" else SearcherError
        raise error(f"cannot read {name}: {receipt.skips[0]}")
    outcomes = [Outcome(id, "added") for id in receipt.added]
    outcomes += [Outcome(id, "updated") for id in receipt.updated]
    outcomes += [Outcome(id, "unchanged") for id in receipt.unchanged]
    outcomes += [Outcome(id, "removed") for id in receipt.removed]
    return Json(outcomes + [Outcome(name, "skipped", str(s), s.kind) for s in receipt.skips])


@router.delete("/removals", response_model=list[Outcome])
async def reinstate(id: requests.Id, context: RequestContext) -> Json:
    """Undo a removal. A row of an upload comes back when its file is next uploaded."""
    ids = await context.executors.changes.run(context.index.reinstate, id)
    return Json([Outcome(id, "added") for id in ids])


@router.delete("/documents", response_model=Outcome)
async def remove_document(id: requests.Id, context: RequestContext) -> Json:
    """Take one document out of the index. Its file, if it has one, and its ratings stay."""
    await context.executors.changes.run(context.index.remove, id)
    return Json(Outcome(id, "removed"))


@router.post("/ratings", response_model=Rating)
async def rate(rating: requests.NewRating, context: RequestContext) -> Json:
    """Record how alike two indexed documents are, from 0 to 1."""
    pair = (rating.id_a, rating.id_b)
    return Json(await context.executors.changes.run(context.index.judge, *pair, rating.score))


@router.delete("/ratings/latest", response_model=Rating)
async def undo_rating(context: RequestContext) -> Json:
    """Take back the latest rating."""
    if (undone := await context.executors.changes.run(context.index.undo_rating)) is None:
        raise HTTPException(HTTPStatus.NOT_FOUND, "there is no rating to take back")
    return Json(undone)


@router.post("/train", response_model=Training)
async def train(context: RequestContext) -> Json:
    """Adapt the shipped model to the recorded ratings, and make it the index's default."""
    return Json(await context.executors.changes.run(context.index.train, adapt=True, use=True))


@router.put("/measure", response_model=requests.DefaultMeasure)
async def use_measure(asked: requests.DefaultMeasure, context: RequestContext) -> Json:
    """Choose the index's default measure. `learned` goes back to the shipped model."""
    await context.executors.changes.run(context.index.use_measure, asked.measure)
    return Json(asked)
