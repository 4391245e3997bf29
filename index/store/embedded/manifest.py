"""A generation's table of contents. It lives in the store, so it commits with the documents."""

import json
import re
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from index.base.errors import DamagedFileError
from index.base.files import ArrayFile, files_named
from index.knowledge.knowledge import WIKIPEDIA
from index.retrieval.segments.segment import LAYOUT
from index.text.language import AUTOMATIC

DERIVED = "derived"
_FILE_NAME = re.compile(r"\d+-\d+\.[a-z]+")


@dataclass(frozen=True)
class FileEntry:
    name: str
    checksum: str

    def open(self, folder: Path) -> ArrayFile:
        if not _FILE_NAME.fullmatch(self.name):
            raise DamagedFileError(f"the manifest names a foreign file, {self.name!r}")
        file = ArrayFile.open(folder / DERIVED / self.name)
        if file.checksum != self.checksum:
            raise DamagedFileError(f"{file.path} is not the file that the index wrote")
        return file


@dataclass(frozen=True)
class SegmentEntry:
    segment: FileEntry
    projection: FileEntry
    """The file of its rows' tuned vectors, binary codes and summaries. Each fit replaces it."""


@dataclass(frozen=True)
class Manifest:
    generation: int = 0
    knowledge: str = WIKIPEDIA
    encoder: str = ""
    language: str = AUTOMATIC
    """The language that the user chose."""
    profile: str = ""
    """The `Profile` that the documents were analysed with."""
    fingerprint: str = ""
    """The fingerprint of the analyser that made the derived files."""
    segments: tuple[SegmentEntry, ...] = ()
    """The segments, in ascending order of their documents' numbers."""
    space: FileEntry | None = None
    """The file of the `CollectionFit`."""
    changes_since_fit: int = 0
    stamp: str = ""
    """A random name for this commit, since a new index reuses the numbers of generations."""
    home: str = ""
    """Where the index lay when `knowledge` and `encoder` were recorded."""
    stop_words: str = ""
    """See `Settings.stop_words`."""
    layout: int = 0
    """The `LAYOUT` of the derived files."""

    @classmethod
    def parse(cls, text: str) -> "Manifest":
        try:
            content = json.loads(text)
            segments = tuple(
                SegmentEntry(FileEntry(**entry["segment"]), FileEntry(**entry["projection"]))
                for entry in content["segments"]
            )
            space = content["space"] and FileEntry(**content["space"])
            return cls(**content | {"segments": segments, "space": space})
        except (ValueError, KeyError, TypeError) as error:
            raise DamagedFileError(f"the manifest is damaged ({error})") from error

    def at(self, here: str) -> "Manifest":
        """Return the manifest with the new paths of any models that moved with the index."""
        if not any(Path(name).is_absolute() for name in (self.knowledge, self.encoder)):
            return self
        from index.sync.moves import found_with_index

        knowledge, encoder = (
            found_with_index(name, self.home, here) if Path(name).is_absolute() else name
            for name in (self.knowledge, self.encoder)
        )
        return replace(self, knowledge=knowledge, encoder=encoder)

    def is_derived_with(self, fingerprint: str) -> bool:
        """Return whether this release, with such an analyser, would write the same files."""
        return self.fingerprint == fingerprint and self.layout == LAYOUT

    def text(self) -> str:
        return json.dumps(asdict(self))

    def orphan_files(self, folder: Path) -> list[Path]:
        """Return the files that earlier generations and interrupted commits left behind."""
        named = {file.name for file in self.files()}
        present = files_named(folder / DERIVED, _FILE_NAME)
        return [path for path in present if path.name not in named]

    def files(self) -> list[FileEntry]:
        own = [file for entry in self.segments for file in (entry.segment, entry.projection)]
        return [*own, self.space] if self.space else own
