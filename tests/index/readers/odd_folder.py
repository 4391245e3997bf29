"""A folder with every format and oddity that the readers know, and what to expect of it."""

import csv
import gzip
import io
import json
import os
import unicodedata
import zipfile
from dataclasses import dataclass, field
from email.message import EmailMessage
from pathlib import Path

import docx

from index.readers import id_of


@dataclass
class Expected:
    texts: dict[str, str] = field(default_factory=dict)
    """For the id of each readable document, a text that it alone contains."""
    skips: dict[tuple[str, int | None], str] = field(default_factory=dict)
    """For the source and line of each skip, how its reason starts."""
    same_site: tuple[str, ...] = ()
    """The ids of two unrelated pages with the same heavy navigation."""


def pdf_bytes(pages, title="", encrypted=False, annotations=()):
    """A page is its drawing operators, or a list of lines, in which an empty one leaves a gap."""
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", f"<</Title({title})>>"]
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
    kids = []
    objects += [f"<</Type/Annot{annotation}>>" for annotation in annotations]
    notes = " ".join(f"{number} 0 R" for number in range(4, len(objects) + 1))
    if annotations:
        objects[0] = f"<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[{notes}]>>>>"
    for lines in pages:
        drawn = "BT /F 11 Tf 14 TL 50 760 Td " + "".join(f"({x}) Tj T* " for x in lines) + "ET"
        drawn = lines if isinstance(lines, str) else drawn
        objects.append(f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream")
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {len(objects)} 0 R"
            f"/Annots[{notes}]/Resources<</Font<</F{font}>>>>>>"
        )
        kids.append(f"{len(objects)} 0 R")
    objects[1] = f"<</Type/Pages/Count {len(kids)}/Kids[{' '.join(kids)}]>>"
    lock = ""
    if encrypted:  # the empty password does not match these hashes
        objects.append(f"<</Filter/Standard/V 1/R 2/P -1/O<{'ab' * 32}>/U<{'cd' * 32}>>>")
        lock = f"/Encrypt {len(objects)} 0 R/ID[<01><01>]"
    body, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer<</Size {size}/Root 1 0 R/Info 3 0 R{lock}>>"
    return f"{body}xref\n0 {size}\n{table}{trailer}\nstartxref\n{len(body)}\n%%EOF".encode("cp1252")


def docx_bytes(paragraphs, table=(), title=""):
    document = docx.Document()
    document.core_properties.title = title
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    if table:
        for cell, text in zip(document.add_table(1, len(table)).rows[0].cells, table, strict=True):
            cell.text = text
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def zip_bytes(parts):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return saved.getvalue()


def mail_bytes(subject, body, **content):
    message = EmailMessage()
    message["From"], message["Subject"] = "desk@example.org", subject
    message.set_content(body, **content)
    message.add_attachment(b"", "application", "octet-stream", filename="scan.bin")
    return bytes(message)


def csv_text(rows, **dialect):
    saved = io.StringIO()
    csv.writer(saved, **dialect).writerows(rows)
    return saved.getvalue()


def site_page(heading, text):
    sections = "Subscriptions Horoscopes Obituaries Crosswords Classifieds Podcasts Vouchers"
    links = "".join(
        f'<li><a href="/{name}/{kind}">{kind} {name}</a></li>'
        for name in sections.split()
        for kind in ("Latest", "Popular", "Archived", "Regional")
    )
    return f"""<!doctype html><html><head><title>{heading} | Gazette Online</title>
    <style>p {{ color: red }}</style><script>var tracker = 1;</script></head><body>
    <header>Gazette Online, trusted journalism every morning</header><nav><ul>{links}</ul></nav>
    <div class="cookie-banner">Gazette uses cookies to personalise advertising.</div>
    <div class="layout sidebar"><div><ul>{links}</ul></div><h1>{heading}</h1><p>{text}</p></div>
    <aside>Support Gazette journalism with a monthly donation.</aside>
    <div id="footer">Copyright Gazette Online. Privacy terms apply.</div></body></html>"""


def build(folder: Path) -> Expected:
    """Fill `folder`, which is made if need be. Needs a POSIX file system."""
    folder.mkdir(parents=True, exist_ok=True)
    builder = _Builder(folder.resolve())
    for step in (_texts, _names, _formats, _records, _bad_files, _links_and_hidden):
        step(builder)
    return builder.expected


class _Builder:
    def __init__(self, folder):
        self.folder = folder
        self.expected = Expected()

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return id_of(path)

    def document(self, name, text, save=str.encode):
        identifier = self.write(name, save(text))
        self.expected.texts[identifier] = text
        return identifier

    def records(self, name, texts, save):
        self.expected.texts.update(texts)
        return self.write(name, save([{"id": key, "text": text} for key, text in texts.items()]))

    def skip(self, name, kind, content=None):
        if content is not None:
            self.write(name, content)
        self.expected.skips[str(self.folder / name), None] = kind


def _texts(b):
    for encoding, text in {
        "utf-8": "Beekeepers harvest honey from the hive in late summer.",
        "utf-8-sig": "The lighthouse keeper trimmed the lamp before the gale.",
        "utf-16": "Glassblowers shape molten silica with an iron pipe.",
        "utf-16-be": "A sourdough starter ferments flour with wild yeast.",
        "utf-32": "Origami cranes are folded from square paper.",
        "cp1252": "La crème brûlée est un dessert français très apprécié.",
        "cp1251": "Байкал является самым глубоким озером на планете.",
        "gb18030": "大熊猫生活在四川的山区，主要以竹子为食。",
    }.items():
        b.document(f"encodings/{encoding}.txt", text, lambda text, e=encoding: text.encode(e))
    b.document("languages/chinese.txt", "长城是古代修建的军事防御工程。")
    b.document("languages/russian.txt", "Поезд идёт из Москвы во Владивосток семь суток.")
    decomposed = unicodedata.normalize("NFD", "Pâtisserie, éclairs, gâteaux, crêpes flambées.")
    b.document("languages/decomposed.txt", decomposed)
    b.document("plain/README", "Knitting needles turn woollen yarn into scarves.")
    b.document("plain/notes.xyz", "A sundial tells the hour by the shadow of its gnomon.")
    b.document("plain/LOUD.TXT", "Bagpipes have a chanter and three drones.")
    b.document("plain/packed.txt.gz", "Penguins huddle through the polar night.", _packed)
    b.document(
        "plain/controls.txt",
        "Blacksmiths hammer horseshoes on an anvil.",
        lambda text: f"\x1b]0;title\x07[bold red]Forge[/]\r\n\r\n{text}\0\0\r\n",
    )


def _names(b):
    b.document("names/🌋 volcano.txt", "Basalt lava poured from the erupting crater.")
    b.document(f"names/{'long' * 60}.txt", "Giraffes browse acacia leaves on the savanna.")
    b.document("names/[a] *?.txt", "The chess endgame was drawn by stalemate.")
    try:
        b.document(os.fsdecode(b"names/caf\xe9.txt"), "Baristas grind arabica beans for espresso.")
    except OSError:
        return  # this file system takes only UTF-8
    b.document("names/caf\\udce9.txt", "Tulip bulbs are planted in autumn.")


def _formats(b):
    b.document(
        "formats/front-matter.md",
        "Potters glaze stoneware and fire it in a kiln.",
        lambda text: f"---\ntitle: Pottery\ntags: [craft]\n---\n\n*{text}* [More](http://x.test)",
    )
    b.expected.same_site = (
        b.document(
            "site/otters.html",
            "Otters crack shellfish with stones while floating among kelp.",
            lambda text: site_page("Otters", text),
        ),
        b.document(
            "site/violins.HTM",
            "Luthiers carve violins from seasoned spruce and maple.",
            lambda text: site_page("Violins", text),
        ),
    )
    b.document(
        "formats/report.pdf",
        "The suspension bridge hangs from steel cables.",
        lambda text: pdf_bytes([["Annual inspection"], [], [text]], "Inspection"),
    )
    b.document(
        "formats/packed.PDF.GZ",
        "Falconers train hawks with a leather hood.",
        lambda text: gzip.compress(pdf_bytes([[text]])),
    )
    b.document(
        "formats/table.docx",
        "Saffron is picked from the purple crocus.",
        lambda text: docx_bytes(["Inventory"], ["Item", text]),
    )
    b.document(
        "formats/message.eml",
        "The fjord ferry to Tromsø sails at dawn.",
        lambda text: mail_bytes("Départ", text, charset="iso-8859-1", cte="base64"),
    )


def _records(b):
    source = b.records(
        "records/lines.jsonl",
        {"line-1": "Archers fletch arrows with goose feathers.", "line-2": "Moths eat cashmere."},
        lambda records: _json_lines(records) + '{"id": \n{"id": "line-1", "text": "again"}\n',
    )
    b.expected.skips.update({(source, 3): "malformed record", (source, 4): "repeated id"})
    b.records(
        "records/beir.jsonl.gz",
        {"beir-1": "Submarines dive by flooding their ballast tanks."},
        lambda records: _packed(_json_lines(records).replace('"id"', '"_id"')),
    )
    b.records(
        "records/array.json",
        {"array-1": "Jugglers toss clubs under the circus tent."},
        lambda records: json.dumps(records, indent=1).replace("tent.", "tent. \\ud83d"),
    )
    b.records(
        "records/spreadsheet.CSV",
        {"sheet-1": "Cheddar matures in caves; brie, in cellars."},
        lambda records: csv_text(
            [["Dairy survey", ""], ["", ""], ["ID", "Text"], *(r.values() for r in records)],
            delimiter=";",
        ).encode("utf-8-sig"),
    )
    b.records(
        "records/unquoted.tsv",
        {"tab-1": '"Mind the cactus spines, said the gardener.', "tab-2": 'A trombone slide of 9"'},
        lambda records: "id\ttext\n" + "".join("{id}\t{text}\n".format(**r) for r in records),
    )


def _bad_files(b):
    b.skip("bad/empty.txt", "empty", b"")
    b.skip("bad/blank.md", "empty", " \n\n")
    b.skip("bad/photo.png", "unread picture", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 8)
    b.skip("bad/logo.svg", "asset", "<svg><text>Logo</text></svg>")
    b.skip("bad/program.jar", "binary", zip_bytes({"a.txt": "packed away"}))
    b.skip("bad/scan.pdf", "scanned PDF with no text", pdf_bytes([[], []]))
    b.skip("bad/locked.pdf", "encrypted", pdf_bytes([["secret"]], encrypted=True))
    b.skip("bad/cut.pdf", "unreadable", pdf_bytes([["lost"]])[:60])
    b.skip("bad/cut.docx", "unreadable", zip_bytes({"word/document.xml": "<w/>"})[:40])
    b.skip("bad/cut.txt.gz", "unreadable", _packed("The end of this is missing.")[:-12])
    b.skip("bad/settings.json", "no text field", '{"colour": "blue", "size": 3}')
    b.skip("bad/prices.csv", "no text field", "item,price\nnail,3\n")


def _links_and_hidden(b):
    b.skip(".hidden.txt", "hidden", "Not to be read.")
    b.write(".git/config", "Not to be entered.")
    b.skip(".git", "hidden")
    b.write("old-index/searcher-index.sqlite", b"")
    b.write("old-index/manifest.json", "{}")
    (b.folder / "links").mkdir()
    for name, target, kind in (
        ("loop", "..", "link loop"),
        ("self", "self", "unreadable"),
        ("broken.txt", "nowhere.txt", "unreadable"),
        ("again.txt", "../plain/README", "duplicate"),
    ):
        (b.folder / "links" / name).symlink_to(target)
        b.skip(f"links/{name}", kind)
    os.mkfifo(b.folder / "links/pipe.txt")
    b.skip("links/pipe.txt", "not a regular file")


def _packed(text):
    return gzip.compress(text.encode())


def _json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)
