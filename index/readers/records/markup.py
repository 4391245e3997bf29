"""Converts HTML in the cells of an export to text. Text that only mentions a tag is unchanged."""

import re
from html import unescape

_BLOCKS = "html|body|div|p|h[1-6]|[uo]l|table|blockquote|pre"
_OTHERS = "a|b|br|code|em|font|hr|i|img|li|o:p|s|scp|span|strong|su[bp]|t[dhr]|tbody|thead|u"
_OPENS_WITH_BLOCK = re.compile(rf"\s*<(?:!doctype|{_BLOCKS})[\s>]", re.IGNORECASE)
_KNOWN_TAG = re.compile(f"{_BLOCKS}|{_OTHERS}", re.IGNORECASE)
_TAG = re.compile(r"<(/?)([a-z][\w:]*+)(?:\s[^<>]*+)?/?>", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{2,6}|#x[\da-fA-F]{2,5});")

_PUBLISHERS_TAG = re.compile(
    r"</(?:(?:jats|mml|ns\d):[\w-]+|italic|bold|sc|inf|underline|AbstractText|sec)>", re.IGNORECASE
)
_ANY_TAG = re.compile(r"</?(?:\w+:)?([a-zA-Z][\w-]*+)((?:\s++[\w:-]++=[^<>]*+)?)\s*+/?>")
_PUBLISHERS_BLOCKS = {"p", "sec", "title", "abstracttext", "list-item", "break", "br", "h4"}
_SECTION_LABEL = re.compile(r'\bLabel="([^"]+)"')
_NOT_THE_ABSTRACT = re.compile(
    r"<(?:jats:)?title>Abstract</(?:jats:)?title>|<CopyrightInformation>[^<]*+</\w+>"
    r"|<(?:jats:tex-math|mml:annotation)\b[^<>]*+>[^<]*+</[\w:-]+>",
    re.IGNORECASE,
)
_ESCAPED_TAG = re.compile(
    r"&lt;(/?(?:jats:[\w-]+|[ibp]|em|strong|su[bp]|inf|italic|bold|br ?/?))&gt;"
)


def reference_text(value: str) -> str:
    """Return a reference's field as text. Databases leave tags in it, and may escape them too."""
    if "&lt;/" in value:
        value = _ESCAPED_TAG.sub(r"<\1>", value)
    return cell_text(value)


def _has_publishers_tags(value: str) -> bool:
    return "</" in value and "`" not in value and bool(_PUBLISHERS_TAG.search(value))


def _without_publishers_tags(value: str) -> str:
    """Remove the tags of JATS, MathML and PubMed, in which publishers hand on their abstracts."""

    def replace(tag: re.Match[str]) -> str:
        label = _SECTION_LABEL.search(tag[2])
        is_block = tag[1].lower() in _PUBLISHERS_BLOCKS
        return ("\n\n" if is_block else "") + (f"{label[1]}: " if label else "")

    text = _unescape(_ANY_TAG.sub(replace, _NOT_THE_ABSTRACT.sub("", value)))
    return "\n\n".join(filter(None, (" ".join(part.split()) for part in text.split("\n\n"))))


def _unescape(text: str) -> str:
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text) if "&" in text else text


def value_text(value: str) -> str:
    """Return a JSON value as text. It is converted only if it is HTML from end to end."""
    if value.startswith("<jats:"):
        return _without_publishers_tags(value)
    is_html = _OPENS_WITH_BLOCK.match(value) and value.rstrip().endswith(">") and "</" in value
    return _render(value) if is_html else value


def cell_text(cell: str) -> str:
    """Return a table's cell or a reference's field as text, converting loose tags and entities."""
    tags = _TAG.findall(cell) if "<" in cell else []
    if not tags:
        return _unescape(cell)
    if _has_publishers_tags(cell):
        return _without_publishers_tags(cell)
    if not any(closing or name.lower() == "br" for closing, name in tags):
        return cell
    if _OPENS_WITH_BLOCK.match(cell):
        return _render(cell)
    if "`" in cell or not all(_KNOWN_TAG.fullmatch(name) for _, name in tags):
        return cell
    # Outside the tags it is plain text, with its own line breaks and its own "a<b".
    escaped = re.sub(f"({_TAG.pattern})|<", lambda match: match[1] or "&lt;", cell, flags=re.I)
    return _render(escaped.replace("\n", "<br>"))


def _render(source: str) -> str:
    from index.readers.formats.html import fragment_paragraphs, joined

    return joined(fragment_paragraphs(source))
