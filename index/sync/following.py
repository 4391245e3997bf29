"""Keeps a person's decisions (labels, ratings and removals) on the document that they were about.

Decisions stay with an id while it exists. They follow the text only when the id has gone and
exactly one new document has that text. In any doubt they stay put.

As documents come and go, a run leaves traces in the store. Decisions move only at its end, when
every departure and arrival is known, so a run may be cut off and resumed.
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from index.base.arrays import hash64
from index.readers import path_of
from index.sync.writer import IndexWriter, Removal, Trace, is_upload, name_of
from index.text.documents import READ_AS, Document

MIN_SHARED_WORDS = 0.5
"""Two versions of a document share more than this part of the shorter one's word pairs."""

_CITING_FIELDS = ("doi", "author", "authors", "year")


class Follower:
    """Puts and deletes the documents of one run. Whoever makes one calls `settle` last."""

    def __init__(self, writer: IndexWriter) -> None:
        self._writer = writer
        self._arrived_texts: set[int] = set()

    @cached_property
    def departures(self) -> dict[str, Trace]:
        """The trace of each id that has gone, in this run or with unattached decisions."""
        return {trace.id: trace for trace in self._writer.traces() if trace.event == "left"}

    @cached_property
    def untraced(self) -> set[str]:
        """The hashed ids with decisions that went without a trace, as they did in format 1."""
        ids = {id for id in self._writer.annotated_ids() if "#" in id and id not in self.departures}
        return ids - self._writer.text_keys([*ids]).keys() - {r.id for r in self._writer.removals()}

    def add(self, document: Document, file: str) -> None:
        """Store a document whose id is not in the index."""
        if self._watched_texts and document.id not in self.departures:
            text_key = key_text(document)
            if not self._watched_texts.isdisjoint([text_key, hash64(document.text)]):
                record_key = 0 if document.id == name_of(file) else _key_record(document)
                self._writer.put_trace(Trace("arrived", document.id, text_key, record_key))
                self._arrived_texts.add(text_key)
        self._writer.put(document, file)

    def delete(self, ids: Sequence[str], file: str) -> None:
        """Delete documents that have left their source.

        Even one without decisions leaves a trace, since it may be the one that a new document
        comes from.
        """
        for document in self._writer.documents(ids):
            trace = Trace("left", document.id, *key_departure(document, file))
            self._writer.put_trace(trace)
            self.departures[trace.id] = trace
            self._watched_texts.add(trace.text_key)
        for id in ids:
            self._writer.delete(id)

    def copied(self) -> list[str]:
        """Return the ids with decisions whose text this run has found under another id."""
        texts = self._decided_texts if self._arrived_texts else {}
        return [id for id, key in texts.items() if key in self._arrived_texts]

    def settle(self, *, is_shard: bool = False) -> list[Removal]:
        """Move the decisions of ids that have gone. Returns the removals that moved.

        A shard keeps its arrivals, because another shard may yet find the departures.
        """
        if not (traces := self._writer.traces()):
            return []
        removals = {removal.id: removal for removal in self._writer.removals()}
        decided = self._writer.annotated_ids() | removals.keys()
        present = self._writer.text_keys([trace.id for trace in traces])
        gone = {t.id: t for t in traces if t.event == "left" and t.id not in present}
        arrived = {t.id: t for t in traces if t.event == "arrived" and t.id in present}
        texts = {trace.text_key for trace in arrived.values()}
        for removal in removals.values():
            gone.pop(removal.id, None)
            if removal.text_key in texts and has_left_its_source(removal):
                gone[removal.id] = Trace("left", removal.id, removal.text_key, removal.record_key)

        pairs = _match(gone.values(), arrived.values())
        new_ids = {old: new for old, new in pairs.items() if old in decided and new not in decided}
        moved = [self._move_removal(removals[id], new_ids[id]) for id in new_ids.keys() & removals]

        waiting = [t for t in gone.values() if t.id not in new_ids and t.id not in removals]
        waiting = [t for t in waiting if t.id in decided or t.id not in pairs]
        unattached_texts = {trace.text_key for trace in waiting if trace.id in decided}
        kept = {trace for trace in waiting if trace.text_key in unattached_texts}
        unpaired = [arrived[id] for id in arrived.keys() - pairs.values()]
        kept.update(unpaired if is_shard else self._ahead_of_their_departures(unpaired))
        for trace in set(traces) - kept:
            self._writer.delete_trace(trace)
        self._writer.rename_annotations(new_ids)
        return moved

    @cached_property
    def _decided_texts(self) -> dict[str, int]:
        return self._writer.text_keys([*self._writer.annotated_ids()])

    @cached_property
    def _watched_texts(self) -> set[int]:
        """The texts whose arrival under a new id may move a decision."""
        others: list[Trace | Removal] = [*self.departures.values(), *self._writer.removals()]
        return {*self._decided_texts.values(), *(each.text_key for each in others)}

    def _ahead_of_their_departures(self, arrivals: Sequence[Trace]) -> list[Trace]:
        """Return the arrivals from a file that is missing, but whose source was not refreshed."""
        texts = {trace.text_key for trace in arrivals}
        ids = [id for id, key in self._decided_texts.items() if key in texts] if texts else []
        leaving = {self._decided_texts[id] for id in ids if is_missing(self._writer.holder(id))}
        return [trace for trace in arrivals if trace.text_key in leaving]

    def _move_removal(self, removal: Removal, id: str) -> Removal:
        moved = replace(removal, id=id, file=self._writer.holder(id) or "")
        self._writer.delete_removal(removal.id)
        self._writer.put_removal(moved)
        self._writer.delete(id)
        if moved.file == id:
            self._writer.delete_file(id)
        return moved


def is_missing(file: str | None) -> bool:
    """Tell whether this is the id of a file on disk that is not there now."""
    return bool(file and not is_upload(file) and not os.path.exists(path_of(file)))  # noqa: PTH110


def has_left_its_source(removal: Removal) -> bool:
    return not removal.file or is_missing(removal.file)


def key_text(document: Document) -> int:
    """Hash the text by which decisions follow a document.

    A bare title such as "Editorial" does not tell one work from another, so its citation counts.
    """
    fields = document.metadata.items() if document.text == document.title else ()
    citation = sorted(str(value) for name, value in fields if name.lower() in _CITING_FIELDS)
    return hash64(" ".join([document.text, *citation]))


def key_departure(document: Document, file: str) -> tuple[int, int]:
    """Return the `text_key` and `record_key` with which a document leaves its file."""
    is_named_by_file = document.id.startswith(f"{name_of(file)}#")
    return key_text(document), _key_record(document) if is_named_by_file else 0


def are_versions(first: Document, second: Document) -> bool:
    """Tell whether two documents that claim one id are the same thing, perhaps edited.

    No decision moves because of this. It only settles whether both must be kept.
    """
    pairs = [
        {*zip(words, words[1:] or [""], strict=False)} for words in map(_words, (first, second))
    ]
    return len(pairs[0] & pairs[1]) > MIN_SHARED_WORDS * min(map(len, pairs))


def _words(document: Document) -> list[str]:
    return re.findall(r"\w+", document.text.casefold()) or [document.text]


def _key_record(document: Document) -> int:
    filled = (item for item in document.metadata.items() if item[0] != READ_AS and item[1] != "")
    fields = sorted(f"{name}={value}" for name, value in filled)
    return hash64(repr((document.text, document.label, fields)))


def _match(gone: Iterable[Trace], arrived: Iterable[Trace]) -> dict[str, str]:
    """Pair old ids with new ones: first by the whole record, and then the rest by their text."""
    old, new = {trace.id: trace for trace in gone}, {trace.id: trace for trace in arrived}
    pairs: dict[str, str] = {}
    for olds, news in _group(old, new, lambda trace: trace.record_key):
        if len(olds) == len(news):  # several such records are identical in every field
            pairs |= zip(olds, news, strict=True)
    for old_id, new_id in pairs.items():
        del old[old_id], new[new_id]
    by_text = _group(old, new, lambda trace: trace.text_key)
    return pairs | {olds[0]: news[0] for olds, news in by_text if len(olds) == len(news) == 1}


def _group(
    old: Mapping[str, Trace], new: Mapping[str, Trace], key: Callable[[Trace], int]
) -> Iterable[tuple[list[str], list[str]]]:
    """Return the old ids and the new ids that have each key."""
    groups = defaultdict[int, tuple[list[str], list[str]]](lambda: ([], []))
    for side, traces in enumerate((old, new)):
        for id in sorted(traces):
            if value := key(traces[id]):
                groups[value][side].append(id)
    return groups.values()
