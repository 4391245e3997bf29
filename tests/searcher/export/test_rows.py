"""The rows of JSON output."""

from dataclasses import fields, replace

import pytest

from searcher import Hit, HitRow, Passage, json_object

PLAIN = Hit(1, "a", 0.5, "A title", None, "a.txt")


@pytest.mark.parametrize("field", [None, *(each.name for each in fields(Hit))])
def test_a_hits_row_has_the_fields_and_order_that_its_constructor_gives(field):
    value = Passage("text", 0, 4, 7) if field == "passage" else "changed"
    hit = replace(PLAIN, **{field: value}) if field else PLAIN
    expected = json_object(HitRow("query", page=hit.passage and hit.passage.page, **vars(hit)))
    assert [*json_object(HitRow.from_hit("query", hit)).items()] == [*expected.items()]
    assert field is None or expected[field] == value
