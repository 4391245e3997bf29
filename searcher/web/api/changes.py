"""The routes that change the index, all of which `--read-only` refuses."""

from http import HTTPStatus
from io import BytesIO
from typing import Annotated

from fastapi import APIRouter, Body, Depends, Request
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from searcher import (
    Document,
    Outcome,
    Rating,
    SearcherError,
    TooLargeError,
    Training,
    Trial,
    Upload,
)
from searcher.web import limits, requests
from searcher.web.context import RequestContext
from searcher.web.responses import HttpError, Json, UploadSummary

NewDocuments = Annotated[list[requests.NewDocument], Body(max_length=limits.MAX_ADDED_DOCUMENTS)]
NewExamples = Annotated[
    dict[requests.Name, requests.Side | None], Body(max_length=2 * limits.MAX_EXAMPLES)
]


async def require_writable(context: RequestContext) -> None:
    if context.read_only:
        raise HttpError(
            HTTPStatus.FORBIDDEN, "this server is read-only", "Start it without --read-only"
        )


router = APIRouter(dependencies=[Depends(require_writable)])


@router.post("/documents", response_model=list[Outcome])
async def add_documents(records: NewDocuments, context: RequestContext) -> Json:
    """Store documents. One with a known id replaces the old one, unless a file holds that id."""
    documents = [Document(**vars(record)) for record in records]
    return Json(await context.executors.changes.run(context.index.upsert, documents))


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


@router.post("/uploads", response_model=list[UploadSummary], openapi_extra=requests.FILE_AS_BODY)
async def add_files(request: Request, context: RequestContext) -> Json:
    """Store several files as one change, which is much quicker than a request for each.

    The body's first line is JSON: `{"files": [{"name", "size", "label", "modified"}], "columns":
    {"text": [], "id", "label", "title"}}`, in which only each file's name and size are required.
    The contents of the files follow, one after another.
    """
    body = BytesIO(content := await request.body())
    try:
        manifest = requests.Manifest.model_validate_json(body.readline())
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from error
    if (stated := sum(file.size for file in manifest.files)) != len(content) - body.tell():
        raise SearcherError(
            f"the sizes add up to {stated:,} bytes, but {len(content) - body.tell():,} follow",
            "Give each file's size in bytes",
        )
    receipts = await context.executors.changes.run(
        context.index.upload,
        *(Upload(f.name, body.read(f.size), f.label, f.modified) for f in manifest.files),
        **{f"{role}_field": name for role, name in vars(manifest.columns).items()},
        max_documents=limits.MAX_ADDED_DOCUMENTS,
        max_characters=limits.MAX_ADDED_CHARACTERS,
    )
    return Json([*map(UploadSummary.from_receipt, receipts)])


@router.delete("/documents", response_model=Outcome)
async def remove_document(id: requests.Id, context: RequestContext) -> Json:
    """Take one document out of the index. Its file, if it has one, and its ratings stay."""
    # `remove` also takes a whole source, so `get` first makes sure that this is a document.
    await context.executors.changes.run(lambda: context.index.remove(context.index.get(id).id))
    return Json(Outcome(id, "removed"))


@router.post("/ratings", response_model=Rating)
async def rate(rating: requests.NewRating, context: RequestContext) -> Json:
    """Record how alike two indexed documents are, from 0 to 1."""
    pair = (rating.id_a, rating.id_b)
    return Json(await context.executors.changes.run(context.index.judge, *pair, rating.score))


@router.put("/ratings", response_model=Rating | None)
async def replace_rating(asked: requests.OnlyRating, context: RequestContext) -> Json:
    """Make this the only rating of a hit against an id or a text. Answers null if it has none."""
    rating = await context.executors.changes.run(
        context.index.rate, asked.query(), asked.hit_id, asked.score
    )
    return Json(rating and Rating(rating.id_a, rating.id_b, rating.score))


@router.delete("/ratings/latest", response_model=Rating)
async def undo_rating(context: RequestContext) -> Json:
    """Take back the latest rating."""
    if (undone := await context.executors.changes.run(context.index.undo_rating)) is None:
        raise HttpError(HTTPStatus.NOT_FOUND, "there is no rating to take back")
    return Json(undone)


@router.patch("/examples", response_model=dict[str, requests.Side])
async def change_examples(sides: NewExamples, context: RequestContext) -> Json:
    """Make documents examples, by id. Null takes one out. Answers with all the examples."""
    return Json(await context.executors.changes.run(context.index.review.set_examples, sides))


@router.post("/train", response_model=Training)
async def train(context: RequestContext) -> Json:
    """Adapt the shipped model to the recorded ratings, and make it the index's default."""
    return Json(await context.executors.changes.run(context.index.train, adapt=True, use=True))


@router.post("/retrain", response_model=Trial)
async def retrain(asked: requests.Retraining, context: RequestContext) -> Json:
    """Train as `/train` does, but keep the new model only if it beats the measure in use."""
    return Json(await context.executors.changes.run(context.index.review.retrain, **vars(asked)))


@router.post("/measure/undo", response_model=None)
async def use_earlier_measure(context: RequestContext) -> Json:
    """Make the previous default measure the default again."""
    return Json(await context.executors.changes.run(context.index.review.use_earlier_measure))


@router.put("/measure", response_model=requests.DefaultMeasure)
async def use_measure(asked: requests.DefaultMeasure, context: RequestContext) -> Json:
    """Choose the index's default measure. `learned` goes back to the shipped model."""
    await context.executors.changes.run(context.index.use_measure, asked.measure)
    return Json(asked)
