"""Separates a page's own content from its site's menus and its readers' comments."""

import re
from bisect import bisect
from collections.abc import Iterable
from itertools import accumulate, islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from index.readers.formats.html.paragraphs import (
    HEADINGS,
    Paragraph,
    extract_paragraphs,
    id_and_classes,
    letters,
    names,
)

MENU_LINK_SHARE = 0.8
"""A paragraph with more of its letters inside links may be a menu entry. Prose stays far below."""

MIN_PROSE_LENGTH = 15
"""A paragraph with fewer characters is a label or a date."""

MIN_ARTICLE_LENGTH = 500
"""A page with less prose than this needs its title to locate the content's column."""

_NODES_INSPECTED = 200  # Only this many are inspected per element, to keep the time linear.
_CONTAINERS = names("div section aside article ul ol li dl table td form p center header")
_ROLES = names("navigation banner contentinfo search menu menubar dialog alertdialog")
_PLACE = r"(?:(?:site|main|top|page|global|left|right|primary|side|post|article|social)[-_]?)"
_PART = (
    r"(?:[-_]?(?:bar|box|menu|links|banner|notice|consent|buttons|wrapper|container|area|list"
    r"|section|widget|tools|signup|form|posts|articles|stories|content))"
)
_TOPIC = (
    r"(?:nav|navigation|menu|sidebar|foot(?:er)?|masthead|breadcrumbs?|cookies?|newsletter|share"
    r"|sharing|ads?|advert(?:isement)?|related|recommended|teasers?|promo|pagination)"
)
_SITE_NAME = re.compile(
    rf"{_PLACE}?{_TOPIC}{_PART}?|(?:(?:site|global)[-_]?)?header|nav(?:header|footer)|modal"
    r"|(?:more|popular|trending)[-_]?(?:posts|articles|stories)|(?:most|also)[-_]?(?:read|popular)|read-next",
    re.IGNORECASE,
)
_ORDINARY_WORD = re.compile(
    r"navigation|menu|cookies?|newsletter|share|sharing|ads?|advert\w*|related|recommended|header"
    r"|teaser|promo|pagination|modal|sidebar|breadcrumbs?",
    re.IGNORECASE,
)
_COMMENTS_NAME = re.compile(
    rf"(?:(?:post|article|user|reader|blog)[-_]?)?(?:comments{_PART}?|comment{_PART})"
    r"|[a-z]+[-_]comments?[-_]?(?:list|area|section)"
    r"|comments?[-_](?:thread|respond|body|\d+)|disqus_thread|respond",
    re.IGNORECASE,
)
_NOTE_NAME = re.compile(r"note|warning|tip|caution|callout|admonition|citation", re.IGNORECASE)
_MAIN = "main, [role=main]"


def own_paragraphs(page: LexborHTMLParser, body: LexborNode) -> list[Paragraph]:
    """Return the page's own paragraphs. If it has only links or comments, return those."""
    mains = [main for main in page.css(_MAIN) if "hidden" not in main.attributes]
    root = mains[0] if len(mains) == 1 else body
    layout = _Layout(page, root)
    paragraphs = list(extract_paragraphs(root, layout.is_boilerplate))
    own = _without_menus(paragraphs, layout)
    if any(not paragraph.level for paragraph in own):
        return own
    return list(extract_paragraphs(body))


def _without_menus(paragraphs: list[Paragraph], layout: "_Layout") -> list[Paragraph]:
    """Drop paragraphs that are mostly links, except items and headings within the content."""
    prose = [paragraph for paragraph in paragraphs if _is_prose(paragraph)]
    title = next((paragraph for paragraph in paragraphs if paragraph.level == 1), None)
    is_brief = sum(len(paragraph.text) for paragraph in prose) < MIN_ARTICLE_LENGTH
    column = _column([*_middle(prose), *([title] if title and is_brief else [])])
    kept: list[Paragraph] = []
    has_begun = False
    for paragraph in paragraphs:
        is_text = paragraph.link_share <= MENU_LINK_SHARE
        has_begun = has_begun or _is_prose(paragraph) or (is_text and paragraph is title)
        is_in_column = paragraph.block.mem_id in column
        is_marked = layout.is_content(paragraph.block)
        if paragraph.level:
            is_own = is_in_column or is_marked or paragraph.level == 1 or not has_begun
        else:
            is_own = paragraph.is_item and (is_marked or (is_in_column and has_begun))
        if is_text or is_own:
            kept.append(paragraph)
    return kept


def _is_prose(paragraph: Paragraph) -> bool:
    is_text = paragraph.link_share <= MENU_LINK_SHARE and not paragraph.level
    return is_text and len(paragraph.text) >= MIN_PROSE_LENGTH


def _middle(prose: list[Paragraph]) -> list[Paragraph]:
    """Return the paragraphs at the quartiles of the text, since its ends may be boilerplate."""
    ends = list(accumulate(len(paragraph.text) for paragraph in prose))
    return [prose[bisect(ends, share * ends[-1])] for share in (0.25, 0.75)] if prose else []


def _column(paragraphs: list[Paragraph]) -> set[int]:
    """Return the ids of all nodes within the smallest element that holds these paragraphs."""
    if not paragraphs:
        return set()
    shared = set.intersection(*(_with_ancestors([each.block]) for each in paragraphs))
    node = paragraphs[0].block
    while node.parent is not None and (node.mem_id not in shared or node.tag in ("p", "h1")):
        node = node.parent
    return _with_descendants([node])


class _Layout:
    """The landmarks of a page, such as its title and articles. Sets hold elements' `mem_id`s."""

    def __init__(self, page: LexborHTMLParser, root: LexborNode) -> None:
        titles = root.css("h1")
        self._around_title = _with_ancestors([*titles, root])
        articles = root.css("article")
        titled = [article for article in articles if article.mem_id in self._around_title]
        self._has_titled_article = bool(titled)
        self._articles = _with_descendants(titled or articles[:1] * (not titles))
        self._around_content = self._around_title | _with_ancestors(titled or articles[:1])
        self._content = _with_descendants(titled or ([root] if root.tag != "body" else articles))
        self._may_have_asides = _with_descendants(titled or articles) or self._content
        self._in_sections = {node.mem_id for node in page.css(":is(article, main, section) header")}

    def is_content(self, node: LexborNode) -> bool:
        return node.mem_id in self._content

    def is_boilerplate(self, node: LexborNode) -> bool:
        tag, role = node.tag, node.attributes.get("role")
        if tag in ("nav", "dialog") or role in _ROLES:
            return True
        if tag == "footer":
            return not _is_note(node) and (node.parent is None or node.parent.tag != "blockquote")
        if tag == "header" and node.mem_id not in self._in_sections:
            return not self.is_content(node)
        if tag not in _CONTAINERS or node.mem_id in self._around_title:
            return False  # a wrapper may be named for the sidebar beside it
        if self._is_comments(node) or self._is_teaser(node):
            return True
        if node.mem_id in self._around_content or role == "tablist":
            return False
        is_aside = tag == "aside" or role == "complementary"
        if is_aside and node.mem_id not in self._may_have_asides and not _is_note(node):
            return True
        found = [name for name in id_and_classes(node) if _SITE_NAME.fullmatch(name)]
        return bool(found) and not self._only_shares_a_name(node, found)

    def _is_comments(self, node: LexborNode) -> bool:
        own_names = id_and_classes(node)
        is_beside_article = bool(self._articles) and node.mem_id not in self._articles
        if node.attributes.get("itemprop") == "comment":
            return True
        if "comment" in own_names:  # also the description in some API manuals
            return is_beside_article or node.tag in ("li", "article")
        if not any(map(_COMMENTS_NAME.fullmatch, own_names)):
            return False
        is_section = node.tag == "section" or "section" in own_names
        is_chapter = is_section and _is_named_for_its_heading(node)
        return is_beside_article or not is_chapter or _holds(node, "article time form textarea")

    def _is_teaser(self, node: LexborNode) -> bool:
        """Return whether the node is a link to another article, beside the page's own."""
        is_other = self._has_titled_article and node.tag == "article" and not self.is_content(node)
        if not is_other:
            return False
        parts = list(_first_nodes(node))
        is_brief = sum(len(each.text_content or "") for each in parts) < MIN_ARTICLE_LENGTH
        has_linked_heading = any(each.tag in HEADINGS and _holds(each, "a") for each in parts)
        return has_linked_heading or (is_brief and _holds(node, "a"))

    def _only_shares_a_name(self, node: LexborNode, found: list[str]) -> bool:
        """Return whether the node is content that only has a name like a part of the site.

        A section about cookies, or a restaurant's menu, reads as text and has no controls.
        """
        if self._content and not self.is_content(node):
            return False
        if found == ["header"] and self.is_content(node):
            return True
        if found == [node.attributes.get("id")] and _is_named_for_its_heading(node):
            return bool(self._content) or not _holds(node, "input button")
        if not all(map(_ORDINARY_WORD.fullmatch, found)) or _holds(node, "input button"):
            return False
        if not self._content and not _holds(node, "h2 h3 h4"):
            return False
        texts = [each for each in _first_nodes(node) if each.tag == "-text"]
        total = sum(letters(each.text_content or "") for each in texts)
        linked = sum(letters(each.text()) for each in _first_nodes(node) if each.tag == "a")
        return total - linked >= max(2 * MIN_PROSE_LENGTH, 2 * linked)


def _is_note(node: LexborNode) -> bool:
    return any(map(_NOTE_NAME.search, [*id_and_classes(node), node.attributes.get("role") or ""]))


def _is_named_for_its_heading(node: LexborNode) -> bool:
    """Return whether the node's id repeats its heading, as in generated manuals.

    An example is `<section id="cookies"><h2>4.1 Cookies</h2>`.
    """
    heading = next((each for each in _first_nodes(node) if each.tag in HEADINGS), None)
    identifier = node.attributes.get("id") or ""
    return heading is not None and _slug(heading.text()) == _slug(identifier)


def _slug(text: str) -> str:
    return "".join(filter(str.isalpha, text)).lower()


def _holds(node: LexborNode, tags: str) -> bool:
    return not names(tags).isdisjoint(each.tag for each in _first_nodes(node))


def _first_nodes(node: LexborNode) -> Iterable[LexborNode]:
    return islice(node.traverse(include_text=True), _NODES_INSPECTED)


def _with_ancestors(nodes: Iterable[LexborNode]) -> set[int]:
    found: set[int] = set()
    for start in nodes:
        node: LexborNode | None = start
        while node is not None and node.mem_id not in found:
            found.add(node.mem_id)
            node = node.parent
    return found


def _with_descendants(nodes: Iterable[LexborNode]) -> set[int]:
    found: set[int] = set()
    for node in nodes:
        if node.mem_id not in found:
            found.update(each.mem_id for each in node.traverse())
    return found
