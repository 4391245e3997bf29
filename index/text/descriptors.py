"""The words that describe a document from outside its text, such as its file name and tags."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from index.text.documents import Document

DESCRIBING_KEYS = ("aliases", "alias", "tags", "tag", "keywords", "description")
"""The metadata keys that describe a document, in any letter case. Earlier keys weigh more."""
MAX_LENGTH = 1_000  # A value with more characters is a text in the wrong field, and is cut.

_EXTENSION = re.compile(r"(\.[a-z][a-z0-9]{0,7})?(\.gz)?$", re.IGNORECASE)
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_NAME_PART = re.compile(r"[^\s_-]+")


@dataclass(frozen=True)
class Descriptors:
    heading: str = ""
    """The file's name, and the title unless the text starts with it."""
    subjects: str = ""
    """The document's aliases, tags and description."""
    codes: str = ""
    """The parts of the name that hold digits. They can be searched for, but name no subject."""

    @classmethod
    def from_document(cls, document: Document) -> "Descriptors":
        if not (document.title or document.metadata or document.path == document.id):
            return cls()
        name, title = _file_name(document), (document.title or "")[:MAX_LENGTH].strip()
        parts = _NAME_PART.findall(name)
        codes = [part for part in parts if any(map(str.isdigit, part))]
        words = [part for part in parts if part not in codes]
        words += [_CAMEL_HUMP.sub(" ", word) for word in words if _CAMEL_HUMP.search(word)]
        is_new = title not in (name, document.id, document.label) and not _starts(document, title)
        heading = "\n\n".join(filter(None, [" ".join(words), title * is_new]))
        return cls(heading, ", ".join(_subjects(document)), " ".join(codes))

    @property
    def words(self) -> str:
        return "\n\n".join(filter(None, [self.heading, self.subjects]))


def _file_name(document: Document) -> str:
    """Return the file's name without its extension, or "" if the document is a record."""
    if document.path != document.id:
        return ""
    return _EXTENSION.sub("", re.split(r"[/\\]", document.id)[-1][:MAX_LENGTH], count=1)


def _starts(document: Document, title: str) -> bool:
    opening = document.text.lstrip()[: 2 * len(title)]
    return "".join(opening.casefold().split()).startswith("".join(title.casefold().split()))


def _subjects(document: Document) -> Iterator[str]:
    metadata = {str(key).casefold(): value for key, value in document.metadata.items()}
    for values in (metadata[key] for key in DESCRIBING_KEYS if key in metadata):
        for value in values if isinstance(values, list | tuple) else [values]:
            if isinstance(value, str) and value != document.label:
                yield value[:MAX_LENGTH]
