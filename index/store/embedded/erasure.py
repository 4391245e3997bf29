"""Erasing what deleted documents leave in the caches that outlive a commit."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from index.analysis.analyser import Analyser
from index.analysis.analysis import Text, passages_of
from index.readers import TextCache
from index.store.embedded.cache import CACHE
from index.store.embedded.store import Store
from index.sync.signatures import Signature
from index.text.boilerplate import Boilerplate
from index.text.descriptors import Descriptors
from index.text.documents import Document


def erase_cached_texts(folder: Path, store: Store) -> None:
    """Erase the parsed text of each file that has gone, has changed, or had a document removed."""
    with closing(TextCache(folder / CACHE)) as cache:
        if cache.exists:
            query = "SELECT signature FROM files WHERE id NOT IN (SELECT file FROM removals)"
            cache.retain(_cache_keys(store.column(query)))


def erase_cached_vectors(
    analyser: Analyser, deleted: Iterable[Document], added: Iterable[Document]
) -> None:
    """Erase the encoder's vectors of deleted passages, but for those that an edit has kept."""
    if analyser.encoder and (texts := _passage_texts(deleted, analyser.boilerplate)):
        analyser.encoder.forget(texts - _passage_texts(added, analyser.boilerplate))


def _passage_texts(documents: Iterable[Document], boilerplate: Boilerplate) -> set[str]:
    """Return each passage with and without its boilerplate, since either may have been encoded."""
    texts = (Text(each.text, Descriptors.of(each)) for each in documents)
    passages = (each for text in texts for each in passages_of(text, boilerplate))
    return {text for each in passages for text in (each.text, each.own_text.strip())}


def _cache_keys(signatures: Iterable[str]) -> set[str]:
    return {key for each in signatures for key in Signature.parse(each).cache_keys}
