"""Labels stay with their records when a better reader gives a file other documents."""

import json

import pytest

from index.readers import Fields, FoundFile, ReadContext, documents, read_documents
from index.readers.identity import RecordIds
from index.readers.registry import FORMATS
from index.sync import signatures
from tests.index.readers import exports
from tests.index.readers.office_files import xlsx_bytes
from tests.index.readers.test_archives import legacy_zip
from tests.index.readers.test_sheets import CONTACTS, FEBRUARY, JANUARY, padded_xlsx
from tests.support import write


@pytest.mark.parametrize(("content", "count"), [(exports.ENDNOTE, 2), (exports.JIRA, 1)])
def test_the_label_of_a_file_passes_to_its_records(on_each_backend, monkeypatch, content, count):
    index = on_each_backend
    write("docs/a.xml", content)
    with monkeypatch.context() as older:
        older.setattr(documents, "detect_format", lambda *_: FORMATS["plain"])
        older.setattr(signatures, "_READERS", "older")
        index.update("docs")
        index.labels.set("docs/a.xml", "rivers")
    index.update()
    assert [each.label for each in index.documents()] == ["rivers"] * count


def hashed(text, file):
    return RecordIds(file).format_2_id(text.encode())


@pytest.mark.parametrize(
    ("name", "content", "former", "start"),
    [
        ("a.json", json.dumps(exports.SLACK), hashed(exports.SLACK[1]["text"], "a.json"), "@here"),
        ("a.json", json.dumps(exports.TELEGRAM), "2", "The key"),
        ("a.json", '[{"title": "Jam", "steps": ["Boil it"]}]', hashed("Jam", "a.json"), "Jam"),
        (
            "a.csv",
            "number,short_description,description\n1,VPN,Hourly",
            hashed("Hourly", "a.csv"),
            "VPN",
        ),
        ("a.xlsx", xlsx_bytes(S=CONTACTS), hashed("Manager", "a.xlsx") + "-2", "Bo Lund"),
        ("a.xlsx", xlsx_bytes(Jan=JANUARY, Feb=FEBRUARY), "1", "Tap"),
        ("a.xlsx", padded_xlsx("000"), "7", "Jam"),
        (
            "a.bib",
            r"@book{k, title={A {\textless} b}} @book{k, title={C}}",
            hashed("A b", "a.bib"),
            "A <",
        ),
        ("a.zip", legacy_zip("会议记录.txt".encode("gbk")), "a.zip#╗ß╥Θ╝╟┬╝.txt", "Bees"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 9 else "",
)
def test_a_record_reports_the_id_that_the_last_release_gave_it(
    tmp_path, name, content, former, start
):
    (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    new_ids = {}
    context = ReadContext(
        FoundFile(path, name, None, 1, 0, 0), Fields(), renamed=new_ids.__setitem__
    )
    texts = {each.id: each.text for each in read_documents(context)}
    assert texts[new_ids[former]].startswith(start)
