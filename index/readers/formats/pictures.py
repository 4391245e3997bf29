"""Reads photos and scans of pages. A TIFF may have many."""

import math
import warnings
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING

from index.readers import limits
from index.readers.content import Content
from index.readers.formats.pdf import build_content
from index.readers.formats.pdf.pages import Page
from index.readers.formats.pdf.scans import with_recognition
from index.readers.ocr.recogniser import recognise
from index.readers.ocr.tesseract import explain_absence
from index.readers.skips import ILLEGIBLE, SkipKind, UnreadableError

if TYPE_CHECKING:
    from PIL.Image import Image

MIN_LETTERS = 40
"""A picture with fewer letters is a photo with a sign in it, or a logo."""

MIN_SIDE = 100  # pixels

_DECODERS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF")  # Others of Pillow's run programs.
_HEADING = "unread picture"


def read(stream: IO[bytes]) -> Content:
    frames = _Frames(stream)
    found = recognise(frames, may_be_photos=True)
    if not found:
        raise UnreadableError(SkipKind.SCANNED, f"it may be a scan. {explain_absence()}", _HEADING)
    if sum(sum(map(str.isalnum, line.text)) for each in found for line in each.lines) < MIN_LETTERS:
        if any(each.has_print and not each.lines for each in found):
            raise UnreadableError(SkipKind.SCANNED, ILLEGIBLE, _HEADING)
        raise UnreadableError(SkipKind.ASSET, "a picture that is not a page of print")
    pages = [with_recognition(Page([], [], is_picture=True), each) for each in found]
    unread = {at for at in range(frames.count) if at >= len(found) or not found[at].is_whole}
    return build_content(pages, unread, {}, has_scans=True)


class _Frames:
    """A picture's pages in grey, each decoded when it is asked for."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.count = 0

    def __iter__(self) -> Iterator["Image"]:
        from PIL import Image

        try:
            with warnings.catch_warnings(action="ignore"):  # about odd tags, and about the size
                picture = Image.open(self._stream, formats=_DECODERS)
                self.count = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
            for number in range(self.count):
                with warnings.catch_warnings(action="ignore"):
                    picture.seek(number)
                    page = _decode(picture)
                yield page
        except Image.DecompressionBombError as error:
            raise _too_large() from error
        except (OSError, SyntaxError, TypeError, ValueError, KeyError) as error:
            cause = "the picture is damaged, or is of an unknown kind"
            raise UnreadableError(SkipKind.UNREADABLE, cause) from error


def _decode(picture: "Image") -> "Image":
    """Return the current frame in grey on white, the right way up, with square pixels."""
    from PIL import Image, ImageOps

    if (pixels := math.prod(picture.size)) > limits.MAX_PICTURE_PIXELS:
        raise _too_large()
    if min(picture.size) < MIN_SIDE:
        return Image.new("L", (1, 1), "white")
    scale = min(
        1, math.sqrt(limits.MAX_OCR_PIXELS / pixels), limits.MAX_OCR_SIDE / max(picture.size)
    )
    across, down = (float(each) for each in picture.info.get("dpi", (1, 1)))
    stretch = across / down if across > 0 and down > 0 and 1 / 3 < across / down < 3 else 1  # a fax
    size = max(1, round(picture.width * scale)), max(1, round(picture.height * scale * stretch))
    picture.draft("L", size)  # A JPEG is then decoded without its colours, which is quicker.
    if picture.mode.startswith("I;16"):
        grey = picture.convert("I").point(lambda value: value / 257).convert("L")
    elif picture.has_transparency_data:
        shown = picture.convert("RGBA")
        grey = Image.new("L", picture.size, "white")
        grey.paste(shown.convert("L"), mask=shown.getchannel("A"))
    else:
        grey = picture.convert("L")
    if scale < 1 or stretch != 1:
        grey = grey.resize(size, Image.Resampling.BILINEAR)
    return ImageOps.exif_transpose(grey)


def _too_large() -> UnreadableError:
    cause = (
        f"the picture has over {limits.MAX_PICTURE_PIXELS // 10**6} million pixels. Scale it down"
    )
    return UnreadableError(SkipKind.TOO_LARGE, cause)
