import io
import random
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from index.readers import limits
from index.readers.formats import pdf
from index.readers.formats.pdf.pages import Line, Page
from tests.index.readers.odd_folder import pdf_bytes

PICTURE = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q "
WORDS = "otter river stone willow heron bank reed current pebble moss trout ford".split()  # noqa: SIM905


def at(y, text, x=50, size=11):
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET "


def column(lines, top=680):
    return "".join(at(top - 14 * row, line) for row, line in enumerate(lines))


def prose(seed):
    return " ".join(random.Random(seed).choices(WORDS, k=30)).capitalize() + "."


def body(seed):
    return column(textwrap.wrap(prose(seed), 60))


def test_a_pdf_has_pages_and_paragraphs(read):
    pages = [["One", "Two", "Three", "", "Café", "five."], [], ["An inter-", "national end"], []]
    (document,) = read("download", pdf_bytes(pages, "Report"))
    assert document.text == "One\nTwo\nThree\n\nCafé five.\n\nAn international end"
    assert document.page_at(document.text.index("An")) == 3
    assert (document.title, document.metadata) == ("Report", {"pages_without_text": [2, 4]})


def test_an_indent_or_a_short_last_line_ends_a_paragraph(read):
    page = (
        column(
            [
                "The otter swam up the river and then it met",
                "Ann, who fed it.",
                "It ate the fish that she had brought for it.",
            ]
        )
        + at(638, "Then it slept on the bank for the rest of", x=70)
        + column(["the day:", "1. in the sun", "2. in the shade"], top=624)
    )
    assert read("a.pdf", pdf_bytes([page]))[0].text.split("\n\n") == [
        "The otter swam up the river and then it met Ann, who fed it.",
        "It ate the fish that she had brought for it.",
        "Then it slept on the bank for the rest of the day:",
        "1. in the sun\n2. in the shade",
    ]


@pytest.mark.parametrize("count", [2, 3, 9])
@pytest.mark.parametrize(
    "furniture",
    [
        lambda n: at(760, "Water Board") + at(30, f"Page {n} of 9"),
        lambda n: at(760, "Water Board") + at(748, "Internal") + at(30, f"- {n} -"),
        lambda n: at(760, f"Annual report 2024, {n + 116}") + at(30, f"WB{n + 40:06}"),
        lambda n: at(760, "Water Board", size=16) + at(140, "Printed on recycled paper"),
        lambda n: at(130, ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"][n - 1]),
    ],
)
def test_headers_and_page_numbers_leave_the_text(read, furniture, count):
    pages = [furniture(number) + body(number) for number in range(1, count + 1)]
    (document,) = read("a.pdf", pdf_bytes(pages))
    assert document.text.split("\n\n") == [prose(number) for number in range(1, count + 1)]


def test_headers_that_alternate_or_change_with_the_chapter_leave_too(read):
    headers = ["Rivers", "Ann Lee"] * 4 + ["Lakes", "Ann Lee"]
    pages = [at(760, f"{header} {n + 1}") + body(n) for n, header in enumerate(headers)]
    assert read("a.pdf", pdf_bytes(pages))[0].text.split("\n\n") == list(map(prose, range(10)))


def test_lines_that_only_resemble_headers_stay(read):
    pages = [
        at(740, f"Exercise {n}", size=18) + column(["Name Total", f"Invoice {n * n}0", "2024"])
        for n in range(1, 5)
    ]
    text = read("a.pdf", pdf_bytes(pages))[0].text
    assert all(f"Exercise {n}" in text and f"Invoice {n * n}0" in text for n in range(1, 5))
    assert "Name Total" in text
    assert "2024" in text
    assert read("a.pdf", pdf_bytes([["Admit one"]] * 2))[0].text.startswith("Admit one")


def test_the_title_is_the_largest_type_of_the_first_page(read):
    page = at(760, "Journal of Rivers") + at(730, "Otters of", size=20) + at(706, "Wales", size=20)
    assert read("a.pdf", pdf_bytes([page + body(0)], "untitled"))[0].title == "Otters of Wales"


@pytest.mark.parametrize("seed", range(5))
def test_every_word_is_on_its_own_page(read, seed):
    rng = random.Random(seed)
    pages, expected = [], []
    for number in range(1, 9):
        rows = [rng.choices(WORDS, k=rng.randint(6, 9)) for _ in range(rng.choice([0, 2, 9]))]
        expected += [(word, number) for row in rows for word in row]
        pages.append(at(760, "Board") + column(map(" ".join, rows)) + at(30, f"Page {number}"))
    (document,) = read("a.pdf", pdf_bytes(pages))
    found, offset = [], 0
    for word in document.text.split():
        offset = document.text.index(word, offset)
        assert document.page_at(offset) == document.page_at(offset + len(word) - 1)
        found.append((word, document.page_at(offset)))
        offset += len(word)
    assert found == expected


@pytest.mark.parametrize(
    ("first", "second", "joined"),
    [
        ("drug-", "resistant", "drug-resistant"),
        ("long-", "term", "long-term"),
        ("follow-", "up", "follow-up"),
        ("day-", "to-day", "day-to-day"),
        ("back-", "ground", "background"),
        ("COVID-", "19", "COVID-19"),
        ("anti-", "American", "anti-American"),
        ("HIV-", "positive", "HIV-positive"),
        ("state-of-the-", "art", "state-of-the-art"),
        ("pre-", "and post-war", "pre- and post-war"),
        ("infec-", "tions", "infections"),
        ("with-", "out", "without"),
        ("INTER-", "NATIONAL", "INTERNATIONAL"),
        ("Datenver-", "arbeitung", "Datenverarbeitung"),
        ("co-op by co-", "op", "co-op by co-op"),
        ("drugfast by drug-", "fast", "drugfast by drugfast"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line_stays_only_if_it_is_real(read, first, second, joined):
    lines = [f"We saw {first}", f"{second} here."]
    for pages in ([lines], [column(lines[:1]) + at(30, "1"), column(lines[1:]) + at(30, "2")]):
        assert read("a.pdf", pdf_bytes(pages))[0].text == f"We saw {joined} here."


@pytest.mark.parametrize(
    ("drawn", "text"),
    [
        ("[(Schr) -110 (¨) 443 (odinger)] TJ", "Schrödinger"),
        ("[(Schro) 443 (¨) -110 (dinger)] TJ", "Schrödinger"),
        ("[(le caf) -110 (´) 443 (e est)] TJ", "le café est"),
        ("[(Franc) 416 (¸) -83 (ois)] TJ", "François"),
        ("(it´s `a` x^a H2O base64) Tj", "it´s `a` x^a H2O base64"),
        ("(malaria) Tj /F 7 Tf 4 Ts (12) Tj", "malaria 12"),
    ],
)
def test_accents_and_raised_numbers_are_read_by_their_places(read, drawn, text):
    assert read("a.pdf", pdf_bytes([f"BT /F 11 Tf 50 600 Td {drawn} ET"]))[0].text == text


@pytest.mark.parametrize("has_form", [True, False])
def test_what_was_typed_into_a_form_follows_its_label(read, has_form):
    notes = [
        "/Subtype/Widget/FT/Tx/T(b)/V(Hail)/Rect[150 595 300 615]",
        "/Subtype/Widget/FT/Ch/T(a)/V(Leeds)/Rect[150 645 300 665]",
        "/Subtype/Widget/FT/Tx/Ff 8192/T(c)/V(Password)/Rect[150 500 300 520]",
        "/Subtype/Widget/FT/Btn/T(d)/V/Off/Rect[150 450 160 460]",
        "/Subtype/Widget/FT/Btn/T(e)/V/Roof/AS/Roof/AP<</N<</Roof 3 0 R>>>>/Rect[150 400 160 410]",
        "/Subtype/FreeText/Contents(Urgent)/Rect[50 700 300 720]",
    ]
    content = pdf_bytes([at(650, "Town:") + at(600, "Cause:")], annotations=notes)
    content = content if has_form else content.replace(b"/AcroForm", b"/LostForm")
    expected = ["Urgent", "Town:", "Leeds", "Cause:", "Hail", *["Roof"] * has_form]
    assert read("a.pdf", content)[0].text.split() == expected


@pytest.mark.parametrize(
    "pages",
    [
        [PICTURE + at(20, "Scanned with PocketScan")],
        [PICTURE + at(20, f"Case 24-118, filed 3 May, page {n}") for n in range(30)],
        [PICTURE + at(400, "RECEIVED 12 March"), PICTURE],
    ],
)
def test_a_scan_with_only_a_stamp_is_a_scan(read, pages):
    assert read("a.pdf", pdf_bytes(pages))[0].kind == "scanned"


@pytest.mark.parametrize("text", [body(0), "3 Tr " + at(400, "Read by OCR")], ids=["slide", "OCR"])
def test_a_picture_with_text_of_its_own_is_read(read, text):
    assert read("a.pdf", pdf_bytes([PICTURE + text]))[0].text


def test_too_many_pages_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PDF_PAGES", 2)
    assert read("a.pdf", pdf_bytes([["Word"]] * 3))[0].kind == "too large"


def test_threads_take_turns_in_pdfium(monkeypatch):
    inside, crowds = [], []

    def read_page(document, number):
        inside.append(document)
        time.sleep(0.02)
        crowds.append(len(inside))
        inside.remove(document)
        return Page([Line("Word", 0, 20, 400, 11)], [], False)

    monkeypatch.setattr(pdf, "read_page", read_page)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(pdf.read, [io.BytesIO(pdf_bytes([[]])) for _ in range(4)]))
    assert crowds == [1, 1, 1, 1]
