"""`Index.labels` gives, imports and takes back labels."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from index.store.collection import Label
from searcher.api.arguments import check_methods
from searcher.feedback import labels as labelling
from searcher.results import Cluster, SheetImport, Suggestion
from searcher.search.engine import Engine


@check_methods
class Labels:
    """The labels that were given in an index. They lie over those of the sources, which stay.

    They outlast re-indexing, edits and renames. Each call is one change for `undo`, and a call that
    fails changes nothing.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def __iter__(self) -> Iterator[Label]:
        return iter(labelling.given_labels(self._engine))

    def set(self, ids: str | Iterable[str], label: str | None) -> list[Label]:
        """Give documents a label.

        Args:
            ids: One id, or several.
            label: The label. None leaves the documents without one, even that of their source.

        Returns:
            The labels that were given, in order of id.

        Raises:
            UnknownIdError: No document has one of the ids.
        """
        return self.add(Label(id, label) for id in _listed(ids))

    def add(self, labels: Iterable[Label]) -> list[Label]:
        """Give many different labels, such as those of another index.

        Args:
            labels: Each document's id and label.

        Returns:
            The labels that were given, in order of id.

        Raises:
            UnknownIdError: No document has one of the ids.
        """
        return labelling.add_labels(self._engine, labels)

    def import_sheet(
        self, path: str | os.PathLike[str], *, overrule: bool = False
    ) -> SheetImport[Label]:
        """Apply the labels that were edited in a table.

        An untouched or blank cell changes nothing, and `(none)` clears a label.

        Args:
            path: The table.
            overrule: If True, an edit also replaces a label given since the table was written.

        Returns:
            The labels that were given, and the cells that conflict with later decisions.

        Raises:
            SearcherError: The table cannot be read, or lacks the columns.
        """
        from searcher.feedback.sheets.labels import import_labels

        return import_labels(self._engine, Path(path), overrule=overrule)

    def apply(self, results: Iterable[Suggestion] | Iterable[Cluster]) -> list[Label]:
        """Store suggested labels, or the names of clusters.

        Suggestions take the place of earlier ones, and do not vote until they are confirmed.
        A cluster's name becomes the label of its documents, unless a person or a source gave one.

        Args:
            results: What `classify_unlabelled` or `cluster` returned.

        Returns:
            The labels that were given, in order of id.
        """
        return labelling.apply(self._engine, list(results))

    def confirm(self, ids: str | Iterable[str] | None = None) -> list[Label]:
        """Accept suggested labels, which then vote.

        Args:
            ids: One id, or several. By default, every document that has a suggestion.

        Returns:
            The labels that were given, in order of id.

        Raises:
            UnknownIdError: No document has one of the ids.
        """
        return labelling.confirm(self._engine, None if ids is None else _listed(ids))

    def rename(self, old: str, new: str) -> list[Label]:
        """Rename a label on every document that has it now.

        Args:
            old: The label's present name.
            new: Its new name. If that is another label's, the two are merged.

        Returns:
            The labels that were given, in order of id.

        Raises:
            SearcherError: No document has the label.
        """
        return labelling.rename(self._engine, old, new)

    def undo(self) -> list[Label]:
        """Take back the latest change, and return its labels: none if there is no change left."""
        return sorted(self._engine.collection.annotations.undo_labels(), key=lambda label: label.id)


def _listed(ids: str | Iterable[str]) -> list[str]:
    return [ids] if isinstance(ids, str) else list(ids)
