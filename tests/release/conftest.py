import pytest

from tests.release.stored import unpack


@pytest.fixture
def outputs(tmp_path):
    """Puts the release's files in the working folder, and gives its outputs."""
    return unpack(tmp_path)
