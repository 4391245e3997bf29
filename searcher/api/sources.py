"""Changing what an index holds."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from index.base.errors import SearcherError
from index.readers import Fields, path_of
from index.store.collection import Settings
from index.sync.additions import add_documents
from index.sync.following import is_missing
from index.sync.moves import move_files
from index.sync.reconcile import Shard
from index.sync.refresh import Outcome, synchronise
from index.sync.removals import lift_removals, remove_documents
from index.sync.sources import ReadOptions, folders_above
from index.sync.uploads import Allowance, Receipt, Upload, store_uploads
from index.sync.writer import is_upload
from index.text.documents import Document
from index.text.language import AUTOMATIC, Language
from searcher.feedback.ratings import QUERY_PREFIX
from searcher.results import Unattached
from searcher.search.engine import Engine, retry_on_removal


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


def upload(
    engine: Engine, uploads: Iterable[Upload], fields: Fields, allowance: Allowance
) -> list[Receipt]:
    with engine.collection.writing(Settings(), engine.progress) as writer:
        return store_uploads(writer, uploads, fields, allowance)


def list_removed(engine: Engine) -> list[str]:
    """Return the removed ids and paths. A removed file or folder stands for all that it holds."""
    removals = engine.collection.removals()
    paths = {removal.id for removal in removals if removal.id == removal.file}
    return [
        removal.id
        for removal in removals
        if removal.file and not is_missing(removal.file)
        if paths.isdisjoint({removal.file, *folders_above(removal.file)} - {removal.id})
    ]


def reinstate(engine: Engine, ids: Sequence[str]) -> list[str]:
    """Undo removals, read their files again, and return the ids of the documents that came back."""
    engine.require_index()
    if engine.exact_ids and (unknown := set(ids) - set(list_removed(engine))):
        raise SearcherError(f"{min(unknown)!r} has not been removed, so nothing was changed")
    before = set(engine.stored_ids(None))
    with engine.collection.writing(Settings(), engine.progress) as writer:
        files = {removal.file for removal in lift_removals(writer, ids)}
        files = {file for file in files if file and not is_upload(file) and not is_missing(file)}
        if paths := [path_of(file) for file in files if files.isdisjoint(folders_above(file))]:
            synchronise(writer, paths, ReadOptions(), Shard(), engine.progress)
    return [id for id in engine.stored_ids(None) if id not in before]


@retry_on_removal
def list_unattached(engine: Engine) -> list[Unattached]:
    """Return the ids that have a person's label or rating, but no document and no removal."""
    collection = engine.collection
    labels = {
        id: next((each.label for each in reversed(history) if each.origin == "manual"), None)
        for id, history in collection.label_log().items()
    }
    ratings = Counter(id for each in collection.ratings() for id in (each.id_a, each.id_b))
    decided = {id for id, label in labels.items() if label} | ratings.keys()
    decided -= {removal.id for removal in collection.removals()}
    if not (ids := sorted(id for id in decided if not id.startswith(QUERY_PREFIX))):
        return []
    with collection.snapshot() as snapshot:
        found = zip(ids, snapshot.doc_ids_of(ids), strict=True)
    return [Unattached(id, labels.get(id), ratings[id]) for id, doc_id in found if doc_id is None]


def move(engine: Engine, old: str, new: str) -> list[str]:
    engine.require_index()
    with engine.collection.writing(Settings(), engine.progress) as writer:
        return move_files(writer, old, new)
