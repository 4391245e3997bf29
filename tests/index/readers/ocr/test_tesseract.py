"""What the real engine reads."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw

from index.readers import SkipKind
from index.readers.credentials import KEY_MARK
from index.readers.ocr.tesseract import Tesseract
from tests.index.readers.formats.test_pdf import at, body, column
from tests.index.readers.ocr.scans import BEES, OTTERS, merged, saved, scan, scanned_pdf
from tests.index.readers.odd_folder import pdf_bytes
from tests.support import require

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("ocr")]
TEXT = " ".join(OTTERS)


@pytest.mark.parametrize("turn", [0, -4, 90, 182])
def test_a_scan_is_read_whichever_way_it_lies(read, runs, turn):
    (document,) = read("a.pdf", scanned_pdf(scan(turn=turn)))
    assert (document.text, document.metadata) == (TEXT, {"recognised_pages": [1]})
    assert len(runs) == 1


def test_a_wrong_guess_at_which_way_is_up_is_mended(read, runs, monkeypatch):
    monkeypatch.setattr("index.readers.ocr.layout.UPSIDE_DOWN", 0)
    assert (read("a.png", saved("png", scan()))[0].text, len(runs)) == (TEXT, 2)


def test_only_the_scanned_pages_of_a_mixed_pdf_are_recognised(read, runs):
    blank = Image.new("L", (850, 1100), 245)
    (document,) = read("a.pdf", merged(pdf_bytes([body(1)]), scanned_pdf(blank, scan(BEES))))
    assert document.page_at(document.text.index("beekeeper")) == 3
    assert document.metadata == {"pages_without_text": [2], "recognised_pages": [3]}
    assert len(runs) == 1


def test_each_page_of_a_fax_is_read(read):
    pages = [scan(lines, dpi=300) for lines in (OTTERS, BEES)]
    squat = [each.resize((each.width, each.height // 2)).convert("1", dither=0) for each in pages]
    (document,) = read("a.tif", saved("tiff", *squat, compression="group4", dpi=(300, 150)))
    assert [document.page_at(document.text.index(word)) for word in ("otter", "honey")] == [1, 2]


def test_a_phones_photo_with_a_shadow_and_a_table_around_it_is_read(read):
    page = np.asarray(scan(dpi=300), float)
    lit = Image.fromarray((page * np.linspace(0.35, 0.9, page.shape[1])).astype(np.uint8))
    photo = lit.rotate(97, Image.Resampling.BICUBIC, expand=True, fillcolor=50).convert("RGB")
    (tags := Image.Exif())[0x0112] = 6  # to be shown turned clockwise
    assert TEXT in read("IMG_1.JPG", saved("jpeg", photo, exif=tags))[0].text


def with_wrong_characters(pdf):
    """Gives the font a map from its glyphs to the private use area."""
    cmap = b"1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfrange <20> <7e> <e020> "
    cmap += b"endbfrange"
    stream = b"99 0 obj\n<</Length %d>>stream\n%b\nendstream\nendobj\n" % (len(cmap), cmap)
    pdf = pdf.replace(b"/Subtype/Type1", b"/Subtype/Type1/ToUnicode 99 0 R")
    return pdf[: pdf.index(b"xref")] + stream + b"trailer<</Root 1 0 R>>"


def test_a_rubbish_text_layer_is_replaced_or_else_reported(read, monkeypatch):
    pdf = with_wrong_characters(pdf_bytes([column(OTTERS)]))
    (document,) = read("a.pdf", pdf)
    assert (document.text, document.recognised) == (TEXT, True)
    monkeypatch.setenv("SEARCHER_OCR", "off")
    assert read("a.pdf", pdf)[1].kind is SkipKind.PARTLY_READ


def test_a_true_text_layer_without_words_is_kept(read, runs):
    codes = ["KTX 450 BRW 720 PLM 310 SRT 880", "HND 240 GRT 560 MNT 930 TRK 170"] * 3
    (document,) = read("a.pdf", pdf_bytes([column(codes) + at(500, "WXC 100")]))
    assert runs and not document.recognised and document.text.startswith(codes[0])


def test_a_page_of_scribbles_stays_unread(read):
    page, draw = Image.new("L", (850, 400), 255), np.random.default_rng(0)
    for x, y in np.ndindex(20, 4):
        points = draw.integers(0, 28, (6, 2)) + np.array([60 + 36 * x, 60 + 70 * y])
        ImageDraw.Draw(page).line(points.ravel().tolist(), 0, 2)
    document, _ = read("a.pdf", merged(pdf_bytes([body(1)]), scanned_pdf(page)))
    assert document.metadata["unread_pages"] == [2]


def test_a_printed_private_key_is_cut_out(read):
    key = ["MIIEowIBAAKCAQEAx7Zk3Tq9bHd2Rw8uYv5NcF4gA6", "pQ2sD8eT5mK9wB3nV7hJ4rX6yC2aG8fZ5uE3tW9k"]
    edges = [f"-----{edge} RSA PRIVATE KEY-----" for edge in ("BEGIN", "END")]
    document, *_ = read("a.png", saved("png", scan([*OTTERS, edges[0], *key, edges[1], *BEES])))
    assert KEY_MARK in document.text and "beekeeper" in document.text
    assert max(map(len, document.text.split())) < 20


def test_every_installed_language_is_read(read, monkeypatch):
    require("deu" in Tesseract().models, "Tesseract has no German")
    monkeypatch.delenv("SEARCHER_OCR")
    lines = ["Die Gebühr für die größere Wohnung wird", "jährlich im März überwiesen und geprüft."]
    assert read("a.png", saved("png", scan(lines)))[0].text.split() == " ".join(lines).split()


def test_a_stamp_is_never_all_that_is_kept_of_a_scan(read):
    (document,) = read("a.pdf", Path(__file__).with_name("stamped.pdf").read_bytes())
    assert document.text.count("Tenancy agreement") == 2
