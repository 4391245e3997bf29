"""Gives a reference to a publication the same fields, whichever format it came in."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from index.readers.context import ReadContext
from index.readers.records.builder import DocumentBuilder, Records
from index.readers.records.columns import Columns
from index.readers.records.exports import NO_TEXT
from index.readers.records.markup import reference_text
from index.readers.records.names import find_name
from index.readers.skips import SkipKind, Skipped, UnreadableError
from index.text.documents import Document

FIELDS = (
    *("title", "abstract", "authors", "year", "doi", "journal", "keywords", "type", "url"),
    *("volume", "issue", "pages", "publisher", "issn", "language", "original_title"),
)
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_NO_PAGES = re.compile(r"(?i)\W*(?:n\.? ?pag|no pagination|unpaginated)")
_DASH = re.compile(r" ?[-–—]+ ?")
_DOI = re.compile(r"10\.\d+/\S+")


def reference(values: dict[str, list[str]]) -> dict[str, object] | UnreadableError:
    """Build a reference's record from each field's values, which are listed best first.

    `pages` may have only the first page. `last_page` then has the other.
    """
    filled = {name: [x for x in items if x and x not in NO_TEXT] for name, items in values.items()}
    filled["year"] = _matches(_YEAR, filled.get("year", []))
    filled["doi"] = _matches(_DOI, filled.get("doi", []))
    filled["pages"] = _join_pages(filled.get("pages", []), filled.pop("last_page", []))
    if filled.get("original_title", [])[:1] == filled.get("title", [])[:1]:
        filled["original_title"] = []
    record: dict[str, object] = {name: items[0] for name, items in filled.items() if items}
    if "title" not in record and "abstract" not in record:
        return UnreadableError(SkipKind.EMPTY, "the reference has no title or abstract")
    if filled["year"]:
        record["year"] = int(filled["year"][0])
    for name in record.keys() & {"abstract", "authors", "keywords"}:
        record[name] = list(dict.fromkeys(filled[name]))
    return record


def build_documents(
    records: Records, context: ReadContext, id: str = "id", is_id_local: bool = False
) -> Iterator[Document | Skipped]:
    """Yield the references as documents.

    A field option applies only if it names a field of a reference. Others are meant for tables.
    """
    fields = context.fields
    columns = Columns(("abstract",), id=id, is_id_local=is_id_local, label=fields.label or "label")
    if fields.text and all(find_name(name, FIELDS) for name in fields.text):
        columns = replace(columns, text=fields.text)
    if fields.id and find_name(fields.id, (*FIELDS, id)):
        columns = replace(columns, id=fields.id, is_id_local=False)
    return DocumentBuilder(context, reference_text).documents(records, columns)


def _join_pages(firsts: Sequence[str], lasts: Sequence[str]) -> list[str]:
    """Return the pages in one form, such as 212-222."""
    if not (firsts := [each for each in firsts if not _NO_PAGES.match(each)]):
        return []
    pages = _DASH.sub("-", firsts[0])
    return [f"{pages}-{lasts[0]}" if lasts and "-" not in pages and lasts[0] != pages else pages]


def _matches(pattern: re.Pattern[str], values: Sequence[str]) -> list[str]:
    return [match[0] for value in values if (match := pattern.search(value))]
