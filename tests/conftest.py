import os
import shutil

import httpx
import pytest
from hypothesis import HealthCheck, settings

from searcher import Index
from searcher.cli import main
from tests.support import EXAMPLES, Ran, example_documents, require

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
os.environ["SEARCHER_OCR"] = "off"


def pytest_make_parametrize_id(val, argname):
    """Archives hold the time they were made, and every worker must collect the same names."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(autouse=True)
def away_from_any_index(tmp_path, monkeypatch):
    monkeypatch.delenv("SEARCHER_INDEX", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def ocr(monkeypatch):
    """Turns OCR on, in English alone. Other tests run without it, even if it is installed."""
    require(shutil.which("tesseract"), "no Tesseract")
    monkeypatch.setenv("SEARCHER_OCR", "eng")


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    """The bundled example documents, indexed. Tests must leave it as it is."""
    with Index(tmp_path_factory.mktemp("examples") / "index") as index:
        index.update(EXAMPLES / "documents")
        yield index


@pytest.fixture
def run(capsys):
    """Runs the command line in this process."""

    def run(*arguments):
        try:
            main(list(map(str, arguments)))
            code = 0
        except SystemExit as ending:
            code = ending.code
        return Ran(code, *capsys.readouterr())

    return run


@pytest.fixture
def opensearch_url():
    """Makes URLs of indexes that do not exist yet, and deletes those afterwards."""
    server, names = os.environ.get("SEARCHER_TEST_OPENSEARCH"), []
    require(server, "no OpenSearch server: put its URL in SEARCHER_TEST_OPENSEARCH")

    def url(shards=1):
        names.append(f"searcher-test-{os.urandom(6).hex()}")
        return f"{server}/{names[-1]}?shards={shards}"

    yield url
    for name in names:
        httpx.delete(f"{server}/{name},{name}-state?ignore_unavailable=true", trust_env=False)


@pytest.fixture(params=["embedded", "opensearch"])
def any_backend(request):
    """The example documents, with their names for ids, in a fresh index of each kind."""
    is_embedded = request.param == "embedded"
    with Index(None if is_embedded else request.getfixturevalue("opensearch_url")()) as index:
        index.add(example_documents())
        yield index


@pytest.fixture(params=["embedded", "opensearch"])
def on_each_backend(request):
    """An index that does not exist yet."""
    is_embedded = request.param == "embedded"
    with Index("index" if is_embedded else request.getfixturevalue("opensearch_url")()) as opened:
        yield opened
