"""Collections with documents in several languages, on each backend."""

import pytest

from index.analysis.pieces import tokenise
from index.text.language import Language
from searcher import Document, SearcherError
from tests.support import ids, write

TEXTS = {
    "en-oil": "The companies of the United States raised the price of oil again.",
    "en-play": "The children play in the garden until it is dark.",
    "en-luther": "Luther nailed his theses to the door of the church.",
    "en-choir": "The choir rehearses on Thursday evenings in the old school.",
    "de-contract": "Wir bestätigen die Kündigung Ihres Mobilfunkvertrags zum Ende des Monats.",
    "de-houses": "Die Häuser in Berlin werden immer teurer, weil zu wenig gebaut wird.",
    "de-luther": "Auf der Wartburg übersetzte Luther die Bibel in die Sprache des Volkes.",
    "de-bill": "Ihre Nebenkostenabrechnung liegt diesem Schreiben bei.",
    "es-songs": "Las canciones de la película fueron escritas por dos hermanas.",
}


@pytest.fixture
def index(on_each_backend):
    on_each_backend.add(Document(*pair) for pair in TEXTS.items())
    return on_each_backend


def passing(index, where):
    return set(ids(index.search("Berlin", 50, where=where)))


def test_a_filter_reads_each_document_in_its_own_language(index):
    facts = index.info()
    assert (facts["language"], facts["other_languages"]) == ("en", ["de", "es"])
    assert passing(index, "language:es") == {"es-songs"}
    assert passing(index, "Haus OR canción OR company") == {"de-houses", "es-songs", "en-oil"}
    assert passing(index, "player") == set()  # Its German stem is "play".
    with pytest.raises(SearcherError, match="no language 'klingon'"):
        passing(index, "language:klingon")
    index.add([Document("own", "The loop is slow.", metadata={"language": "Python"})])
    assert passing(index, "language:python") == {"own"}
    assert "own" in passing(index, "language:en")


def test_a_short_query_is_tried_in_each_language(index):
    def marked(query, top=1):
        hits = index.search(query, top, explain=True)
        return {h.id: [h.excerpt.text[m.start : m.end] for m in h.excerpt.marks] for h in hits}

    assert marked("Hauses") == {"de-houses": ["Häuser"]}
    assert marked("canción") == {"es-songs": ["canciones"]}
    assert marked("Luther", 2) == {"en-luther": ["Luther"], "de-luther": ["Luther"]}
    assert marked("Vertrag") == {"de-contract": ["Mobilfunkvertrags"]}
    assert marked("Abrechnungen") == {"de-bill": ["Nebenkostenabrechnung"]}
    assert not any(marked("player", 8).values())


def test_english_keeps_its_concepts_when_another_language_becomes_the_main_one(index):
    before = passing(index, 'companies concept:"United States"')
    index.add(Document(f"{n}", f"Der Zug {n} fährt heute nicht nach Köln.") for n in range(3))
    assert index.info()["language"] == "de"
    assert passing(index, 'companies concept:"United States"') == before == {"en-oil"}


def test_the_users_stop_words_leave_key_phrases_but_stay_searchable(on_each_backend):
    index, ends = on_each_backend, ["jams", "is loud", "smells", "needs toner", "broke"]
    for at, (start, end) in enumerate(zip(["My", "Our", "The", "That", "A"], ends, strict=True)):
        write(f"docs/{at}.txt", f"{start} Acme {end}. {start} laser printer {end}.")

    def phrases():
        (hit,) = index.search("Acme sells a laser printer.", 1, explain=True)
        return set(hit.explanation.phrases)

    index.update("docs")
    assert phrases() == {"Acme"}
    index.update(stop_words=["ACME, widgets"])
    index.rebuild()
    assert (phrases(), index.info()["stop_words"]) == (set(), ["acme", "widgets"])
    assert len(passing(index, "acme")) == 5
    index.update(stop_words=[])
    assert "Acme" in phrases()


@pytest.mark.parametrize(
    ("word", "other", "is_same"),
    [("Gebuehren", "Gebühren", True), ("Kuendigung", "Kündigung", True), ("Duell", "Düll", False)],
)
def test_a_spelt_out_umlaut_has_the_meaning_of_the_umlaut(word, other, is_same):
    ours, theirs = (tokenise([each], Language("de"))[1].values.tolist() for each in (word, other))
    assert (ours == theirs) == is_same


def test_the_users_stop_words_are_shared_words_only_if_there_are_no_others(on_each_backend):
    index = on_each_backend
    write("docs/0.txt", "The Acme printers jam.")
    index.update("docs", stop_words=["acme"])

    def words(query):
        return index.search(query, explain=True)[0].explanation.words

    assert words("Acme printers") == ("printers",)
    assert words("Acme") == ("acme",)


def test_shared_words_are_whole_in_a_script_without_spaces(index):
    index.add([Document("zh", "我的信用卡被扣了两次款，请退款。")])
    (hit,) = index.search("申请退款", 1, explain=True)
    assert (hit.id, hit.explanation.words) == ("zh", ("退款",))


def test_reasons_and_names_have_no_elided_article(on_each_backend):
    index = on_each_backend
    index.add(
        [
            Document("price", "Les prix de l'énergie montent encore cette année."),
            Document("sun", "Le soleil nous donne de l'énergie pendant toute la journée."),
            Document("wind", "Avec le vent, l'énergie est moins chère pour les familles."),
        ]
    )
    (cluster,) = index.cluster(k=1)
    assert cluster.name.split(", ")[0] == "énergie"
    (hit,) = index.search("Nous avons besoin de l'énergie", 1, explain=True)
    assert {*hit.explanation.words, *hit.explanation.phrases} == {"énergie"}
    (hit,) = index.search("We need all of the energy that there is", 1, explain=True)
    assert ("energy", "énergie") in hit.explanation.translations


def test_a_longer_query_shows_no_single_letters_of_thai_as_words(index):
    text = "ฉันชอบกินข้าวผัดกับไข่ดาวทุกวัน"
    index.add([Document("th", text)])
    (hit,) = index.search(text, 1, explain=True)
    assert not {"ฉั", "กิ", "ข้", "ผั"} & {*hit.explanation.words}
