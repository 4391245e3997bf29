"""The page, in a real headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from searcher import Index, Rating
from tests.index.ingest.readers.odd_folder import pdf_bytes
from tests.support import QUERY, require

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    require(path, "no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser, serve):
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))

    def visit(fragment="", **access):
        page.goto(f"{serve(**access).base_url}{fragment}")
        return page

    yield visit
    page.close()
    assert not faults


def search(page, text):
    page.get_by_label("Query text").fill(text)
    page.keyboard.press("Control+Enter")


def test_search_filter_and_bookmark(visit):
    page = visit()
    search(page, QUERY)
    expect(page.locator(".hit")).to_have_count(10)
    expect(page.locator(".suggestion")).to_contain_text("health")
    page.get_by_label("Filter by label").select_option("space")
    expect(page.locator(".hit .label")).to_have_text(["space"] * 6)
    page.reload()
    expect(page.locator(".hit .label")).to_have_text(["space"] * 6)
    search(page, "the of")
    expect(page.get_by_role("alert")).to_contain_text("only stop words")


def test_a_query_on_no_indexed_topic_is_told_so(visit):
    page = visit()
    search(page, "a recipe for knitted socks")
    expect(page.get_by_text("No good match")).to_be_visible()
    search(page, QUERY)
    expect(page.locator(".hit h2").first).to_have_text("angina")
    expect(page.get_by_text("No good match")).to_have_count(0)


def test_excerpts_mark_the_match_and_unknown_words_are_reported(visit):
    page = visit()
    search(page, "von Neumann bottleneck")
    expect(page.get_by_text("No document has any of these words")).to_be_visible()
    search(page, "mosquitoes")
    expect(page.locator(".hit mark").first).to_contain_text("mosquito", ignore_case=True)
    expect(page.get_by_text("No document has any of these words")).to_have_count(0)


def test_upload(visit):
    page = visit()
    content = pdf_bytes([["Mosquitoes spread malaria."]])
    page.locator("input[type=file]").set_input_files(
        {"name": "a.pdf", "mimeType": "application/pdf", "buffer": content}
    )
    expect(page.locator(".hit h2").first).to_have_text("malaria")


def test_the_explanation_shows_both_texts_their_concepts_and_the_picture(visit):
    page = visit()
    search(page, QUERY)
    page.locator(".hit h2 a").first.click()
    link = page.locator("article a.shared[title='Myocardial infarction']").last
    expect(link).to_have_attribute("href", "https://en.wikipedia.org/wiki/Myocardial_infarction")
    assert page.locator(".picture .across").count() > 3
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_rating_and_retraining(visit):
    page = visit("#id=angina")
    for place in range(6):
        thumb = (
            page.locator(".hit")
            .nth(place)
            .get_by_label("Alike" if place < 3 else "Not alike", exact=True)
        )
        thumb.click()
        expect(thumb).to_have_attribute("aria-pressed", "true")
    assert Index().ratings()[0] == Rating("angina", Index().related("angina")[0].id, 1)
    page.get_by_role("button", name="Retrain").click()
    expect(page.locator("#facts")).to_contain_text("trained")


def test_the_map_leads_to_a_cluster_and_on_to_its_documents(visit):
    page = visit("#view=map")
    expect(page.locator("svg circle")).to_have_count(41)
    page.locator("aside a", has_text="Interest rate").click()
    page.get_by_role("link", name="mortgages").click()
    expect(page.locator(".hit .label").first).to_have_text("finance")


def test_a_script_tag_in_a_title_stays_text(visit):
    page = visit()
    search(page, "walrus tusks")
    page.locator(".hit h2 a", has_text="<script>window.hacked").click()
    expect(page.locator("article h1").last).to_contain_text("<script>")
    assert page.evaluate("window.hacked") is None


def test_the_token_is_asked_for(visit):
    page = visit(token="0123456789abcdef")
    page.get_by_label("This server needs its token").fill("0123456789abcdef")
    page.keyboard.press("Enter")
    expect(page.locator("#facts")).to_have_text("41 documents")
