"""OpenSearch behind a proxy: lost replies, limits on size, a path, TLS and a login."""

import ssl
from itertools import cycle
from pathlib import Path

import httpx
import pytest
import trustme

from searcher import Document, Index, Rating, SearcherError
from tests.index.store.proxy import HANG_UP, Proxy
from tests.support import ids, news, write, write_records

COMET = Document("comet", "A comet passed the Sun.")
LONG = "The walrus hauled out on the ice. " * 20_000


def stored_fits(url):
    state = f"{url.partition('?')[0]}-state"
    httpx.post(f"{state}/_refresh", trust_env=False)
    return httpx.get(f"{state}/_count?q=kind:fit", trust_env=False).json()["count"]


@pytest.mark.parametrize("loss", [504, HANG_UP])
@pytest.mark.slow
def test_every_request_may_be_applied_twice(opensearch_url, loss):
    url, fates = opensearch_url(), cycle([loss, None])
    for number, text in enumerate(news()[:4]):
        write(f"docs/{number}.txt", text)
    first, second, third = (str(Path(f"docs/{number}.txt").resolve()) for number in range(3))
    with Proxy(spoil=lambda *_: next(fates)).before(url) as proxied, Index(proxied) as index:
        index.update("docs")
        assert ids(index.search(news()[1], 1)) == [second]
        index.add_ratings([Rating(first, second, 0.25), Rating(first, third, 1)])
        index.undo_rating()
        moved = str(Path(first).rename("docs/moved.txt").resolve())
        Path(third).unlink()
        index.update()
        index.rebuild()
        assert index.ratings() == [Rating(moved, second, 0.25)]
        assert (len(index), ids(index.search(news()[0], 1))) == (3, [moved])
    assert stored_fits(url) == 1


def test_a_fit_stays_when_another_writer_builds_on_it_before_the_reply_is_missed(opensearch_url):
    url, others = opensearch_url(), [Document("late", "Bees make honey.")]
    Index(url).add([COMET])

    def spoil(method, path, body):
        if others and method == "PUT" and "/header-" in path:
            Index(url).add([others.pop()])  # too few changes for a new fit
            return 504
        return None

    with Proxy(spoil=spoil).before(url) as proxied:
        Index(proxied).add(Document(str(n), text) for n, text in enumerate(news()[:20]))
    assert not others
    assert (ids(Index(url).search("honey bees", 1)), stored_fits(url)) == (["late"], 1)


def test_a_text_too_large_for_the_cluster_is_named_and_blocks_nothing(opensearch_url, run):
    long, proxy = write("docs/a-long.txt", LONG), Proxy(max_bytes=500_000)
    texts = [*[LONG[:30_000]] * 30, LONG, "Bees."]  # 30 that pass only in halves
    write_records("docs/b.jsonl", [{"id": n, "text": text} for n, text in enumerate(texts)])
    with proxy.before(opensearch_url()) as url, Index(url) as index:
        for status in "added", "updated":
            file, rest = index.update("docs")
            assert (file.source, file.status) == (str(long.resolve()), "skipped")
            assert "too large" in file.reason and "too large: '30'" in rest.reason
            assert (len(index), rest.status) == (31, status)
        assert "a-long.txt: too large" in run("index", "--index", url).err
        with pytest.raises(SearcherError, match="too large: 'walrus'"):
            index.add([Document("walrus", LONG), COMET])
        assert ids(index.search("comet", 1)) == ["comet"]
        proxy.max_bytes *= 100
        assert [outcome.reason for outcome in index.update()] == [None, None]
        assert len(index) == 34


def test_a_cluster_may_be_served_under_a_path(opensearch_url):
    url = opensearch_url()
    with Proxy("/Search/v1").before(url) as proxied:
        Index(proxied).add([COMET])
        assert ids(Index(proxied).search("comet")) == ["comet"]
        for wrong in proxied.replace("/v1", ""), url.replace("/searcher-", "/a/b/searcher-"):
            with pytest.raises(SearcherError, match="Check the URL"):
                Index(wrong).add([COMET])


@pytest.fixture
def secured(opensearch_url, monkeypatch):
    """Serves an index over TLS, under a certificate for a given name, to one login."""
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.cert_pem.write_to_path("ca.pem")
    for name, value in {"CA": "ca.pem", "USER": "zoë", "PASSWORD": "10€:a day"}.items():
        monkeypatch.setenv(f"SEARCHER_OPENSEARCH_{name}", value)

    def serve(name="127.0.0.1"):
        authority.issue_cert(name).configure_cert(tls)
        return Proxy(login="zoë:10€:a day").before(opensearch_url(), tls)

    return serve


def test_a_private_authority_and_any_password_work(secured):
    with secured() as url:
        Index(url).add([COMET])
        assert ids(Index(url).search("comet")) == ["comet"]


@pytest.mark.parametrize(
    ("variable", "value", "words"),
    [
        ("PASSWORD", "11€:a day", "refused the login"),
        ("USER", "", "refused the login"),
        ("CA", "", "cannot verify"),
        ("CA", "other.pem", "cannot verify"),
        ("CA", "notes.txt", "cannot verify"),
        ("CA", "missing.pem", "no file at missing.pem"),
    ],
)
def test_a_wrong_login_or_authority_is_one_message(
    secured, monkeypatch, run, variable, value, words
):
    trustme.CA().cert_pem.write_to_path("other.pem")
    write("notes.txt", "No certificate.")
    monkeypatch.setenv(f"SEARCHER_OPENSEARCH_{variable}", value)
    with secured() as url:
        ran = run("info", "--index", url)
    assert ran.failed_with(words) and "€" not in ran.err, ran.err


def test_a_certificate_for_another_name_is_refused(secured, run):
    with secured("search.example") as url:
        assert run("info", "--index", url).failed_with("cannot verify")
