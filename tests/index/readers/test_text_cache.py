import os
import random
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from index.base.disk_cache import DiskCache
from index.readers import registry as catalogue
from index.readers.formats import pdf
from index.sync import signatures
from searcher import Index
from tests.index.readers.odd_folder import pdf_bytes

CACHE = Path("index/cache/texts.sqlite")
pytestmark = pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning")


@pytest.fixture
def parsed(monkeypatch):
    """Gains an item each time that a PDF is parsed."""
    calls, read = [], pdf.read
    monkeypatch.setattr(pdf, "read", lambda stream: calls.append(1) or read(stream))
    return calls


@pytest.fixture
def index(write, parsed):
    write("docs/a.pdf", pdf_bytes([["Comets glow"], ["Banks lend"]], "Report"))
    with Index("index") as opened:
        opened.update("docs")
        yield opened


def entries():
    with closing(sqlite3.connect(CACHE)) as cache:
        return [value for (value,) in cache.execute("SELECT value FROM unnamed")]


def test_a_moved_or_touched_pdf_is_not_parsed_again(index, parsed):
    before = index.get("docs/a.pdf")
    Path("docs/a.pdf").rename("docs/b.pdf")
    index.update()
    os.utime("docs/b.pdf", (1e9, 1e9))
    index.update()
    after = index.get("docs/b.pdf")
    assert replace(before, id=after.id, path=after.path, modified=1e9) == after
    assert len(parsed) == 1


def test_a_new_version_of_the_reader_parses_it_again(index, parsed, monkeypatch):
    monkeypatch.setitem(catalogue.FORMATS, "pdf", replace(catalogue.FORMATS["pdf"], version=0))
    monkeypatch.setattr(signatures, "_READERS", "other")
    index.update()
    assert (len(parsed), len(entries())) == (2, 1)


@pytest.mark.parametrize("how", ["deleted", "edited", "removed"])
def test_text_leaves_the_cache_with_its_document(index, write, how):
    (old,) = entries()
    write("docs/b.pdf", pdf_bytes([["Whales sing"]]))
    index.update()
    if how == "removed":
        index.remove("docs/a.pdf")
    else:
        write("docs/a.pdf", pdf_bytes([["Mars"]])) if how == "edited" else Path(
            "docs/a.pdf"
        ).unlink()
        index.update()
    assert len(entries()) == 1 + (how == "edited")
    assert old not in CACHE.read_bytes()


@pytest.mark.parametrize("obstacle", ["garbage", "folder"])
def test_a_cache_that_cannot_be_used_costs_only_time(index, parsed, obstacle, capfd):
    CACHE.unlink()
    CACHE.mkdir() if obstacle == "folder" else CACHE.write_bytes(b"garbage" * 1000)
    Path("docs/a.pdf").touch()
    assert [outcome.status for outcome in index.update()] == ["unchanged"]
    assert (len(parsed), capfd.readouterr().err) == (2, "")


def test_a_damaged_cache_gives_the_right_value_or_none(tmp_path):
    draw, path = random.Random(0), tmp_path / "cache.sqlite"
    values = {f"key {size}": draw.randbytes(size) for size in (10, 900, 9000)}
    with closing(DiskCache(path)) as cache:
        for key, value in values.items():
            cache.put(key, value)
    whole, hits = path.read_bytes(), 0
    for _ in range(60):
        at = draw.choice([draw.randrange(len(whole)), draw.randrange(0, len(whole), 4096)])
        path.write_bytes(whole[:at] + draw.randbytes(20) + whole[at + 20 :])
        with closing(DiskCache(path)) as cache:
            for key, value in values.items():
                found = cache.get(key)
                assert found in (value, None)
                hits += found is not None
            cache.put("more", b"more")
            cache.retain(["more"])
    assert 0 < hits < 180
