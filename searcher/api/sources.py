"""The methods of `Index` that change which documents it holds."""

import math
import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from index.base.errors import SearcherError
from index.readers import Fields
from index.store.collection import Settings
from index.sync.summaries import SourceSummary
from index.sync.uploads import Allowance, Receipt, Upload, store_uploads
from index.text.documents import Document
from index.text.language import AUTOMATIC, Language
from searcher.api.options import StrPath, as_items, optional_path
from searcher.results import Unattached
from searcher.search.engine import Engine, retry_on_removal

if TYPE_CHECKING:
    from index.sync.refresh import Outcome


class Sources:
    """The methods of `Index` that change which documents it holds."""

    _engine: Engine

    def update(
        self,
        *paths: StrPath,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        text_field: str | Sequence[str] | None = None,
        title_field: str | None = None,
        id_field: str | None = None,
        label_field: str | None = None,
        kb: StrPath | None = None,
        encoder: bool | str | None = None,
        shard: tuple[int, int] = (1, 1),
        language: str | None = None,
        stop_words: Sequence[str] | None = None,
        follow_links: bool | None = None,
        keep_removed: bool = False,
    ) -> "list[Outcome]":
        """Bring the index up to date with files and folders. How to read them is remembered.

        Args:
            *paths: The files and folders. With none, all that the index knows.
            include: Globs. Only the files that match one are read.
            exclude: Globs. The files that match one are not read.
            text_field: The column of a table that holds the text, or several to join.
            title_field: The column that holds the title.
            id_field: The column that holds the id.
            label_field: The column that holds the label.
            kb: The knowledge base: wikipedia, wordnet or a folder.
            encoder: True for the default neural encoder, False for none, or a model's hub name
                or folder.
            shard: This writer's share of the work, such as (2, 8).
            language: A code such as "de" for every document, or "auto", the default, to give
                each its own.
            stop_words: Words to keep out of key phrases and groups' names. They replace any
                given before, and can still be searched for.
            follow_links: If True, also read what lies behind links that lead out of a source.
            keep_removed: If True, a removed path stays out even if you name nothing else.

        Returns:
            What became of each document or file.

        Raises:
            SearcherError: A path does not exist, or an option is invalid.
        """
        from index.sync.reconcile import Shard
        from index.sync.refresh import synchronise
        from index.sync.sources import ReadOptions

        fields = Fields(text_field, id_field, label_field, title_field)
        globs = tuple(as_items(include)), tuple(as_items(exclude))
        options = ReadOptions(*globs, None if fields == Fields() else fields, follow_links)
        settings = _parse_settings(optional_path(kb), encoder, language, stop_words)
        engine, sources = self._engine, [*map(Path, paths)]
        if not sources:
            engine.require_index()
        elif not engine.collection.exists:
            for path in sources:  # checked first, so that a mistyped path creates no empty index
                if not path.exists():
                    raise SearcherError(f"no file or folder at {path}", "Check the path")
        share = Shard(*shard)
        with engine.collection.writing(settings, engine.progress) as writer:
            return synchronise(
                writer, sources, options, share, engine.progress, keep_removed=keep_removed
            )

    def add(
        self,
        documents: Any,
        *,
        text_field: str | Sequence[str] | None = None,
        title_field: str | None = None,
        id_field: str | None = None,
        label_field: str | None = None,
    ) -> None:
        """Store documents that come from no file. One with a known id replaces the old one.

        Args:
            documents: `Document`s, which may be a long stream; or dicts, or a pandas or Polars
                data frame. Those are read as a table's rows are, and a warning names any that
                are skipped.
            text_field: The column that holds the text, or several to join.
            title_field: The column that holds the title.
            id_field: The column that holds the id.
            label_field: The column that holds the label.

        Raises:
            SearcherError: A `Document` is invalid, or no column can be the text.
        """
        from index.sync.additions import add_documents
        from searcher.api.records import to_documents

        given = to_documents(documents, Fields(text_field, id_field, label_field, title_field))
        with self._engine.collection.writing(Settings(), self._engine.progress) as writer:
            add_documents(writer, given)

    @retry_on_removal
    def upsert(self, documents: Sequence[Document]) -> "list[Outcome]":
        """Store documents as `add` does, and say which of them were new.

        Args:
            documents: The documents.

        Returns:
            An outcome for each document, whose status is `added` or `updated`.

        Raises:
            SearcherError: A document is invalid.
        """
        from index.sync.refresh import Outcome

        doc_ids: list[int | None] = [None] * len(documents)
        if self._engine.collection.exists:
            with self._engine.collection.snapshot() as snapshot:
                doc_ids = snapshot.doc_ids_of([document.id for document in documents])
        self.add(documents)
        return [
            Outcome(document.id, "added" if doc_id is None else "updated")
            for document, doc_id in zip(documents, doc_ids, strict=True)
        ]

    def upload(
        self,
        *uploads: Upload,
        text_field: str | Sequence[str] | None = None,
        title_field: str | None = None,
        id_field: str | None = None,
        label_field: str | None = None,
        max_documents: float = math.inf,
        max_characters: float = math.inf,
    ) -> list[Receipt]:
        """Store files that are in memory, each as a named source.

        A newer version of an upload replaces the older one, and keeps its columns and decisions.
        An unrelated file of the same name is stored beside it.

        Args:
            *uploads: The files.
            text_field: The column of a table that holds the text, or several to join.
            title_field: The column that holds the title.
            id_field: The column that holds the id.
            label_field: The column that holds the label.
            max_documents: The most documents that the files may hold together.
            max_characters: The most text that they may hold together.

        Returns:
            A receipt for each file.

        Raises:
            TooLargeError: The files pass a limit.
        """
        fields = Fields(text_field, id_field, label_field, title_field)
        allowance = Allowance(max_documents, max_characters)
        with self._engine.collection.writing(Settings(), self._engine.progress) as writer:
            return store_uploads(writer, uploads, fields, allowance)

    def sources(self) -> list[SourceSummary]:
        """Return the folders, files and uploads that were added, with their columns and skips."""
        return self._engine.collection.sources()

    def remove(self, *ids: str) -> list[str]:
        """Keep documents out of the index until `reinstate`. Their labels and ratings are kept.

        Args:
            *ids: Ids, or the paths of files and folders, or sources, whose documents are all to go.

        Returns:
            The ids of the documents that were removed.

        Raises:
            SearcherError: An id or a path names no document. Then nothing is removed.
        """
        from index.sync import removing

        engine = self._engine
        engine.require_index()
        if engine.exact_ids:  # refuse an unknown id, which would otherwise be tried as a path
            roots = set(engine.collection.facts()["sources"])
            engine.stored_ids([id for id in ids if id not in roots])
        with engine.collection.writing(Settings(), engine.progress) as writer:
            return removing.remove_documents(writer, ids, engine.progress)

    def removed(self) -> list[str]:
        """Return the ids and paths that `remove` keeps out of the index."""
        return list_removed(self._engine)

    def reinstate(self, *ids: str) -> list[str]:
        """Undo `remove`, and read the files again.

        A row of an upload comes back when its file is next uploaded.

        Args:
            *ids: Ids or paths, as `removed` lists them.

        Returns:
            The ids of the documents that came back.

        Raises:
            SearcherError: One of them has not been removed. Then nothing is changed.
        """
        from index.sync import removing

        engine = self._engine
        engine.require_index()
        if engine.exact_ids and (unknown := set(ids) - set(list_removed(engine))):
            raise SearcherError(f"{min(unknown)!r} has not been removed, so nothing was changed")
        before = set(engine.stored_ids(None))
        with engine.collection.writing(Settings(), engine.progress) as writer:
            removing.reinstate_documents(writer, ids, engine.progress)
        return [id for id in engine.stored_ids(None) if id not in before]

    def unattached(self) -> list[Unattached]:
        """Return the labels and ratings whose documents have gone. `move` attaches them again."""
        return list_unattached(self._engine)

    def move(self, old: StrPath, new: StrPath) -> list[str]:
        """Follow a file or folder that you have moved, with its labels and ratings.

        No file is touched.

        Args:
            old: The earlier path, or an id that has gone.
            new: The present path, or the id of the document that takes the old id's decisions.

        Returns:
            The ids of the moved documents, as they are now.

        Raises:
            SearcherError: The index knows nothing at `old`, or nothing is at `new`.
        """
        from index.sync.moves import move_files

        self._engine.require_index()
        with self._engine.collection.writing(Settings(), self._engine.progress) as writer:
            return move_files(writer, os.fspath(old), os.fspath(new))


def list_removed(engine: Engine) -> list[str]:
    from index.sync import removing

    return removing.list_removed(engine.collection.annotations.removals())


@retry_on_removal
def list_unattached(engine: Engine) -> list[Unattached]:
    """Return the ids that have a person's label or rating, but no document and no removal."""
    from index.sync import removing
    from searcher.feedback.ratings import QUERY_PREFIX

    collection = engine.collection
    labels = {
        id: next((each.label for each in reversed(history) if each.origin == "manual"), None)
        for id, history in collection.annotations.label_log().items()
    }
    ratings = Counter(
        id for each in collection.annotations.ratings() for id in (each.id_a, each.id_b)
    )
    decided = {id for id, label in labels.items() if label} | ratings.keys()
    annotations = collection.annotations
    decided -= removing.find_removed_ids(annotations.removals(), annotations.traces())
    if not (ids := sorted(id for id in decided if not id.startswith(QUERY_PREFIX))):
        return []
    with collection.snapshot() as snapshot:
        found = zip(ids, snapshot.doc_ids_of(ids), strict=True)
    return [Unattached(id, labels.get(id), ratings[id]) for id, doc_id in found if doc_id is None]


def _parse_settings(
    kb: str | None,
    encoder: bool | str | None,
    language: str | None,
    stop_words: Sequence[str] | None,
) -> Settings:
    if language is not None:
        language = AUTOMATIC if language.lower() == AUTOMATIC else Language.named(language).code
    words = None
    if stop_words is not None:
        words = " ".join(
            sorted({*re.split(r"[\s,;]+", " ".join(as_items(stop_words)).lower())} - {""})
        )
    return Settings(kb, _encoder_named(encoder), language, words)


def _encoder_named(encoder: bool | str | None) -> str | None:
    """`encoder` is True for the default model, False for none, or a hub name or a folder."""
    if not encoder:
        return None if encoder is None else ""
    from index.analysis.encoder import DEFAULT_MODEL, pinned

    return DEFAULT_MODEL if encoder is True else pinned(str(encoder))
