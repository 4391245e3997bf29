"""Screening a review on the page."""

import pytest
from playwright.sync_api import expect

from searcher import Document, Index
from tests.searcher.web.gestures import button, choose, csv_rows, downloaded, settled

pytestmark = pytest.mark.slow


def press(page, key):
    """Decides the record on screen, waits for the next, and returns the decided one's id."""
    id = settled(page).locator(".record").get_attribute("data-id")
    page.keyboard.press(key)
    expect(page.locator(".record")).not_to_have_attribute("data-id", id)
    return id


def decisions():
    return [(each.id, each.decision) for each in Index().screening.decisions()]


def test_records_are_decided_and_taken_back_by_key(visit):
    page = visit("#view=screen")
    page.get_by_label("What the review is about").fill("comets and planets in orbit")
    button(page, "Use this description").click()
    expect(page.locator(".record mark.for").first).to_be_visible()
    first, second, third = (press(page, key) for key in "ies")
    assert decisions() == [(first, "include"), (second, "exclude"), (third, "skip")]
    expect(page.locator(".tally")).to_have_text("1 included · 1 excluded · 1 skipped")
    expect(page.locator(".verdict")).to_have_text(Index().screening.progress().verdict)
    expect(page.get_by_role("img", name="Recall curve: 1 included in 2 read")).to_be_visible()

    theirs = Index().screening.decide("mortgages", "exclude").id  # a colleague's, which stays
    press(page, "u")
    assert [id for id, _ in decisions()] == [first, second, theirs]
    assert [row["id"] for row in csv_rows(page.locator(".row", has_text="The included"))] == [first]
    page.get_by_role("link", name="2 excluded").click()
    expect(page.locator(".card")).to_have_count(2)


def test_no_key_decides_a_record_that_is_not_on_screen(visit):
    page, held = visit("#view=screen"), []
    shown = page.locator(".record").get_attribute("data-id")
    page.route("**/screening/next?*", lambda route: held.append(route), times=1)
    for key in "e", "i", "e", "Control+e":
        page.keyboard.press(key)
    while not held:
        page.wait_for_timeout(10)
    page.keyboard.press("i")
    held[0].continue_()
    expect(page.locator(".record")).not_to_have_attribute("data-id", shown)
    assert decisions() == [(shown, "exclude")]


def test_a_decision_that_fails_leaves_its_record_on_screen(visit):
    page = visit("#view=screen")
    shown = page.locator(".record").get_attribute("data-id")
    page.route("**/screening/decision", lambda route: route.abort(), times=1)
    button(page, "Include").click()
    expect(page.get_by_text("Not saved: the decision")).to_be_in_viewport()
    assert press(page, "i") == shown and decisions() == [(shown, "include")]
    expect(page.get_by_text("Not saved")).to_have_count(0)


def test_on_a_phone_the_buttons_stay_under_the_thumb_and_marks_fit_their_words(visit):
    texts = [
        f"🦭 Walrus {at}\n\n{'🦭 A walrus has tusks. ' * 80} {word}" for at, word in enumerate("ab")
    ]
    with Index("review") as index:
        index.add(Document(text[-1], text, text.partition("\n")[0]) for text in texts)
        goods = "wheat", "oil", "tin", "rice", "gold", "salt", "tea", "wool"
        index.add(Document(word, f"On {word} and its price.") for word in goods)
        index.screening.decide("a", "include"), index.screening.decide("oil", "exclude")
    page = visit("#view=screen", at="review")
    page.set_viewport_size({"width": 375, "height": 600})
    marks = page.locator(".record :is(h1, .reading) mark")
    expect(marks.first).to_be_visible()
    record = Index("review").screening.next()[0]
    assert marks.all_inner_texts() == [record.text[m.start : m.end] for m in record.marks]
    expect(button(page, "Exclude")).to_be_in_viewport(ratio=1)
    page.mouse.wheel(0, 300)
    button(page, "Exclude").click()
    expect(page.locator(".record")).not_to_have_attribute("data-id", record.id)
    expect(page.locator(".record h1")).to_be_in_viewport()


def test_a_batch_goes_out_as_a_sheet_and_comes_back(visit):
    page = visit("#view=screen")
    batch = page.locator(".row", has_text="The next 20")
    header, first, *rest = downloaded(batch, "CSV").path().read_text("utf-8-sig").splitlines()
    cells = first.split(",")
    cells[header.split(",").index("label")] = "include"
    choose(page, "Import", {"batch.csv": "\n".join([header, ",".join(cells), *rest]).encode()})
    expect(page.locator(".tally")).to_contain_text("1 included")
