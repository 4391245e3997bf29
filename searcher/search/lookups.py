"""Looks up the documents that a short query names: by an id, a DOI, a number or a person."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from index.readers.identity import spellings
from index.retrieval.filters.tree import And, Between, Condition, Keyword, Or, Phrase, leaves
from index.retrieval.keyword_values import sortable_number
from index.retrieval.keywords import ID, TEXT, Kind, after_all, keyword, names_in
from index.retrieval.names import PEOPLE, Name, Role, initial_key, name_keyword, title_key
from index.store.collection import Filter
from index.text.codes import code_key, code_keys, find_codes, looks_like_code
from index.text.documents import Document
from index.text.people import Person
from index.text.tokens import NO_STEM, Tokens
from index.text.words import split_words
from searcher.search.hits import Ranking
from searcher.search.ranking import Queries, Ranker, Request, has_words
from searcher.search.searching import list_documents, rank

MAX_WORDS = 12  # A longer query is a text, and the names in it are only its words.
MIN_LONE_DIGITS = 6  # among other words, a shorter number is a year, a port or an amount
TEXTS_PER_NAME = 2  # A word that more texts have, for each record that it names, is no name.

_CITATION_WORDS = re.compile(r"\b(?:et al|and|by)\b|&")
_YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d\b")
_PUNCTUATION = "\"'“”‘’()[]<>,.;:?!"


@dataclass(frozen=True)
class Lookup:
    """One way in which a query may name documents."""

    condition: Condition
    is_exact: bool = True
    """If false, the name only favours the documents that match the rest of the query too."""
    words: str = ""
    """The words of a person's name that may be meant as ordinary words."""


def find_lookups(ranker: Ranker, text: str) -> list[Lookup]:
    """Return the ways in which a typed query names documents of the index, the surest first."""
    if not 0 < len(text.split()) <= MAX_WORDS:
        return []
    whole = " ".join(text.split())
    of_whole = [*_read_as_code(ranker, whole), *_read_as_person(whole)]
    of_parts = [*_read_parts(ranker, whole)] if " " in whole else []

    def count(condition: Condition) -> int:
        return len(ranker.snapshot.doc_ids(Filter(condition=condition)))

    def holds(lookup: Lookup) -> bool:
        named = count(lookup.condition)
        return named > 0 and _count_texts(ranker, lookup.words) <= TEXTS_PER_NAME * named

    # Most queries name nothing, and one look at the index settles that.
    if not count(Or(tuple(each.condition for each in [*of_whole, *of_parts]))):
        return []
    return [*filter(holds, of_whole)] or [*filter(holds, of_parts)]


def rank_named(
    ranker: Ranker, query: Queries, text: str, lookups: list[Lookup], request: Request
) -> tuple[Ranking, list[str]]:
    """Rank the named documents that pass the filter. Also return how their texts spell the name."""
    rankings, in_texts = [], list[str]()
    for lookup in lookups:
        ranking = _rank_holders(ranker, query, lookup, request)
        documents = ranker.snapshot.documents(ranking.doc_ids)
        names = [_find_match(document, lookup, text) for document in documents]
        in_texts += [name.spelling for name in names if name.field == TEXT]
        hits = [
            replace(hit, matched=name.field, score=1.0 if lookup.is_exact else hit.score)
            for hit, name in zip(ranking.hits, names, strict=True)
        ]
        # AB-123 and AB1-23 share a key, so the one that is spelt as it was typed comes first.
        differs = [lookup.is_exact and n.spelling.casefold() not in text.casefold() for n in names]
        rankings.append(ranking.with_hits(hits).take(np.argsort(differs, kind="stable")))
    return Ranking.chain(rankings, request.top), in_texts


def _rank_holders(ranker: Ranker, query: Queries, lookup: Lookup, request: Request) -> Ranking:
    floor = None if lookup.is_exact else max(request.min_score or 0, ranker.weak_score() or 0)
    doc_filter = replace(request.doc_filter, condition=lookup.condition)
    narrowed = replace(request, doc_filter=doc_filter, min_score=floor)
    if not has_words(query.batch):  # A name may be a stop word, as He and Do are.
        return list_documents(ranker, narrowed)
    return rank(ranker, query, narrowed)[0]


def _find_match(document: Document, lookup: Lookup, text: str) -> Name:
    """Return the name by which the look-up found the document."""
    wanted = {leaf.keyword for leaf in leaves(lookup.condition) if isinstance(leaf, Keyword)}
    if keyword(ID, Kind.TEXT, document.id) in wanted:
        return Name("", ID, text)
    names = names_in(document)
    return next((name for name in names if name.keyword in wanted), Name("", TEXT, code_key(text)))


def _read_as_code(ranker: Ranker, text: str) -> Iterator[Lookup]:
    ids = [text] if ranker.exact_ids or "." not in text else spellings(text)
    keys = [*code_keys(text), *code_keys(text.strip(_PUNCTUATION))]
    yield Lookup(Or(tuple(Keyword(keyword(ID, Kind.TEXT, id)) for id in ids)))
    yield Lookup(_any_name(Role.ID, keys))
    yield Lookup(_any_name(Role.IDENTIFIER, [*keys, title_key(text)]))
    mentions = _any_name(Role.MENTION, keys)
    yield Lookup(_or_in_text(ranker, mentions, text) if looks_like_code(text) else mentions)


def _read_as_person(text: str) -> Iterator[Lookup]:
    """Read the query as `Lee`, `Ann Lee`, `Lee AB`, `Lee et al. 2019` or an address."""
    numbers = filter(None, map(sortable_number, _YEAR.findall(text)))
    years = [Keyword(keyword("year", Kind.NUMBER, number)) for number in numbers]
    person = Person.parse(_CITATION_WORDS.sub(" ", _YEAR.sub(" ", text)).strip(" ,()"))
    words = text if text.islower() else ""  # A capital says that a name is meant.
    for role in PEOPLE:
        if "@" in text or "." in text:
            yield Lookup(_any_name(role, [text.casefold().strip("<>@")]))
        for condition in _match_person(role, person):
            yield Lookup(And((condition, *years)), words=words)


def _match_person(role: Role, person: Person) -> Iterator[Condition]:
    """Yield the conditions that a document has the person in this role, the surest first."""
    if not person.words:
        return
    *given, surname = person.words
    has_words = And(tuple(Keyword(name_keyword(role, word)) for word in person.words))
    if given:  # Ann Lee may be filed as Lee, A.
        yield Or((has_words, _any_name(role, [initial_key(surname, given[0], only_initial=True)])))
    elif person.initials:
        yield _any_name(role, [initial_key(surname, person.initials)])
    else:  # Thomas is a surname before it is a given name.
        with_initial = name_keyword(role, f"{surname} ")
        yield And((has_words, Between(with_initial, after_all(with_initial))))
        yield has_words


def _read_parts(ranker: Ranker, text: str) -> Iterator[Lookup]:
    """Read a code or a person among other words, as in `is DEPOT-587 fixed` or `Lee on moths`."""
    parts = dict.fromkeys([*find_codes(text), *(p.strip(_PUNCTUATION) for p in text.split())])
    keys = [key for part in parts if _stands_out(part) for key in code_keys(part)]
    if keys:
        yield from (Lookup(_any_name(role, keys)) for role in (Role.ID, Role.IDENTIFIER))
    if numbers := [key for key in keys if key.isdigit()]:
        yield Lookup(_any_name(Role.MENTION, numbers))
    language = ranker.snapshot.knowledge.language
    runs = groupby(split_words(text), lambda word: word.istitle() and bool(language.stem(word)))
    for words in ([*run] for is_name, run in runs if is_name):
        for name in dict.fromkeys([" ".join(words), words[-1]]):
            conditions = _match_person(Role.AUTHOR, Person.parse(name))
            yield from (Lookup(each, is_exact=False, words=name) for each in conditions)


def _stands_out(part: str) -> bool:
    """Return whether a part of a query is a code that no ordinary sentence would have."""
    key = code_key(part)
    if key.isdigit():
        return len(key) >= MIN_LONE_DIGITS and looks_like_code(part)
    return looks_like_code(part) or bool(re.fullmatch(r"[A-Z]{2,}-\d+|.*10\.\d{4,}/.+", part))


def _any_name(role: Role, keys: list[str]) -> Condition:
    return Or(tuple(Keyword(name_keyword(role, key)) for key in dict.fromkeys(keys)))


def _or_in_text(ranker: Ranker, condition: Condition, code: str) -> Condition:
    """Widen a condition to the texts that have a code as it was typed, or without separators."""
    ways = [condition]
    for spelling in dict.fromkeys([code, *code_keys(code)]):
        for language in ranker.snapshot.knowledge.languages.every:
            tokens = Tokens.from_texts([spelling], language)
            words = tuple((word,) for word in tokens.sequence.values.tolist())
            ways.append(Phrase(words, tuple(tokens.stems[tokens.stems != NO_STEM].tolist())))
    return Or(tuple(dict.fromkeys(ways)))


def _count_texts(ranker: Ranker, words: str) -> int:
    """Return how many texts have the rarest of these words, or 0 if there is none."""
    terms = Tokens.from_texts([words], ranker.snapshot.knowledge.language).words.terms
    return min(ranker.snapshot.frequencies("words", terms).tolist(), default=0)
