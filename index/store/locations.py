"""Opens the collection that `--index` names."""

import os
from importlib.util import find_spec
from pathlib import Path

from index.base.errors import SearcherError
from index.base.progress import Progress, silently
from index.store.collection import Collection, KeyPhraseSource, refuse_key_phrases
from index.store.embedded.collection import EmbeddedCollection

DEFAULT_LOCATION = ".searcher"


def open_collection(
    location: str | None,
    progress: Progress = silently,
    key_phrases: KeyPhraseSource = refuse_key_phrases,
) -> Collection:
    """Return the collection at a folder or URL. Nothing is read or created until it is used."""
    location = location or os.environ.get("SEARCHER_INDEX") or DEFAULT_LOCATION
    if location.lower().startswith(("http://", "https://")):
        if not find_spec("opensearchpy"):
            raise SearcherError(
                "an index at a URL needs opensearch-py",
                "In a clone of searcher, run: pip install '.[opensearch]'",
            )
        from index.store.opensearch.collection import OpenSearchCollection

        return OpenSearchCollection(location, key_phrases)
    return EmbeddedCollection(Path(location).expanduser(), progress, key_phrases)
