"""A record of a file."""

from collections.abc import Mapping
from typing import Any

Record = tuple[int, object]
"""The line on which a record starts, and its parsed value or the `UnreadableError` that it gave."""


class Revised(dict[str, Any]):
    """A record that formats 1 and 2 read otherwise, and so may have stored under another id."""

    def __init__(self, fields: Mapping[str, Any], former: Mapping[str, Any]) -> None:
        super().__init__(fields)
        self.former = former
        """The record as they read it."""
