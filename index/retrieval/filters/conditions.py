"""The conditions that a typed value or range stands for in each field."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Protocol

from index.base.errors import SearcherError
from index.knowledge.knowledge import Knowledge
from index.retrieval.filters.ranges import (
    Occurs,
    Range,
    disambiguate,
    metadata_in,
    modified_in,
    only,
    require_comparable,
    require_unambiguous,
)
from index.retrieval.filters.tree import (
    And,
    Between,
    Condition,
    FilterError,
    Keyword,
    Or,
    Pattern,
    Phrase,
    Term,
    having,
)
from index.retrieval.keyword_values import is_zero_padded, period_of, sortable_number
from index.retrieval.keywords import (
    CONCEPT,
    ID,
    LABEL,
    LANGUAGE,
    MODIFIED,
    PATH,
    TEXT,
    TITLE,
    Kind,
    after_all,
    caseless,
    composed,
    keyword,
    language_keyword,
)
from index.text.language import Language
from index.text.tokens import NO_STEM, Tokens
from index.text.words import normalise, split_words

MAX_STARS = 8  # in one value; each multiplies the states of a server's automaton
MAX_PHRASE_WORDS = 16  # each inflection of each is a clause on a server


class PhraseDictionary(Protocol):
    """A collection's key phrases, as far as a `phrase:` filter needs them."""

    def find_wordings(self, typed: str) -> Sequence[tuple[tuple[int, ...], ...]]:
        """Return each way in which a text may write the phrase, in the form of `Phrase.words`."""


def any_of(parts: Sequence[Condition]) -> Condition:
    distinct = tuple(dict.fromkeys(parts))
    return distinct[0] if len(distinct) == 1 else Or(distinct)


def equal_to(
    field: str, value: str, quoted: bool, knowledge: Knowledge, occurs: Occurs
) -> Condition:
    """Return the condition for `field:value`."""
    if not quoted and "*" in value:
        return _like(field, value)
    if field == TEXT:
        return _in_each(knowledge.languages.every, partial(_in_text, value, quoted))
    if field == TITLE:
        return _in_each(knowledge.languages.every, partial(_in_title, value, quoted))
    if field == CONCEPT:
        if named := knowledge.concepts.named(value):
            return any_of([Term("concepts", concept) for concept in named])
        raise FilterError(
            f"no concept is named {value!r}", "See a text's concepts with: searcher concepts FILE"
        )
    if field == MODIFIED:
        return modified_in(Range(field, value, value))
    if field == ID:
        return any_of([Keyword(keyword(ID, Kind.TEXT, id)) for id in _as_typed_or_absolute(value)])
    if field == PATH:
        paths = [keyword(PATH, Kind.TEXT, composed(path)) for path in _as_typed_or_absolute(value)]
        folders = [path.removesuffix(os.sep) + os.sep for path in paths]
        return any_of([*map(Keyword, paths), *(Between(name, after_all(name)) for name in folders)])
    as_text = Keyword(keyword(field, Kind.TEXT, caseless(value)))
    if field == LANGUAGE:
        try:
            return Or((as_text, Keyword(language_keyword(Language.named(value)))))
        except SearcherError as error:
            if not occurs(having(field)):
                raise FilterError(
                    f"there is no language {value!r}", "Write one such as language:de"
                ) from error
    if field == LABEL or is_zero_padded(value):
        return as_text
    value = disambiguate(field, value, occurs)
    require_unambiguous(field, value, occurs)
    ways = metadata_in(Range(field, value, value))
    is_never_text = sortable_number(value) or period_of(value)
    return any_of(ways if is_never_text else [as_text, *ways])


def between(typed: Range, occurs: Occurs) -> Condition:
    """Return the condition for a range: of numbers or dates if its bounds are, else of text."""
    field = typed.field
    if field in (TEXT, TITLE, CONCEPT):
        raise FilterError(f"{field} takes no range", "Try a field such as modified:[2024 to]")
    if not typed.bounds:
        return having(field)
    if field == MODIFIED:
        return modified_in(typed)
    if field not in (ID, LABEL, PATH):
        low, high = (each and disambiguate(field, each, occurs) for each in (typed.low, typed.high))
        require_comparable(typed := replace(typed, low=low, high=high), occurs)
        if ways := metadata_in(typed):
            return any_of(ways)
    return any_of(typed.over(lambda value: only(_stored_form(field, value)), Kind.TEXT))


def with_key_phrase(value: str, quoted: bool, phrases: PhraseDictionary) -> Condition:
    """Return the condition for `phrase:value`.

    The words need not be a key phrase, so a saved filter still works after the collection changes.
    """
    if not quoted and "*" in value:
        raise FilterError(f"{value!r} has a wildcard, which phrases lack", "Join phrases with OR")
    if len(_require_words(value)) > MAX_PHRASE_WORDS:
        raise FilterError(f"a phrase has more than {MAX_PHRASE_WORDS} words", "Shorten it")
    return any_of([Phrase(wording, ()) for wording in phrases.find_wordings(value)])


def _in_each(languages: Sequence[Language], read: Callable[[Language], Condition]) -> Condition:
    """Return the condition that a document has a value, as its own language stems it."""
    by_reading = dict[Condition, list[Condition]]()
    for language in languages:
        by_reading.setdefault(read(language), []).append(Keyword(language_keyword(language)))
    if len(by_reading) == 1:
        return next(iter(by_reading))
    return Or(tuple(And((reading, any_of(own))) for reading, own in by_reading.items()))


def _in_text(value: str, quoted: bool, language: Language) -> Condition:
    _require_words(value)
    tokens = Tokens.from_texts([value], language)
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
    if words := split_words(value):
        return words
    raise FilterError(f"{value!r} holds no word", "The operators are AND, OR and NOT")


def _like(field: str, value: str) -> Condition:
    if value == "*" and field not in (TEXT, CONCEPT):
        return having(field)
    if field in (TEXT, TITLE, CONCEPT, MODIFIED):
        raise FilterError(
            f"{value!r} has a wildcard, which only label, id, path and metadata take",
            "Join the alternatives with OR",
        )
    if value.count("*") > MAX_STARS:
        raise FilterError(f"{value!r} has more than {MAX_STARS} wildcards", "Use fewer")
    spellings = _as_typed_or_absolute(value) if field in (ID, PATH) else [value]
    patterns = [keyword(field, Kind.TEXT, _stored_form(field, each)) for each in spellings]
    return any_of([Pattern(tuple(pattern.split("*"))) for pattern in patterns])


def _as_typed_or_absolute(value: str) -> list[str]:
    """Return a path as typed and as an absolute path, since tables show ids as relative paths."""
    return [value] if value.startswith("*") else [value, os.path.normpath(Path.cwd() / value)]


def _stored_form(field: str, value: str) -> str:
    return value if field == ID else composed(value) if field == PATH else caseless(value)
