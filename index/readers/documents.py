"""Reads a file into the documents that it holds."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from stat import S_ISREG
from typing import IO

from index.readers import credentials, limits
from index.readers.cleaning import one_line
from index.readers.content import Content
from index.readers.context import Fields, ReadContext
from index.readers.folders import FoundFile, is_in_vault
from index.readers.ocr.recogniser import provisionally_cached
from index.readers.omissions import report_omissions
from index.readers.registry import FORMATS, Format, format_named
from index.readers.skips import Skipped, UnreadableError, failures_as_reasons, too_large
from index.readers.sniffing import detect_format
from index.readers.streams import BLOCK_BYTES, format_suffix, peek, unpacked
from index.text.documents import Document

MAX_TITLE_LINE_LENGTH = 120
"""A longer first line is prose, not a title."""

_TEXT_OF_CREDENTIALS = [FORMATS[name] for name in ("plain", "json", "xml", "table")]
"""The formats in which programs keep credentials. A file's first bytes show whether it has any."""

_OFFICE_DOCUMENTS = [FORMATS[name] for name in ("docx", "office")]
"""The office formats in which people keep lists of passwords."""

_HOLDERS_OF_SCANS = [
    FORMATS[name] for name in ("pdf", "picture", "docx", "mail", "outlook", "mailbox", "archive")
]


def holds_records(path: Path) -> bool:
    """Return whether the name is that of a file with one document per record."""
    format = format_named(format_suffix(path))
    return format is not None and format.holds_records


def may_hold_scans(path: Path) -> bool:
    """Return whether the name is that of a scan, or of a file that may have some in it."""
    return format_named(format_suffix(path)) in _HOLDERS_OF_SCANS


def read_documents(context: ReadContext) -> Iterator[Document | Skipped]:
    """Yield the file's documents, and a `Skipped` for whatever gave none. Bad content never raises.

    A `Skipped` without a line comes last, and fails the file. A document that lacks a part of its
    content is followed by a `Skipped` with the line 0.
    """
    path = context.file.path
    beside = cache(lambda name: _read_neighbour(Path(os.path.normpath(path.parent / name))))
    return read_opened(lambda: path.open("rb"), replace(context, read_neighbour=beside))


def _read_neighbour(path: Path) -> bytes | None:
    with suppress(OSError):
        status = path.lstat()
        if S_ISREG(status.st_mode) and status.st_size <= limits.MAX_TEXT_BYTES:
            return _read_version(path, status.st_mtime_ns, status.st_size)
    return None


@lru_cache(maxsize=1)  # Thousands of files in a row may ask for the same one.
def _read_version(path: Path, *_: int) -> bytes:
    return path.read_bytes()


def read_bytes(
    name: str,
    content: bytes,
    fields: Fields | None = None,
    chose_columns: Callable[[Fields], None] = lambda _: None,
) -> Iterator[Document | Skipped]:
    """Read a file in memory as `read_documents` does. `name` gives the format and the id."""
    file = FoundFile(Path(name), name, None, len(content), 0, 0)
    context = ReadContext(file, fields or Fields(), chose_columns=chose_columns)
    for outcome in read_opened(lambda: nullcontext(io.BytesIO(content)), context):
        if isinstance(outcome, Document):
            outcome = replace(outcome, path=None, modified=outcome.modified or None)
        yield outcome


def read_opened(
    opener: Callable[[], AbstractContextManager[IO[bytes]]], context: ReadContext
) -> Iterator[Document | Skipped]:
    file = context.file
    try:
        credentials.refuse_by_name(file.path.name, file.id)  # a link has two names
        with failures_as_reasons(), opener() as packed:
            stream = unpacked(packed)
            format = detect_format(stream, file.path)
            if format in _TEXT_OF_CREDENTIALS:
                is_document = format_named(format_suffix(file.path)) is not None
                head = peek(stream, BLOCK_BYTES)
                credentials.refuse_by_content(head, file.path.name, is_document)
            if format is FORMATS["archive"]:  # each of its members comes back through here
                yield from format.read(stream, context)
            elif format.holds_records:
                yield from _screen(format.read(stream, context), file, format is FORMATS["sheets"])
            elif file.size > limits.MAX_FILE_BYTES:
                raise too_large("the file", limits.MAX_FILE_BYTES)
            else:
                document = _read_single(stream, format, context)
                yield document
                yield from report_omissions(document, file.id)
    except UnreadableError as error:
        yield error.skipped(file.id)


def _read_single(stream: IO[bytes], format: Format, context: ReadContext) -> Document:
    with provisionally_cached() as disown_pages:
        content, name = context.cache.content(stream, format), context.file.path.name
        if credentials.KEY_MARK in content.text:
            disown_pages()
        is_note = len(content.text) <= credentials.MAX_NOTE_LENGTH and format is FORMATS["markdown"]
        if is_note or format in _OFFICE_DOCUMENTS or credentials.suggests_credentials(name):
            try:
                credentials.refuse_by_text(content.text[:BLOCK_BYTES], name)
            except UnreadableError:
                context.cache.take_used_keys()  # the run erases cached text that no file uses
                raise
    return build_document(content, context.file)


def _screen(
    records: Iterator[Document | Skipped], file: FoundFile, is_workbook: bool
) -> Iterator[Document | Skipped]:
    """Yield the records without their secrets, each with a report of what it lacks."""
    for record in records:
        if isinstance(record, Skipped):
            yield record
            continue
        try:
            if is_workbook:  # A workbook is compressed, so its first bytes were not screened.
                credentials.refuse_login(record)
            if is_workbook and "\t" in record.text:  # a sheet that was read as one document
                credentials.refuse_by_text(record.text[:BLOCK_BYTES], file.path.name)
            document = credentials.without_secrets(record)
        except UnreadableError as error:
            yield error.skipped(file.id, 0)
        else:
            yield document
            yield from report_omissions(document, file.id)


def build_document(content: Content, file: FoundFile) -> Document:
    first_line = None if content.is_titled_by_name else _title_line(content.text)
    title = None if content.is_titled_by_heading and _is_note(file.path) else content.title
    return Document(
        file.id,
        content.text,
        title or first_line or title_from_name(file.path),
        file.label,
        file.id,
        content.metadata,
        file.modified_ns / 1e9 if content.modified is None else content.modified,
        content.page_starts,
    )


def _is_note(path: Path) -> bool:
    """Return whether the file is a note of an Obsidian vault, whose name is its title."""
    is_named = path.stem.lower() not in ("index", "_index", "readme")
    return is_named and path.is_absolute() and is_in_vault(path.parent)


def _title_line(text: str) -> str | None:
    line = text.lstrip()[: MAX_TITLE_LINE_LENGTH + 1].partition("\n")[0]
    is_title = len(line) <= MAX_TITLE_LINE_LENGTH and any(map(str.isalnum, line))
    return one_line(line) if is_title else None


def title_from_name(path: Path) -> str:
    return one_line(Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem)
