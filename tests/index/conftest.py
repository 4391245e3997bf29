import pytest

from index.base.progress import silently
from index.readers import Fields, ReadContext, read_documents, walk
from index.store.collection import Settings
from index.store.embedded import segment_writer
from index.store.embedded.collection import EmbeddedCollection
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


@pytest.fixture
def write(tmp_path):
    def write(name, content="words"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(write):
    """What a file of this name and content gives."""

    def read(name, content, **fields):
        (file,) = walk(write(name, content))
        return list(read_documents(ReadContext(file, Fields(**fields))))

    return read
