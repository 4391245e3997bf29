"""Finds the document that each row of a returned sheet is about."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from index.readers import id_of_argument
from index.readers.own_output import STAMP_COLUMN
from index.readers.rows import TableRow
from index.sync.likeness import share_wording
from index.text.documents import Document
from searcher.feedback.sheets.cells import is_resaved
from searcher.feedback.sheets.stamps import DocumentStamp, Stamp, identity_key
from searcher.search.engine import Engine, retry_on_removal

PAIR_ENDINGS = ("_a", "_b")

_NO_TEXT = identity_key("")  # A classified text may have come with nothing but its name.
_RESULT_COLUMNS = ("rank", "cluster", "neighbors", "label_status", "text", "text_a", STAMP_COLUMN)


class UnplacedError(Exception):
    """No document can be found for a row. The message says why."""


@dataclass(frozen=True)
class Subject:
    """A document as one row of a sheet names it. A row about a pair has two."""

    row: TableRow
    ending: str
    """The ending of its columns' names: "", "_a" or "_b"."""
    id: str
    stamp: DocumentStamp | None
    is_misnamed: bool = False
    """Whether the id is not the one that the row was written with."""

    def cell(self, column: str) -> str:
        return self.row.cell(column + self.ending)


def is_result(row: TableRow) -> bool:
    """Return whether the row has the columns of a table of results, and so was not made by hand."""
    return any(map(row.has, _RESULT_COLUMNS))


def row_stamp(row: TableRow) -> Stamp | None:
    return Stamp.parse(row.cell(STAMP_COLUMN))


class Sheet:
    """The rows of a sheet, and the index that they come back to."""

    def __init__(self, engine: Engine, rows: Sequence[TableRow]) -> None:
        self._engine, self.rows = engine, rows

    def subjects(self, row: TableRow) -> Iterator[Subject]:
        stamp = row_stamp(row)
        endings = ("",) if row.has("id") and not row.has("id_a") else PAIR_ENDINGS
        stamps = stamp.documents if stamp and len(stamp.documents) == len(endings) else (None, None)
        for ending, own in zip(endings, stamps, strict=False):
            id = row.cell("id" + ending)
            if own is None or own.id_key == identity_key(id):
                yield Subject(row, ending, id, own)
            elif (written := self._ids_by_key.get(own.id_key)) and is_resaved(written, id):
                yield Subject(row, ending, written, own)
            elif moved := self._stamps.get(identity_key(id)):  # Only some columns were sorted.
                yield Subject(row, ending, id, moved)
            else:
                yield Subject(row, ending, id, own, is_misnamed=True)

    def place(self, subjects: Sequence[Subject]) -> list[str | UnplacedError]:
        """Return each subject's id in the index, or why it has none.

        An id that has gone follows its text, if exactly one document has that text and the sheet
        does not name that document in another row. An id that is now another text's is refused.
        """
        stored = self._stored_ids(subject.id for subject in subjects)
        ids = [*{stored[each.id] for each in subjects if each.stamp and each.id in stored}]
        documents = dict(zip(ids, self._engine.documents(ids), strict=True))
        places = (self._place(subject, stored.get(subject.id)) for subject in subjects)
        return [
            self._check_text(subject, documents[id])
            if isinstance(id, str) and id in documents
            else id
            for subject, id in zip(subjects, places, strict=True)
        ]

    def _check_text(self, subject: Subject, document: Document) -> str | UnplacedError:
        """Return the document's id if it has the text that the row showed, perhaps edited."""
        key = subject.stamp.text_key if subject.stamp else _NO_TEXT
        if key in (_NO_TEXT, identity_key(document.text)):
            return document.id
        shown = subject.cell("text") or subject.cell("title")
        others = self._ids_by_text.get(key)
        if not others and shown and share_wording(shown, document.text):
            return document.id
        moved = f", and the row's text has the id {others[0]}" if others else ""
        return UnplacedError(
            f"this id has another text now{moved}. Check the id, and empty {STAMP_COLUMN}"
        )

    def _place(self, subject: Subject, id: str | None) -> str | UnplacedError:
        stamp = subject.stamp
        if not subject.id:
            return UnplacedError("the id is empty")
        if subject.is_misnamed:
            return UnplacedError(
                "the row was written with another id", f"If this one is right, empty {STAMP_COLUMN}"
            )
        if id and not (stamp and stamp.is_query):
            return id
        same_text = self._ids_by_text.get(stamp.text_key, []) if stamp else []
        if id and id in same_text:
            return id
        if len(same_text) == 1 and identity_key(same_text[0]) not in self._stamps:
            return same_text[0]
        if stamp and stamp.is_query:
            return UnplacedError("the row is about a query that is not in the index")
        if same_text:
            return UnplacedError("no document has this id, and its text is not that of one alone")
        return UnplacedError("no document has this id")

    @retry_on_removal
    def _stored_ids(self, ids: Iterable[str]) -> dict[str, str]:
        """Map the ids that are in the index to their spelling there. One may be a relative path."""
        spellings = [(id, id) for id in set(ids)]
        if not self._engine.exact_ids:
            spellings = [
                (id, path) for id, _ in spellings if (path := id_of_argument(id))
            ] + spellings
        with self._engine.collection.snapshot() as snapshot:
            doc_ids = snapshot.doc_ids_of([spelling for _, spelling in spellings])
        return dict(pair for pair, at in zip(spellings, doc_ids, strict=True) if at is not None)

    @cached_property
    def _stamps(self) -> dict[str, DocumentStamp]:
        stamps = filter(None, map(row_stamp, self.rows))
        return {each.id_key: each for stamp in stamps for each in stamp.documents}

    @cached_property
    def _ids_by_key(self) -> dict[str, str]:
        return {identity_key(id): id for id in self._engine.stored_ids(None)}

    @cached_property
    def _ids_by_text(self) -> dict[str, list[str]]:
        wanted, ids = {each.text_key for each in self._stamps.values()}, defaultdict(list)
        for document in self._engine.collection.export():
            if (key := identity_key(document.text)) in wanted:
                ids[key].append(document.id)
        return ids
