"""Finds damage: with cheap checks whenever a generation opens, and with all of them in `check`."""

from pathlib import Path

from index.analysis.analyser import DERIVATION, Analyser
from index.base.arrays import hash64
from index.base.errors import DamagedFileError
from index.store.embedded.document_store import DocumentStore
from index.store.embedded.failures import OTHER_DOCUMENTS, explaining_failures, needs_rebuild
from index.store.embedded.generation import Generation
from index.store.embedded.manifest import Manifest

MISREADINGS = (ArithmeticError, LookupError, MemoryError, ValueError)
"""The errors that a damaged array can cause. Checksums then tell damage from a fault of ours."""


def open_generation(folder: Path, manifest: Manifest, analyser: Analyser) -> Generation:
    """Open a generation. Raise `DamagedFileError` if a file's header or length is wrong."""
    try:
        with explaining_failures(folder):
            return Generation(folder, manifest, analyser)
    except (IndexError, KeyError, TypeError, ValueError) as error:
        raise DamagedFileError(f"the manifest does not fit its files ({error})") from error


def require_sound_files(generation: Generation) -> None:
    """Read every byte of a generation, and advise a rebuild if a checksum does not match."""
    try:
        for file in generation.files.values():
            file.verify()
    except DamagedFileError as error:
        raise needs_rebuild(error) from error


def require_same_documents(generation: Generation, store: DocumentStore, *, quickly: bool) -> None:
    """Raise an error unless the generation has the store's documents.

    `quickly` compares only the last one, which is enough to tell a store from an older copy.
    """
    doc_ids = generation.segments.doc_ids
    if quickly:
        is_same = store.value("SELECT max(number) FROM documents") == max(
            doc_ids[-1:], default=None
        )
    else:
        totals = store.rows("SELECT count(*), coalesce(sum(number), 0) FROM documents")
        is_same = totals == [(len(doc_ids), doc_ids.sum())]
    if not is_same:
        raise DamagedFileError(OTHER_DOCUMENTS)


def find_faults(folder: Path, store: DocumentStore) -> list[str]:
    """Return the faults that `rebuild` mends. Damage to the store itself raises an error."""
    store.verify()
    checked = None
    while True:
        store.end_reading()
        store.run("BEGIN")
        text = store.setting("manifest")
        faults = _faults_of_generation(folder, store)
        # A writer may have swept the files away meanwhile. Then there is a new manifest.
        if not faults or text == checked:
            return faults
        checked = text


def _faults_of_generation(folder: Path, store: DocumentStore) -> list[str]:
    try:
        manifest = Manifest.parse(store.manifest_text())
    except DamagedFileError as error:
        return [str(error)]
    faults, files = [], {}
    for entry in manifest.files():
        try:
            files[entry] = entry.open(folder)
            files[entry].verify()
        except DamagedFileError as error:
            faults.append(str(error))
    if faults or not manifest.fingerprint.startswith(f"{DERIVATION}+"):
        return faults  # another release's files are laid out otherwise, and will be replaced

    digests: dict[int, int] = {}
    for segment in manifest.segments:
        file = files[segment.segment]
        digests |= zip(file["doc_ids"].tolist(), file["digests"].tolist(), strict=True)
    if list(digests) != store.column("SELECT number FROM documents ORDER BY number"):
        return [OTHER_DOCUMENTS]
    return [
        f"the stored text of {document.id!r} is not the text that was indexed"
        for doc_id, document in store.every_document()
        if hash64(document.text) != digests[doc_id]
    ]
