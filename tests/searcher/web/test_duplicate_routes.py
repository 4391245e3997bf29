DUPLICATES = "/api/v1/duplicates"


def test_groups_are_decided_and_downloaded_over_http(serve):
    client = serve()
    text = client.get("/api/v1/documents", params={"id": "comets"}).json()["text"]
    client.post("/api/v1/documents", json=[{"id": "twin", "text": text, "title": "Twin"}])

    def groups():
        found = client.get(f"{DUPLICATES}/groups", params={"where": "id:twin"}).json()
        return [([each["id"] for each in group["members"]], group["confirmed"]) for group in found]

    assert groups() == [(["comets", "twin"], False)]
    client.post(f"{DUPLICATES}/decisions", json={"verdict": "same", "ids": ["twin"]})
    assert groups() == [(["twin", "comets"], True)]
    library = client.get(f"{DUPLICATES}/library", params={"where": "id:comets"})
    assert library.text.count("TY  - ") == 1 and "TI  - Twin" in library.text
    client.post(f"{DUPLICATES}/decisions", json={"verdict": "different", "ids": ["twin", "comets"]})
    assert groups() == []
    assert client.delete(f"{DUPLICATES}/decisions/latest").json()["verdict"] == "different"
    assert [each["verdict"] for each in client.get(f"{DUPLICATES}/decisions").json()] == ["same"]
    assert client.delete(f"{DUPLICATES}/decisions/latest", params={"id": "x"}).status_code == 404


def test_a_read_only_server_takes_no_decision(serve):
    client = serve(read_only=True)
    decided = client.post(f"{DUPLICATES}/decisions", json={"verdict": "same", "ids": ["comets"]})
    undone = client.delete(f"{DUPLICATES}/decisions/latest")
    assert decided.status_code == undone.status_code == 403
