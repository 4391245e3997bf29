"""Mail and office files whose text, or whose reason for a skip, is easy to get wrong."""

from base64 import b64encode
from urllib.parse import quote

import pytest

from index.readers import SkipKind
from tests.index.readers.odd_folder import mail_bytes
from tests.index.readers.office_files import (
    docx_with,
    msg_storage,
    odf_bytes,
    ole_bytes,
    pptx_bytes,
)

SUBJECTS = {
    ("windows-874", "cp874"): "ประชุมวันจันทร์",
    ("ISO-8859-8-I", "cp1255"): "פגישה ביום שני",
    ("gb2312", "gbk"): "朱镕基",
    ("ks_c_5601-1987", "cp949"): "똠방각하",
    ("iso-8859-1", "cp1252"): "It’s 5 €",
}


@pytest.mark.parametrize(("label", "codec"), SUBJECTS)
def test_a_header_is_read_in_the_charset_that_a_browser_would_use(read, label, codec):
    subject = SUBJECTS[label, codec]
    raw = subject.encode(codec)
    for spelt in raw, f"=?{label}?B?{b64encode(raw).decode()}?=".encode():
        head = f"Content-Type: text/plain; charset={label}; name*={label}''{quote(raw)}\n"
        (one,) = read("a.eml", head.encode() + b"Subject: " + spelt + b"\n\nHi")
        assert (one.title, one.metadata["attachments"]) == (subject, [subject])


def test_gmails_labels_are_kept(read):
    labels = 'Archived,"Trips, 2023",\n =?UTF-8?Q?Caf=C3=A9?=,Work/Bids'
    message = f"From 1@xxx Wed Nov 08 09:00:00 +0000 2023\nX-Gmail-Labels: {labels}\n\nHi\n"
    (one,) = read("All mail.mbox", message)
    assert one.metadata["labels"] == ["Archived", "Trips, 2023", "Café", "Work/Bids"]


def test_a_space_after_the_transfer_encoding_does_not_leave_base64(read):
    (one,) = read("a.eml", "Subject: Bees\nContent-Transfer-Encoding: base64 \n\nSHVt")
    assert one.text == "Bees\n\nHum"


def emlx(message):
    return f'{len(message):<10}\n{message}<?xml version="1.0"?>\n<plist><dict/></plist>\n'


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_apple_mails_frame_is_not_read(read, line_end):
    (one,) = read("1.emlx", emlx("Subject: Bees\n\nThey hum.\n").replace("\n", line_end))
    assert (one.title, one.text) == ("Bees", "Bees\n\nThey hum.")


def test_an_attachment_that_apple_mail_keeps_apart_is_reported(read):
    part = "Content-Disposition: attachment; filename=plan.pdf\nX-Apple-Content-Length: 900\n\n"
    head = "Subject: Bees\nContent-Type: multipart/mixed; boundary=b\n\n"
    one, skip = read("1.partial.emlx", emlx(f"{head}--b\n{part}\n--b--\n"))
    assert (one.metadata["unread_attachments"], skip.kind) == (["plan.pdf"], SkipKind.PARTLY_READ)


def test_an_email_attached_to_an_outlook_message_is_read(read):
    attachment = msg_storage({0x3707: "fwd.eml", 0x3701: mail_bytes("Bees", "Très", cte="base64")})
    tree = msg_storage({0x1000: "See."}, None, 32, **{"__attach_version1.0_#00000000": attachment})
    assert [one.text for one in read("a.msg", ole_bytes(tree))] == ["See.\n\nBees\n\nTrès"]


@pytest.mark.parametrize(
    ("page", "codec", "word"), [(20866, "koi8-r", "Привет"), (28592, "iso8859-2", "Świąt")]
)
def test_an_outlook_messages_html_has_a_code_page_of_its_own(read, page, codec, word):
    tree = msg_storage({0x1013: f"<p>{word}</p>".encode(codec)}, {0x3FFD: 1252, 0x3FDE: page}, 32)
    assert [one.text for one in read("a.msg", ole_bytes(tree))] == [word]


@pytest.mark.parametrize(
    "middle",
    [
        r"{\v secret {\b caf\'e9 \u8364?}}",
        r"{\deleted\revauthdel1 old}",
        r"\v secret\v0 ",
        r"\deleted old\b\'e9\plain ",
        r"{\v\deleted old\v0 still}",
    ],
)
def test_hidden_and_deleted_text_of_rtf_is_left_out(read, middle):
    (one,) = read("a.rtf", rf"{{\rtf1\ansi\viewkind4 One {middle}{{\revised two}}.\par}}")
    assert one.text == "One two."


def test_hidden_text_of_docx_is_left_out(read):
    runs = [("", "One "), ("<w:vanish/>", "secret "), ('<w:vanish w:val="0"/>', "two.")]
    body = "".join(f"<w:r><w:rPr>{mark}</w:rPr><w:t>{text}</w:t></w:r>" for mark, text in runs)
    assert [one.text for one in read("a.docx", docx_with(f"<w:p>{body}</w:p>"))] == ["One two."]


@pytest.mark.parametrize(("kind", "name"), [("spreadsheet", "a.ods"), ("text", "a.odt")])
def test_an_opendocument_file_with_a_password_says_so(read, kind, name):
    manifest = "<manifest><file-entry><manifest:encryption-data/></file-entry></manifest>"
    content = odf_bytes(kind, "", **{"META-INF/manifest.xml": manifest, "content.xml": "\x8f\x02"})
    assert [skip.kind for skip in read(name, content)] == [SkipKind.ENCRYPTED]


def test_a_deck_without_slides_is_empty(read):
    assert [skip.kind for skip in read("a.pptx", pptx_bytes([]))] == [SkipKind.EMPTY]
    assert [skip.kind for skip in read("a.odp", odf_bytes("presentation", ""))] == [SkipKind.EMPTY]
