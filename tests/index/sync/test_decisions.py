"""Against a plain model: a decision is never lost, and never on another document.

The model knows each thing by a serial number, which the index never sees in an id.
"""

import csv
import os
import shutil
import tempfile
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from searcher import Index, Upload
from tests.support import write

FILES, KEYED, PLAIN, UPLOADED = PLACES = "files", "keyed", "plain", "uploaded"
LABELS = st.sampled_from(["red", "green", "blue"])


@dataclass(frozen=True)
class Thing:
    place: str
    name: str
    text: str
    status: str = "open"


class Office(RuleBasedStateMachine):
    """Files, a table with ids, a table without, and an upload. Every step is followed by a run."""

    def __init__(self):
        super().__init__()
        self.folder, self.serials = Path(tempfile.mkdtemp()).resolve(), count()
        self.index = Index(self.folder / "index")
        self.things, self.labels, self.removed, self.sheets = {}, {}, set(), []
        self.is_reversed = False
        self.shelf, self.export, self.strangers = "shelf", "keyed.csv", {}
        for place in PLACES * 3:
            self.create(place)
        self.publish()

    def create(self, place, text=None):
        serial = next(self.serials)
        text = text or f"Note w{serial}a w{serial}b w{serial}c"
        self.things[serial] = Thing(place, f"n{serial}", text)

    def table(self, place, header):
        own = [thing for thing in self.things.values() if thing.place == place]
        rows = [f"{x.name},{x.text},{x.status}" for x in own[:: -1 if self.is_reversed else 1]]
        return "\n".join([header, *rows, f"{place},Fixed row of {place},open"])

    def publish(self):
        docs = self.folder / "docs"
        shutil.rmtree(docs, ignore_errors=True)
        for thing in self.things.values():
            if thing.place == FILES:
                write(docs / self.shelf / f"{thing.name}.txt", thing.text)
        write(docs / self.export, self.table(KEYED, "id,text,status"))
        write(docs / "plain.csv", self.table(PLAIN, "customer,text,status"))
        for name, rows in self.strangers.items():
            write(docs / name, "\n".join(["id,text,path", *rows]))
        self.index.update(docs)
        self.index.upload(Upload("sent.csv", self.table(UPLOADED, "id,text,status").encode()))

    def documents(self):
        serials = {thing.name: serial for serial, thing in self.things.items()}
        found = {}
        for each in self.index.documents():
            name = each.metadata.get("customer") or Path(each.id).stem
            if name not in PLACES and "path" not in each.metadata:
                is_by_folder = each.label == self.shelf
                found[serials[name]] = each.relabelled(None) if is_by_folder else each
        return found

    def draw(self, data, among=None):
        return data.draw(st.sampled_from(sorted(self.things if among is None else among)))

    def present(self):
        return self.things.keys() - self.removed

    def is_unique(self, serial):
        """Decisions may stay put, unattached, if another thing has the text."""
        texts = [thing.text for thing in self.things.values()]
        return texts.count(self.things[serial].text) == 1

    @precondition(present)
    @rule(data=st.data(), label=LABELS)
    def label(self, data, label):
        serial = self.draw(data, self.present())
        self.index.labels.set(self.documents()[serial].id, label)
        self.labels[serial] = label

    @rule(data=st.data())
    def edit(self, data):
        thing = self.things[serial := self.draw(data)]
        if thing.place != PLAIN:  # there, a new text makes a new record
            self.things[serial] = replace(thing, text=f"{thing.text} e{next(self.serials)}")
            self.publish()

    @rule(data=st.data(), place=st.sampled_from(PLACES))
    def copy_or_clone(self, data, place):
        self.create(place, self.things[self.draw(data)].text)
        self.publish()

    @rule(data=st.data())
    def rename_or_export_again(self, data):
        thing = self.things[serial := self.draw(data)]
        if self.is_unique(serial):
            name = f"n{next(self.serials)}" if thing.place == FILES else thing.name
            self.things[serial] = replace(thing, name=name, status=f"s{next(self.serials)}")
        self.is_reversed ^= True
        self.publish()

    @rule(data=st.data())
    def delete_and_bring_back(self, data):
        thing = self.things.pop(serial := self.draw(data))
        self.publish()
        assert len(self.index.unattached()) == (serial in self.labels.keys() - self.removed)
        self.things[serial] = thing
        self.publish()

    @precondition(lambda self: len(self.present()) > 8)
    @rule(data=st.data())
    def remove(self, data):
        serial = self.draw(data, self.present())
        self.index.remove(self.documents()[serial].id)
        self.removed.add(serial)
        self.publish()

    @precondition(lambda self: self.removed)
    @rule()
    def reinstate(self):
        self.index.reinstate(*self.index.removed())
        self.removed.clear()
        self.publish()

    @rule()
    def upload_an_unrelated_table(self):
        names = [thing.name for thing in self.things.values() if thing.place == UPLOADED]
        rows = [f"{name},Recipe r{next(self.serials)} r{next(self.serials)},x" for name in names]
        self.index.upload(Upload("sent.csv", "\n".join(["id,text,path", *rows]).encode()))

    @rule(data=st.data())
    def add_an_unrelated_table(self, data):
        keyed = [thing.name for thing in self.things.values() if thing.place == KEYED]
        names = data.draw(st.lists(st.sampled_from(keyed), min_size=1, unique=True))
        rows = [f"{name},Recipe r{next(self.serials)} r{next(self.serials)},x" for name in names]
        self.strangers[f"a{next(self.serials)}.csv"] = rows
        self.publish()

    @rule()
    def rename_the_folder(self):
        if all(map(self.is_unique, self.labels)):
            self.shelf = f"shelf{next(self.serials)}"
            self.publish()

    @rule(removes_the_old=st.booleans())
    def add_a_newer_export(self, removes_the_old):
        old, self.export = self.folder / "docs" / self.export, f"keyed{next(self.serials)}.csv"
        for serial in (serial for serial, x in self.things.items() if x.place == KEYED):
            self.things[serial] = replace(self.things[serial], status=self.export)
        if removes_the_old:
            self.index.remove(str(old))
        os.utime(old, (0, 0))
        self.index.update(write(old.with_name(self.export), self.table(KEYED, "id,text,status")))
        self.each_document_has_its_own_decisions()
        keyed = [x for serial, x in self.documents().items() if self.things[serial].place == KEYED]
        assert {each.metadata["status"] for each in keyed} <= {self.export}
        self.publish()

    @rule()
    def write_a_sheet(self):
        path = self.folder / f"sheet{next(self.serials)}.csv"
        self.index.write_results(self.index.search(top=None, where="NOT label:none"), path)
        ids = {each.id: serial for serial, each in self.documents().items()}
        self.sheets.append((path, ids, dict(self.labels)))

    @precondition(lambda self: self.sheets)
    @rule(data=st.data(), label=LABELS)
    def fill_in_a_stale_sheet(self, data, label):
        path, ids, held = self.sheets.pop(0)
        now = {each.id for each in self.documents().values()}
        id = self.draw(data, ids.keys() & now or [None])
        with path.open(encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
        with path.open("w", newline="") as file:
            sheet = csv.DictWriter(file, rows[0])
            sheet.writeheader()
            sheet.writerows(row | {"label": label} if row["id"] == id else row for row in rows)
        self.index.labels.import_sheet(path)
        if id and self.labels.get(ids[id]) == held.get(ids[id]):
            self.labels[ids[id]] = label

    @invariant()
    def each_document_has_its_own_decisions(self):
        assert {serial: (x.text, x.label) for serial, x in self.documents().items()} == {
            serial: (self.things[serial].text, self.labels.get(serial)) for serial in self.present()
        }
        assert self.index.unattached() == []
        strangers = [x for x in self.index.documents() if "path" in x.metadata]
        assert not any(each.label for each in strangers)
        on_disk = [each for each in strangers if Path(each.path).name in self.strangers]
        assert len(on_disk) == sum(map(len, self.strangers.values()))

    def teardown(self):
        self.index.close()
        shutil.rmtree(self.folder)


@pytest.mark.slow
def test_no_decision_is_lost_or_lands_on_another_document():
    run_state_machine_as_test(
        Office, settings=settings(max_examples=6, stateful_step_count=20, phases=[Phase.generate])
    )
