"""Listing by a filter, quoted phrases, and spelling."""

import pytest

from searcher import Document, Index, SearcherError
from searcher.search import spelling
from tests.support import example_documents, ids, news, write

SPACE = sorted(each.id for each in example_documents() if each.label == "space")


def test_a_filter_alone_lists_what_passes_by_id(any_backend):
    assert ids(any_backend.search(where="label:space", top=None)) == SPACE
    assert ids(any_backend.search(where="label:space", top=2)) == SPACE[:2]
    assert any_backend.search(where="label:nothing") == []


def test_a_listing_that_is_cut_says_so(run):
    Index().add(example_documents())
    cut = run("search", "--where", "label:space", "--top", 5)
    assert cut.out.split()[:4] == ["id", "label", "title", SPACE[0]] and "--all" in cut.err
    whole = run("search", "--where", "label:space", "--top", 6, "--json")
    assert ([row["id"] for row in whole.rows], whole.err) == (SPACE, "")
    assert run("search").code == 2


def test_the_documents_that_hold_a_phrase_come_first(any_backend):
    any_backend.add([Document("aside", f"{news()[0]} A tail of comets, she called it.")])
    plain = any_backend.search("Tail of comets", 3)
    hits = any_backend.search("“Tail of comets”", 3)
    assert plain[0].id == "comets" and plain[0].has_phrase is None
    assert [(h.rank, h.id, h.has_phrase) for h in hits[:2]] == [
        (1, "aside", True),
        (2, "comets", False),
    ]
    assert len(set(ids(hits))) == 3 and hits[1].score == plain[0].score
    narrowed = any_backend.search('"tail of comets"', where="label:space OR label:sport")
    assert not any(hit.has_phrase for hit in narrowed)


def test_a_phrase_may_be_long_or_all_stop_words():
    story = news()[0].replace('"', "")[:1200].rpartition(" ")[0]
    with Index() as index:
        index.add([Document("play", "To be, or not to be?"), Document("whole", story)])
        index.add([Document("part", story[:900])])
        assert ids(index.search('"to be or not to be"')) == ["play"]
        assert [hit.id for hit in index.search(f'"{story}"') if hit.has_phrase] == ["whole"]
        with pytest.raises(SearcherError, match="only stop words"):
            index.search('"?"')


@pytest.mark.parametrize(
    "query",
    ['"heart attack" risk', '"heart" "attack"', '"heart attack', Document("a", '"heart attack"')],
)
def test_no_other_query_is_parsed(examples, query):
    assert {hit.has_phrase for hit in examples.search(query)} == {None}


def test_the_command_says_when_no_document_holds_the_phrase_or_a_word(run):
    Index().add(example_documents())
    found = run("search", "--text", '"interest rates"')
    assert (found.out.split()[2], found.err) == ("phrase", "")
    missed = run("search", "--text", '"attack heart"', "--json")
    assert "holds the phrase" in missed.err and missed.rows[0]["has_phrase"] is False
    from_file = run("search", write("query.txt", '"attack haert"'), "--json")
    assert "has_phrase" not in from_file.rows[0] and "did you mean" not in from_file.err
    assert "did you mean: inflation" in run("search", "--text", "inflaitoon").err


def test_a_word_that_no_document_has_gets_the_nearest_that_one_has(any_backend):
    any_backend.add([Document("trip", "Zürich, Zürich and zurich: a mattock, two mattocks.")])
    any_backend.add([Document("more", "A buttock. The buttock. One more buttock.")])
    for typed, meant in {
        "Malarya vacines, in 2024?": "malaria vaccines, in 2024?",
        "inflaitoon": "inflation",
        "zurik": None,  # two edits of a short word
        "zurihc": "zürich",
        "battock": "buttock",  # the commoner of two
        "vaccinating comet": None,
        "xqzzyplk h3art teh": None,
    }.items():
        assert any_backend.did_you_mean(typed) == meant
    any_backend.remove("more")
    assert any_backend.did_you_mean("battock") == "mattock"


def test_known_words_never_read_the_spellings(examples, monkeypatch):
    monkeypatch.delattr(spelling._Speller, "_vocabulary")
    assert examples.did_you_mean("The comets and their orbit") is None
