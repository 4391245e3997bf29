"""Typos, and operators that a query does not have."""

import pytest

from searcher import Document, Index
from searcher.search import spelling
from tests.support import example_documents, ids, write


def test_a_clear_typo_is_searched_as_its_neighbour(any_backend, monkeypatch):
    monkeypatch.delattr(spelling._Speller, "_vocabulary")  # The collection is never read for it.
    any_backend.add([Document("boxes", "Callouts are boxes that set a warning apart.")])
    for typed, meant in {
        "calout": "callouts",
        "Malarya vacines, in 2024?": "Malaria vaccines, in 2024?",
        "haert attack": "heart attack",
    }.items():
        hits = any_backend.search(typed)
        assert (hits.searched_as, hits) == (meant, any_backend.search(meant))
    assert any_backend.passages("calout").searched_as == "callouts"
    assert ids(any_backend.passages("calout", 1)) == ["boxes"]


@pytest.mark.parametrize(
    "query",
    ["heart attack", "planks", "MALARYA", "hart", '"malarya"', Document("a", "malarya")],
    ids=["known", "a real word", "capitals", "short", "quoted", "a document"],
)
def test_other_words_are_searched_as_typed(examples, query):
    assert examples.search(query).searched_as is None


def test_a_word_between_two_neighbours_is_only_suggested():
    with Index() as index:
        index.add([Document("a", "A mattock."), Document("b", "A muttock, a muttock.")])
        hits = index.search("mottock")
        assert (hits.searched_as, hits.did_you_mean) == (None, "muttock")
        index.add(Document(f"c{n}", f"Mattock number {n}.") for n in range(4))
        assert index.search("mottock").searched_as == "mattock"
        assert index.search("battock").searched_as is None  # The first letter is trusted.


def test_without_a_vocabulary_no_letter_is_replaced():
    write("texts/a.txt", "Die Schuld liegt bei der Bibliothek. Библиотека закрыта.")
    with Index() as index:
        index.update("texts", language="de")
        assert index.search("Schule").searched_as is None
        assert index.search("Bibliotek бибилотека").searched_as == "Bibliothek библиотека"


@pytest.mark.parametrize(
    ("query", "suggested"),
    [
        ("planet -mars", "NOT mars"),
        ('planet NOT "red dust" -rover', 'NOT "red dust" NOT rover'),
        ("long-distance running - a guide", None),
        ("planets at -40 degrees, not hot", None),
        ("PLANET NOT FOUND", None),
    ],
)
def test_a_negated_word_gets_the_filter_that_leaves_it_out(examples, query, suggested):
    assert examples.search(query).suggested_filter == suggested
    if suggested:
        assert not any("mars" in id for id in ids(examples.search("planet", where=suggested)))


def test_the_command_says_how_it_read_the_query(run):
    Index().add(example_documents())
    ran = run("search", "--text", "haert -angina")
    assert "searched for: heart -angina" in ran.err and "--where 'NOT angina'" in ran.err
    assert "did you mean" not in ran.err
