"""Sheets, references, mailboxes and archives: files that hold many documents."""

import mailbox
from datetime import UTC, datetime
from pathlib import Path

import pytest

from index.readers import ReadContext, SkipKind, limits, read_documents, walk
from tests.index.readers.odd_folder import docx_bytes, mail_bytes, zip_bytes
from tests.index.readers.office_files import odf_bytes, xlsx_bytes

TICKETS = [
    ["Report"],
    [],
    ["ID", "Text", "Modified", "Cost"],
    [7, "Jam", datetime(2024, 3, 4), 0.1 + 0.2],
]
BUDGET = [["Summary"], ["Item", "2023", "2024"], ["Paper", 3, 4], ["Ink", 5, 6]]


def names(documents):
    return [Path(document.id).name for document in documents]


def test_a_sheet_with_text_is_a_table_and_another_is_one_document(read):
    ticket, budget = read(
        "a.xlsx", xlsx_bytes(Tickets=TICKETS, Budget=BUDGET, secret=BUDGET, Blank=[])
    )
    assert (ticket.id, ticket.text) == ("7", "Jam")
    assert ticket.metadata == {"sheet": "Tickets", "cost": "0.3"}
    assert ticket.modified == datetime(2024, 3, 4, tzinfo=UTC).timestamp()
    assert (names([budget]), budget.title) == (["a.xlsx#Budget"], "a: Budget")
    assert budget.text == "Summary\nItem\t2023\t2024\nPaper\t3\t4\nInk\t5\t6"


def test_a_lone_sheet_without_text_has_the_id_of_its_file(read):
    assert names(read("a.xlsx", xlsx_bytes(Budget=BUDGET))) == ["a.xlsx"]


def test_a_bad_row_is_named_by_its_number_and_sheet(read):
    rows = {"B3": "id", "C3": "text", "B4": 1, "C4": "Jam", "B6": 1, "C6": "Again"}
    skip = read("a.xlsx", xlsx_bytes(Open=rows, Budget=BUDGET))[1]
    assert (skip.kind, skip.line) == (SkipKind.REPEATED_ID, 6)
    assert "'Open'" in skip.reason


def table(row, cell):
    rows = (("id", "text"), ("7", "Café"))
    return "".join(row.format("".join(map(cell.format, cells))) for cells in rows)


ODS_CELL = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
ODS_ROWS = table("<table:table-row>{}</table:table-row>", ODS_CELL)
SAME_SHEET = {
    "a.ods": odf_bytes("spreadsheet", f'<table:table table:name="S">{ODS_ROWS}</table:table>'),
    "page.xls": f"<html><table>{table('<tr>{}</tr>', '<td>{}</td>')}</table>",
    "2003.xls": f"<Workbook><Table>{table('<Row>{}</Row>', '<Cell>{}</Cell>')}",
    "tabs.xls": "id\ttext\n7\tCafé\n",
    "renamed.csv": xlsx_bytes(S=[["id", "text"], [7, "Café"]]),
}


@pytest.mark.parametrize("name", SAME_SHEET)
def test_whatever_a_spreadsheet_is_saved_as_it_reads_the_same(read, name):
    assert [(one.id, one.text) for one in read(name, SAME_SHEET[name])] == [("7", "Café")]


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (xlsx_bytes(S={"A1": "text", "XFD1048576": "stray"}), SkipKind.TOO_LARGE),
        (xlsx_bytes(S={"A1": "text", "Z100": "stray"}), SkipKind.TOO_LARGE),
        (zip_bytes({"xl/workbook.xml": "<"}), SkipKind.UNREADABLE),
        (xlsx_bytes(S=[], T=[["id", "text"]]), SkipKind.EMPTY),
    ],
)
def test_a_workbook_that_cannot_be_read_says_why(read, monkeypatch, content, kind):
    monkeypatch.setattr(limits, "MAX_SHEET_CELLS", 1000)
    assert [skip.kind for skip in read("a.xlsx", content)] == [kind]


REFERENCES = {
    "a.ris": "Provider: a library\n\n1.\nTY  - JOUR\nT1  - Café <i>otters</i>\nA1  - Müller, A\n"
    "A1  - Otter Trust\nY1  - 2020//\nAB  - Some 5% live\nin towns.\nN2  - Some 5% live in towns.\n"
    "KW  - *rivers\ntowns\nDO  - https://doi.org/10.1/a_b\nER  -\nLink to the full text\n\n"
    "TY  - BOOK\nTI  - Herons\nER  - \nTY  - JOUR\nPY  - 1999\nER  - \n",
    "a.nbib": "\nPMID- 101\nDP  - 2020 Mar\nTI  - Café\n      otters\nLID - S01 [pii]\n"
    "LID - 10.1/a_b [doi]\nAB  - Some 5% live in\n      towns.\nFAU - Müller, A\nAU  - Müller A\n"
    "FAU - Otter Trust\nOT  - rivers\nMH  - *towns\n\nPMID- 102\nBTI - Herons\n\nPMID- 103\n",
    "a.ciw": "FN Clarivate Analytics Web of Science\nVR 1.0\nPT J\nAU Müller, A\n   Otter Trust\n"
    "TI Café\n   otters\nDE rivers; towns\nAB Some 5% live in towns.\nPY 2020\nDI 10.1/a_b\nER\n\n"
    "PT B\nTI Herons\nER\n\nPT J\nER\n\nEF",
    "a.enw": "%0 Journal Article\n%T Café otters\n%A Müller, A\n%A Otter Trust\n%D 2020\n"
    "%X Some 5% live in towns.\n%K rivers\ntowns\n%R 10.1/a_b\n\n%0 Book\n%T Herons\n\n%0 Book\n",
    "refworks.txt": "RT Journal Article\nA1 Müller, A;Otter Trust\nT1 Café otters\nYR 2020\n"
    "AB Some 5% live\nin towns.\nK1 rivers\nK1 towns\nDO 10.1/a_b\n\n"
    "RT Book, Whole\nT1 Herons\n\nRT Book, Whole\n",
    "a.bib": r"""% Saved by me@example.org
@String{Ot = "otters"} @comment{groups}
@Article{k, TITLE = {{C}af\'{e} } # ot, author = "M{\"u}ller, A and
  {Otter Trust}", date = {2020-03}, doi = {10.1/a\_b}, keywords = {rivers, towns},
  abstract = {Some 5% live in \emph{towns}.}}
@book(k, title = "Herons", title = "Again")
@misc{empty, year = 1999}""",
}


@pytest.mark.parametrize("name", REFERENCES)
def test_a_reference_reads_the_same_in_every_format(read, name):
    content = REFERENCES[name].replace("\n", "\r\n").encode("utf-8-sig")
    otters, herons, untitled = read(name, content, text="Summary", id="Issue key")
    assert (otters.title, otters.text) == ("Café otters", "Café otters\n\nSome 5% live in towns.")
    assert {key: otters.metadata[key] for key in ("authors", "year", "doi", "keywords")} == {
        "authors": ["Müller, A", "Otter Trust"],
        "year": 2020,
        "doi": "10.1/a_b",
        "keywords": ["rivers", "towns"],
    }
    assert (herons.text, untitled.kind) == ("Herons", SkipKind.EMPTY)
    assert (
        REFERENCES[name]
        .split("\n")[untitled.line - 1]
        .startswith(("TY", "PMID", "PT", "%0", "@", "RT"))
    )
    if name != "a.bib":
        assert [x.text for x in read("export.txt", content)[:2]] == [otters.text, "Herons"]


def test_an_unclosed_bibtex_entry_loses_only_itself(read, capfd):
    skip, good = read("a.bib", "\n@book{a, title={Open}\n\n@book{b, title={Herons}}")
    assert (skip.kind, skip.line, names([good])) == (SkipKind.MALFORMED, 2, ["a.bib#b"])
    assert not capfd.readouterr().err


def mbox(*bodies, flags="0001"):
    return "".join(
        f"From - Mon Jan  6 10:00:00 2025\nX-Mozilla-Status: {flags}\nSubject: {body[:4]}\n"
        f"Date: Fri, 15 Mar 2024 00:00:00 +0000\n\n{body}\n\n"
        for body in bodies
    )


@pytest.mark.parametrize("name", ["a.mbox", "Inbox"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_mbox_gives_a_document_for_each_message(read, name, line_end):
    prose = "Bees\n\nFrom 9:00 to 10:00 they hum.\nThen not.\n>From here"
    content = mbox(prose, "Wasp") + mbox("Gone", flags="0009")
    bees, wasp = read(name, content.replace("\n", line_end))
    assert bees.text == prose.replace(">", "")
    assert (wasp.title, wasp.modified) == ("Wasp", datetime(2024, 3, 15, tzinfo=UTC).timestamp())


def test_a_message_keeps_its_id_when_its_mailbox_changes(read):
    (before,) = read("a.mbox", mbox("Bees"))
    ants, after, copy = read("a.mbox", mbox("Ants", "Bees", "Bees", flags="0003"))
    assert after.id == before.id
    assert len({ants.id, after.id, copy.id}) == 3


def test_a_message_past_the_limit_loses_only_itself(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 500)
    skip, good = read("a.mbox", mbox("word\n" * 200, "Bees"))
    assert (skip.kind, skip.line, good.text) == (SkipKind.TOO_LARGE, 1, "Bees")


def test_a_maildir_gives_its_messages_with_their_folders_as_labels(tmp_path, write):
    box = mailbox.Maildir(tmp_path / "mail")
    box.add(mail_bytes("In", "Très bien", cte="base64"))
    box.add_folder("Sent").add(mail_bytes("Out", "Merci"))
    write("mail/tmp/1.host", mail_bytes("Half", "written"))
    write("mail/dovecot-uidlist", "3 V1 N2")
    found = [one for file in walk(tmp_path / "mail") for one in read_documents(ReadContext(file))]
    assert [(x.label, x.text) for x in found] == [
        ("Sent", "Out\n\nMerci"),
        (None, "In\n\nTrès bien"),
    ]


def test_the_members_of_a_zip_are_read_as_files_are(read):
    members = {
        "all/bees/a.docx": docx_bytes(["Bees hum"]),
        "all/bees/logo.svg": "<svg/>",
        "all/inner.zip": zip_bytes({"a.txt": "Deep"}),
        "all/one.csv": "id,text\n7,Jam\n8,a,b\n",
        "all/two.csv": "id,text\n7,Again\n",
        "__MACOSX/all/._one.csv": "\0\5",
    }
    bees, inner, row, bad_row, again = read("a.zip", zip_bytes(members))
    assert (bees.id, bees.text, bees.label) == (f"{bees.path}#all/bees/a.docx", "Bees hum", "bees")
    assert [row.id, again.id] == [f"{row.path}#all/{name}.csv#7" for name in ("one", "two")]
    assert str(inner).startswith("all/inner.zip: unsupported")
    assert str(bad_row).startswith("all/one.csv: line 3: malformed")
    assert inner.line == bad_row.line == 0


def test_a_zip_with_a_password_says_so(read):
    content = bytearray(zip_bytes({"a.txt": "Secret"}))
    content[content.index(b"PK\1\2") + 8] |= 1
    assert [(x.kind, x.line) for x in read("a.zip", bytes(content))] == [(SkipKind.ENCRYPTED, None)]


@pytest.mark.parametrize(
    ("limit", "members"),
    [
        ("ZIP_ALLOWANCE_BYTES", {"a.txt": "a" * 10**6}),
        ("ZIP_ALLOWANCE_BYTES", {"a.odt": odf_bytes("text", f"<text:p>{'a' * 10**6}</text:p>")}),
        ("MAX_ZIP_MEMBERS", dict.fromkeys("abc", "words")),
    ],
)
def test_a_zip_past_a_limit_is_refused(read, monkeypatch, limit, members):
    monkeypatch.setattr(limits, limit, 2)
    assert [(x.kind, x.line) for x in read("a.zip", zip_bytes(members))] == [
        (SkipKind.TOO_LARGE, None)
    ]


def test_an_asset_is_read_only_when_asked_for(tmp_path, write):
    script = write("site/app.js")
    for root, include in (script, []), (tmp_path, ["*.js"]), (tmp_path, ["site/*.js"]):
        assert [file.path for file in walk(root, include)] == [script]
    for include in [], ["site"]:
        assert [skip.kind for skip in walk(tmp_path, include)] == [SkipKind.ASSET]
