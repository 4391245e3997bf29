"""Finds the print in a picture without reading it, and makes it level and evenly lit.

A letter's nearest neighbour is nearly always beside it on the same line. So the directions between
neighbouring marks agree in print and scatter in a photo, and their mean is the slope of the lines.
Where letters have run together, the marks are words, and the lines are sought at every slope.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from scipy import ndimage
from scipy.spatial import KDTree

from index.readers import limits

SURVEY_PIXELS = 3_000_000
"""Marks are sought in a copy of at most this size, in which small print is still 8 pixels high."""

PAPER_CELL = 24
"""The paper's brightness is taken in squares of this many pixels, which are wider than a stroke."""

INK, FAINT, PAPER = 0.68, 0.8, 0.88
"""Shares of the paper's brightness: ink and pencil are darker, and bare paper is lighter."""

MARK_SIZES = 5, 100  # pixels; smaller marks are dust or dots, and larger ones are rules or figures
MIN_MARKS = 12
MIN_PAPER_SHARE = 0.5
"""The share of the surroundings of a letter that is bare paper, at the least."""

MIN_AGREEMENT = 0.4
"""How well the directions must agree, from 0 to 1. Print gives about 0.8, and foliage 0.1."""

MIN_EXCESS, CHANCE_EXCESS = 0.6, 10
"""Marks whose directions scatter are still print if they share lines this much more often than by
chance. Among n marks, chance alone gives an excess of less than the second number over √n."""

MIN_BLANK_GREY, MAX_BLANK_SHARE = 160, 0.0001
"""A page this light, with less than this share written on, is blank. A short line covers more."""

UPSIDE_DOWN = 1.03
"""Print is upside down if the tops of its letters align this many times as well as their feet."""

LETTER_PIXELS = 20
"""The size to which letters are scaled. It is that of 10-point type at 300 dpi."""

RULE_LENGTH, RULE_WIDTH = 5 * LETTER_PIXELS + 1, 7
"""A stroke that is longer and thinner than this, in pixels, is a rule."""

MIN_SLOPE = 0.3  # degrees; Tesseract follows gentler slopes, and turning blurs

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Layout:
    marks: int
    """How many marks could be letters."""
    is_blank: bool = False
    has_print: bool = False
    turn: float = 0
    """The degrees by which to turn the picture anticlockwise. It may then still be upside down."""
    letter_size: float = LETTER_PIXELS
    is_negative: bool = False
    """Whether the print is light on dark."""


def survey(picture: Image.Image) -> Layout:
    """Return what a grey picture shows of print."""
    scale = min(1, math.sqrt(SURVEY_PIXELS / math.prod(picture.size)))
    small = _scaled(picture, scale, Image.Resampling.BOX)
    layout = _survey(small, scale, is_negative=False)
    if not layout.has_print and np.median(np.asarray(small.reduce(4))) < 128:
        negative = _survey(ImageOps.invert(small), scale, is_negative=True)
        return negative if negative.has_print else layout
    return layout


def straighten(picture: Image.Image, layout: Layout) -> Image.Image:
    """Return the picture as level, dark print on white, at the size that Tesseract reads best."""
    picture = ImageOps.invert(picture) if layout.is_negative else picture
    largest = math.sqrt(limits.MAX_OCR_PIXELS / math.prod(picture.size))
    wanted = min(max(LETTER_PIXELS / layout.letter_size, 0.5), 3)
    scale = min(wanted, largest, limits.MAX_OCR_SIDE / max(picture.size))
    if not 0.75 < scale < 1.15:
        picture = _scaled(picture, scale, Image.Resampling.BICUBIC)
    picture = Image.fromarray((255 * _brightness(picture)).astype(np.uint8))
    quarters = round(layout.turn / 90)
    picture = picture.rotate(90 * quarters, expand=True)
    if abs(rest := layout.turn - 90 * quarters) >= MIN_SLOPE:
        is_strip = max(picture.size) > 4 * min(picture.size)  # whose turned frame would be huge
        picture = picture.rotate(rest, Image.Resampling.BICUBIC, not is_strip, fillcolor=255)
    return _without_rules(picture)


def _without_rules(picture: Image.Image) -> Image.Image:
    """Erase the lines of tables and forms, which Tesseract reads as letters or runs into them."""
    grey = np.array(picture)
    ink = grey < 255 * FAINT
    flat, upright = (
        ndimage.grey_opening(ink, size) for size in ((1, RULE_LENGTH), (RULE_LENGTH, 1))
    )
    bars = ndimage.grey_opening(flat | upright, (RULE_WIDTH, RULE_WIDTH))
    grey[ndimage.maximum_filter((flat | upright) & ~bars, 3)] = 255
    return Image.fromarray(grey)


def _survey(picture: Image.Image, scale: float, is_negative: bool) -> Layout:
    brightness = _brightness(picture)
    darkest = float(np.quantile(brightness[::3, ::3], 0.001))
    ink = min(darkest + INK * (1 - darkest), PAPER) if darkest < FAINT else INK  # for faded print
    centres, extents = _find_marks(brightness < ink, brightness > PAPER)
    if (marks := len(centres)) < MIN_MARKS:
        inner = tuple(slice(side // 20, side - side // 20) for side in brightness.shape)  # no edges
        is_light = np.asarray(picture)[inner].mean() > MIN_BLANK_GREY
        return Layout(
            marks, bool(is_light and (brightness[inner] < FAINT).mean() < MAX_BLANK_SHARE)
        )
    sizes = extents.max(axis=1)
    distances, neighbours = (each[:, 1] for each in KDTree(centres).query(centres, 2))
    steps = (centres[neighbours] - centres)[distances < 2 * sizes]
    # A line has no direction, so angles are doubled before they are averaged.
    mean = np.exp(2j * np.arctan2(steps[:, 0], steps[:, 1])).sum() / marks
    guess = round(math.degrees(np.angle(mean)) / 2)
    size, width = float(np.median(sizes)), float(np.median(extents.min(axis=1)))
    are_letters = abs(mean) >= MIN_AGREEMENT and len(steps) >= MIN_MARKS and size < 2 * width
    if not are_letters:  # They may be whole words, or the strokes of Chinese.
        guess = max(range(-90, 90), key=lambda at: _lining(centres, at, width))
        excess = _lining(centres, guess, width) - 1
        is_lined = excess >= max(MIN_EXCESS, CHANCE_EXCESS / math.sqrt(len(steps) or 1))
        if len(steps) < MIN_MARKS or (not is_lined and abs(mean) < MIN_AGREEMENT):
            return Layout(marks)
        size = 1.2 * width
    slope = max(guess + np.arange(-80, 81) / 10, key=lambda at: _alignment(centres, at, size))
    # More letters rise above a line than hang below it, so their feet align better than their tops.
    down = _downwards(slope)
    to_foot = np.outer(extents @ np.abs(down) / 2, down)
    feet, tops = (_alignment(centres + side * to_foot, slope, size / 3) for side in (1, -1))
    turn = float(slope) + 180 * (tops > UPSIDE_DOWN * feet)
    return Layout(marks, False, True, turn, size / scale, is_negative)


def _brightness(picture: Image.Image) -> NDArray[np.float32]:
    """Return each pixel's brightness as a share of the paper's around it, which undoes shadows."""
    cells = np.asarray(picture.reduce(PAPER_CELL // 6))
    paper = ndimage.uniform_filter(ndimage.grey_closing(cells, 7), 3)
    lit = Image.fromarray(np.maximum(paper, 40)).resize(picture.size, Image.Resampling.BILINEAR)
    shares: NDArray[np.float32] = np.asarray(picture, np.float32) / np.asarray(lit)
    return np.minimum(shares, 1, out=shares)


def _find_marks(ink: NDArray[np.bool_], paper: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """Return the centres of the marks that could be letters, and their heights and widths."""
    labels, count = ndimage.label(ink, np.ones((3, 3)))
    if not count:
        return np.empty((0, 2)), np.empty((0, 2))
    boxes = np.array([(y.start, x.start, y.stop, x.stop) for y, x in ndimage.find_objects(labels)])
    centres, extents = (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]
    sizes = extents.max(axis=1)
    rows, columns = (centres // 4).astype(int).T
    around: Any = ndimage.uniform_filter(paper[::4, ::4].astype(np.float32), 13)
    is_letter = (MARK_SIZES[0] <= sizes) & (sizes <= MARK_SIZES[1])
    is_letter &= around[rows, columns] >= MIN_PAPER_SHARE
    return centres[is_letter], extents[is_letter].astype(float)


def _alignment(points: Floats, slope: float, thickness: float) -> float:
    """Return how well the points gather into lines of this slope and thickness."""
    across = points @ _downwards(slope)
    counts = np.bincount(((across - across.min()) * 8 / thickness).astype(int))
    return float(np.square(np.convolve(counts, np.ones(4))).sum())


def _lining(points: Floats, slope: float, thickness: float) -> float:
    """Return how many times as often two points share a line as they would by chance."""
    thin, thick = (
        _alignment(points, slope, each) - 4 * len(points) for each in (thickness, 8 * thickness)
    )
    return 8 * thin / max(thick, 1)


def _downwards(slope: float) -> Floats:
    """Return the unit step, in rows and columns, across lines that slope by these degrees."""
    return np.array([math.cos(math.radians(slope)), -math.sin(math.radians(slope))])


def _scaled(picture: Image.Image, scale: float, method: Image.Resampling) -> Image.Image:
    width, height = (max(1, round(side * scale)) for side in picture.size)
    return picture.resize((width, height), method)
