"""Which files the server gives out."""

from pathlib import Path

import pytest

from searcher import Document, Index
from tests.support import write, write_records


@pytest.mark.parametrize("backend", ["folder", "opensearch"], indirect=True)
def test_only_a_file_that_indexing_read_is_served_and_only_as_a_download(serve):
    read = str(write("site/page.html", "<script>1</script><p>Bees.</p>").resolve())
    other = str(write("other.txt", "Not indexed.").resolve())
    claim = {"text": "Wasps.", "title": None, "label": None, "metadata": {}}
    write_records(
        "site/r.jsonl", [claim | {"id": other, "path": other}, claim | {"id": "r", "path": read}]
    )
    Index().update("site")
    added = str(write("added.txt", "Not indexed.").resolve())
    Index().add([Document(added, "Hornets.", path=added)])
    client = serve()

    def original(id):
        return client.get("api/v1/original", params={"id": id})

    assert original(read).text == Path(read).read_text()
    assert original(read).headers["content-type"] == "application/octet-stream"
    assert original(read).headers["content-disposition"] == 'attachment; filename="page.html"'
    refused = [original(id).status_code for id in (other, "r", added, "site/page.html")]
    assert refused == [400, 400, 400, 404]
    cards = client.post("api/v1/cards", json={"ids": [read, other, "r", added]}).json()
    assert [card["has_original"] for card in cards] == [True, False, False, False]
    Path(read).unlink()
    Path(read).symlink_to(other)
    assert original(read).status_code == 400


def test_a_read_only_server_refuses_the_pages_changes(serve):
    client = serve(read_only=True)
    assert client.put("api/v1/ratings", json={}).status_code == 403
    assert client.patch("api/v1/examples", json={}).status_code == 403
    assert client.delete("api/v1/removals?id=a").status_code == 403
    routes = "retrain measure/undo uploads labels/import labels/edits sources/refresh sources/drop"
    for route in routes.split():
        assert client.post(f"api/v1/{route}", json={}).status_code == 403
