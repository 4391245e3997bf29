import math
from pathlib import Path

import numpy as np
import pytest

from index.base.errors import SearcherError
from index.base.files import bundled, write_arrays
from index.knowledge.wordnet import WordNet, compile_wordnet
from index.knowledge.wordnet.source import FILES, read_wordnet
from index.text.tokens import Tokens, spellings
from searcher import Document, Index
from tests.support import require, write

INSTALLED = Path("/usr/share/wordnet")


@pytest.fixture(scope="module")
def wordnet():
    return WordNet.open(bundled("wordnet"))


def linked(wordnet, text):
    mentions, words = wordnet.link(Tokens.from_texts([text])), spellings(text)
    return {
        " ".join(words[start:end]): wordnet.title(concept)
        for start, end, concept in zip(
            mentions.starts, mentions.ends, mentions.concepts, strict=True
        )
    }


def related(wordnet, rows, columns):
    numbers = ([wordnet.named(name)[0] for name in names] for names in (rows, columns))
    return wordnet.relatedness(*(np.array(each, np.int64) for each in numbers))


@pytest.mark.parametrize(
    ("phrase", "synset"),
    [
        ("data processor", "computer.n.01"),
        ("Heart Attacks", "heart_attack.n.01"),
        ("mice", "mouse.n.01"),
        ("cities", "city.n.01"),
        ("saw", "see.v.01"),
        ("building", "building.n.01"),
        ("blew up", "explode.v.01"),
        ("bank", "bank.n.01"),
    ],
)
def test_a_phrase_links_whole_in_any_inflection_to_its_most_frequent_sense(wordnet, phrase, synset):
    assert linked(wordnet, phrase) == {phrase: synset}


def test_no_phrase_crosses_a_sentence(wordnet):
    assert list(linked(wordnet, "Her heart. Attacks")) == ["heart", "Attacks"]


def test_stop_words_link_only_as_acronyms(wordnet):
    assert list(linked(wordnet, "A doctor who was in the WHO")) == ["doctor", "WHO"]
    assert linked(wordnet, "") == {}


def test_a_concept_is_named_by_its_title_or_a_phrase(wordnet):
    assert wordnet.named("Dog.n.01") == wordnet.named("DOGS") != []
    assert wordnet.named("dog zzz") == wordnet.named("") == []


def test_relatedness_is_1_with_itself_and_0_across_parts_of_speech(wordnet):
    names = ["dog.n.01", "eat.v.01", "good.a.01", "bad.a.01", "quickly.r.01"]
    np.testing.assert_array_equal(related(wordnet, names, names), np.eye(5))
    assert related(wordnet, [], names).shape == (0, 5)


def test_relatedness_is_symmetric_whatever_else_is_in_the_block(wordnet):
    concepts = np.random.default_rng(0).integers(len(wordnet), size=300)
    square = wordnet.relatedness(concepts, concepts)
    np.testing.assert_array_equal(square, square.T)
    np.testing.assert_array_equal(
        wordnet.relatedness(concepts, concepts[[7, 7]]), square[:, [7, 7]]
    )
    assert square.min() == 0 and square.max() == 1


@pytest.mark.slow
def test_relatedness_is_nltks_lch_scaled_to_1(wordnet):
    require((INSTALLED / "data.noun").exists(), "no WordNet: apt-get install wordnet-base")
    sample = np.random.default_rng(0).integers(len(wordnet), size=400)
    with read_wordnet(INSTALLED) as reader:
        reader._max_depth = {("n", False): 19, ("v", True): 13}  # nltk takes long to find these
        for part, depth in ("n", 19), ("v", 13):
            names = [name for name in map(wordnet.title, sample) if f".{part}." in name][:40]
            synsets = [reader.synset(name) for name in names]
            expected = [
                [a.lch_similarity(b, simulate_root=False) or 0 for b in synsets] for a in synsets
            ]
            scaled = np.maximum(expected, 0) / math.log(2 * depth)
            np.testing.assert_allclose(related(wordnet, names, names), scaled, atol=1e-6)


@pytest.fixture
def database(tmp_path):
    notice = "  1 WordNet 0.1 Copyright nobody\n"
    root, below = len(notice), len(notice) + 80
    nouns = [
        f"{root:08} 03 n 01 bird 0 000 | flies",
        f"{below:08} 03 n 02 goose 0 honker 0 001 @ {root:08} n 0000 | honks",
    ]
    files = dict.fromkeys(FILES, "") | {
        "data.adj": notice,
        "data.noun": notice + "".join(f"{line:79}\n" for line in nouns),
        "index.noun": "".join(
            f"{entry} n 1 0 1 0 {offset:08}\n"
            for entry, offset in [("bird", root), ("goose", below), ("honker", below)]
        ),
        "noun.exc": "geese goose\n",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content, newline="\n")
    return tmp_path


def test_a_database_compiles_with_its_licence(database, tmp_path, run):
    (facts,) = run("kb", "wordnet", database, "--out", "out", "--json").rows
    assert facts["concepts"] == 2
    compiled = WordNet.open(tmp_path / "out")
    assert linked(compiled, "birds: geese and honkers") == {
        "birds": "bird.n.01",
        "geese": "goose.n.01",
        "honkers": "goose.n.01",
    }
    assert compiled.taxonomy.distances(np.array([0]), np.array([0, 1])).tolist() == [[0, 1]]
    assert (tmp_path / "out" / "LICENSE").read_text() == "WordNet 0.1 Copyright nobody\n"


def test_an_index_takes_a_compiled_folder_as_its_knowledge_base(database):
    compile_wordnet(database, Path("out"))
    with Index() as index:
        index.add([Document("geese", "Geese fly south."), Document("bank", "The bank closed.")])
        index.update(kb="out")
        (hit,) = index.search("honkers", where="concept:goose.n.01", measure="huang", explain=True)
    assert (hit.id, hit.explanation.concepts) == ("geese", ("goose.n.01",))


def test_a_folder_that_holds_something_else_is_left_alone(database, run):
    licence = write("mine/LICENSE", "Mine.")
    assert run("kb", "wordnet", database, "--out", "mine").failed_with("holds something else")
    assert licence.read_text() == "Mine."


@pytest.mark.parametrize("name", ["data.noun", "index.noun", "cntlist.rev"])
def test_a_damaged_database_is_named(database, run, name):
    (database / name).write_text("not WordNet\n")
    assert run("kb", "wordnet", database, "--out", "out").failed_with("is damaged")
    assert not Path("out").exists()


def test_a_folder_that_is_no_database_is_refused(tmp_path):
    with pytest.raises(SearcherError, match="is not a WordNet database"):
        compile_wordnet(tmp_path, tmp_path / "out")


def test_a_newer_format_is_refused(tmp_path):
    write_arrays(tmp_path / "wordnet.arrays", {}, {"format": 3})
    with pytest.raises(SearcherError, match="Upgrade searcher"):
        WordNet.open(tmp_path)
