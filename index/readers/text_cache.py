"""Caches the text of slow formats by content hash, so that a moved file is not parsed again."""

import hashlib
import json
from dataclasses import astuple, replace
from pathlib import Path
from typing import IO

from index.base.disk_cache import DiskCache
from index.readers.content import Content
from index.readers.registry import Format, read_content
from index.readers.streams import BLOCK_BYTES

FILE_NAME = "texts.sqlite"


class TextCache(DiskCache):
    def __init__(self, folder: Path | None = None) -> None:
        super().__init__(folder / FILE_NAME if folder else None)
        self._used: list[str] = []

    def content(self, stream: IO[bytes], format: Format) -> Content:
        if not format.is_slow or self._path is None:
            return read_content(stream, format)
        key = _key(stream, format)
        if stored := self.get(key):
            self._used.append(key)
            content = Content(*json.loads(stored))
            return replace(content, page_starts=tuple(content.page_starts))
        content = read_content(stream, format)
        if not content.has_scans:  # Those are cached page by page.
            self._used.append(key)
            self.put(key, json.dumps(astuple(content)).encode())
        return content

    def take_used_keys(self) -> list[str]:
        """Return the keys that `content` has used since the last call."""
        used, self._used = self._used, []
        return used


def _key(stream: IO[bytes], format: Format) -> str:
    digest = hashlib.sha256(f"{format.module} {format.version}\n".encode())
    while block := stream.read(BLOCK_BYTES):
        digest.update(block)
    stream.seek(0)
    return digest.hexdigest()[:32]
