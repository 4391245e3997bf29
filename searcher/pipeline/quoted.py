"""A query that is wholly one quoted phrase."""

import re
import textwrap
from dataclasses import replace

from index.backends.collection import Filter
from index.text.words import words_of
from searcher.results import Hit

MAX_PHRASE_LENGTH = 2_000  # characters. A longer text in quotes is a document, not a phrase
PART_LENGTH = 400  # a filter takes a phrase of at most 500 characters

_QUOTED = re.compile(r"""["“„«]([^"“”„«»]+)["”“»]""")


def phrase_of(text: str) -> str | None:
    """What is between the quotes."""
    quoted = _QUOTED.fullmatch(text.strip()) if len(text) <= MAX_PHRASE_LENGTH else None
    return quoted[1] if quoted and words_of(quoted[1]) else None


def holding(phrase: str, doc_filter: Filter) -> Filter:
    """Narrowed to the documents that hold the phrase."""
    words = " ".join(words_of(phrase))  # so nothing needs escaping
    parts = [f'"{part}"' for part in textwrap.wrap(words, PART_LENGTH)]
    return replace(doc_filter, where=" ".join(filter(None, [doc_filter.where, *parts])))


def holders_first(holders: list[Hit], others: list[Hit], top: int) -> list[Hit]:
    """`others` may repeat some of the holders."""
    held = {id for hit in holders for id in (hit.id, *hit.copies)}
    hits = [*holders, *(hit for hit in others if hit.id not in held)][:top]
    return [replace(h, rank=rank, has_phrase=h.id in held) for rank, h in enumerate(hits, 1)]
