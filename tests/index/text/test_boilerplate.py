import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.text.bags import BOILERPLATE
from index.text.boilerplate import Boilerplate
from index.text.tokens import Tokens
from searcher import Document, Index
from tests.support import example_documents, ids, news

FORM = """## Gratitude

## Habits
- [ ] Meditation
- [ ] Drink water

Sent from my telephone, running Mozilla/5.0 Firefox/{version}.0
What did I learn today? What could be improved tomorrow?

{log}
This message is confidential and meant for the named recipient only."""
KAYAKING = "Went kayaking on the estuary and practised paddle strokes against the tide."
TOPIC = Document("topic", "Paddle strokes for a kayak, and how to read the tide in an estuary.")


def notes(form=FORM):
    logs = [each.text.split("\n\n")[1].partition(". ")[0] for each in example_documents()[:19]]
    return [
        Document(f"note-{number}", form.format(version=90 + number, log=log))
        for number, log in enumerate([KAYAKING, *logs])
    ]


@pytest.fixture(params=["embedded", "opensearch"])
def index(request):
    url = request.getfixturevalue("opensearch_url")() if request.param == "opensearch" else None
    with Index(url) as index:
        yield index


def test_a_template_counts_for_little_and_explains_nothing(index):
    index.add([*notes(), TOPIC])
    first, second = index.related("note-0", 2, explain=True)
    assert first.id == "topic" and first.score > 0.6
    with Index("plain") as plain:
        plain.add([*notes("{log}"), TOPIC])
        (without_form,) = plain.compare_pairs([("note-0", second.id)])
    assert second.score == pytest.approx(without_form.score, abs=0.1)
    assert not {"gratitude", "firefox", "confidential"} & set(second.explanation.words)
    assert index.get("note-0").text == notes()[0].text
    assert len(index.search("kayak", 30, where="confidential")) == 20
    assert ids(index.search(notes()[0].text, 2)) == ["note-0", "topic"]


def test_earlier_documents_lose_a_template_that_later_ones_reveal(index):
    index.add([*notes()[:3], TOPIC])
    assert index.related("note-0")[0].id != "topic"
    index.add(notes()[3:])
    with Index("fresh") as fresh:
        fresh.add([*notes(), TOPIC])
        pairs = [("note-0", "topic"), ("note-1", "note-2"), ("note-1", "note-9")]
        ours, theirs = ([c.score for c in each.compare_pairs(pairs)] for each in (index, fresh))
    assert ours == pytest.approx(theirs, abs=0.002)
    index.remove(*[each.id for each in notes()[3:]])
    assert index.related("note-0")[0].id != "topic"


def test_huang_sees_the_whole_text():
    a, b = (each.text for each in notes()[:2])
    with Index() as index:
        index.add(notes())
        with index._collection.snapshot() as snapshot:
            words = snapshot.analyse([a]).whole.words
        assert index.compare(a, b, measure="huang").score > index.compare(a, b).score + 0.1
    plain = Tokens.from_texts([a]).words
    assert (words.terms.tolist(), words.counts.tolist()) == (
        plain.terms.tolist(),
        plain.counts.tolist(),
    )


def test_a_number_in_a_form_is_the_documents_own_unless_all_share_it():
    texts = [
        f"Order number: {4000 + n}\nCall 555 0100\nMozilla/5.0 Gecko/{n}\n{story}"
        for n, story in enumerate(news()[:9])
    ]
    runs = Boilerplate.fit(texts).runs(
        "ORDER NUMBER 77\nCall 555-0100\nMozilla/5.0 Gecko/31\nLost parcel"
    )
    assert [text for text, is_shared in runs if not is_shared] == ["77", "31", "Lost parcel"]


def test_a_few_versions_and_many_one_line_texts_are_no_boilerplate():
    versions = [f"{news()[0]}\nVersion {name}" for name in "abcdefgh"]
    assert not Boilerplate.fit([*versions, *news()[1:100]]).keys
    assert not Boilerplate.fit([f"Cancel order {number}" for number in range(50)]).keys


LINES = [
    "- [ ] Drink water",
    "",
    "Ticket 12, v2.1",
    "Ticket 7",
    "a comet's tail.",
    "東京の天気",
    "# ?",
]


@given(st.lists(st.lists(st.sampled_from(LINES), max_size=6).map("\n".join), max_size=4))
def test_the_marked_tokens_are_those_of_the_boilerplate_runs(texts):
    boilerplate = Boilerplate.fit([f"Drink water\nTicket {n}\n東京の天気" for n in range(6)])
    runs = [boilerplate.runs(text) for text in texts]
    tokens = Tokens.from_texts(texts).with_runs(runs)
    shared = Tokens.from_texts([text for own in runs for text, is_shared in own if is_shared])
    marked = tokens.word_keys[tokens.positions == BOILERPLATE]
    assert np.array_equal(marked, shared.sequence.values)
