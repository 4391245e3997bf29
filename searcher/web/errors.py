"""Every failure as `{"detail": "the cause and the remedy"}`, with a fitting status."""

from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError

from searcher import SearcherError
from searcher.api.internal import BusyError, UnknownIdError
from searcher.api.uploads import TooLargeError
from searcher.web.responses import Json

MAX_FAULTS_NAMED = 5
MAX_MESSAGE_LENGTH = 1_000  # a message may quote the request


_STATUS = {
    SearcherError: HTTPStatus.BAD_REQUEST,
    UnknownIdError: HTTPStatus.NOT_FOUND,
    TooLargeError: HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
}


def problem(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    return Json({"detail": message[:MAX_MESSAGE_LENGTH]}, status, headers)


def explain_failures(app: FastAPI) -> None:
    @app.exception_handler(SearcherError)
    async def refused(_: Request, error: SearcherError) -> Response:
        status = next(_STATUS[kind] for kind in type(error).__mro__ if kind in _STATUS)
        headers = {"Retry-After": "1"} if isinstance(error, BusyError) else None
        return problem(status, str(error), headers)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Response:
        if isinstance(error.body, bytes) and error.body:
            return problem(
                HTTPStatus.UNSUPPORTED_MEDIA_TYPE,
                "the body must be JSON. Send it with the header Content-Type: application/json",
            )
        faults = (
            f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}"
            for fault in error.errors()[:MAX_FAULTS_NAMED]
        )
        return problem(HTTPStatus.UNPROCESSABLE_ENTITY, "; ".join(faults))
