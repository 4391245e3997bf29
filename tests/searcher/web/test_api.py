import json
import subprocess
import sys
from pathlib import Path

import pytest
from fastapi import FastAPI

from searcher import Document, Index, SearcherError
from searcher.web import limits, page
from searcher.web.api import browsing, changes, queries
from searcher.web.guard import Access
from tests.searcher.web.conftest import TOKEN
from tests.support import QUERY, news, write

on_every_backend = pytest.mark.parametrize(
    "backend", ["folder", "token", "encoder", "opensearch"], indirect=True
)


@on_every_backend
@pytest.mark.slow
def test_answers_are_the_command_lines_rows(serve, run):
    client = serve()
    for path, arguments in {
        "search": ["search", "--text", QUERY],
        "concepts": ["concepts", "--text", QUERY],
        "classify": ["classify", "--text", QUERY],
    }.items():
        answer = client.post(f"api/v1/{path}", json={"text": QUERY}).json()
        assert (answer if isinstance(answer, list) else [answer]) == run(*arguments, "--json").rows
    assert client.get("api/v1/related?id=angina").json() == run("related", "angina", "--json").rows
    assert client.get("api/v1/clusters").json() == run("cluster", "--json").rows


def test_a_search_needs_no_text(serve, run):
    client = serve()

    def post(**body):
        return client.post("api/v1/search", json=body)

    ranked = run("search", "--like", "angina", "--unlike-where", "label:space", "--all", "--json")
    assert post(like=["angina"], unlike_where="label:space", top=None).json() == ranked.rows
    assert (
        post(where="label:space").json() == run("search", "--where", "label:space", "--json").rows
    )
    assert post().status_code == post(text="heart", top=None).status_code == 422


def test_duplicates_margins_and_spelling_are_served(serve, run):
    client, text = serve(), Index().get("angina").text
    Index().add([Document("mine", QUERY), Document("quote", f"{news()[0]} {text}")])
    for kind in "reworded", "passages":
        rows = client.get("api/v1/duplicates", params={kind: True, "top": 1}).json()
        assert rows and rows == run("duplicates", f"--{kind}", "--top", 1, "--json").rows
    hit, *_ = client.post("api/v1/search", json={"text": '"heart attack"', "margin": True}).json()
    assert hit["has_phrase"] and "margin" in hit
    assert client.get("api/v1/spelling?text=malarya").json() == {"did_you_mean": "malaria"}


@on_every_backend
@pytest.mark.slow
def test_documents_come_and_go_by_the_api_and_from_outside(serve):
    client, bees = serve(), {"text": "honey bees", "top": 1}
    client.post("api/v1/files?name=../bees.txt", content=b"Bees make honey.")
    assert client.post("api/v1/search", json=bees).json()[0]["id"] == "bees.txt"
    assert client.delete("api/v1/documents?id=bees.txt").status_code == 200
    assert client.get("api/v1/documents?id=bees.txt").status_code == 404
    Index().add([Document("hive", "A hive of honey bees.")])
    assert client.post("api/v1/search", json=bees).json()[0]["id"] == "hive"


@on_every_backend
def test_no_request_can_name_a_file(serve):
    client = serve()
    Index().update(write("secret.txt", "A secret."))
    assert client.get("api/v1/documents?id=secret.txt").status_code == 404
    assert (
        client.post("api/v1/search", json={"text": "a", "like": ["secret.txt"]}).status_code == 404
    )
    assert (
        client.post("api/v1/search", json={"text": "a", "measure": "secret.txt"}).status_code == 422
    )


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Origin": "http://other.example"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_another_site_is_refused(serve, headers):
    assert serve().get("api/v1/info", headers=headers).status_code == 403


def test_a_token_is_needed_off_loopback_and_checked(serve):
    with pytest.raises(SearcherError, match="needs a token"):
        Access("0.0.0.0")
    client = serve(token=TOKEN)
    assert client.get("api/v1/info").status_code == 401
    assert (
        client.get("api/v1/info", headers={"Authorization": f"Bearer {TOKEN}"}).status_code == 200
    )


def test_read_only_and_the_limits_hold(serve, monkeypatch):
    client = serve(read_only=True)
    assert client.delete("api/v1/documents?id=angina").status_code == 403
    assert client.post("api/v1/search", json={"text": "a", "top": 1001}).status_code == 422
    monkeypatch.setattr(limits, "MAX_BODY_BYTES", 100)
    assert client.post("api/v1/search", json={"text": QUERY}).status_code == 413
    assert "default-src 'none'" in client.get("").headers["content-security-policy"]


@on_every_backend
@pytest.mark.slow
def test_no_route_tries_an_id_as_a_path(serve):
    write("notes/bees.txt", "Bees make honey.")
    Index().update("notes")
    client, id = serve(), "notes/bees.txt"
    stored = Index().get(id).id
    answers = [
        client.get("api/v1/documents", params={"id": id}),
        client.get("api/v1/related", params={"id": id}),
        client.delete("api/v1/documents", params={"id": id}),
        client.delete("api/v1/documents", params={"id": str(Path(stored).parent)}),
        client.post("api/v1/search", json={"text": "bees", "like": [id]}),
        client.post("api/v1/search", json={"text": "bees", "unlike": [id]}),
        client.post("api/v1/compare", json={"id_a": id, "text_b": "bees"}),
        client.post("api/v1/ratings", json={"id_a": id, "id_b": "angina", "score": 1}),
        client.post("api/v1/topics", json={"id": id}),
        client.post("page/pair", json={"text": "bees", "hit_id": id}),
        client.post("api/v1/classify", json={"id": id}),
        client.post("api/v1/search", json={"like": [id]}),
        client.post("page/document", json={"id": id, "length": 10}),
        client.post("page/differences", json={"id_a": id, "id_b": "angina"}),
        client.patch("api/v1/examples", json={id: "like"}),
        client.post("api/v1/labels/edits", json=[{"id": id, "label": "bees"}]),
        client.put("api/v1/ratings", json={"id": id, "hit_id": "angina", "score": 1}),
    ]
    assert [answer.status_code for answer in answers] == [404] * len(answers)
    assert client.get("api/v1/related", params={"id": stored}).status_code == 200


def fuzz(schema, examples, *more):
    options = "--checks not_a_server_error --seed 0 --phases examples,fuzzing --max-examples"
    command = [Path(sys.executable).with_name("schemathesis"), "run", *options.split()]
    ran = subprocess.run([*command, str(examples), schema, *more], capture_output=True)
    assert ran.returncode == 0, ran.stdout.decode()


@pytest.mark.slow
@on_every_backend
def test_schemathesis_finds_no_server_error(serve, backend):
    header = ["--header", f"Authorization: Bearer {TOKEN}"] if backend == "token" else []
    fuzz(f"{serve().base_url}api/v1/openapi.json", 15 if backend == "folder" else 4, *header)


@pytest.mark.slow
def test_schemathesis_finds_no_server_error_in_the_pages_routes(serve):
    routes = FastAPI()
    routes.include_router(page.router, prefix="/page")
    for each in browsing, changes, queries:
        routes.include_router(each.router, prefix="/api/v1")
    schema = routes.openapi()
    for model in schema["components"]["schemas"].values():  # a random id would only be refused
        for name in {"id", "id_a", "id_b", "hit_id", "member"} & {*model.get("properties", ())}:
            model["properties"][name] = {"enum": ["angina", "comets", "hostile", "unknown"]}
    only = "--include-path-regex", "^/page|/(topics|classify|ratings.*|retrain|measure/undo)$"
    fuzz(write("page.json", json.dumps(schema)), 15, "--url", str(serve().base_url), *only)


def test_uploads_of_one_name_are_told_apart_by_their_folders(serve):
    client = serve()
    for name, id in {
        "2023/report.txt": "2023/report.txt",
        "2024\\report.txt": "2024/report.txt",
        "/srv/../report.txt": "srv/report.txt",
        "C:\\fakepath\\report.txt": "report.txt",
    }.items():
        (added,) = client.post("api/v1/files", params={"name": name}, content=b"Sales rose.").json()
        assert (added["source"], added["status"]) == (id, "added")


def test_an_uploaded_record_may_have_an_impossible_date(serve):
    record = {"id": "a", "text": "Sales rose.", "metadata": {}, "modified": 10**23}
    record |= dict.fromkeys(["title", "label", "path"])
    assert serve().post("api/v1/files?name=a.jsonl", json=record).json()[0]["status"] == "added"


def test_passages_are_served_with_their_verdict(serve):
    client, question = serve(), "Why does a comet have a tail?"
    answer = client.post("api/v1/passages", json={"text": question, "top": 2})
    assert answer.json() == [vars(hit) for hit in Index().passages(question, 2)]
    assert "Searcher-Weak" not in answer.headers
    assert client.post("api/v1/passages", json={"text": "knit socks"}).headers["Searcher-Weak"]
