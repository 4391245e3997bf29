"""Tells a new version of a document from an unrelated one that has its id or its name.

No decision ever moves to another id because of these tests. They only settle whether two things
with one id are the same thing, and in doubt both are kept.
"""

import re
from itertools import islice, pairwise

from index.base.arrays import hash64

MIN_OVERLAP = 0.5
"""Two versions of a document share more than this part of their word pairs."""
SKETCH_BINS = 64
SKETCHED_WORDS = 1_000  # from the start of a text, so that a deletion stays cheap

_WORD = re.compile(r"\w+")


def sketch_text(text: str) -> str:
    """Return a one-permutation MinHash of the text's word pairs, as hexadecimal digits.

    A sketch outlives its document. It keeps only a byte for each bin, which is too little to
    recover a word. An empty bin is 0.
    """
    words = [match[0].casefold() for match in islice(_WORD.finditer(text), SKETCHED_WORDS)]
    bins = bytearray(SKETCH_BINS)
    for value in sorted(map(hash64, _word_pairs(words or [text])), reverse=True):
        bins[value % SKETCH_BINS] = value // SKETCH_BINS % 255 + 1
    return bins.hex()


def estimate_overlap(first: str, second: str) -> float:
    """Return the share of the emptier sketch's bins that are equal in the other, from 0 to 1."""
    sketches = bytes.fromhex(first), bytes.fromhex(second)
    equal = sum(0 != one == other for one, other in zip(*sketches, strict=False))
    return equal / max(1, min(len(each) - each.count(0) for each in sketches))


def share_wording(first: str, second: str) -> bool:
    """Return whether most of the shorter text's word pairs are in the other."""
    pairs = [_word_pairs(_WORD.findall(text.casefold()) or [text]) for text in (first, second)]
    return len(pairs[0] & pairs[1]) > MIN_OVERLAP * min(map(len, pairs))


def are_versions(first: str, second: str) -> bool:
    """Return whether one text is so surely an edit of the other that it may replace it.

    Two letters from one form also share their wording, but each has names or numbers that the
    other lacks.
    """
    are_two_letters = _has_own_names(first, second) and _has_own_names(second, first)
    return share_wording(first, second) and not are_two_letters


def _has_own_names(text: str, other: str) -> bool:
    """Return whether the text has a number or a capitalised word that the other lacks."""
    known = set(_WORD.findall(other.casefold()))
    return any(word.casefold() not in known for word in _WORD.findall(text) if not _is_plain(word))


def _is_plain(word: str) -> bool:
    return word.isalpha() and word.islower()


def _word_pairs(words: list[str]) -> set[str]:
    return {" ".join(pair) for pair in pairwise(words)} or {*words}
