"""The answers that only the server gives. The rest are in `searcher.export.rows`."""

import json
from dataclasses import dataclass
from typing import Any

from starlette.responses import JSONResponse

from searcher.export.rows import json_object


class Json(JSONResponse):
    """Written as `--json` writes it. A dataclass becomes an object."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, default=json_object, separators=(",", ":")).encode()


@dataclass(frozen=True)
class Problem:
    detail: str


@dataclass(frozen=True)
class Extract:
    title: str | None
    text: str


@dataclass(frozen=True)
class Spelling:
    did_you_mean: str | None


@dataclass(frozen=True)
class Info:
    documents: int
    format: int
    labels: dict[str, int]
    measure: str
    ratings: int
    read_only: bool
