"""Splits HTML into the paragraphs that a visitor can see, or can open with a click."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from index.readers import limits
from index.readers.cleaning import clean_text, one_line
from index.readers.skips import SkipKind, UnreadableError

NodeTest = Callable[[LexborNode], bool]


def names(spaced: str) -> frozenset[str]:
    return frozenset(spaced.split())


UNSEEN = names("head script style template noscript svg iframe object canvas select rt")
HEADINGS = names("h1 h2 h3 h4 h5 h6")
_ITEMS = names("li td th dt dd caption figcaption pre summary")
_BLOCKS = (HEADINGS | _ITEMS) | names(
    "address article aside blockquote center details div dl fieldset figure footer form header "
    "hr legend main nav ol p section table tr ul"
)
_CAPTIONS = HEADINGS | names("button dt summary")
_POINTERS = ("aria-controls", "data-target", "data-bs-target")
_COLLAPSIBLE = re.compile(
    r"accordion|collaps|expand|toggle|faq|answer|question|spoiler|panel|(?<![a-z])tab(?!le)", re.I
)
_PERMALINK_MARKS = ("#", "¶", "§")

_CONTAINER_TAG = re.compile(r"<(/?)(?:div|blockquote|section|article|[uod]l)\b", re.IGNORECASE)
_EMPTY_ELEMENT = re.compile(r"""<(?!br\b)([a-z][\w:-]*+)(\s[^<>]*(?<=["'\s]))?/>""", re.IGNORECASE)
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:]]>|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Paragraph:
    text: str
    level: int
    """The level of a heading, from 1 to 6, or 0 for other paragraphs."""
    link_share: float
    """The share of the paragraph's letters that are inside links."""
    block: LexborNode
    """The element that holds it."""
    is_item: bool
    """Whether it is in a list or a table."""


def parse(source: str) -> LexborHTMLParser:
    """Parse HTML or XHTML. An HTML parser alone would leave XHTML's `<script/>` open."""
    if source.startswith("<?xml"):
        source = _CDATA.sub(lambda section: escape(section[1]), source)
    source = _EMPTY_ELEMENT.sub(r"<\1\2></\1>", source)
    depth = 0
    for tag in _CONTAINER_TAG.finditer(source):
        depth = max(depth - 1, 0) if tag[1] else depth + 1
        if depth > limits.MAX_HTML_DEPTH:
            cause = f"its blocks nest over {limits.MAX_HTML_DEPTH} deep"
            raise UnreadableError(SkipKind.TOO_LARGE, cause)
    return LexborHTMLParser(source)


def fragment_paragraphs(source: str) -> list[Paragraph]:
    """Return all visible paragraphs of an HTML fragment, without looking for boilerplate."""
    body = parse(source).body
    return list(extract_paragraphs(body)) if body else []


def joined(paragraphs: list[Paragraph]) -> str:
    return "\n\n".join(paragraph.text for paragraph in paragraphs)


def extract_paragraphs(
    root: LexborNode, is_left_out: NodeTest = lambda _: False
) -> Iterator[Paragraph]:
    pieces: list[str] = []
    blocks = [root]
    linked = 0
    inside = {"a": 0, "pre": 0, "item": 0}
    for node, opening in _events(root, is_left_out):
        tag = node.tag or ""
        if tag == "-text":
            text = node.text_content or ""
            if inside["a"] and text.strip() in _PERMALINK_MARKS:
                continue
            pieces.append(text if inside["pre"] else text.replace("\n", " "))
            linked += letters(text) if inside["a"] else 0
        elif tag == "button" or (tag == "br" and opening):
            pieces.append("\n")
        elif pieces and (tag in _BLOCKS or node.mem_id == root.mem_id):
            lines = (" ".join(line.split()) for line in "".join(pieces).split("\n"))
            if text := clean_text("\n".join(lines).strip()):
                level = int(tag[1]) if tag in HEADINGS and not opening else 0
                share = linked / max(letters(text), 1) if linked else 0
                text = one_line(text) if level else text
                yield Paragraph(text, level, share, blocks[-1], inside["item"] > 0)
            pieces, linked = [], 0
        if tag == "pre" or (tag == "a" and "href" in node.attributes):
            inside[tag] += 1 if opening else -1
        if tag in _ITEMS:
            inside["item"] += 1 if opening else -1
        if tag in _BLOCKS and opening:
            blocks.append(node)
        elif tag in _BLOCKS:
            blocks.pop()


def letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def id_and_classes(node: LexborNode) -> list[str]:
    """Return the element's id and classes."""
    attributes = node.attributes
    return f"{attributes.get('id') or ''} {attributes.get('class') or ''}".split()


def _events(root: LexborNode, is_left_out: NodeTest) -> Iterator[tuple[LexborNode, bool]]:
    """Yield the visible nodes in reading order, each with whether it is opening.

    An element is yielded as it opens and as it closes, and a text node once.
    """
    targets = _click_targets(root)
    stack = [(root, root.iter(include_text=True))]
    while stack:
        node = next(stack[-1][1], None)
        if node is None:
            yield stack.pop()[0], False
        elif node.tag == "-text":
            yield node, True
        elif node.tag != "-comment" and _can_be_seen(node, targets) and not is_left_out(node):
            yield node, True
            stack.append((node, node.iter(include_text=True)))


def _click_targets(root: LexborNode) -> set[str]:
    """Return the ids that a tab, button or link of the page opens."""
    targets: set[str] = set()
    for name in (*_POINTERS, "href"):
        for control in root.css(f"[{name}]" if name in _POINTERS else "[href^='#']"):
            targets.update((control.attributes.get(name) or "").replace("#", " ").split())
    return targets


def _can_be_seen(node: LexborNode, targets: set[str]) -> bool:
    if node.tag in UNSEEN:
        return False
    if node.tag == "button":
        return _is_caption(node)
    attributes = node.attributes
    style = (attributes.get("style") or "").replace(" ", "").lower()
    if "hidden" not in attributes and "display:none" not in style:
        return True
    before = _previous_element(node)
    return (
        attributes.get("hidden") == "until-found"
        or attributes.get("role") in ("tabpanel", "region")
        or "aria-labelledby" in attributes
        or attributes.get("id") in targets
        or _is_collapsible(node)
        or (node.tag in ("div", "dd", "section") and before is not None and before.tag in _CAPTIONS)
    )


def _is_caption(button: LexborNode) -> bool:
    """Return whether a button names a section, as a question does in a list of answers."""
    attributes = button.attributes
    return (
        any(name in attributes for name in ("aria-expanded", *_POINTERS))
        or attributes.get("role") == "tab"
        or (button.parent is not None and button.parent.tag in _CAPTIONS)
        or _is_collapsible(button)
    )


def _is_collapsible(node: LexborNode) -> bool:
    named = (each for each in (node, node.parent) if each is not None and each.tag != "body")
    return any(_COLLAPSIBLE.search(name) for each in named for name in id_and_classes(each))


def _previous_element(node: LexborNode) -> LexborNode | None:
    before = node.prev
    while before is not None and not before.is_element_node:
        before = before.prev
    return before
