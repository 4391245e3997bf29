"""Network shares and Windows, as far as mocks can stand in for them."""

import mmap
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from index.base import mounts
from index.store.embedded import database
from index.store.embedded.cache import cached_arrays
from index.store.embedded.failures import STORE
from searcher import Document, Index
from tests.support import QUERY, example_documents


def uses_log():
    return Path("index", STORE).read_bytes()[18] == 2  # the header's write version


@pytest.mark.parametrize(
    ("path", "expected"),
    [("/mnt/office/a", True), ("/mnt/office/usb/a", False), ("/mnt/office2", False), ("/s", True)],
)
def test_the_nearest_mount_says_whether_a_path_is_on_a_share(monkeypatch, path, expected):
    table = {"/": "ext4", "/mnt/office": "cifs", "/mnt/office/usb": "vfat", "/s": "fuse.sshfs"}
    rows = [SimpleNamespace(mountpoint=at, fstype=kind) for at, kind in table.items()]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: rows)
    assert mounts.is_on_network(Path(path)) is expected


def test_a_unc_path_is_a_share():
    paths = r"\\server\office\a", r"\\?\UNC\server\office\a", r"C:\a", r"\\?\C:\a"
    assert [mounts._is_unc(PureWindowsPath(each)) for each in paths] == [True, True, False, False]


@pytest.mark.parametrize("was_local", [False, True])
def test_an_index_on_a_share_has_no_write_ahead_log(monkeypatch, was_local):
    if was_local:
        with Index("index") as index:
            index.add([Document("bee", "Bees make honey.")])
        assert uses_log()
    monkeypatch.setattr(database, "is_on_network", lambda _: True)
    with Index("index") as index:
        index.add(example_documents()[::5])
        first, second, *_ = index.search(QUERY)
        index.labels.set(first.id, "kept")
        index.judge(first.id, second.id, 1)
        index.remove(second.id)
        index.restore(index.backup("saved"))
        index.rebuild()
        assert (index.get(first.id).label, index.check()) == ("kept", [])
        assert not uses_log()
    monkeypatch.setattr(database, "is_on_network", lambda _: False)
    with Index("index") as on_the_server:
        on_the_server.add([Document("ant", "Ants dig.")])
    assert not uses_log()


def test_cached_arrays_hold_no_file_that_windows_would_refuse_to_replace(monkeypatch):
    monkeypatch.delattr(mmap, "mmap")
    for key, fresh, expected in ("a", 1, 1), ("a", 2, 1), ("b", 3, 3), ("b", 4, 3):
        arrays = cached_arrays(Path(), "0" * 16, "k", lambda n=fresh: {"k": np.array([n])}, key)
        assert arrays["k"] == expected
    assert len(list(Path("cache").glob("*.arrays"))) == 1
