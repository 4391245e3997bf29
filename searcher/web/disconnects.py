"""Cancelling a request whose client has gone."""

import asyncio
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send


class CancelOnDisconnect:
    """ASGI middleware. A server tells of a lost client only to one who is reading from it."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        body = asyncio.Queue[Message](1)  # so that little is read of a request that is refused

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
