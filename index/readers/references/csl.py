"""Converts an item of CSL JSON, which Zotero, Pandoc and Crossref write, to a reference."""

import re
from typing import Any

from index.readers.records.lines import Revised
from index.readers.references.fields import reference

_KEYS = {
    "title": "title title-short",
    "abstract": "abstract",
    "doi": "DOI doi",
    "journal": "container-title",
    "type": "type",
    "url": "URL",
}
_DATES = ("issued", "published", "original-date")
_FAMILY = ("non-dropping-particle", "family")
_GIVEN = ("given", "dropping-particle")


def is_csl(item: dict[str, Any]) -> bool:
    people = _listed(item.get("author") or item.get("editor"))
    return "type" in item and (
        "container-title" in item
        or isinstance(item.get("issued"), dict)
        or any(isinstance(each, dict) and {"family", "literal"} & each.keys() for each in people)
    )


def convert_csl(item: dict[str, Any]) -> object:
    """Return the reference, which keeps the item's other plain fields, such as its id."""
    fields = {
        name: [text for key in keys.split() for text in _strings(item.get(key))]
        for name, keys in _KEYS.items()
    }
    fields["abstract"] = fields["abstract"][:1]
    fields["authors"] = [*map(_name, _listed(item.get("author") or item.get("editor")))]
    fields["year"] = [str(_date(item.get(key))) for key in _DATES]
    lists = _strings(item.get("keyword"))
    keywords = [word for each in lists for word in re.split(";" if ";" in each else ",", each)]
    fields["keywords"] = [*map(str.strip, keywords), *_strings(item.get("subject"))]
    if not isinstance(record := reference(fields), dict):
        return record
    taken = {"DOI", "URL", "keyword", *fields}
    others = {k: v for k, v in item.items() if k not in taken and not isinstance(v, dict | list)}
    return Revised(others | record, item)


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _strings(value: object) -> list[str]:
    return [each.strip() for each in _listed(value) if isinstance(each, str)]


def _name(person: object) -> str:
    if not isinstance(person, dict):
        return "".join(_strings(person))
    halves = (" ".join(_strings([*map(person.get, keys)])) for keys in (_FAMILY, _GIVEN))
    whole = _strings([person.get("literal"), person.get("name")])
    return ", ".join(filter(None, halves)) or "".join(whole[:1])


def _date(date: object) -> object:
    if isinstance(date, dict):
        return date.get("date-parts") or date.get("raw") or date.get("literal")
    return date
