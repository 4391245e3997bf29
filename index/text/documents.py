"""A document, as readers yield it and the store keeps it."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

from index.base.arrays import hash64

LABEL_STATUS, SUGGESTED = "label_status", "suggested"
"""The metadata key and value that mark a label as a suggestion, so that exports carry the mark."""
RECOGNISED_PAGES, RECOGNISED_PICTURES = "recognised_pages", "recognised_pictures"
RECOGNISED_ATTACHMENTS = "recognised_attachments"
RECOGNISED = RECOGNISED_PAGES, RECOGNISED_PICTURES, RECOGNISED_ATTACHMENTS
"""The metadata keys that list the parts whose text comes from OCR."""
READ_AS = "_read_as"
"""The metadata key that says how to read a record's ambiguous cells: `{"due": "day first"}`."""


@dataclass(frozen=True)
class Document:
    """A text and what is known about it.

    Similarity uses `text`, `title`, a whole file's name, and the tags, aliases, keywords and
    description in `metadata`. It never uses a record's id or a label.

    Attributes:
        id: The document's unique name in an index. A file's id is its path.
        text: The full text.
        title: The title, if it has one.
        label: The category that it is filed under, if any.
        path: The file that it was read from, if any.
        metadata: Other fields, whose values JSON must be able to hold. Filters can match them.
        modified: The date of the last change, in seconds since the epoch.
        page_starts: The offset in `text` of each page, for formats that have pages.
    """

    id: str
    text: str
    title: str | None = None
    label: str | None = None
    path: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    modified: float | None = None
    page_starts: tuple[int, ...] = ()

    @property
    def fingerprint(self) -> int:
        """A hash of the content. It omits `modified`, which a record may inherit from its file."""
        parts = (self.text, self.title, self.label, self.path, self.metadata, self.page_starts)
        return hash64(repr(parts))

    @property
    def suggested(self) -> bool:
        """Whether the label is a suggestion that nobody has confirmed."""
        return self.label is not None and self.metadata.get(LABEL_STATUS) == SUGGESTED

    @property
    def recognised(self) -> bool:
        """Whether some of the text was recognised in a scan or a photo, and so may be misspelt."""
        return any(map(self.metadata.get, RECOGNISED))

    def relabelled(self, label: str | None, suggested: bool = False) -> "Document":
        """Return a copy of the document with another label.

        Args:
            label: The new label, or None for no label.
            suggested: Whether the label is a suggestion that nobody has confirmed.

        Returns:
            The copy. No index is changed.
        """
        metadata = dict(self.metadata)
        if suggested:
            metadata[LABEL_STATUS] = SUGGESTED
        elif metadata.get(LABEL_STATUS) == SUGGESTED:
            del metadata[LABEL_STATUS]
        return replace(self, label=label, metadata=metadata)

    def page_at(self, offset: int) -> int | None:
        """Return the page that holds a position in the text.

        Args:
            offset: The position in `text`, in characters.

        Returns:
            The page's number, counted from 1, or None if the document has no pages.
        """
        return bisect_right(self.page_starts, offset) or None


def is_date(seconds: object) -> bool:
    """Return whether the value can be stored as a document's `modified`."""
    return isinstance(seconds, Real) and bool(seconds < 2**63) and not seconds < -(2**63)
