import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from index.base.arrays import to_offsets
from index.text.grams import hash_grams, hash_pairs
from index.text.phrases import choose_longest, find_phrases, phrase_keys, prefix_keys
from index.text.tokens import Packer, SpellingCache, Tokens, find_cases, find_positions
from index.text.words import TOKEN
from tests.kernels.twins import assert_twins_agree, survive_damage

FRAGMENTS = [
    *"aZvVCfsS19.,'&+#!?;([\"|-_@`{ \n\x00\x1c\x85é’¶学😀\ud800",
    *("Mr", "Mrs", "St", "Mt", "Dr", "++", "a.", "1.", "2,", "x'", "7" * 19, "b" * 79),
    *("a." * 8, "1." * 9, "x&" * 3),
]
SPELLINGS = st.lists(st.sampled_from(FRAGMENTS), max_size=9).map("".join)
SENTENCES = st.lists(st.sampled_from(["the", "cat", "The", "Rome", "NATO", "3", ",", ".", "学"]))
TEXTS = st.lists(SENTENCES.map(" ".join), max_size=4)


@settings(max_examples=300)
@given(st.lists(SPELLINGS).map(" ".join))
@example(" ".join(a + b + c for a in FRAGMENTS for b in FRAGMENTS for c in FRAGMENTS[::3]))
def test_a_text_is_parted_as_the_token_pattern_parts_it(text):
    cache = SpellingCache(lambda token: f"{token} ".encode())
    for packer in (Packer(cache, 3), Packer(cache, 10_000)):
        assert packer.pack(text).decode().split() == TOKEN.findall(text)


def test_a_packer_may_be_filled_and_cleared_while_it_waits_for_a_token():
    def pack_token(token):  # Another thread would do this.
        if token.startswith("outer"):
            packer.pack(" ".join(f"inner{number}" for number in range(500)))
        return token.encode()

    packer = Packer(SpellingCache(pack_token), 300)
    assert packer.pack("a outer1 a outer2 outer1") == b"aouter1aouter2outer1"


@given(TEXTS, st.integers(1, 9))
@example(["cat " * 400], 9)
def test_positions_and_cases_agree(texts, step):
    tokens = Tokens.from_texts(texts)
    for marks in (None, np.arange(len(tokens.stems)) % step == 0):
        assert_twins_agree(find_positions, tokens.offsets, tokens.stems, marks)
    assert_twins_agree(find_cases, tokens.offsets, tokens.stems, tokens.shapes)


@given(TEXTS)
def test_word_pairs_agree(texts):
    tokens = Tokens.from_texts(texts)
    assert_twins_agree(hash_pairs, tokens.offsets, tokens.stems, tokens.shapes, tokens.positions)


@given(st.lists(st.integers(0, 9), max_size=5), st.integers(1, 5))
def test_character_grams_agree(sizes, length):
    characters = np.arange(sum(sizes), dtype=np.uint32) ** 3
    assert_twins_agree(hash_grams, to_offsets(sizes), characters, length)


def dictionary(seed, size):
    """Return some token keys, and the keys and prefixes of phrases that occur among them."""
    random = np.random.default_rng(seed)
    keys = np.append(random.integers(1, 5, 60) * 2**60 + 1, 0)
    starts = random.integers(50, size=size)
    spans = keys, starts, starts + random.integers(1, 9, size)
    return keys, np.unique(phrase_keys(*spans)), prefix_keys(*spans)


@given(st.integers(0, 2**32), st.integers(0, 30))
def test_matches_agree(seed, size):
    arrays = dictionary(seed, size)
    assert_twins_agree(find_phrases, *arrays, 8)
    starts, ends, _ = np.random.default_rng(seed).permutation(find_phrases(*arrays, 8), axis=1)
    assert_twins_agree(choose_longest, starts, ends)


def test_damaged_arrays_crash_nothing():
    tokens, arrays = Tokens.from_texts(["The cat of Rome.", "A dog"]), dictionary(0, 20)
    survive_damage(find_positions, tokens.offsets, tokens.stems, tokens.stems > 0)
    survive_damage(find_cases, tokens.offsets, tokens.stems, tokens.shapes)
    survive_damage(hash_pairs, tokens.offsets, tokens.stems, tokens.shapes, tokens.positions)
    survive_damage(hash_grams, tokens.offsets, tokens.word_keys, 2)
    survive_damage(find_phrases, *arrays, 8)
    survive_damage(choose_longest, *find_phrases(*arrays, 8)[:2])
