"""What a format yields."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Content:
    """The part of a document that is inside its file, already cleaned."""

    text: str
    title: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    page_starts: tuple[int, ...] = ()
    modified: float | None = None
    """The date that the content gives itself, in seconds since the epoch."""
    is_titled_by_name: bool = False
    """Whether the file's name, not its first line, stands in for a missing title."""
