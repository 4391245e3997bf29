"""Parses hOCR, the XHTML in which Tesseract gives words with their places and confidences."""

import re
from dataclasses import dataclass, replace
from statistics import median
from typing import Any

from lxml import etree

from index.readers.cleaning import one_line
from index.readers.ocr.recognition import PAGE_POINTS, PrintedLine

MIN_WORD_CONFIDENCE = 60
"""A word with a lower confidence, out of 100, is doubtful."""

SIZE_NOISE = 1.3
"""Sizes within this factor of a page's usual size are that size. The estimates are rough."""

_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_FALSE_SPACE = re.compile(f"(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])")


@dataclass(frozen=True)
class Transcript:
    """One attempt at a page."""

    lines: tuple[PrintedLine, ...] = ()
    sure: int = 0
    """The number of letters and digits in the words that are not doubtful."""
    doubtful: int = 0

    @property
    def sure_share(self) -> float:
        return self.sure / (self.sure + self.doubtful or 1)


def parse_hocr(content: bytes, size: tuple[int, int]) -> Transcript:
    """Return the lines on a page of this width and height, without those that are only noise."""
    root = etree.fromstring(content, etree.XMLParser(resolve_entities=False, recover=True))
    lines, sure, doubtful = list[PrintedLine](), 0, 0
    for paragraph in root.iter("{*}p"):
        own = []
        for line in paragraph:
            words = [("".join(word.itertext()), _numbers(word, "x_wconf")[0]) for word in line]
            letters = [(sum(map(str.isalnum, text)), confidence) for text, confidence in words]
            sure += sum(count for count, each in letters if each >= MIN_WORD_CONFIDENCE)
            doubtful += sum(count for count, each in letters if each < MIN_WORD_CONFIDENCE)
            if any(count and each >= MIN_WORD_CONFIDENCE / 2 for count, each in letters):
                own.append(_place(" ".join(text for text, _ in words), line, size))
        lines += [line._replace(size=median(each.size for each in own)) for line in own]
    return _with_even_sizes(Transcript(tuple(lines), sure, doubtful))


def _place(text: str, line: Any, size: tuple[int, int]) -> PrintedLine:
    left, top, right, bottom = _numbers(line, "bbox")
    baseline = bottom + (_numbers(line, "baseline") or [0])[-1]
    height = (_numbers(line, "x_size") or [bottom - top])[0]
    pixels = left, right, size[1] - baseline, max(height, 1)
    points = (round(each * PAGE_POINTS / max(size), 2) for each in pixels)
    return PrintedLine(_FALSE_SPACE.sub("", one_line(text)), *points)


def _numbers(element: Any, name: str) -> list[float]:
    found = re.search(rf"\b{name} ([-\d. ]+)", element.get("title", ""))
    return [*map(float, found[1].split())] if found else []


def _with_even_sizes(transcript: Transcript) -> Transcript:
    usual = median([line.size for line in transcript.lines] or [1])
    lines = (
        line._replace(size=usual) if 1 / SIZE_NOISE < line.size / usual < SIZE_NOISE else line
        for line in transcript.lines
    )
    return replace(transcript, lines=tuple(lines))
