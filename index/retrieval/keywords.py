"""Keywords: a document's filterable values, each spelt as `field:`, a kind and a value.

These strings are stored, so a change to them needs a new `DERIVATION`.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from enum import StrEnum
from functools import cache, lru_cache

from index.retrieval.keyword_values import is_zero_padded, period_of, sortable_number, sortable_time
from index.retrieval.names import PEOPLE, Name, field_role, find_names
from index.text.documents import LABEL_STATUS, READ_AS, SUGGESTED, Document
from index.text.language import Language
from index.text.people import given_name_first, split_people
from index.text.words import normalise, split_words

CONCEPT, ID, LABEL, MODIFIED = "concept", "id", "label", "modified"
PATH, TEXT, TITLE = "path", "text", "title"
LANGUAGE = "language"  # Records may have this field too, and a filter then reads both.
BUILT_IN = frozenset({CONCEPT, ID, LABEL, MODIFIED, PATH, TEXT, TITLE})
MAX_VALUE_LENGTH = 200  # characters of metadata; more is prose, which nobody types out in a filter
MAX_TITLE_LENGTH = 1_000  # characters; more is a text in the wrong column
REMEMBERED = 50_000  # field names, people and title words; about 10 MB

_NOT_IN_A_NAME = re.compile(r"\W+")
_DIGIT = re.compile(r"\d")
_SEPARATED_DIGITS = re.compile(r"\d[.,/-] ?\d")


class Kind(StrEnum):
    """The type of a keyword's value.

    Within one field and kind, keywords sort as their values do.
    """

    TEXT = "="
    NUMBER = "#"
    TIME = "@"
    STAMP = "^"
    """The time that a number such as 20240315 stands for, should a filter take it for a date."""
    POSSIBLE_NUMBER = "?#"
    POSSIBLE_TIME = "?@"
    """The two possible kinds hold each reading of an ambiguous value."""
    CONVENTION = "!"
    """The decimal mark, or the order of day and month, that a value is known to have."""
    TOKENS = "~"
    """Normalised words in order, each between spaces."""


SUGGESTED_KEYWORD = f"{LABEL_STATUS}:{Kind.TEXT}{SUGGESTED}"


def keywords_of(document: Document, language: Language) -> list[str]:
    """Return a document's keywords, unordered and perhaps with repeats."""
    return neutral_keywords(document) + keywords_in(language, document)


def keywords_in(language: Language, document: Document) -> list[str]:
    """Return those of a document's keywords that depend on its language."""
    title = _title_keywords(document.title[:MAX_TITLE_LENGTH], language) if document.title else []
    return [language_keyword(language), *title]


def neutral_keywords(document: Document) -> list[str]:
    """Return those of a document's keywords that are the same in every language."""
    keywords = [keyword(ID, Kind.TEXT, document.id)]
    if document.label:
        keywords.append(keyword(LABEL, Kind.TEXT, caseless(document.label)))
    if document.path:
        keywords.append(keyword(PATH, Kind.TEXT, composed(document.path)))
    if document.modified is not None:
        keywords.append(keyword(MODIFIED, Kind.TIME, sortable_time(document.modified)))
    conventions = document.metadata.get(READ_AS)
    for name, text in _scalars(document):
        field = _metadata_field(name)
        if len(text) <= MAX_VALUE_LENGTH:
            convention = str(conventions.get(name)) if isinstance(conventions, Mapping) else None
            keywords += _metadata_keywords(field, text, convention)
            keywords += _convention_keywords(field, text, convention)
        if field_role(field) in PEOPLE:
            keywords += _people_keywords(field, text)
    return keywords + [name.keyword for name in names_in(document)]


def names_in(document: Document) -> Iterator[Name]:
    """Yield the names by which a typed query finds the document."""
    return find_names(document, ((_metadata_field(n), text) for n, text in _scalars(document)))


def keyword(field: str, kind: Kind, value: str = "") -> str:
    return f"{field}:{kind}{value}"


@cache
def language_keyword(language: Language) -> str:
    """Return the keyword of the documents analysed in a language. No record's field is so named."""
    return keyword(f"_{LANGUAGE}", Kind.TEXT, language.code)


def after_all(prefix: str) -> str:
    """Return the first string past those that start with `prefix`."""
    return prefix[:-1] + chr(ord(prefix[-1]) + 1)


def field_name(name: str) -> str:
    """Return a field's name as a filter spells it: `Release Year` becomes `release_year`."""
    return _NOT_IN_A_NAME.sub("_", caseless(name)).strip("_") or "_"


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def caseless(text: str) -> str:
    return " ".join(composed(text.casefold()).split())


def _scalars(document: Document) -> Iterator[tuple[str, str]]:
    """Yield each value of the metadata as text, with its key. A list gives each of its items."""
    for name, values in document.metadata.items():
        for value in values if isinstance(values, list | tuple) else (values,):
            if isinstance(value, str | int | float) and (text := str(value).strip()):
                yield name, text


@lru_cache(REMEMBERED)
def _people_keywords(field: str, value: str) -> list[str]:
    """Return the addresses, domains, names and words of names in a field such as `from`."""
    people, addresses = split_people(value)
    found = [*addresses, *(address.partition("@")[2] for address in addresses)]
    for person in people:
        surname = person.spelling.partition(",")[0]
        found += [person.spelling, given_name_first(person.spelling), surname]
        found += [*split_words(person.spelling), *person.words]  # with and without accents
    values = dict.fromkeys(map(caseless, found))
    return [keyword(field, Kind.TEXT, each) for each in values if 0 < len(each) <= MAX_VALUE_LENGTH]


def _title_keywords(title: str, language: Language) -> list[str]:
    stems, token_sequence = list[str](), [keyword(TITLE, Kind.TOKENS)]
    for own_stems, own_tokens in (_title_parts(word, language) for word in title.split()):
        stems += own_stems
        token_sequence += own_tokens
    return [*stems, " ".join([*token_sequence, ""])]


@lru_cache(REMEMBERED)
def _title_parts(spelling: str, language: Language) -> tuple[list[str], list[str]]:
    """Return the stem keywords and the normalised words of a string without spaces."""
    words = split_words(spelling)
    stems = [keyword(TITLE, Kind.TEXT, stem) for word in words if (stem := language.stem(word))]
    return stems, [normalise(word) for word in words]


@lru_cache(REMEMBERED)
def _metadata_field(name: str) -> str:
    field = field_name(str(name))
    return f"metadata_{field}" if field in BUILT_IN else field


def _metadata_keywords(field: str, text: str, convention: str | None) -> list[str]:
    """Return a value's keywords. Its spelling decides, so a CSV file and its JSON twin agree."""
    as_text = keyword(field, Kind.TEXT, caseless(text))
    if not _DIGIT.search(text):
        return [as_text]
    # A search needs this module, but not the patterns that these two compile.
    from index.text.dates import read_date
    from index.text.numbers import DECIMAL_COMMA, read_number

    if convention != DECIMAL_COMMA and (number := sortable_number(text)):
        keywords = [keyword(field, Kind.NUMBER, number), *_stamp_keywords(field, text)]
        return [*keywords, as_text] if is_zero_padded(text) else keywords
    if period := period_of(text):
        return [keyword(field, Kind.TIME, sortable_time(period[0]))]
    readings = read_number(text)
    if not readings and (times := {*map(sortable_time, read_date(text, convention))}):
        kind = Kind.TIME if len(times) == 1 else Kind.POSSIBLE_TIME
        return [as_text, *(keyword(field, kind, time) for time in times)]
    plain = [readings[convention]] if convention in readings else readings.values()
    numbers = {*filter(None, map(sortable_number, plain))}
    kind = Kind.NUMBER if len(numbers) == 1 else Kind.POSSIBLE_NUMBER
    return [as_text, *(keyword(field, kind, n) for n in numbers), *_stamp_keywords(field, text)]


def _convention_keywords(field: str, text: str, convention: str | None) -> list[str]:
    """Return the convention that a value shows, by which a filter's own values are then read."""
    if not _SEPARATED_DIGITS.search(text):
        return []
    from index.text.dates import possible_orders
    from index.text.numbers import read_number

    possible = set(read_number(text)) or possible_orders(text)
    known = possible if len(possible) == 1 else possible & {convention}
    return [keyword(field, Kind.CONVENTION, each) for each in known]


def _stamp_keywords(field: str, text: str) -> list[str]:
    from index.text.dates import read_serial, read_stamp

    seconds = read_stamp(text)
    if seconds is None and "date" in field.split("_"):  # Most five-digit numbers are no dates.
        seconds = read_serial(text)
    return [] if seconds is None else [keyword(field, Kind.STAMP, sortable_time(seconds))]
