"""Ratings and labels follow the text that they were given to, whatever id it has by now.

As documents come and go, a run leaves traces in the store. It moves the ratings and labels only at
its end, when it knows where each text went. So files may swap names, and a run may be cut off.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from index.base.hashing import key_of
from index.ingest.edited_records import (
    COMPARED_CHARACTERS,
    MAX_PAIRS,
    edits_among,
    is_named_by_text,
)
from index.ingest.writer import IndexWriter, Trace
from index.text.documents import Document

COMPARED_NAMES = 4  # from the end of a path, to tell copies of one text apart


class Follower:
    """Puts and deletes the documents of one run. Whoever makes one calls `settle` last."""

    def __init__(self, writer: IndexWriter) -> None:
        self._writer = writer
        self._arrived: set[int] = set()
        self._new_records = defaultdict[str, dict[str, str]](dict)
        """By file and id, the start of each text that may be an edit of a followed one."""

    def put(self, document: Document, file: str, *, replaces: bool) -> None:
        if self._followed:
            if replaces:
                self._leave([document.id], file)
            key = key_of(document.text)
            if key in self._followed_texts and self._followed.get(document.id) != key:
                self._writer.put_trace(Trace("arrived", document.id, key))
                self._arrived.add(key)
            elif not replaces and is_named_by_text(document.id):
                own = self._new_records[file]
                if document.id not in self._followed and len(own) <= MAX_PAIRS:
                    own[document.id] = document.text[:COMPARED_CHARACTERS]
        self._writer.put(document, file)

    def delete(self, ids: Sequence[str], file: str) -> None:
        new_records = self._new_records.pop(file, {})
        if ids and self._followed:
            self._follow_edits(ids, new_records)
            self._leave(ids, file)
        for id in ids:
            self._writer.delete(id)

    def copied(self) -> list[str]:
        """The followed ids whose text this run has found under another id."""
        followed = self._followed if self._arrived else {}
        return [id for id, key in followed.items() if key in self._arrived]

    def settle(self) -> None:
        if not (traces := self._writer.traces()):
            return
        now = self._writer.text_keys([trace.id for trace in traces])
        left = {
            t.id: t.text_key for t in traces if t.event == "left" and now.get(t.id) != t.text_key
        }
        lost = {id: key for id, key in left.items() if id in self._followed}
        copies = {
            t.id: t.text_key
            for t in traces
            if t.event == "arrived" and now.get(t.id) == t.text_key in self._followed_texts
        }
        new_ids = _paired(lost, copies)
        heirs, known_texts = set(new_ids.values()), self._followed_texts | set(left.values())
        kept = {Trace("arrived", id, key) for id, key in copies.items() if id not in heirs}
        for id in lost.keys() - new_ids.keys():
            if id not in now:  # its text may yet come back
                kept.add(Trace("left", id, lost[id]))
            elif now[id] in known_texts:  # not an edit: another document has taken its id
                new_ids[id] = f"{id} (replaced {lost[id] % 2**32:08x})"
                kept.add(Trace("left", new_ids[id], lost[id]))
        for trace in set(traces) - kept:
            self._writer.delete_trace(trace)
        for trace in kept - set(traces):
            self._writer.put_trace(trace)
        self._writer.rename_annotations(new_ids)

    @cached_property
    def _followed(self) -> dict[str, int]:
        """For each id with a rating or a label, the key of the text that it was given to."""
        ids = self._writer.annotated_ids()
        traces = self._writer.traces()
        earlier = {t.id: t.text_key for t in traces if t.event == "left" and t.id in ids}
        return self._writer.text_keys([*ids]) | earlier

    @cached_property
    def _followed_texts(self) -> set[int]:
        return set(self._followed.values())

    def _follow_edits(self, ids: Sequence[str], new_records: Mapping[str, str]) -> None:
        lost = [id for id in ids if id in self._followed and is_named_by_text(id)]
        lost = [id for id in lost if self._followed[id] not in self._arrived]
        if not (lost and new_records):
            return
        texts = {each.id: each.text for each in self._writer.documents(lost)}
        if new_ids := edits_among(texts, new_records):
            self._writer.rename_annotations(new_ids)
            for id in new_ids:
                del self._followed[id]

    def _leave(self, ids: Iterable[str], file: str) -> None:
        """Any whole file leaves a trace, since it may be moved over one that is followed."""
        for id in ids:
            if id in self._followed:
                self._writer.put_trace(Trace("left", id, self._followed[id]))
            elif id == file and (key := self._writer.text_keys([id]).get(id)) is not None:
                self._writer.put_trace(Trace("left", id, key))


def _paired(old: Mapping[str, int], new: Mapping[str, int]) -> dict[str, str]:
    """Old ids with new ones of the same text. Among copies, those whose paths end alike."""
    pairs: dict[str, str] = {}
    for names in range(COMPARED_NAMES, -1, -1):
        free = defaultdict[tuple[object, ...], list[str]](list)
        for id in sorted(new.keys() - pairs.values(), reverse=True):
            free[new[id], *_ending(id, names)].append(id)
        for id in sorted(old.keys() - pairs.keys()):
            if candidates := free[old[id], *_ending(id, names)]:
                pairs[id] = candidates.pop()
    return pairs


def _ending(id: str, names: int) -> list[str]:
    return re.split(r"[/\\#]", id)[::-1][:names]
