"""An index that has lived agrees with one built afresh, and has lost no rating or label."""

import shutil
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from index.store.embedded import segment_writer, writer
from searcher import Document, Index
from tests.support import example_documents, write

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


@pytest.mark.slow
def test_additions_edits_and_removals_leave_what_a_fresh_index_has(monkeypatch):
    monkeypatch.setattr(segment_writer, "SMALL_SEGMENT", 2)
    run_state_machine_as_test(Life, settings=settings(max_examples=15, stateful_step_count=15))


class Project(RuleBasedStateMachine):
    """A folder beside its index. Each text starts with a number, which edits and moves keep."""

    NAMES = st.sampled_from(["a.txt", "b.txt", "c.txt", "sub/a.txt", "sub/d.txt", "z.txt"])

    def __init__(self):
        super().__init__()
        self.scratch, self.serial = Path(tempfile.mkdtemp()).resolve(), count()
        self.docs, self.ratings, self.labels, self.saved = self.scratch / "first/docs", [], {}, None
        for name in "fixed.md", "a.txt", "b.txt", "c.txt":
            self.create(name)
        self.index = Index(self.docs.parent / "index")
        self.index.update(self.docs)
        for first, second in ("a.txt", "b.txt"), ("c.txt", "a.txt"):
            self.annotate(self.docs / first, self.docs / second, 1)

    def create(self, name):
        number = next(self.serial)
        write(self.docs / name, f"{number} {TEXTS[number % 5]}")

    def files(self):
        return sorted(self.docs.rglob("*.txt"))

    def annotate(self, first, second, score):
        self.index.judge(str(first), str(second), score)
        self.index.labels.set(str(first), label := f"label {next(self.serial)}")
        numbers = [number_of(path.read_text("utf-8")) for path in (first, second)]
        self.ratings.append((*numbers, score))
        self.labels[numbers[0]] = label

    @precondition(lambda self: len(self.files()) > 1)
    @rule(data=st.data(), score=st.sampled_from([0, 0.5, 1]))
    def rate_and_label(self, data, score):
        self.annotate(*data.draw(st.permutations(self.files()))[:2], score)

    @precondition(files)
    @rule(data=st.data())
    def edit_and_add(self, data):
        path = data.draw(st.sampled_from(self.files()))
        write(path, path.read_text("utf-8") + " More.")
        self.create(f"new-{next(self.serial)}.txt")
        self.index.update()
        self.saved = None  # a text that is both edited and moved cannot be followed

    @precondition(files)
    @rule(data=st.data(), names=st.lists(NAMES, min_size=1, max_size=3), stop=st.integers(1, 6))
    def rename(self, data, names, stop):
        for target in (self.docs / name for name in names):
            target.parent.mkdir(exist_ok=True)
            unused = target.with_stem(f"{target.stem}{next(self.serial)}")
            data.draw(st.sampled_from(self.files())).rename(unused)

        def interrupt(step, done, total):
            if step == "Reading files" and done == stop:
                raise KeyboardInterrupt

        with (
            suppress(KeyboardInterrupt),
            Index(self.docs.parent / "index", progress=interrupt) as cut,
        ):
            cut.update()
        self.index.update()

    @rule(transfer=st.sampled_from([shutil.move, shutil.copytree]))
    def move_or_copy_the_project(self, transfer):
        self.index.close()
        project = transfer(self.docs.parent, self.scratch / f"project-{next(self.serial)}")
        self.docs, self.index = project / self.docs.name, Index(project / "index")
        if transfer is shutil.copytree:
            self.saved = None  # the copy is another index, which may not replace this backup
            (self.scratch / "saved").unlink(missing_ok=True)

    @rule()
    def move_the_source(self):
        old = self.docs
        self.docs = old.rename(old.with_name(f"docs-{next(self.serial)}"))
        self.index.move(old, self.docs)
        self.saved = None

    @rule()
    def back_up(self):
        self.index.backup(self.scratch / "saved")
        self.saved = list(self.ratings), dict(self.labels)

    @precondition(lambda self: self.saved)
    @rule(is_lost=st.booleans())
    def restore(self, is_lost):
        if is_lost:
            shutil.rmtree(self.docs.parent / "index")
        self.index.restore(self.scratch / "saved")
        self.index.update()
        self.ratings, self.labels = list(self.saved[0]), dict(self.saved[1])

    @invariant()
    def ratings_and_labels_are_on_their_texts(self):
        documents = list(self.index.documents())
        on_disk = {str(path): path.read_text("utf-8").strip() for path in self.docs.rglob("*.*")}
        assert {each.id: each.text.split() for each in documents} == {
            id: text.split() for id, text in on_disk.items()
        }
        numbers = {each.id: number_of(each.text) for each in documents}
        present = {number: number for number in numbers.values()}
        assert [
            (numbers.get(each.id_a), numbers.get(each.id_b), each.score)
            for each in self.index.ratings()
        ] == [(present.get(a), present.get(b), score) for a, b, score in self.ratings]
        assert {numbers[each.id]: each.label for each in self.index.labels} == {
            number: label for number, label in self.labels.items() if number in present
        }
        assert self.index.check() == []

    def teardown(self):
        self.index.close()
        shutil.rmtree(self.scratch)


def number_of(text):
    return int(text.split()[0])


@pytest.mark.slow
def test_moves_copies_backups_and_restores_lose_nothing(monkeypatch):
    monkeypatch.setattr(writer, "BATCH_DOCUMENTS", 1)
    run_state_machine_as_test(Project, settings=settings(max_examples=10, stateful_step_count=12))


@pytest.mark.slow
def test_many_small_updates_leave_few_segments(monkeypatch):
    monkeypatch.setattr(segment_writer, "SMALL_SEGMENT", 0)
    with Index("index") as index:
        for document in example_documents():
            index.add([document])
        assert index.info()["segments"] <= 6
