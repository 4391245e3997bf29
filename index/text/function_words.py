"""The stop words of languages other than English: Whoosh's lists, less the nouns in them.

A stop word cannot be searched for, so a word stays off the list if it is also an everyday noun.
Its other, frequent use then costs little, because a word that most documents have weighs little.
"""

from functools import cache

from index.text.words import lower_case

_MISSING = {
    "da": "én",
    "es": "cómo cuál cuándo dónde quién quiénes ésa ése ésta éstas éste éstos",
    "fr": "a ceci cela cet cette dès elles ils les là où",
    "it": "é perchè",
    "nl": "één vóór",
    "no": "én òg",
    "pt": "é têm",
}
"""Function words that Whoosh lacks, most of them a listed word with another accent."""

_MOSTLY_NOUNS = {
    "es": "estado estados estada estadas sentido sentidos",
    "fr": "aura auras avions fût étés",
    "hu": "cikk cikkek cikkeket",
    "nl": "wezen",
}
_ALSO_NOUNS = {
    "da": "have mod",
    "de": "waren weg würde",
    "es": "era eras este haya hayas sobre",
    "fr": "as est eu sommes son ton été",
    "hu": "fel",
    "it": "dei era faccia fosse fossi sei",
    "nl": "haar meer waren was wil",
    "no": "dykk mot ved vår",
    "pt": "era eu são",
    "ru": "том три два",
    "sv": "mina vara vår",
}
"""Nouns, names and numbers that are more often a verb form or a particle."""


def comparable(token: str, code: str) -> str:
    """Return the token as stop lists spell it. Accents stay, since `maïs` is not `mais`."""
    word = lower_case(token).casefold().replace("\u00ad", "").replace("ё", "е")
    # Lower-casing does not know which of Turkish's two kinds of i a capital stands for.
    return word.replace("ı", "i").replace("\u0307", "") if code == "tr" else word


@cache
def function_words(code: str) -> frozenset[str]:
    """Return the words that are no part of a key phrase. Many languages have no list."""
    from whoosh.lang.stopwords import stoplists

    listed = " ".join(stoplists.get(code, ()))
    if code == "hu":  # Whoosh's list was decoded with the wrong code page.
        listed = listed.replace("õ", "ő")
    nouns = _words(_MOSTLY_NOUNS.get(code, ""), code)
    return _words(f"{listed} {_MISSING.get(code, '')}", code) - nouns


@cache
def stop_words(code: str) -> frozenset[str]:
    """Return the words that are not indexed."""
    return function_words(code) - _words(_ALSO_NOUNS.get(code, ""), code)


def _words(text: str, code: str) -> frozenset[str]:
    return frozenset(comparable(word, code) for word in text.split())
