"""What a value or a range means in each field."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from index.analysis.key_phrases.dictionary import KeyPhrases
from index.knowledge.knowledge import Knowledge
from index.retrieval.filters.tree import (
    Between,
    Condition,
    FilterError,
    Keyword,
    Or,
    Pattern,
    Phrase,
    Term,
)
from index.retrieval.keyword_values import period_of, sortable_number, sortable_time
from index.retrieval.keywords import (
    CONCEPT,
    ID,
    LABEL,
    MODIFIED,
    PATH,
    TEXT,
    TITLE,
    Kind,
    after_all,
    caseless,
    composed,
    keyword,
)
from index.text.language import Language
from index.text.tokens import NO_STEM, Tokens
from index.text.words import normalise, words_of

MAX_STARS = 8  # in one value; each multiplies the states of a server's automaton
MAX_PHRASE_WORDS = 16  # each inflection of each is a clause on a server

Extent = tuple[str, str]
"""The first stored value that a typed one covers, and the first after those."""

_PACKED_DATE = re.compile(r"(\d{4})(\d\d)(\d\d)?")  # as Whoosh spells dates


def any_of(parts: Sequence[Condition]) -> Condition:
    distinct = tuple(dict.fromkeys(parts))
    return distinct[0] if len(distinct) == 1 else Or(distinct)


def having(field: str) -> Between:
    """Any value at all."""
    return Between(f"{field}:", after_all(f"{field}:"))


def equal_to(field: str, value: str, quoted: bool, knowledge: Knowledge) -> Condition:
    if not quoted and "*" in value:
        return _like(field, value)
    if field == TEXT:
        return _in_text(value, quoted, knowledge.language)
    if field == TITLE:
        return _in_title(value, quoted, knowledge.language)
    if field == CONCEPT:
        if named := knowledge.concepts.named(value):
            return any_of([Term("concepts", concept) for concept in named])
        raise FilterError(
            f"no concept is named {value!r}. See a text's concepts with: searcher concepts FILE"
        )
    if field == MODIFIED:
        return between(field, value, value)
    if field == ID:
        return any_of([Keyword(keyword(ID, Kind.TEXT, id)) for id in _as_typed_or_absolute(value)])
    if field == PATH:
        paths = [keyword(PATH, Kind.TEXT, composed(path)) for path in _as_typed_or_absolute(value)]
        folders = [path.removesuffix(os.sep) + os.sep for path in paths]
        return any_of([*map(Keyword, paths), *(Between(name, after_all(name)) for name in folders)])
    if field != LABEL and (_number(value) or _time(value)):
        return between(field, value, value)
    return Keyword(keyword(field, Kind.TEXT, caseless(value)))


def between(
    field: str, low: str | None, high: str | None, with_low: bool = True, with_high: bool = True
) -> Condition:
    """`2024` is a number and a year, so it bounds both: a field's own values tell which counts."""
    if field in (TEXT, TITLE, CONCEPT):
        raise FilterError(f"{field} takes no range. Try a field such as modified:[2024 to]")

    def ranges(kind: Kind, extent_of: Callable[[str], Extent | None]) -> list[Condition]:
        heading = keyword(field, kind)
        first = None if low is None else extent_of(low)
        last = None if high is None else extent_of(high)
        if (low is not None and not first) or (high is not None and not last):
            return []
        start = heading + first[0 if with_low else 1] if first else heading
        end = heading + last[1 if with_high else 0] if last else after_all(heading)
        return [Between(start, end)]

    if low is None and high is None:
        return having(field)
    if field == MODIFIED:
        if dates := ranges(Kind.TIME, lambda value: _time(_unpacked(value))):
            return dates[0]
        wrong = next(bound for bound in (low, high) if bound and not _time(_unpacked(bound)))
        raise FilterError(f"{wrong!r} is not a date. Write 2024, 2024-03 or 2024-03-15T09:30")
    typed = ranges(Kind.NUMBER, _number) + ranges(Kind.TIME, _time)
    if typed and field not in (ID, LABEL, PATH):
        return any_of(typed)
    return any_of(ranges(Kind.TEXT, lambda value: _only(_stored_form(field, value))))


def with_key_phrase(value: str, quoted: bool, phrases: KeyPhrases) -> Condition:
    """Any words will do, so that a saved filter still works once they are no key phrase."""
    if not quoted and "*" in value:
        raise FilterError(f"{value!r} has a wildcard, which phrases lack. Join phrases with OR")
    if len(_require_words(value)) > MAX_PHRASE_WORDS:
        raise FilterError(f"a phrase has more than {MAX_PHRASE_WORDS} words. Shorten it")
    return any_of([Phrase(wording, ()) for wording in phrases.wordings_of(value)])


def _in_text(value: str, quoted: bool, language: Language) -> Condition:
    _require_words(value)
    tokens = Tokens.of([value], language)
    words, stems = tokens.sequence.values.tolist(), tokens.stems[tokens.stems != NO_STEM].tolist()
    if len(words) == 1 and stems and not quoted:
        return Term("words", stems[0])
    return Phrase(tuple((word,) for word in words), tuple(dict.fromkeys(stems)))


def _in_title(value: str, quoted: bool, language: Language) -> Condition:
    words = _require_words(value)
    if len(words) == 1 and not quoted and (stem := language.stem(words[0])):
        return Keyword(keyword(TITLE, Kind.TEXT, stem))
    return Pattern((keyword(TITLE, Kind.TOKENS), f" {' '.join(map(normalise, words))} ", ""))


def _require_words(value: str) -> list[str]:
    if words := words_of(value):
        return words
    raise FilterError(f"{value!r} holds no word. The operators are AND, OR and NOT")


def _like(field: str, value: str) -> Condition:
    if value == "*" and field not in (TEXT, CONCEPT):
        return having(field)
    if field in (TEXT, TITLE, CONCEPT, MODIFIED):
        raise FilterError(
            f"{value!r} has a wildcard, which only label, id, path and metadata take. "
            "Join the alternatives with OR"
        )
    if value.count("*") > MAX_STARS:
        raise FilterError(f"{value!r} has more than {MAX_STARS} wildcards. Use fewer")
    spellings = _as_typed_or_absolute(value) if field in (ID, PATH) else [value]
    patterns = [keyword(field, Kind.TEXT, _stored_form(field, each)) for each in spellings]
    return any_of([Pattern(tuple(pattern.split("*"))) for pattern in patterns])


def _as_typed_or_absolute(value: str) -> list[str]:
    """Tables show a file's id relative to the working directory, so that form is taken too."""
    return [value] if value.startswith("*") else [value, os.path.normpath(Path.cwd() / value)]


def _stored_form(field: str, value: str) -> str:
    return value if field == ID else composed(value) if field == PATH else caseless(value)


def _only(value: str) -> Extent:
    return value, f"{value}\0"


def _number(value: str) -> Extent | None:
    number = sortable_number(value.strip())
    return _only(number) if number else None


def _time(value: str) -> Extent | None:
    period = period_of(value.strip())
    return (sortable_time(period[0]), sortable_time(period[1])) if period else None


def _unpacked(date: str) -> str:
    packed = _PACKED_DATE.fullmatch(date)
    return "-".join(filter(None, packed.groups())) if packed else date
