"""Reads the citation of a publication from a document's fields, whatever its export calls them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

from index.readers.records.names import bare
from index.text.documents import Document

FIELD_NAMES = {
    "authors": ("authors", "author", "author full names", "author(s)", "author names", "au"),
    "year": ("year", "publication year", "pub year", "published year", "py"),
    "journal": (
        *("journal", "source title", "publication title", "journal/book", "journal name"),
        *("secondary title", "container-title", "so"),
    ),
    "volume": ("volume", "vol", "vl"),
    "issue": ("issue", "number"),
    "pages": ("pages", "page", "pagination"),
    "first_page": ("page start", "start page", "first page", "bp", "article number", "art. no."),
    "last_page": ("page end", "end page", "last page", "ep"),
    "doi": ("doi", "di", "doi link"),
    "pmid": ("pmid", "pubmed id"),
    "issn": ("issn", "isbn"),
    "publisher": ("publisher",),
    "language": ("language",),
    "original_title": ("original title",),
    "keywords": ("keywords", "author keywords", "manual tags"),
    "type": ("type", "document type", "item type", "type of reference", "publication type"),
    "url": ("url", "link"),
}
"""The names of each field in our readers and in the databases' tables, the best first."""

_DOI = re.compile(r"10\.\d+/\S+")
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_NEXT_AUTHOR = re.compile(r";|\n|\sand\s|\s//\s")
NAME_WITH_INITIALS = re.compile(r"[^,]+ (?:[A-Z][.-]*){1,4}")  # as in "Smith J.A."


@dataclass(frozen=True)
class Reference:
    """A citation as its source spells it. A field that the source lacks is empty."""

    title: str
    abstract: str
    authors: tuple[str, ...]
    keywords: tuple[str, ...]
    year: str
    pages: str
    doi: str
    journal: str = ""
    volume: str = ""
    issue: str = ""
    pmid: str = ""
    issn: str = ""
    publisher: str = ""
    language: str = ""
    original_title: str = ""
    type: str = ""
    url: str = ""

    @classmethod
    def from_document(cls, document: Document) -> "Reference":
        values = find_fields(document.metadata)
        authors, keywords = values.pop("authors", ()), values.pop("keywords", ())
        texts = {name: "; ".join(_list_texts(value)) for name, value in values.items()}
        ends = [texts.pop("first_page", ""), texts.pop("last_page", "")]
        year, doi = _YEAR.search(texts.pop("year", "")), _DOI.search(unquote(texts.pop("doi", "")))
        return cls(
            title=document.title or "",
            abstract=read_abstract(document),
            authors=tuple(_split_authors(authors)),
            keywords=tuple(_split(keywords, ";")),
            year=year[0] if year else "",
            pages=texts.pop("pages", "") or "-".join(filter(None, ends)),
            doi=doi[0] if doi else "",
            **texts,
        )


def is_reference(document: Document) -> bool:
    """Return whether the document is a record that cites a publication."""
    if not document.title or document.path == document.id:
        return False
    fields = find_fields(document.metadata).keys()
    return bool(fields & {"doi", "pmid", "journal"}) or fields >= {"authors", "year"}


def read_abstract(document: Document) -> str:
    """Return a record's text without the title that it opens with."""
    if not document.title:
        return document.text
    is_title_alone = document.text == document.title
    return "" if is_title_alone else document.text.removeprefix(f"{document.title}\n\n")


def find_fields(metadata: Mapping[str, object]) -> dict[str, object]:
    """Return the filled fields of a citation, under the keys of `FIELD_NAMES`."""
    return {
        name: value
        for name, key in reversed(_match_keys(tuple(metadata)))
        if (value := metadata[key]) not in (None, "", [])
    }


@lru_cache(maxsize=1024)
def _match_keys(keys: tuple[str, ...]) -> list[tuple[str, str]]:
    by_name = {bare(key): key for key in reversed(keys)}
    return [
        (field, by_name[bare(name)])
        for field, names in FIELD_NAMES.items()
        for name in names
        if bare(name) in by_name
    ]


def _list_texts(value: object) -> list[str]:
    if isinstance(value, list | tuple):
        return [text for each in value for text in _list_texts(each)]
    if isinstance(value, float) and value.is_integer():  # A data frame with gaps has 12.0 for 12.
        value = int(value)
    return [str(value).strip()] if isinstance(value, str | int | float) else []


def _split(value: object, separator: str | re.Pattern[str]) -> list[str]:
    """Return the items of a list, or the parts of a table's cell."""
    parts = re.split(separator, value) if isinstance(value, str) else _list_texts(value)
    return [part.strip() for part in parts if part.strip()]


def _split_authors(value: object) -> list[str]:
    names = _split(value, _NEXT_AUTHOR)
    if isinstance(value, str) and len(names) == 1:  # A comma may part authors, or one's names.
        parts = _split(value, ",")
        return parts if all(map(NAME_WITH_INITIALS.fullmatch, parts)) else names
    return names
