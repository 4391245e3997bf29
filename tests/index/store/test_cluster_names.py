"""A stored cluster name loses the words that only deleted documents had."""

from pathlib import Path

import pytest

from searcher import Document, Label

TEXTS = {
    "a": "The Zanzibar merger lifts bank shares.",
    "b": "Banks cut the interest rate.",
    "c": "Quokka sightings rise.",
    "d": "The printer jams.",
}
NAMES = dict.fromkeys("ab", "bank, Zanzibar merger, interest rates") | {"c": "Quokka"}


@pytest.mark.parametrize("is_edit", [False, True])
def test_a_name_keeps_only_the_terms_that_its_members_still_have(on_each_backend, is_edit):
    index = on_each_backend
    index.add(Document(id, text) for id, text in TEXTS.items())
    index.labels.add(Label(id, name, "cluster") for id, name in NAMES.items())
    index.labels.set("d", "Typed by hand")
    index.remove("c")
    index.add([Document("a", "Shares rose.")]) if is_edit else index.remove("a")
    assert {each.label for each in index.labels} == {"bank, interest rates", "Typed by hand"}
    stored = b"".join(path.read_bytes() for path in Path().rglob("*.sqlite*"))
    assert b"Zanzibar" not in stored and b"Quokka" not in stored
