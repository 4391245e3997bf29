import gzip
import io
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.ingest.readers import Fields, Skipped, limits, read_documents, walk
from tests.index.ingest.readers.odd_folder import (
    docx_bytes,
    mail_bytes,
    pdf_bytes,
    site_page,
    zip_bytes,
)

WORD = 'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "café"),
        ("cp1252", "Price: £5"),
        ("cp1252", "naïve résumé"),
        ("cp1252", "It’s a “good” day – really."),
        ("cp1252", "Voilà une idée."),
        ("cp1252", "Le cœur a ses raisons."),
        ("latin-1", "Ça va très bien"),
        pytest.param("cp1252", "plain words " * 30_000 + "café", id="late accent"),
        ("cp1250", "Praha je hlavní a současně největší město České republiky."),
        ("koi8-r", "Москва является столицей России."),
        ("shift_jis", "東京は日本の首都です。"),
        ("utf-16-le", "Москва является столицей России."),
    ],
)
def test_text_is_read_in_its_encoding(read, encoding, text):
    assert read("a.txt", text.encode(encoding))[0].text == text


def test_one_stray_byte_does_not_garble_the_rest_of_utf8(read):
    assert read("a.txt", "été à Noël".encode() + b"\xff")[0].text == "été à Noël\ufffd"


def test_line_ends_padding_and_colour_codes_are_cleaned(read):
    (document,) = read("a.log", "One line\r\n\r\n\x1b[32mgreen\x1b[0m café\0\0\0\rlast")
    assert document.text == "One line\n\ngreen café\nlast"


def test_the_title_is_a_short_first_line_or_else_the_stem(read):
    assert read("a.txt", "\n Bees \nThey hum.")[0].title == "Bees"
    (document,) = read("Field notes.txt.gz", gzip.compress(b"hum " * 100))
    assert document.title == "Field notes"
    assert "Field" not in document.text


def test_markdown_keeps_its_words_and_drops_its_markup(read):
    source = (
        "---\nTitle: Bees\ndate: 2024-03-15\ntags: [a, b]\n---\n## Hives\n\n"
        "They **hum** [loudly](http://x.test/target) &amp; [often][1].<!-- draft -->\n\n"
        "|Wax|Comb|\n|-|-|\n|1|2|\n\n```python\nbuzz()\n```\n\n[1]: http://x.test/other\n"
    )
    (document,) = read("a.md", source)
    assert document.title == "Bees"
    assert document.metadata == {"date": "2024-03-15", "tags": ["a", "b"]}
    assert document.text.split("\n\n") == (
        ["Bees", "Hives", "They hum loudly & often.", "Wax", "Comb", "1", "2", "buzz()"]
    )


@pytest.mark.parametrize(
    ("source", "metadata"),
    [
        ('+++\nkind = "note"\n+++\nBody', {"kind": "note"}),
        ("---\nkind: Mars: a history\n---\nBody", {"kind": "Mars: a history"}),
        ("---\na: &a [1]\nb: [*a, *a]\n---\nBody", {"a": "&a [1]", "b": "[*a, *a]"}),
    ],
)
def test_other_front_matter_is_metadata_too(read, source, metadata):
    (document,) = read("a.md", source)
    assert (document.text, document.metadata) == ("Body", metadata)


@pytest.mark.parametrize("tag", ["title", "script", "style", "textarea", "button", "svg"])
def test_a_tag_mentioned_in_markdown_does_not_swallow_what_follows(read, tag):
    (document,) = read("a.md", f"---\nOpening words\n---\nUse a <{tag}> here.\n\nThe end.")
    assert document.text == "Opening words\n\nUse a here.\n\nThe end."


def test_a_page_is_read_without_its_site(read):
    (document,) = read("a.html", site_page("Bees", "They <b>h</b>um,\n<a href=x>often</a>.<br>Yes"))
    assert (document.title, document.text) == ("Bees", "Bees\n\nThey hum, often.\nYes")


@pytest.mark.parametrize(
    "source",
    [
        '<ul><li><a href="a">Bees hum</a></li></ul>',
        "<form><article><header>Bees hum</header></article></form>",
        "<p>Site slogan</p><main>Bees hum</main>",
        "<body class=sidebar>Bees hum<p hidden>Secret</p>",
    ],
)
def test_content_that_looks_like_navigation_is_kept(read, source):
    assert read("a.html", source)[0].text == "Bees hum"


def test_a_declared_charset_is_used_unless_the_bytes_are_utf8(read):
    source = '<meta charset="iso-8859-5"><p>Да</p>'
    for encoding in ("iso-8859-5", "utf-8"):
        assert read("a.html", source.encode(encoding))[0].text == "Да"


def test_a_pdf_has_pages_and_paragraphs(read):
    pages = [["One", "two", "three", "", "Café", "five"], [], ["An inter-", "national end"]]
    (document,) = read("download", pdf_bytes(pages, "Report"))
    assert document.text.startswith("One\ntwo\nthree\n\nCafé\nfive\n\n")
    assert document.text[document.page_starts[2] :] == "An international end"
    assert (document.title, document.metadata) == ("Report", {"pages_without_text": [2]})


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


@pytest.mark.parametrize(
    ("body", "content"),
    [
        ("Très bien", {"charset": "iso-8859-1", "cte": "quoted-printable"}),
        ("<p>Très <b>bien</b></p>", {"subtype": "html", "cte": "base64"}),
    ],
)
def test_a_mail_has_its_subject_and_decoded_body(read, body, content):
    (document,) = read("a.eml", mail_bytes("Départ", body, **content))
    assert (document.title, document.text) == ("Départ", "Départ\n\nTrès bien")
    assert document.metadata == {"from": "desk@example.org", "attachments": ["scan.bin"]}


def test_a_mail_with_broken_headers_is_still_read(read):
    source = "From: <@\nSubject: Été\nContent-Type: text/plain; charset=nonsense\n\nÀ bientôt"
    assert read("a.eml", source)[0].text == "Été\n\nÀ bientôt"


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
        ("MAX_DOCX_XML_BYTES", "a.docx", zip_bytes({"word/document.xml": " " * 2000})),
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
    outcomes = list(read_documents(file, Fields()))
    assert outcomes
    for outcome in outcomes:
        text = outcome.reason if isinstance(outcome, Skipped) else outcome.text
        assert text.encode().strip()
        assert not set(text) & {"\0", "\r"}


def test_the_title_of_a_page_is_the_heading_that_it_repeats(read):
    source = "<title>Site - Cats</title><h2>C</h2><h1>Cats<a href=#c>¶</a></h1><p>Purr</p>"
    assert read("a.html", source)[0].title == "Cats"
