import numpy as np
import pytest

from index.analysis.profile import Profile
from index.knowledge.knowledge import Knowledge
from searcher import Document
from searcher.clustering import grouping
from searcher.clustering.grouping import without_small_groups
from searcher.clustering.naming import Group, name_groups
from searcher.clustering.terms import read_opening
from tests.support import texts_about


def names(*groups, concepts=(), tail=""):
    """Each group is a list of wordings, one for each of its texts."""
    texts = [text + tail for text in texts_about(*(each for group in groups for each in group))]
    profile, left = Profile.of(texts, "en"), iter(texts)
    return names_of([[next(left) for _ in own] for own in groups], profile, concepts)


def names_of(groups, profile, concepts=()):
    def describe(texts):
        openings = [read_opening(Document("id", text), profile) for text in texts]
        return Group(len(texts), openings, [*map(profile.language_of, texts)], concepts)

    return name_groups([*map(describe, groups)], profile, Knowledge.open())


def test_a_phrase_stands_for_its_words_and_what_all_groups_say_names_none():
    groups = ["Eclipse, dark theme"] * 8, ["Eclipse, code completion"] * 8
    assert names(*groups) == ["dark theme", "code completion"]


def test_a_name_does_not_repeat_itself():
    jobs = ["unemployment, unemployed"] * 4 + ["unemployment rate"] * 4
    assert names(jobs, ["coffee"] * 8)[0] == "unemployment"
    assert names(["email"] * 6 + ["mail"] * 5, ["coffee"] * 8)[0] == "email"


def test_a_name_covers_each_part_of_its_group():
    metals = ["copper, cathode, smelter"] * 6 + ["aluminium"] * 5
    assert "aluminium" in names(metals, ["coffee"] * 8)[0]


def test_a_word_that_is_the_groups_own_is_not_narrowed_to_a_phrase():
    assert names(["gold"] * 5 + ["gold coins"] * 4, ["coffee"] * 8)[0] == "gold"


def test_a_concept_names_a_group_only_in_the_texts_own_words():
    concepts = "Moss", "Master of Laws", "Scala (programming language)"
    assert names(["SharePoint"] * 8, ["LLM"] * 8, concepts=concepts) == ["SharePoint", "LLM"]
    assert names(["Gone with the Wind"] * 8, ["tea"] * 8, concepts=("Gone with the Wind",))[0] == (
        "Gone with the Wind"
    )


def test_one_texts_own_words_do_not_name_a_small_group():
    assert names(["tea, kettle"] + ["tea"] * 3, ["coffee"] * 4)[0] == "tea"
    assert names(["tea"] * 2 + ["kettle", "urn"], ["coffee"] * 4)[0] == "tea"


def test_boilerplate_names_no_group():
    assert names(["tea, tea.\nSent from Outlook\n"] * 9, ["coffee"] * 9)[0] == "tea"


def test_groups_that_cannot_be_told_apart_still_have_different_names():
    profile = Profile()
    for text, expected in ("Tea.", ["Tea", "Tea (2)"]), ("?", ["(no words)", "(no words) (2)"]):
        assert names_of([[text]] * 2, profile) == expected


@pytest.mark.parametrize(
    ("sizes", "merged"),
    [([40, 40, 5], [40, 45]), ([40, 40, 6], [40, 40, 6]), ([4, 4, 3], [4, 4, 3]),
     ([2, 2, 1], [2, 3]), ([1, 1, 1], [1, 1, 1])],
)  # fmt: skip
def test_a_handful_beside_far_larger_groups_joins_the_nearest(sizes, merged):
    labels = np.repeat([0, 1, 2], sizes)
    points = np.array([[1, 0], [0, 1], [0.6, 0.8]], np.float32)[labels]
    assert np.bincount(without_small_groups(labels, points)).tolist() == merged


def test_a_lone_document_stays_a_group_only_if_k_was_given(examples, monkeypatch):
    monkeypatch.setattr(grouping, "spectral", lambda *_: np.repeat([0, 1, 2], [20, 19, 1]))
    with examples._engine.ranker() as ranker:  # `Index.cluster` would cache these made-up groups.
        found = [
            grouping.cluster(examples._engine, ranker, grouping.Grouping(k)) for k in (None, 3)
        ]
    assert [*map(len, found)] == [2, 3]


def names_in_any_language(*groups):
    texts = [text for group in groups for text in group]
    return names_of(groups, Profile.of(texts))


def test_no_language_of_a_mixed_collection_names_a_group_by_its_function_words():
    english = [f"The printer is in the {at} and it is off." for at in ("hall", "lab", "attic")]
    german = [f"Der Drucker ist seit dem {on} nicht mehr da." for on in ("Umzug", "Fest", "Brand")]
    polish = [f"Drukarka nie jest już {at}, ale była." for at in ("tania", "cicha", "szybka")]
    assert names_in_any_language(english, german, polish) == ["printer", "Drucker", "Drukarka"]


def test_a_script_without_spaces_is_named_by_whole_words():
    forest = ["我们的雨林正在消失。", "他们在雨林里迷路了。", "这个雨林的动物很多。"]
    school = ["我们的学校正在放假。", "他们在学校里唱歌了。", "这个学校的老师很多。"]
    assert names_in_any_language(forest, school) == ["雨林", "学校"]
