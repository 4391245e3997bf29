"""Reads the notes of an Evernote export, each with its attachments."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from email.message import Message
from typing import IO, Any
from xml.etree.ElementTree import Element, tostring

from index.readers import limits
from index.readers.cleaning import one_line, with_title
from index.readers.content import Content
from index.readers.context import ReadContext
from index.readers.documents import build_document
from index.readers.formats.html import fragment_paragraphs, joined
from index.readers.formats.mail.attachments import read_attachments
from index.readers.identity import RecordIds
from index.readers.omissions import SECRET_ATTACHMENTS, UNREAD_ATTACHMENTS
from index.readers.skips import SkipKind, Skipped, UnreadableError, failures_as_reasons
from index.readers.structured.xml_elements import read_elements
from index.text.documents import RECOGNISED_ATTACHMENTS, Document

_ENCRYPTED = re.compile(r"<en-crypt\b[^<>]*+>[^<]*+</en-crypt>")
_MEDIA_TYPE = re.compile(r"[\w.+-]+/[\w.+-]+")


def read_notes(text: IO[str], context: ReadContext) -> Iterator[Document | Skipped]:
    """Yield the notes. The export gives them no id, so one is named by when it was created."""

    def notes() -> Iterator[tuple[int, Element]]:
        return read_elements(text, {"note"}, limits.MAX_FILE_BYTES)

    created = []
    with suppress(UnreadableError):  # The pass that builds the documents reports it.
        for _, note in notes():
            created.append(_field(note, "created").encode())
    ids = RecordIds(context.file.id, created)
    for line, note in notes():
        whole = "\n".join(_field(note, name) for name in ("title", "created", "content"))
        id = ids.identify(_field(note, "created").encode(), whole.encode())
        try:
            with failures_as_reasons():
                content = _content(note)
            yield replace(build_document(content, context.file), id=id)
        except UnreadableError as error:
            yield error.skipped(context.file.id, line)
    if not created:
        raise UnreadableError(SkipKind.EMPTY, "the file has no notes")


def _field(element: Element, path: str) -> str:
    return one_line(element.findtext(path) or "")


def _content(note: Element) -> Content:
    title = _field(note, "title")
    # The markup is mostly quoted as text, but the phone's app may write it as elements.
    elements = (tostring(each, "unicode") for each in note.iterfind("content/*"))
    markup = "".join([note.findtext("content") or "", *elements])
    body = joined(fragment_paragraphs(_ENCRYPTED.sub("", markup)))
    parts = [_attachment(resource, is_shown=bool(body)) for resource in note.iterfind("resource")]
    attached = read_attachments(parts)
    tasks = [_field(task, "title") for task in note.iterfind("task")]
    text = with_title(title, "\n\n".join(filter(None, [body, *tasks, *attached.texts])))
    if not text:
        raise UnreadableError(SkipKind.EMPTY, "the note has no text")
    created, updated = _time(note, "created"), _time(note, "updated")
    metadata: dict[str, Any] = {
        "tags": [one_line(tag.text) for tag in note.iterfind("tag") if tag.text],
        "author": _field(note, "note-attributes/author"),
        "url": _field(note, "note-attributes/source-url"),
        "created": created and created.isoformat(),
        "attachments": [name for part in parts if (name := part.get_filename())],
        UNREAD_ATTACHMENTS: attached.unread,
        SECRET_ATTACHMENTS: attached.secret,
        RECOGNISED_ATTACHMENTS: attached.recognised,
    }
    changed = updated or created
    return Content(
        text,
        title or None,
        {name: value for name, value in metadata.items() if value},
        modified=changed.timestamp() if changed else None,
    )


def _time(note: Element, name: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.strptime(_field(note, name), "%Y%m%dT%H%M%S%z")
    return None


def _attachment(resource: Element, is_shown: bool) -> Message:
    """Return a resource as a part of an e-mail, in which a picture among words is no attachment."""
    part = Message()
    if _MEDIA_TYPE.fullmatch(kind := _field(resource, "mime")):
        part["Content-Type"] = kind
    part["Content-Transfer-Encoding"] = "base64"
    if is_shown:
        part["Content-ID"] = "<resource>"
    if name := _field(resource, "resource-attributes/file-name"):
        part.add_header("Content-Disposition", "inline", filename=name)
    part.set_payload((resource.findtext("data") or "").encode("ascii", "ignore").decode())
    return part
