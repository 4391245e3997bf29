"""The application: the API, the page and the guard around them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from searcher.api.internal import exists, open_with_exact_ids
from searcher.api.serving import PageViews
from searcher.web.api import changes, downloads, labels, queries
from searcher.web.context import Context
from searcher.web.disconnects import CancelOnDisconnect
from searcher.web.errors import explain_failures
from searcher.web.executors import Executors
from searcher.web.guard import Access, Guard
from searcher.web.page import actions, views
from searcher.web.responses import Problem
from searcher.web.search_blocks import SearchBlocks
from searcher.web.worker_pool import WorkerPool

API = "/api/v1"
STATIC = Path(__file__).with_name("static")


def application(location: str | None, access: Access) -> CancelOnDisconnect:
    """It opens the index itself, so that no caller can give it one that resolves paths."""
    index = open_with_exact_ids(location)
    is_to_be_filled = not exists(index) and not access.read_only  # the first upload creates it
    if not is_to_be_filled and len(index):
        index.search("a first search")  # loads the model, or says what is wrong
    executors = Executors()
    workers = WorkerPool(index, executors.queries)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        workers.close()
        index.close()

    app = FastAPI(
        title="searcher",
        summary="Find documents like a given one.",
        version="1",
        openapi_url=f"{API}/openapi.json",
        docs_url=None,  # these two viewers load their scripts from another site
        redoc_url=None,
        responses={"4XX": {"model": Problem}},
        generate_unique_id_function=lambda route: route.name,
        lifespan=lifespan,
    )
    app.state.context = Context(
        index, PageViews(index), executors, workers, SearchBlocks(workers), access.read_only
    )
    for routes in queries, changes, labels, downloads:
        app.include_router(routes.router, prefix=API)
    for routes in views, actions:
        app.include_router(routes.router, prefix="/page", include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))
    explain_failures(app)

    @app.get("/", include_in_schema=False)
    async def home() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    return CancelOnDisconnect(Guard(app, access.token))
