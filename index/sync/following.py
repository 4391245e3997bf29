"""Keeps a person's decisions (labels, ratings and removals) on the document that they were about.

Decisions stay with an id while it exists. They follow the text only when the id has gone and
exactly one new document has that text. A record with a hashed id, such as a mail or a reference, is
also the same record in any other file. In any doubt they stay put.

As documents come and go, a run leaves traces in the store. Decisions move only at its end, when
every departure and arrival is known, so a run may be cut off and resumed.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from index.base.arrays import hash64
from index.readers import holds_records, path_of
from index.readers.identity import is_hashed, record_hash
from index.sync.likeness import sketch_text
from index.sync.writer import IndexWriter, Removal, Trace, all_files, is_upload, name_of
from index.text.documents import READ_AS, Document

_CITING_FIELDS = ("doi", "author", "authors", "year")


class Follower:
    """Puts and deletes the documents of one run. Whoever makes one calls `settle` last."""

    def __init__(self, writer: IndexWriter) -> None:
        self._writer = writer
        self._arrived_texts: set[int] = set()
        self._has_deleted = False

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
        if self._watched_keys and document.id not in self.departures:
            text_key = hash_text(document)
            keys = text_key, hash64(document.text), record_hash(document.id)
            if not self._watched_keys.isdisjoint(filter(None, keys)):
                record_key = 0 if document.id == name_of(file) else _hash_fields(document)
                self._writer.put_trace(Trace("arrived", document.id, text_key, record_key))
                self._arrived_texts.add(text_key)
        self._writer.put(document, file)

    def delete(self, ids: Sequence[str], file: str, *, with_file: bool = False) -> None:
        """Delete documents that have left their source, alone or with their whole file.

        Even one without decisions leaves a trace, since it may be the one that a new document
        comes from.
        """
        for document in self._writer.documents(ids):
            needs_sketch = not is_hashed(document.id)
            trace = describe_departure(document, file, with_sketch=needs_sketch)
            self._put_departure(replace(trace, with_file=with_file))
            self._has_deleted = True
        for id in ids:
            self._writer.delete(id)

    def set_aside(self, ids: Iterable[str], new_removal_ids: Mapping[str, str]) -> None:
        """Free ids for unrelated documents. The old decisions wait for their texts to return."""
        new_ids = dict(new_removal_ids)
        for trace in filter(None, [self.departures.pop(id, None) for id in ids]):
            self._writer.delete_trace(trace)
            new_id = new_ids.setdefault(trace.id, set_aside_id(trace.id, trace.text_key))
            self._put_departure(replace(trace, id=new_id))
        self._writer.rename_annotations(new_ids)

    def copied(self) -> list[str]:
        """Return the ids with decisions whose text this run has found under another id."""
        texts = self._decided_texts if self._arrived_texts else {}
        return [id for id, key in texts.items() if key in self._arrived_texts]

    def settle(self, *, is_shard: bool = False) -> list[Removal]:
        """Move the decisions of ids that have gone, and return the removals that moved.

        A shard keeps its arrivals, because another shard may yet find the departures.
        """
        if not (traces := self._writer.traces()):
            return []
        removals = {removal.id: removal for removal in self._writer.removals()}
        decided = self._writer.annotated_ids() | removals.keys()
        present = self._writer.text_keys([trace.id for trace in traces])
        left = (t for t in traces if t.event == "left" and t.id not in present)
        gone = {trace.id: trace for trace in left if trace.id not in removals}
        arrived = {t.id: t for t in traces if t.event == "arrived" and t.id in present}
        removed = [
            Trace("left", each.id, each.text_key, each.record_key)
            for each in removals.values()
            if not (each.stamp or each.is_path) and has_left_its_source(each, removals)
        ]

        pairs = _match([*gone.values(), *removed], arrived.values())
        new_ids = {old: new for old, new in pairs.items() if old in decided and new not in decided}
        moved = [self._move_removal(removals[id], new_ids[id]) for id in new_ids.keys() & removals]
        if self._has_deleted or arrived:
            unattached = (gone.keys() & decided) - new_ids.keys()
            new_ids |= self._find_in_other_files(unattached, decided | {*new_ids.values()})

        waiting = [t for t in gone.values() if t.id not in new_ids]
        waiting = [t for t in waiting if t.id in decided or t.id not in pairs]
        # A copy of a decided document is remembered too, so that it is never taken for that one.
        keys = _match_keys([*(t for t in waiting if t.id in decided), *removals.values()])
        kept = {t for t in waiting if t.id in decided or not keys.isdisjoint(_match_keys([t]))}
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
    def _watched_keys(self) -> set[int]:
        """The hashes of the texts and records whose arrival under a new id may move a decision."""
        gone = _match_keys([*self.departures.values(), *self._writer.removals()])
        return gone | {*self._decided_texts.values(), *map(record_hash, self._decided_texts)} - {0}

    def _put_departure(self, trace: Trace) -> None:
        self._writer.put_trace(trace)
        self.departures[trace.id] = trace
        self._watched_keys.update(_match_keys([trace]))

    def _find_in_other_files(self, ids: Iterable[str], decided: Container[str]) -> dict[str, str]:
        """Pair each hashed id with the one undecided record that has its hash, new or not."""
        old, new = defaultdict[int, list[str]](list), defaultdict[int, list[str]](list)
        for id in filter(record_hash, ids):
            old[record_hash(id)].append(id)
        for state in all_files(self._writer) if old else ():
            if state.columns or holds_records(path_of(state.id)):
                for id in self._writer.documents_from(state.id):
                    if record_hash(id) in old and id not in decided:
                        new[record_hash(id)].append(id)
        return {old[key][0]: new[key][0] for key in new if len(old[key]) == len(new[key]) == 1}

    def _ahead_of_their_departures(self, arrivals: Sequence[Trace]) -> list[Trace]:
        """Return the arrivals from a file that is missing, but whose source was not refreshed."""
        texts = {trace.text_key for trace in arrivals}
        ids = [id for id, key in self._decided_texts.items() if key in texts] if texts else []
        leaving = {
            self._decided_texts[id] for id in ids if is_missing(self._writer.source_file(id))
        }
        return [trace for trace in arrivals if trace.text_key in leaving]

    def _move_removal(self, removal: Removal, id: str) -> Removal:
        moved = replace(removal, id=id, file=self._writer.source_file(id) or "", is_absent=False)
        self._writer.delete_removal(removal.id)
        self._writer.put_removal(moved)
        self._writer.delete(id)
        if moved.is_path:
            self._writer.delete_file(id)
        return moved


def is_missing(file: str | None) -> bool:
    """Return whether this is the id of a file on disk that is not there now."""
    return bool(file and not is_upload(file) and not os.path.exists(path_of(file)))  # noqa: PTH110


def is_on_disk(file: str) -> bool:
    """Return whether this is the id of a file or folder that is there now."""
    return bool(file) and not is_upload(file) and not is_missing(file)


def has_left_its_source(removal: Removal, removed_ids: Container[str]) -> bool:
    """Return whether a removed record has left its file, or that file has gone or was removed."""
    return removal.is_absent or removal.file in removed_ids or is_missing(removal.file)


def set_aside_id(id: str, text_key: int) -> str:
    """Return the id under which decisions wait, once an unrelated document has taken theirs."""
    return f"{id} (replaced {text_key % 2**32:08x})"


def hash_text(document: Document) -> int:
    """Hash the text by which decisions follow a document.

    A bare title such as "Editorial" does not tell one work from another, so its citation counts.
    """
    fields = document.metadata.items() if document.text == document.title else ()
    citation = sorted(str(value) for name, value in fields if name.lower() in _CITING_FIELDS)
    return hash64(" ".join([document.text, *citation]))


def describe_departure(document: Document, file: str, *, with_sketch: bool = False) -> Trace:
    """Return the trace with which a document leaves its file."""
    record_key = _hash_fields(document) if document.id.startswith(f"{name_of(file)}#") else 0
    sketch = sketch_text(document.text) if with_sketch else ""
    return Trace("left", document.id, hash_text(document), record_key, sketch, file)


def _hash_fields(document: Document) -> int:
    filled = (item for item in document.metadata.items() if item[0] != READ_AS and item[1] != "")
    fields = sorted(f"{name}={value}" for name, value in filled)
    return hash64(repr((document.text, document.label, fields)))


def _match_keys(remnants: Iterable[Trace | Removal]) -> set[int]:
    """Return the hashes by which `_match` may pair these with a new document."""
    return {key for each in remnants for key in (each.text_key, record_hash(each.id)) if key}


def _match(gone: Iterable[Trace], arrived: Iterable[Trace]) -> dict[str, str]:
    """Pair old ids with new ones: by the hash in the id, then by all fields, then by text."""
    old, new = {trace.id: trace for trace in gone}, {trace.id: trace for trace in arrived}
    pairs: dict[str, str] = {}
    for key in (lambda trace: record_hash(trace.id)), (lambda trace: trace.record_key):
        for olds, news in _group(old, new, key):
            if len(olds) == len(news):  # if there are several, they are all the same record
                pairs |= zip(olds, news, strict=True)
                for old_id, new_id in zip(olds, news, strict=True):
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
