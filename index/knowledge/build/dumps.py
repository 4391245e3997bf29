"""A streaming reader of MediaWiki XML dumps."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lxml import etree

from index.base.errors import SearcherError

_UNPACKERS: dict[bytes, Callable[..., Any]] = {
    b"BZ": bz2.open,
    b"\x1f\x8b": gzip.open,
    b"\xfd7": lzma.open,
}
"""Decompressors by magic number, since a browser may unpack a download but keep its name."""
_REMEDY = (
    "Give a pages-articles dump (.xml, .bz2, .gz or .xz), such as those at dumps.wikimedia.org"
)


@dataclass(frozen=True)
class Site:
    namespaces: frozenset[str] = frozenset()
    """The names of the site's namespaces, in lower case."""
    capitalises: bool = True
    """Whether `[[apple]]` leads to "Apple"."""


@dataclass(frozen=True)
class Page:
    site: Site
    title: str
    wikitext: str
    redirect: str | None


def read_pages(dump: Path) -> Iterator[Page]:
    """Yield the pages of the main namespace, each at its last revision."""
    try:
        with dump.open("rb") as raw, _UNPACKERS.get(raw.peek(2)[:2], nullcontext)(raw) as file:
            yield from _parse(file, dump)
    except FileNotFoundError as error:
        raise SearcherError(f"no dump at {dump}", _REMEDY) from error
    except EOFError as error:
        raise _truncated(dump) from error
    except (OSError, lzma.LZMAError, zlib.error) as error:
        raise SearcherError(f"cannot read {dump} ({error})", _REMEDY) from error


def _parse(file: Any, dump: Path) -> Iterator[Page]:
    site, is_dump = Site(), False
    events = etree.iterparse(
        file,
        events=("start", "end"),
        tag=("{*}mediawiki", "{*}siteinfo", "{*}page"),
        resolve_entities=False,
    )
    try:
        for event, element in events:
            kind = etree.QName(element).localname
            is_dump = is_dump or kind == "mediawiki"
            if not is_dump:
                break
            if event == "end" and kind == "siteinfo":
                names = (name.text for name in element.iterfind(".//{*}namespace"))
                site = Site(
                    frozenset(name.lower() for name in names if name),
                    element.findtext("{*}case") != "case-sensitive",
                )
            elif event == "end" and kind == "page":
                if page := _article(element, site):
                    yield page
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
    except etree.XMLSyntaxError as error:
        if is_dump and not file.read(1):
            raise _truncated(dump) from error
        if is_dump:
            raise SearcherError(f"{dump} is damaged ({error.msg})", "Download it again") from error
    if not is_dump:
        raise SearcherError(f"{dump} is not a MediaWiki XML dump", _REMEDY)


def _article(page: Any, site: Site) -> Page | None:
    title, namespace = page.findtext("{*}title", ""), page.findtext("{*}ns")
    if namespace is None:  # dumps before schema 0.6 say it in the title alone
        prefix, colon, _ = title.partition(":")
        namespace = prefix if colon and prefix.lower() in site.namespaces else "0"
    if namespace != "0" or not title:
        return None
    texts, redirect = page.findall("{*}revision/{*}text"), page.find("{*}redirect")
    wikitext = (texts[-1].text if texts else None) or ""
    return Page(site, title, wikitext, None if redirect is None else redirect.get("title"))


def _truncated(dump: Path) -> SearcherError:
    return SearcherError(f"{dump} is truncated: it ends in mid-stream", "Download it again")
