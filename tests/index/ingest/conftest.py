import pytest

from index.ingest.readers import Fields, ReadContext, read_documents, walk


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
