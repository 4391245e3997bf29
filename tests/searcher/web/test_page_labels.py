"""Judging and accepting suggested labels on the page."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from searcher import Index
from tests.searcher.web.gestures import button, csv_rows
from tests.support import example_documents

pytestmark = pytest.mark.slow


def test_suggestions_come_with_their_quality_and_reasons_and_the_sure_ones_are_accepted(visit):
    index = Index()
    index.labels.set(["angina", "comets"], None)
    votes = {each.id: each for each in index.classify_unlabelled(min_confidence=0)}
    page = visit("#view=labels")
    expect(page.locator(".quality")).to_contain_text(index.classification_quality().summary)
    row = page.locator("#proposals > li", has=page.locator("[data-id=comets]"))
    expect(row.locator(".reasons mark").first).to_have_text(votes["comets"].words[0])
    row.get_by_text("The most similar documents").click()
    expect(row.locator(".reasons a").first).to_have_text(votes["comets"].neighbors[0].id)

    least = int(100 * min(votes[id].confidence for id in ("angina", "comets")))
    assert votes["hostile"].confidence < least / 100
    page.get_by_label("that are at least").fill(str(least))
    button(page, "Accept all").click()
    expect(page.locator("#proposals > li")).to_have_count(1)
    assert [index.get(id).label for id in ("angina", "comets")] == ["health", "space"]
    button(page, "Undo").click()
    expect(page.locator("#proposals > li")).to_have_count(3)


def test_another_field_is_suggested_and_downloaded_but_not_stored(visit):
    with Index("own") as index:
        index.add(
            replace(x, label=None, metadata={} if x.id == "comets" else {"desk": x.label})
            for x in example_documents()
        )
    page = visit("#view=labels", at="own")
    page.get_by_role("link", name="desk").click()
    expect(page.locator(".reasons b")).to_have_text(["space"])
    expect(button(page, "Confirm")).to_have_count(0)
    assert [(row["id"], row["suggested_desk"]) for row in csv_rows(page)] == [("comets", "space")]
