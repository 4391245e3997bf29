import random
from decimal import Decimal

import pytest

from index.text.numbers import DECIMAL_COMMA, DECIMAL_POINT, read_number


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("12,50", "12.50"),
        ("1,234.50", "1234.50"),
        ("1.234,50 €", "1234.50"),
        ("1\u202f234,5", "1234.5"),
        ("CHF 1'234.50", "1234.50"),
        ("12,34,567", "1234567"),
        ("-$1,234", "-1234"),
        ("R$ -5,5", "-5.5"),
        ("(1,200.00)", "-1200.00"),
        ("$ (3.50)", "-3.50"),
        ("12,50-", "-12.50"),
        ("120,- kr", "120"),
        ("−4,5\u00a0%", "-4.5"),
        ("1,5E+03", "1.5E+03"),
        ("0,125", "0.125"),
        ("1,234", "1.234 1234"),
        ("1.234 EUR", "1.234 1234"),
        *((text, "") for text in ("1,2,3", "1.2.3", "ABC 123", "12 34", "-5-", "10-20", "$", "")),
    ],
)
def test_a_number_has_the_readings_that_its_spelling_allows(text, readings):
    assert set(read_number(text).values()) == set(readings.split())


def test_any_formatted_number_reads_back_under_its_convention():
    draw = random.Random(0)
    for _ in range(500):
        number = Decimal(draw.randint(-(10**9), 10**9) // 10 ** draw.randint(0, 8))
        number = number.scaleb(-draw.randint(0, 4))
        convention, decimal = draw.choice([(DECIMAL_POINT, "."), (DECIMAL_COMMA, ",")])
        separator = draw.choice([each for each in ("", *".,' ") if each != decimal])
        text = f"{number:,f}".translate({ord(","): separator, ord("."): decimal})
        assert Decimal(read_number(text)[convention]) == number
