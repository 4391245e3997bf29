from datetime import UTC, datetime
from email.message import EmailMessage

import pytest

from index.readers import limits
from searcher import Index
from tests.index.readers.odd_folder import docx_bytes, mail_bytes, pdf_bytes

LINK = "https://example.org/t/rPshC9bI0482RC0okoq2bsws"


def message(plain, html=None, **attachments):
    mail = EmailMessage()
    mail.set_content(plain)
    if html:
        mail.add_alternative(html, subtype="html")
    for name, content in attachments.items():
        mail.add_attachment(content, "application", "octet-stream", filename=name.replace("_", "."))
    return mail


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


@pytest.mark.parametrize(
    "date", ["Tue, 14 Mar 2023 10:30:00 +0100 (CET)", "14 Mar 23 04:30 EST", "2023-03-14T09:30"]
)
def test_a_mail_is_dated_by_its_header(read, date):
    (document,) = read("a.eml", f"Date: {date}\n\nBody")
    sent = datetime(2023, 3, 14, 9, 30, tzinfo=UTC)
    assert document.modified == sent.timestamp()
    assert datetime.fromisoformat(document.metadata["date"]) == sent


def test_a_date_that_cannot_be_read_is_kept_as_typed(read):
    assert read("a.eml", "Date: 45 Mar 2023 10:30\n\nBody")[0].metadata["date"].startswith("45 Mar")


def test_filters_find_a_mail_by_name_address_or_date(write, tmp_path):
    others = ", ".join(f"member{number}@example.net" for number in range(30))
    write(
        "mail/a.eml",
        "From: =?utf-8?q?M=C3=BCller=2C_Ann?= <Ann@example.org>\nDate: 14 Mar 2023 09:30 +0000\n"
        f'To: {others},\n "Bo Lee" <bo@example.net>\n\nThe lease ends.',
    )
    write("mail/b.eml", "From: joann@example.com\nTo: ann@example.org\n\nThe lease starts.")
    filters = (
        *('from:"Müller, Ann"', "from:ann", "from:ann@example.org", "from:example.org"),
        *('to:"bo lee"', "to:member29@example.net", "date:2023-03", "modified:2023"),
    )
    with Index(tmp_path / "index") as index:
        index.update(tmp_path / "mail")
        for where in filters:
            assert [hit.id[-5:] for hit in index.search("lease", where=where)] == ["a.eml"], where


@pytest.mark.parametrize(
    ("plain", "html", "text"),
    [
        (f"Sow beans <{LINK}> now [{LINK}] ( {LINK} ) {LINK}", None, "Sow beans now"),
        ("Sow https://example.org/a?utm_source=b [cid:image001.png@01]", None, "Sow"),
        (
            "See https://example.org/how-to-sow-in-2024",
            None,
            "See https://example.org/how-to-sow-in-2024",
        ),
        ('<div style="font-family:Arial">Sow beans</div>', None, "Sow beans"),
        ("Sow<br>beans<br>", None, "Sow\nbeans"),
        ("Why is <p>this</p> not bold?", None, "Why is <p>this</p> not bold?"),
        ("p { font-family: Arial } Sow beans", "<p>Sow beans</p>", "Sow beans"),
        ("View it online", "<p>Sow beans in November</p>", "Sow beans in November"),
        ("Sow beans in November", "<img src=a.png>Logo", "Sow beans in November"),
    ],
)
def test_a_body_has_its_words_without_markup_or_tracking(read, plain, html, text):
    assert read("a.eml", bytes(message(plain, html)))[0].text == text


@pytest.mark.parametrize(
    "rest",
    [
        "multipart/mixed;\n boundary=--=_P.2\n\n----=_P.2\n\nScaffolding due\n----=_P.2--",
        "multipart/mixed\n\nScaffolding due",
        "text/plain; format=flowed; delsp=yes\n\nScaffol \nding due",
    ],
)
def test_a_body_is_found_however_it_is_framed(read, rest):
    assert read("a.eml", f"Content-Type: {rest}")[0].text == "Scaffolding due"


def test_attachments_are_read_and_a_bad_one_is_named(read):
    mail = message(
        "Body",
        a_pdf=pdf_bytes([["Lease"]]),
        b_docx=docx_bytes(["Minutes"]),
        c_pdf=pdf_bytes([["Secret"]], encrypted=True),
        d_vcf=b"BEGIN:VCARD",
    )
    mail.add_attachment("Да", charset="iso-8859-5", filename="é.txt")
    forwarded = message("Quote", e_md=b"*Roof*")
    forwarded["Subject"] = "Offer"
    mail.add_attachment(forwarded)
    document, _ = read("a.eml", bytes(mail))
    assert document.text.split() == ["Body", "Offer", "Quote", "Lease", "Minutes", "Да", "Roof"]
    assert document.metadata == {
        "attachments": ["a.pdf", "b.docx", "c.pdf", "d.vcf", "é.txt", "e.md"],
        "unread_attachments": ["c.pdf"],
    }


def test_an_attached_table_is_read_though_it_has_no_column_of_text(read):
    assert "Stoat" in read("a.eml", bytes(message("Body", a_csv=b"x,y\nOtter,Stoat\n")))[0].text


@pytest.mark.parametrize(("limit", "value"), [("MAX_ATTACHMENTS", 1), ("MAX_TEXT_BYTES", 5)])
def test_attachments_past_a_limit_are_only_named(read, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    document, _ = read("a.eml", bytes(message("Body", a_txt=b"One", b_txt=b"Two")))
    assert (document.text, document.metadata["unread_attachments"]) == ("Body\n\nOne", ["b.txt"])


def test_files_attached_to_attached_files_are_read_to_a_limit(read):
    mail = message("5")
    for level in "43210":
        mail = message(level, inner_eml=bytes(mail))
    assert read("a.eml", bytes(mail))[0].text.split() == ["0", "1", "2", "3"]


def test_a_mail_encrypted_in_its_body_is_reported(read):
    source = bytes(message("-----BEGIN PGP MESSAGE-----\n\nhQEMA"))
    assert read("a.eml", source)[0].kind == "encrypted"


def test_a_saved_web_page_is_read_without_its_site(read):
    source = "Content-Type: text/html\nContent-Location: https://example.org\n\n<nav>Shop</nav>Bees"
    assert read("a.mhtml", source)[0].text == "Bees"
