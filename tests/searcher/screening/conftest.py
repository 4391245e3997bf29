import shutil
from itertools import product

import pytest

from searcher import Document, Index

PLACES = ["Lisbon", "Oslo", "Quito", "Perth", "Accra", "Osaka", "Tampa", "Turin", "Hanoi", "Cork"]
TOPICS = {
    "tree": "Street trees cool the air, and their shade lowers summer temperatures",
    "bus": "Bus lanes shorten journeys, and cheaper fares raise ridership",
    "rent": "Rent control slows evictions, and landlords build fewer flats",
    "flu": "Influenza vaccines reduce hospital admissions among the elderly",
    "fish": "Trawling depletes cod stocks, and quotas help fisheries recover",
    "vote": "Postal ballots raise turnout in municipal elections",
}


def records():
    """Sixty records, of which the ten whose ids start with `tree` belong in the review."""
    return [
        Document(f"{topic}{number}", f"A study in {place}\n\n{text}.", f"A study in {place}")
        for (topic, text), (number, place) in product(TOPICS.items(), enumerate(PLACES))
    ]


@pytest.fixture(scope="session")
def unscreened(tmp_path_factory):
    with Index(folder := tmp_path_factory.mktemp("review") / "index") as index:
        index.add(records())
        index.screening.next()
    return folder


@pytest.fixture
def review(request, unscreened):
    """The default index, with the records. A parameter can put it on OpenSearch."""
    if getattr(request, "param", None) == "opensearch":
        with Index(request.getfixturevalue("opensearch_url")()) as index:
            index.add(records())
            yield index
        return
    shutil.copytree(unscreened, ".searcher")
    with Index() as index:
        yield index
