"""Cuts a long text into passages, preferably at the end of a paragraph or a sentence."""

import re

MAX_WHOLE_LENGTH = 2400  # characters; about 400 words, which covers abstracts and most news stories
MAX_PASSAGE_LENGTH = 1600
MIN_PASSAGE_LENGTH = 500

_BREAKS = [re.compile(rf"(?s).*{end}") for end in (r"\n\s*\n", r"(?:[.!?]\s|[。！？])", r"\s")]


def passage_spans(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each passage, covering the whole text. A short text has one."""
    if len(text) <= MAX_WHOLE_LENGTH:
        return [(0, len(text))]
    spans, start = [], 0
    while len(text) - start > MAX_PASSAGE_LENGTH:
        earliest = start + MIN_PASSAGE_LENGTH
        latest = min(start + MAX_PASSAGE_LENGTH, len(text) - MIN_PASSAGE_LENGTH)
        breaks = (pattern.match(text, earliest, latest) for pattern in _BREAKS)
        end = next((found.end() for found in breaks if found), latest)
        spans.append((start, end))
        start = end
    return [*spans, (start, len(text))]
