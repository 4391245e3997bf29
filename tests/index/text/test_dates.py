from datetime import UTC, datetime

import pytest

from index.text.dates import DAY_FIRST, MONTH_FIRST, read_date, read_modified

SPELLINGS = {
    "2024-03-15 10:00": """15/Mar/24 10:00 AM|15/03/2024 10:00|3/15/24 10:00 am|15.03.24 10:00
        |15/03/2024 19:00 Asia/Tokyo|2024-03-15T19:00+09:00[Asia/Tokyo]|15/03/2024 19:00 JST
        |2024-03-15 07:00 America/Argentina/Buenos_Aires|15 Mar 2024 06:00 (America/Port-au-Prince)
        |Fri Mar 15 11:00:00 CET 2024|Fri, 15 Mar 2024 05:00:00 -0500|2024-03-15 04:00 CST
        |2024-03-15 18:00 SGT|2024-03-15 10:00:00 UTC|2024-03-15 10:00 GMT|2024-03-15 12:00 UTC+2
        |Fri Mar 15 2024 11:00:00 GMT+0100 (Central European Standard Time)|15/Mär/24 10:00 AM
        |March 15th, 2024 at 10:00|15. März 2024 um 10:00 Uhr|10:00 15/03/2024|2024/03/15 10:00 AM
        |202403151000|20240315100000|20240315T100000Z|20240315_1000|1710496800|1710496800000
        |1710496800000000|2024年3月15日 10:00|3/15/2024, 10:00:00\u202fAM""",
    "2024-03-15 00:00": """15-Mar-24|15 mars 2024|15 de marzo de 2024|Mar 15, 24|15. 3. 2024
        |15MAR2024|20240315|45366|Friday, March 15, 2024|15-03-2024|2024.03.15""",
    "2024-03-01 00:00": "March 2024|03/2024|2024-03|1.3.2024",
    "2021-03-04 12:00": "202103041200",
}


def spelt(seconds):
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M}"


@pytest.mark.parametrize(
    ("text", "time"),
    [(text.strip(), time) for time, texts in SPELLINGS.items() for text in texts.split("|")],
)
def test_a_date_is_read_in_any_usual_spelling(text, time):
    assert spelt(read_modified(text)) == time


@pytest.mark.parametrize("text", ["03/04/2024", "3-4-24", "10:00 03/04/2024", "Wed, 03/04/2024"])
def test_only_an_order_settles_a_date_whose_day_could_be_a_month(text):
    assert read_modified(text) is None
    assert spelt(read_modified(text, DAY_FIRST)).startswith("2024-04-03")
    assert spelt(read_modified(text, MONTH_FIRST)).startswith("2024-03-04")


@pytest.mark.parametrize("zone", ["IST", "XYZT"])
def test_an_ambiguous_or_unknown_zone_gives_several_readings(zone):
    assert len(read_date(f"2024-03-15 10:00 {zone}")) > 1


@pytest.mark.parametrize(
    "text",
    [
        "1.2.24",
        "10.0.12.24",
        "555-2024",
        "PROJ-2024",
        "May 2024 release",
        "31/02/2024",
        "12 2024",
        "1,234.50",
        "2024.1.0",
        "2024-03-15 10:00 Mars/Olympus",
        "978-3-16-148410-0",
        "1.2.2024.5",
    ],
)
def test_other_text_is_no_date(text):
    assert read_date(text) == set()
