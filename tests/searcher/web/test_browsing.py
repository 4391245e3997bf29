"""The routes and the Python API through which the page browses, reads and rates."""

import json
from urllib.parse import unquote

from searcher import Document, Index
from tests.support import QUERY, write

API = "/api/v1"


def test_an_error_gives_its_cause_and_remedy_apart(serve):
    client = serve(read_only=True)
    for answer in (
        client.post(f"{API}/search", json={"text": "of the"}),
        client.delete(f"{API}/documents?id=angina"),
        client.post(f"{API}/search", content=b"text=bees"),
    ):
        problem = answer.json()
        assert problem["remedy"] and problem["detail"] == f"{problem['cause']}. {problem['remedy']}"
    for answer in client.get(f"{API}/nothing"), client.post(f"{API}/search", json={"top": 0}):
        problem = answer.json()
        assert (problem["cause"], problem["remedy"]) == (problem["detail"], None)


def test_a_search_says_in_headers_what_holds_for_all_of_its_hits(serve):
    client = serve()

    def headers(text, **options):
        found = client.post(f"{API}/search", json={"text": text, **options}).headers
        return {name[9:]: unquote(found[name]) for name in found if name.startswith("searcher-")}

    assert headers(QUERY, explain=True) == {}
    assert headers("malarya")["searched-as"] == "malaria"
    assert headers("von Neumann bottleneck")["misses-every-word"] == "true"
    assert headers("malaria -vaccine")["suggested-filter"] == "NOT vaccine"
    assert headers("a recipe for knitted socks")["weak"] == "true"


def test_pages_of_cards_cover_the_ids_of_a_filter(serve):
    client, where = serve(), {"where": "label:space"}
    ids = client.get(f"{API}/ids", params=where).json()
    pages = [client.get(f"{API}/cards", params=where | {"start": at, "count": 4}) for at in (0, 4)]
    assert [card["id"] for page in pages for card in page.json()["cards"]] == ids
    assert pages[1].json()["total"] == len(ids) == 6


def test_a_pasted_text_has_one_rating_for_a_hit(serve):
    client, pair = serve(), {"text": QUERY, "hit_id": "angina"}
    for score in 0, 1:
        assert client.put(f"{API}/ratings", json=pair | {"score": score}).json()["score"] == score
    assert client.post(f"{API}/ratings/lookup", json={"text": QUERY}).json() == {"angina": 1}
    assert [each["score"] for each in client.get(f"{API}/ratings/current").json()] == [1]
    assert client.put(f"{API}/ratings", json=pair | {"score": None}).json() is None
    assert client.get(f"{API}/info").json()["ratings"] == 0


def test_the_map_follows_a_removal(serve):
    client = serve()

    def mapped():
        islands = client.get(f"{API}/map").json()["islands"]
        return {point["id"] for island in islands for point in island["points"]}

    before, clusters = mapped(), Index().cluster()
    client.delete(f"{API}/documents?id=angina")
    assert "angina" in before and mapped() == before - {"angina"}
    assert {p.id for island in Index().catalog.map(clusters) for p in island.points} == mapped()


def test_removals_are_listed_until_they_are_undone(serve):
    id = str(write("notes/bees.txt", "Bees make honey.").resolve())
    Index().update("notes")
    client = serve()
    client.delete(f"{API}/documents", params={"id": id})
    assert client.get(f"{API}/removals").json() == [id]
    client.delete(f"{API}/removals", params={"id": id})
    assert client.get(f"{API}/removals").json() == []


def test_a_downloaded_sheet_comes_back_with_its_labels(serve):
    client = serve()
    sheet = client.post(f"{API}/table", json=[{"id": "angina"}]).content
    edited = sheet.replace(b",health,", b",cardiology,")
    answer = client.post(f"{API}/labels/import?name=../My sheet.CSV", content=edited).json()
    assert [(each["id"], each["label"]) for each in answer["applied"]] == [("angina", "cardiology")]
    assert Index().get("angina").label == "cardiology"
    refusal = client.post(f"{API}/labels/import?name=bad.csv", content=b"a,b\n1,2\n").json()
    assert refusal["detail"].startswith("bad.csv has")


def test_a_sheet_cannot_name_a_document_by_a_path_on_the_server(serve):
    write("notes/bees.txt", "Bees make honey.")
    Index().update("notes")
    sheet = b"id,label\nnotes/bees.txt,insects\n"
    answer = serve().post(f"{API}/labels/import?name=a.csv", content=sheet).json()
    assert not answer["applied"] and len(answer["conflicts"]) == 1


def test_an_upload_whose_sizes_are_wrong_stores_nothing(serve):
    client = serve()

    def upload(size):
        manifest = json.dumps({"files": [{"name": "bees.txt", "size": size}]})
        return client.post(f"{API}/uploads", content=f"{manifest}\nBees make honey.")

    assert upload(4).status_code == 400 and not Index().catalog.cards(["bees.txt"])
    assert upload(16).json()[0]["added"] == 1


def test_highlights_mark_shared_and_differing_words():
    with Index() as index:
        text = "The bees of our village make {} honey from the heather on the hills."
        index.add([Document("a", text.format("dark")), Document("b", text.format("sweet"))])

        def marked(side):
            return [side.document.text[mark.start : mark.end] for mark in side.marks]

        assert [*map(marked, index.highlights.differences("a", "b"))] == [["dark"], ["sweet"]]
        assert "honey" in marked(index.highlights.matches(Document("", "Honey is sold"), "a").hit)
