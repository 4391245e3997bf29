"""The server's answers: its JSON, its errors, and the bodies that only it gives."""

import json
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from searcher import (
    BusyError,
    Cluster,
    Island,
    Receipt,
    SearcherError,
    TooLargeError,
    UnknownIdError,
    json_object,
)

MAX_FAULTS_NAMED = 5
MAX_MESSAGE_LENGTH = 1_000  # a message may quote the request
MAX_REASONS = 20  # for one uploaded file. Further skips are only counted

_STATUS = {
    SearcherError: HTTPStatus.BAD_REQUEST,
    UnknownIdError: HTTPStatus.NOT_FOUND,
    TooLargeError: HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
}


class Json(JSONResponse):
    """A response in the JSON that `--json` prints. A dataclass becomes an object."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, default=json_object, separators=(",", ":")).encode()


@dataclass(frozen=True)
class Problem:
    """The body of every error. `detail` joins the cause and the remedy."""

    detail: str
    cause: str
    remedy: str | None


@dataclass(frozen=True)
class Extract:
    title: str | None
    text: str


@dataclass(frozen=True)
class Spelling:
    did_you_mean: str | None


@dataclass(frozen=True)
class Info:
    """The main facts about the index and the server.

    `key` tells this index from others that the same address may serve. `max_bytes` is the
    largest request body. `format` is null until the first upload creates the index. `version`
    changes whenever a document does.
    """

    documents: int
    format: int | None
    labels: dict[str, int]
    measure: str
    ratings: int
    version: str
    read_only: bool
    key: str
    max_bytes: int


@dataclass(frozen=True)
class Map:
    """The clusters as islands, and the cluster that holds the requested member, if any does."""

    islands: list[Island]
    chosen: Cluster | None


@dataclass(frozen=True)
class Measure:
    name: str
    description: str


@dataclass(frozen=True)
class Measures:
    """The measures to choose from, and the name of the previous default, if there was one."""

    measures: list[Measure]
    earlier: str | None


@dataclass(frozen=True)
class UploadSummary:
    """How many documents one file added, replaced, removed and skipped, and the first reasons."""

    name: str
    stored_as: str | None
    added: int
    replaced: int
    removed: int
    skipped: int
    reasons: list[str]

    @classmethod
    def from_receipt(cls, receipt: Receipt) -> "UploadSummary":
        return cls(
            receipt.name,
            receipt.stored_as,
            added=len(receipt.added),
            replaced=len(receipt.updated) + len(receipt.unchanged),
            removed=len(receipt.removed),
            skipped=sum(not skip.is_omission for skip in receipt.skips),
            reasons=[*map(str, receipt.skips[:MAX_REASONS])],
        )


class HttpError(HTTPException):
    """A refusal with its own status. It can be raised, or sent by middleware as `response()`."""

    def __init__(
        self,
        status: int,
        cause: str,
        remedy: str | None = None,
        headers: dict[str, str] | None = None,
    ) -> None:
        detail = str(SearcherError(cause, remedy))[:MAX_MESSAGE_LENGTH]
        super().__init__(status, detail, headers)
        self._problem = Problem(
            detail, cause[:MAX_MESSAGE_LENGTH], remedy and remedy[:MAX_MESSAGE_LENGTH]
        )

    def response(self) -> Response:
        return Json(self._problem, self.status_code, self.headers)


def add_error_handlers(app: FastAPI) -> None:
    """Make the application answer every refusal with a `Problem` and a fitting status."""

    @app.exception_handler(HTTPException)
    async def answer_http_error(_: Request, error: HTTPException) -> Response:
        if isinstance(error, HttpError):
            return error.response()
        headers = dict(error.headers or {})
        return HttpError(error.status_code, error.detail, None, headers).response()

    @app.exception_handler(SearcherError)
    async def answer_searcher_error(_: Request, error: SearcherError) -> Response:
        status = next(_STATUS[kind] for kind in type(error).__mro__ if kind in _STATUS)
        headers = {"Retry-After": "1"} if isinstance(error, BusyError) else None
        return HttpError(status, error.cause, error.remedy, headers).response()

    @app.exception_handler(RequestValidationError)
    async def answer_invalid_request(_: Request, error: RequestValidationError) -> Response:
        if isinstance(error.body, bytes) and error.body:
            return HttpError(
                HTTPStatus.UNSUPPORTED_MEDIA_TYPE,
                "the body must be JSON",
                "Send it with the header Content-Type: application/json",
            ).response()
        faults = (
            f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}"
            for fault in error.errors()[:MAX_FAULTS_NAMED]
        )
        return HttpError(HTTPStatus.UNPROCESSABLE_ENTITY, "; ".join(faults)).response()
