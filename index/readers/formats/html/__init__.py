"""Reads the content of a web page, without the navigation that it shares with its site."""

import re
from itertools import islice
from typing import IO

from selectolax.lexbor import LexborHTMLParser

from index.readers.cleaning import folded, one_line, with_title
from index.readers.content import Content
from index.readers.formats.html.boilerplate import own_paragraphs
from index.readers.formats.html.paragraphs import fragment_paragraphs, joined, parse
from index.readers.formats.plain import read_text
from index.readers.streams import BLOCK_BYTES, peek

__all__ = ["fragment_paragraphs", "joined", "read", "read_page"]

_DECLARATION = re.compile(
    rb"""<(?:meta|\?xml)\b[^<>]*?(?:charset|encoding)\s*+=\s*+["']?\s*+([\w:.-]+)""", re.IGNORECASE
)
_TITLE_SEPARATOR = re.compile(r" [-|–—·•»] |: ")
_TITLE_PARTS = 5


def read(stream: IO[bytes]) -> Content:
    declared = _DECLARATION.search(peek(stream, BLOCK_BYTES))
    return read_page(read_text(stream, declared[1].decode().lower() if declared else None))


def read_page(source: str) -> Content:
    page = parse(source)
    if page.body is None:  # a frameset
        return Content("")
    paragraphs = own_paragraphs(page, page.body)
    element = page.css_first("head > title")
    title = one_line(element.text()) if element else ""
    headings = [paragraph.text for paragraph in paragraphs if paragraph.level]
    own_title = _without_site_name(title, headings)
    text = joined(paragraphs)
    is_only_in_header = own_title not in headings and _has_heading(page, title)
    if not headings or is_only_in_header:  # otherwise it would add only the site's name
        text = with_title(title, text)
    return Content(text, own_title or None, _metadata(page))


def _has_heading(page: LexborHTMLParser, title: str) -> bool:
    heading = page.css_first("h1")
    return heading is not None and folded(heading.text()) == folded(title)


def _without_site_name(title: str, headings: list[str]) -> str:
    """Return the heading that the title repeats, such as "Otters" in "Otters | Gazette"."""
    if not title:
        return headings[0] if headings else ""
    full = folded(title)
    parts = {full}
    for separator in islice(_TITLE_SEPARATOR.finditer(full), _TITLE_PARTS):
        parts |= {full[: separator.start()], full[separator.end() :]}
    return max((one for one in headings if folded(one) in parts), key=len, default=title)


def _metadata(page: LexborHTMLParser) -> dict[str, str]:
    tags = (tag.attributes for tag in page.css("meta[name][content]"))
    found = {(tag["name"] or "").lower(): one_line(tag["content"] or "") for tag in tags}
    return {name: found[name] for name in ("author", "description", "keywords") if found.get(name)}
