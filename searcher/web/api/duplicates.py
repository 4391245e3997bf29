"""The routes for groups of duplicates, the decisions about them, and the clean library."""

from http import HTTPStatus
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Response
from pydantic import Field

from searcher import GROUP_RESEMBLANCE, DuplicateDecision, DuplicateGroup
from searcher.web import limits
from searcher.web.api import downloads
from searcher.web.api.changes import require_writable
from searcher.web.context import RequestContext
from searcher.web.requests import Id, Name, Strict
from searcher.web.responses import HttpError, Json

router = APIRouter(prefix="/duplicates")
_CHANGE = [Depends(require_writable)]


class Grouping(Strict):
    min_score: float = Field(GROUP_RESEMBLANCE, ge=0, le=1)
    where: Name | None = None


class Groups(Grouping):
    top: int | None = Field(None, ge=1, description="How many groups. Default: all.")


class Library(Grouping):
    format: downloads.ListFormat = "ris"


class NewVerdict(Strict):
    verdict: Literal["same", "different"]
    ids: list[Id] = Field(
        min_length=1,
        max_length=limits.MAX_ROWS,
        description="Of the same, the first is kept. One id is set against the rest of its group.",
    )


@router.get("/groups", response_model=list[DuplicateGroup])
async def duplicate_groups(asked: Annotated[Groups, Query()], context: RequestContext) -> Json:
    """Return the groups of documents that are one work, each with the one to keep first."""
    options = asked.model_dump(exclude={"top"})
    groups = await context.executors.clusters.run(context.index.duplicate_groups, **options)
    return Json(groups[: asked.top])


@router.get("/library", response_class=Response, responses=downloads.router.responses)
async def clean_library(asked: Annotated[Library, Query()], context: RequestContext) -> Response:
    """Download one record for each work, with its gaps filled from its copies."""

    def work() -> Response:
        documents = context.index.unique_documents(**asked.model_dump(exclude={"format"}))
        return downloads.download(context.index, documents, asked.format, "library")

    return await context.executors.clusters.run(work)


@router.get("/decisions", response_model=list[DuplicateDecision])
async def duplicate_decisions(context: RequestContext) -> Json:
    """Return what people have said of duplicates, the oldest first."""
    return Json(await context.executors.votes.run(context.index.duplicate_decisions))


@router.post("/decisions", response_model=DuplicateDecision, dependencies=_CHANGE)
async def decide_duplicates(asked: NewVerdict, context: RequestContext) -> Json:
    """Record that documents are one work, or that they are different. Nothing is removed."""
    mark = context.index.mark_same if asked.verdict == "same" else context.index.mark_different
    return Json(await context.executors.changes.run(mark, asked.ids))


@router.delete("/decisions/latest", response_model=DuplicateDecision, dependencies=_CHANGE)
async def undo_duplicate_decision(context: RequestContext, id: Id | None = None) -> Json:
    """Take back the latest decision or, given an `id`, the latest that names that document."""
    undone = await context.executors.changes.run(context.index.undo_duplicate_decision, id)
    if undone is None:
        raise HttpError(HTTPStatus.NOT_FOUND, "there is no decision to take back")
    return Json(undone)
