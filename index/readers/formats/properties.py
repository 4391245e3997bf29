"""Reads the title, author and keywords that an office document or e-book declares."""

import re
from contextlib import suppress
from typing import Any
from zipfile import ZipFile

from lxml import etree

from index.readers import limits
from index.readers.cleaning import one_line
from index.readers.zips import read_member

_PART = re.compile(r"docProps/core\.xml|meta\.xml|.*\.opf")


def parse_xml(content: bytes) -> Any:
    return etree.fromstring(content, etree.XMLParser(resolve_entities=False))


def read_properties(archive: ZipFile) -> tuple[str | None, dict[str, Any]]:
    """Return the title and the metadata. Damaged properties are ignored."""
    for member in archive.infolist():
        if _PART.fullmatch(member.filename):
            with suppress(etree.XMLSyntaxError):
                root = parse_xml(read_member(archive, member, limits.MAX_TEXT_BYTES))
                # OpenDocument's `creator` is whoever saved it last.
                authors = _values(root, "initial-creator") or _values(root, "creator")
                listed = ",".join(_values(root, "keywords") + _values(root, "keyword"))
                keywords = [*filter(None, map(str.strip, re.split("[,;]", listed)))]
                metadata = {"author": ", ".join(authors), "keywords": keywords}
                title = next(iter(_values(root, "title")), None)
                return title, {name: value for name, value in metadata.items() if value}
    return None, {}


def _values(root: Any, name: str) -> list[str]:
    return [text for each in root.iter(f"{{*}}{name}") if (text := one_line(each.text or ""))]
