"""Seeing, refreshing, dropping and restoring sources on the page."""

import pytest
from playwright.sync_api import expect

from searcher import Index
from tests.searcher.web.gestures import button, drop, open_view
from tests.support import write

pytestmark = pytest.mark.slow


def test_a_folder_shows_its_columns_and_skips_and_is_refreshed_dropped_and_restored(visit):
    write("office/tickets.csv", "id,title,description\n1,Jam,The printer jams\n2,Login,No login\n")
    write("office/blank.txt", "")
    Index("own").update("office")
    page = visit("#view=sources", at="own")
    source = page.locator(".source")
    expect(source).to_contain_text("2 documents")
    expect(source).to_contain_text("tickets.csv text: description · title: title · id: id")
    source.get_by_text("1 skipped").click()
    expect(source.get_by_text("blank.txt: Empty")).to_be_visible()

    write("office/bees.txt", "Bees make honey.")
    button(page, "Refresh").click()
    expect(page.locator("#notice")).to_contain_text("1 file added")
    expect(source).to_contain_text("3 documents")
    button(page, "Drop").click()
    expect(page.locator("#facts")).to_have_text("0 documents")
    button(page, "Restore").click()
    expect(source).to_contain_text("3 documents")


def test_an_uploaded_folder_is_one_source(visit):
    write("notes/a.txt", "Bees make honey."), write("notes/b.txt", "Whales sing.")
    page = visit("#view=sources")
    drop(page, "notes")
    expect(page.locator("#facts")).to_have_text("43 documents")
    open_view(page, "view=sources")
    expect(page.locator(".source")).to_contain_text(["uploaded · 2 files · 2 documents"])
    expect(page.get_by_text("41 documents came from a program")).to_be_visible()
    button(page, "Drop").click()
    expect(page.locator("#facts")).to_have_text("41 documents")
