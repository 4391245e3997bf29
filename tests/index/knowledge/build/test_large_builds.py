"""What a build of the whole Wikipedia meets: thousands of chunks, failures, and odd templates."""

import os
from pathlib import Path

import pytest

from index.knowledge.build import build, chunks
from index.knowledge.build.build import build_knowledge_base
from index.knowledge.build.dumps import Page, Site
from index.knowledge.build.wikitext import is_disambiguation
from searcher import SearcherError
from tests.index.knowledge.wikipedia.test_wikipedia import dump


@pytest.fixture(autouse=True)
def a_chunk_a_page(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CHARACTERS", 1)
    monkeypatch.setattr(chunks, "in_parallel", map)  # so that the tests can watch the jobs


def write_dump(name, numbers):
    pages = {f"Star {n}": f"It shines near [[Star {n // 2}]] and the [[Sun]]." for n in numbers}
    Path(name).write_bytes(dump(pages))
    return Path(name)


def content(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def watch(monkeypatch, module, name):
    calls, function = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *a: calls.append(a[0]) or function(*a))
    return calls


def test_a_build_has_more_chunks_than_it_may_open_files():
    resource = pytest.importorskip("resource")
    limits, spare = resource.getrlimit(resource.RLIMIT_NOFILE), 60
    source = write_dump("stars.xml", range(3 * spare))
    resource.setrlimit(resource.RLIMIT_NOFILE, (len(os.listdir("/dev/fd")) + spare, limits[1]))  # noqa: PTH208
    try:
        built = build_knowledge_base([source], Path("kb"), with_articles=True)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert built.facts["articles"] == 3 * spare


def test_a_dump_that_is_downloaded_again_is_the_only_one_read_again(monkeypatch):
    dumps = [write_dump("a.xml", range(5)), write_dump("b.xml", range(5, 9))]
    dumps[1].write_bytes(dumps[1].read_bytes()[:-40])
    with pytest.raises(SearcherError, match=r"b\.xml is truncated.*resumes"):
        build_knowledge_base(dumps, Path("kb"))
    write_dump("b.xml", range(10, 16))
    read = watch(monkeypatch, chunks, "read_pages")
    build_knowledge_base(dumps, Path("kb"))
    assert read == dumps[1:]
    build_knowledge_base(dumps, Path("fresh"))
    assert content("kb") == content("fresh")
    assert not list(Path().glob(".*"))


def test_an_interrupted_build_keeps_the_chunks_of_half_a_dump(monkeypatch):
    def interrupt(step, done, total):
        if done == 6:
            raise KeyboardInterrupt

    dumps, written = [write_dump("a.xml", range(9))], watch(monkeypatch, chunks, "_write_chunk")
    with pytest.raises(KeyboardInterrupt):
        build_knowledge_base(dumps, Path("kb"), progress=interrupt)
    assert build_knowledge_base(dumps, Path("kb")).facts["articles"] == len(written) == 9


def test_a_build_that_fills_the_disk_as_it_saves_keeps_its_word_vectors(monkeypatch):
    def half_save(self, folder):
        (folder / "first.arrays").touch()
        raise OSError(28, "No space left on device")

    dumps, learned = (
        [write_dump("a.xml", range(9))],
        watch(monkeypatch, build, "learn_word_vectors"),
    )
    with monkeypatch.context() as full, pytest.raises(SearcherError, match=r"No space.*resumes"):
        full.setattr(build.Wikipedia, "save", half_save)
        build_knowledge_base(dumps, Path("kb"))
    assert (build_knowledge_base(dumps, Path("kb")).facts["articles"], len(learned)) == (9, 1)


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("{{Italic disambiguation}}", False),
        ("{{ italic_disambiguation |all=yes}}", False),
        ("[[Mercury]]{{Disambiguation needed|date=May 2020}} {{needs disambiguation}}", False),
        ("<!-- not a {{disambiguation}} page -->", False),
        ("{{Italic disambiguation}} {{Human name disambiguation|Smith}}", True),
        ("{{Letter-number combination disambiguation}}", True),
        ("{{disambig}}", True),
    ],
)
def test_only_a_disambiguation_pages_own_template_marks_it(wikitext, expected):
    assert is_disambiguation(Page(Site(), "Title", wikitext, None)) is expected
