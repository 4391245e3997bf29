"""The methods of `Index` that describe, check, back up and mend it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from index.base.kernels import is_compiled
from searcher.api.options import StrPath
from searcher.api.sources import list_removed, list_unattached
from searcher.search.engine import Engine


class Upkeep:
    """The methods of `Index` that describe, check, back up and mend it."""

    _engine: Engine

    def info(self) -> Mapping[str, Any]:
        """Return facts about the index, by name. `documents` and `format` are always among them."""
        from index.analysis.encoder import name_and_revision

        engine = self._engine
        facts = engine.collection.facts()
        encoder, revision = (
            name_and_revision(model) if (model := facts["encoder"]) else (None, None)
        )
        return {
            **facts,
            "encoder": encoder,
            "encoder_revision": revision,
            "measure": engine.default_name(),
            "ratings": len(engine.collection.annotations.ratings()),
            "removed": len(list_removed(engine)),
            "unattached": len(list_unattached(engine)),
            "core": "compiled" if is_compiled() else "NumPy",
        }

    def whoosh(self) -> Any:
        """Open the index as it is now for Whoosh's own queries.

        Returns:
            A `whoosh.searching.Searcher` that only reads. Its fields are `words` and `concepts`.
            Each of its hits is a passage, with `id`, `start` and `end`.

        Raises:
            SearcherError: The index is kept in OpenSearch.
        """
        return self._engine.collection.whoosh()

    def check(self) -> list[str]:
        """Read everything in the index, and return a sentence for each fault."""
        return self._engine.collection.check()

    def rebuild(self) -> None:
        """Derive everything again from the stored documents. Labels and ratings are kept."""
        self._engine.collection.rebuild(self._engine.progress)

    def backup(self, path: StrPath) -> Path:
        """Copy all that the index holds to one file. This is safe beside a server or a writer.

        Args:
            path: The file to write, or a folder to write it in.

        Returns:
            The file.

        Raises:
            SearcherError: The path holds a file that is not an earlier backup.
        """
        return self._engine.collection.back_up(Path(path))

    def restore(self, path: StrPath) -> Path | None:
        """Replace all that the index holds with a backup.

        Args:
            path: A file that `backup` wrote.

        Returns:
            A new backup of what the index held before, or None if it held nothing.

        Raises:
            SearcherError: The file is not a backup, or is damaged. Then nothing is changed.
        """
        return self._engine.collection.restore(Path(path), self._engine.progress)
