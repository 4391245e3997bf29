"""An index that has lived agrees with one built afresh."""

import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from index.backends.embedded import segment_writer
from searcher import Document, Index
from tests.support import example_documents

TEXTS = [document.text for document in example_documents()[::3]]
TEXTS.append("\n\n".join(TEXTS))
DOCUMENTS = st.builds(
    Document, st.sampled_from("abcdefghij"), st.sampled_from(TEXTS), label=st.sampled_from("xy")
)


class Life(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.held = Path(tempfile.mkdtemp()), {}
        self.index = Index(self.folder / "lived")

    @rule(documents=st.lists(DOCUMENTS, min_size=1, max_size=5))
    def add_or_edit(self, documents):
        self.index.add(documents)
        self.held |= {document.id: document for document in documents}

    @precondition(lambda self: self.held)
    @rule(data=st.data())
    def remove(self, data):
        self.index.remove(self.held.pop(data.draw(st.sampled_from(sorted(self.held)))).id)

    @rule()
    def reopen(self):
        self.index.close()
        self.index = Index(self.folder / "lived")

    @precondition(lambda self: self.held)
    @rule(query=st.sampled_from(TEXTS), where=st.sampled_from([None, "label:x", "NOT water"]))
    def agree(self, query, where):
        shutil.rmtree(self.folder / "fresh", ignore_errors=True)
        with Index(self.folder / "fresh") as fresh:
            fresh.add(sorted(self.held.values(), key=lambda document: document.id))
            for options in {}, {"measure": "cosine"}, {"rerank": False}:
                ours, theirs = (
                    {hit.id: hit.score for hit in index.search(query, where=where, **options)}
                    for index in (self.index, fresh)
                )
                assert ours == pytest.approx(theirs, abs=1e-3, rel=1e-4)
        assert {document.id: document for document in self.index.documents()} == self.held

    def teardown(self):
        self.index.close()
        shutil.rmtree(self.folder)


def test_additions_edits_and_removals_leave_what_a_fresh_index_has(monkeypatch):
    monkeypatch.setattr(segment_writer, "SMALL_SEGMENT", 2)
    run_state_machine_as_test(Life, settings=settings(max_examples=15, stateful_step_count=15))


def test_many_small_updates_leave_few_segments(monkeypatch):
    monkeypatch.setattr(segment_writer, "SMALL_SEGMENT", 0)
    with Index("index") as index:
        for document in example_documents():
            index.add([document])
        assert index.info()["segments"] <= 6
