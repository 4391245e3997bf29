"""A language: its stemmer and stop words."""

import threading
from dataclasses import dataclass
from functools import cache

from Stemmer import Stemmer

from index.base.errors import SearcherError
from index.text.stop_words import STOP_WORDS, comparable, function_words, stop_words, vague_words
from index.text.words import Shape, lower_case, normalise, word_shape

NAMES = dict(
    pair.split(":")
    for pair in """af:afrikaans ar:arabic bg:bulgarian bn:bengali ca:catalan cs:czech cy:welsh
    da:danish de:german el:greek en:english eo:esperanto es:spanish et:estonian eu:basque fa:persian
    fi:finnish fr:french ga:irish gu:gujarati he:hebrew hi:hindi hr:croatian hu:hungarian
    hy:armenian id:indonesian it:italian ja:japanese kn:kannada ko:korean lt:lithuanian lv:latvian
    mk:macedonian ml:malayalam mr:marathi ne:nepali nl:dutch no:norwegian pa:punjabi pl:polish
    pt:portuguese ro:romanian ru:russian sk:slovak sl:slovenian so:somali sq:albanian sr:serbian
    sv:swedish sw:swahili ta:tamil te:telugu th:thai tl:tagalog tr:turkish uk:ukrainian ur:urdu
    vi:vietnamese yi:yiddish zh:chinese""".split()  # noqa: SIM905
)
"""The English name of each language, by its ISO 639-1 code."""
STEMMED = frozenset(
    """ar ca cs da de el en eo es et eu fa fi fr ga hi hu hy id it lt ne nl no pl pt ro ru sr sv ta
    tr yi""".split()  # noqa: SIM905
)
"""The languages that Snowball has a stemmer for. In the others, a word is its own stem."""

AUTOMATIC = "auto"
_CODES = tuple(dict.fromkeys(["en", *NAMES]))  # Their places are stored: add new ones at the end.


@dataclass(frozen=True)
class Language:
    code: str

    @classmethod
    def named(cls, name: str) -> "Language":
        """Return the language with this code, locale (such as `pt-BR`) or English name."""
        wanted = name.strip().lower().replace("_", "-").partition("-")[0]
        for code, english in NAMES.items():
            if wanted in (code, english):
                return cls(code)
        raise SearcherError(
            f"there is no language {name!r}", f"Choose {AUTOMATIC}, or one of: {', '.join(NAMES)}"
        )

    @classmethod
    def numbered(cls, number: int) -> "Language":
        return cls(_CODES[number])

    @property
    def number(self) -> int:
        """The byte that stands for the language in arrays. English is 0."""
        return _CODES.index(self.code)

    @property
    def lists_function_words(self) -> bool:
        return self.code == "en" or bool(function_words(self.code))

    def is_function_word(self, token: str) -> bool:
        """Return whether the token is a stop word, or would be if it were not also a noun."""
        if self.code == "en":
            return normalise(token) in STOP_WORDS
        return comparable(token, self.code) in function_words(self.code)

    def is_vague(self, token: str) -> bool:
        """Return whether a word of another language than English could be said of any subject."""
        return self.code != "en" and comparable(token, self.code) in vague_words(self.code)

    def stem(self, token: str) -> str | None:
        """Return the token's stem, or None for punctuation and stop words."""
        word = normalise(token)
        if word_shape(token) >= Shape.PAUSE or not word:
            return None
        if self.code == "en":
            return stem_english(word)
        if comparable(token, self.code) in stop_words(self.code):
            return None
        if len(word) <= 2 or self.code not in STEMMED:
            return word
        if self.code == "tr":  # Turkish has two kinds of i
            return _stemmers.get(self.code).stemWord(word) or word
        # Suffixes such as -ée and -ções need their accents, so those go afterwards.
        accented = lower_case(token).replace("ı", "i")
        return normalise(_stemmers.get(self.code).stemWord(accented)) or word


ENGLISH = Language("en")


def stem_english(word: str) -> str | None:
    """Return the stem of a normalised English word, or None for a stop word."""
    if word in STOP_WORDS:
        return None
    return word if len(word) <= 2 else _stemmers.get("en").stemWord(word) or word


class _Stemmers(threading.local):
    """The stemmers of one thread. A stemmer has state, so threads cannot share it."""

    def __init__(self) -> None:
        # English uses Porter's stemmer, since knowledge bases hold hashes of its stems.
        self.get = cache(lambda code: Stemmer("porter" if code == "en" else NAMES[code], 0))


_stemmers = _Stemmers()
