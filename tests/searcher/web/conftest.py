import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from searcher import Document, Index
from searcher.web import server
from searcher.web.guard import Access
from tests.index.analysis.encoder.tiny_models import write_model
from tests.support import example_documents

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
    """Makes the default index one of this kind. Unless a test asks for another, it is a folder."""
    kind = getattr(request, "param", "folder")
    if kind == "opensearch":
        monkeypatch.setenv("SEARCHER_INDEX", request.getfixturevalue("opensearch_url")(shards=2))
    if kind == "encoder":
        with Index() as index:
            index.add([])
            index.update(encoder=str(write_model("model")))
    return kind


@pytest.fixture
def serve(backend):
    """Starts a server on a fresh index of the examples, and gives a client of it."""
    with Index() as index:
        index.add([*example_documents(), Document("hostile", f"Walrus tusks. {HOSTILE}", HOSTILE)])
    with ExitStack() as servers:
        yield lambda **access: servers.enter_context(serving(None, Access(**access)))
