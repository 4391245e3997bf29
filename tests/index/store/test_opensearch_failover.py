"""OpenSearch when a node hangs, and when a document is removed in the middle of a read."""

import ast
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import searcher
from index.store.collection import RemovedMeanwhileError
from index.store.opensearch import client
from searcher import Document, Index, SearcherError
from searcher.search import engine
from tests.index.store.proxy import Proxy
from tests.support import QUERY, example_documents, ids

COMET = Document("comet", "A comet passed the Sun.")


def host_of(url):
    return urlsplit(url).netloc


def both(first, second):
    return first.replace(host_of(first), f"{host_of(first)},{host_of(second)}")


@pytest.fixture
def url(opensearch_url):
    Index(url := opensearch_url()).add([COMET])
    return url


def test_a_hung_node_is_passed_over_without_the_wait_for_a_whole_request(url, monkeypatch):
    monkeypatch.setattr(client, "PROBE_SECONDS", 1)
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 10**6)
    with Proxy(is_hung=True).before(url) as hung, Index(both(hung, url)) as index:
        index.add([Document("bees", "Bees make honey.")])
        assert ids(index.search("honey", 1)) == ["bees"]


def test_a_node_that_hangs_in_use_is_passed_over(url, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 2)
    with (proxy := Proxy()).before(url) as proxied, Index(both(proxied, url)) as index:
        assert len(index) == 1
        proxy.is_hung = True
        assert ids(index.search("comet")) == ["comet"]


def test_nodes_that_are_all_slower_than_the_probe_still_answer(url, monkeypatch):
    monkeypatch.setattr(client, "PROBE_SECONDS", 1e-6)
    with Proxy().before(url) as first, Proxy().before(url) as second:
        assert len(Index(both(first, second))) == 1


@pytest.mark.parametrize("fault", [401, 500, 200])
def test_an_error_names_the_node_that_caused_it(url, fault):
    with (
        Proxy(spoil=lambda *_: fault).before(url) as faulty,
        pytest.raises(SearcherError) as raised,
    ):
        len(Index(both(url, faulty)))
    assert host_of(faulty) in str(raised.value) and host_of(url) not in str(raised.value)


READS = {
    "search": lambda index: index.search(QUERY, 50, explain=True),
    "list": lambda index: index.search(top=None, where="label:*"),
    "related": lambda index: index.related("angina", 50, excerpts=True),
    "related_many": lambda index: list(index.related_many()),
    "cluster": lambda index: index.cluster(2),
    "duplicates": lambda index: index.duplicates(),
    "misfiled": lambda index: index.misfiled(1),
    "listing": lambda index: index.catalog.page(count=50),
    "passages": lambda index: index.passages(QUERY, 50),
}


@pytest.mark.parametrize("name", READS)
@pytest.mark.slow
def test_a_read_starts_again_if_a_document_is_removed_under_it(opensearch_url, name):
    url, documents = opensearch_url(), example_documents()[:12]
    Index(url).add([*documents, Document("angina", QUERY), Document("gone", QUERY, label="x")])
    pending = ["gone"]

    def remove_once_found(method, path, body):
        if pending and "-state/" not in path and "/_search" in path and b'"sort"' in body:
            Index(url).remove(pending.pop())

    with Proxy(spoil=remove_once_found).before(url) as proxied:
        answer = READS[name](Index(proxied))
    assert not pending
    assert answer == READS[name](Index(url))


def test_a_read_that_never_succeeds_ends_in_the_error(monkeypatch):
    monkeypatch.setattr(engine, "RETRY_PAUSE", 0)

    @engine.retry_on_removal
    def read():
        raise RemovedMeanwhileError("gone")

    with pytest.raises(RemovedMeanwhileError):
        read()


def test_every_function_that_opens_a_snapshot_retries():
    """The evaluations are left out: a figure for a collection that changed would mean nothing."""

    def opens_a_snapshot(function):
        calls = (node.func for node in ast.walk(function) if isinstance(node, ast.Call))
        return any(getattr(call, "attr", "") in {"snapshot", "ranker"} for call in calls)

    unguarded = [
        f"{path.name}: {node.name}"
        for path in Path(searcher.__file__).parent.rglob("*.py")
        if path.parent.name != "evaluation"
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.FunctionDef) and opens_a_snapshot(node)
        if not {"retry_on_removal", "contextmanager"} & set(map(ast.unparse, node.decorator_list))
    ]
    assert unguarded == []
