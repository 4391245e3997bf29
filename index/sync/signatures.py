"""Tells whether a file must be read again."""

from dataclasses import dataclass

from index.base.arrays import hash64
from index.readers import FORMATS, Fields, FoundFile

_READERS = f"{hash64(repr(sorted(FORMATS.items()))):x}"


@dataclass(frozen=True)
class Signature:
    """What a file was last read as.

    It is stored with spaces between its parts, and format 1 stored only the first.
    """

    file: str
    """A hash of the file's size, times and label, and of the options it was read with."""
    readers: str = ""
    """A hash of the whole table of formats, since one format may hold or replace another."""
    cache_keys: tuple[str, ...] = ()
    """The entries of the text cache that the file uses."""
    languages: str = ""
    """The languages that OCR had, if the file has scans. They are stored after a plus sign."""

    @classmethod
    def from_file(cls, file: FoundFile, fields: Fields, shard: tuple[int, ...]) -> "Signature":
        stamps = (file.size, file.modified_ns, file.changed_ns, file.label, *shard)
        return cls(f"{hash64(repr((*stamps, *vars(fields).values()))):x}", _READERS)

    @classmethod
    def parse(cls, text: str) -> "Signature":
        file, _, rest = text.partition(" ")
        readers, *cache_keys = rest.split(" ")
        readers, _, languages = readers.partition("+")
        return cls(file, readers, tuple(cache_keys), languages)

    def matches(self, other: "Signature") -> bool:
        return (self.file, self.readers) == (other.file, other.readers)

    def __str__(self) -> str:
        readers = f"{self.readers}+{self.languages}" if self.languages else self.readers
        return " ".join((self.file, readers, *self.cache_keys))
