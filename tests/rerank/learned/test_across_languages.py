"""Documents in several languages are ranked, grouped and explained by their subject."""

import numpy as np
import pytest

from index.analysis.analyser import Analyser
from index.analysis.analysis import ENCODER_SPACE, Text
from index.analysis.encoder import DEFAULT_MODEL
from index.analysis.fit import CollectionFit
from index.base.arrays import unit_rows
from index.base.progress import silently
from index.knowledge.knowledge import WIKIPEDIA, Knowledge
from index.knowledge.translations import bundled_translations
from index.text.language import Language
from searcher import Document, SearcherError
from tests.support import ids, require

TEXTS = {
    "school-en": "The school will hire six teachers next year, because more children live in the "
    "village. Parents have asked the government for a new library and smaller classes.",
    "school-de": "Die Schule wird nächstes Jahr sechs Lehrer einstellen, weil mehr Kinder im Dorf "
    "leben. Die Eltern haben die Regierung um eine neue Bibliothek und kleinere Klassen gebeten.",
    "school-ru": "В следующем году школа наймёт шесть учителей, потому что в деревне живёт больше "
    "детей. Родители попросили у правительства новую библиотеку и небольшие классы.",
    "school-zh": "学校明年将聘请六名教师，因为村里的孩子越来越多。"
    "家长要求政府建一座新图书馆，并缩小班级。",
    "storm-en": "A storm flooded the harbour on Monday and sank three fishing boats. The police "
    "closed the bridge, and many houses near the river have no electricity.",
    "storm-de": "Ein Sturm hat am Montag den Hafen überflutet und drei Fischerboote versenkt. Die "
    "Polizei sperrte die Brücke, und viele Häuser am Fluss haben keinen Strom.",
    "storm-ru": "В понедельник шторм затопил порт и потопил три рыбацкие лодки. Полиция закрыла "
    "мост, а во многих домах у реки нет электричества.",
    "storm-zh": "周一，一场风暴淹没了港口，三艘渔船沉没。警察关闭了大桥，河边的许多房屋没有电。",
    "fees-en": "The university will raise its fees next year. Students say that the government "
    "should pay for their education, and professors fear that fewer will apply.",
}  # fmt: skip

MORE_SCHOOLS = {
    "school-es": "La escuela contratará a seis profesores el próximo año, porque viven más niños "
    "en el pueblo. Los padres han pedido al gobierno una nueva biblioteca y clases más pequeñas.",
    "school-fr": "L'école va recruter six enseignants l'année prochaine, car plus d'enfants vivent "
    "au village. Les parents ont demandé au gouvernement une nouvelle bibliothèque et des "
    "classes plus petites.",
    "school-it": "La scuola assumerà sei insegnanti il prossimo anno, perché nel villaggio vivono "
    "più bambini. I genitori hanno chiesto al governo una nuova biblioteca e classi più piccole.",
}


@pytest.fixture
def index(on_each_backend):
    on_each_backend.add(Document(id, text) for id, text in TEXTS.items())
    return on_each_backend


def test_translations_outrank_a_related_text_in_the_querys_own_language(index):
    hits = ids(index.search(TEXTS["school-en"], 5))
    assert sorted(hits[1:4]) == ["school-de", "school-ru", "school-zh"] and hits[4] == "fees-en"


def test_a_short_query_finds_its_subject_in_every_language(index):
    assert {id[:5] for id in ids(index.search("flood damages boats", 4))} == {"storm"}


def test_clusters_are_subjects_and_not_languages(index):
    storms = min(index.cluster(2), key=lambda cluster: len(cluster.ids))
    assert sorted(storms.ids) == ["storm-de", "storm-en", "storm-ru", "storm-zh"]


def test_reworded_duplicates_are_translations_however_many_a_text_has(index):
    index.add(Document(id, text) for id, text in MORE_SCHOOLS.items())
    pairs = {(pair.id_a, pair.id_b) for pair in index.duplicates(reworded=True)}
    assert {(min(id, "school-en"), max(id, "school-en")) for id in MORE_SCHOOLS} <= pairs
    assert all(a[:4] == b[:4] for a, b in pairs)


def test_an_explanation_pairs_the_words_that_correspond(index):
    why = {hit.id: hit.explanation for hit in index.search(TEXTS["school-en"], 5, explain=True)}
    assert {("school", "Schule"), ("teachers", "Lehrer")} <= {*why["school-de"].translations}
    assert ("library", "图书馆") in why["school-zh"].translations
    assert why["fees-en"].translations == ()


def test_a_stored_document_scores_as_its_text_does_whatever_its_segment_or_length(index):
    long = "\n\n".join([TEXTS["storm-de"]] * 30 + [TEXTS["school-de"]] * 12)
    index.add([Document("long", long)])
    for id, text in ("long", long), ("school-ru", TEXTS["school-ru"]):
        stored = {hit.id: hit.score for hit in index.related(id, 9)}
        fresh = {hit.id: hit.score for hit in index.search(text, 10) if hit.id != id}
        assert stored == pytest.approx(fresh, abs=1e-4)


def test_english_alone_never_opens_the_table_of_translations(any_backend):
    bundled_translations.cache_clear()
    any_backend.add(Document(id, text) for id, text in TEXTS.items() if id.endswith("en"))
    assert any_backend.search("teachers in a café in Łódź", explain=True)
    assert bundled_translations.cache_info().currsize == 0


def test_a_fit_keeps_and_takes_away_the_mean_of_each_language():
    texts = [f"{text} {number}" for number in range(20) for text in TEXTS.values()]
    analysis = Analyser(Knowledge.open()).analyse(texts)
    fit = CollectionFit.read(CollectionFit.of(analysis, len(texts)).arrays())
    vectors = fit.project(analysis.piece_bags, analysis.languages) / 127
    unknown = fit.project(analysis.piece_bags, np.full(len(texts), 255)) / 127
    for language in set(analysis.languages):
        ours, plain = (
            each[analysis.languages == language].mean(axis=0) for each in (vectors, unknown)
        )
        assert np.linalg.norm(ours) < np.linalg.norm(plain) / 2


def test_the_english_encoder_reads_other_languages_by_their_glosses(tmp_path):
    try:
        analyser = Analyser.open(WIKIPEDIA, DEFAULT_MODEL, tmp_path)
    except SearcherError as error:
        require(False, str(error))
    names = "school-ru", "school-en", "storm-ru"
    analyser.encoder.encode([TEXTS[name] for name in names], silently)  # These must not be reused.
    analysis = analyser.analyse([Text(TEXTS[n], language=Language.named(n[-2:])) for n in names])
    russian, translation, unrelated = unit_rows(analysis.vectors[ENCODER_SPACE])
    assert russian @ translation > 0.6 > 0.3 > russian @ unrelated


def test_a_name_that_most_documents_have_does_not_join_two_languages(on_each_backend):
    bill, parcel = "Me han cobrado dos veces la factura", "Mein Paket ist noch nicht angekommen"
    things = ["password", "invoice", "refund", "courier", "account", "address"]
    texts = [bill, parcel, *(f"Something is wrong with the {each}" for each in things * 5)]
    on_each_backend.add(Document(str(at), f"{t} (Acme Shop)") for at, t in enumerate(texts))
    on_each_backend.add([Document("translation", "My package has not arrived yet")])
    scores = {hit.id: hit.score for hit in on_each_backend.related("1", 40)}
    assert scores["translation"] > scores["0"] + 0.05
