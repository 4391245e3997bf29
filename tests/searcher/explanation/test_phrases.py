"""Key phrases in explanations and filters, on each backend."""

import pickle

import pytest

from searcher import Document, Explanation, Index, SearcherError, compare
from tests.support import texts_about

WORDINGS = {
    "defined": "large language model (LLM)",
    "plural": "large language models",
    "singular": "large language model",
    "short": "LLMs",
    "apart": "large model of language",
    "dark": "dark theme",
    "darks": "dark themes",
}


@pytest.fixture(params=["embedded", "opensearch"])
def index(request, tmp_path):
    is_embedded = request.param == "embedded"
    with Index(
        tmp_path / "i" if is_embedded else request.getfixturevalue("opensearch_url")()
    ) as it:
        yield it


def fill(index, wordings, **options):
    texts = texts_about(*wordings.values(), **options)
    ids = [*wordings, *map(str, range(len(texts)))]
    index.add([Document(id, text) for id, text in zip(ids, texts, strict=False)])


def passing(index, where):
    return {id for cluster in index.cluster(1, where=where) for id in cluster.ids}


def test_explanations_name_shared_phrases_and_filters_find_every_form(index):
    fill(index, WORDINGS)
    models = {"defined", "plural", "singular", "short"}
    hits = index.search("Which LLM is best?", top=7, explain=True)
    shown = {hit.id: hit.explanation.phrases for hit in hits if hit.explanation.phrases}
    assert (shown["defined"], shown["short"]) == (("large language model",), ("LLM",))
    assert shown.keys() == models & {hit.id for hit in hits}
    (pair,) = index.compare_pairs([("dark", "darks")], explain=True)
    assert pair.explanation.phrases in [("dark theme",), ("dark themes",)]

    assert passing(index, 'phrase:"Large Language Models"') == models
    assert passing(index, "phrase:LLM") == models
    assert passing(index, 'phrase:(llm OR "dark theme") NOT large') == {"short", "dark", "darks"}
    assert passing(index, 'phrase:"models of language"') == {"apart"}  # no key phrase
    assert passing(index, 'phrase:"theme dark"') == set()
    assert passing(index, "phrase:theme") == {"dark", "darks"}


def test_an_excerpt_marks_a_phrase_under_its_usual_spelling(index):
    fill(index, WORDINGS)
    (hit,) = index.search("large language model", where="id:short", explain=True)
    marks = [(hit.excerpt.text[m.start : m.end], m.kind, m.name) for m in hit.excerpt.marks]
    assert marks == [("LLMs", "phrase", "large language model")]


def test_phrases_follow_the_collection_as_it_changes(index):
    fill(index, {"short": "LLMs"})
    assert passing(index, 'phrase:"large language model"') == set()
    fill(index, WORDINGS)
    assert "short" in passing(index, 'phrase:"large language model"')


def test_two_texts_without_an_index_share_phrases_but_none_that_a_concept_says():
    a = "The dark theme hides interest rates. Banks chart interest rates in a dark theme."
    b = "Interest rates are hard to read in the dark theme of the central bank."
    why = compare(a, b, explain=True).explanation
    assert ("Interest rate" in why.concepts, why.phrases) == (True, ("dark theme", "bank"))


def test_a_filter_finds_the_inflections_of_another_language(index):
    forms = {"a": "erneuerbare Energien", "b": "erneuerbaren Energie", "c": "fossile Energien"}
    fill(index, forms, frame="Die {a} und der {b} sind für die {phrase} nicht zu {c} oder {d}.")
    assert passing(index, 'phrase:"erneuerbarer Energie"') == {"a", "b"}


def test_a_field_of_the_records_named_phrase_keeps_its_meaning(index):
    index.add([
        Document("field", "Good morning to you.", metadata={"Phrase": "dark theme"}),
        Document("text", "Dark themes are restful."),
    ])  # fmt: skip
    assert passing(index, 'phrase:"dark theme"') == passing(index, "phrase:dark*") == {"field"}
    assert passing(index, 'key_phrase:"dark theme"') == {"text"}


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("phrase:dark*", "wildcard"),
        ("phrase:[a to b]", "no range"),
        ('phrase:"..."', "holds no word"),
        (f'phrase:"{"a b " * 9}"', "more than 16 words"),
        ("phrases:dark", "path, phrase, text"),
    ],
)
def test_a_phrase_filter_that_cannot_work_says_why(examples, where, cause):
    with pytest.raises(SearcherError, match=cause):
        examples.search("heart", where=where)


def test_an_explanation_from_before_phrases_has_none():
    old = Explanation((), (), ("word",), {})
    del vars(old)["phrases"]
    assert pickle.loads(pickle.dumps(old)).phrases == ()


def test_they_are_mined_once_until_the_documents_change(index, monkeypatch):
    fill(index, WORDINGS)
    before = passing(index, 'phrase:"large language model"')
    with monkeypatch.context() as patched:
        patched.delattr("searcher.explanation.sampled.mine")
        assert passing(index, "phrase:LLM") == before
    index.add([Document("new", "Two LLMs were compared.")])
    assert passing(index, 'phrase:"large language model"') == {*before, "new"}
