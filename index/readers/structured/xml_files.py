"""Reads XML. A known export gives a document for each record, and any other file gives one."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import IO
from xml.etree.ElementTree import Element

from index.readers import limits
from index.readers.cleaning import one_line
from index.readers.content import Content
from index.readers.context import ReadContext
from index.readers.documents import build_document
from index.readers.records.builder import DocumentBuilder
from index.readers.records.columns import Columns
from index.readers.records.lines import Record
from index.readers.records.names import find_name
from index.readers.references.fields import build_documents, reference
from index.readers.skips import SkipKind, Skipped, UnreadableError, too_large
from index.readers.streams import BLOCK_BYTES
from index.readers.structured.free_text import (
    html_text,
    join_paragraphs,
    texts_between_tags,
    xml_texts,
)
from index.readers.structured.xml_elements import (
    MalformedXmlError,
    open_xml,
    read_elements,
    root_name,
)
from index.readers.structured.xml_exports import LISTS, NAME_PARTS, XML_EXPORTS, XmlExport
from index.text.documents import Document

_PATH = re.compile(r"(.*?)(?:@(\w+))?")
_TITLE = re.compile(r"(?:\w+-)?title", re.IGNORECASE)


def read(stream: IO[bytes], context: ReadContext) -> Iterator[Document | Skipped]:
    text = open_xml(stream)
    head = text.read(BLOCK_BYTES)
    root = root_name(head)
    if root == "en-export":
        from index.readers.structured.evernote import read_notes

        yield from read_notes(text, context)
    elif export := next((each for each in XML_EXPORTS if _is_export(each, root, head)), None):
        yield from _read_export(text, export, context)
    else:
        yield build_document(_read_text(text, root), context.file)


def _is_export(export: XmlExport, root: str, head: str) -> bool:
    return root in export.roots and bool(re.search(export.mark, head))


def _read_text(text: IO[str], root: str) -> Content:
    try:
        trees = [tree for _, tree in read_elements(text, {root}, limits.MAX_TEXT_BYTES)]
    except MalformedXmlError:
        text.seek(0)
        if len(source := text.read(limits.MAX_TEXT_BYTES + 1)) > limits.MAX_TEXT_BYTES:
            raise too_large("its text", limits.MAX_TEXT_BYTES) from None
        words, titles = join_paragraphs(texts_between_tags(source)), iter([""])
    else:
        words = join_paragraphs(part for tree in trees for part in xml_texts(tree))
        named = (each for tree in trees for each in tree.iter() if _TITLE.fullmatch(each.tag))
        titles = (one_line(" ".join(xml_texts(each))) for each in named)
    if not any(map(str.isalpha, words)):
        raise UnreadableError(SkipKind.EMPTY, "the file has no text")
    return Content(words, next(filter(None, titles), None), is_titled_by_name=True)


def _read_export(
    text: IO[str], export: XmlExport, context: ReadContext
) -> Iterator[Document | Skipped]:
    def records() -> Iterator[Record]:
        for line, element in read_elements(text, export.records, limits.MAX_RECORD_CHARACTERS):
            if all(element.find(path) is None for path in export.unless.split()):
                yield line, _record(element, export)

    context.note(f"read it as the records of {export.name}")
    if export.is_reference:
        return build_documents(records, context, export.id)
    # As with references, an option that names none of these fields is meant for a table.
    fields, names = context.fields, tuple(export.paths)
    columns = Columns(label=fields.label or "label", is_id_local=export.is_id_local, has_dois=False)
    if fields.text and all(find_name(name, names) for name in fields.text):
        columns = replace(columns, text=fields.text)
    return DocumentBuilder(context, str).documents(records, columns)


def _record(element: Element, export: XmlExport) -> object:
    fields = {}
    for name, paths in export.paths.items():
        found = (_values(element, path, export.is_reference) for path in paths.split())
        fields[name] = [*chain(*found)] if name == "keywords" else next(filter(None, found), [])
    if export.is_reference:
        keywords = (word for each in fields["keywords"] for word in re.split("[;\r\n]", each))
        titles = [*map(one_line, fields["title"])]
        return reference(fields | {"title": titles, "keywords": [*map(str.strip, keywords)]})
    filled = {name: found if name in LISTS else found[0] for name, found in fields.items() if found}
    return {"text": ""} | filled


def _values(record: Element, path: str, is_reference: bool) -> list[str]:
    """Return the texts at a path. A reference's markup is left to the builder, as in RIS."""
    path, attribute = _PATH.fullmatch(path).groups()  # type: ignore[union-attr]
    values = []
    for element in record.iterfind(path):
        if attribute:
            value = element.get(attribute, "")
        elif parts := [child.text or "" for child in element if child.tag in NAME_PARTS]:
            value = ", ".join(parts)
        elif is_reference:
            label = element.get("Label")  # of a section of an abstract
            value = (f"{label}: " if label else "") + "".join(element.itertext())
        elif len(element):
            value = join_paragraphs(xml_texts(element))
        else:
            value = html_text(element.text or "")
        values.append(value.strip())
    return [*filter(None, values)]
