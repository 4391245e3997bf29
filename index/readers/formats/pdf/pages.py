"""Extracts a page's lines and their positions, form values and pictures with PDFium."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from ctypes import POINTER, c_double, c_float, c_ushort, cast, create_string_buffer
from dataclasses import dataclass
from statistics import median
from typing import TYPE_CHECKING, Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from index.readers import limits
from index.readers.cleaning import clean_text, one_line
from index.readers.formats.pdf.garbled import is_doubtful, is_unnamed
from index.readers.formats.pdf.glyphs import corrections

if TYPE_CHECKING:
    from PIL.Image import Image

MARGIN_SHARE = 0.12
"""The share of a page's height that counts as margin, at the top and at the bottom."""

SCAN_COVER = 0.5
"""The share of a page that pictures must cover for it to be a scan."""

MIN_ARTWORK_COVER = 0.05
"""Pictures that cover a smaller share of a page are logos."""

MIN_ARTWORK_SEGMENTS = 200
"""Paths with fewer segments are rules and boxes. A few words in outline have more."""

MAX_STAMPED_PAGE_LENGTH = 500
"""A page with more characters is not searched for pictures."""

RENDER_DPI, MIN_RENDERED_SIDE = 300, 2000
"""The resolution at which a page is drawn for OCR, and the fewest pixels on its longer side."""

# PDFium runs a line that ends in a hyphen into the next, and puts one of these for the hyphen.
_HYPHENS = "\x02\ufffe"
_LINE = re.compile(rf"[^\s{_HYPHENS}](?:[^\r\n{_HYPHENS}]*[^\s{_HYPHENS}])?[{_HYPHENS}]?")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_CONTROLS = re.compile("[\0-\x08\x0b-\x1f]")  # the glyphs of a font that does not name them
_TYPED_FIELDS = (
    raw.FPDF_FORMFIELD_TEXTFIELD,
    raw.FPDF_FORMFIELD_COMBOBOX,
    raw.FPDF_FORMFIELD_LISTBOX,
)
_MERELY_TICKED = re.compile(r"yes|on|ja|oui|(?:choice)?\d*", re.IGNORECASE)
_PASSWORD_FLAG = 1 << 13


@dataclass(frozen=True, slots=True, eq=False)
class Line:
    """A line of text and its position in points, with the page turned so that the line is level."""

    text: str
    left: float
    right: float
    baseline: float
    """The height of the line, which grows towards the top of the page."""
    size: float
    is_in_margin: bool = False

    @property
    def has_word(self) -> bool:
        """Whether the line has a word. Drop capitals and arXiv's margin stamp do not count."""
        return sum(map(str.isalpha, self.text)) > 2 and not self.text.startswith("arXiv:")


@dataclass(frozen=True)
class Page:
    lines: list[Line]
    """The page's lines, in reading order."""
    entries: list[Line]
    """The text that was typed into the page's form fields, or added as annotations."""
    is_picture: bool
    """Whether it is a picture with little text, and none from OCR."""
    has_artwork: bool = False
    """Whether it has little text, and a picture or a drawing that is more than a logo or a rule."""
    is_doubtful: bool = False
    """Whether its text has so few words that it may be rubbish."""
    is_garbled: bool = False
    """Whether its text is rubbish beyond doubt."""
    is_recognised: bool = False
    """Whether its lines come from our OCR."""


def read_page(pdf: pdfium.PdfDocument, number: int) -> Page:
    with closing(pdf[number]) as page, closing(page.get_textpage()) as layer:
        text = layer.get_text_range(errors="replace")
        lines = list(_lines(text, layer, page.get_bbox()))
        is_sparse = sum(len(line.text) for line in lines) <= MAX_STAMPED_PAGE_LENGTH
        cover, segments = _measure_artwork(page) if is_sparse else (0, 0)
        has_artwork = cover >= MIN_ARTWORK_COVER or segments >= MIN_ARTWORK_SEGMENTS
        entries, doubtful = list(_entries(page, pdf.formenv)), is_doubtful(text)
        is_garbled = doubtful and is_unnamed(text)
        return Page(lines, entries, cover >= SCAN_COVER, has_artwork, doubtful, is_garbled)


def render_page(pdf: pdfium.PdfDocument, number: int) -> "Image":
    """Return the page in grey, without its annotations. One that is too large comes out black."""
    from PIL import Image

    with closing(pdf[number]) as page:
        pictures = page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])
        if any(math.prod(each.get_px_size()) > limits.MAX_PICTURE_PIXELS for each in pictures):
            return Image.new("L", (1, 1))
        width, height = page.get_size()
        scale = max(RENDER_DPI / 72, MIN_RENDERED_SIDE / max(width, height))
        largest = math.sqrt(limits.MAX_OCR_PIXELS / (width * height))
        scale = min(scale, largest, limits.MAX_OCR_SIDE / max(width, height))
        with closing(page.render(scale, grayscale=True, draw_annots=False)) as bitmap:
            picture: Image.Image = bitmap.to_pil().copy()
            return picture


def _lines(text: str, layer: pdfium.PdfTextPage, box: tuple[float, ...]) -> Iterator[Line]:
    # PDFium counts UTF-16 units. `clean_text` joins the pairs again.
    text = _ASTRAL.sub(_surrogates, text)
    characters = list(text)
    for offset, corrected in corrections(text, layer).items():
        characters[offset] = corrected
    for match in _LINE.finditer(text):
        start, end = match.span()
        spelt = "".join(characters[start:end])
        if spelt.endswith(tuple(_HYPHENS)):
            spelt = f"{spelt[:-1]}-"
        if spelt := one_line(_CONTROLS.sub(" ", spelt)):
            yield _placed(spelt, layer.raw, start, end - 1, box)


def _surrogates(character: re.Match[str]) -> str:
    high, low = divmod(ord(character[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


def _placed(text: str, layer: Any, first: int, last: int, box: tuple[float, ...]) -> Line:
    """Return the line with its position and font size.

    These are the medians of three characters, since any one may be a footnote mark or a bullet.
    """
    x, y, matrix = c_double(), c_double(), raw.FS_MATRIX()
    along, up, sizes, heights = [], [], [], []
    for offset in (first, (first + last) // 2, last):
        character = raw.FPDFText_GetCharIndexFromTextIndex(layer, offset)
        if raw.FPDFText_IsGenerated(layer, character):  # a space, which has no font
            character -= 1
        raw.FPDFText_GetCharOrigin(layer, character, x, y)
        raw.FPDFText_GetMatrix(layer, character, matrix)
        angle = math.atan2(matrix.b, matrix.a)
        cos, sin = math.cos(angle), math.sin(angle)
        along.append(x.value * cos + y.value * sin)
        up.append(y.value * cos - x.value * sin)
        sizes.append(raw.FPDFText_GetFontSize(layer, character) * math.hypot(matrix.c, matrix.d))
        heights.append(
            (x.value, box[0], box[2]) if abs(sin) > abs(cos) else (y.value, box[1], box[3])
        )
    size = abs(median(sizes)) or 1
    height, bottom, top = heights[0]
    is_in_margin = min(height - bottom, top - height) < MARGIN_SHARE * (top - bottom)
    return Line(text, min(along), max(along) + size / 2, median(up), size, is_in_margin)


def _measure_artwork(page: pdfium.PdfPage) -> tuple[float, int]:
    """Return the share of the page under pictures, and its path segments. After OCR both are 0."""
    covered, segments = 0.0, 0
    kinds = [raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_TEXT]
    for drawn in page.get_objects(kinds):
        if drawn.type == raw.FPDF_PAGEOBJ_IMAGE:
            covered += _area(drawn)
        elif drawn.type == raw.FPDF_PAGEOBJ_PATH:
            segments += raw.FPDFPath_CountSegments(drawn)
        elif raw.FPDFTextObj_GetTextRenderMode(drawn) == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            return 0, 0
    return covered / (math.prod(page.get_size()) or 1), segments


def _area(picture: pdfium.PdfObject) -> float:
    """Return a picture's area: a unit square scaled by its own matrix and those of its groups."""
    area = 1.0
    while picture is not None:
        matrix = picture.get_matrix()
        area *= abs(matrix.a * matrix.d - matrix.b * matrix.c)
        picture = picture.container
    return area


def _entries(page: pdfium.PdfPage, form: Any) -> Iterator[Line]:
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        try:
            if text := clean_text(_typed_text(annotation, form)).strip():
                box = raw.FS_RECTF()
                raw.FPDFAnnot_GetRect(annotation, box)
                yield Line(text, box.left, box.right, box.bottom, box.top - box.bottom)
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def _typed_text(annotation: Any, form: Any) -> str:
    kind = raw.FPDFAnnot_GetSubtype(annotation)
    if raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
        return ""
    if kind == raw.FPDF_ANNOT_FREETEXT:
        return _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if kind != raw.FPDF_ANNOT_WIDGET:
        return ""
    if form is None:  # merging files often loses the form, and leaves its values on the pages
        return (
            _string(raw.FPDFAnnot_GetStringValue, annotation, b"V") if _has_text(annotation) else ""
        )
    if raw.FPDFAnnot_IsChecked(form, annotation):
        choice = _string(raw.FPDFAnnot_GetFormFieldExportValue, form, annotation)
        return "" if _MERELY_TICKED.fullmatch(clean_text(choice)) else choice
    is_typed = raw.FPDFAnnot_GetFormFieldType(form, annotation) in _TYPED_FIELDS
    if not is_typed or raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD_FLAG:
        return ""
    return _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)


def _has_text(widget: Any) -> bool:
    flags = c_float()
    raw.FPDFAnnot_GetNumberValue(widget, b"Ff", flags)
    is_string = raw.FPDFAnnot_GetValueType(widget, b"V") == raw.FPDF_OBJECT_STRING
    return is_string and not int(flags.value) & _PASSWORD_FLAG


def _string(getter: Callable[..., int], *arguments: object) -> str:
    buffer = create_string_buffer(size := getter(*arguments, None, 0))
    getter(*arguments, cast(buffer, POINTER(c_ushort)), size)
    return buffer.raw.decode("utf-16-le", "replace")
