"""People's names and addresses, as mail headers, references and tables write them."""

import re
from dataclasses import dataclass

from index.text.words import normalise, split_words

MAX_INITIALS = 3  # capitals in a row, as in PubMed's "Tolkien JRR"

_ADDRESS = re.compile(r"(?<![\w.+='-])([\w.+='-]++@[\w.-]++)")
_BETWEEN_PEOPLE = re.compile(r"[;&|\n]|\sand\s")
_AROUND_A_NAME = " ,;<>()\"'"


@dataclass(frozen=True)
class Person:
    """One name, in normalised words."""

    spelling: str
    words: tuple[str, ...]
    """The words that are spelt out, with the surname last."""
    initials: str

    @classmethod
    def parse(cls, name: str) -> "Person":
        """Read `Ann B. Lee`, `Lee, Ann B.` or `Lee AB`."""
        words, initials = list[str](), ""
        for token in split_words(given_name_first(name)):
            letters = token.replace(".", "")
            is_short = len(letters) <= MAX_INITIALS and letters.isupper() and not name.isupper()
            if letters.isalpha() and (is_short or (len(letters) == 1 and letters.isascii())):
                initials += normalise(letters)
            else:
                words.append(normalise(token))
        return cls(name, tuple(words), initials)


def given_name_first(name: str) -> str:
    """Return `Lee, Ann` as `Ann Lee`, and a name without a comma as it is."""
    surname, _, given = name.partition(",")
    return f"{given.strip()} {surname}".strip()


def split_people(value: str) -> tuple[list[Person], list[str]]:
    """Return the people and the addresses in a value such as `"Lee, Ann" <ann@example.org>`."""
    pieces = _ADDRESS.split(value)
    people = []
    for piece in (part for each in pieces[::2] for part in _BETWEEN_PEOPLE.split(each)):
        names = piece.strip(_AROUND_A_NAME).split(",")
        # One comma parts a surname from a given name, unless both sides are whole names.
        if len(names) == 2 and not all(map(_is_whole_name, names)):
            names = [",".join(names)]
        people += [Person.parse(name.strip(_AROUND_A_NAME)) for name in names]
    return [each for each in people if each.words], [each.casefold() for each in pieces[1::2]]


def _is_whole_name(name: str) -> bool:
    return len(name.split()) > 1 and bool(Person.parse(name).words) and not name.endswith(".")
