import pytest

from tests.release.stored import RELEASES, unpack


@pytest.fixture(params=RELEASES)
def release(request):
    return request.param


@pytest.fixture
def outputs(release, tmp_path):
    """Puts a release's files in the working folder, and gives its outputs."""
    return unpack(tmp_path, release)
