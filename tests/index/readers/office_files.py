"""Small office files, written as their programs write them."""

import io
import struct
from itertools import pairwise

import openpyxl
import pptx

from tests.index.readers.odd_folder import zip_bytes

WORD = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"'
)
_ODF = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in [("draw", "drawing"), *((x, x) for x in ("office", "text", "table"))]
)
_FREE, _END = 0xFFFFFFFF, 0xFFFFFFFE


def saved(document):
    content = io.BytesIO()
    document.save(content)
    return content.getvalue()


def xlsx_bytes(**sheets):
    """Each sheet is a list of rows, or a dict of cells. One named `secret` is hidden."""
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, content in sheets.items():
        sheet = workbook.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "secret" else "visible"
        for item in content:
            sheet.__setitem__(item, content[item]) if isinstance(item, str) else sheet.append(item)
    return saved(workbook)


def pptx_bytes(slides):
    """Each slide is its title, its body and its speaker's notes."""
    deck = pptx.Presentation()
    for title, body, notes in slides:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
        slide.notes_slide.notes_text_frame.text = notes
    return saved(deck)


def odf_bytes(kind, body, **parts):
    content = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    return zip_bytes(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {_ODF}>{content}</office:document-content>",
            **parts,
        }
    )


def epub_bytes(title, chapters, **parts):
    names = [f"{number}.xhtml" for number in range(len(chapters), 0, -1)]
    items = "".join(
        f'<item id="c{x}" href="{x}" media-type="application/xhtml+xml"/>' for x in names
    )
    spine = "".join(f'<itemref idref="c{x}"/>' for x in names)
    page = '<html xmlns="http://www.w3.org/1999/xhtml"><body>{}</body></html>'
    return zip_bytes(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:'
            'container"><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
            "book.opf": '<package xmlns="http://www.idpf.org/2007/opf"><metadata><title xmlns='
            f'"http://purl.org/dc/elements/1.1/">{title}</title></metadata>'
            f"<manifest>{items}</manifest><spine>{spine}</spine></package>",
            **{name: page.format(text) for name, text in zip(names, chapters, strict=True)},
            **parts,
        }
    )


def docx_with(body, **related):
    """Each related part has its name, less the extension, as its relationship id."""
    links = "".join(f'<Relationship Id="{x.partition(".")[0]}" Target="{x}"/>' for x in related)
    return zip_bytes(
        {
            "word/document.xml": f"<w:document {WORD}>{body}</w:document>",
            "word/_rels/document.xml.rels": f"<Relationships>{links}</Relationships>",
            **{f"word/{name}": content for name, content in related.items()},
        }
    )


def msg_storage(properties, numbers=None, header_bytes=8, **children):
    """A message, recipient or attachment for `ole_bytes`, with its properties by tag."""
    rows = (struct.pack("<HHIQ", 3, tag, 0, value) for tag, value in (numbers or {}).items())
    streams = {"__properties_version1.0": bytes(header_bytes) + b"".join(rows)}
    for tag, value in properties.items():
        is_text = isinstance(value, str)
        name = f"__substg1.0_{tag:04X}{'001F' if is_text else '0102'}"
        streams[name] = value.encode("utf-16-le") if is_text else value
    return streams | children


def ole_bytes(tree):
    """A compound file of nested dicts. Streams are under 4 kB, and so lie in the mini stream."""
    entries, mini, mini_fat = [], bytearray(), []

    def add(name, content, kind):
        number = len(entries)
        entry = {
            "name": name,
            "kind": kind,
            "right": _FREE,
            "child": _FREE,
            "start": _END,
            "size": 0,
        }
        entries.append(entry)
        if isinstance(content, dict):
            kids = [add(x, y, 1 if isinstance(y, dict) else 2) for x, y in content.items()]
            entry["child"] = kids[0]
            for kid, following in pairwise(kids):
                entries[kid]["right"] = following
        elif content:
            entry.update(start=len(mini_fat), size=len(content))
            mini.extend(_append_chain(mini_fat, content, 64))
        return number

    add("Root Entry", tree, 5)
    entries[0].update(start=1, size=len(mini))
    directory = b"".join(
        struct.pack(
            "<64sHBBIII36xIQ",
            *(x["name"].encode("utf-16-le"), 2 * len(x["name"]) + 2, x["kind"], 1),
            *(_FREE, x["right"], x["child"], x["start"], x["size"]),
        )
        for x in entries
    )
    fat, starts, sectors = [0xFFFFFFFD], [], b""
    for part in (bytes(mini), struct.pack(f"<{len(mini_fat)}I", *mini_fat), directory):
        starts.append(len(fat))
        sectors += _append_chain(fat, part, 512)
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x9I",
        *(0x3E, 3, 0xFFFE, 9, 6),
        *(1, starts[2], 0, 4096, starts[1], starts[2] - starts[1], _END, 0, 0),
    )
    table = struct.pack(f"<{len(fat)}I", *fat)
    return header.ljust(512, b"\xff") + table.ljust(512, b"\xff") + sectors


def _append_chain(table, content, sector_bytes):
    count = -(-len(content) // sector_bytes)
    table += [*range(len(table) + 1, len(table) + count), _END]
    return content.ljust(count * sector_bytes, b"\0")
