"""Concepts are shown only where they are right, and ranking still has the weak ones."""

import numpy as np
import pytest

from index.analysis.profile import Profile
from index.knowledge.knowledge import Knowledge
from searcher import Document, Explanation, Index, compare, concepts
from searcher.cli.hits import explanation_lines
from searcher.explanation.explaining import strongest_links
from searcher.explanation.shown_concepts import find_mentions
from tests.support import example_documents, ids, news

TICKETS = [
    "The JavaScript component renders twice when its props change in the browser.",
    "Passing props to a child component breaks the JavaScript build of the web page.",
    "Default props are ignored by the JavaScript compiler after the software upgrade.",
    "Hibernate throws an exception when the SQL query joins two tables of the database.",
    "Hibernate caches a stale database row, so the SQL update of the table is lost.",
    "Mapping a database column with Hibernate generates invalid SQL for the server.",
]


def titles(mentions):
    return {mention.concept for mention in mentions}


def linked(text):
    return titles(find_mentions(text, Knowledge.open()))


@pytest.fixture(params=["embedded", "opensearch"])
def index(request, tmp_path):
    is_embedded = request.param == "embedded"
    with Index(
        tmp_path / "i" if is_embedded else request.getfixturevalue("opensearch_url")()
    ) as it:
        yield it


def test_a_sense_that_its_contexts_disagree_with_is_no_reason_but_still_filters(index):
    index.add(Document(str(number), text) for number, text in enumerate(TICKETS))
    for id, right, wrong in ("0", "JavaScript", "Theatrical property"), ("3", "SQL", "Hibernation"):
        (hit,) = index.related(id, 1, explain=True)
        assert wrong in linked(TICKETS[int(id)]) & linked(TICKETS[int(hit.id)])
        assert right in hit.explanation.concepts
        assert wrong not in repr(hit.explanation)
        assert wrong not in titles(index.concepts(TICKETS[int(id)]))
        assert id in ids(index.search(TICKETS[int(id)], where=f'concept:"{wrong}"'))


def test_the_verdict_follows_the_collection_as_it_changes(index):
    text = "Hibernate is slow again."
    index.add([Document("comet", "A comet passed the Sun.")])
    assert "Hibernation" in titles(index.concepts(text))
    index.add(Document(str(number), text) for number, text in enumerate(TICKETS))
    assert "Hibernation" not in titles(index.concepts(text))


@pytest.mark.parametrize(
    ("text", "concept", "is_right"),
    [
        (
            "We fine-tune an LLM on prompts, and the LLM beats the benchmark.",
            "Master of Laws",
            False,
        ),
        ("Clone the repo and push the branch; the repo fails.", "Repurchase agreement", False),
        (
            "Kayak touring: paddle strokes start from the torso. A sweep stroke turns the boat.",
            "Stroke",
            False,
        ),
        ("He suffered a stroke and was taken to hospital.", "Stroke", True),
        ("The component renders again when props change.", "Theatrical property", False),
        ("The actors carried props and costumes onto the stage.", "Theatrical property", True),
    ],
)
def test_one_text_is_context_enough_for_borrowed_words(text, concept, is_right):
    assert concept in linked(text)
    assert (concept in titles(concepts(text))) == is_right


@pytest.mark.parametrize(
    ("a", "b", "junk"),
    [
        (
            "Brazil publishes information and data on coffee.",
            "The data and information on coffee come from Brazil.",
            {"Data", "Information"},
        ),
        (
            "Brazil shipped 500 tonnes of coffee and 80 tonnes of soybeans.",
            "Brazil will export 900 tonnes of wheat and 20 tonnes of coffee.",
            {"Tonne"},
        ),
        (
            "The web page on Brazil and its coffee is at https://example.org/brazil.html now.",
            "Open coffee.html in the browser for a web page about Brazil and its coffee.",
            {"HTML"},
        ),
    ],
)
def test_everyday_words_units_and_parts_of_addresses_are_no_reasons(a, b, junk):
    assert junk <= linked(a) & linked(b)
    reasons = compare(a, b, explain=True).explanation.concepts
    assert "Brazil" in reasons
    assert junk.isdisjoint(reasons)


def test_a_concept_that_most_of_a_large_collection_has_is_no_reason():
    with Index() as index:
        for count, is_reason in (4, True), (80, False):
            index.add(
                Document(str(at), f"Harare, in Zimbabwe, had {at} rainy days.")
                for at in range(count)
            )
            (pair,) = index.compare_pairs([("0", "3")], explain=True)
            assert ("Zimbabwe" in pair.explanation.concepts) == is_reason


def test_a_word_that_the_collection_uses_every_day_is_not_listed_as_a_concept():
    texts = [f"{ticket} The server stores the data and information." for ticket in TICKETS]
    with Index() as index:
        index.add(Document(str(number), text) for number, text in enumerate(texts))
        assert "Information" in titles(concepts(texts[0])) - titles(index.concepts(texts[0]))


def test_a_common_word_that_both_texts_use_in_passing_is_no_reason():
    a, *_, b = example_documents()
    ending = "It especially concerns zeppelins."
    words = compare(f"{a.text} {ending}", f"{b.text} {ending}", explain=True).explanation.words
    assert "zeppelins" in words
    assert "especially" not in words


def test_vague_words_adverbs_and_units_are_no_reasons_even_in_the_titles():
    a, *_, b = (each.text for each in example_documents())
    title = "For years, zeppelins usually decided on 40 tonnes of ballast\n"
    words = compare(title + a, title + b, explain=True).explanation.words
    assert {"zeppelins", "ballast"} <= set(words)
    assert {"years", "usually", "decided", "tonnes"}.isdisjoint(words)


def test_a_common_name_is_a_shared_word_though_it_has_no_plural_or_ends_like_an_adverb():
    a, *_, b = (each.text for each in example_documents())
    title = "Trains from France to Italy\n"
    assert {"france", "italy"} <= set(compare(title + a, title + b, explain=True).explanation.words)
    assert "italy" in compare("trains to italy", title, explain=True).explanation.words


def test_a_typed_query_shows_its_vague_words_only_if_it_shares_no_others():
    text = "Zeppelins usually flew for years."
    assert compare(text, text, explain=True).explanation.words == ("zeppelins", "flew")
    assert compare("Light years", text, explain=True).explanation.words == ("years",)


def test_the_table_leaves_out_the_plural_of_a_word_that_it_has_shown():
    why = Explanation(("Emotion",), (), ("emotions", "defect", "games"), {}, ("defects",))
    assert explanation_lines(why)[-1] == "shared words: games"


def test_a_concept_that_many_texts_mention_and_none_is_about_is_no_reason():
    texts = [each.text for each in example_documents()]
    texts = [f"{text.strip()} So says Harare, the capital of Zimbabwe." for text in texts]
    with Index() as index:
        index.add(Document(str(at), text) for at, text in enumerate(texts))
        index.add(Document(id, f"Zimbabwe votes\n{texts[int(id)]}") for id in ("00", "01"))
        aside, subject = index.compare_pairs([("0", "1"), ("00", "01")], explain=True)
        assert "Zimbabwe" not in aside.explanation.concepts
        assert "Zimbabwe" in subject.explanation.concepts


def test_the_words_of_a_form_an_address_or_a_log_are_no_reasons():
    a, *_, b = (each.text for each in example_documents())
    form = "\nOperating system: Haiku\nSee https://www.example.com\nMozilla 5.0 x64 rv:60.0 2.53 b1"
    why = compare(a + form * 2, b + form * 2, explain=True).explanation
    assert "haiku" in why.words
    assert {"operating", "https", "www", "mozilla", "5.0"}.isdisjoint(why.words)
    assert "Operating system" not in why.concepts


def test_a_plain_noun_is_a_reason_when_both_texts_open_with_it():
    a = "Sugar output falls. Mills crushed less cane, and sugar stocks are low."
    b = "Sugar harvest begins. The beet crop will yield more sugar than the cane."
    assert "Sugar" in compare(a, b, explain=True).explanation.concepts


def test_a_noun_that_a_shared_phrase_holds_is_not_shown_as_a_concept_too():
    a = "Sugar quotas fall in Brazil. Mills crushed less cane, so the sugar quotas are low."
    b = "Brazil cuts its sugar quotas, as the cane crop fails. Traders expect sugar quotas to end."
    why = compare(a, b, explain=True).explanation
    assert (why.phrases[0], "Sugar" in why.concepts) == ("sugar quotas", False)
    assert "Brazil" in why.concepts


def test_concepts_that_are_only_linked_from_one_article_are_no_pair():
    knowledge = Knowledge.open()
    wool, plague, cocoa, coffee = (
        np.array(knowledge.concepts.named(title))
        for title in ("Woollen", "Black Death", "Cocoa bean", "Coffee")
    )
    assert strongest_links(wool, plague, knowledge) == ()
    assert len(strongest_links(cocoa, coffee, knowledge)) == 1


def test_concepts_that_differ_only_in_case_stay_apart_in_filters(index):
    tex = "The paper was typeset in LaTeX, with TeX macros for the document's formulas."
    rubber = "Rubber trees are tapped for their milky latex, a sap that makes natural rubber."
    index.add([Document("tex", tex), Document("rubber", rubber)])
    found = {
        name: sorted(ids(index.search("latex", where=f"concept:{name}")))
        for name in ("LaTeX", "Latex", "LATEX")
    }
    assert found == {"LaTeX": ["tex"], "Latex": ["rubber"], "LATEX": ["rubber", "tex"]}


@pytest.mark.slow
def test_of_a_book_only_the_passages_nearest_the_other_text_are_read(index, monkeypatch):
    passage = "The walrus hauls out on pack ice. Walrus tusks grip pack ice."
    book = "\n\n".join([*news()[:150], passage, *news()[150:]])
    index.add([*example_documents(), Document("book", book), Document("note", passage)])
    query = "walrus tusks on pack ice"
    assert "walrus" in index.search(query, explain=True, where="id:book")[0].explanation.words
    read = []
    monkeypatch.setattr(Profile, "extract_prose", lambda _, text: read.append(text) or text)
    index.search(query, explain=True, where="id:book")
    assert passage in max(read, key=len) and len(max(read, key=len)) < len(book) / 3
