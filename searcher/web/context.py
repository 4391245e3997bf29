"""What every route works with."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from searcher import Index
from searcher.api.serving import PageViews
from searcher.web.executors import Executors
from searcher.web.search_blocks import SearchBlocks
from searcher.web.worker_pool import WorkerPool


@dataclass(frozen=True)
class Context:
    index: Index
    """It never tries an id as a path."""
    views: PageViews
    executors: Executors
    workers: WorkerPool
    searches: SearchBlocks
    read_only: bool


async def _context_of(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


RequestContext = Annotated[Context, Depends(_context_of)]
