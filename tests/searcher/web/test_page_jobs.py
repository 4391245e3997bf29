"""The jobs that the page does without a terminal, and its accessibility."""

import re

import openpyxl
import pytest
from playwright.sync_api import expect

from searcher import Document, Index
from tests.searcher.web.gestures import (
    button,
    choose,
    csv_rows,
    downloaded,
    drop,
    open_view,
    serious_faults,
)
from tests.support import write

pytestmark = pytest.mark.slow


def test_a_collection_starts_from_a_dropped_folder_and_a_table(visit):
    write("office/bees/notes.txt", "Bees make honey.")
    write("office/whales/notes.txt", "Whales sing.")
    write("office/blank.txt", "")
    write("office/.git/config", "Not for us.")
    page = visit(at="new")
    report, held = page.locator("#report"), []
    page.route("**/api/v1/uploads", lambda route: held.append(route), times=1)
    drop(page, "office")
    expect(report).to_contain_text("0 of 4 files")
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    expect(report).to_contain_text("Added 2 documents, skipped 2")
    expect(report).to_contain_text("office/blank.txt: Empty")
    expect(report).to_contain_text("office/.git: Hidden")
    assert Index("new").get("office/bees/notes.txt").label == "bees"
    assert [row["file"] for row in csv_rows(page)] == ["office/.git", "office/blank.txt"]

    page.get_by_text("Name a table's columns").click()
    page.get_by_label("The text column").fill("wrong")
    page.get_by_text("Name a table's columns").click()
    choose(page, "Choose files", {"t.csv": b"nr,said\n1,The printer jams\n2,No login\n"})
    expect(report).to_contain_text("t.csv: No text field")
    expect(report).to_contain_text("Name the right one above")
    expect(report).not_to_contain_text("--")
    assert not serious_faults(page)
    page.get_by_label("The text column").fill("said")
    button(page, "Try these again").click()
    expect(page.locator("#facts")).to_have_text("4 documents")


def test_one_dropped_file_is_a_query_and_several_are_offered_for_adding(visit):
    page = visit()
    drop(page, write("a.txt", "Mosquitoes spread malaria."))
    expect(page.locator(".hit h2 a").first).to_have_text("malaria")
    drop(page, "a.txt", write("b.txt", "Whales sing."))
    button(page, "Add 2 files to the collection").click()
    expect(page.locator("#facts")).to_have_text("43 documents")


def test_documents_are_browsed_filtered_downloaded_and_removed(visit):
    Index().update(write("site/bees.html", "<title>Bees</title><p>Bees make honey.</p>").parent)
    page = visit("#view=collection")
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".card")).to_have_count(17)
    assert len(csv_rows(page)) == 42
    page.get_by_label("Filter", exact=True).fill("path:*.html")
    page.keyboard.press("Enter")
    expect(page.locator(".card")).to_have_count(1)
    with downloaded(page, "XLSX").path().open("rb") as file:
        assert openpyxl.load_workbook(file).active.max_row == 2
    page.get_by_role("link", name="Bees").click()
    expect(page.locator(".reading")).to_contain_text("Bees make honey.")
    open_view(page, "text=honey")
    original = downloaded(page, "Original")
    assert original.suggested_filename == "bees.html" and "<p>" in original.path().read_text()
    page.go_back()
    button(page, "Remove").click()
    expect(page.locator("#facts")).to_have_text("41 documents")


def test_messages_advise_no_command(visit):
    page = visit("#text=heart&concept=No such thing")
    expect(page.get_by_role("alert")).to_have_text(re.compile("named 'No such thing'.$"))
    choose(page, "Choose a file", {"t.csv": b"text\nThe printer jams\nNo login\n"})
    expect(page.locator("#notice")).to_contain_text("Add the file to the collection")


def test_examples_are_collected_and_rank_the_rest(visit):
    page = visit("#text=comets")
    button(page, "Example").first.click()
    page.get_by_role("link", name="Examples (1)").click()
    expect(page.get_by_text("Like 1 example")).to_be_visible()
    first = Index().search(like=["comets"])[0].id
    expect(page.locator(".hit h2 a").first).to_have_text(first)
    button(page, "Not like these").first.click()
    expect(page.get_by_text("Unlike 1 example")).to_be_visible()
    ranked = Index().search(like=["comets"], unlike=[first], top=None)
    assert [row["id"] for row in csv_rows(page)] == [hit.id for hit in ranked]
    page.locator(".hit h2 a").first.click()
    page.get_by_role("link", name="Results").click()
    expect(page.locator(".hit")).to_have_count(10)


def test_suggested_labels_are_confirmed_or_corrected_in_a_row(visit):
    Index().labels.set(["angina", "comets"], None)
    page = visit("#view=labels")
    boxes = page.get_by_label("Label", exact=True)
    expect(boxes).to_have_count(3)
    rows = {row["id"]: row["label"] for row in csv_rows(page)}
    assert (rows["angina"], rows["comets"]) == ("health", "space")
    page.locator("[data-id=angina] input").press("Enter")
    page.keyboard.type("sky\n")
    expect(page.locator(".saved")).to_have_count(2)
    assert [Index().get(id).label for id in ("angina", "comets")] == ["health", "sky"]
    button(page, "Undo the last change").click()
    expect(boxes).to_have_count(2)


def test_ratings_are_listed_and_removed_and_the_measure_is_chosen(visit):
    Index().rate("angina", "malaria", 1)
    Index().rate(Document("", "a long tail"), "comets", 0)
    page = visit("#view=ratings")
    assert [row["id_b"] for row in csv_rows(page)] == ["comets", "malaria"]
    button(page, "Remove").first.click()
    expect(page.locator(".rated")).to_have_count(1)
    assert [each.id_a for each in Index().ratings()] == ["angina"]
    page.get_by_label("Measure").select_option("lsa")
    button(page, "Use").click()
    expect(page.get_by_text("Measure in use: lsa")).to_be_visible()


def test_no_view_has_a_serious_accessibility_fault_or_is_wider_than_a_phone(visit):
    Index().add([Document("copy", Index().get("angina").text.replace("oxygen", "air"))])
    Index().rate("angina", "malaria", 1)
    Index().labels.set(["comets"], None)
    page = visit("#view=collection&label=space")
    button(page, "Use as examples").click()
    expect(page.locator(".hit")).to_have_count(10)
    page.set_viewport_size({"width": 375, "height": 700})
    names = "search collection add document&id=angina examples labels duplicates map ratings"
    names += " screen sources duplicates&group=copy duplicates&kind=decided"
    names += " duplicates&kind=reworded&open=1 map&group=angina document&id=unknown"
    others = ["id=angina", "id=angina&hit=lifestyle-and-risk", "text=hart attack"]
    others.append("text=heart attack&kind=passages")
    for address in [*(f"view={name}" for name in names.split()), *others]:
        open_view(page, address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, address
        expect(page.get_by_role("alert")).to_have_count(int("unknown" in address))
        assert not serious_faults(page), address
