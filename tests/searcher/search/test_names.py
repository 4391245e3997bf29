"""Looking a document up by its id, a code or a person."""

import pytest

from searcher import Document, Index, SearcherError
from tests.support import example_documents, ids, news, write


def paper(id, text, *authors, **fields):
    return Document(id, text, metadata={"authors": [*authors], **fields})


RECORDS = [
    Document("DEPOT-587", "The scanner must be paired again after each charge."),
    Document("DEPOT-903", "The gate refuses badges. Perhaps the same cause as DEPOT-587."),
    Document("DEPOT5-87", "The roll slips after fifty labels."),
    Document("35", "The kettle leaks.", metadata={"Order number": 5512, "total": 7731}),
    Document("plumber", "Ring the plumber, TEL 020 7946 0321, if the boiler loses pressure."),
    Document("hotel", "The booking is 7731905246. From abroad, ring +1 (415) 555-0132."),
    Document("washer", "Fit washer AB-1234-X under the nut."),
    paper(
        "hedges", "Field hedges held more nests.", "Müller, Ilse", "Field, Sam", doi="10.5555/XQ.41"
    ),
    paper("maples", "Salt harms roadside maples.", "Okwuosa, Daniel", "He, Li", year=2021),
    paper("moths", "Amber lamps caught fewer moths in the field.", "Okwuosa DK", year=2016),
    paper(
        "owls",
        "Owls hunt field voles, as 10.5555/XQ.41 shows.",
        "Okwuosa, Rita",
        journal="Owl Notes",
    ),
    Document("sent", "See you at noon.", metadata={"from": '"Lee, Ann" <ann@example.org>'}),
    Document(
        "got", "Noon is fine.", metadata={"from": "bo.ray@x.test", "to": "Ann Lee <a@b.test>"}
    ),
]


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    with Index(tmp_path_factory.mktemp("names") / "index") as index:
        index.add([*example_documents(), *RECORDS])
        yield index


def named(hits):
    return [(hit.id, hit.matched) for hit in hits if hit.matched]


DEPOT = [("DEPOT-587", "id"), ("DEPOT5-87", "id"), ("DEPOT-903", "text")]
LOOKUPS = {
    "DEPOT-587": DEPOT,
    "is DEPOT-587 fixed?": DEPOT[:2],
    "depot5-87": [DEPOT[1], DEPOT[0], DEPOT[2]],
    "#35": [("35", "id")],
    "5512": [("35", "order_number")],
    "https://doi.org/10.5555/xq.41": [("hedges", "doi"), ("owls", "text")],
    "10.5555/XQ.41": [("hedges", "doi"), ("owls", "text")],
    "02079460321": [("plumber", "text")],
    "+44 (0)20 7946 0321": [("plumber", "text")],
    "who is on 020.7946.0321?": [("plumber", "text")],
    "7731-905-246": [("hotel", "text")],
    "415 555 0132": [("hotel", "text")],
    "ab1234x": [("washer", "text")],
    "muller": [("hedges", "authors")],
    "Müller and Field": [("hedges", "authors")],
    "Rita Okwuosa": [("owls", "authors")],
    "Okwuosa R": [("owls", "authors")],
    "Okwuosa et al. (2016)": [("moths", "authors")],
    "He": [("maples", "authors")],
    "Field": [("hedges", "authors")],
    "owl notes": [("owls", "journal")],
    "Ann Lee": [("sent", "from"), ("got", "to")],
    "ANN@example.org": [("sent", "from")],
    "Bo Ray": [("got", "from")],
}


def test_a_name_finds_its_documents_first_on_each_backend(on_each_backend):
    on_each_backend.add([*example_documents(), *RECORDS])
    for query, expected in LOOKUPS.items():
        hits = on_each_backend.search(query, min_score=0.9)
        assert named(hits) == named(hits[: len(expected)]) == expected, query
        assert [hit.rank for hit in hits] == [*range(1, len(hits) + 1)] and hits[0].score == 1
        assert not (hits.is_weak or hits.misses_every_word or hits.did_you_mean or hits.searched_as)
    assert not named(on_each_backend.search("caf\udce9 \0 12345"))


@pytest.mark.parametrize(
    "query", ["3.5", "7731", "2016", "field", "35 ways to boil water", "He said that owls hunt"]
)
def test_ordinary_words_and_numbers_name_nothing(records, query):
    assert not named(records.search(query))


def test_a_given_name_meets_its_initial_but_no_other_name(records):
    assert {id for id, _ in named(records.search("Daniel Okwuosa"))} == {"maples", "moths"}
    assert {id for id, _ in named(records.search("Okwuosa"))} == {"maples", "moths", "owls"}
    assert named(records.search("Dora Okwuosa"))[0] == ("moths", "authors")


def test_a_surname_among_words_favours_that_authors_documents_on_the_topic(records):
    hits = records.search("Okwuosa on lamps and moths")
    assert named(hits) == [("moths", "authors")] and hits[0].id == "moths" and hits[0].score < 1


def test_a_surname_comes_before_a_given_name(on_each_backend):
    given = paper("given", "Thomas counts moths at lamps.", "Ray, Thomas")
    on_each_backend.add([given, paper("surname", "Moths fly at dusk.", "Thomas, Bo")])
    assert ids(on_each_backend.search("Thomas")) == ["surname", "given"]
    assert ids(on_each_backend.search("Bo Thomas on moths at dusk", 1)) == ["surname"]


def test_an_exact_match_has_no_margin(records):
    assert records.search("DEPOT-587", margin=True)[0].margin is None


def test_a_field_in_the_wrong_number_is_named(records):
    with pytest.raises(SearcherError, match="Use authors"):
        records.search(where="author:Okwuosa")


def test_a_look_up_obeys_the_filter_and_the_top(records):
    assert named(records.search("Okwuosa", where="year:2021")) == [("maples", "authors")]
    assert not named(records.search("DEPOT-587", where="label:space"))
    assert len(records.search("Okwuosa", 2)) == 2


def test_names_never_count_when_documents_are_compared(records):
    assert not named(records.search(Document("query", "DEPOT-587")))
    assert not named(records.search(f"DEPOT-587 {news()[0]}"))
    with Index() as bare:
        anonymous = (Document(f"x{each.id}", each.text) for each in RECORDS)
        bare.add([*example_documents(), *anonymous])
        scores = [hit.score for hit in bare.related("xmaples")]
    assert [hit.score for hit in records.related("maples")] == pytest.approx(scores)


def test_a_number_is_found_in_the_passage_that_spells_it_otherwise():
    text = "\n\n".join([*news()[:5], "Ring the plumber on 020 7946 0321.", *news()[5:10]])
    with Index() as index:
        index.add([Document("long", text), *example_documents()])
        (hit,) = index.search("02079460321", explain=True)
        (passage,) = index.passages("02079460321", 1)
    assert "020 7946 0321" in hit.excerpt.text and not hit.explanation.evidence
    assert "020 7946 0321" in passage.text and passage.score == 1


def test_passages_put_a_named_document_or_a_phrase_first(records):
    assert named(records.passages("is DEPOT-587 fixed?", 1)) == [("DEPOT-587", "id")]
    assert ids(records.passages("He", 5)) == ["maples"]
    assert ids(records.passages('"the same cause as"', 1)) == ["DEPOT-903"]


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("authors:Okwuosa", ["maples", "moths", "owls"]),
        ('authors:"Daniel Okwuosa"', ["maples"]),
        ('authors:"Okwuosa, Daniel"', ["maples"]),
        ("authors:muller", ["hedges"]),
        ("authors:Müller", ["hedges"]),
        ('from:"Ann Lee"', ["sent"]),
    ],
)
def test_a_filter_finds_a_person_by_any_part_of_the_name(records, where, expected):
    assert ids(records.search(where=where)) == expected


def test_the_command_finds_a_file_by_its_name_and_says_what_matched(run):
    write("papers/INV-2024-001.txt", "Three boxes of nails.")
    write("papers/notes.txt", "The invoice for the nails is late.")
    run("index", "papers")
    for query in "inv2024001", "INV-2024-001.txt", "papers/INV-2024-001.txt":
        header, first, *_ = map(str.split, run("search", "--text", query).out.splitlines())
        assert (header[2], first[1:4]) == ("matched", ["1.000", "id", "papers/INV-2024-001.txt"])
