"""What happens around the engine, which is a stand-in here."""

import io
import random
import shutil
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import docx
import psutil
import pytest
from PIL import Image

from index.base.progress import Cancelled, cancelled_when
from index.readers import SkipKind, Skipped, limits, read_query, walk
from searcher import Index
from tests.index.readers.formats.test_mail import message
from tests.index.readers.formats.test_pdf import PICTURE, body
from tests.index.readers.ocr.scans import BEES, holiday_photo, merged, saved, scan, scanned_pdf
from tests.index.readers.odd_folder import pdf_bytes, zip_bytes
from tests.support import example_documents

PAGES = [scan([*BEES, f"Sheet {number}"]) for number in range(8)]
PNG, SCANNED = saved("png", PAGES[0]), scanned_pdf(PAGES[1])
MIXED = merged(pdf_bytes([body(1)]), scanned_pdf(PAGES[2]))


def mail_with(picture, name="scan.png"):
    mail = message("See attached")
    mail.add_attachment(picture, "image", "png", filename=name)
    return bytes(mail)


def cached_text():
    with closing(sqlite3.connect(".searcher/cache/texts.sqlite")) as cache:
        return b"".join(
            zlib.decompress(row[0]) for row in cache.execute("SELECT value FROM unnamed")
        )


@pytest.fixture
def index():
    with Index() as index:
        yield index


def test_scans_say_how_to_get_the_engine_and_are_read_once_it_is_there(engine, index, write):
    files = {"a.pdf": SCANNED, "b.pdf": MIXED, "c.png": PNG, "d.eml": mail_with(PNG)}
    for name, content in {**files, "e.zip": zip_bytes(files)}.items():
        write(f"docs/{name}", content)
    assert all("install Tesseract" in outcome.reason for outcome in index.update("docs"))
    engine.install()
    assert [outcome.reason for outcome in index.update()] == [None] * 5
    assert [each.recognised and "parish" in each.text for each in index.documents()] == [True] * 8
    assert len(engine.calls) == 3


def test_a_new_language_has_scans_read_again_and_a_lost_engine_costs_nothing(engine, index, write):
    engine.install()
    index.update(write("a.pdf", SCANNED))
    engine.install(["Protokoll des Gemeinderats zur Reparatur der Brücke"], languages="deu eng")
    assert [outcome.status for outcome in index.update()] == ["updated"]
    assert "-l eng+deu " in engine.calls[-1]
    engine.path.unlink()
    assert [outcome.status for outcome in index.update()] == ["unchanged"]
    assert "Brücke" in next(index.documents()).text


def test_hits_say_that_their_text_was_recognised(engine, on_each_backend, write):
    engine.install()
    index = on_each_backend
    index.update(write("a.pdf", MIXED), write("b.eml", mail_with(PNG)))
    index.add(example_documents())
    hits = {Path(hit.id).name: hit for hit in index.search("parish council bridge", top=5)}
    assert {name for name, hit in hits.items() if hit.recognised} == {"a.pdf", "b.eml"}
    assert len(hits) > 2 and hits["a.pdf"].passage.page == 2
    assert index.passages("parish council bridge")[0].recognised


def test_a_moved_scan_and_a_grown_mailbox_are_not_recognised_again(engine, index, write):
    engine.install()
    mailbox = b"From a Mon Jan  1 00:00:00 2024\n" + mail_with(PNG)
    write("docs/a.pdf", SCANNED), write("docs/b.mbox", mailbox)
    index.update("docs")
    shutil.move("docs/a.pdf", "docs/c.pdf")
    write("docs/b.mbox", mailbox + b"\nFrom b Tue Jan  2 00:00:00 2024\nSubject: Hello\n\nAgain\n")
    index.update()
    assert (len(index), len(engine.calls)) == (3, 2)


def test_an_interrupted_run_resumes_within_a_file(engine, write):
    engine.install()
    write("docs/a.pdf", scanned_pdf(*PAGES))
    steps = []

    def stop_after_three(step, done, total):
        steps.append(step)
        if "scanned page 3" in step:
            raise KeyboardInterrupt

    with Index(progress=stop_after_three) as index, pytest.raises(KeyboardInterrupt):
        index.update("docs")
    engine.log.unlink()
    with Index() as index:
        index.update("docs")
        assert next(index.documents()).metadata["recognised_pages"] == [*range(1, 9)]
    assert len(engine.calls) == 5


def test_the_pages_of_several_files_are_recognised_at_once(engine, index, write, monkeypatch):
    """The stand-in answers only once three runs have begun."""
    monkeypatch.setattr("index.readers.ocr.recogniser.cores", lambda: 3)
    monkeypatch.setattr(limits, "MAX_OCR_SECONDS", 30)
    engine.install()
    barrier = 'until [ $(wc -l < "$0.calls") -ge 3 ]; do sleep 0.05; done; cat >'
    engine.path.write_text(engine.path.read_text().replace("cat >", barrier))
    write("docs/a.png", PNG), write("docs/b.zip", zip_bytes({"a.pdf": SCANNED, "b.pdf": MIXED}))
    assert [outcome.reason for outcome in index.update("docs")] == [None, None]
    assert len(engine.calls) == 3


def test_cancelling_ends_the_engine(engine, read):
    engine.install(action='echo $$ > "$0.pid"; exec sleep 600')
    started = Path(f"{engine.path}.pid")
    with pytest.raises(Cancelled), cancelled_when(lambda: started.exists() and started.read_text()):
        read("a.png", PNG)
    assert not psutil.pid_exists(int(started.read_text()))


@pytest.mark.parametrize("is_deleted", [True, False], ids=["deleted", "removed"])
def test_the_text_of_a_scan_that_has_gone_leaves_the_cache(engine, index, write, is_deleted):
    engine.install()
    path, _ = write("docs/a.eml", mail_with(PNG)), write("docs/b.txt", "Bees hum")
    index.update("docs")
    assert b"parish" in cached_text()
    (path.unlink(), index.update()) if is_deleted else index.remove(str(path))
    assert b"parish" not in cached_text()


def test_a_scanned_list_of_passwords_is_neither_indexed_nor_cached(engine, index, write):
    engine.install(["DB_HOST=db.example.org", "DB_USER=admin", "DB_PASSWORD=xK9mQ2vL8pW4zR"])
    write("docs/a.png", PNG), write("docs/b.eml", mail_with(PNG))
    assert [outcome.kind for outcome in index.update("docs")] == [SkipKind.SECRET] * 2
    assert "xK9m" not in repr([*index.documents()]) and b"xK9m" not in cached_text()


def test_a_holiday_photo_never_reaches_the_engine_and_is_no_fault(engine, index, write):
    engine.install()
    write("docs/a.jpg", saved("jpeg", holiday_photo())), write("docs/b.txt", "Bees hum")
    photo, _ = index.update("docs")
    assert (photo.kind, photo.is_faulty, engine.calls) == (SkipKind.ASSET, False, [])


def test_an_attached_photo_is_unread_and_a_page_in_the_body_is_read(engine, read):
    engine.install()
    mail = message("See below", "<p>See below</p>")
    html = mail.get_body()
    for number, picture in enumerate([PAGES[0], holiday_photo("flower.jpg")]):
        content, name = saved("bmp", picture), f"{number}.bmp"
        html.add_related(content, "image", "bmp", cid=name, disposition="inline", filename=name)
    mail.add_attachment(saved("jpeg", holiday_photo()), "image", "jpeg", filename="beach.jpg")
    document, _ = read("a.eml", bytes(mail))
    assert document.metadata["recognised_attachments"] == ["0.bmp"]
    assert document.metadata["unread_attachments"] == ["beach.jpg"]


def test_a_scan_that_was_pasted_into_a_word_file_is_read(engine, read):
    letter = docx.Document()
    letter.add_paragraph("See the minutes below")
    for picture, inches in (PAGES[0], 2), (holiday_photo(), 9), (PAGES[1], 12):
        letter.add_picture(io.BytesIO(saved("png", picture)), docx.shared.Inches(inches))
    letter.save(content := io.BytesIO())
    assert "install Tesseract" in read("a.docx", content.getvalue())[1].reason
    engine.install()
    document, _ = read("a.docx", content.getvalue())
    assert document.text.count("parish") == 1
    assert [document.metadata[f"{key}_pictures"] for key in ("unread", "recognised")] == [[2], [3]]


def test_a_slide_with_its_own_text_on_a_picture_is_not_recognised(engine, read):
    engine.install()
    (document,) = read("a.pdf", pdf_bytes([PICTURE + body(1)]))
    assert not document.recognised and not engine.calls


def test_a_scan_serves_as_a_query(engine, write):
    engine.install()
    assert "parish" in read_query(str(write("no-extension", PNG))).text


@pytest.mark.parametrize(
    "failure", [{"confidence": 20}, {"action": "kill -SEGV $$"}, {"action": "exec sleep 60"}]
)
@pytest.mark.slow
def test_a_page_that_defeats_the_engine_stays_unread(engine, read, monkeypatch, failure):
    engine.install(**failure)
    if "sleep" in str(failure):
        monkeypatch.setattr(limits, "MAX_OCR_SECONDS", 1)
    document, skip = read("a.pdf", MIXED)
    assert document.metadata["unread_pages"] == [2] and "install" not in skip.reason


def test_illegible_print_suggests_its_language(engine, read):
    engine.install(confidence=20)
    for name, content in ("a.pdf", SCANNED), ("a.png", PNG):
        (skip,) = read(name, content)
        assert skip.kind is SkipKind.SCANNED and "its language" in skip.reason


def test_a_file_on_which_the_engine_failed_is_tried_again(engine, index, write):
    engine.install(action="echo out of memory >&2; exit 1")
    assert "out of memory" in index.update(write("a.png", PNG))[0].reason
    engine.install()
    assert index.update()[0].status == "added"


def test_a_language_that_is_not_installed_is_named(engine, read, monkeypatch):
    engine.install(languages="deu eng osd")
    monkeypatch.setenv("SEARCHER_OCR", "german")
    assert read("a.png", PNG)[0].reason.endswith("'german'. Set SEARCHER_OCR to some of: deu+eng")


def test_of_many_languages_only_the_pages_own_is_used(engine, read):
    line = "Der Mieter zahlt die Miete für die Wohnung jeweils am ersten Werktag des Monats."
    engine.install([line] * 5, languages="ara deu eng fra rus spa osd")
    read("a.png", PNG)
    assert [call.split()[5] for call in engine.calls if " -l " in call] == ["eng", "deu+eng"]


def test_pages_past_the_limit_are_listed_as_unread(engine, read, monkeypatch):
    engine.install()
    monkeypatch.setattr(limits, "MAX_OCR_PAGES", 2)
    for name, content in ("a.pdf", scanned_pdf(*PAGES[:3])), ("a.tif", saved("tiff", *PAGES[:3])):
        assert read(name, content)[0].metadata["unread_pages"] == [3]


def test_a_picture_past_the_limit_is_not_decoded(engine, read, monkeypatch):
    engine.install()
    monkeypatch.setattr(limits, "MAX_PICTURE_PIXELS", 100_000)
    assert read("a.png", PNG)[0].kind is SkipKind.TOO_LARGE
    assert read("a.pdf", MIXED)[0].metadata["unread_pages"] == [2]
    assert not engine.calls


def on_nothing(picture):
    ink = Image.new("RGBA", picture.size)
    ink.putalpha(picture.point(lambda value: 255 - value))
    return ink


@pytest.mark.parametrize(
    ("format", "convert"),
    [
        ("png", on_nothing),
        ("png", lambda page: page.convert("I").point(lambda value: value * 257).convert("I;16")),
        ("gif", lambda page: page.convert("P")),
        ("jpeg", lambda page: page.convert("CMYK")),
        ("webp", lambda page: page.convert("RGB")),
    ],
    ids=["transparent", "16 bits", "palette", "CMYK", "WebP"],
)
def test_print_is_found_in_every_kind_of_picture(engine, read, format, convert):
    engine.install()
    assert read(f"a.{format}", saved(format, convert(PAGES[0])))[0].recognised


@pytest.mark.slow
@pytest.mark.parametrize("format", ["png", "jpeg", "tiff", "webp", "pdf"])
def test_a_mutated_scan_gives_text_or_a_reason(engine, read, format):
    engine.install()
    draw, source = random.Random(0), saved(format, scan(dpi=100))
    for _ in range(20):
        content = bytearray(source[: draw.choice([None, draw.randrange(1, len(source))])])
        for _ in range(3):
            content[draw.randrange(min(len(content), draw.choice([200, 10**6])))] = draw.randrange(
                256
            )
        first, *_ = read(f"a.{format}", bytes(content))
        assert "Error" not in first.reason if isinstance(first, Skipped) else first.text


@pytest.mark.slow
@pytest.mark.parametrize("name", ["map.png", "map.jpg"])
def test_our_own_plot_is_not_a_document(run, examples, name):
    assert run("cluster", "--index", examples.location, "--plot", name).code == 0
    assert [each.kind for each in walk(Path.cwd())] == [SkipKind.OWN_OUTPUT]
