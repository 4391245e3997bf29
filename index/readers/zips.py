"""Opens ZIP files, including office documents, within the limits on their size."""

from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from index.readers import limits
from index.readers.skips import SkipKind, UnreadableError, too_large


def open_zip(stream: IO[bytes]) -> ZipFile:
    try:
        archive = ZipFile(stream)
    except BadZipFile as error:
        raise UnreadableError(SkipKind.UNREADABLE, "it is damaged or cut short") from error
    if len(archive.infolist()) > limits.MAX_ZIP_MEMBERS:
        cause = f"it holds over {limits.MAX_ZIP_MEMBERS:,} files. Unpack it first"
        raise UnreadableError(SkipKind.TOO_LARGE, cause)
    return archive


def read_member(archive: ZipFile, member: ZipInfo, limit: int) -> bytes:
    if member.flag_bits & 1:
        raise UnreadableError(SkipKind.ENCRYPTED, "it needs a password")
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # zipfile bounds no other's output
        raise UnreadableError(
            SkipKind.UNSUPPORTED, "it is not packed with Deflate. Unpack it first"
        )
    if member.file_size > limit:
        raise too_large("its content", limit)
    try:
        with archive.open(member) as content:
            return content.read(member.file_size + 1)  # which unpacks no more, whatever is there
    except BadZipFile as error:
        raise UnreadableError(SkipKind.UNREADABLE, f"it is damaged ({error})") from error
