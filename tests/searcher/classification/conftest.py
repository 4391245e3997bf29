import random

import pytest

from searcher import Document, Index

TOPICS = {
    "billing": ["invoice", "refund", "payment", "subscription", "receipt", "credit card"],
    "delivery": ["parcel", "courier", "shipment", "tracking number", "package", "pallet"],
    "account": ["password", "login", "profile", "username", "email address", "passcode"],
}
FORMS = {
    "question": ["How do I get the {} and the {}?", "Where can I see my {} or my {}?"],
    "report": ["The {} is off again, and so is the {}.", "It was not the {}, nor was it the {}!"],
}
TAILS = ["Monday", "London", "spring", "morning", "weekend", "Paris", "office", "holiday"]


def write_tickets(count, seed):
    """Tickets whose label shows only in stop words and punctuation, and whose team in nouns."""
    chance = random.Random(seed)
    for number in range(count):
        team, kind = chance.choice([*TOPICS]), chance.choice([*FORMS])
        text = chance.choice(FORMS[kind]).format(*chance.sample(TOPICS[team], 2))
        priority = "Major" if number % 6 else "Blocker"
        metadata = {"Team": team, "priority": priority}
        tail = " ".join(chance.sample(TAILS, 2))
        yield Document(f"{seed}-{number}", f"{text} {tail}", label=kind, metadata=metadata)


@pytest.fixture(scope="session")
def tickets():
    return lambda count, seed=0: [*write_tickets(count, seed)]


@pytest.fixture(scope="module")
def tracker(tmp_path_factory, tickets):
    """Ninety labelled tickets. Tests must leave the index as it is."""
    with Index(tmp_path_factory.mktemp("tracker") / "index") as index:
        index.add(tickets(90))
        yield index
