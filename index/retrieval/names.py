"""Names: what someone types to look a document up, such as its id, its DOI or an author.

They are stored among the keywords, so a change to them needs a new `DERIVATION`. No measure
sees them.
"""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from index.text.codes import code_key, code_keys, find_codes, looks_like_code
from index.text.documents import Document
from index.text.people import Person, split_people
from index.text.words import normalise, split_words

MAX_LENGTH = 120  # characters. Nobody types a longer name
REMEMBERED = 20_000  # fields and people

_AUTHORS = re.compile(
    r"(from|sender|authors?|creators?|editors?|reporter|requester|requestor|submitter|caller|owner"
    r"|customer|client|contact|company|organi[sz]ation|vendor|supplier|\w+_by)"
    r"(_(names?|e_?mail|address))?|e_?mail(_address)?|(first|last|full|user)_?name|surname"
)
_RECIPIENTS = re.compile(r"(to|b?cc|recipients?|assignees?|assigned_to)(_(names?|e_?mail))?")
_IDENTIFIERS = re.compile(
    r"(\w+_)?(id|key|number|no|nr|ref|reference|code|sku|serial|doi|isbn|issn|pmid|pmcid|arxiv"
    r"|url|phone|telephone|tel|mobile|fax)"
)
_JOURNALS = ("journal", "publication_title", "source_title")
_DIGIT = re.compile(r"\d")


class Role(StrEnum):
    """How a name belongs to a document. A look-up lists the documents in this order."""

    ID = "i"
    IDENTIFIER = "k"
    """The value of a field such as `doi` or `order_number`."""
    AUTHOR = "a"
    """A person or body that the document is by or from."""
    RECIPIENT = "r"
    MENTION = "m"
    """A code in the text or in any other field."""


PEOPLE = Role.AUTHOR, Role.RECIPIENT


class Name(NamedTuple):
    keyword: str
    field: str
    spelling: str
    """The name as the document has it."""


def name_keyword(role: Role, key: str) -> str:
    """Return a name's keyword. Its field is empty, so no filter can be typed that meets it."""
    return f":{role}{key}"


def initial_key(surname: str, given: str, *, only_initial: bool = False) -> str:
    """Return the key of a surname with the first letter of a given name.

    `only_initial` marks the people whose given names are not known.
    """
    return f"{surname} {given[0]}{'.' * only_initial}"


def title_key(title: str) -> str:
    return " ".join(map(normalise, split_words(title)))


@lru_cache(REMEMBERED)
def field_role(field: str) -> Role:
    """Return the role of a field's values, given its name as a filter spells it."""
    if _AUTHORS.fullmatch(field):
        return Role.AUTHOR
    if _RECIPIENTS.fullmatch(field):
        return Role.RECIPIENT
    return Role.IDENTIFIER if _IDENTIFIERS.fullmatch(field) else Role.MENTION


def find_names(document: Document, values: Iterable[tuple[str, str]]) -> Iterator[Name]:
    """Yield a document's names, perhaps with repeats. `values` are its metadata, by field."""
    for spelling in _short_ids(document):
        yield Name(name_keyword(Role.ID, code_key(spelling)), "id", spelling)
    for field, value in values:
        role = field_role(field)
        if role in PEOPLE:
            yield from (Name(name_keyword(role, key), field, value) for key in _people_keys(value))
        elif field in _JOURNALS:
            if " " in value and len(value) <= MAX_LENGTH:  # One word is a topic: Addiction.
                yield Name(name_keyword(Role.IDENTIFIER, title_key(value)), field, value)
        elif _DIGIT.search(value) and (role == Role.IDENTIFIER or looks_like_code(value)):
            keys = code_keys(value) if len(value) <= MAX_LENGTH else []
            yield from (Name(name_keyword(role, key), field, value) for key in keys)
    for code in find_codes(document.text):
        yield from (Name(name_keyword(Role.MENTION, key), "text", code) for key in code_keys(code))


def _short_ids(document: Document) -> list[str]:
    """Return a record's id without its file, or a file's name."""
    if document.id != document.path:
        spellings = [document.id.removeprefix(f"{document.path}#")]
    else:
        name = re.split(r"[/\\]", document.id)[-1]
        stem = name.rpartition(".")[0]
        spellings = [name, stem] if looks_like_code(stem) else [name]
    return [each for each in spellings if len(each) <= MAX_LENGTH]


@lru_cache(REMEMBERED)
def _people_keys(value: str) -> list[str]:
    people, addresses = split_people(value)
    keys = [*addresses, *(address.partition("@")[2] for address in addresses)]
    if not people:  # ann.lee@example.org
        people = [Person.parse(address.partition("@")[0]) for address in addresses]
    for person in (each for each in people if each.words):
        *given, surname = person.words
        keys += person.words
        if first := (given[0] if given else person.initials):
            keys += {
                initial_key(surname, first),
                initial_key(surname, first, only_initial=not given),
            }
    return [key for key in keys if len(key) <= MAX_LENGTH]
