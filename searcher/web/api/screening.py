"""The routes for screening. A sheet comes back through `/labels/import`."""

from http import HTTPStatus
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Response
from pydantic import Field

from searcher import (
    STOPPING_CONFIDENCE,
    STOPPING_RECALL,
    PrismaCount,
    ScreeningDecision,
    ScreeningProgress,
    ScreeningRecord,
)
from searcher.web import limits
from searcher.web.api import downloads
from searcher.web.api.changes import require_writable
from searcher.web.context import RequestContext
from searcher.web.requests import Id, Name, Strict
from searcher.web.responses import HttpError, Json

router = APIRouter(prefix="/screening")
_CHANGE = [Depends(require_writable)]


class NextRecords(Strict):
    count: int = Field(1, ge=1, le=limits.MAX_TOP)
    about: Name | None = Field(None, description="A description of the review, to start from.")


class NextSheet(NextRecords):
    count: int = Field(20, ge=1, le=limits.MAX_TOP)
    format: downloads.TableFormat = "xlsx"


class StoppingGoal(Strict):
    recall: float = Field(STOPPING_RECALL, gt=0, lt=1)
    confidence: float = Field(STOPPING_CONFIDENCE, gt=0, lt=1)


class NewDecision(Strict):
    id: Id
    decision: Literal["include", "exclude", "skip"]


@router.get("", response_model=ScreeningProgress)
async def screening_progress(
    asked: Annotated[StoppingGoal, Query()], context: RequestContext
) -> Json:
    """Return what has been read and found, and whether it is safe to stop."""
    return Json(await context.executors.votes.run(context.index.screening.progress, **vars(asked)))


@router.get("/next", response_model=list[ScreeningRecord])
async def next_records(asked: Annotated[NextRecords, Query()], context: RequestContext) -> Json:
    """Return the unread records that are likeliest to be included. Nothing is changed."""
    return Json(await context.executors.votes.run(context.index.screening.next, **vars(asked)))


@router.get("/sheet", response_class=Response, responses=downloads.router.responses)
async def next_sheet(asked: Annotated[NextSheet, Query()], context: RequestContext) -> Response:
    """Download the next records as a sheet, to fill in its `label` column."""

    def work() -> Response:
        records = context.index.screening.next(asked.count, about=asked.about)
        return downloads.download(context.index, records, asked.format, "screening")

    return await context.executors.votes.run(work)


@router.put("/decision", response_model=ScreeningDecision, dependencies=_CHANGE)
async def decide(asked: NewDecision, context: RequestContext) -> Json:
    """Store the decision about one record."""
    return Json(await context.executors.changes.run(context.index.screening.decide, **vars(asked)))


@router.get("/decisions", response_model=list[ScreeningDecision])
async def decisions(context: RequestContext) -> Json:
    """Return the decision about each record, in the order of reading."""
    return Json(await context.executors.votes.run(context.index.screening.decisions))


@router.delete("/decisions/latest", response_model=ScreeningDecision, dependencies=_CHANGE)
async def undo_decision(context: RequestContext, id: Id | None = None) -> Json:
    """Take back the latest decision or, given an `id`, the latest about that record."""
    if not (undone := await context.executors.changes.run(context.index.screening.undo, id)):
        raise HttpError(HTTPStatus.NOT_FOUND, "there is no decision to take back")
    return Json(undone)


@router.get("/prisma", response_model=list[PrismaCount])
async def prisma(context: RequestContext) -> Json:
    """Return the counts for a PRISMA 2020 flow diagram, if screening were to stop now."""
    return Json(await context.executors.votes.run(context.index.screening.prisma))
