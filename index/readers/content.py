"""The result of reading a file that holds one document."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Content:
    """The cleaned text, title and metadata that a reader found inside a file."""

    text: str
    title: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    page_starts: tuple[int, ...] = ()
    modified: float | None = None
    """The date that the content gives itself, in seconds since the epoch."""
    is_titled_by_name: bool = False
    """Whether the file's name, not its first line, stands in for a missing title."""
    is_titled_by_heading: bool = False
    """Whether the title is only a Markdown heading, which in a vault's note opens a section."""
    has_scans: bool = False
    """Whether it has pages for OCR, so that its text depends on what is installed."""
