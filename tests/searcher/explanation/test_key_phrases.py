import random
from collections import Counter

import numpy as np
import pytest
from nltk import ngrams
from nltk.metrics import BigramAssocMeasures

from index.analysis.analysis import Text, analyse
from index.analysis.profile import Profile
from index.knowledge.knowledge import Knowledge
from index.text.language import ENGLISH
from searcher.explanation.key_phrases import collocations, mining
from searcher.explanation.key_phrases.abbreviations import abbreviations
from searcher.explanation.key_phrases.corpus import Corpus
from searcher.explanation.key_phrases.dictionary import KeyPhrases
from searcher.explanation.key_phrases.lemmas import lemma_of, regular_forms
from searcher.explanation.key_phrases.mentions import find_phrase_mentions
from searcher.explanation.key_phrases.shared import shared_phrases
from searcher.explanation.usage import Usage
from tests.support import news, texts_about


def mine(texts, profile):
    return mining.mine(texts, profile, Knowledge.open())


def phrases_of(texts, language="en"):
    return mine(texts, Profile.of(texts, language))


def shared_in(texts, language="en"):
    """Return a function that gives two texts' shared phrases in a collection of these texts."""
    profile, knowledge = Profile.of(texts, language), Knowledge.open()
    own = [Text(text, language=profile.language) for text in texts]
    usage = Usage(analyse(own, knowledge, profile.boilerplate).bags)

    def shared(a, b):
        corpus = Corpus([*map(profile.extract_prose, (a, b))], [profile.language] * 2)
        return shared_phrases(corpus, [], usage, knowledge)

    return shared


def test_inflections_merge_under_the_spelling_of_prose():
    texts = texts_about("Dark Themes", "dark theme", "dark themes", "dark theme", "dark theme")
    headlines = [f"The DARK THEMES Of {name}" for name in ("Ada", "Bo", "Cy", "Di", "Ed", "Flo")]
    assert list(phrases_of(texts + headlines * 2).spellings) == ["dark theme"]


def test_words_with_one_stem_and_two_meanings_stay_apart():
    texts = texts_about(*["generic functions", "generator functions"] * 3)
    assert sorted(phrases_of(texts).spellings) == ["generator functions", "generic functions"]
    assert shared_in(texts)("A generic function.", "A generator function.") == ()


@pytest.mark.parametrize(
    "pair",
    ["theme themes", "cache caches", "patch patches", "policy policies", "movie movies",
     "class classes", "API APIs", "status statuses", "box boxes", "case cases", "GPU GPUs"],
)  # fmt: skip
def test_a_plural_has_its_singulars_lemma_and_each_is_a_form_of_the_other(pair):
    one, many = pair.split()
    assert lemma_of(one, ENGLISH) == lemma_of(many, ENGLISH)
    assert many.lower() in regular_forms(one, ENGLISH)
    assert one.lower() in regular_forms(many, ENGLISH)


def test_a_defined_abbreviation_is_a_mention_of_its_long_form():
    text, phrase = "Two LLMs, and one Large Language Model.", "large language models"
    mentions = find_phrase_mentions(text, [phrase], Profile())
    found = [(m.phrase, text[m.start : m.end]) for m in mentions]
    assert found == [(phrase, m) for m in ("LLMs", "Large Language Model")]
    assert shared_in([])("An LLM.", f"On {phrase} (LLMs).") == (phrase,)


def test_an_undefined_abbreviation_of_three_letters_matches_a_phrase_with_its_initials():
    shared = shared_in(texts_about(*["large language models", "dark theme"] * 3))
    assert shared("An LLM.", "A large language model.") == ("large language model",)
    assert shared("A DT.", "A dark theme.") == ()
    assert shared("An LLM.", "A long lazy morning.") == ()


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["the Bank of England (BoE) rose"], {"boe": ("bank", "of", "england")}),
        (["a Council of the Union (CU)"], {"cu": ("council", "of", "the", "union")}),
        (["in TDD (test-driven development)"], {"tdd": ("test", "driven", "development")}),
        (["it rained (USA)", "an OK (not so good) day", "a cat, dog (CD)"], {}),
        (["machine learning (ML)", "maximum likelihood (ML)"], {}),
    ],
)
def test_an_abbreviation_needs_its_initials_and_one_meaning(texts, expected):
    assert abbreviations(texts, ENGLISH) == expected


def test_an_abbreviation_that_is_also_a_word_joins_nothing():
    phrases = phrases_of(texts_about("chimeric antigen receptor (CAR)", "car", "car"))
    assert [len(wording) for wording in phrases.find_wordings("car")] == [1]


def test_boilerplate_gives_no_phrase_and_holds_no_mention():
    footer = "\nSent by the dark theme team. See our privacy policy, the privacy policy"
    texts = [text + footer for text in texts_about(*["dark theme"] * 6)]
    assert list(phrases_of(texts).spellings) == ["dark theme"]
    text = f"{footer}\nA dark theme"
    (mention,) = find_phrase_mentions(text, ["dark theme"], Profile.of(texts, "en"))
    assert (mention.start, mention.end) == (len(text) - len("dark theme"), len(text))


@pytest.mark.parametrize(
    "wording",
    ["new feature", "prices rose", "widely distributed", "example.org/dark time", "time or place",
     "to raise errors", "team reviewing the", "4th quarter", "9 cubic feet",
     "page stuck", "login impossible"],
)  # fmt: skip
def test_what_is_no_noun_phrase_is_left_out(wording):
    texts = texts_about(*[wording] * 4)
    assert list(phrases_of(texts).spellings) == []
    assert not [each for each in shared_in(texts)(*texts[:2]) if " " in each]


def test_a_single_word_is_a_key_phrase_if_it_is_a_name_or_rare_in_general_text():
    words = "docstring", "Drupal", "problem", "Monday", "6 dlrs"
    assert sorted(phrases_of(texts_about(*words * 3)).spellings) == ["Drupal", "docstring"]


def test_a_phrase_that_most_texts_have_is_no_reason():
    shared = shared_in(texts_about(*["dark theme"] * 60, *["content assist"] * 4))
    text = "A dark theme for content assist."
    assert shared(text, text) == ("content assist",)


def test_a_phrase_that_long_texts_have_once_is_no_reason():
    shared, filler = shared_in(texts_about(*["dark theme"] * 4)), "And so on. " * 1000
    once = f"{filler} A dark theme."
    assert shared(once, once) == ()
    assert shared(*[f"{once} The dark theme."] * 2) == ("dark theme",)


def test_a_phrase_that_many_texts_have_and_none_opens_with_must_be_in_the_titles():
    filler = "Rain fell. " * 15
    frame = "{a} {b}\n" + filler + "The {c} has the {phrase}, and {d} is in the {phrase}."
    asides = texts_about(*["error console"] * 20, frame=frame)
    shared = shared_in(asides + texts_about(*["dark theme"] * 20))
    body = "Help\nThe error console is in the dark theme, as is the error console of a dark theme."
    assert shared(body, body) == ("dark theme",)
    assert shared("The error console", "An error console") == ("error console",)


def test_a_word_gives_way_to_a_shared_phrase_that_holds_it():
    shared = shared_in(texts_about(*["docstring", "docstring format"] * 4))
    text = "The docstring\n" + "A docstring. " * 20 + "A docstring format."
    assert shared(text, text) == ("docstring format",)


def test_a_fragment_of_a_longer_phrase_is_left_out():
    texts = texts_about(*["global interpreter lock"] * 4)
    assert list(phrases_of(texts).spellings) == ["global interpreter lock"]
    assert shared_in(texts)(*texts[:2]) == ("global interpreter lock",)


def test_a_sentence_that_both_texts_quote_gives_only_the_phrases_that_others_use():
    quoted = "The dark theme has a purple gutter."
    shared = shared_in([quoted, quoted, *texts_about(*["dark theme"] * 3)])
    assert shared(quoted, quoted) == ("dark theme",)


def test_a_phrase_that_no_text_repeats_or_opens_with_is_left_out():
    filler = texts_about(*["x"] * 40)[:40]
    asides = [f"{' '.join(filler[at::4])} In {at} a broad range, {at}." for at in range(4)]
    assert "broad range" not in list(phrases_of(asides).spellings)
    assert "broad range" in list(phrases_of([text * 2 for text in asides]).spellings)


@pytest.mark.parametrize(
    ("language", "wordings"),
    [
        ("de", ["erneuerbare Energien"] * 3 + ["erneuerbaren Energie"]),
        ("fr", ["pomme de terre"] * 3 + ["pommes de terre"]),
        ("ru", ["процентная ставка"] * 3 + ["процентной ставки"]),
        ("cs", ["úroková sazba"] * 4),
        ("zh", ["人工智能"] * 4),
        ("ja", ["データベース"] * 4),
    ],
)
def test_other_languages_have_phrases_too(language, wordings):
    texts = texts_about(*wordings, frame="{a} {b}, {phrase}; {c} {d}.")
    phrases = phrases_of(texts, language)
    assert [each for each in phrases.spellings if each in " ".join(wordings)] == wordings[:1]
    assert shared_in(texts, language)(texts[0], texts[3]) == (wordings[0],)


def test_shared_phrases_do_not_repeat_one_another():
    shared = shared_in(texts_about(*["standard library", "Python standard library"] * 4))
    assert len(shared("The Python standard library", "A Python standard library")) == 1


def test_order_and_copies_do_not_matter_and_the_arrays_hold_everything():
    texts = news()
    phrases = mine(texts, Profile())
    shuffled = random.Random(0).sample(texts * 2, 2 * len(texts))
    again = KeyPhrases.read(mine(shuffled, Profile()).arrays(), Profile())
    assert {"Yasser Arafat", "interest rates"} <= set(phrases.spellings)
    for name, array in phrases.arrays().items():
        assert np.array_equal(array, again.arrays()[name]), name


def test_texts_are_read_only_until_the_sample_is_full(monkeypatch):
    monkeypatch.setattr(mining, "MAX_CHARACTERS", 20_000)
    texts = iter(news())
    assert len(mine(texts, Profile()))
    assert len([*texts]) > 250


@pytest.mark.parametrize("texts", [[], [""], ["!"], ["one"], ["a b c"] * 3, ["x (XY) -"]])
def test_too_little_text_has_no_phrases(texts):
    assert (len(phrases_of(texts)), shared_in(texts)("a", "")) == (0, ())


def test_association_is_nltks_pmi_at_the_weakest_joint_normalised():
    corpus = Corpus(news()[:30], [ENGLISH] * 30)
    stream = [
        int(key) if is_word else None
        for key, is_word in zip(corpus.keys, corpus.is_word, strict=True)
    ]
    counts = Counter(gram for n in range(1, 9) for gram in ngrams(stream, n) if None not in gram)

    def oracle(gram):
        joints = [(counts[gram[:n]], counts[gram[n:]]) for n in range(1, len(gram))]
        pmi = min(BigramAssocMeasures.pmi(counts[gram], each, len(stream)) for each in joints)
        return pmi / np.log2(len(stream) / counts[gram])

    ours = {
        tuple(stream[start:end]): association
        for found, associations in collocations.recurring(corpus, 2)
        for start, end, association in zip(found.starts, found.ends, associations, strict=True)
    }
    expected = {gram: oracle(gram) for gram, n in counts.items() if n >= 2 and len(gram) > 1}
    assert len(ours) > 300
    assert ours == pytest.approx(expected)
