"""The content of a web page, without the navigation that it shares with the rest of its site."""

import codecs
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO

from selectolax.lexbor import LexborHTMLParser, LexborNode

from index.ingest.readers import limits
from index.ingest.readers.cleaning import clean_text, folded, one_line, with_title
from index.ingest.readers.formats.content import Content
from index.ingest.readers.formats.plain import read_text
from index.ingest.readers.skips import SkipKind, UnreadableError
from index.ingest.readers.streams import peek

MENU_LINK_SHARE = 0.8
"""A paragraph with more of its letters inside links is a menu entry. Prose stays far below."""

_DECLARATION_BYTES = 2048
_DECLARATION = re.compile(rb"""<[^>]*(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


UNSEEN = _names("head script style template noscript svg iframe object canvas select button rt")
_HEADINGS = _names("h1 h2 h3 h4 h5 h6")
_BLOCKS = _HEADINGS | _names(
    "address article aside blockquote caption center dd details div dl dt fieldset figcaption "
    "figure footer form header hr legend li main nav ol p pre section summary table td th tr ul"
)
_FURNITURE_TAGS = _names("nav aside footer dialog")
_FURNITURE_ROLES = _names("navigation banner contentinfo complementary search menu menubar dialog")
_FURNITURE_NAME = re.compile(
    r"(?:(?:site|main|top|page|global|left|right|primary|side)[-_]?)?"
    r"(?:nav|navigation|menu|sidebar|footer|masthead|breadcrumbs?|cookies?|newsletter|share|ads?)"
    r"(?:[-_]?(?:bar|box|menu|links|banner|notice|consent|buttons|wrapper|container))?"
    r"|(?:site|global)[-_]?header",
    re.IGNORECASE,
)
_MAIN = "main, [role=main]"
_CONTENT = f"{_MAIN}, article, h1"
_TITLE_SEPARATOR = re.compile(r" [-|–—·•»] |: ")
_TITLE_PARTS = 5
_PERMALINK_MARKS = ("#", "¶", "§")
_CONTAINER_TAG = re.compile(r"<(/?)(?:div|blockquote|section|article|[uod]l)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Paragraph:
    text: str
    is_heading: bool
    link_share: float


def read(stream: IO[bytes]) -> Content:
    page = _parse(read_text(stream, _declared_encoding(peek(stream, _DECLARATION_BYTES))))
    if page.body is None:  # a frameset
        return Content("")
    mains = [main for main in page.css(_MAIN) if "hidden" not in main.attributes]
    root = mains[0] if len(mains) == 1 else page.body
    paragraphs = [
        paragraph
        for paragraph in _paragraphs(root, _furniture_test(page))
        if paragraph.link_share <= MENU_LINK_SHARE or paragraph.is_heading
    ]
    if all(paragraph.is_heading for paragraph in paragraphs):  # the links are all that it has
        paragraphs = list(_paragraphs(page.body))
    element = page.css_first("head > title")
    title = one_line(element.text()) if element else ""
    headings = [paragraph.text for paragraph in paragraphs if paragraph.is_heading]
    text = joined(paragraphs)
    if not headings:  # otherwise the <title> would add only the site's name to the text
        text = with_title(title, text)
    return Content(text, _without_site_name(title, headings) or None, _metadata(page))


def _without_site_name(title: str, headings: list[str]) -> str:
    """The heading that the title repeats, as "Otters" in "Otters | Gazette"."""
    if not title:
        return headings[0] if headings else ""
    full = folded(title)
    parts = {full}
    for separator in islice(_TITLE_SEPARATOR.finditer(full), _TITLE_PARTS):
        parts |= {full[: separator.start()], full[separator.end() :]}
    return max((one for one in headings if folded(one) in parts), key=len, default=title)


def fragment_paragraphs(source: str) -> list[Paragraph]:
    """All the visible text of HTML that has no site around it."""
    body = _parse(source).body
    return list(_paragraphs(body)) if body else []


def joined(paragraphs: list[Paragraph]) -> str:
    return "\n\n".join(paragraph.text for paragraph in paragraphs)


def _parse(source: str) -> LexborHTMLParser:
    depth = 0
    for tag in _CONTAINER_TAG.finditer(source):
        depth = max(depth - 1, 0) if tag[1] else depth + 1
        if depth > limits.MAX_HTML_DEPTH:
            raise UnreadableError(
                SkipKind.TOO_LARGE, f"its blocks nest over {limits.MAX_HTML_DEPTH} deep"
            )
    return LexborHTMLParser(source)


def _declared_encoding(head: bytes) -> str | None:
    if not (match := _DECLARATION.search(head)):
        return None
    return as_browsers_read(match[1].decode())


def as_browsers_read(label: str) -> str | None:
    """The codec for a declared charset. None for Unicode, which the bytes show, and nonsense."""
    try:
        name = codecs.lookup(label).name
        b" ".decode(name, "replace")  # base64 and its like are codecs too
    except (LookupError, ValueError):
        return None
    if name.startswith(("utf", "ascii")):
        return None
    return {"iso8859-1": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932"}.get(name, name)


def _metadata(page: LexborHTMLParser) -> dict[str, str]:
    tags = (tag.attributes for tag in page.css("meta[name][content]"))
    found = {(tag["name"] or "").lower(): one_line(tag["content"] or "") for tag in tags}
    return {name: found[name] for name in ("author", "description", "keywords") if found.get(name)}


def _furniture_test(page: LexborHTMLParser) -> Callable[[LexborNode], bool]:
    """Tells the elements that belong to the site from those that belong to this page."""
    own_headers = {node.mem_id for node in page.css(":is(article, main, section) header")}
    around_content: set[int] = set()
    for landmark in page.css(_CONTENT):
        node: LexborNode | None = landmark
        while node is not None and node.mem_id not in around_content:
            around_content.add(node.mem_id)
            node = node.parent

    def is_furniture(node: LexborNode) -> bool:
        attributes = node.attributes
        if node.tag in _FURNITURE_TAGS or attributes.get("role") in _FURNITURE_ROLES:
            return True
        if node.tag == "header":
            return node.mem_id not in own_headers
        if node.mem_id in around_content:  # a wrapper may be named for the sidebar beside it
            return False
        names = f"{attributes.get('id') or ''} {attributes.get('class') or ''}".split()
        return any(name == "header" or _FURNITURE_NAME.fullmatch(name) for name in names)

    return is_furniture


def _paragraphs(
    root: LexborNode, is_left_out: Callable[[LexborNode], bool] = lambda _: False
) -> Iterator[Paragraph]:
    pieces: list[str] = []
    linked = 0
    inside = {"a": 0, "pre": 0}
    for node, opening in _events(root, is_left_out):
        tag = node.tag
        if tag == "-text":
            text = node.text_content or ""
            if inside["a"] and text.strip() in _PERMALINK_MARKS:
                continue
            pieces.append(text if inside["pre"] else text.replace("\n", " "))
            linked += _letters(text) if inside["a"] else 0
        elif tag == "br" and opening:
            pieces.append("\n")
        elif tag in _BLOCKS or node.mem_id == root.mem_id:
            lines = (" ".join(line.split()) for line in "".join(pieces).split("\n"))
            if text := clean_text("\n".join(lines).strip()):
                is_heading = tag in _HEADINGS and not opening
                share = linked / max(_letters(text), 1) if linked else 0
                yield Paragraph(one_line(text) if is_heading else text, is_heading, share)
            pieces, linked = [], 0
        if tag == "pre" or (tag == "a" and "href" in node.attributes):
            inside[tag] += 1 if opening else -1


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def _events(
    root: LexborNode, is_left_out: Callable[[LexborNode], bool]
) -> Iterator[tuple[LexborNode, bool]]:
    """Visible nodes in reading order: an element as it opens and as it closes, a text once."""
    stack = [(root, root.iter(include_text=True))]
    while stack:
        node = next(stack[-1][1], None)
        if node is None:
            yield stack.pop()[0], False
        elif node.tag == "-text":
            yield node, True
        elif node.tag != "-comment" and not _is_unseen(node) and not is_left_out(node):
            yield node, True
            stack.append((node, node.iter(include_text=True)))


def _is_unseen(node: LexborNode) -> bool:
    if node.tag in UNSEEN:
        return True
    attributes = node.attributes
    style = (attributes.get("style") or "").replace(" ", "").lower()
    return "hidden" in attributes or "display:none" in style
