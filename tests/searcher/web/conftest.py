import shutil
import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from searcher import Document, Index
from searcher.web import server
from searcher.web.guard import Access
from tests.index.analysis.encoder.tiny_models import write_model
from tests.support import example_documents, require

TOKEN = "0123456789abcdef"
WAIT_MS = 20_000
HOSTILE = "<script>window.hacked = 1</script><img src=x onerror=window.hacked=1>"


@contextmanager
def serving(location, access):
    with server.listen("127.0.0.1", 0) as listener:
        running = server.server_for(location, access)
        thread = threading.Thread(target=running.run, args=[[listener]])
        thread.start()
        try:
            with httpx.Client(
                base_url=server.address_of(listener), trust_env=False, timeout=60
            ) as client:
                yield client
        finally:
            running.should_exit = True
            thread.join()


@pytest.fixture
def backend(request, monkeypatch):
    """Makes the default index one of this kind. Unless a test asks for another, it is a folder.

    `token` is a folder too, which is served behind a token.
    """
    kind = getattr(request, "param", "folder")
    if kind == "opensearch":
        monkeypatch.setenv("SEARCHER_INDEX", request.getfixturevalue("opensearch_url")(shards=2))
    if kind == "encoder":
        with Index() as index:
            index.add([])
            index.update(encoder=str(write_model("model")))
    return kind


def fill(location):
    with Index(location) as index:
        index.add([*example_documents(), Document("hostile", f"Walrus tusks. {HOSTILE}", HOSTILE)])
    return location


@pytest.fixture(scope="session")
def filled(tmp_path_factory):
    return fill(tmp_path_factory.mktemp("served") / "index")


@pytest.fixture
def serve(backend, filled):
    """Starts a server, by default on a fresh index of the examples, and gives a client of it."""
    shutil.copytree(filled, ".searcher") if backend in ("folder", "token") else fill(None)

    def serve(at=None, **access):
        if backend != "token":
            return servers.enter_context(serving(at, Access(**access)))
        client = servers.enter_context(serving(at, Access(token=TOKEN, **access)))
        client.headers["Authorization"] = f"Bearer {TOKEN}"
        return client

    with ExitStack() as servers:
        yield serve


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright  # the API's tests run without it

    path = shutil.which("chromium") or shutil.which("chromium-browser")
    require(path, "no chromium on PATH")
    expect.set_options(timeout=WAIT_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser, serve):
    """Starts a server, and opens its page. A script's error fails the test."""
    context, faults = browser.new_context(), []
    context.set_default_timeout(WAIT_MS)
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("dialog", lambda dialog: dialog.accept())
    page = context.new_page()

    def visit(fragment="", **options):
        page.goto(f"{serve(**options).base_url}{fragment}")
        return page

    yield visit
    context.close()
    assert not faults
