"""Recognises one page: turns it upright, chooses its languages, and judges the result."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby

from PIL import Image

from index.readers.credentials import KEY_MARK
from index.readers.ocr.hocr import Transcript, parse_hocr
from index.readers.ocr.layout import straighten, survey
from index.readers.ocr.recognition import PrintedLine, Recognition
from index.readers.ocr.tesseract import Tesseract
from index.readers.skips import UnreadableError
from index.text.detection import detect, sample_of

MIN_LEGIBLE_SHARE, MIN_WHOLE_SHARE = 0.5, 0.75
"""The shares of a page's letters that must be sure for it to be kept, and to count as all read."""

MIN_LETTERS = 8  # Tesseract finds a few in any photo.

MAX_LANGUAGES = 4
"""The most languages that are tried together. Each adds half the time of the first."""

_SCRIPTS = {
    "Latin": """en:eng af:afr ca:cat cs:ces cy:cym da:dan de:deu es:spa et:est fi:fin fr:fra hr:hrv
        hu:hun id:ind it:ita lt:lit lv:lav nl:nld no:nor pl:pol pt:por ro:ron sk:slk sl:slv sq:sqi
        sv:swe sw:swa tl:fil tr:tur vi:vie""",
    "Cyrillic": "ru:rus uk:ukr bg:bul mk:mkd sr:srp",
    "Arabic": "ar:ara fa:fas ur:urd",
    "Devanagari": "hi:hin mr:mar ne:nep",
    "Han": "zh:chi_sim zh:chi_tra ja:jpn",
    **dict.fromkeys(["Japanese", "Hiragana", "Katakana"], "ja:jpn"),
    **dict.fromkeys(["Korean", "Hangul"], "ko:kor"),
    "Greek": "el:ell",
    "Hebrew": "he:heb",
    "Thai": "th:tha",
    "Bengali": "bn:ben",
    "Tamil": "ta:tam",
    "Telugu": "te:tel",
    "Kannada": "kn:kan",
    "Malayalam": "ml:mal",
}
"""Each script's languages, the commonest first, by their ISO codes and Tesseract's names."""

_BASE64 = re.compile(
    r"(?=(?:.*?[a-z][A-Z]){3})(?=.*\d)(?=.*[A-Za-z\d]{16})(?=.{36})(?:\S+ ){0,5}\S+"
)
_PIPED = ["stdin", "stdout", "--dpi", "300"]


def recognise_page(engine: Tesseract, picture: Image.Image, may_be_photo: bool) -> Recognition:
    """Return the text in a grey picture. If it `may_be_photo`, only evident print is read."""
    layout = survey(picture)
    if layout.is_blank or not layout.marks or (may_be_photo and not layout.has_print):
        return Recognition(is_whole=layout.is_blank)
    picture = straighten(picture, layout)
    best = _transcribe(engine, picture)
    if best.sure_share < MIN_WHOLE_SHARE and (layout.has_print or best.doubtful >= MIN_LETTERS):
        turned = _transcribe(engine, picture.rotate(180))
        best = max(best, turned, key=lambda each: each.sure)
    if best.sure_share < MIN_LEGIBLE_SHARE or best.sure < MIN_LETTERS:
        return Recognition(has_print=layout.has_print and best.doubtful >= MIN_LETTERS)
    is_all_print = layout.has_print or best.sure >= layout.marks  # and not a captioned photo
    is_whole = best.sure_share >= MIN_WHOLE_SHARE and is_all_print
    return Recognition(tuple(_without_keys(best.lines)), is_whole, has_print=True)


def _transcribe(engine: Tesseract, picture: Image.Image) -> Transcript:
    picture.save(encoded := io.BytesIO(), "ppm")

    def transcribe(languages: Sequence[str]) -> Transcript:
        options = ["-l", "+".join(dict.fromkeys(languages)), "-c", "tessedit_create_hocr=1"]
        printed = engine.run([*_PIPED, *options], encoded.getvalue())
        return parse_hocr(printed, picture.size) if printed else Transcript()

    if len(engine.languages) <= MAX_LANGUAGES:
        return transcribe(engine.languages)
    # A draft in the script's commonest language is good enough to tell the page's own.
    pairs = (pair.split(":") for pair in _SCRIPTS.get(_detect_script(engine, encoded), "").split())
    known = [(code, name) for code, name in pairs if name in engine.languages]
    first, usual = [name for _, name in known[:1]], engine.languages[0]
    draft = transcribe([*first, usual])
    detected = detect(sample_of("\n".join(line.text for line in draft.lines)))
    own = [name for code, name in known if detected and code == detected.code]
    return draft if {*own} <= {*first, usual} else transcribe([*own, usual])


def _detect_script(engine: Tesseract, encoded: io.BytesIO) -> str:
    with suppress(UnreadableError):  # The program fails if there are too few letters to tell.
        printed = engine.run([*_PIPED, "--psm", "0"], encoded.getvalue())
        if found := re.search(rb"Script: (\w+)", printed or b""):
            return found[1].decode()
    return "Latin"


def _without_keys(lines: Sequence[PrintedLine]) -> Iterator[PrintedLine]:
    """Replace the blocks of Base64 in which keys are printed.

    The lines of dashes around a key are too often misread to tell which blocks are private.
    """
    for is_encoded, run in groupby(lines, lambda line: bool(_BASE64.fullmatch(line.text))):
        block = list(run)
        yield from [block[0]._replace(text=KEY_MARK)] if is_encoded and block[1:] else block
