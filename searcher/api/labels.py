"""`Index.labels`. Its public methods and their arguments never go away."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from index.store.collection import Label
from searcher.feedback import labels as labelling
from searcher.results import Cluster, SheetImport, Suggestion
from searcher.search.engine import Engine


class Labels:
    """The labels that were given in an index. They lie over those of the sources, which stay.

    They outlast re-indexing, edits and renames. Each call is one change for `undo`. It returns the
    labels that it gave, in order of id, and if it fails it changes nothing.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def __iter__(self) -> Iterator[Label]:
        return iter(labelling.given_labels(self._engine))

    def set(self, ids: str | Iterable[str], label: str | None) -> list[Label]:
        """Label documents by hand. None leaves them without a label, even their sources'."""
        return self.add(Label(id, label) for id in _listed(ids))

    def add(self, labels: Iterable[Label]) -> list[Label]:
        """Give many different labels, such as those of another index."""
        return labelling.add_labels(self._engine, labels)

    def import_sheet(
        self, path: str | os.PathLike[str], *, overrule: bool = False
    ) -> SheetImport[Label]:
        """Apply the labels that were edited in a table, and list those that conflict.

        An untouched or blank cell changes nothing, and `(none)` clears a label. With `overrule`,
        an edit also replaces a label that somebody has given since the table was written.
        """
        from searcher.feedback.sheets.labels import import_labels

        return import_labels(self._engine, Path(path), overrule=overrule)

    def apply(self, results: Iterable[Suggestion] | Iterable[Cluster]) -> list[Label]:
        """Store what `classify_unlabelled` or `cluster` returned.

        Suggestions take the place of earlier ones, and do not vote until they are confirmed.
        A cluster's name becomes the label of its documents, unless a person or a source gave one.
        """
        return labelling.apply(self._engine, list(results))

    def confirm(self, ids: str | Iterable[str] | None = None) -> list[Label]:
        """Accept these documents' suggested labels, which then vote. By default, all of them."""
        return labelling.confirm(self._engine, None if ids is None else _listed(ids))

    def rename(self, old: str, new: str) -> list[Label]:
        """For every document that has the label now. Renaming to another label merges the two."""
        return labelling.rename(self._engine, old, new)

    def undo(self) -> list[Label]:
        """Take back the latest change, and return its labels: none if there is no change left."""
        return sorted(self._engine.collection.annotations.undo_labels(), key=lambda label: label.id)


def _listed(ids: str | Iterable[str]) -> list[str]:
    return [ids] if isinstance(ids, str) else list(ids)
