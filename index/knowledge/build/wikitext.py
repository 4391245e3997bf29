"""The extraction of running text and links from wikitext.

It uses patterns and not a parser, since only prose and links are wanted, from millions of pages.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from index.knowledge.build.dumps import Page, Site

# Links that show no text where they stand, whatever a dump's own list of namespaces says.
_HIDDEN_NAMESPACES = frozenset({"category", "file", "image", "media"})
_OTHER_PROJECTS = frozenset(
    """b c commons d doi m meta mw n q s simple species v voy w wikibooks wikidata wikinews
    wikipedia wikiquote wikisource wikispecies wikiversity wikivoyage wikt wiktionary wp help user
    talk template portal special project""".split()  # noqa: SIM905
)
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*")

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_NOT_PROSE = "ref|math|gallery|timeline|source|syntaxhighlight|pre|score|imagemap|nowiki|chem|table"
_ELEMENT = re.compile(
    rf"<({_NOT_PROSE})\b(?:[^<>]*/>|[^<>]*>(?:[^<]++|<(?!/?\1\b))*+</\1\s*>)", re.IGNORECASE
)
_TEMPLATE_EDGE = re.compile(r"(\{\{)|\}\}")
_TABLE_EDGE = re.compile(r"\n[: ]*(\{\|)|\n *\|\}")
_LINK_EDGE = re.compile(r"(\[\[)|\]\]")
_CAPTIONED = re.compile(r"\[\[[^\[\]]*+\[(?:[^\]]|\][^\]])")
_EXTERNAL_LINK = re.compile(r"\[(?:https?:|ftp:)?//[^\s\]]*+ ?([^\[\]\n]*+)\]|https?://[^\s\]]+")
_MARKUP = re.compile(r"''+|</?[A-Za-z][^<>]*>|__[A-Z]+__")
_LINE_START = re.compile(r"\n(?:=+([^\n=]*)=*|[*#:;]+)")
_LINK = re.compile(r"\[\[([^\[\]|\n]*+)(?:\|([^\[\]]*+))?\]\]([a-z]*+(?:'s\b)?)")
_REDIRECT = re.compile(r"\s*#redirect\W*?\[\[([^\]|]+)", re.IGNORECASE)
_DISAMBIGUATION = re.compile(
    # Articles hold the first few too: they set a title in italics, or mark a vague link.
    r"\{\{\s*+(?!italic|needs|requires|disambiguate|disambiguation_needed)"
    r"(?:disambig\w*|disamb|dab|hndis|geodis|set index|surname|[\w -]+[ _]disambiguation)\s*[|}]"
    r"|__DISAMBIG__|\A.{0,120}?\b(?:may|can) (?:also )?(?:refer to|mean):",
    re.IGNORECASE,
)

_MONTH = "January|February|March|April|May|June|July|August|September|October|November|December"
_NO_TOPIC = re.compile(
    rf"""(?:Lists?|Index|Outline|Glossary)\ of\ .* | .*\(disambiguation\)
    | (?:AD\ )?\d{{1,4}}s?(?:\ (?:BCE?|AD|CE))? | \d+\w\w[ -](?:[Cc]entury|millennium)(?:\ BCE?)?
    | (?:\d\d?\ )?(?:{_MONTH})(?:\ \d+)?(?:,\ \d+)? | (?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day
    | \d{{4}}s?\ in\ .* | As\ of\ .*""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Fragment:
    """A stretch of the page as a reader sees it."""

    text: str
    target: str | None = None


def is_topic(title: str) -> bool:
    """Return False for lists, disambiguation pages and dates, which name no topic."""
    return not _NO_TOPIC.fullmatch(title)


def is_disambiguation(page: Page) -> bool:
    return bool(_DISAMBIGUATION.search(_COMMENT.sub("", page.wikitext)))


def redirect_target(page: Page) -> str | None:
    written = _REDIRECT.match(page.wikitext)
    target = page.redirect or (written and written[1])
    return normal_title(target, page.site) if target else None


def normal_title(target: str, site: Site) -> str:
    """Return the title of the page that a link leads to. A link to a section leads to its page."""
    title = " ".join(unquote(target).partition("#")[0].replace("_", " ").lstrip(": ").split())
    return title[:1].upper() + title[1:] if site.capitalises else title


def read_pieces(page: Page) -> Iterator[Fragment]:
    text = _ELEMENT.sub("", _COMMENT.sub("", "\n" + page.wikitext))
    text = _without_nested(_without_nested(text, _TEMPLATE_EDGE), _TABLE_EDGE)
    text = _MARKUP.sub("", _EXTERNAL_LINK.sub(r"\1", text))
    if _CAPTIONED.search(text):
        text = _without_captions(text)
    parts = _LINK.split(html.unescape(_LINE_START.sub(r"\n\n\1\n\n", text)))
    yield Fragment(parts[0])
    for target, label, trail, after in zip(*(parts[i::4] for i in range(1, 5)), strict=True):
        yield _link(target, label, trail, page.site)
        yield Fragment(after)


def _link(target: str, label: str | None, trail: str, site: Site) -> Fragment:
    shown = (label or target.lstrip(":").replace("_", " ")) + trail
    if ":" in target:
        prefix = target.lstrip(": ").partition(":")[0].strip()
        space = prefix.lower()
        if space in _HIDDEN_NAMESPACES or _LANGUAGE.fullmatch(prefix):
            return Fragment(shown if target.startswith(":") or (label and len(prefix) < 4) else "")
        if space in site.namespaces or space in _OTHER_PROJECTS:
            return Fragment(shown if label else "")
    return Fragment(shown, normal_title(target, site) or None)


def _nested_spans(text: str, edge: re.Pattern[str]) -> list[tuple[int, int, bool]]:
    """Return the outermost bracketed spans, and whether each holds others.

    Unmatched brackets count as text.
    """
    spans: list[tuple[int, int, bool]] = []
    opened = []
    for match in edge.finditer(text):
        if match[1]:
            opened.append(match.start())
        elif opened:
            start, holds_others = opened.pop(), False
            while spans and spans[-1][0] > start:
                spans.pop()
                holds_others = True
            spans.append((start, match.end(), holds_others))
    return spans


def _cut(text: str, spans: list[tuple[int, int, bool]]) -> str:
    starts, ends = [start for start, _, _ in spans], [end for _, end, _ in spans]
    return "".join(text[a:b] for a, b in zip([0, *ends], [*starts, len(text)], strict=True))


def _without_nested(text: str, edge: re.Pattern[str]) -> str:
    return _cut(text, _nested_spans(text, edge))


def _without_captions(text: str) -> str:
    """Remove files with linked captions, which are the only links that hold other links."""
    return _cut(text, [span for span in _nested_spans(text, _LINK_EDGE) if span[2]])
