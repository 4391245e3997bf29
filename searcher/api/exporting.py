"""The methods of `Index` that turn results into tables and files."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from searcher.api.options import StrPath, optional_path
from searcher.results import Classification
from searcher.search.engine import Engine


class Exporting:
    """The methods of `Index` that turn results into tables and files."""

    _engine: Engine

    def tabulate(self, results: Iterable[object] | Classification) -> list[dict[str, Any]]:
        """Turn what a method returned into flat rows, such as `pandas.DataFrame` takes.

        Args:
            results: As for `write_results`.

        Returns:
            A dict for each row, with the columns that `write_results` gives a table: those of
            the result, then its document's fields. A list is joined with semicolons.

        Raises:
            SearcherError: An item is not a result.
        """
        from searcher.export.files import flatten_results

        listed = [results] if isinstance(results, Classification) else results
        return flatten_results(self._engine, listed)

    def write_results(
        self,
        results: Iterable[object] | Classification,
        path: StrPath,
        *,
        site: StrPath | None = None,
    ) -> list[str]:
        """Write what a method returned to a file, whole or not at all.

        Args:
            results: Documents, hits, classifications, clusters, pairs or groups. For a batch, pair
                each answer with its query's name or `Document`.
            path: The file. A .csv, .tsv, .xlsx or .jsonl file is a table of the results, then
                their documents' fields. A .ris or .bib file has their documents as references.
                What `related_many` returns may also become a site's .json map or a .graphml graph,
                which hold only published pages.
            site: The folder of that site, if the index has several sources.

        Returns:
            Any warnings, such as that a cell was too long for a workbook.

        Raises:
            SearcherError: The ending is unknown, or the file must not be replaced: it is one of
                the index's sources, or a table with decisions that the index lacks.
        """
        from searcher.export.files import write_results

        return write_results(self._engine, results, Path(path), optional_path(site))

    def render_results(
        self,
        results: Iterable[object],
        format: str,
        *,
        max_bytes: float = math.inf,
        site: StrPath | None = None,
    ) -> bytes:
        """Return the bytes that `write_results` would put in a file.

        Args:
            results: As for `write_results`.
            format: The file's ending without its dot, such as `xlsx`.
            max_bytes: The most text that a table may hold.
            site: As for `write_results`.

        Raises:
            SearcherError: The table would hold more than `max_bytes`.
        """
        from searcher.export.files import rendered

        folder = optional_path(site)
        return b"".join(rendered(self._engine, results, format, lambda _: None, max_bytes, folder))

    def check_destination(
        self, path: StrPath, inputs: Iterable[StrPath] = (), *, neighbours: bool = False
    ) -> None:
        """Check that `write_results` would accept a path, before the results cost any time.

        Args:
            path: The file to write.
            inputs: Files that the job reads, and so must not replace.
            neighbours: Whether the results will come from `related_many`.

        Raises:
            SearcherError: `write_results` would refuse the path, or it is one of the inputs.
        """
        from searcher.export.files import check_destination

        check_destination(self._engine, Path(path), map(Path, inputs), of_neighbours=neighbours)
