import gzip
import json
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.readers import Skipped, holds_records
from index.readers.records import json_values
from index.text.documents import Document
from tests.index.readers.odd_folder import csv_text

ROWS = [["id", "text", "label"], ["1", 'Café, "the"; one\nof two', "a"], ["2", "Tea", "text"]]
RECORDS = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


SAME_RECORDS = {
    "clean.csv": csv_text(ROWS),
    "excel.CSV": csv_text(ROWS, delimiter=";").encode("utf-8-sig"),
    "windows.csv": csv_text(ROWS).encode("cp1252"),
    "unicode.tsv": csv_text(ROWS, delimiter="\t").encode("utf-16"),
    "hinted.csv": "sep=|\n" + csv_text(ROWS, delimiter="|"),
    "titled.csv": csv_text([["Text", "", ""], [], [" ID", "Text ", "LABEL"], [], *ROWS[1:], [""]]),
    "joined.csv": csv_text([*ROWS[:2], ROWS[0], ROWS[2]]),
    "padded.csv": csv_text([["", *row, ""] for row in ROWS]),
    "packed.csv.gz": gzip.compress(csv_text(ROWS).encode()),
    "lines.jsonl": lines(*RECORDS),
    "pasted.csv": f"```csv\n{csv_text(ROWS)}```\n",
    "pasted.jsonl": f"```json\n// saved by hand\n{lines(*RECORDS)}```\n",
    "lines.json": lines(*RECORDS),
    "array.json": json.dumps(RECORDS),
    "array.jsonl": json.dumps(RECORDS, indent=2),
    "jq.jsonl": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "envelope.json": json.dumps({"count": 2, "results": RECORDS}),
    "powershell.json": json.dumps(RECORDS, ensure_ascii=False).encode("utf-16"),
}


@pytest.mark.parametrize("name", SAME_RECORDS)
def test_however_records_are_saved_they_read_the_same(read, name):
    assert holds_records(Path(name))
    documents = read(name, SAME_RECORDS[name])
    assert [[one.id, one.text, one.label] for one in documents] == ROWS[1:]
    assert not any(one.metadata for one in documents)


def test_a_beir_record_gets_its_title_in_front_once(read):
    first, second = read(
        "corpus.jsonl",
        lines(
            {"_id": 7, "title": "Bees", "text": "They hum.", "metadata": {"url": "u"}, "n": 1},
            {"_id": 8.0, "title": "Wasp  nests", "text": "WASP\nNESTS are paper."},
        ),
    )
    assert (first.id, first.text, first.metadata) == (
        "7",
        "Bees\n\nThey hum.",
        {"url": "u", "n": 1},
    )
    assert (second.id, second.text) == ("8", "WASP\nNESTS are paper.")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Survey\nKey,Full Body,Topic\nk1,Words,text\n"),
        ("a.json", '[{"key": "k1", "full body": "Words", "topic": "text"}]'),
    ],
)
def test_other_field_names_are_listed_and_can_be_chosen(read, name, content):
    (skipped,) = read(name, content)
    assert skipped.line is None
    assert "(key, full body, topic)" in skipped.reason
    assert "--text-field" in skipped.reason
    (document,) = read(name, content, text="full_body", id="KEY", label="topic")
    assert (document.id, document.text, document.label) == ("k1", "Words", "text")
    assert "--id-field" in read(name, content, text="full body", id="typo")[0].reason


def test_made_up_ids_survive_new_rows_and_differ_between_files(read):
    before = [one.id for one in read("a.csv", "text\nBees\nBees\nWasps, hornets\n")]
    after = [one.id for one in read("a.csv", "text\nAnts\nBees\nBees\nWasps, hornets\n")]
    assert after[1:] == before
    assert len({*before, read("b.csv", "text\nBees\n")[0].id}) == 4


def test_bad_records_are_skipped_by_line_and_the_rest_are_read(read):
    content = '{"id": 0}\n{"id": 1, "text": "a"}\n\n{oops\n[1]\n{"text": null}\n'
    outcomes = read("a.jsonl", content + lines({"id": "1", "text": "b"}, {"id": 2, "text": "c"}))
    assert [one.text for one in outcomes if isinstance(one, Document)] == ["a", "c"]
    assert {one.line: one.reason.split(":")[0] for one in outcomes if isinstance(one, Skipped)} == {
        1: "no text field",
        4: "malformed record",
        5: "malformed record",
        6: "empty",
        7: "repeated id",
    }


def test_bad_rows_are_reported_with_all_the_lines_that_they_take(read):
    typed, surplus, unclosed = read("a.csv", 'id,text\n1,"Yes" she said\n2,a,b\n3,"open\n4,lost\n')
    assert typed.text == "Yes she said"
    assert (surplus.line, unclosed.line) == (3, 4)
    assert "runs on to line 5" in unclosed.reason


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl.gz", gzip.compress(lines(*RECORDS).encode())[:-10]),
        ("a.json", json.dumps(RECORDS)[:-1]),
        ("a.json", json.dumps(RECORDS)[:-9]),
    ],
)
def test_a_file_cut_short_fails_as_a_whole(read, name, content):
    last = read(name, content)[-1]
    assert (last.line, last.reason.split(":")[0]) == (None, "unreadable")


def test_values_are_made_fit_for_sqlite_and_strict_json(read):
    (document,) = read(
        "a.jsonl", r'{"id": "\ud800", "text": "a\u0000\r\nb\udfff", "\ud800": [NaN]}'
    )
    assert (document.id, document.text) == ("\ufffd", "a\nb\ufffd")
    assert document.metadata == {"\ufffd": [None]}


@pytest.mark.parametrize(
    "date",
    [
        *("2024-03-15", "2024-03-15T01:00:00+01:00", "2024/03/15", "15/03/2024", "3/15/2024"),
        *("15.03.2024", "15 March 2024", "Fri, 15 Mar 2024 00:00:00 GMT"),
        *(20240315, 45366, 1710460800, 1710460800000),
    ],
)
def test_modified_is_read_in_its_usual_spellings(read, date):
    (document,) = read("a.jsonl", lines({"text": "a", "modified": date}))
    assert document.modified == datetime(2024, 3, 15, tzinfo=UTC).timestamp()


@pytest.mark.parametrize("date", ["01/02/2024", "soon"])
def test_a_doubtful_date_is_kept_as_metadata_and_not_guessed(read, date):
    (document,) = read("a.jsonl", lines({"text": "a", "modified": date}))
    assert document.modified == pytest.approx(Path(document.path).stat().st_mtime, abs=1e-3)
    assert document.metadata == {"modified": date}


@pytest.mark.parametrize(
    "document",
    [
        Document("x", " Bare "),
        Document("/a.pdf", "One\n\nTwo", "Report", "l", "/a.pdf", {"text": [1]}, 12.5, (0, 5)),
    ],
)
def test_an_export_comes_back_as_it_was(read, document):
    assert read("folder/export.jsonl", lines(asdict(document))) == [document]


TEXTS = st.lists(st.text('ab ,;"\t\n[]{}\\é', min_size=1).map("x{}x".format), min_size=1)


@given(texts=TEXTS, chunk=st.integers(1, 40), indent=st.sampled_from([None, 1]))
def test_an_array_read_in_chunks_equals_json_loads(read, monkeypatch, texts, chunk, indent):
    monkeypatch.setattr(json_values, "_CHUNK_CHARACTERS", chunk)
    content = json.dumps([{"text": text} for text in texts], indent=indent)
    assert [one.text for one in read("a.json", content)] == texts


@given(texts=TEXTS, separator=st.sampled_from(",;\t|"))
def test_what_the_csv_module_writes_is_read_back(read, texts, separator):
    content = csv_text([("id", "text"), *enumerate(texts)], delimiter=separator)
    assert [one.text for one in read("a.csv", content)] == texts
