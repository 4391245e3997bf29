"""Cleaning a collection of its duplicates on the page."""

import pytest
from playwright.sync_api import expect

from searcher import Document, Index
from tests.searcher.web.gestures import button, csv_rows, downloaded, open_view, settled
from tests.support import QUERY, news, write

pytestmark = pytest.mark.slow


def add_copies(id, count):
    """Adds files that have this document's text and one more word, and returns their ids."""
    text = Index().get(id).text
    paths = [write(f"{id}-{at}/copy.txt", f"{text} Version{at}.") for at in range(count)]
    Index().update(*paths)
    return [str(path.resolve()) for path in paths]


def test_one_of_a_group_is_kept_and_the_clean_library_has_only_that(visit):
    first, second = add_copies("angina", 2)
    page = visit("#view=duplicates")
    expect(page.locator("#groups .origin")).to_have_count(3)
    assert set(page.locator("#groups .origin").all_inner_texts()) == {"angina", first, second}
    assert sum(row["keep"].lower() == "true" for row in csv_rows(page.locator(".groups"))) == 1
    page.locator("#groups a").click()
    expect(page.locator("article", has_text=second).locator(".difference")).to_have_text("Version1")
    place = page.locator("article .origin").all_inner_texts().index(second)
    page.keyboard.press(str(place + 1))
    expect(page.get_by_text("You have decided every group")).to_be_visible()
    expect(page.get_by_text("The clean library: 41 records")).to_be_visible()
    assert Index().duplicate_groups()[0].ids[0] == second and len(Index()) == 43
    assert downloaded(page, "RIS").path().read_text("utf-8-sig").count("ER  -") == 41

    page.get_by_role("link", name="Decided").click()
    button(page, "Undo").click()
    expect(page.get_by_text("Nothing has been decided")).to_be_visible()


def test_different_works_are_parted_and_that_is_undone_by_key(visit):
    (stranger, _), (other,) = add_copies("angina", 2), add_copies("comets", 1)
    page = visit("#view=duplicates&group=angina")
    button(page.locator("article", has_text=stranger), "Not a copy").click()
    expect(page.locator("article")).to_have_count(2)
    expect(page.locator("article", has_text=stranger)).to_have_count(0)
    expect(page.locator("article").first).to_contain_text("angina")
    settled(page).keyboard.press("d")
    expect(page.locator("article", has_text=other)).to_be_visible()
    assert [set(group.ids) for group in Index().duplicate_groups()] == [{"comets", other}]
    settled(page).keyboard.press("u")
    expect(page.locator("article").first).to_contain_text("angina")
    assert len(Index().duplicate_decisions()) == 1


def test_removing_one_of_three_copies_skips_nothing(visit):
    ids = {"angina", *add_copies("angina", 2)}
    add_copies("comets", 1)
    page = visit("#view=duplicates&group=angina")
    button(page, "Remove").first.click()
    expect(page.locator("article")).to_have_count(2)
    assert set(page.locator("article .origin").all_inner_texts()) < ids


def test_removing_a_document_of_several_pairs_skips_no_pair(visit):
    shared = {"angina": news()[:3], "comets": news()[3:6]}
    with Index("own") as index:
        for id, stories in shared.items():
            text = Index().get(id).text
            index.add(Document(f"{id} {at}", f"{x}\n\n{text}") for at, x in enumerate(stories))
        pairs = [{pair.id_a, pair.id_b} for pair in index.duplicates(passages=True)]
    at = next(at for at in range(1, len(pairs) - 1) if pairs[at] & pairs[at - 1])
    (gone,) = pairs[at] & pairs[at - 1]
    following = next(pair for pair in pairs[at:] if gone not in pair)
    page = visit(f"#view=duplicates&kind=passages&open=1&start={at}", at="own")
    button(page.locator("article", has_text=gone), "Remove").click()
    expect(page.locator("article h2 a")).to_have_text(sorted(following))


def test_the_lists_follow_a_change_from_elsewhere(visit):
    page = visit("#view=duplicates&kind=passages")
    expect(page.get_by_text("None found")).to_be_visible()
    text = Index().get("angina").text
    Index().add([Document("quote", f"{news()[0]} {text}"), Document("mine", QUERY)])
    for kind, shown in ("passages", ".match"), ("reworded", "a.shared"):
        open_view(page, f"view=duplicates&kind={kind}&open=1")
        expect(page.locator(".reading").last.locator(shown).first).to_be_in_viewport()
