"""`Index.labels`. Its public methods and their arguments never go away."""

from collections.abc import Iterable, Iterator

from index.backends.collection import Label
from searcher.applications import labelling
from searcher.pipeline.engine import Engine
from searcher.results import Cluster, Suggestion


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

    def apply(self, results: Iterable[Suggestion] | Iterable[Cluster]) -> list[Label]:
        """Store what `classify_unlabelled` or `cluster` returned.

        Suggestions take the place of earlier ones, and do not vote until they are confirmed.
        A cluster's name becomes the label of its documents, except where one was set by hand.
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
        return sorted(self._engine.collection.undo_labels(), key=lambda label: label.id)


def _listed(ids: str | Iterable[str]) -> list[str]:
    return [ids] if isinstance(ids, str) else list(ids)
