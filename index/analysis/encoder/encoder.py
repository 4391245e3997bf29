"""The encoder, which turns texts into unit vectors on every core and caches them on disk."""

import os
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import lru_cache
from pathlib import Path

import numpy as np
import xxhash

from index.analysis.encoder.config import explaining_failures
from index.analysis.encoder.files import Model, is_folder
from index.analysis.encoder.network import Network
from index.analysis.encoder.tokens import WindowTokenizer
from index.base.arrays import Matrix, Vector, unit_rows
from index.base.disk_cache import DiskCache
from index.base.progress import Progress

TEXTS_AT_ONCE = 256  # between reports of progress
MIN_CACHED = 2  # a lone query is quicker to encode than to look up and store


class Encoder:
    def __init__(self, name: str, cache: Path | None) -> None:
        self._name, self._cache = name, cache
        with explaining_failures(name):
            model = Model.find(name)
            self._network = Network(model.graph, model.config)
            self._tokenizer = WindowTokenizer(model.tokenizer, model.config)
            self.dimensions = len(self._network.embed(next(self._tokenizer.windows("a trial"))))
        self.fingerprint = model.fingerprint
        """Vectors can be compared if their encoders' fingerprints are equal."""
        self.reads_only_english = model.reads_only_english

    @staticmethod
    def open(model: str, cache: Path | None = None) -> "Encoder":
        """Open a model, given as a folder, or as NAME or NAME@REVISION on the Hugging Face hub."""
        return _opened(model, cache, _file_versions(Path(model)) if is_folder(model) else None)

    def encode(
        self, texts: Sequence[str], progress: Progress, glosses: Mapping[int, str] | None = None
    ) -> Matrix:
        """Return a unit vector for each text, or for its gloss if `glosses` has one by its row.

        Texts run one at a time: int8 scaling is per batch, so batching would change their vectors.
        """
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        keys, glosses = [*map(_key, texts)], glosses or {}
        # A gloss's vector is cached under its text, so that `forget` finds it, and with this mark.
        marks = {row: _key(gloss).encode() for row, gloss in glosses.items()}
        size = self.dimensions * vectors.itemsize
        cache = DiskCache(self._cache_file(len(texts)))
        with closing(cache), ThreadPoolExecutor(os.cpu_count()) as threads:
            for first in range(0, len(texts), TEXTS_AT_ONCE):
                progress("Encoding", first, len(texts))
                fresh = {}
                for row in range(first, min(first + TEXTS_AT_ONCE, len(texts))):
                    known = cache.get(keys[row])
                    if known is None or len(known) < size or known[size:] != marks.get(row, b""):
                        fresh[row] = threads.submit(self._encode, glosses.get(row, texts[row]))
                    else:
                        vectors[row] = np.frombuffer(known[:size], np.float32)
                for row, encoding in fresh.items():
                    vectors[row] = encoding.result()
                    cache.put(keys[row], vectors[row].tobytes() + marks.get(row, b""))
        return unit_rows(vectors)

    def forget(self, texts: Collection[str]) -> None:
        """Erase the cached vectors of these texts."""
        with closing(DiskCache(self._cache_file(MIN_CACHED))) as cache:
            cache.discard([*map(_key, texts)])

    def _encode(self, text: str) -> Vector:
        """Return the sum of the vectors of a text's windows, weighted by their lengths."""
        total = np.zeros(self.dimensions, np.float32)
        with explaining_failures(self._name, "run"):
            for window in self._tokenizer.windows(text):
                total += self._network.embed(window) * (len(window.ids) - window.first_pooled)
        return total

    def _cache_file(self, texts: int) -> Path | None:
        if self._cache is None or texts < MIN_CACHED:
            return None
        return self._cache / f"encoder-{self.fingerprint}.sqlite"


def _key(text: str) -> str:
    return xxhash.xxh3_128_hexdigest(text.encode(errors="replace"))


@lru_cache(maxsize=2)
def _opened(model: str, cache: Path | None, file_versions: object) -> Encoder:
    """Return a cached encoder. `file_versions` renews it when the model's folder changes."""
    return Encoder(model, cache)


def _file_versions(folder: Path) -> frozenset[tuple[Path, int, int]]:
    files = filter(Path.is_file, [*folder.glob("[!.]*"), *folder.glob("[!.]*/*")])
    return frozenset((path, path.stat().st_mtime_ns, path.stat().st_size) for path in files)
