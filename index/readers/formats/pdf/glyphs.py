"""Repairs words such as `Schr¨odinger` and `malaria12` from the positions of their glyphs."""

import re
from collections.abc import Callable
from functools import cache
from unicodedata import normalize

import pypdfium2 as pdfium

_COMBINING = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸˛^~",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328\u0302\u0303",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{''.join(_COMBINING)}]")
_DIGITS_AFTER_WORD = re.compile(r"(?<=[^\W\d_]{3})\d")
_DOTTED = {"ı": "i", "ȷ": "j"}
_REACH = 100  # characters; PDFium may move an accent to the end of its line
_REACH_OF_ASCII = 2  # code is full of these

Box = tuple[float, float, float, float]
"""A glyph's left, bottom, right and top edges."""


def corrections(text: str, layer: pdfium.PdfTextPage) -> dict[int, str]:
    """Return the replacement for each character that needs one, by its offset in `text`."""

    @cache
    def box(offset: int) -> Box:
        character = pdfium.raw.FPDFText_GetCharIndexFromTextIndex(layer, offset)
        return layer.get_charbox(character) if character >= 0 else (0, 0, 0, 0)

    return _superscripts(text, box) | _accents(text, box)


def _superscripts(text: str, box: Callable[[int], Box]) -> dict[int, str]:
    """Return edits that put a space between a word and a raised footnote or citation number."""
    edits = {}
    for digit in _DIGITS_AFTER_WORD.finditer(text):
        letter, number = box(digit.start() - 1), box(digit.start())
        is_upright = abs(number[0] - letter[2]) < abs(number[0] - letter[0])
        if is_upright and number[1] > (letter[1] + letter[3]) / 2 - (number[3] - number[1]) / 8:
            edits[digit.start()] = f" {digit[0]}"
    return edits


def _accents(text: str, box: Callable[[int], Box]) -> dict[int, str]:
    """Return edits that join each accent to the letter under it, since TeX draws them apart."""
    edits: dict[int, str] = {}
    for accent in _ACCENT.finditer(text):
        at, mark = accent.start(), _COMBINING[accent[0]]
        reach = _REACH_OF_ASCII if accent[0].isascii() else _REACH
        for other in (at + side * step for step in range(1, reach + 1) for side in (1, -1)):
            letter = edits.get(other, text[other]) if 0 <= other < len(text) else ""
            joined = normalize("NFC", _DOTTED.get(letter, letter) + mark)
            if letter.isalpha() and len(joined) == 1 and _is_over(box(at), box(other)):
                edits[at], edits[other] = "", joined
                edits.update(dict.fromkeys(_false_spaces(text, at, box), ""))
                break
    return edits


def _is_over(accent: Box, letter: Box) -> bool:
    """Return whether the accent is drawn over the letter, or under it as a cedilla is."""
    left, bottom, right, top = letter
    reach = (top - bottom) * 0.75
    x, y = (accent[0] + accent[2]) / 2, (accent[1] + accent[3]) / 2
    slack = (accent[2] - accent[0]) / 4  # italics lean away from their accents
    return left - slack < x < right + slack and bottom - reach < y < top + reach


def _false_spaces(text: str, accent: int, box: Callable[[int], Box]) -> range:
    """Return the offsets of spaces that PDFium put around an accent inside a word."""
    before = accent - 1 - (text[accent - 1 : accent] == " ")
    after = accent + 1 + (text[accent + 1 : accent + 2] == " ")
    if before < 0 or after >= len(text) or not (text[before] + text[after]).isalpha():
        return range(0)
    first, second = box(before), box(after)
    height = max(first[3] - first[1], second[3] - second[1])
    return range(before + 1, after) if abs(second[0] - first[2]) < height / 3 else range(0)
