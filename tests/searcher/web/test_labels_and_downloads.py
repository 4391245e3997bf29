"""Labels and files over HTTP."""

import csv
import io

import networkx
import openpyxl

from searcher.web import limits

API = "/api/v1"


def test_labels_are_set_suggested_confirmed_renamed_and_taken_back(serve):
    client = serve()

    def labels(method, route, **options):
        answer = client.request(method, API + route, **options).raise_for_status().json()
        return {row["id"]: (row["label"], row.get("origin")) for row in answer}

    labels("POST", "/labels", json=[{"id": "angina", "label": None}])
    assert labels("GET", "/suggestions")["angina"] == ("health", None)
    assert labels("POST", "/labels/suggest", json={})["angina"] == ("health", "suggested")
    assert labels("POST", "/labels/confirm", json={"ids": ["angina"]})["angina"][1] == "manual"
    assert [*labels("POST", "/labels/cluster", json={"k": 7})] == ["hostile"]  # It has no label.
    assert [*labels("DELETE", "/labels/latest")] == ["hostile"]
    assert len(labels("POST", "/labels/rename", json={"old": "space", "new": "sky"})) == 6
    before = labels("GET", "/labels")
    wrong = [{"id": "comets", "label": "x"}, {"id": "nobody", "label": "x"}]
    assert client.post(f"{API}/labels", json=wrong).status_code == 404
    locked = serve(read_only=True)
    for route in "", "/suggest", "/cluster", "/confirm", "/rename":
        assert locked.post(f"{API}/labels{route}", json={}).status_code == 403
    assert locked.delete(f"{API}/labels/latest").status_code == 403
    assert labels("GET", "/labels") == before


def test_any_list_becomes_a_download(serve, monkeypatch):
    client = serve(read_only=True)
    hits = client.get(f"{API}/related", params={"id": "angina", "explain": True}).json()
    answer = client.post(f"{API}/table", json=hits)
    assert answer.headers["content-disposition"] == 'attachment; filename="table.csv"'
    rows = list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"), newline="")))
    assert [row["id"] for row in rows] == [hit["id"] for hit in hits]
    assert [row["shared_words"] for row in rows] == [
        "; ".join(hit["explanation"]["words"]) for hit in hits
    ]
    assert rows[0]["text"] == client.get(f"{API}/documents?id={hits[0]['id']}").json()["text"]
    vote = client.post(f"{API}/classify", json={"text": "a comet"}).json()
    workbook = client.post(f"{API}/table?format=xlsx", json=[vote]).content
    assert openpyxl.load_workbook(io.BytesIO(workbook)).active["B2"].value == "space"
    for row, status in ({"id": "nobody"}, 404), ({"id": ["angina"]}, 400), ({}, 200):
        assert client.post(f"{API}/table?format=xlsx", json=[row]).status_code == status
    monkeypatch.setattr(limits, "MAX_DOWNLOAD_BYTES", 1000)
    assert "too large" in client.post(f"{API}/table", json=hits).json()["detail"]


def test_every_neighbour_comes_as_a_map_or_a_graph(serve):
    client = serve()
    related = client.get(f"{API}/related/all", params={"top": 1}).json()
    assert related["angina"][0]["path"] == "lifestyle-and-risk"
    graph = client.get(f"{API}/related/all", params={"top": 1, "format": "graphml"}).content
    assert networkx.read_graphml(io.BytesIO(graph)).has_edge("angina", "lifestyle-and-risk")
