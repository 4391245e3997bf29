"""`Index.sources` lists what was added."""

from pathlib import Path

import pytest

from searcher import Index, SearcherError, TableColumns, Upload
from tests.support import write


def test_each_source_has_its_counts_columns_and_skips(on_each_backend):
    index = on_each_backend
    write("docs/a.txt", "Comets")
    write("docs/empty.txt", "")
    table = write("docs/t.csv", "Ticket ID,Subject,Description\n1,Jam,It jams\n2,VPN,It drops\n")
    index.update("docs", write("lone.txt", "Bees"))
    index.upload(Upload("sent.csv", b"words\nWhales sing\n"), text_field="words")
    Path("lone.txt").unlink()

    folder, file, upload = sources = index.sources()
    assert [(x.kind, x.is_missing, x.files, x.documents) for x in sources] == [
        ("folder", False, 3, 3),
        ("file", True, 1, 1),
        ("upload", False, 1, 1),
    ]
    assert folder.columns == (
        TableColumns(str(table.resolve()), ("description",), "subject", "ticket id", None),
    )
    assert [(Path(x.source).name, x.kind) for x in folder.skips] == [("empty.txt", "empty")]
    assert (file.columns, upload.name, upload.columns[0].text) == ((), "sent.csv", ("words",))


def test_a_remote_caller_may_remove_a_listed_source_but_no_other_path():
    with Index(exact_ids=True) as index:
        index.update(write("docs/sub/a.txt", "Comets").parents[1])
        index.upload(Upload("sent.txt", b"Bees"))
        with pytest.raises(SearcherError):
            index.remove("docs/sub")
        index.remove(*(source.id for source in index.sources()))
        assert (len(index), index.sources()) == (0, [])
