import pytest

from index.text.language import ENGLISH, NAMES, STEMMED, Language
from index.text.tokens import Tokens
from searcher import Document, Index, SearcherError
from tests.support import example_documents, ids, write

GERMAN = [
    "Die Kündigung der Gebühren kam gestern mit der Post und wurde sofort abgelegt.",
    "Der Chor probt am Donnerstagabend im Gemeindesaal, und danach gehen alle essen.",
    "Vor einer langen Fahrt sollte man das Motoröl wechseln und die Reifen prüfen.",
    "Die Häuser in Berlin werden immer teurer, weil zu wenige Wohnungen gebaut werden.",
    "Im Garten blühen schon die Rosen, obwohl der Frühling erst begonnen hat.",
]


def stems(text, language=ENGLISH):
    return [stem for stem in Tokens.from_texts([text], language).stems.tolist() if stem]


@pytest.mark.parametrize("language", ["en", "fr", "tr", "zh"])
@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("d'assurance l’attestation jusqu'ici qu'Anatole", "assurance attestation ici anatole"),
        ("dell'universo un'amica", "universo amica"),
        ("KIRMIZI İstanbul", "kırmızı istanbul"),
        ("Wrocław Łódź Tromsø œuvre Ærø Đoković", "wroclaw lodz tromso oeuvre aero dokovic"),
        ("ذَهَبَ الطَّالِبُ", "ذهب الطالب"),
        ("שָׁלוֹם", "שלום"),
        ("C++ C# F#", "c++ c# f#"),
        ("v2.4.1 V10.0", "2.4.1 10.0"),
    ],
)
def test_spellings_of_a_word_meet_in_every_language(written, typed, language):
    assert stems(written, Language(language)) == stems(typed, Language(language)) != []


@pytest.mark.parametrize("words", ["c c++ c#", "O'Brien Brien", "2.4.1 2.4 v2", "мой мои"])
def test_different_words_stay_apart(words):
    assert len(set(stems(words))) == len(words.split())


@pytest.mark.parametrize(
    ("code", "forms", "stop_words"),
    [
        ("de", "Gebühr Gebühren Gebuehren", "für und die"),
        ("fr", "assuré assurée assurés", "les était À"),
        ("ru", "новый новая новые", "и что"),
        ("es", "información informaciones", "él los"),
    ],
)
def test_a_language_has_its_own_stems_and_stop_words(code, forms, stop_words):
    assert len(set(stems(forms, Language(code)))) == 1
    assert stems(stop_words, Language(code)) == []


@pytest.mark.parametrize(
    ("code", "nouns", "stop_words"),
    [
        ("fr", "avions maïs été Été son côté", "mais où a ÉTAIT qu'il"),
        ("es", "estado Estados sentido té era uña", "te cómo está una"),
        ("de", "Waren Weg Würde", "daß dass FÜR"),
        ("sv", "år vår hår", "är har"),
        ("da", "have får", "når på"),
        ("no", "vår hår fôr", "har for"),
        ("nl", "haar meer", "één het"),
        ("pt", "São Pará nó", "para é no"),
        ("it", "faccia tè", "è più"),
        ("hu", "cikk év ár ég", "ők először"),
        ("fi", "sää tee", "tämä"),
        ("tr", "su", "şu İçin NASIL"),
        ("ru", "том", "её ещё"),
    ],
)
def test_a_noun_that_resembles_a_stop_word_is_indexed(code, nouns, stop_words):
    assert len(stems(nouns, Language(code))) == len(nouns.split())
    assert stems(stop_words, Language(code)) == []


def test_every_language_can_stem():
    assert NAMES.keys() >= STEMMED
    assert all(Language(code).stem("Quokkas") for code in NAMES)


def test_the_documents_decide_the_language_and_english_concepts_stay_out():
    with Index() as index:
        index.add(Document(str(number), text) for number, text in enumerate(GERMAN))
        assert index.info()["language"] == "de"
        (hit,) = index.search("ein Haus in Berlin", 1, explain=True)
        assert (hit.id, sorted(hit.explanation.words)) == ("3", ["berlin", "haus"])
        assert hit.explanation.concepts == ()
        assert ids(index.search("Post", where="Gebühr")) == ["0"]
        assert len(index.whoosh().find("words", "Wohnung")) == 1
        index.add(example_documents())
        assert index.info()["language"] == "en"
        assert ids(index.search("Post", where="Gebühr")) == ["0"]
        assert len(index.search("Post", 50, where="language:German")) == len(GERMAN)
        assert index.check() == []


def test_a_chosen_language_is_remembered_until_another_is_chosen(run):
    write("docs/de.txt", GERMAN[0])
    write("docs/other.txt", "The choir rehearses on Thursday evenings.")
    run("index", "docs", "--language", "German")
    write("docs/more.txt", "Change the engine oil before a long drive.")
    run("index")
    assert run("info", "--json").rows[0]["language"] == "de"
    assert len(run("search", "--text", "Post", "--where", "Kuendigung", "--json").rows) == 1
    run("index", "--language", "auto")
    assert run("info", "--json").rows[0]["language"] == "en"
    assert len(run("search", "--text", "Post", "--where", "language:de", "--json").rows) == 1


def test_an_unknown_language_is_refused_before_an_index_is_made(tmp_path):
    with pytest.raises(SearcherError, match="no language 'klingon'"):
        Index("index").update(write("a.txt", "A comet."), language="klingon")
    assert not (tmp_path / "index").exists()
