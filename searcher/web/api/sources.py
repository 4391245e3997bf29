"""The routes for what was added and what was removed. They take only the ids that they list."""

from http import HTTPStatus

from fastapi import APIRouter, Depends
from pydantic import Field

from searcher import Index, Outcome, SearcherError, SourceSummary, Unattached
from searcher.web import limits
from searcher.web.api.changes import require_writable
from searcher.web.context import RequestContext
from searcher.web.requests import Id, Strict
from searcher.web.responses import HttpError, Json

router = APIRouter()
_CHANGE = [Depends(require_writable)]


class SourceIds(Strict):
    ids: list[Id] = Field(min_length=1, max_length=limits.MAX_ROWS)


@router.get("/sources", response_model=list[SourceSummary])
async def list_sources(context: RequestContext) -> Json:
    """Return the folders, files and uploads that were added, with their columns and skips."""
    return Json(await context.executors.queries.run(context.index.sources))


@router.post("/sources/refresh", response_model=list[Outcome], dependencies=_CHANGE)
async def refresh_sources(asked: SourceIds, context: RequestContext) -> Json:
    """Read folders and files again. What has not changed is left out of the answer."""

    def work() -> list[Outcome]:
        for source in _find_sources(context.index, asked.ids):
            if source.kind == "upload":
                raise SearcherError(f"{source.name} was uploaded", "Upload its newer version")
        return [each for each in context.index.update(*asked.ids) if each.status != "unchanged"]

    return Json(await context.executors.changes.run(work))


@router.post("/sources/drop", response_model=list[Outcome], dependencies=_CHANGE)
async def drop_sources(asked: SourceIds, context: RequestContext) -> Json:
    """Take sources out of the index. Their files, labels and ratings stay."""

    def work() -> list[Outcome]:
        sources = _find_sources(context.index, asked.ids)
        return [Outcome(id, "removed") for id in context.index.remove(*(s.id for s in sources))]

    return Json(await context.executors.changes.run(work))


@router.get("/removals", response_model=list[str])
async def list_removals(context: RequestContext) -> Json:
    """Return the ids and paths that were removed, and that indexing therefore leaves out."""
    return Json(await context.executors.queries.run(context.index.removed))


@router.delete("/removals", response_model=list[Outcome], dependencies=_CHANGE)
async def reinstate(id: Id, context: RequestContext) -> Json:
    """Undo a removal. A row of an upload comes back when its file is next uploaded."""
    ids = await context.executors.changes.run(context.index.reinstate, id)
    return Json([Outcome(id, "added") for id in ids])


@router.get("/unattached", response_model=list[Unattached])
async def list_unattached(context: RequestContext) -> Json:
    """Return the labels and ratings that are kept for documents which have gone."""
    return Json(await context.executors.queries.run(context.index.unattached))


def _find_sources(index: Index, ids: list[str]) -> list[SourceSummary]:
    """Return these sources. Any other id is refused, since it could name a file on the server."""
    sources = {source.id: source for source in index.sources()}
    if unknown := set(ids) - sources.keys():
        raise HttpError(HTTPStatus.NOT_FOUND, f"there is no source {min(unknown)!r}")
    return [sources[id] for id in ids]
