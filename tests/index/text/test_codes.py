"""Codes and people's names."""

import pytest

from index.text.codes import code_key, find_codes
from index.text.people import split_people


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("Call 020 7946 0321 or 79.46.032.", ["020 7946 0321", "79.46.032"]),
        ("See AB-123 and ISBN 978-3-16.", ["AB-123", "ISBN 978-3-16", "978-3-16"]),
        ("COVID-19 cost 1234.50 on 2024-03-15, or 15.03.2024, in 2019-2020.", []),
        ("Order 55120 has 3 boxes. A LOUD LINE OF 1987.", []),
    ],
)
def test_codes_are_told_from_words_dates_and_amounts(text, codes):
    assert [*find_codes(text)] == codes


def test_separators_count_only_in_short_numbers_and_words():
    assert code_key("AB-12 34") == code_key("ab1234")
    assert code_key("doi:10.1000/A%2Fb") == code_key("10.1000/a/B")
    assert code_key("3.5") != code_key("35") and code_key("C#") != code_key("C")


@pytest.mark.parametrize(
    ("value", "people"),
    [
        ("Lee, Ann B.", [(("ann", "lee"), "b")]),
        ("LEE, ANN", [(("ann", "lee"), "")]),
        ("Lee AB, Ray C", [(("lee",), "ab"), (("ray",), "c")]),
        ("van Dijk, J. K.", [(("van", "dijk"), "jk")]),
        ("Ann Lee and Bo Ray", [(("ann", "lee"), ""), (("bo", "ray"), "")]),
        ('"Lee, Ann" <a@x.test>, Bo <b@x.test>', [(("ann", "lee"), ""), (("bo",), "")]),
    ],
)
def test_a_name_is_read_with_its_surname_last(value, people):
    assert [(each.words, each.initials) for each in split_people(value)[0]] == people
