"""Filters for documents whose labels have changed since their keywords were stored."""

import glob
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from itertools import chain

from index.retrieval.filters.tree import Among, And, Between, Condition, Keyword, Not, Or, Pattern
from index.retrieval.keywords import LABEL, SUGGESTED_KEYWORD, Kind, caseless, keyword
from index.text.documents import LABEL_STATUS

Groups = Mapping[tuple[str | None, bool], Sequence[int]]
"""The `DocId`s of relabelled documents, grouped by label and by whether it is a suggestion."""


def relabelled(condition: Condition, read_groups: Callable[[], Groups]) -> Condition:
    """Rewrite a condition so that relabelled documents are tested by their current labels.

    `read_groups` is called only if the condition asks about labels.
    """
    groups = cache(read_groups)

    def rewritten(part: Condition) -> Condition:
        match part:
            case And(parts) | Or(parts):
                return type(part)(tuple(map(rewritten, parts)))
            case Not(inner):
                return Not(rewritten(inner))
            case Keyword(start) | Between(start, _) | Pattern((start, *_)):
                if start.partition(":")[0] in (LABEL, LABEL_STATUS) and groups():
                    return _overruled(part, groups())
        return part

    return rewritten(condition)


def _overruled(leaf: Keyword | Between | Pattern, groups: Groups) -> Condition:
    passing, failing = list[Sequence[int]](), list[Sequence[int]]()
    for (label, suggested), doc_ids in groups.items():
        keywords = [keyword(LABEL, Kind.TEXT, caseless(label))] if label else []
        keywords += [SUGGESTED_KEYWORD] * suggested
        (passing if any(_matches(leaf, each) for each in keywords) else failing).append(doc_ids)
    return Or((And((leaf, Not(Among(tuple(chain(*failing)))))), Among(tuple(chain(*passing)))))


def _matches(leaf: Keyword | Between | Pattern, stored: str) -> bool:
    if isinstance(leaf, Keyword):
        return stored == leaf.keyword
    if isinstance(leaf, Between):
        return leaf.low <= stored < leaf.high
    return fnmatchcase(stored, "*".join(map(glob.escape, leaf.pieces)))
