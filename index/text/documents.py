"""A document, as readers yield it and the store keeps it."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

from index.base.arrays import key_of

LABEL_STATUS, SUGGESTED = "label_status", "suggested"
"""The metadata that marks a label as a suggestion. There, it travels with any export or table."""
READ_AS = "_read_as"
"""The metadata that says how to read a record's ambiguous cells: `{"due": "day first"}`."""


@dataclass(frozen=True)
class Document:
    """A text and what is known about it.

    Similarity goes by `text` and `title`, a whole file's name, and the tags, aliases, keywords and
    description in `metadata`. It never goes by a record's id, or by a label.
    """

    id: str
    text: str
    title: str | None = None
    label: str | None = None
    path: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    """Values that JSON can hold."""
    modified: float | None = None
    """Seconds since the epoch."""
    page_starts: tuple[int, ...] = ()
    """The offset in `text` of each page, for formats that have pages."""

    @property
    def fingerprint(self) -> int:
        """Of everything but `modified`, which a record may merely have from its file."""
        parts = (self.text, self.title, self.label, self.path, self.metadata, self.page_starts)
        return key_of(repr(parts))

    @property
    def suggested(self) -> bool:
        """Whether the label is a suggestion that nobody has confirmed."""
        return self.label is not None and self.metadata.get(LABEL_STATUS) == SUGGESTED

    def relabelled(self, label: str | None, suggested: bool = False) -> "Document":
        metadata = dict(self.metadata)
        if suggested:
            metadata[LABEL_STATUS] = SUGGESTED
        elif metadata.get(LABEL_STATUS) == SUGGESTED:
            del metadata[LABEL_STATUS]
        return replace(self, label=label, metadata=metadata)

    def page_at(self, offset: int) -> int | None:
        """The page, counted from 1, that holds this offset of the text."""
        return bisect_right(self.page_starts, offset) or None


def is_date(seconds: object) -> bool:
    """Whether it can be stored as a document's `modified`."""
    return isinstance(seconds, Real) and bool(seconds < 2**63) and not seconds < -(2**63)
