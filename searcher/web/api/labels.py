"""The routes for labels that are set in the index. A change returns the labels that it set."""

import re
from http import HTTPStatus
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Depends, Query, Request
from pydantic import Field

from searcher import (
    ClassificationQuality,
    EditedLabel,
    Index,
    Label,
    LabelEdit,
    Proposals,
    SearcherError,
    SheetImport,
    Suggestion,
)
from searcher.web import limits, requests
from searcher.web.api.changes import require_writable
from searcher.web.context import RequestContext
from searcher.web.requests import Id, Name, Strict, Voting
from searcher.web.responses import HttpError, Json

router = APIRouter()
_CHANGE = [Depends(require_writable)]
_ENDING = re.compile(r"\.[A-Za-z0-9]{1,8}")


class NewLabel(Strict):
    id: Id
    label: Name | None = Field(description="Null leaves the document without a label.")
    origin: Literal["manual", "cluster", "suggested"] = "manual"
    confidence: float | None = Field(None, ge=0, le=1)


class Edit(Strict):
    id: Id
    label: Name | None = Field(description="Null leaves the document without a label.")
    expected: Name | None = Field(None, description="The confirmed label that the editor saw.")


class Confirmation(Strict):
    ids: list[Id] | None = Field(None, max_length=limits.MAX_ROWS, description="Default: all.")


class Renaming(Strict):
    old: Name
    new: Name


class ProposalPage(requests.Page):
    field: Name | None = Field(None, description="A field to learn, in place of the labels.")


@router.get("/labels", response_model=list[Label])
async def labels(context: RequestContext) -> Json:
    """Return the labels that were set in the index, in order of id."""
    return Json(await context.executors.queries.run(lambda: list(context.index.labels)))


@router.get("/suggestions", response_model=list[Suggestion])
async def suggestions(asked: Annotated[Voting, Query()], context: RequestContext) -> Json:
    """Suggest a label for each document without a confirmed one. Nothing is stored."""
    return Json(await _suggestions(asked, context))


@router.get("/labels/proposals", response_model=Proposals)
async def proposals(asked: Annotated[ProposalPage, Query()], context: RequestContext) -> Json:
    """Return one page of the documents without a confirmed label, each with a suggestion."""
    return Json(await context.executors.votes.run(context.index.review.proposals, **vars(asked)))


@router.get("/labels/quality", response_model=ClassificationQuality)
async def quality(context: RequestContext, field: Name | None = None) -> Json:
    """Return how often the suggestions are right, by cross-validation on the labelled documents."""
    assess = context.index.classification_quality
    return Json(await context.executors.votes.run(assess, field=field))


@router.get("/labels/fields", response_model=list[str])
async def fields(context: RequestContext) -> Json:
    """Return the fields of the records that look like categories, and so can be learned."""
    return Json(await context.executors.queries.run(context.index.review.fields))


@router.post("/labels", response_model=list[Label], dependencies=_CHANGE)
async def add_labels(
    given: Annotated[list[NewLabel], Body(max_length=limits.MAX_ROWS)], context: RequestContext
) -> Json:
    """Set or clear labels, as one change. If an id is unknown, nothing changes."""
    new = [Label(**vars(each)) for each in given]
    return Json(await context.executors.changes.run(context.index.labels.add, new))


@router.post("/labels/edits", response_model=list[EditedLabel], dependencies=_CHANGE)
async def edit_labels(
    given: Annotated[list[Edit], Body(max_length=limits.MAX_ROWS)], context: RequestContext
) -> Json:
    """Set or clear labels as one change, except those that someone has changed meanwhile."""
    edits = [LabelEdit(**vars(each)) for each in given]
    return Json(await context.executors.changes.run(context.index.review.edit_labels, edits))


@router.post(
    "/labels/import",
    response_model=SheetImport[Label],
    dependencies=_CHANGE,
    openapi_extra=requests.FILE_AS_BODY,
)
async def import_sheet(
    name: requests.FileName, request: Request, context: RequestContext, overrule: bool = False
) -> Json:
    """Apply the labels that were edited in the table in the body, and list those that conflict.

    `overrule` also replaces a label that somebody has set since the table was written.
    """
    content = await request.body()
    return Json(
        await context.executors.changes.run(_import_sheet, context.index, name, content, overrule)
    )


@router.post("/labels/suggest", response_model=list[Label], dependencies=_CHANGE)
async def apply_suggestions(asked: Voting, context: RequestContext) -> Json:
    """Store what `/suggestions` returns. Those labels do not vote until they are confirmed."""
    found = await _suggestions(asked, context)
    return Json(await context.executors.changes.run(context.index.labels.apply, found))


@router.post("/labels/cluster", response_model=list[Label], dependencies=_CHANGE)
async def apply_clusters(asked: requests.Clustering, context: RequestContext) -> Json:
    """Label each document with its cluster's name, unless a person or a source labelled it."""
    groups = await context.cluster(asked.k, asked.seed)
    return Json(await context.executors.changes.run(context.index.labels.apply, groups))


@router.post("/labels/confirm", response_model=list[Label], dependencies=_CHANGE)
async def confirm_labels(asked: Confirmation, context: RequestContext) -> Json:
    """Accept suggested labels."""
    return Json(await context.executors.changes.run(context.index.labels.confirm, asked.ids))


@router.post("/labels/rename", response_model=list[Label], dependencies=_CHANGE)
async def rename_label(asked: Renaming, context: RequestContext) -> Json:
    """Rename a label, for every document that has it now."""
    return Json(await context.executors.changes.run(context.index.labels.rename, **vars(asked)))


@router.delete("/labels/latest", response_model=list[Label], dependencies=_CHANGE)
async def undo_labels(context: RequestContext) -> Json:
    """Take back the latest change of labels."""
    if not (undone := await context.executors.changes.run(context.index.labels.undo)):
        raise HttpError(HTTPStatus.NOT_FOUND, "there is no change of labels to take back")
    return Json(undone)


def _import_sheet(index: Index, name: str, content: bytes, overrule: bool) -> SheetImport[Label]:
    """Import a sheet through a temporary file. Only the ending of `name` reaches the disk."""
    endings = PurePosixPath(name).suffixes[-2:]  # two, as in .csv.gz
    ending = "".join(each for each in endings if _ENDING.fullmatch(each))
    with TemporaryDirectory(prefix="searcher-") as folder:
        path = Path(folder, f"sheet{ending}")
        path.write_bytes(content)
        try:
            return index.labels.import_sheet(path, overrule=overrule)
        except SearcherError as error:
            error.cause = error.cause.replace(str(path), name)
            raise


async def _suggestions(asked: Voting, context: RequestContext) -> list[Suggestion]:
    return await context.executors.clusters.run(
        lambda: list(context.index.classify_unlabelled(**vars(asked)))
    )
