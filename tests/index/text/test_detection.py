import subprocess
import sys

import pytest

from index.analysis.profile import Profile
from index.text.compounds import split_compound
from index.text.detection import Languages
from index.text.language import ENGLISH, Language

GERMAN = Language("de")


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("The printer is out of paper again.", "en"),
        ("Der Drucker hat schon wieder kein Papier.", "de"),
        ("Le bureau sera fermé pendant les vacances.", "fr"),
        ("Принтер снова не печатает документы.", "ru"),
        ("森林面积在2000年从 415,000 平方公里上升到 587,000 平方公里，到 2005 年仍在增加。", "zh"),
    ],
)
@pytest.mark.parametrize("main", [ENGLISH, GERMAN])
def test_a_sentence_has_its_own_language_in_any_company(text, code, main):
    assert Languages(main).choose(text).code == code
    assert Languages(main, is_forced=True).choose(text) == main


@pytest.mark.parametrize("text", ["", "Berlin", "José García", "4711 / 0815", "\ud800 é"])
@pytest.mark.parametrize("main", [ENGLISH, GERMAN])
def test_a_text_too_short_to_tell_takes_the_main_language(text, main):
    assert Languages(main).choose(text) == main


@pytest.mark.parametrize(
    "text",
    [
        "Magento admin login",
        "Scala implicit parameter error",
        "NPE\n" + "\tat de.la.core.Loader.run(Loader.java:12)\n" * 12,
        "Crash\n" + "    var el = document.getElementById(id); del os.environ[da]\n" * 6,
    ],
)
def test_tickets_with_code_and_logs_stay_english(text):
    assert Languages().choose(text) == ENGLISH


def test_function_words_that_english_shares_leave_a_german_query_german():
    assert Languages(GERMAN).choose("was will Putin in Syrien") == GERMAN


def test_a_footer_does_not_decide_the_language():
    footer = "This message is confidential, and if it is not for you then you should delete it.\n"
    things = ["Drucker", "Monitor", "Rechner", "Scanner", "Beamer", "Router"]
    texts = [f"Der {a} und der {b} sind kaputt.\n{footer * 2}" for a in things for b in things]
    assert {*map(Profile.of(texts).language_of, texts)} == {GERMAN}


def test_plain_english_does_not_load_the_detector():
    script = """
import sys
from index.text.detection import Languages
languages = Languages.fit(["The library opens early, and it closes late.", "oil prices"])
print(languages.choose("wheat exports").code, "fasttext" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "en False\n"


@pytest.mark.parametrize(
    ("code", "word", "parts"),
    [
        ("de", "mobilfunkvertrags", {"mobilfunk", "mobil", "funk", "vertrags"}),
        ("de", "hausratversicherung", {"versicherung"}),
        ("de", "geldstrafe", {"geld", "strafe"}),
        ("de", "mannschaft", set()),
        ("de", "österreich", set()),
        ("nl", "zorgverzekering", {"zorg", "verzekering"}),
    ],
)
def test_a_compound_is_split_into_its_words_and_another_word_is_not(code, word, parts):
    assert set(split_compound(word, code)) == parts
