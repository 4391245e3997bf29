"""Opens files as bytes, unpacking gzip, and decodes bytes as text."""

import gzip
import io
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from index.readers import limits
from index.readers.skips import SkipKind, UnreadableError, too_large

GZIP_MAGIC = b"\x1f\x8b"
BLOCK_BYTES = 1 << 16

_WIDE_OR_BINARY = re.compile(rb"\0\w\0+\w\0|\0.?[\1-\7]")  # other NULs only pad an export

ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "koi8-r", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("gb18030", "big5", "cp932", "euc-jp", "cp949"),
)
"""The encodings in common use. Offered all of them, a detector picks rare ones for short texts."""


def format_suffix(path: Path) -> str:
    """Return the extension that names the format: `.csv` for `Books.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file as a seekable stream, unpacking it if it is gzipped."""
    with path.open("rb") as file:
        yield unpacked(file)


def unpacked(file: IO[bytes]) -> IO[bytes]:
    """Return a seekable stream of the file, unpacked if it is gzipped.

    The content decides, because browsers unpack a download and leave `.gz` in its name.
    """
    if not file.seekable():
        file = io.BytesIO(read_whole(file, limits.MAX_FILE_BYTES))
    if peek(file, len(GZIP_MAGIC)) != GZIP_MAGIC:
        return file
    return io.BufferedReader(_BoundedGzip(file), BLOCK_BYTES)


class _BoundedGzip(io.RawIOBase):
    def __init__(self, packed: IO[bytes]) -> None:
        size = packed.seek(0, io.SEEK_END)
        packed.seek(0)
        self._limit = max(limits.GZIP_ALLOWANCE_BYTES, size * limits.MAX_GZIP_RATIO)
        self._gzip = gzip.GzipFile(fileobj=packed, mode="rb")

    def readinto(self, buffer: Any) -> int:
        count = self._gzip.readinto(buffer)
        if self._gzip.tell() > self._limit:
            raise UnreadableError(
                SkipKind.TOO_LARGE,
                f"it unpacks to over {limits.MAX_GZIP_RATIO} times its size. "
                "Unpack it first, if it is genuine",
            )
        return count

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._gzip.seek(offset, whence)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True


def peek(stream: IO[bytes], count: int) -> bytes:
    head = stream.read(count)
    stream.seek(0)
    return head


def read_whole(stream: IO[bytes], limit: int) -> bytes:
    content = io.BytesIO()
    while block := stream.read(BLOCK_BYTES):
        content.write(block)
        if content.tell() > limit:
            raise too_large("its content", limit)
    return content.getvalue()


def as_text(stream: IO[bytes], declared: str | None = None, scan: float = math.inf) -> IO[str]:
    """Return the stream as text with Unix line ends.

    `declared` is the charset that the content claims. After `scan` bytes of ASCII it is UTF-8.
    """
    encoding = _encoding(_non_ascii_sample(stream, scan), declared)
    return io.TextIOWrapper(stream, encoding, errors="replace")


def decode(content: bytes, declared: str | None = None) -> str:
    return as_text(io.BytesIO(content), declared).read()


def _non_ascii_sample(stream: IO[bytes], scan: float) -> bytes:
    """Return the first stretch that is not plain ASCII, which may be far down a table."""
    while (block := stream.read(BLOCK_BYTES)) and block.isascii() and b"\0" not in block:
        if (scan := scan - len(block)) < 0:
            break
    sample = block + stream.read(BLOCK_BYTES)
    stream.seek(0)
    return sample


def _encoding(sample: bytes, declared: str | None) -> str:
    if not _WIDE_OR_BINARY.search(sample):
        if not sample.isascii() and _is_utf8(sample):  # whatever it declares
            return "utf-8-sig"
        if codec := declared and legacy_codec(declared):  # ISO-2022-JP looks like ASCII
            return codec
        if sample.isascii():
            return "utf-8-sig"
    import chardet

    guess = chardet.detect(sample, prefer_superset=True, include_encodings=ENCODINGS)
    if guess["encoding"] is None:
        kind = guess["mime_type"]
        known = f" ({kind})" if kind and kind != "application/octet-stream" else ""
        raise UnreadableError(SkipKind.BINARY, f"not text or a known format{known}")
    return guess["encoding"]


def legacy_codec(label: str) -> str | None:
    """Return the codec that browsers use for a charset label.

    The result is None for an unknown label, and for Unicode, which the bytes themselves show.
    """
    import webencodings

    found = webencodings.lookup(label)
    if not found or found.name.startswith(("utf", "x-user", "replacement")) or "ascii" in label:
        return None
    return str(found.codec_info.name)


def _is_utf8(sample: bytes) -> bool:
    """Return whether the sample is UTF-8, allowing for a stray byte.

    A detector would garble every accent in the file because of that byte.
    """
    text = sample.decode("utf-8", "ignore")
    valid = len(text.encode())
    return 4 * (len(sample) - valid) <= valid - len(text.encode("ascii", "ignore"))


def record_too_large() -> UnreadableError:
    return too_large("a record", limits.MAX_RECORD_CHARACTERS)


def bounded_lines(text: IO[str]) -> Iterator[str | None]:
    """Yield each line, or None for a line past the limit, which is never held whole."""
    limit = limits.MAX_RECORD_CHARACTERS
    while line := text.readline(limit + 1):
        if len(line) <= limit:
            yield line
            continue
        while line and not line.endswith("\n"):
            line = text.readline(limit)
        yield None
