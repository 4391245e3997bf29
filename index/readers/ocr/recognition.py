"""What was recognised on one page."""

import json
from dataclasses import astuple, dataclass
from typing import NamedTuple

PAGE_POINTS = 800
"""The length of a page's longer side in the units of a line, which are then close to points."""


class PrintedLine(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    """The height of the line, which grows towards the top of the upright page."""
    size: float


@dataclass(frozen=True)
class Recognition:
    lines: tuple[PrintedLine, ...] = ()
    """The legible lines, in reading order."""
    is_whole: bool = False
    """Whether the lines are all that the page says. A blank page is whole."""
    has_print: bool = False
    """Whether the page seems to have print, legible or not."""

    def to_bytes(self) -> bytes:
        return json.dumps(astuple(self)).encode()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Recognition":
        lines, *flags = json.loads(stored)
        return cls(tuple(PrintedLine(*line) for line in lines), *flags)
