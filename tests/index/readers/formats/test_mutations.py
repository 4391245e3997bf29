"""Seeded damage to files that use every construct we parse: no parser of ours may raise."""

import io
import random
import re

import pytest

from index.readers.formats import html, mail, markdown, pdf
from index.readers.skips import UnreadableError
from tests.index.readers.odd_folder import pdf_bytes, site_page

NOTE = """
import A from 'a';

# Bees {#b}

[[a/b#c|d]] ![[e]] %% f %% ==g== `h` i[^1] {{< j title="k" >}} {% raw %}l{% endraw %} {/* m */}
<Tab label="n" v={{a: 1}}>o</Tab>

:::tip[p]
```dataview
q
```
[^1]: r
"""
MAIL = """From: =?utf-8?q?Zo=C3=AB?= <z@example.org>
Date: Tue, 14 Mar 2023 09:30:00 +0100
Subject: =?iso-8859-1?b?RMlwYXJ0?=
Content-Type: multipart/mixed; boundary=a

--a
Content-Type: multipart/alternative; boundary="b"

--b
Content-Type: text/plain; charset=utf-8; format=flowed
Content-Transfer-Encoding: quoted-printable

Caf=C3=A9 <https://example.org/?utm_source=3Da>
--b
Content-Type: text/html; charset*=utf-8''latin1

<p>Café</p>
--b--
--a
Content-Type: message/rfc822

Subject: Old

Words
--a
Content-Disposition: attachment; filename*0*=utf-8''%C3%A9; filename*1=.md
Content-Transfer-Encoding: base64

KlJvb2Yq
--a--
"""
PAGE = "<main><article><h1>A</h1><div id=menu hidden><h2>Menu</h2><li><a href=#a>b</a></div><br/>"
DRAWN = "BT /F 11 Tf 1 0 0 1 50 760 Tm (Head 1) Tj 0 -40 Td [(Schr) -110 (¨) 443 (o drug-)] TJ "
DRAWN += "0 -14 Td (fast word2) Tj 0 -690 Td (ii) Tj ET"
WIDGET = "/Subtype/Widget/FT/Tx/T(a)/V(Hail)/Rect[150 595 300 615]"

SAMPLES = {
    "yaml": (
        markdown,
        f"---\ntitle: A: b\ntags:\n  - [c, {{d: 1.5}}]\ne: &f 'g'\n---{NOTE}".encode(),
    ),
    "toml": (markdown, f'+++\ntitle = "A"\nb.c = [1.10, 2024-01-01]\n+++{NOTE}'.encode()),
    "json": (markdown, f'{{"title": "A", "b": [1e3, null]}}{NOTE}'.encode()),
    "html": (html, f"<meta charset=koi8-r>{PAGE}{site_page('Bees', 'Hum')[-400:]}".encode()),
    "mail": (mail, MAIL.encode()),
    "pdf": (pdf, pdf_bytes([DRAWN] * 3, "Title", annotations=[WIDGET])),
}


def mutated(content, rng):
    pieces = re.findall(rb"\w+|\W", content)
    for _ in range(rng.randint(1, 6)):
        start = rng.randrange(len(pieces) + 1)
        odd = rng.choice([b"", b"0", b"-1", b"9" * 30, b"\n", rng.randbytes(1)])
        new = rng.choice([odd, rng.choice(pieces), rng.choice(pieces) * rng.choice([2, 40])])
        pieces[start : start + rng.randint(0, 2)] = [new]
    return b"".join(pieces)


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.slow
def test_a_mutated_file_gives_clean_content_or_a_stated_reason(name, rounds=150):
    reader, content = SAMPLES[name]
    rng, read = random.Random(0), 0
    for _ in range(rounds):
        try:
            found = reader.read(io.BytesIO(mutated(content, rng)))
        except UnreadableError:
            continue
        read += 1
        assert not {0, 13} & set(f"{found.text}{found.title}".encode())
        assert list(found.page_starts) == sorted(found.page_starts)
        assert all(start <= len(found.text) for start in found.page_starts)
    assert read > rounds / 2
