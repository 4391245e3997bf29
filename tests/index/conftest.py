import pytest

from index.backends.collection import Settings
from index.backends.embedded import segment_writer
from index.backends.embedded.collection import EmbeddedCollection
from index.base.progress import silently
from tests.index.retrieval.filters.oracle import collection_of


def fill_in_steps(collection):
    """Three commits, with replacements and deletions. Returns the documents that are left."""
    first, second = collection_of(150), collection_of(150, seed=1)
    steps = [(first[:100], []), (first[100:] + second[:8], ["doc-20"]), (second[140:], ["doc-105"])]
    left = {}
    for documents, gone in steps:
        with collection.writing(Settings(), silently) as writer:
            for document in documents:
                writer.put(document, "")
                left[document.id] = document
            for id in gone:
                writer.delete(id)
                del left[id]
    return list(left.values())


@pytest.fixture(scope="session")
def segmented(tmp_path_factory):
    """An embedded collection of several segments with deletions, and its documents."""
    collection = EmbeddedCollection(tmp_path_factory.mktemp("segmented"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(segment_writer, "SMALL_SEGMENT", 0)
        documents = fill_in_steps(collection)
    assert collection.facts()["segments"] == 3
    yield collection, documents
    collection.close()
