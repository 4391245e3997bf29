"""Ranking passages."""

import csv
import pickle
from pathlib import Path

import pytest

from searcher import Document, Index, NoWordsError
from searcher.search import passages
from tests.support import example_documents

TEXTS = {each.id: each.text for each in example_documents()}
CHAPTERS = [text for id, text in TEXTS.items() if id != "comets"][:12]
VALVES = "To bleed a radiator, open its valve with the key until the hissing stops."
BOILER = "After you bleed a radiator, top up the boiler until its gauge shows one bar."


def manual(**fields):
    text = "\n\n".join([*CHAPTERS[:3], VALVES, *CHAPTERS[3:10], BOILER, *CHAPTERS[10:]])
    return Document("manual", text, title="Manual", **fields)


def test_one_document_gives_several_passages_if_they_deserve_it(any_backend):
    any_backend.add([document := manual()])
    first, second, third = any_backend.passages("Which valve do I open to bleed a radiator?", 3)
    assert VALVES in first.text and BOILER in second.text and "radiator" not in third.text
    assert (first.rank, first.id, first.title, first.page) == (1, "manual", "Manual", None)
    assert first.score > second.score > third.score
    assert first.text == document.text[first.start : first.end] == first.text.strip()


def test_a_short_document_is_one_passage(any_backend):
    (hit,) = any_backend.passages("Why does a comet have a tail?", 1)
    assert (hit.id, hit.label, hit.start) == ("comets", "space", 0)
    assert hit.text == TEXTS["comets"].strip()


def test_a_filter_applies_before_the_cut_and_changes_no_score(any_backend):
    every = any_backend.passages("Why does a comet have a tail?", 40)
    sport = any_backend.passages("Why does a comet have a tail?", 2, where="label:sport")
    expected = [hit for hit in every if hit.label == "sport"][:2]
    assert [hit.id for hit in sport] == [hit.id for hit in expected]
    assert [hit.score for hit in sport] == pytest.approx([hit.score for hit in expected], abs=1e-5)
    assert any_backend.passages("comet", where="label:nothing") == []


def test_a_passage_names_the_page_of_its_best_sentence():
    turn = manual().text.index(VALVES)
    with Index() as index:
        index.add([manual(page_starts=(0, turn, turn + len(VALVES)))])
        assert index.passages("the hissing valve", 1)[0].page == 2


def test_a_table_of_contents_answers_nothing():
    contents = "\n".join(f"Bleed a radiator, step {n} ........ {n}" for n in range(9))
    with Index() as index:
        index.add([manual(), Document("contents", contents)])
        assert "contents" not in {hit.id for hit in index.passages("bleed a radiator")}
        assert len(index.passages("bleed a radiator", where="id:contents")) == 1


def test_the_first_pass_keeps_the_best_passage_of_many(monkeypatch):
    with Index() as index:
        index.add([manual(), *example_documents()])
        (best,) = index.passages("top up the boiler", 1)
        monkeypatch.setattr(passages, "MIN_RERANKED", 1)
        monkeypatch.setattr(passages, "ROWS_AT_ONCE", 7)
        (again,) = index.passages("top up the boiler", 1)
    assert BOILER in best.text and (again.id, again.start) == (best.id, best.start)


@pytest.mark.parametrize("measure", ["learned", "cosine", "huang"])
def test_any_measure_ranks_passages(examples, measure):
    hits = examples.passages("Why does a comet have a tail?", measure=measure)
    assert hits[0].id.endswith("comets.txt") and len(hits) == 10


def test_passages_can_be_cut_by_score_and_say_when_they_are_weak(examples):
    hits = examples.passages("Why does a comet have a tail?")
    assert examples.passages("Why does a comet have a tail?", min_score=hits[1].score) == hits[:2]
    assert not hits.is_weak and pickle.loads(pickle.dumps(hits)) == hits
    assert examples.passages("knitting patterns for socks").is_weak
    with pytest.raises(NoWordsError):
        examples.passages("the")


def test_the_command_prints_passages_and_saves_them(run):
    Index().add([manual(), *example_documents()])
    command = "search", "--text", "open the valve of a radiator", "--passages", "--top", 2
    first, _ = run(*command, "--json").rows
    assert {"query", "id", "title", "score", "text", "start", "end", "page"} <= first.keys()
    assert VALVES in first["text"] and VALVES in " ".join(run(*command).out.split())
    run(*command, "--out", "hits.csv")
    saved = next(csv.DictReader(Path("hits.csv").read_text("utf-8-sig").splitlines(True)))
    assert (saved["id"], saved["text"]) == ("manual", first["text"])
    assert run(*command, "--like", "manual").code == run("search", "--passages").code == 2
    assert "stop words" in run("search", "--text", "the", "--passages").err
