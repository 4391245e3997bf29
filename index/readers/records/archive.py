"""The files in a ZIP archive, read in memory as they would be on disk."""

import io
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache, partial
from operator import itemgetter
from pathlib import Path
from typing import IO
from zipfile import ZipFile, ZipInfo
from zlib import crc32

from index.readers import limits
from index.readers.cleaning import one_line
from index.readers.context import ReadContext
from index.readers.documents import holds_records, read_opened
from index.readers.folders import HIDDEN_PREFIXES, FoundFile, is_asset
from index.readers.skips import SkipKind, Skipped, UnreadableError, too_large
from index.readers.zips import open_zip, read_member
from index.text.documents import Document

_UTF8_FLAG = 0x800
_NAME_ENCODINGS = (
    *("cp850", "cp852", "cp857", "cp866", "cp737", "cp862", "cp720", "cp874", "cp1251", "cp1252"),
    *("gb18030", "big5", "cp932", "cp949"),
)
"""The code pages in which Windows writes the names in a ZIP, without saying which."""


def read(stream: IO[bytes], context: ReadContext) -> Iterator[Document | Skipped]:
    """A member's id is the archive's, then # and its name. Its skips have the line 0."""
    if context.is_member:
        raise UnreadableError(SkipKind.UNSUPPORTED, "a ZIP inside a ZIP. Unpack the outer one")
    size = stream.seek(0, io.SEEK_END)
    room = limit = max(limits.ZIP_ALLOWANCE_BYTES, size * limits.MAX_ZIP_RATIO)
    with open_zip(stream) as archive:
        members = _members(archive)
        if sum(member.file_size for _, member in members) > limit:
            raise too_large("the unpacked archive", limit)
        if members and all(member.flag_bits & 1 for _, member in members):
            raise UnreadableError(SkipKind.ENCRYPTED, "the archive needs a password")
        if not members:
            raise UnreadableError(SkipKind.EMPTY, "the archive has no documents")
        has_one_root = len({name.partition("/")[0] for name, _ in members}) == 1
        read_neighbour = _neighbour_reader(archive, dict(members))
        readings = []
        for (name, member), suffix in zip(members, _id_suffixes(members), strict=True):
            folders = name.split("/")[has_one_root:-1]
            file = _file(context.file, name, member, folders[0] if folders else None)
            file = replace(file, id=file.id + suffix)
            former = f"{context.file.id}#{_tidy(_decode_name(member, 'cp437'))}{suffix}"
            renamed = context.renamed and _report_renaming(context.renamed, former, file.id)
            beside = partial(read_neighbour, posixpath.dirname(name))
            inner = replace(
                context, file=file, is_member=True, renamed=renamed, read_neighbour=beside
            )
            readings.append((name, member, inner))
        clashing = _tables_whose_ids_clash(archive, [each[1:] for each in readings], limit)
        ids: set[str] = set()
        for name, member, inner in readings:
            file = inner.file
            for outcome in _read_member(archive, member, inner):
                if isinstance(outcome, Document) and file.id in clashing:
                    own = outcome.id.removeprefix(f"{file.id}#")
                    outcome = replace(outcome, id=f"{file.id}#{own}")
                if isinstance(outcome, Document) and outcome.id in ids:
                    cause = f"{outcome.id!r} is in an earlier file, with the same text"
                    outcome = Skipped.because(file.id, SkipKind.REPEATED_ID, cause)
                if isinstance(outcome, Skipped):
                    yield Skipped(context.file.id, outcome.kind, f"{name}: {outcome}", 0)
                elif (room := room - len(outcome.text)) < 0:  # a member may be packed again
                    raise too_large("the text of the archive", limit)
                else:
                    ids.add(outcome.id)
                    yield replace(outcome, path=context.file.id)


def _tables_whose_ids_clash(
    archive: ZipFile, members: list[tuple[ZipInfo, ReadContext]], limit: int
) -> set[str]:
    """Return the members that give one id to different texts, as when each counts from 1.

    None of them keeps its bare ids, or dropping one would hand its labels to another's rows.
    """
    tables = [(member, context) for member, context in members if holds_records(context.file.path)]
    texts, size = defaultdict[str, dict[str, int]](dict), 0
    for member, context in tables if len(tables) > 1 else ():
        quiet = ReadContext(context.file, context.fields, is_member=True)
        for outcome in _read_member(archive, member, quiet):
            if isinstance(outcome, Document):
                if (size := size + len(outcome.text)) > limit:
                    raise too_large("the text of the archive", limit)
                texts[outcome.id][context.file.id] = hash(outcome.text)
    return {file for by_file in texts.values() if len({*by_file.values()}) > 1 for file in by_file}


def _members(archive: ZipFile) -> list[tuple[str, ZipInfo]]:
    encoding = _detect_name_encoding(archive.infolist())
    members = [
        (_tidy(_unicode_path(member) or _decode_name(member, encoding)), member)
        for member in archive.infolist()
    ]
    return [
        (name, member)
        for name, member in sorted(members, key=itemgetter(0))
        if not name.endswith("/")
        and not is_asset(name.rpartition("/")[2])
        and not any(part.startswith((*HIDDEN_PREFIXES, "__MACOSX")) for part in name.split("/"))
    ]


def _id_suffixes(members: list[tuple[str, ZipInfo]]) -> Iterator[str]:
    """Yield what each member adds to its id, which is nothing unless others have its name.

    Namesakes are told apart by the checksum of their spelling or, if that is the same too, of
    their content. So none takes over another's id, and labels, when the archive is reordered.
    """
    names = Counter(name for name, _ in members)
    spellings = Counter(member.filename for _, member in members)
    copies = Counter[tuple[str, int]]()
    for name, member in members:
        checksum = crc32(member.filename.encode(errors="replace"))
        if spellings[member.filename] > 1:
            checksum ^= member.CRC
        copies[name, checksum] += 1
        copy = copies[name, checksum]
        yield "" if names[name] == 1 else f"#{checksum:08x}" + (f"-{copy}" if copy > 1 else "")


def _neighbour_reader(
    archive: ZipFile, members: dict[str, ZipInfo]
) -> Callable[[str, str], bytes | None]:
    """Return a function that reads a member, given a folder and a path from there."""

    @lru_cache(maxsize=1)
    def read_named(name: str) -> bytes | None:
        with suppress(KeyError, UnreadableError):
            return read_member(archive, members[name], limits.MAX_TEXT_BYTES)
        return None

    return lambda folder, path: read_named(posixpath.normpath(posixpath.join(folder, path)))


def _report_renaming(
    renamed: Callable[[str, str], None], former: str, id: str
) -> Callable[[str, str], None]:
    """Report the id that a member had while its name was garbled, and do so for its records."""
    if former != id:
        renamed(former, id)
    return lambda old, new: renamed(old.replace(id, former, 1), new)


def _legacy_name(member: ZipInfo) -> bytes:
    """Return the bytes of a name that is not UTF-8. macOS writes UTF-8 and does not say so."""
    if member.flag_bits & _UTF8_FLAG:
        return b""
    name = member.orig_filename.encode("cp437")
    return b"" if name.decode(errors="ignore").encode() == name else name


def _decode_name(member: ZipInfo, encoding: str) -> str:
    if member.flag_bits & _UTF8_FLAG:
        return member.filename
    name = member.orig_filename.encode("cp437")
    return name.decode(encoding if _legacy_name(member) else "utf-8", "replace")


def _detect_name_encoding(members: list[ZipInfo]) -> str:
    """Guess one code page from all the names. Their ASCII parts would only mislead the guess."""
    parts = (part for member in members for part in re.split(rb"[/.]", _legacy_name(member)))
    if not (sample := b"\n".join(sorted({part for part in parts if not part.isascii()}))):
        return "cp437"
    import chardet

    guess = chardet.detect(sample, prefer_superset=True, include_encodings=_NAME_ENCODINGS)
    return guess["encoding"] or "cp437"


def _unicode_path(member: ZipInfo) -> str | None:
    """Return the name in Info-ZIP's extra field, unless the file has been renamed since."""
    mark = b"\1" + crc32(_legacy_name(member)).to_bytes(4, "little")
    if not (field := re.search(b"up(..)" + re.escape(mark), member.extra, re.DOTALL)):
        return None
    end = field.end(1) + int.from_bytes(field[1], "little")
    return member.extra[field.end() : end].decode(errors="replace")


def _tidy(name: str) -> str:
    parts = one_line(name).replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in (".", ".."))


def _file(archive: FoundFile, name: str, member: ZipInfo, folder: str | None) -> FoundFile:
    modified_ns = archive.modified_ns
    with suppress(ValueError):
        modified_ns = int(datetime(*member.date_time, tzinfo=UTC).timestamp()) * 10**9
    id = f"{archive.id}#{name}"
    return FoundFile(Path(name), id, archive.label or folder, member.file_size, modified_ns, 0)


def _read_member(
    archive: ZipFile, member: ZipInfo, context: ReadContext
) -> Iterator[Document | Skipped]:
    return read_opened(
        lambda: nullcontext(io.BytesIO(read_member(archive, member, limits.MAX_FILE_BYTES))),
        context,
    )
