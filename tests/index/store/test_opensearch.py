import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx
import pytest
from hypothesis import given, settings

from index.store.collection import Filter
from index.store.opensearch import address, client, writer
from index.store.opensearch.collection import OpenSearchCollection
from index.sync import prefetch
from searcher import Document, Index, SearcherError
from tests.index.retrieval.filters.oracle import FILTERS, collection_of
from tests.support import ids, news, write_records

WHOLE = {"timed_out": False, "_shards": {"total": 2, "successful": 2, "failed": 0}}
ONE_MATCH = {**WHOLE, "hits": {"total": {"value": 1}}}


def test_filters_agree_with_a_plain_reading_of_the_documents(opensearch_url):
    url, documents = opensearch_url(shards=2), collection_of(150)
    Index(url).add(documents)

    @settings(max_examples=200)
    @given(FILTERS)
    def agree(filter):
        found = snapshot.entries(snapshot.doc_ids(Filter(filter.where)))
        assert set(ids(found)) == {each.id for each in documents if filter.passes(each)}

    with OpenSearchCollection(url).snapshot() as snapshot:
        agree()


def test_scores_depend_on_neither_the_shards_nor_the_backend(opensearch_url, monkeypatch):
    monkeypatch.setattr(client, "PAGE", 70)  # so that every scan takes several pages
    stories = news()
    one, four, embedded = Index(opensearch_url(1)), Index(opensearch_url(4)), Index("index")
    for index in one, four, embedded:
        index.add(Document(str(number), text) for number, text in enumerate(stories[10:]))
    assert len(list(four.documents())) == 290
    for query in stories[:10]:
        assert one.search(query, rerank=False) == four.search(query, rerank=False)
        assert one.search(query) == four.search(query)
        ours, theirs = (index.search(query, 3) for index in (four, embedded))
        assert [hit.score for hit in ours] == pytest.approx([h.score for h in theirs], abs=1e-3)


def test_writers_work_at_once(opensearch_url):
    url = opensearch_url(shards=2)
    write_records("news.jsonl", [{"id": n, "text": text} for n, text in enumerate(news()[:60])])
    with ThreadPoolExecutor(3) as writers:
        list(writers.map(lambda n: Index(url).update("news.jsonl", shard=(n, 3)), [1, 2, 3]))
    assert len(Index(url)) == 60
    assert ids(Index(url).search(news()[7], 1)) == ["7"]


@pytest.mark.parametrize("way", ["files", "records", "add"])
@pytest.mark.slow
def test_new_documents_cost_no_request_each(opensearch_url, tmp_path, monkeypatch, way):
    texts, index = dict(enumerate(news()[:200])), Index(opensearch_url())
    write_records("news.jsonl", [{"id": n, "text": text} for n, text in texts.items()])
    (tmp_path / "files").mkdir()
    for n, text in texts.items():
        (tmp_path / "files" / f"{n}.txt").write_text(text)
    calls, call = [], client.Client.call
    monkeypatch.setattr(client.Client, "call", lambda *a, **k: calls.append(a) or call(*a, **k))
    if way == "add":
        index.add(Document(str(n), text) for n, text in texts.items())
    else:
        index.update("files" if way == "files" else "news.jsonl")
    assert len(calls) < len(texts) / 2
    assert len(index) == 200


@pytest.mark.parametrize(("ahead", "batch"), [(1, 3), (3, 1), (500, 2)])
def test_an_id_in_two_files_is_noticed_wherever_a_batch_ends(
    opensearch_url, monkeypatch, ahead, batch
):
    monkeypatch.setattr(prefetch, "BATCH_ITEMS", ahead)
    monkeypatch.setattr(writer, "BATCH_DOCUMENTS", batch)
    write_records("a.jsonl", [{"id": id, "text": f"apples {id}"} for id in "12345"])
    write_records("b.jsonl", [{"id": id, "text": f"boats {id}"} for id in "6751"])
    (index := Index(opensearch_url())).update("a.jsonl", "b.jsonl")
    first_words = {Path(each.id).name: each.text.split()[0] for each in index.documents()}
    boats = {f"b.jsonl#{id}": "boats" for id in "6751"}
    assert first_words == dict.fromkeys("12345", "apples") | boats


def test_a_client_with_another_knowledge_base_is_refused_until_a_rebuild(
    opensearch_url, monkeypatch
):
    index = Index(opensearch_url())
    index.add([Document("a", "A comet passed.")])
    with pytest.raises(SearcherError, match="knowledge base or encoder differs"):
        index.update(kb="wordnet")
    monkeypatch.setattr("index.analysis.analyser.DERIVATION", -1)
    with pytest.raises(SearcherError, match="knowledge base or encoder differs"):
        index.search("comet")
    index.rebuild()
    assert ids(index.search("comet")) == ["a"]


def test_someone_elses_index_is_left_alone(opensearch_url):
    url = opensearch_url().partition("?")[0]
    httpx.put(url, trust_env=False)
    with pytest.raises(SearcherError, match="holds something else"):
        Index(url).add([Document("a", "text")])


def test_a_refused_document_does_not_stop_the_others(opensearch_url):
    index = Index(opensearch_url())
    with pytest.raises(SearcherError, match=r"refused 1 of the changes .*'xxx"):
        index.add([Document("x" * 40_000, "too long an id"), Document("b", "fine")])
    assert index.get("b").text == "fine"


def delete_index(url):
    httpx.delete(url, trust_env=False).raise_for_status()


def test_deleted_documents_are_read_again_and_keep_their_ratings_and_labels(opensearch_url):
    url = opensearch_url().partition("?")[0]
    write_records("a.jsonl", [{"id": "a", "text": "A comet passed."}])
    write_records("b.jsonl", [{"id": "b", "text": "Bees make honey."}])
    (index := Index(url)).update("a.jsonl", "b.jsonl")
    index.judge("a", "b", 0.25)
    index.labels.set("b", "insects")
    delete_index(url)
    for attempt in lambda: index.search("comet"), index.rebuild:
        with pytest.raises(SearcherError, match="searcher index FOLDER"):
            attempt()
    assert [outcome.status for outcome in index.update("a.jsonl")] == ["added"]
    assert [outcome.status for outcome in index.update()] == ["unchanged", "added"]
    assert (ids(index.search("honey", 1)), len(index.ratings())) == (["b"], 1)
    assert index.get("b").label == "insects"


def test_documents_that_outlive_their_state_are_analysed_again(opensearch_url):
    url = opensearch_url().partition("?")[0]
    write_records("a.jsonl", [{"id": "a", "text": "A comet passed the Sun."}])
    Index(url).update("a.jsonl", kb="wordnet")
    delete_index(f"{url}-state")
    Index(url).update("a.jsonl")
    assert ids(Index(url).search("ice", where="concept:Comet")) == ["a"]


@contextmanager
def answering(*answers):
    """A stand-in on loopback that gives these statuses and bodies in turn, then the last again."""
    queue = list(answers)

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            self.rfile.read(int(self.headers.get("content-length", 0)))
            status, content = queue.pop(0) if len(queue) > 1 else queue[0]
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

        do_GET = do_POST = answer  # noqa: N815

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def cluster_at(host):
    return client.Client(address.Address.parse(f"http://{host}/name"))


def test_too_many_requests_are_tried_again(monkeypatch):
    monkeypatch.setattr(client, "FIRST_BACKOFF_SECONDS", 0)
    with answering((429, {}), (429, {}), (200, ONE_MATCH)) as host:
        assert cluster_at(host).count("name", {}) == 1
    busy = {"items": [{"index": {"status": 429, "error": {"type": "busy", "reason": "full"}}}]}
    with answering((200, busy), (200, {"items": [{"index": {"status": 201}}]})) as host:
        cluster_at(host).write([{"_index": "name", "_source": {}}])
    with answering((200, busy)) as host, pytest.raises(SearcherError, match="busy: full"):
        cluster_at(host).write([{"_index": "name", "_source": {}}])


@pytest.mark.parametrize(
    "flaw", [{"timed_out": True}, {"_shards": {"total": 2, "successful": 1, "failed": 1}}]
)
def test_a_partial_answer_is_an_error(flaw):
    with (
        answering((200, ONE_MATCH | flaw)) as host,
        pytest.raises(SearcherError, match="only part"),
    ):
        cluster_at(host).count("name", {})


def test_each_failure_to_connect_is_one_message_without_the_password(run, monkeypatch):
    monkeypatch.setenv(address.USER, "reader")
    monkeypatch.setenv(address.PASSWORD, "hunter2")
    with answering((401, {})) as host, socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))  # ours, and not listening
        for url, words in {
            f"http://{host}/name": "refused the login",
            f"https://{host}/name": "over TLS",
            f"http://127.0.0.1:{silent.getsockname()[1]}/name": "cannot reach",
            f"http://reader:hunter2@{host}/name": "holds credentials",
            f"http://{host}/": "cannot read the index's URL",
            f"http://{host}/name?shards=0": "cannot read the index's URL",
            "http://127.0.0.1:99999/name": "cannot read the index's URL",
        }.items():
            ran = run("info", "--index", url)
            assert ran.failed_with(words), ran.err
            assert "hunter2" not in ran.err
