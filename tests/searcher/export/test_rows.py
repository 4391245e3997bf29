"""The rows of JSON output."""

from dataclasses import fields, replace

import pytest

from searcher import Hit, HitRow, Passage, json_object

PLAIN = Hit(1, "a", 0.5, "A title", None, "a.txt")


@pytest.mark.parametrize("field", [None, *(each.name for each in fields(Hit))])
def test_the_short_cut_to_a_hits_fields_gives_those_of_its_row(field):
    value = Passage("text", 0, 4, 7) if field == "passage" else "changed"
    hit = replace(PLAIN, **{field: value}) if field else PLAIN
    expected = json_object(HitRow.from_hit("query", hit))
    assert [*HitRow.fields_of("query", hit).items()] == [*expected.items()]
    assert field is None or expected[field] == value
