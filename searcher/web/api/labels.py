"""The routes for labels that are given in the index. Each change answers with what it gave."""

from http import HTTPStatus
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Depends, HTTPException, Query
from pydantic import Field

from searcher import Label, Suggestion
from searcher.web import limits, requests
from searcher.web.api.changes import require_writable
from searcher.web.context import RequestContext
from searcher.web.requests import Id, MeasureName, Name, Strict, Top
from searcher.web.responses import Json

router = APIRouter()
_CHANGE = [Depends(require_writable)]


class NewLabel(Strict):
    id: Id
    label: Name | None = Field(description="Null leaves the document without one.")
    origin: Literal["manual", "cluster", "suggested"] = "manual"
    confidence: float | None = Field(None, ge=0, le=1)


class Confirmation(Strict):
    ids: list[Id] | None = Field(None, max_length=limits.MAX_ROWS, description="Default: all.")


class Renaming(Strict):
    old: Name
    new: Name


class Voting(Strict):
    k: Top | None = None
    min_confidence: float = Field(0, ge=0, le=1)
    measure: MeasureName | None = None


@router.get("/labels", response_model=list[Label])
async def labels(context: RequestContext) -> Json:
    """The labels that were given in the index, in order of id."""
    return Json(await context.executors.queries.run(lambda: list(context.index.labels)))


@router.get("/suggestions", response_model=list[Suggestion])
async def suggestions(asked: Annotated[Voting, Query()], context: RequestContext) -> Json:
    """A label for each document without a confirmed one. Nothing is stored."""
    return Json(await _suggestions(asked, context))


@router.post("/labels", response_model=list[Label], dependencies=_CHANGE)
async def add_labels(
    given: Annotated[list[NewLabel], Body(max_length=limits.MAX_ROWS)], context: RequestContext
) -> Json:
    """Set or clear labels, as one change. If an id is unknown, nothing changes."""
    new = [Label(**vars(each)) for each in given]
    return Json(await context.executors.changes.run(context.index.labels.add, new))


@router.post("/labels/suggest", response_model=list[Label], dependencies=_CHANGE)
async def apply_suggestions(asked: Voting, context: RequestContext) -> Json:
    """Store what `/suggestions` gives. Those labels do not vote until they are confirmed."""
    found = await _suggestions(asked, context)
    return Json(await context.executors.changes.run(context.index.labels.apply, found))


@router.post("/labels/cluster", response_model=list[Label], dependencies=_CHANGE)
async def apply_clusters(asked: requests.Clustering, context: RequestContext) -> Json:
    """Make the names of `/clusters` labels, where no person or source has given one."""
    groups = await context.executors.clusters.run(context.views.clusters, asked.k, asked.seed)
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
        raise HTTPException(HTTPStatus.NOT_FOUND, "there is no change of labels to take back")
    return Json(undone)


async def _suggestions(asked: Voting, context: RequestContext) -> list[Suggestion]:
    return await context.executors.clusters.run(
        lambda: list(context.index.classify_unlabelled(**vars(asked)))
    )
