"""Searching, reading and rating on the page, in a real headless Chromium."""

import threading
from itertools import combinations
from pathlib import Path
from textwrap import wrap

import pytest
from playwright.sync_api import expect

from index.base.progress import silently
from index.store.collection import Settings
from index.store.embedded import database
from searcher import Document, Index
from searcher.api import review
from tests.index.readers.odd_folder import pdf_bytes
from tests.searcher.web.conftest import TOKEN
from tests.searcher.web.gestures import (
    button,
    choose,
    csv_rows,
    open_view,
    search,
    serious_faults,
    settled,
)
from tests.support import QUERY, example_documents, news

pytestmark = pytest.mark.slow

WALRUS = "The walrus uses its ivory tusks to haul itself onto arctic pack ice."


def long_pdf(sentence=WALRUS):
    """Of twelve pages, with the sentence deep in the eighth."""
    pages = [wrap(" ".join(news()[3 * at : 3 * at + 3]), 80)[:40] for at in range(12)]
    pages[7][20:20] = ["", sentence, ""]
    return pdf_bytes(pages)


def test_search_filter_and_bookmark(visit):
    page = visit()
    search(page, QUERY)
    expect(page.locator(".hit")).to_have_count(10)
    expect(page.locator(".suggestion")).to_contain_text("health")
    page.get_by_label("Filter by label").select_option("space")
    expect(page.locator(".hit .label")).to_have_text(["space"] * 6)
    page.reload()
    expect(page.locator(".hit .label")).to_have_text(["space"] * 6)
    assert [row["label"] for row in csv_rows(page)] == ["space"] * 6
    search(page, "the of")
    expect(page.get_by_role("alert")).to_contain_text("only stop words")


def test_a_query_on_no_indexed_topic_is_told_so(visit):
    page = visit()
    search(page, "a recipe for knitted socks")
    expect(page.get_by_text("No good match")).to_be_visible()
    search(page, QUERY)
    expect(page.locator(".hit h2 a").first).to_have_text("angina")
    expect(page.get_by_text("No good match")).to_have_count(0)


def test_excerpts_mark_the_match_and_unknown_words_are_reported(visit):
    page = visit()
    search(page, "von Neumann bottleneck")
    expect(page.get_by_text("No document has any of these words")).to_be_visible()
    search(page, "mosquitoes")
    expect(page.locator(".hit mark").first).to_contain_text("mosquito", ignore_case=True)
    expect(page.get_by_text("No document has any of these words")).to_have_count(0)


def test_the_explanation_shows_both_texts_their_concepts_and_the_picture(visit):
    page = visit()
    search(page, QUERY)
    page.locator(".hit h2 a").first.click()
    link = page.locator("article a.shared[title='Myocardial infarction']").last
    expect(link).to_have_attribute("href", "https://en.wikipedia.org/wiki/Myocardial_infarction")
    assert page.locator(".picture > svg .across").count() > 3
    expect(page.locator(".picture .key")).to_contain_text("in both texts")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.locator(".picture > svg").bounding_box()["width"] <= 360


def test_the_map_leads_to_a_cluster_and_on_to_its_documents(visit):
    page = visit("#view=map")
    expect(page.locator("svg circle")).to_have_count(41)
    name = next(group.name for group in Index().cluster() if "mortgages" in group.ids)
    page.locator("aside a", has_text=name).click()
    page.get_by_role("link", name="mortgages").click()
    expect(page.locator(".hit .label").first).to_have_text("finance")


def test_a_script_tag_in_a_title_stays_text(visit):
    page = visit()
    search(page, "walrus tusks")
    page.locator(".hit h2 a", has_text="<script>window.hacked").click()
    expect(page.locator("article h2").last).to_contain_text("<script>")
    assert page.evaluate("window.hacked") is None


def test_searching_goes_on_while_a_label_is_prepared_once(visit, monkeypatch):
    prepare, ready, calls = review.fit_method, threading.Event(), []

    def slowly(*arguments, **options):
        calls.append(arguments)
        ready.wait(60)
        return prepare(*arguments, **options)

    monkeypatch.setattr(review, "fit_method", slowly)
    page = visit()
    try:
        for word in "comet", "mortgage", "malaria", "orbit", "vaccine", "angina":
            search(page, word)
            expect(page).to_have_title(f"{word} · searcher")
        assert len(calls) == 1
    finally:
        ready.set()
    expect(page.locator(".suggestion")).to_contain_text("health")
    assert len(calls) == 2  # the views that were left asked for nothing more


def test_a_long_pdf_opens_at_its_match(visit):
    Path("report.pdf").write_bytes(long_pdf())
    Index().update("report.pdf")
    page = visit("#text=ivory tusks on pack ice&where=path:*.pdf")
    page.locator(".hit h2 a").click()
    reading = page.locator(".reading").last
    word = reading.locator(".match :is(mark, .shared)", has_text="tusks")
    expect(word).to_be_in_viewport()
    expect(page.locator("article h2").last).to_contain_text("match on page 8")
    expect(reading.locator(".match mark.word", has_text="pack")).to_be_visible()
    lines = [line for line in reading.inner_text().splitlines() if line]
    assert sum(map(len, lines)) / len(lines) > 160  # the PDF's have 80 characters
    reading.focus()
    page.keyboard.press("Tab")
    expect(button(page, "To the match")).to_be_focused()
    expect(word).to_be_in_viewport()


def test_a_rating_is_replaced_kept_and_taken_back(visit):
    page = visit("#text=chest pain")
    up, down = (page.get_by_label(name, exact=True).first for name in ("Alike", "Not alike"))
    up.dblclick()
    expect(up).to_have_attribute("aria-pressed", "true")
    down.click()
    expect(down).to_have_attribute("aria-pressed", "true")
    button(page, "Rank again by your ratings").click()
    down = page.locator("#unlike .down")  # the hit has left the list, but its thumbs stay in reach
    expect(down).to_have_attribute("aria-pressed", "true")
    page.locator(".hit h2 a").first.click()
    expect(page.locator(".sides")).to_be_visible()
    page.go_back()
    expect(down).to_have_attribute("aria-pressed", "true")
    assert [(each.text, each.score) for each in Index().ratings()] == [("chest pain", 0)]
    assert len(Index()) == 41
    down.click()
    expect(down).to_have_attribute("aria-pressed", "false")
    assert not Index().ratings()


def test_a_rating_waits_in_sight_for_another_writer(visit, monkeypatch):
    monkeypatch.setattr(database, "WAIT_SECONDS", 0.1)
    page = visit("#id=angina")
    thumb = page.get_by_label("Alike", exact=True).first
    expect(thumb).to_be_visible()
    with Index()._collection.writing(Settings(), silently) as writer:
        writer.put(Document("new", WALRUS), "")
        thumb.click()
        expect(page.locator("#saving")).to_contain_text("is being updated")
    expect(thumb).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#saving")).to_be_empty()


def test_retraining_is_kept_if_it_helps_or_is_asked_for_and_can_be_undone(visit):
    index, documents = Index(), example_documents()
    index.use_measure("cosine")
    index.rate("angina", "malaria", 1), index.rate("angina", "comets", 0)
    page = visit("#view=ratings")
    button(page, "Retrain").click()
    expect(page.locator("#outcome")).to_contain_text("too few ratings")
    assert index.info()["measure"] == "cosine"
    button(page, "Use it anyway").click()
    expect(page.locator("#facts")).to_contain_text("trained")
    page.reload()
    button(page, "Go back to cosine").click()
    expect(page.locator("#facts")).to_contain_text("cosine")

    # Ratings that follow the measure in use: nothing can do better.
    pairs = [(a.id, b.id) for a, b in combinations(documents[::4], 2)]
    for pair, found in zip(pairs, index.compare_pairs(pairs), strict=True):
        index.rate(*pair, found.score)
    button(page, "Retrain").click()
    expect(page.locator("#outcome")).to_contain_text("did worse")
    assert index.info()["measure"] == "cosine"
    for pair, found in zip(pairs, index.compare_pairs(pairs, measure="learned"), strict=True):
        index.rate(*pair, found.score)
    button(page, "Retrain").click()
    expect(page.locator("#notice")).to_contain_text("Retraining helped")
    expect(page.locator("#facts")).to_contain_text("trained")
    button(page, "Retrain").click()  # the model in use knows these ratings by heart
    expect(page.locator("#outcome")).to_contain_text("you have 0")


def test_the_map_lists_whole_groups_keeps_its_links_and_its_captions_apart(visit):
    page = visit("#view=map&k=7")
    page.locator("aside li a").last.click()
    member = page.locator("aside h1 ~ ul a").first.inner_text()
    Index().add(Document(f"story {at}", text) for at, text in enumerate(news()[:80]))
    page.reload()
    expect(page.locator("aside").get_by_role("link", name=member, exact=True)).to_be_visible()

    open_view(page, "view=map&k=1&group=angina")
    expect(page.locator("aside li")).to_have_count(100)
    button(page, "Show more").click()
    expect(page.locator("aside li")).to_have_count(121)
    assert len(csv_rows(page)) == 121

    open_view(page, "view=map&k=36")
    for wrong in "0", "2.5":
        page.get_by_label("Groups", exact=True).fill(wrong)
        page.keyboard.press("Enter")
        expect(page.locator("#notice")).to_contain_text("whole number of groups, from 1 to 121")
    boxes = page.locator("svg text").evaluate_all("all => all.map(t => t.getBoundingClientRect())")
    assert len(boxes) > 30 and len({row["cluster"] for row in csv_rows(page)}) == 36
    for a, b in combinations(boxes, 2):
        width = min(a["right"], b["right"]) - max(a["left"], b["left"])
        assert min(width, min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])) < 3


def test_the_suggested_label_goes_by_the_whole_text(visit):
    about = {
        label: " ".join(each.text for each in example_documents() if each.label == label)
        for label in ("space", "health")
    }
    text = f"{(about['space'] * 3)[:5_000]} {about['health'] * 4}"
    vote, page = Index().classify(text), visit()
    assert vote != Index().classify(text[:5_000])
    search(page, text)
    expect(page.locator(".suggestion")).to_contain_text(f"{vote.label} {vote.confidence:.0%}")


def test_typed_text_scrolling_and_filters_are_kept_in_sight(visit):
    page = visit("#text=myocardial infarction&label=gone")
    labels = page.get_by_label("Filter by label")
    expect(labels.locator(":checked")).to_have_text("gone (no longer in use)")
    page.get_by_label("Query text").fill("half a thought")
    for key in "ArrowUp", "ArrowUp", "Home":
        labels.press(key)
        assert "gone" in page.url
    labels.press("Enter")
    expect(page.locator(".hit")).to_have_count(10)
    expect(labels).to_be_focused()
    expect(page.get_by_label("Query text")).to_have_value("half a thought")
    page.get_by_label("Filter", exact=True).fill("half a filter")
    page.locator(".chip").first.click()
    page.locator(".chip[aria-current]").first.click()
    expect(page.locator(".chip[aria-current]")).to_have_count(0)
    expect(page.get_by_label("Filter", exact=True)).to_have_value("half a filter")

    button(page, "Show more").click()
    expect(page.locator(".hit")).to_have_count(20)
    expect(page.locator(".hit").nth(10)).to_be_in_viewport()
    page.locator(".hit h2 a").last.click()
    expect(page.locator(".sides")).to_be_visible()
    page.go_back()
    expect(page.locator(".hit h2 a").last).to_be_in_viewport()
    expect(page.locator(".hit h2 a").last).to_be_focused()


def test_a_file_is_a_named_query_that_other_tabs_can_open(visit):
    page = visit()
    for _ in range(2):  # the same file again
        choose(page, "Choose a file", {"report.pdf": long_pdf()})
        expect(page.get_by_text("From report.pdf")).to_be_visible()
        link = page.locator(".hit h2 a").first.evaluate("link => link.href")
        page.get_by_role("link", name="Search", exact=True).click()
        expect(page.get_by_text("Or start from a document")).to_be_visible()
    tab = page.context.new_page()
    tab.goto(link)
    expect(tab.locator("article h2").first).to_have_text("report.pdf")


def test_an_error_goes_when_the_retry_succeeds(visit):
    page = visit("#id=angina")
    thumb = page.get_by_label("Alike", exact=True).first
    page.route("**/api/v1/ratings", lambda route: route.abort(), times=1)
    thumb.click()
    expect(page.locator("#unsaved")).to_contain_text("does not answer")
    thumb.click()
    expect(thumb).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#unsaved")).to_be_empty()


def test_the_token_is_asked_for_once_and_read_only_is_said(visit):
    page = visit(token=TOKEN, read_only=True)
    page.get_by_label("This server needs its token").fill(f"{TOKEN} ")
    page.keyboard.press("Enter")
    expect(page.locator("#facts")).to_have_text("41 documents · read-only")
    tab = page.context.new_page()
    tab.goto(f"{page.url}#view=collection")
    expect(settled(tab).locator(".card")).to_have_count(25)
    expect(button(tab, "Remove")).to_have_count(0)
    tab.evaluate("localStorage.token = 'the token of yesterday'")
    button(tab, "CSV").click()
    expect(tab.get_by_label("has been changed")).to_be_visible()
    assert not serious_faults(tab)
