"""Converts HTML in the cells of an export to text. Text that only mentions a tag is unchanged."""

import re
from html import unescape

_BLOCKS = "html|body|div|p|h[1-6]|[uo]l|table|blockquote|pre"
_OTHERS = "a|b|br|code|em|font|hr|i|img|li|o:p|s|scp|span|strong|su[bp]|t[dhr]|tbody|thead|u"
_OPENS_WITH_BLOCK = re.compile(rf"\s*<(?:!doctype|{_BLOCKS})[\s>]", re.IGNORECASE)
_KNOWN_TAG = re.compile(f"{_BLOCKS}|{_OTHERS}", re.IGNORECASE)
_TAG = re.compile(r"<(/?)([a-z][\w:]*+)(?:\s[^<>]*+)?/?>", re.IGNORECASE)
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{2,6}|#x[\da-fA-F]{2,5});")


def value_text(value: str) -> str:
    """Return a JSON value as text. It is converted only if it is HTML from end to end."""
    is_html = _OPENS_WITH_BLOCK.match(value) and value.rstrip().endswith(">") and "</" in value
    return _render(value) if is_html else value


def cell_text(cell: str) -> str:
    """Return a table's cell or a reference's field as text, converting loose tags and entities."""
    tags = _TAG.findall(cell) if "<" in cell else []
    if not tags:
        return _ENTITY.sub(lambda entity: unescape(entity[0]), cell) if "&" in cell else cell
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
