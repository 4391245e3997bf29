"""Reads plain text, whatever its extension."""

from typing import IO

from index.readers import limits
from index.readers.cleaning import clean_text
from index.readers.content import Content
from index.readers.streams import BLOCK_BYTES, decode, peek, read_whole


def read(stream: IO[bytes]) -> Content:
    return Content(read_text(stream))


def read_text(stream: IO[bytes], declared: str | None = None) -> str:
    if b"\0" in (head := peek(stream, BLOCK_BYTES)):
        decode(head)  # a film is refused as binary at once, not as too large after reading it
    text = decode(read_whole(stream, limits.MAX_TEXT_BYTES), declared)
    return clean_text(text).lstrip("\ufeff").removesuffix("\x1a").strip()  # DOS ends with ^Z
