"""Text cut into pieces at its marks, for a terminal or a page to show.

The page gets pieces, and not offsets, because JavaScript counts UTF-16 units.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from searcher.results import Excerpt, Mark

_PARAGRAPH_BREAK = re.compile(r"(?<![.!?:\s])\s*\n\s*\n\s*")  # where no punctuation shows it
_SENTENCE_END = re.compile(r"""[.!?。！？]["'”’)]*$""")


@dataclass(frozen=True)
class Piece:
    text: str
    is_marked: bool = False
    concept: str | None = None


def cut(text: str, marks: Iterable[Mark]) -> list[Piece]:
    """Pieces that join to the text. The marks are in order, and do not overlap."""
    pieces, start = [], 0
    for mark in marks:
        concept = mark.name if mark.kind == "concept" else None
        pieces += [
            Piece(text[start : mark.start]),
            Piece(text[mark.start : mark.end], True, concept),
        ]
        start = mark.end
    return [piece for piece in [*pieces, Piece(text[start:])] if piece.text]


def pieces_of(excerpt: Excerpt) -> list[Piece]:
    """To show as one line: a dot parts its paragraphs, and an ellipsis ends a cut sentence."""
    pieces = [
        replace(piece, text=_PARAGRAPH_BREAK.sub(" · ", piece.text))
        for piece in cut(excerpt.text, excerpt.marks)
    ]
    opening = [Piece("… ")] if excerpt.start and excerpt.text[:1].islower() else []
    closing = [] if _SENTENCE_END.search(excerpt.text) or not excerpt.text else [Piece(" …")]
    return [*opening, *pieces, *closing]
