import errno
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.readers import (
    FoundFile,
    ReadContext,
    SkipKind,
    Skipped,
    id_of,
    path_of,
    read_documents,
    walk,
)
from index.text.documents import Document
from tests.index.readers import odd_folder


def names(root, **globs):
    return [path_of(file.id).relative_to(root).as_posix() for file in walk(root, **globs)]


def test_every_file_of_the_odd_folder_is_read_or_has_a_reason(tmp_path):
    expected = odd_folder.build(tmp_path)
    outcomes = [
        outcome
        for found in walk(tmp_path)
        for outcome in (
            [found] if isinstance(found, Skipped) else read_documents(ReadContext(found))
        )
    ]
    texts = {one.id: one.text for one in outcomes if isinstance(one, Document)}
    reasons = {(one.source, one.line): one.reason for one in outcomes if isinstance(one, Skipped)}
    assert len(outcomes) == len(texts) + len(reasons)
    assert {key: reason.partition(":")[0] for key, reason in reasons.items()} == expected.skips
    assert texts.keys() == expected.texts.keys()
    for identifier, text in expected.texts.items():
        assert [key for key in texts if text in texts[key]] == [identifier]
    assert not set("".join(texts.values())) & {"\0", "\r", "\ud83d"}
    first, second = (set(texts[page].split()) for page in expected.same_site)
    assert not first & second


def test_files_come_in_order_with_their_first_folder_as_label(tmp_path, write):
    for name in ("z.txt", "b/deep/x.txt", "a/y.txt"):
        write(name)
    assert [(file.path.name, file.label) for file in walk(tmp_path)] == [
        ("y.txt", "a"),
        ("x.txt", "b"),
        ("z.txt", None),
    ]


@pytest.mark.parametrize(
    ("globs", "expected"),
    [
        ({"include": ["*.pdf"]}, ["a/b/two.PDF", "top.pdf"]),
        ({"include": ["**/*.pdf"]}, ["a/b/two.PDF", "top.pdf"]),
        ({"include": ["a/b"]}, ["a/b/two.PDF"]),
        ({"exclude": ["b/", ".*"]}, ["a/one.txt", "top.pdf"]),
        ({"include": ["a"], "exclude": ["*.txt"]}, ["a/b/two.PDF"]),
    ],
)
def test_globs_leave_files_out_silently(tmp_path, write, globs, expected):
    for name in ("a/one.txt", "a/b/two.PDF", "top.pdf", ".hidden"):
        write(name)
    assert names(tmp_path, **globs) == expected


def test_a_hidden_root_is_read_and_a_hidden_index_is_silent(tmp_path, write):
    write(".notes/a.txt")
    write(".notes/.searcher/searcher-index.sqlite")
    assert names(tmp_path / ".notes") == ["a.txt"]


def test_a_file_outside_is_found_once_however_many_links_lead_to_it(tmp_path, write):
    target = write("outside/a.txt")
    (tmp_path / "root").mkdir()
    for name, destination in (("1.txt", target), ("2.txt", target), ("3", target.parent)):
        (tmp_path / "root" / name).symlink_to(destination)
    found, skipped = walk(tmp_path / "root", follow_links=True)
    assert found.id == id_of(target)
    assert skipped.reason.startswith("duplicate")


def test_a_link_out_of_the_root_is_skipped_with_its_remedy(tmp_path, write):
    target, inside = write("root-private/a.txt"), write("root/.store/b.txt")
    links = {"file.txt": target, "folder": target.parent, "hop.txt": "file.txt", "in.txt": inside}
    for name, destination in links.items():
        (tmp_path / "root" / name).symlink_to(destination)
    _hidden, *skips, found = walk(tmp_path / "root")
    assert [skip.kind for skip in skips] == [SkipKind.OUTSIDE_LINK] * 3
    assert all("--follow-links" in skip.reason for skip in skips)
    assert found.id == id_of(inside)


def test_a_root_given_through_a_link_yields_resolved_ids(tmp_path, write):
    target = write("real/a.txt")
    (tmp_path / "link").symlink_to("real")
    for root in ("link", "link/a.txt", "real/../real"):
        assert [file.id for file in walk(tmp_path / root)] == [id_of(target)]


def test_a_folder_that_cannot_be_listed_is_skipped_by_its_id(tmp_path, write, monkeypatch):
    write("locked/a.txt")
    write("open/b.txt")
    iterdir = Path.iterdir

    def refusing(folder):
        if folder.name == "locked":
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        return iterdir(folder)

    monkeypatch.setattr(Path, "iterdir", refusing)
    skipped, found = walk(tmp_path)
    assert skipped == Skipped.because(
        id_of(tmp_path / "locked"), SkipKind.UNREADABLE, "permission denied"
    )
    assert isinstance(found, FoundFile)


def test_a_missing_root_or_a_vanished_file_is_a_skip(tmp_path, write):
    assert [skip.source for skip in walk(tmp_path / "gone")] == [id_of(tmp_path / "gone")]
    (file,) = walk(write("a.txt"))
    file.path.unlink()
    assert list(read_documents(ReadContext(file))) == [
        Skipped.because(file.id, SkipKind.UNREADABLE, "no such file or directory")
    ]


@given(st.lists(st.sampled_from(["\\", "udce9", "u005c", "\udce9", "é", "x"]), min_size=1))
def test_an_id_is_valid_unicode_and_leads_back_to_its_path(pieces):
    path = Path("/no-such-folder", "".join(pieces))
    assert path_of(id_of(path).encode().decode()) == path
