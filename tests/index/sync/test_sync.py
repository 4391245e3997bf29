"""What decides deletions: nested sources, bad records, and the kinds of stored skips."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import searcher
from index.readers import FORMATS, SkipKind, Skipped, documents, skips
from index.sync import signatures
from searcher import Document, Index, SearcherError
from tests.index.readers.odd_folder import zip_bytes
from tests.support import write

COMET, BANK = "The comet passed the Sun.", "The bank raised its rates."


@pytest.fixture
def index():
    with Index("index") as opened:
        yield opened


def held(index):
    """The label of each document, by the last part of its id."""
    return {Path(document.id).name: document.label for document in index.documents()}


def sources(index):
    return [Path(root).name for root in index.info()["sources"]]


def write_lines(path, *lines):
    """A letter stands for a good record with that id; anything else is written as it is."""
    records = (json.dumps({"id": x, "text": f"{COMET} {x}"}) if x.isalpha() else x for x in lines)
    write(path, "".join(f"{record}\n" for record in records))


def test_an_outer_folder_absorbs_a_plain_source_inside_it(index):
    write("docs/space/comet.txt", COMET)
    gone = write("docs/space/bank.txt", BANK)
    index.update("docs/space")
    index.update("docs")
    assert (sources(index), held(index)) == (["docs"], {"comet.txt": "space", "bank.txt": "space"})
    gone.unlink()
    index.update()
    assert held(index) == {"comet.txt": "space"}


def test_an_inner_source_that_was_deleted_loses_its_documents_to_the_outer_scan(index):
    write("docs/bank.txt", BANK)
    comet = write("docs/space/comet.txt", COMET)
    index.update("docs/space")
    comet.unlink()
    comet.parent.rmdir()
    index.update("docs")
    assert (sources(index), list(held(index))) == (["docs"], ["bank.txt"])


def test_an_inner_source_keeps_its_own_options(index):
    write("docs/tickets/all.csv", f"key,words\nt1,{BANK}\n")
    write("docs/tickets/notes.txt", COMET)
    index.update("docs/tickets", include="*.csv", text_field="words", id_field="key")
    for paths in ["docs"], []:
        assert [outcome.status for outcome in index.update(*paths)] == ["unchanged"]
        assert (sources(index), list(held(index))) == (["docs", "tickets"], ["t1"])


def test_an_inner_source_with_options_finds_its_first_file_through_the_outer_one(index):
    Path("docs/tickets").mkdir(parents=True)
    index.update("docs/tickets", text_field="words", id_field="key")
    write("docs/tickets/all.csv", f"key,words\nt1,{BANK}\n")
    index.update("docs")
    assert (sources(index), list(held(index))) == (["docs", "tickets"], ["t1"])


def test_an_inner_source_that_the_outer_one_excludes_keeps_its_documents(index):
    write("docs/drafts/comet.txt", COMET)
    write("docs/bank.txt", BANK)
    index.update("docs/drafts")
    index.update("docs", exclude="drafts")
    index.update()
    assert (sources(index), set(held(index))) == (["docs", "drafts"], {"comet.txt", "bank.txt"})


def test_refreshing_part_of_a_source_touches_only_that_part(index):
    bank, old = write("docs/money/bank.txt", BANK), write("docs/space/old.txt", "Mars is red.")
    index.update("docs")
    bank.unlink()
    old.unlink()
    write("docs/space/comet.txt", COMET)
    index.update("docs/space")
    assert (sources(index), held(index)) == (["docs"], {"bank.txt": "money", "comet.txt": "space"})


def test_a_folder_is_not_inside_another_whose_name_it_starts_with(index):
    write("docs/comet.txt", COMET)
    write("docs-old/bank.txt", BANK)
    index.update("docs", "docs-old")
    index.remove("docs")
    assert (sources(index), list(held(index))) == (["docs-old"], ["bank.txt"])


def test_a_folder_that_cannot_be_listed_keeps_its_documents(index, monkeypatch):
    write("docs/locked/comet.txt", COMET)
    index.update("docs")
    iterdir = Path.iterdir

    def refusing(path):
        if path.name == "locked":
            raise PermissionError(13, "Permission denied")
        return iterdir(path)

    monkeypatch.setattr(Path, "iterdir", refusing)
    monkeypatch.setitem(skips._HEADINGS, SkipKind.UNREADABLE, "reworded")
    (outcome,) = index.update()
    assert (outcome.kind, outcome.reason) == ("unreadable", "reworded: permission denied")
    assert list(held(index)) == ["comet.txt"]


def test_records_stay_while_a_new_bad_line_may_hide_them(on_each_backend):
    index = on_each_backend
    for lines, ids in [
        (["a", "b", "c", "d", "{old"], "abcd"),
        (["a", "b", "c", "{old"], "abc"),  # the old bad line excuses nothing
        (["a", "{b", "{old"], "abc"),
        (["a", "{b", "e", "{old"], "abce"),  # nor does the new one become tolerated
        (["a", "b", "e", "{old"], "abe"),
        (["a", "b", "e"], "abe"),
        (["a", "b", "{e"], "abe"),  # once mended, the old one is tolerated no longer
    ]:
        write_lines("all.jsonl", *lines)
        index.update("all.jsonl")
        assert "".join(sorted(held(index))) == ids


@pytest.mark.parametrize("blank", ['{"id": "b", "text": ""}', '{"id": "b"}'])
def test_a_blanked_record_goes_and_holds_up_no_other_deletion(index, blank):
    write_lines("all.jsonl", "a", "b", "c")
    index.update("all.jsonl")
    write_lines("all.jsonl", "a", blank)
    assert (index.update()[0].status, list(held(index))) == ("updated", ["a"])


def test_a_secret_that_an_older_reader_let_in_leaves(index, monkeypatch):
    write("docs/prod.env", "DB_PASSWORD=made-up")
    with monkeypatch.context() as older:
        for check in "refuse_by_name", "refuse_by_content", "refuse_by_text":
            older.setattr(documents.credentials, check, lambda *_: None)
        older.setattr(signatures, "_READERS", "older")
        index.update("docs")
    assert len(index) == 1
    assert (index.update()[0].kind, len(index)) == (SkipKind.SECRET, 0)


@pytest.mark.parametrize(("content", "left"), [('[{"id": "a", "text": "Mars"}, {"id', 2), ("", 0)])
def test_a_damaged_file_keeps_its_documents_and_an_emptied_one_does_not(index, content, left):
    write("all.json", json.dumps([{"id": "a", "text": COMET}, {"id": "b", "text": BANK}]))
    index.update("all.json")
    write("all.json", content)
    index.update()
    assert len(index) == left


@pytest.mark.parametrize(("new", "left"), [("photo.png", 1), ("bank.pdf", 2)])
def test_a_new_picture_in_an_archive_hides_no_document_but_a_damaged_file_may(index, new, left):
    Path("a.zip").write_bytes(zip_bytes({"comet.txt": COMET, "bank.txt": BANK}))
    index.update("a.zip")
    Path("a.zip").write_bytes(zip_bytes({"comet.txt": COMET, new: bytes(range(256)) * 4}))
    index.update()
    assert len(index) == left


def test_a_record_may_move_to_an_earlier_file(index):
    write_lines("docs/1.jsonl", "a")
    write_lines("docs/2.jsonl", "b", "c")
    index.update("docs")
    write_lines("docs/1.jsonl", "a", "b")
    write_lines("docs/2.jsonl", "c")
    assert [outcome.reason for outcome in index.update()] == [None, None]
    assert Path(index.get("b").path).name == "1.jsonl"


@pytest.mark.parametrize(
    ("reason", "kind"),
    [
        ("scanned PDF with no text: run OCR on it first", SkipKind.SCANNED),
        ("no id field: 'key' is not among the fields (text)", SkipKind.MISSING_FIELD),
        ("duplicate id: 'x' is held by /a", SkipKind.DUPLICATE_ID),
        ("too large: the file is over 500 MB. Split it up", SkipKind.TOO_LARGE),
        ("empty: the file has no text", SkipKind.EMPTY),
        ("from a later release: who knows", SkipKind.UNREADABLE),
    ],
)
def test_a_skip_stored_without_a_kind_gets_it_from_its_reason(reason, kind):
    assert Skipped.from_stored("/a", reason, None).kind is kind


def test_a_stored_skip_keeps_its_kind_whatever_its_wording(on_each_backend, monkeypatch):
    write("docs/blank.txt", "")
    monkeypatch.setitem(skips._HEADINGS, SkipKind.EMPTY, "hidden")
    for _ in range(2):
        assert on_each_backend.update("docs")[0].kind is SkipKind.EMPTY


def test_new_readers_read_a_file_again_and_its_ratings_stay(index, monkeypatch):
    comet, bank = (
        str(write(f"docs/{n}.txt", text).resolve()) for n, text in enumerate([COMET, BANK])
    )
    index.update("docs")
    rating = index.judge(comet, bank, 0.5)
    with closing(sqlite3.connect("index/searcher-index.sqlite")) as store, store:
        store.execute("UPDATE documents SET text = 'misread', fingerprint = 0 WHERE id = ?", [bank])
    assert [outcome.status for outcome in index.update()] == ["unchanged", "unchanged"]
    monkeypatch.setattr(signatures, "_READERS", "newer")
    assert [outcome.status for outcome in index.update()] == ["unchanged", "updated"]
    assert (index.get(bank).text, index.ratings()) == (BANK, [rating])


def test_references_replace_the_one_document_that_an_older_reader_made_of_them(index, monkeypatch):
    write("refs.ris", f"TY  - JOUR\nTI  - {COMET}\nER  -\nTY  - JOUR\nER  -\n")
    with monkeypatch.context() as older:
        older.setattr(documents, "detect_format", lambda *_: FORMATS["plain"])
        older.setattr(signatures, "_READERS", "older")
        index.update("refs.ris")
    assert index.update()[0].status == "updated"
    assert [document.text for document in index.documents()] == [COMET]


def test_shards_lose_no_record_of_a_file_whose_name_hides_its_format(index):
    write("docs/export.txt", "".join(f"PMID- {n}\nTI  - {COMET} {n}\n\n" for n in range(12)))
    for number in (1, 2, 3):
        index.update("docs", shard=(number, 3))
    assert len(index) == 12


def test_skips_are_summed_up_by_kind_unless_asked_for(run):
    for number in range(9):
        write(f"docs/{number}.svg", "<svg/>")
    write("docs/.hidden", COMET)
    write("docs/jira.csv", f"Summary,Issue key,Description\nComets,K-1,{COMET}\n")
    ran = run("index", "docs", "--strict")
    note, hidden, assets, hint = ran.err.splitlines()
    assert "'summary' as title, 'description' as text, 'issue key' as id (Jira)" in note
    assert (ran.code, "9 files" in assets, ".hidden" in hidden) == (0, True, True)
    assert "--verbose" in hint
    assert len(run("index", "--verbose").err.splitlines()) == 10
    assert [row["kind"] for row in run("index", "--json").rows] == ["hidden", *["asset"] * 9, None]


def test_the_command_line_takes_several_text_fields_and_remembers_them(run):
    write("a.csv", "Name,What,Why\nPrinter,Jams,Damp\n")
    run("index", "a.csv", "--text-field", "What", "--text-field", "Why", "--title-field", "Name")
    write("a.csv", "Name,What,Why\nPrinter,Jams,Wet paper\n")
    run("index")
    assert [row["text"] for row in run("export").rows] == ["Printer\n\nJams\n\nWet paper"]


def test_no_readers_library_is_loaded_before_a_file_needs_it():
    libraries = "{'anydoc', 'bibtexparser', 'lxml', 'olefile', 'pylatexenc', 'sqlitedict'}"
    code = (
        "import sys, searcher.cli; from index.readers import read_bytes;"
        f"list(read_bytes('a.txt', b'words')); print({libraries} & set(sys.modules))"
    )
    root = Path(searcher.__file__).parents[1]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root).strip() == b"set()"


@pytest.mark.parametrize("id", ["a\udcff", "a\ud800", "a?\0"])
def test_an_id_that_cannot_be_stored_names_no_document(on_each_backend, id):
    index = on_each_backend
    index.add([Document("a?", COMET), Document("a\ufffd", COMET + " Again."), Document("b", BANK)])
    for call in (
        lambda: index.remove(id),
        lambda: index.get(id),
        lambda: index.related(id),
        lambda: index.judge(id, "b", 1),
        lambda: index.compare_pairs([(id, "b")]),
        lambda: index.search(BANK, like=[id]),
    ):
        with pytest.raises(SearcherError, match="no document"):
            call()
    assert (len(index), index.ratings()) == (3, [])


def test_a_file_whose_name_is_not_utf8_is_removed_by_that_name(index):
    odd = os.fsdecode(b"a\xff")
    write(odd, COMET)
    write("a?", BANK)
    index.update(odd, "a?")
    index.remove(odd)
    assert list(held(index)) == ["a?"]
