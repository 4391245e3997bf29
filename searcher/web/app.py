"""Builds the ASGI application from the API, the page and the guard around them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from searcher import Index
from searcher.web import page
from searcher.web.api import (
    browsing,
    changes,
    downloads,
    duplicates,
    labels,
    queries,
    screening,
    sources,
)
from searcher.web.context import Context
from searcher.web.guard import Access, Guard
from searcher.web.responses import Problem, add_error_handlers

API = "/api/v1"
STATIC = Path(__file__).with_name("static")


class CancelOnDisconnect:
    """ASGI middleware that cancels a request when its client goes away.

    A server reports a disconnect only through `receive`, so this keeps reading from it.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        body = asyncio.Queue[Message](1)  # so that a refused request is hardly read

        async def answer() -> None:
            await self._app(scope, body.get, send)

        async def listen() -> None:
            while (message := await receive())["type"] != "http.disconnect":
                await body.put(message)
            answering.cancel()

        answering, listening = asyncio.create_task(answer()), asyncio.create_task(listen())
        try:
            with suppress(asyncio.CancelledError):
                await answering
        finally:
            listening.cancel()


def build_app(location: str | None, access: Access) -> CancelOnDisconnect:
    """Open the index, and return the application that serves it."""
    # The index is opened here, so that no caller can pass one that resolves ids as paths.
    index = Index(location, exact_ids=True)
    awaits_upload = not index.exists and not access.read_only  # the first upload creates it
    if not awaits_upload and len(index):
        index.search("a first search")  # loads the model, or reports what is wrong
    context = Context(index, access.read_only)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        context.workers.close()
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
    app.state.context = context
    for routes in queries, browsing, changes, sources, labels, screening, duplicates, downloads:
        app.include_router(routes.router, prefix=API)
    app.include_router(page.router, prefix="/page", include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))
    add_error_handlers(app)

    @app.get("/", include_in_schema=False)
    async def home() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    return CancelOnDisconnect(Guard(app, access.token))
