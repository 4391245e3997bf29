import errno
import os
import stat
from pathlib import Path

import pytest

from index.base.files import write_atomically
from rerank.common.model_files import write_model
from tests.support import write

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs modes and links")


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664])
def test_a_rewritten_file_keeps_its_mode_and_the_link_to_it(mode):
    write("real.csv", "old").chmod(mode)
    Path("link.csv").symlink_to("real.csv")
    write_atomically(Path("link.csv"), [b"new"])
    assert Path("real.csv").read_text() == "new"
    assert stat.S_IMODE(Path("real.csv").stat().st_mode) == mode


def test_a_new_model_is_for_its_owner_alone():
    write_model(Path("model.json"), measure="learned", format=1, content={})
    assert stat.S_IMODE(Path("model.json").stat().st_mode) == 0o600


def test_a_share_that_cannot_sync_a_folder_takes_a_file(monkeypatch):
    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(os, "fsync", fsync)
    write_atomically(Path("out.csv"), [b"new"])
    assert [path.name for path in Path().iterdir()] == ["out.csv"]
