from datetime import UTC, datetime
from decimal import Decimal

import pytest

from index.retrieval.keyword_values import period_of, sortable_number

NUMBERS = "-1e30 -12 -1.25 -1.2 -1 -.05 -0 0.0 1e-9 .05 1 1.0 +1.2 1.25 12 120 1.2e2 1e30".split()  # noqa: SIM905


def test_spelt_numbers_sort_as_their_values_do():
    for a in NUMBERS:
        for b in NUMBERS:
            assert (sortable_number(a) < sortable_number(b)) == (Decimal(a) < Decimal(b)), (a, b)


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("2024", (2024, 1, 1), (2025, 1, 1)),
        ("2024-02", (2024, 2, 1), (2024, 3, 1)),
        ("2024/12", (2024, 12, 1), (2025, 1, 1)),
        ("2024-02-29T23+01:00", (2024, 2, 29, 22), (2024, 2, 29, 23)),
    ],
)
def test_a_partial_date_is_its_whole_period(text, start, end):
    assert period_of(text) == tuple(datetime(*at, tzinfo=UTC).timestamp() for at in (start, end))
