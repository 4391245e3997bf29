"""Groups the documents that are one work, by their citations, their texts and a person's word."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from index.base.arrays import Array, DocIds
from index.base.progress import Progress, silently
from index.store.annotations import DuplicateDecision
from index.store.collection import Snapshot
from index.text.documents import Document
from searcher.duplicates.citations import Citation
from searcher.duplicates.copies import find_copies, require_resemblance, sorted_by_id
from searcher.duplicates.linking import link_citations
from searcher.duplicates.references import Reference, find_fields, is_reference, read_abstract
from searcher.duplicates.titles import Likeness, Title
from searcher.results import GROUP_RESEMBLANCE
from searcher.search.copies import TEXTS_AT_ONCE

MATCHED = ("doi", "pmid", "title", "authors", "year", "journal", "volume", "pages", "text")
"""What may join two documents. A link has a bit for each."""

_LINKS_VERSION = 1  # Raise it when the rules change, so that cached links are found again.


@dataclass(frozen=True)
class Link:
    """The evidence that two documents are copies, or cite one work."""

    a: int
    b: int
    score: float
    matched: tuple[str, ...]


@dataclass(frozen=True)
class Group:
    doc_ids: tuple[int, ...]
    """The one to keep comes first: a person's choice, or else the fullest."""
    links: tuple[Link, ...]
    is_confirmed: bool
    """Whether a person has said that all of them are one."""


def find_groups(
    snapshot: Snapshot,
    decisions: Sequence[DuplicateDecision],
    min_score: float = GROUP_RESEMBLANCE,
    progress: Progress = silently,
    *,
    any_title: bool = False,
) -> list[Group]:
    """Return the groups of two or more. A later decision overrules an earlier, and any link.

    Two records with nearly one text are two works if their titles differ, since a series shares its
    abstract. `any_title` groups them all the same.
    """
    require_resemblance(min_score)
    is_usual = min_score == GROUP_RESEMBLANCE and not any_title
    arrays = snapshot.cached(
        "works" if is_usual else "copies",  # Screening needs the usual, so nothing may evict them.
        lambda: _find_links(snapshot, min_score, any_title, progress),
        f"{_LINKS_VERSION} {min_score} {any_title}",
    )
    rows = zip(*(arrays[name].tolist() for name in ("a", "b", "scores", "matched")), strict=True)
    names = {bits: _name_bits(bits) for bits in set(arrays["matched"].tolist())}
    links = [Link(a, b, score, names[bits]) for a, b, score, bits in rows]

    named = [*{id for each in decisions for id in (*each.ids, *each.others)}]
    doc_ids = dict(zip(named, snapshot.doc_ids_of(named), strict=True))

    def find_present(ids: Iterable[str]) -> list[int]:
        return [at for id in ids if (at := doc_ids[id]) is not None]

    partition, chosen = _Partition(), list[int]()
    for number, decision in reversed([*enumerate(decisions)]):
        present = find_present(decision.ids)
        if decision.verdict == "same":
            chosen += [at for at in present if partition.join(present[0], at)]
        else:
            partition.keep_apart(number, [*([at] for at in present), find_present(decision.others)])
    confirmed = {at: len(partition.find(at).members) for at in chosen}
    links = [link for link in links if partition.join(link.a, link.b)]

    order = dict.fromkeys([*chosen, *arrays["fullest"].tolist()])
    members, inside = defaultdict[_Part, list[int]](list), defaultdict[_Part, list[Link]](list)
    for at in order:
        members[partition.find(at)].append(at)
    for link in links:
        inside[partition.find(link.a)].append(link)
    return [
        Group(tuple(own), tuple(inside[part]), confirmed.get(own[0]) == len(own))
        for part, own in members.items()
        if len(own) > 1
    ]


@dataclass(eq=False)
class _Part:
    members: list[int]
    sides: dict[int, set[int]] = field(default_factory=dict)
    """The sides that the members are on, for each decision that keeps documents apart."""


class _Partition:
    """Disjoint sets of documents, some of which must never be joined."""

    def __init__(self) -> None:
        self._parts: dict[int, _Part] = {}

    def find(self, doc_id: int) -> _Part:
        if doc_id not in self._parts:
            self._parts[doc_id] = _Part([doc_id])
        return self._parts[doc_id]

    def keep_apart(self, decision: int, sides: Sequence[Sequence[int]]) -> None:
        for side, doc_ids in enumerate(sides):
            for doc_id in doc_ids:
                self.find(doc_id).sides.setdefault(decision, set()).add(side)

    def join(self, a: int, b: int) -> bool:
        """Join the sets of two documents if that is allowed, and return whether they are in one."""
        smaller, larger = sorted(map(self.find, (a, b)), key=lambda part: len(part.members))
        if smaller is larger:
            return True
        for decision, sides in smaller.sides.items():
            if decision in larger.sides and len(sides | larger.sides[decision]) > 1:
                return False
        larger.members += smaller.members
        larger.sides |= smaller.sides
        self._parts |= dict.fromkeys(smaller.members, larger)
        return True


def _find_links(
    snapshot: Snapshot, min_score: float, any_title: bool, progress: Progress
) -> dict[str, Array]:
    """Return every link, the surest first, and the linked documents, the fullest first."""
    doc_ids, _ = sorted_by_id(snapshot, None)
    titles, fullness, citations = [], [], dict[int, Citation]()
    for row, document in enumerate(_read(snapshot, doc_ids, progress)):
        titles.append(None if document.path == document.id else document.title)
        fullness.append(_measure_fullness(document))
        if is_reference(document):
            citations[row] = Citation.from_reference(Reference.from_document(document))

    # A record with little but a title may still be a reference's copy, as in a reviewer's sheet.
    references = sorted(citations)
    bare = [
        row for row, title in enumerate(titles) if references and title and row not in citations
    ]
    for row, document in zip(bare, _read(snapshot, doc_ids[bare], progress), strict=True):
        citations[row] = Citation.from_reference(Reference.from_document(document))
    rows, cited = references + bare, set(references)
    found = [
        (rows[match.a], rows[match.b], 1.0, match.fields)
        for match in link_citations([citations[row] for row in rows], len(references), progress)
    ]

    def is_left_to_text(a: int, b: int) -> bool:
        return not (a in citations and b in citations and (a in cited or b in cited))

    if len(references) < len(doc_ids):
        found += [
            (a, b, score, ("text",))
            for a, b, score in find_copies(snapshot, doc_ids, min_score, progress)
            if is_left_to_text(a, b)
            and (any_title or score == 1 or _may_be_one_title(titles[a], titles[b]))
        ]
    ends = np.array([link[:2] for link in found], np.int64).reshape(-1, 2)
    fullest = sorted(np.unique(ends).tolist(), key=fullness.__getitem__, reverse=True)
    return {
        "a": doc_ids[ends[:, 0]],
        "b": doc_ids[ends[:, 1]],
        "scores": np.array([link[2] for link in found], np.float64),
        "matched": np.array([sum(1 << MATCHED.index(x) for x in y[3]) for y in found], np.int64),
        "fullest": doc_ids[fullest],
    }


def _may_be_one_title(a: str | None, b: str | None) -> bool:
    if not a or not b:
        return True
    ours, theirs = Title.parse(a), Title.parse(b)
    is_alike = ours.compare(theirs) == Likeness.SAME or ours.lacks_only_subtitle(theirs)
    return is_alike and ours.notice == theirs.notice


def _read(snapshot: Snapshot, doc_ids: DocIds, progress: Progress) -> Iterator[Document]:
    for at in range(0, len(doc_ids), TEXTS_AT_ONCE):
        progress("Reading the records", at, len(doc_ids))
        yield from snapshot.documents(doc_ids[at : at + TEXTS_AT_ONCE])


def _measure_fullness(document: Document) -> tuple[bool, int, int, int]:
    """Return a key that is greatest for the record with an abstract and the most fields.

    Of two files with one text, the shorter name wins, since the other is "report (copy)".
    """
    has_text, fields = bool(read_abstract(document)), len(find_fields(document.metadata))
    name_length = len(document.id) if document.path == document.id else 0
    return has_text, fields, len(document.text), -name_length


def _name_bits(bits: int) -> tuple[str, ...]:
    return tuple(name for place, name in enumerate(MATCHED) if bits >> place & 1)
