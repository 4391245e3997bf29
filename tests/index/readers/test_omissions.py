import io

import docx
import pptx
import pytest
from PIL import Image

from index.readers import SkipKind, read_query
from searcher import Index
from tests.index.readers.formats.test_mail import message
from tests.index.readers.formats.test_pdf import PICTURE, at, body
from tests.index.readers.odd_folder import pdf_bytes, zip_bytes
from tests.index.readers.office_files import odf_bytes, saved
from tests.support import example_documents

SMALL_SCAN = PICTURE.replace("612 0 0 792", "200 0 0 400")
LOGO = PICTURE.replace("612 0 0 792", "60 0 0 40")
OUTLINES = "".join(f"{x} 500 m {x} 510 l {x + 2} 505 l f " for x in range(100, 400, 3))
PARTLY_SCANNED = pdf_bytes([body(1), *[PICTURE] * 5])


def picture():
    Image.new("L", (85, 110)).save(png := io.BytesIO(), "png")
    return png


@pytest.mark.parametrize(
    ("page", "is_unread"),
    [
        (PICTURE, True),
        (PICTURE + at(20, "Scanned with a phone"), True),
        (PICTURE + at(400, "Received 3 March"), True),
        (SMALL_SCAN, True),
        (OUTLINES, True),
        ("", False),
        (at(30, "2"), False),
        (LOGO + "50 700 m 550 700 l S", False),
        (PICTURE + at(400, "Annual report", size=30), False),
        (SMALL_SCAN + at(500, "Figure 1. The weir"), False),
        (PICTURE + "3 Tr " + at(400, "Recognised"), False),
    ],
    ids=range(11),
)
def test_a_page_is_unread_if_its_content_is_in_pictures(read, page, is_unread):
    document, *skips = read("a.pdf", pdf_bytes([body(1), page]))
    assert document.metadata.get("unread_pages") == ([2] if is_unread else None)
    assert [skip.kind for skip in skips] == [SkipKind.PARTLY_READ] * is_unread


def test_a_watermark_does_not_make_a_scan_read(read):
    marked = PICTURE + at(400, "CONFIDENTIAL", size=40)
    document, _ = read("a.pdf", pdf_bytes([body(1), marked, marked]))
    assert document.metadata["unread_pages"] == [2, 3]


def test_a_slide_with_only_a_picture_is_unread_and_an_empty_one_is_not(read):
    deck = pptx.Presentation()
    first, second, _ = (deck.slides.add_slide(deck.slide_layouts[5]) for _ in range(3))
    first.shapes.title.text = "Otters"
    for slide in first, second:
        slide.shapes.add_picture(picture(), 0, 0)
    pages = ["<draw:text-box><text:p>Otters</text:p></draw:text-box>", "<draw:image/>", ""]
    odp = "".join(f"<draw:page><draw:frame>{page}</draw:frame></draw:page>" for page in pages)
    for name, content in ("a.pptx", saved(deck)), ("a.odp", odf_bytes("presentation", odp)):
        document, _ = read(name, content)
        assert (document.text.strip(), document.metadata["unread_pages"]) == ("Otters", [2])


def test_a_page_sized_picture_in_a_word_file_is_unread(read):
    letter = docx.Document()
    letter.add_paragraph("See the contract below")
    for inches in 2, 6:
        letter.add_picture(picture(), docx.shared.Inches(inches))
    document, _ = read("a.docx", saved(letter))
    assert document.metadata["unread_pictures"] == [2]


def test_an_attached_scan_is_unread_and_a_logo_in_the_body_is_not(read):
    mail = message("See attached", "<p>See attached</p>")
    mail.get_body().add_related(b"x", "image", "png", cid="<a>", disposition="inline")
    mail.add_attachment(picture().getvalue(), "image", "png", filename="scan.png")
    mail.add_attachment(PARTLY_SCANNED, "application", "pdf", filename="lease.pdf")
    document, skip = read("a.eml", bytes(mail))
    assert "otter" in document.text
    assert document.metadata["unread_attachments"] == ["scan.png", "lease.pdf"]
    assert "scan.png, lease.pdf" in skip.reason


def test_unread_pages_in_an_archive_are_reported_once_by_the_members_name(read):
    _, skip = read("a.zip", zip_bytes({"lease.pdf": PARTLY_SCANNED}))
    assert skip.kind is SkipKind.PARTLY_READ
    assert skip.reason.startswith("lease.pdf: partly read")


def test_a_partly_read_file_serves_as_a_query(write):
    assert "otter" in read_query(str(write("a.pdf", PARTLY_SCANNED))).text


def test_a_partly_read_document_is_never_called_a_copy(write, on_each_backend):
    index = on_each_backend
    write("docs/scanned.pdf", PARTLY_SCANNED)
    whole = {
        str(write("docs/one.pdf", pdf_bytes([body(1)]))),
        str(write("docs/blank.pdf", pdf_bytes([body(1), ""]))),
    }
    index.update("docs")
    index.add(example_documents())
    assert [{pair.id_a, pair.id_b} for pair in index.duplicates()] == [whole]
    for kind in "reworded", "passages":
        assert "scanned.pdf" not in repr(index.duplicates(**{kind: True}))
    hits = index.search("otter river stone willow heron", fold_copies=True)
    assert [{hit.id, *hit.copies} for hit in hits if hit.copies] == [whole]


def test_unread_pages_are_reported_on_every_run_and_fail_strict(write, run):
    write("docs/scanned.pdf", PARTLY_SCANNED)
    for _ in range(2):
        ran = run("index", "docs", "--strict")
        assert ran.code == 1
        assert "page 2, 3, 4, 5, 6" in ran.err
        assert "skipped records" not in ran.err
    assert len(Index()) == 1
