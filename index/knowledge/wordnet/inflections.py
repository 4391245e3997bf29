"""The forms that an entry takes in text: WordNet's detachment rules, run forwards.

Listing the forms once, when compiling, leaves linking as a plain look-up. A rule may coin a form
that nobody writes ("goed"); it costs a few bytes and matches nothing.
"""

import re
from collections.abc import Mapping, Sequence

NOUN, VERB, ADJECTIVE, ADVERB = "nvar"
MAX_COMPARED_LENGTH = 7
"""The most letters in an adjective that takes -er and -est. Longer ones take "more"."""

_ENDS_IN_CONSONANT_Y = re.compile(r"[^aeiou]y$").search


def inflections(entry: str, part: str, irregular: Mapping[str, Sequence[str]]) -> set[str]:
    """Return the other forms of an entry, with words joined by "_".

    `irregular` is keyed by base.
    """
    words = entry.split("_")
    head = 0 if part == VERB else len(words) - 1  # "gave up", but "heart attacks"
    forms = [*irregular.get(words[head], ()), *_regular_forms(words[head], part)]
    phrases = {"_".join([*words[:head], form, *words[head + 1 :]]) for form in forms}
    return phrases.union(irregular.get(entry, ())) - {entry}


def _regular_forms(word: str, part: str) -> list[str]:
    if not word[-1:].isalpha() or len(word) < 2:
        return []
    if part == NOUN:
        return [with_s(word), *([f"{word[:-3]}men"] if word.endswith("man") else [])]
    if part == VERB:
        drops_e = word.endswith("e") and not word.endswith(("ee", "oe", "ye"))
        third_person = f"{word}es" if word.endswith("o") else with_s(word)
        return [third_person, _with_e(word, "d"), f"{word[:-1] if drops_e else word}ing"]
    if part == ADJECTIVE and len(word) <= MAX_COMPARED_LENGTH:
        return [_with_e(word, "r"), _with_e(word, "st")]
    return []


def with_s(word: str) -> str:
    if word.endswith(("s", "x", "z", "ch", "sh")) or _ENDS_IN_CONSONANT_Y(word):
        return _with_e(word, "s")
    return f"{word}s"


def _with_e(word: str, ending: str) -> str:
    stem = f"{word[:-1]}i" if _ENDS_IN_CONSONANT_Y(word) else word.removesuffix("e")
    return f"{stem}e{ending}"
