"""Damaged files of each format that we parse ourselves give documents or reasons, never a crash."""

import io
import json
import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

from index.readers import FoundFile, ReadContext, Skipped
from index.readers.skips import UnreadableError
from index.readers.sniffing import detect_format
from tests.index.readers import exports
from tests.index.readers.office_files import docx_with
from tests.index.readers.test_collections import REFERENCES, SAME_SHEET, mbox
from tests.index.readers.test_office import LATEX, RST, outlook_message, paragraph

ROUNDS = 150
SAMPLES = {
    **REFERENCES,
    **exports.SAMPLES,
    "a.emlx": '20\nSubject: =?windows-874?B?u8PQ?=\nX-Gmail-Labels: a,"b"\n\nHi<?xml?><plist>',
    "a.rtf": r"{\rtf1 One {\v two \u8364? \bin1 x}\deleted three\plain four}",
    "jira.csv": 'Summary,Issue key,Description\nT,K-1,"h2. *a* {code}b{code} [c|#d] \\{"\n',
    "a.tex": LATEX,
    "a.rst": RST,
    "a.mbox": mbox("Bees\n>From here", "Wasp"),
    "a.ipynb": json.dumps({"cells": [{"cell_type": "markdown", "source": ["# Bees\n", "hum"]}]}),
    "a.csv": 'Summary,Issue key,"A\nb",Tag,Tag,Updated\n<b>Jam</b>,K-1,x,a,b,3/4/21 9:00 GMT+2\n',
    "a.json": '{"issues": [{"key": "K", "fields": {"summary": "Jam", "updated": "15/3/2021"}}]}',
    "a.xls": SAME_SHEET["2003.xls"].replace("<Cell>", '<Cell ss:Index="2">', 1),
    "a.docx": paragraph("L", '<w:framePr w:dropCap="drop"/>') + '<w:altChunk r:id="a"/>',
    "a.msg": outlook_message({0x1000: "Bees hum."}).decode("latin-1"),
}


def mutated(source, draw, keep_length):
    pieces = re.findall(r"[A-Za-z]+|.", source, re.DOTALL)
    for _ in range(draw.randint(1, 6)):
        at = draw.randrange(len(pieces))
        other = draw.choice([draw.choice(pieces), draw.choice(pieces) * 3, "", "\0", "\xff"])
        pieces[at] = other[:1].ljust(len(pieces[at]), "\1") if keep_length else other
    return "".join(pieces)


def outcomes_of(name, content):
    """Without the net that turns any exception into a reason."""
    stream = io.BytesIO(content)
    format = detect_format(stream, Path(name))
    if not format.holds_records:
        return [format.read(stream)]
    return list(format.read(stream, ReadContext(FoundFile(Path(name), name, None, 0, 0, 0))))


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.slow
def test_a_mutated_file_gives_storable_text_or_a_reason(name):
    draw, texts = random.Random(name), 0
    for _ in range(ROUNDS):
        source = mutated(SAMPLES[name], draw, keep_length=name == "a.msg")
        content = source.encode("latin-1" if name == "a.msg" else "utf-8")
        if name == "a.docx":
            content = docx_with(content.decode(), **{"a.txt": "Chunk"})
        with suppress(UnreadableError):
            for outcome in outcomes_of(name, content):
                text = outcome.reason if isinstance(outcome, Skipped) else outcome.text
                stored = json.dumps([text, getattr(outcome, "metadata", None)], ensure_ascii=False)
                assert stored.encode()
                assert not set(text) & {"\0", "\r"}
                texts += not isinstance(outcome, Skipped)
    assert texts
