import gzip
import io
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.readers import ReadContext, Skipped, limits, read_documents, walk
from tests.index.readers.odd_folder import docx_bytes, mail_bytes, pdf_bytes, zip_bytes

WORD = 'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def test_the_title_is_a_short_first_line_or_else_the_stem(read):
    assert read("a.txt", "\n Bees \nThey hum.")[0].title == "Bees"
    (document,) = read("Field notes.txt.gz", gzip.compress(b"hum " * 100))
    assert document.title == "Field notes"
    assert "Field" not in document.text


def test_a_docx_has_its_tables(read):
    (document,) = read("a.docx", docx_bytes(["One\ttwo", "", "Three"], ["Left", "Right"], "Memo"))
    assert (document.title, document.text) == ("Memo", "One\ttwo\n\nThree\n\nLeft\n\nRight")


def test_a_docx_has_insertions_boxes_and_notes_once_and_no_deletions(read):
    box = "<p><r><t>Box</t></r></p>"
    body = (
        f"<document {WORD}><p><ins><r><t>New</t></r></ins><del><r><delText>Old</delText></r></del>"
        f"<Choice>{box}</Choice><Fallback>{box}</Fallback></p></document>"
    )
    notes = f"<footnotes {WORD}><p><r><t>Note</t></r></p></footnotes>"
    (document,) = read(
        "a.docx", zip_bytes({"word/document.xml": body, "word/footnotes.xml": notes})
    )
    assert document.text == "Box\n\nNew\n\nNote"


def test_an_archive_of_texts_is_not_taken_for_a_text(read, write):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.add(write("a.txt", "words " * 1000), "a.txt")
    assert read("a.tar.gz", packed.getvalue())[0].reason.startswith("binary")


@pytest.mark.parametrize(
    ("limit", "name", "content"),
    [
        ("MAX_FILE_BYTES", "a.pdf", pdf_bytes([["word"]] * 10)),
        ("MAX_TEXT_BYTES", "a.txt.gz", gzip.compress(b"word " * 300)),
        ("MAX_OFFICE_XML_BYTES", "a.docx", zip_bytes({"word/document.xml": " " * 2000})),
        ("MAX_HTML_DEPTH", "a.html", "<div>" * 2000),
        ("GZIP_ALLOWANCE_BYTES", "a.jsonl.gz", gzip.compress(b"\n" * 500_000)),
        ("MAX_RECORD_CHARACTERS", "a.jsonl", '{"text": "%s"}' % ("word " * 300)),
        ("MAX_RECORD_CHARACTERS", "a.json", '[{"text": "%s"}]' % ("word " * 30_000)),
        ("MAX_RECORD_CHARACTERS", "a.csv", "text\n" + "word " * 300),
    ],
    ids=lambda value: value if len(value) < 25 else "",
)
def test_past_a_limit_a_file_is_too_large(read, monkeypatch, limit, name, content):
    monkeypatch.setattr(limits, limit, 1000)
    (skipped,) = read(name, content)
    assert skipped.reason.startswith("too large")


SAMPLES = {
    "a.pdf": pdf_bytes([["Some words"]]),
    "a.docx": zip_bytes({"word/document.xml": f"<p {WORD}><t>Some words</t></p>"}),
    "a.eml": mail_bytes("Subject", "Some words"),
    "a.md": b"---\na: [1]\n---\n# Some *words*",
    "a.html": b"<meta charset=utf-8><p>Some words</p>",
    "a.json": b'[{"id": 1, "text": "Some words", "modified": "5 May 2020"}]',
    "a.csv.gz": gzip.compress(b'id,text\n1,"Some words"\n'),
    "a.tsv": b'id\ttext\n1\t"Some words"\n',
}


@pytest.mark.parametrize("name", SAMPLES)
@given(place=st.floats(0, 1), damage=st.binary(max_size=4), cut=st.booleans())
def test_damage_gives_clean_text_or_a_reason(write, name, place, damage, cut):
    content = SAMPLES[name]
    at = int(place * len(content))
    (file,) = walk(write(name, content[:at] + damage + (b"" if cut else content[at + 1 :])))
    outcomes = list(read_documents(ReadContext(file)))
    assert outcomes
    for outcome in outcomes:
        text = outcome.reason if isinstance(outcome, Skipped) else outcome.text
        assert text.encode().strip()
        assert not set(text) & {"\0", "\r"}
