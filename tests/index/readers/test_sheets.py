"""No cell of a sheet is dropped unnoticed, and its ids are read as they are shown."""

from pathlib import Path

import openpyxl
import pytest
import xlwt

from index.readers import Fields, ReadContext, SkipKind, read_documents, walk
from tests.index.readers.odd_folder import csv_text
from tests.index.readers.office_files import odf_bytes, saved, xlsx_bytes

HEADER = ["ID", "Title", "Description"]
JANUARY = [HEADER, [1, "Tap", "It drips."], [2, "Door", "It sticks."]]
FEBRUARY = [HEADER, [1, "Lamp", "It flickers."]]
CONTACTS = [
    ["Name", "Title", "Company", "Status", "Phone", "Notes"],
    ["Ann Roe", "Manager", "Tern Optics", "open", "020 7946", "call in June"],
    ["Bo Lund", "Manager", "Pelham Kayaks", "open", "020 7947", ""],
]


@pytest.fixture
def notes(write):
    def notes(name, content):
        found = []
        (file,) = walk(write(name, content))
        list(read_documents(ReadContext(file, Fields(), note=found.append)))
        return "; ".join(found)

    return notes


def test_what_surrounds_the_items_of_an_invoice_is_a_document(read):
    items = [["Description", "Qty", "Price"], ["Oak shelf", 2, 80], ["", "Total", 160]]
    item, rest = read("a.xlsx", xlsx_bytes(S=[["Harbour Joinery"], [], *items]))
    assert (item.text, rest.text) == ("Oak shelf", "Harbour Joinery\nTotal\t160")
    assert Path(rest.id).name == "a.xlsx"


def test_more_than_a_title_above_a_table_is_a_document(read):
    found = read("a.xlsx", xlsx_bytes(S=[["Site", "Old Mill"], *JANUARY]))
    assert [one.text for one in found][1:] == ["Door\n\nIt sticks.", "Site\tOld Mill"]


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
def test_a_title_above_a_table_is_named_and_adds_no_document(read, notes, suffix):
    rows = [["repairs in 2024"], [], *JANUARY]
    content = csv_text(rows) if suffix == "csv" else xlsx_bytes(S=rows)
    assert [one.id for one in read(f"a.{suffix}", content)] == ["1", "2"]
    assert "above the header (repairs in 2024)" in notes(f"a.{suffix}", content)


def test_a_hidden_sheet_is_named(notes):
    assert "hidden sheets (secret)" in notes("a.xlsx", xlsx_bytes(S=JANUARY, secret=FEBRUARY))


def test_a_lone_row_that_is_no_header_is_read(read):
    (one,) = read("a.xlsx", xlsx_bytes(S=[["Summary", "The roof has leaked since last May"]]))
    assert "The roof" in one.text


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
def test_a_table_with_only_a_title_takes_its_other_words_as_text(read, suffix):
    content = csv_text(CONTACTS) if suffix == "csv" else xlsx_bytes(S=CONTACTS)
    ann, bo = read(f"a.{suffix}", content)
    assert (ann.title, ann.text) == ("Ann Roe", "Ann Roe\n\nManager\n\nTern Optics\n\ncall in June")
    assert (bo.metadata["company"], bo.metadata["status"]) == ("Pelham Kayaks", "open")


def test_a_citation_does_not_join_a_title(read):
    (one,) = read("a.csv", "Title,Authors,Journal,Year\nOtters,Ann Roe,River News,1999\n")
    assert one.text == "Otters"


def test_ids_that_restart_are_told_apart_whatever_the_order_of_the_sheets(read):
    one_way, other_way = (
        {Path(one.id).name: one.title for one in read("a.xlsx", xlsx_bytes(**sheets))}
        for sheets in ({"Jan": JANUARY, "Feb": FEBRUARY}, {"Feb": FEBRUARY, "Jan": JANUARY})
    )
    expected = {"a.xlsx#Jan#1": "Tap", "a.xlsx#Jan#2": "Door", "a.xlsx#Feb#1": "Lamp"}
    assert one_way == other_way == expected


def test_a_row_that_a_second_sheet_repeats_is_read_once(read):
    tap, door, again = read("a.xlsx", xlsx_bytes(All=JANUARY, Open=JANUARY[:2]))
    assert (tap.id, door.id, again.kind) == ("1", "2", SkipKind.REPEATED_ID)


def padded_xlsx(format, number=7):
    book = openpyxl.Workbook()
    for cell, value in {"B2": "id", "C2": "text", "B4": number, "C4": "Jam"}.items():
        book.active[cell] = value
    book.active["B4"].number_format = book.active["C4"].number_format = format
    return saved(book)


def padded_xls(format, number=7):
    book = xlwt.Workbook()
    sheet, style = book.add_sheet("S"), xlwt.easyxf(num_format_str=format)
    for (row, column), value in {
        (1, 1): "id",
        (1, 2): "text",
        (3, 1): number,
        (3, 2): "Jam",
    }.items():
        sheet.write(row, column, value, style)
    return saved(book)


@pytest.mark.slow
@pytest.mark.parametrize("workbook", [padded_xlsx, padded_xls])
@pytest.mark.parametrize(
    ("format", "number", "shown"),
    [
        ("000", 7, "007"),
        ("000", 12345, "12345"),
        ('"INV-"0000', 7, "INV-0007"),
        ("00000\\-0000", 12345678, "01234-5678"),
        ("0.00", 7, "7"),
        ("000", 7.5, "7.5"),
    ],
)
def test_an_id_is_read_as_its_format_shows_it(read, workbook, format, number, shown):
    assert [(x.id, x.text) for x in read("a.xls", workbook(format, number))] == [(shown, "Jam")]


def test_an_id_of_an_ods_is_read_as_it_is_shown(read):
    def row(*cells):
        inner = "".join(
            f"<table:table-cell office:value-type={kind}><text:p>{text}</text:p></table:table-cell>"
            for kind, text in cells
        )
        return f'<table:table-row><table:table-cell table:number-columns-repeated="2"/>{inner}</table:table-row>'  # noqa: E501

    gap = '<table:table-row table:number-rows-repeated="3"><table:table-cell/></table:table-row>'
    rows = row(('"string"', "id"), ('"string"', "text")) + gap
    rows += row(('"float" office:value="7"', "007"), ('"string"', "Jam"))
    styles = {"styles.xml": '<number min-integer-digits="3"/>'}
    content = odf_bytes(
        "spreadsheet", f'<table:table table:name="S">{rows}</table:table>', **styles
    )
    assert [one.id for one in read("a.ods", content)] == ["007"]
