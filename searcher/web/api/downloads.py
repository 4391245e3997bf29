"""The routes that answer with a file. The server writes none, and no request names one."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query, Response
from pydantic import Field

from searcher import Index
from searcher.web import limits, requests
from searcher.web.context import RequestContext

TableFormat = Literal["csv", "tsv", "xlsx", "jsonl"]
ListFormat = Literal[TableFormat, "ris", "bib"]

MEDIA_TYPES = {
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/x-ndjson",
    "ris": "application/x-research-info-systems",
    "bib": "application/x-bibtex",
    "json": "application/json",
    "graphml": "application/graphml+xml",
}

_FILE = {"schema": {"type": "string", "format": "binary"}}

router = APIRouter(responses={200: {"content": dict.fromkeys(MEDIA_TYPES.values(), _FILE)}})


class EveryRelated(requests.Strict):
    format: Literal["json", "graphml", TableFormat] = "json"
    top: requests.Top = 10
    where: requests.Name | None = None
    measure: requests.MeasureName | None = None
    min_score: float | None = None
    fold_copies: bool = False
    site: requests.Name | None = Field(None, description="The path of the source that is the site.")


@router.post("/table", response_class=Response)
async def table(
    rows: Annotated[list[dict[str, Any]], Body(max_length=limits.MAX_ROWS)],
    context: RequestContext,
    format: ListFormat = "csv",
) -> Response:
    """Turn any list that this API returned into a table with its documents, or into references."""
    return await context.executors.clusters.run(download, context.index, rows, format, "table")


@router.get("/related/all", response_class=Response)
async def every_related(
    asked: Annotated[EveryRelated, Query()], context: RequestContext
) -> Response:
    """Download every document's neighbours, as a site's map, a graph or a table."""

    def work() -> Response:
        found = context.index.related_many(**asked.model_dump(exclude={"format", "site"}))
        return download(context.index, found, asked.format, "related", asked.site)

    return await context.executors.clusters.run(work)


def download(
    index: Index, results: Iterable[object], format: str, name: str, site: str | None = None
) -> Response:
    content = index.render_results(results, format, max_bytes=limits.MAX_DOWNLOAD_BYTES, site=site)
    headers = {"Content-Disposition": f'attachment; filename="{name}.{format}"'}
    return Response(content, headers=headers, media_type=MEDIA_TYPES[format])
