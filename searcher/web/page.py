"""The routes under /page, which only lay texts out for the page. They change with it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Annotated

from fastapi import APIRouter, Body

from searcher import Document, Excerpt, Mark, Pane, Side, pieces_of
from searcher.web import limits
from searcher.web.context import RequestContext
from searcher.web.requests import Id, Offset, Strict, Subject
from searcher.web.responses import Json

Span = tuple[int, int]

MIN_WRAPPED_LINE = 40  # characters; a shorter line is a heading, an item or a paragraph's last
MAX_WRAPPED_LINE = 160  # a longer one is a whole paragraph

_LINE_BREAK = re.compile(r"^(.*)\n(?=([^\W_]|[(\"“‘])(?!\d*[.)] ))", re.MULTILINE)


router = APIRouter()


class Opening(Strict):
    id: Id
    length: Offset
    match: tuple[Offset, Offset] = (0, 0)


class Pair(Subject):
    hit_id: Id


class Versions(Strict):
    id_a: Id
    id_b: Id
    span_a: tuple[Offset, Offset] | None = None
    span_b: tuple[Offset, Offset] | None = None


@dataclass(frozen=True)
class Piece:
    """A run of text, with the kind and name of its mark if it has one."""

    text: str
    kind: str | None = None
    name: str | None = None


@dataclass(frozen=True)
class Stretch:
    """The text between two page starts or ends of the match. `page` is set if one starts here."""

    pieces: list[Piece]
    is_match: bool
    page: int | None


@dataclass(frozen=True)
class MarkedText:
    stretches: list[Stretch]
    is_whole: bool


@router.post("/excerpts")
async def lay_out_excerpts(
    excerpts: Annotated[list[Excerpt | None], Body(max_length=limits.MAX_TOP)],
    context: RequestContext,
) -> Json:
    """Cut the excerpts of some hits at their marks, to show each on one line."""
    return Json(
        await context.executors.queries.run(
            lambda: [pieces_of(each) if each else [] for each in excerpts]
        )
    )


@router.post("/document")
async def lay_out_document(asked: Opening, context: RequestContext) -> Json:
    """Return the start of a document, cut at its pages and its match."""

    def work() -> Json:
        card, document, metadata = context.index.catalog.open(asked.id)
        reading = lay_out(document, (0, min(asked.length, len(document.text))), match=asked.match)
        return Json({"card": card, "metadata": metadata, "reading": reading})

    return await context.executors.queries.run(work)


@router.post("/pair")
async def lay_out_pair(asked: Pair, context: RequestContext) -> Json:
    """Return a query and a hit, each cut at its match and marks."""

    def work() -> Json:
        pair = context.index.highlights.matches(asked.query(), asked.hit_id)
        rating = context.index.ratings_of(asked.query()).get(asked.hit_id)
        sides = {"query": _lay_out_side(pair.query), "hit": _lay_out_side(pair.hit)}
        return Json({**vars(pair), **sides, "rating": rating})

    return await context.executors.queries.run(work)


@router.post("/differences")
async def lay_out_differences(asked: Versions, context: RequestContext) -> Json:
    """Return two near-copies, each cut at its differences."""

    def work() -> Json:
        return Json([*map(_lay_out_side, context.index.highlights.differences(**vars(asked)))])

    return await context.executors.queries.run(work)


def _lay_out_side(side: Side) -> Mapping[str, object]:
    reading = lay_out(side.document, side.shown, side.marks, side.match)
    concepts = {"graph": side.graph, "urls": side.urls} if isinstance(side, Pane) else {}
    about = {"card": side.card, "metadata": side.document.metadata, "page": side.page}
    return {**about, "reading": reading, **concepts}


def lay_out(
    document: Document, shown: Span, marks: Sequence[Mark] = (), match: Span = (0, 0)
) -> MarkedText:
    """Cut the shown part of a document at its pages, its match and its marks.

    Offsets are in the document's text. Where marks overlap, the first and longest is kept.
    """
    first, last = shown
    text = unwrap(document.text[first:last])
    marks = sorted(marks, key=lambda mark: (mark.start, -mark.end))
    cuts = sorted({*shown, *(at for at in (*match, *document.page_starts) if first < at < last)})
    stretches = []
    for start, end in pairwise(cuts):
        pieces, at = list[Piece](), start
        for mark in marks:
            if at <= mark.start < end:
                mark = replace(mark, end=min(mark.end, end))
                pieces.append(Piece(text[at - first : mark.start - first]))
                pieces.append(
                    Piece(text[mark.start - first : mark.end - first], mark.kind, mark.name)
                )
                at = mark.end
        pieces = [each for each in (*pieces, Piece(text[at - first : end - first])) if each.text]
        page = document.page_at(start) if start in (first, *document.page_starts) else None
        stretches.append(Stretch(pieces, match[0] <= start < match[1], page))
    return MarkedText(stretches, shown == (0, len(document.text)))


def unwrap(text: str) -> str:
    """Replace each line break that only wraps a paragraph with a space. Offsets do not change."""

    def join(found: re.Match[str]) -> str:
        line, following = found.groups()
        is_full = MIN_WRAPPED_LINE <= len(line) <= MAX_WRAPPED_LINE
        goes_on = (
            following.islower() or line[-1:] not in ".:;!?" or len(line) > 2 * MIN_WRAPPED_LINE
        )
        return f"{line} " if is_full and goes_on else found[0]

    return _LINE_BREAK.sub(join, text)
