"""Changing what an index holds."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from index.backends.collection import Settings
from index.base.errors import SearcherError
from index.ingest.edits import add_documents, remove_documents
from index.ingest.moves import move_files
from index.ingest.sources import ReadOptions
from index.ingest.sync import Outcome, Shard, synchronise
from index.text.documents import Document
from index.text.language import AUTOMATIC, Language
from searcher.pipeline.engine import Engine


def settings_for(
    kb: str | None, encoder: bool | str | None, language: str | None = None
) -> Settings:
    if language is not None:
        language = AUTOMATIC if language.lower() == AUTOMATIC else Language.named(language).code
    return Settings(kb, _encoder_named(encoder), language)


def _encoder_named(encoder: bool | str | None) -> str | None:
    """`encoder` is True for the default model, False for none, or a hub name or a folder."""
    if not encoder:
        return None if encoder is None else ""
    from index.analysis.encoder import DEFAULT_MODEL, pinned

    return DEFAULT_MODEL if encoder is True else pinned(str(encoder))


def encoder_facts(model: str | None) -> dict[str, str | None]:
    """From what the index recorded. A folder has no revision."""
    from index.analysis.encoder import name_and_revision

    name, revision = name_and_revision(model) if model else (None, None)
    return {"encoder": name, "encoder_revision": revision}


def update(
    engine: Engine,
    paths: Sequence[Path],
    settings: Settings,
    options: ReadOptions | None = None,
    shard: tuple[int, int] = (1, 1),
) -> list[Outcome]:
    if not paths:
        engine.require_index()
    elif not engine.collection.exists:
        for path in paths:  # checked first, so that a mistyped path creates no empty index
            if not path.exists():
                raise SearcherError(f"no file or folder at {path}. Check the path")
    share = Shard(*shard)
    with engine.collection.writing(settings, engine.progress) as writer:
        return synchronise(writer, paths, options or ReadOptions(), share, engine.progress)


def add(engine: Engine, documents: Iterable[Document]) -> None:
    with engine.collection.writing(Settings(), engine.progress) as writer:
        add_documents(writer, documents)


def remove(engine: Engine, ids: Sequence[str]) -> list[str]:
    engine.require_index()
    if engine.exact_ids:
        ids = engine.stored_ids(ids)  # refuses an unknown id, which would be tried as a path
    with engine.collection.writing(Settings(), engine.progress) as writer:
        return remove_documents(writer, ids)


def move(engine: Engine, old: Path, new: Path) -> list[str]:
    engine.require_index()
    with engine.collection.writing(Settings(), engine.progress) as writer:
        return move_files(writer, old, new)
