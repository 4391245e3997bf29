"""Office documents, e-books, Outlook messages, notebooks, reStructuredText and LaTeX."""

import json
import socket
from datetime import UTC, datetime

import pytest
from compressed_rtf import compress

from index.readers import SkipKind, limits
from tests.index.readers.odd_folder import docx_bytes, pdf_bytes, zip_bytes
from tests.index.readers.office_files import (
    WORD,
    docx_with,
    epub_bytes,
    msg_storage,
    odf_bytes,
    ole_bytes,
    pptx_bytes,
)

RTF = rb"{\rtf1\ansi{\fonttbl{\f0 Arial;}}Caf\'e9 {\b rules}\par No dogs.}"
SLIDES = [("Bees", "They hum", "Mention wax"), ("", "", ""), ("Wasps", "They sting", "")]
ODP = "".join(
    f"<draw:page><draw:rect><text:p>{'</text:p><text:p>'.join(slide)}</text:p>"
    "</draw:rect></draw:page>"
    for slide in SLIDES
)


def paragraph(text, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>"


@pytest.mark.parametrize(
    ("name", "content"), [("a.pptx", pptx_bytes(SLIDES)), ("a.odp", odf_bytes("presentation", ODP))]
)
def test_a_presentation_has_a_page_for_each_slide(read, name, content):
    (deck,) = read(name, content)
    assert deck.text.split() == ["Bees", "They", "hum", "Mention", "wax", "Wasps", "They", "sting"]
    assert [deck.page_at(deck.text.index(word)) for word in ("Bees", "wax", "Wasps")] == [1, 1, 3]
    assert deck.title == "Bees"


def test_an_odt_has_its_lists_tables_notes_and_properties(read):
    body = (
        '<text:h>Hives</text:h><text:p>Bees <text:span>h</text:span>um<text:note text:id="n">'
        "<text:note-body><text:p>Loudly</text:p></text:note-body></text:note></text:p>"
        "<text:list><text:list-item><text:p>Wax</text:p></text:list-item></text:list>"
        "<table:table><table:table-row><table:table-cell><text:p>Comb</text:p></table:table-cell>"
        "</table:table-row></table:table>"
    )
    meta = "<meta><title>Apiary</title><keyword>bees</keyword><keyword>honey</keyword></meta>"
    (document,) = read("a.odt", odf_bytes("text", body, **{"meta.xml": meta}))
    assert document.text.split("\n\n") == ["Hives", "Bees hum", "Wax", "Comb", "Loudly"]
    assert (document.title, document.metadata) == ("Apiary", {"keywords": ["bees", "honey"]})


def test_an_epub_is_read_in_the_order_of_its_spine(read):
    chapters = ['<p>One <a href="http://x.test">link</a></p>', "<p>Two</p>"]
    (book,) = read("a.epub", epub_bytes("Counting", chapters))
    assert (book.title, book.text.removeprefix("Counting\n\n")) == ("Counting", "One link\n\nTwo")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.rtf", RTF),
        ("a.doc", RTF),
        ("a.doc", "<html><p>Café rules<p>No dogs."),
        ("a.doc", "Café rules\n\nNo dogs."),
        ("a.doc", docx_bytes(["Café rules", "No dogs."])),
        ("a.msg", "From: a@example.org\nSubject: Café rules\n\nNo dogs."),
        ("download", odf_bytes("text", "<text:p>Café rules</text:p><text:p>No dogs.</text:p>")),
    ],
    ids=lambda value: value if len(value) < 9 else "",
)
def test_the_content_decides_the_format(read, name, content):
    assert read(name, content)[0].text == "Café rules\n\nNo dogs."


def test_a_docx_has_its_imported_files_and_diagrams_in_place(read):
    body = "".join(f'<w:altChunk r:id="{x}"/>' for x in ("page", "rich", "word", "gone"))
    body += '<w:p><w:relIds r:dm="diagram"/></w:p>' + paragraph("End")
    related = {
        "page.html": "<p>Page</p>",
        "rich.rtf": rb"{\rtf1 Rich}",
        "word.docx": docx_with(paragraph("Word")),
        "diagram.xml": f"<model {WORD}>{paragraph('Shape')}</model>",
    }
    (document,) = read("a.docx", docx_with(body, **related))
    assert document.text.split("\n\n") == ["Page", "Rich", "Word", "Shape", "End"]


def test_a_drop_cap_joins_its_word_and_another_frame_does_not(read):
    body = paragraph("L", '<w:framePr w:dropCap="drop"/>')
    body += paragraph("amps", "<w:tabs><w:tab/></w:tabs>")
    body += paragraph("Aside", '<w:framePr w:dropCap="none"/>') + paragraph("End")
    assert read("a.docx", docx_with(body))[0].text == "Lamps\n\nAside\n\nEnd"


def outlook_message(body, **children):
    sent = (datetime(2024, 3, 15, tzinfo=UTC).timestamp() + 11_644_473_600) * 10**7
    sender = {0x0C1A: "Help Désk", 0x0C1F: "/O=EXCHANGE/CN=DESK", 0x5D01: "desk@example.org"}
    return ole_bytes(
        msg_storage({0x37: "Départ"} | sender | body, {0x39: int(sent)}, 32, **children)
    )


@pytest.mark.parametrize(
    "body",
    [
        {0x1000: "Café rules\r\n\r\nNo dogs.\0"},
        {0x1013: "<p>Café rules</p><p>No dogs.</p>".encode()},
        {0x1009: compress(RTF, compressed=True)},
    ],
)
def test_an_outlook_message_reads_as_an_email(read, body):
    (message,) = read("a.msg", outlook_message(body))
    assert (message.title, message.text) == ("Départ", "Départ\n\nCafé rules\n\nNo dogs.")
    assert message.metadata["from"] == "Help Désk <desk@example.org>"
    assert message.modified == datetime(2024, 3, 15, tzinfo=UTC).timestamp()


def test_an_outlook_message_has_its_recipients_and_attachments(read):
    forwarded = msg_storage({0x37: "Earlier", 0x1000: "Wasps sting."}, header_bytes=24)
    children = {
        "__recip_version1.0_#00000000": msg_storage({0x3003: "to@example.org"}, {0x0C15: 1}),
        "__recip_version1.0_#00000001": msg_storage({0x3001: "Archive"}, {0x0C15: 2}),
        "__attach_version1.0_#00000000": msg_storage({0x3707: "é.rtf", 0x3701: RTF}),
        "__attach_version1.0_#00000001": {"__substg1.0_3701000D": forwarded},
    }
    (message,) = read("a.msg", outlook_message({0x1000: "See these."}, **children))
    assert all(words in message.text for words in ("See these.", "No dogs.", "Wasps sting."))
    assert [message.metadata[x] for x in ("to", "cc")] == ["to@example.org", "Archive"]
    assert message.metadata["attachments"] == ["é.rtf"]


LOCKED = {"META-INF/encryption.xml": '<CipherReference URI="1.xhtml"/>'}
LOCKED_ODF = {
    "META-INF/manifest.xml": '<manifest xmlns="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0">'
    "<encryption-data/></manifest>"
}


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.pptx", ole_bytes({"EncryptedPackage": b"x"}), SkipKind.ENCRYPTED),
        ("a.xlsx", ole_bytes({"EncryptedPackage": b"x"}), SkipKind.ENCRYPTED),
        ("a.odt", odf_bytes("text", "", **LOCKED_ODF), SkipKind.ENCRYPTED),
        ("a.epub", epub_bytes("Locked", ["<p>x</p>"], **LOCKED), SkipKind.ENCRYPTED),
        ("a.msg", outlook_message({0x1A: "IPM.Note.SMIME"}), SkipKind.ENCRYPTED),
        ("a.pptx", pptx_bytes(SLIDES)[:-200], SkipKind.UNREADABLE),
        ("b.pptx", "Not found", SkipKind.UNREADABLE),
        ("a.doc", ole_bytes({"WordDocument": b"damaged"}), SkipKind.UNREADABLE),
        ("a.odt", zip_bytes({"a.txt": "words"}), SkipKind.UNREADABLE),
        ("a.ipynb", b'{"cells": [', SkipKind.UNREADABLE),
        ("a.pptx", pptx_bytes([("", "", "")]), SkipKind.EMPTY),
        ("a.pages", zip_bytes({"Index/Document.iwa": "x"}), SkipKind.UNSUPPORTED),
    ],
)
def test_a_file_that_cannot_be_read_says_why(read, name, content, kind):
    assert [(skip.kind, skip.line) for skip in read(name, content)] == [(kind, None)]


@pytest.mark.parametrize("of", ["streams", "sectors"])
def test_an_outlook_message_that_claims_a_huge_size_is_damaged(read, of):
    content = bytearray(outlook_message({0x1000: "Bees hum."}))
    size_at = content.index("Root Entry".encode("utf-16-le")) + 120 if of == "streams" else 32
    content[size_at : size_at + 4] = b"\xff" * 4
    assert "is damaged" in read("a.msg", bytes(content))[0].reason


def test_the_limit_counts_text_and_not_pictures(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_OFFICE_XML_BYTES", 2000)
    picture = {"Pictures/a.png": bytes(5000)}
    assert read("a.odt", odf_bytes("text", "<text:p>Bees</text:p>", **picture))[0].text == "Bees"
    assert read("a.odt", odf_bytes("text", " " * 5000))[0].kind is SkipKind.TOO_LARGE


def test_a_scan_under_an_office_name_is_never_sent_for_hosted_ocr(read, monkeypatch):
    import anydoc

    calls = []
    for name in ("to_markdown", "to_markdown_bytes", "_parse_hosted"):
        monkeypatch.setattr(anydoc, name, lambda *_, **__: calls.append("anydoc"))
    monkeypatch.setattr(socket, "socket", lambda *_: calls.append("socket"))
    assert read("a.doc", pdf_bytes([[]]))[0].kind is SkipKind.SCANNED
    assert read("a.rtf", RTF)[0].title == "Café rules"
    assert not calls


@pytest.mark.parametrize("version", [3, 4])
def test_a_notebook_has_its_prose_and_code_but_no_outputs(read, version):
    output = {"data": {"image/png": "iVBORw0"}}
    cells = [
        {
            "cell_type": "code",
            "source" if version == 4 else "input": "# load\nplot(x)",
            "outputs": [output],
        },
        {"cell_type": "markdown", "source": ["# Rivers\n", "Read *daily*. ![](attachment:a.png)"]},
    ]
    notebook = {"cells": cells} if version == 4 else {"worksheets": [{"cells": cells}]}
    (document,) = read("a.ipynb", json.dumps(notebook))
    assert (document.title, document.text) == ("Rivers", "# load\nplot(x)\n\nRivers\n\nRead daily.")


RST = """\
.. _hives:

=========
The Hives
=========

:tags: bees, wax

.. a comment
   that goes on

**Bees** use ``wax_cells``, :func:`~hum` and :ref:`the
dance <waggle>` [1]_, says `a keeper <http://x.test>`_ in Notes_. 2 * 3 * 4::

    *code* stays

.. toctree::
   :maxdepth: 2

   intro

.. unknown:: Smoke
   :class: wide

   - calms them

+-----+------+
| Wax | Comb |
+=====+======+

.. _Notes: http://x.test
.. [1] Mostly.
"""


def test_restructuredtext_loses_its_markup_and_keeps_unknown_directives(read):
    (document,) = read("a.rst", RST)
    assert " ".join(document.text.split()) == (
        "The Hives Bees use wax_cells, hum and the dance, says a keeper in Notes. 2 * 3 * 4: "
        "*code* stays Smoke calms them Wax Comb Mostly."
    )
    assert (document.title, document.metadata) == ("The Hives", {"tags": ["bees", "wax"]})


LATEX = r"""\documentclass[a4paper]{article}
\usepackage{amsmath} \newcommand{\hive}[1]{secret #1} \newcommand{\mill}{the \textsc{mill}\xspace}
\title{Caf\'{e} \emph{Bees}\thanks{Funded}} % \title{Draft}
\begin{document}\maketitle \keywords{bees, wax}
\section*{Hives}\label{sec:hives}
Na\"\i ve \textbf{dr}ones emit CO$_2$ and $\beta$-acid~\citep[p.~2]{key}.
% a comment
About 5\% live in the Stra\ss e\footnote{Or near.} by \href{http://x.test/a%20b}{\mill}.
\begin{equation*} E = mc^2 \end{equation*} \[ x \]
\begin{figure}[ht]\includegraphics[width=2cm]{comb.png}\caption{A comb}\end{figure}
\begin{tabular}{l|r} Wax & \verb|a_b| \\[2pt] \end{tabular}
\begin{itemize}\item[Smoke] calms\end{itemize}
\end{document} Scraps"""


def test_latex_loses_its_markup(read):
    (document,) = read("a.tex", LATEX)
    assert " ".join(document.text.split()) == (
        "Café Bees Hives Naïve drones emit CO2 and β-acid. About 5% live in the Straße Or near. "
        "by the mill. A comb Wax a_b [Smoke] calms"
    )
    assert (document.title, document.metadata) == ("Café Bees", {"keywords": ["bees", "wax"]})
