import csv

SCREENING = "/api/v1/screening"


def test_a_review_is_screened_over_http(serve):
    client = serve()
    (first,) = client.get(f"{SCREENING}/next", params={"about": "comets orbit the Sun"}).json()
    assert first["id"] == "comets" and {mark["kind"] for mark in first["marks"]} == {"for"}
    for id, decision in ("comets", "include"), ("bonds", "exclude"), ("tennis", "skip"):
        client.put(f"{SCREENING}/decision", json={"id": id, "decision": decision})
    undone = client.delete(f"{SCREENING}/decisions/latest", params={"id": "bonds"})
    assert undone.json() == {"id": "bonds", "title": "bonds", "decision": "exclude"}
    assert [x["id"] for x in client.get(f"{SCREENING}/decisions").json()] == ["comets", "tennis"]
    progress = client.get(SCREENING).json()
    assert (progress["found_at"], progress["skipped"], progress["can_stop"]) == ([1], 1, False)
    assert {"box": "Records screened", "records": 1} in client.get(f"{SCREENING}/prisma").json()
    sheet = client.get(f"{SCREENING}/sheet", params={"count": 2, "format": "csv"})
    rows = csv.DictReader(sheet.content.decode("utf-8-sig").splitlines(keepends=True))
    assert [row["screening_rank"] for row in rows] == ["1", "2"]


def test_a_read_only_server_takes_no_decision(serve):
    client = serve(read_only=True)
    decided = client.put(f"{SCREENING}/decision", json={"id": "comets", "decision": "include"})
    assert decided.status_code == client.delete(f"{SCREENING}/decisions/latest").status_code == 403
