"""The page loses none of its user's work."""

import re

import pytest
from playwright.sync_api import expect

from searcher import Document, Index
from tests.searcher.web.gestures import button, csv_rows, downloaded, open_view

pytestmark = pytest.mark.slow


def test_confirming_a_page_keeps_a_label_that_was_set_elsewhere(visit):
    Index().labels.set(["angina", "comets"], None)
    page = visit("#view=labels")
    row = page.locator("[data-id=angina]")
    expect(row).to_be_visible()
    Index().labels.set("angina", "cardiology")
    page.get_by_role("button", name=re.compile("Confirm all")).click()
    expect(page.locator("[data-id=comets]")).to_contain_text("Saved")
    assert Index().get("angina").label == "cardiology"
    expect(row).to_contain_text("someone has labelled it “cardiology”")
    row.locator("input").press("Enter")
    expect(row).to_contain_text("✓ Saved")
    assert Index().get("angina").label == "health"


def test_the_download_of_labels_has_the_users_decisions(visit):
    Index().labels.set(["angina", "comets"], None)
    page = visit("#view=labels")
    page.locator("[data-id=angina] input").fill("cardiology")
    page.keyboard.press("Enter")
    rows = {row["id"]: (row["label"], row["label_status"]) for row in csv_rows(page)}
    assert (rows["angina"], rows["comets"]) == (("cardiology", ""), ("space", "suggested"))


def test_a_typed_correction_survives_back_and_a_reload(visit):
    Index().labels.set(["angina"], None)
    page = visit("#view=labels")
    box = page.locator("[data-id=angina] input")
    box.fill("cardiology")
    page.get_by_role("link", name="angina", exact=True).click()
    expect(page.locator(".reading")).to_be_visible()
    page.go_back()
    expect(page.locator("h1")).to_have_text("Labels")
    expect(box).to_have_value("cardiology")
    page.reload()
    expect(box).to_have_value("cardiology")


def test_a_trained_model_is_still_offered_after_two_other_measures(visit):
    Index().rate("angina", "malaria", 1), Index().rate("angina", "comets", 0)
    Index().train(adapt=True, use=True)
    page = visit("#view=ratings")
    for name in "cosine", "jaccard":
        page.get_by_label("Measure").select_option(name)
        button(page, "Use").click()
        expect(page.get_by_text(f"Measure in use: {name}")).to_be_visible()
    button(page, "Go back to learned (trained)").click()
    expect(page.locator("#facts")).to_contain_text("trained")


def test_no_measure_is_offered_that_the_index_cannot_use(visit):
    page = visit("#view=ratings")
    expect(page.get_by_role("option", name="lsa")).to_have_count(1)
    expect(page.get_by_role("option", name="esa")).to_have_count(0)


def test_the_downloaded_ratings_can_be_imported(visit, run, monkeypatch):
    index = Index()
    (
        index.rate("angina", "malaria", 1),
        index.rate(Document("", " ".join(["a long tail"] * 50)), "comets", 0),
    )
    ratings = index.ratings()
    downloaded(visit("#view=ratings"), "CSV").save_as("ratings.csv")
    with Index("other") as other:
        other.add(index.documents())
        monkeypatch.setenv("SEARCHER_INDEX", "other")
        assert run("judge", "--pairs", "ratings.csv").code == 0
        assert sorted(other.ratings(), key=lambda each: -each.score) == ratings


def test_examples_live_in_the_index_and_clearing_them_can_be_undone(visit):
    page = visit("#view=collection&label=space")
    button(page, "Use as examples").click()
    expect(page.get_by_text("Like 6 examples")).to_be_visible()
    page.evaluate("localStorage.clear()")
    page.reload()
    button(page, "Clear").click()
    expect(page.get_by_text("Like 6 examples")).to_have_count(0)
    button(page, "Undo").click()
    expect(page.get_by_text("Like 6 examples")).to_be_visible()
    assert [*Index().review.examples().values()] == ["like"] * 6


def test_examples_that_a_browser_kept_move_to_the_index(visit):
    page = visit("#text=comets", read_only=True)
    button(page, "Example").first.click()
    expect(open_view(page, "view=examples").get_by_text("Like 1 example")).to_be_visible()
    assert not Index().review.examples()
    kept = page.evaluate("({ ...localStorage })")
    visit().evaluate("kept => Object.assign(localStorage, kept)", kept)  # another port has its own
    expect(open_view(page, "view=examples").get_by_text("Like 1 example")).to_be_visible()
    assert Index().review.examples() == {"comets": "like"}
