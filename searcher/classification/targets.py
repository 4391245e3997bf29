"""What a classifier learns: the documents' labels, or one field of their records."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property, partial

import numpy as np
import xxhash

from index.base.arrays import Array, DocId, DocIds, Ints, locate, values_at
from index.base.errors import SearcherError
from index.base.progress import stop_if_cancelled
from index.retrieval.keywords import BUILT_IN, LABEL, MAX_VALUE_LENGTH, caseless, field_name
from index.store.collection import Filter, Snapshot
from index.text.descriptors import DESCRIBING_KEYS
from index.text.documents import LABEL_STATUS, Document

LABELLED = Filter(labelled=True)
PLACEHOLDERS = ("--", "---", "—", "–", "-")
"""What trackers and people write in a field that has no value yet."""
MIN_PER_LABEL = 20  # documents in a sample, so that a rare label is learned and tested too
MAX_OFFERED_VALUES = 200  # A field with more is seldom a category.
DOCUMENTS_AT_ONCE = 1_000
SAMPLE_FOR_FIELDS = 2_000


@dataclass(frozen=True)
class Targets:
    """The documents that have a confirmed label, or a value in a field, and what each has.

    A suggestion is never among them. Spellings that differ only in case or spacing are one label.
    """

    field: str | None
    """The field's name as a filter spells it, or None for the labels."""
    names: tuple[str, ...]
    doc_ids: DocIds
    """The labelled documents, in ascending order."""
    numbers: Ints
    """Each document's label, as a place in `names`."""
    order: Ints
    """The documents' places in a random order, which is the same in every backend."""

    @classmethod
    def from_index(cls, snapshot: Snapshot, field: str | None = None) -> "Targets":
        field = None if field is None or field_name(field) == LABEL else field_name(field)
        version = "" if field else snapshot.given_labels.version
        found = snapshot.cached(f"targets {field}", partial(_read, snapshot, field), version)
        names = tuple(json.loads(found["names"].tobytes()))
        return cls(field, names, found["doc_ids"].astype(DocId), found["numbers"], found["order"])

    @cached_property
    def counts(self) -> Ints:
        """The number of documents with each label."""
        return np.bincount(self.numbers)

    @cached_property
    def number_of(self) -> Mapping[str, int]:
        """Each label's place in `names`."""
        return {name: number for number, name in enumerate(self.names)}

    @property
    def key(self) -> str:
        """A name that changes whenever a confirmed label does."""
        parts = json.dumps(self.names).encode(), self.doc_ids.tobytes(), self.numbers.tobytes()
        return xxhash.xxh3_128_hexdigest(b"".join(parts))

    @property
    def doc_filter(self) -> Filter:
        """The filter that lets a search find these documents."""
        if self.field is None:
            return LABELLED
        blanks = [f'NOT {self.field}:"{each}"' for each in PLACEHOLDERS if each not in self.names]
        return Filter(" ".join([f"{self.field}:*", *blanks]))

    @property
    def is_analysed(self) -> bool:
        """Whether the index counts the field among a document's words, which gives it away."""
        return self.field in DESCRIBING_KEYS

    def look_up(self, doc_ids: DocIds) -> Ints:
        """Return each document's label, or -1 if it has none."""
        return values_at(self.numbers, locate(self.doc_ids, doc_ids), -1)

    def sample(self, count: int) -> Ints:
        """Return the places of about `count` documents, in `order`, with rare labels favoured."""
        floor = min(MIN_PER_LABEL, max(1, count // (2 * len(self.names))))
        spare = count - np.minimum(self.counts, floor).sum()
        beyond = (self.counts - floor).clip(0)
        quotas = floor + np.rint(beyond * max(spare, 0) / max(beyond.sum(), 1))
        numbers, ranks = self.numbers[self.order], np.empty(len(self.order), int)
        starts = self.counts.cumsum() - self.counts
        ranks[numbers.argsort(kind="stable")] = np.arange(len(ranks)) - starts.repeat(self.counts)
        places: Ints = self.order[ranks < quotas[numbers]]
        return places


def find_fields(snapshot: Snapshot) -> list[str]:
    """Return the fields that look like categories: those with a few values, which recur."""
    values = defaultdict[str, Counter[str]](Counter)
    for document in snapshot.documents(snapshot.sample(SAMPLE_FOR_FIELDS)):
        for field, value in _values(document):
            if value not in PLACEHOLDERS:
                values[field][caseless(value)] += 1
    return sorted(
        field
        for field, counts in values.items()
        if 2 <= len(counts) <= min(MAX_OFFERED_VALUES, counts.total() / 2)
    )


def _read(snapshot: Snapshot, field: str | None) -> Mapping[str, Array]:
    members = snapshot.members(Filter() if field else LABELLED)
    rows = list[tuple[int, str, int, str]]()
    for start in range(0, len(members.doc_ids), DOCUMENTS_AT_ONCE):
        stop_if_cancelled()
        doc_ids = members.doc_ids[start : start + DOCUMENTS_AT_ONCE]
        if field is None:
            found = [(entry.id, entry.label) for entry in snapshot.entries(doc_ids)]
        else:
            found = [(d.id, dict(_values(d)).get(field)) for d in snapshot.documents(doc_ids)]
        each = zip(members.digests[start:].tolist(), doc_ids.tolist(), found, strict=False)
        rows += [(digest, id, doc_id, name) for digest, doc_id, (id, name) in each if name]
    if field:
        is_a_sign = any(name == "+" for *_, name in rows)
        rows = [row for row in rows if row[3] not in PLACEHOLDERS or (is_a_sign and row[3] == "-")]
    if not rows:
        raise _nothing_to_learn(snapshot, field)
    spellings = dict[str, str]()
    for name, _ in Counter(sorted(name for *_, name in rows)).most_common():
        spellings.setdefault(caseless(name), name)
    names = sorted(spellings.values())
    numbers = {caseless(name): number for number, name in enumerate(names)}
    return {
        "names": np.frombuffer(json.dumps(names).encode(), np.uint8),
        "doc_ids": np.array([doc_id for _, _, doc_id, _ in rows], np.int64),
        "numbers": np.array([numbers[caseless(name)] for *_, name in rows], np.int64),
        "order": np.array(sorted(range(len(rows)), key=rows.__getitem__), np.int64),
    }


def _values(document: Document) -> Iterator[tuple[str, str]]:
    """Yield each field that a filter can match, with its value. Of several values, the first."""
    for name, cell in document.metadata.items():
        field, value = field_name(str(name)), cell
        if isinstance(cell, list | tuple):
            value = next(iter(cell), None)
        if isinstance(value, float):  # A data frame makes floats of whole numbers beside gaps.
            value = None if np.isnan(value) else f"{value:.15g}"
        text = " ".join(str(value).split()) if isinstance(value, str | int) else ""
        if 0 < len(text) <= MAX_VALUE_LENGTH and field != LABEL_STATUS and name[:1] != "_":
            yield f"metadata_{field}" if field in BUILT_IN else field, text


def _nothing_to_learn(snapshot: Snapshot, field: str | None) -> SearcherError:
    fields = find_fields(snapshot)
    if field is None:
        remedy = (
            "Give some with: searcher label ID --as NAME. "
            "Or sort the files into sub-folders, or give the records a label field"
        )
        if fields:
            remedy = f"Learn a field with --field: {', '.join(fields)}. Or g{remedy[1:]}"
        return SearcherError("no document in the index has a label to go by", remedy)
    remedy = "If that column was read as the label, leave --field out"
    if choices := get_close_matches(field, fields) or fields:
        remedy = f"Try {', '.join(choices)}. {remedy}"
    return SearcherError(f"no document has a value in the field {field!r}", remedy)
