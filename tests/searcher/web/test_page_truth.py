"""The page acts only on what is in sight, and shows only what is so."""

from pathlib import Path
from textwrap import wrap

import pytest
from playwright.sync_api import expect

from searcher import Document, Index
from tests.index.readers.odd_folder import pdf_bytes
from tests.searcher.web.conftest import TOKEN
from tests.searcher.web.gestures import (
    button,
    choose,
    csv_rows,
    drop,
    focused,
    open_view,
    search,
    settled,
)
from tests.support import QUERY, example_documents, news, write

pytestmark = pytest.mark.slow


def test_enter_brings_each_row_into_sight_before_it_can_be_confirmed(visit):
    Index().labels.set([each.id for each in example_documents()[::3]], None)
    page = visit("#view=labels")
    page.get_by_label("Label", exact=True).first.focus()
    for at in range(12):
        row = page.locator("li.card").nth(at)
        expect(row.get_by_label("Label", exact=True)).to_be_focused()
        expect(row).to_be_in_viewport(ratio=0.99)
        page.keyboard.press("Enter")
    page.keyboard.down("Enter"), page.keyboard.down("Enter"), page.keyboard.down("Enter")
    expect(page.get_by_label("Label", exact=True).nth(13)).to_be_focused()  # held, it acts once
    page.keyboard.up("Enter")
    button(page, "See what is left").press("Enter")
    expect(page.locator("li.card")).to_have_count(2)
    expect(page.get_by_label("Label", exact=True).first).to_be_focused()


def test_the_focus_stays_in_a_list_that_is_ranked_again_or_lengthened(visit):
    page = visit("#text=comets")
    button(page, "Example").first.click()
    page.get_by_role("link", name="Examples (1)").click()
    button(page, "Not like these").nth(5).press("Enter")
    expect(page.get_by_text("Unlike 1 example")).to_be_attached()
    expect(button(page, "Not like these").nth(5)).to_be_focused()
    expect(focused(page)).to_be_in_viewport()
    button(page, "Show more").press("Enter")
    expect(page.locator(".hit h2 a").nth(10)).to_be_focused()
    expect(focused(page)).to_be_in_viewport()


def test_a_new_list_starts_at_its_top(visit):
    page = visit(f"#text={QUERY}&top=30")
    page.set_viewport_size({"width": 800, "height": 400})
    page.locator(".hit .chip").last.click()
    expect(page.locator(".chip[aria-current]").first).to_be_attached()
    assert settled(page).evaluate("scrollY") == 0


def test_a_filter_box_shows_the_filter_that_is_in_force(visit):
    page = visit("#view=collection&where=label:space")
    box = page.get_by_label("Filter", exact=True)
    expect(page.locator(".card")).to_have_count(6)
    box.press("Escape")
    expect(page.locator(".card")).to_have_count(25)
    assert len(csv_rows(page)) == 41

    box.fill("label:space")
    box.press("Enter")
    expect(page.locator(".card")).to_have_count(6)
    size = box.bounding_box()
    box.click(position={"x": size["width"] - 16, "y": size["height"] / 2})  # the cross
    expect(page.locator(".card")).to_have_count(25)
    box.fill("comet")
    expect(page.get_by_text("Not applied yet")).to_be_visible()


def test_find_similar_applies_a_typed_filter(visit):
    page = visit("#text=chest pain")
    page.get_by_label("Filter", exact=True).fill("label:space")
    button(page, "Find similar").click()
    expect(page.locator(".hit .label")).to_have_text(["space"] * 6)
    expect(page.get_by_text("Not applied yet")).to_have_count(0)


def test_a_typed_filter_cannot_swallow_the_chosen_label(visit):
    page = visit("#view=collection&label=space&where=heart OR")
    expect(page.get_by_role("alert")).to_contain_text("a condition is missing at its end")
    open_view(page, "view=collection&label=space&where=heart OR comet")
    assert set(page.locator(".card .label").all_inner_texts()) == {"space"}


def test_a_label_form_says_what_the_index_now_holds(visit):
    Index().labels.set(["comets"], None)
    page = visit("#view=labels")
    box = page.locator("[data-id=comets] input")
    box.fill("")
    box.press("Enter")
    expect(page.locator("[data-id=comets]")).to_contain_text("Passed over")
    box.fill("SPACE")
    box.press("Enter")
    expect(page.locator("[data-id=comets]")).to_contain_text("Saved")
    expect(box).to_have_value("space")
    expect(page.get_by_text("1 document without a confirmed label")).to_be_visible()

    box = open_view(page, "view=document&id=angina").get_by_label("Label", exact=True)
    box.fill("")
    box.press("Enter")
    expect(page.get_by_text("Label removed")).to_be_visible()


def test_the_count_follows_a_change_from_elsewhere(visit):
    page = visit("#view=collection")
    expect(page.locator("#facts")).to_have_text("41 documents")
    Index().add([Document("new", "Bees make honey.")])
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#facts")).to_have_text("42 documents")


def test_a_failed_save_stays_in_sight_until_it_is_made(visit):
    Index().labels.set(["angina", "comets"], None)
    page = visit("#view=labels")
    page.route("**/api/v1/labels{,/edits}", lambda route: route.abort(), times=1)
    page.locator("[data-id=angina] input").press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator("[data-id=comets]")).to_contain_text("Saved")
    expect(page.locator("[data-id=angina]")).to_contain_text("Not saved")
    open_view(page, "view=collection")
    expect(page.get_by_text("Not saved: the label of “angina”")).to_be_in_viewport()
    button(page, "Try again").click()
    expect(page.get_by_text("Not saved")).to_have_count(0)
    expect(page.locator("#saving")).to_be_empty()
    assert Index().get("angina").label == "health"


def test_an_upload_that_fails_behind_another_view_is_announced(visit):
    page, held = visit("#view=add"), []
    page.route("**/uploads", lambda route: held.append(route), times=1)
    choose(page, "Choose files", {"a.txt": b"Bees make honey."})
    open_view(page, "view=ratings")
    while not held:
        page.wait_for_timeout(10)
    held[0].abort()
    expect(page.get_by_text("Not saved: 1 file of your upload")).to_be_in_viewport()
    button(page, "Try again").click()
    expect(page.locator("#facts")).to_have_text("42 documents")


def test_two_folders_that_are_dropped_together_give_two_labels(visit):
    write("bees/a.txt", "Bees make honey."), write("whales/b.txt", "Whales sing.")
    page = visit("#view=add")
    drop(page, "bees", "whales")
    expect(page.locator("#report")).to_contain_text("Added 2 documents")
    assert [Index().get(id).label for id in ("bees/a.txt", "whales/b.txt")] == ["bees", "whales"]


def test_the_report_of_a_drop_leaves_out_earlier_drops(visit):
    page = visit("#view=add")
    for count, name in (42, "a.txt"), (43, "b.txt"):
        choose(page, "Choose files", {name: f"Bees make honey in {name}.".encode()})
        expect(page.locator("#facts")).to_have_text(f"{count} documents")
        expect(page.locator("#report")).to_contain_text("Added 1 document.")


def test_a_match_at_the_top_of_a_page_is_headed_with_that_page(visit):
    pages = [[*wrap(" ".join(news()[3 * at : 3 * at + 3]), 80)[:20], "It was so."] for at in (0, 1)]
    pages[1][:0] = ["The walrus uses its ivory tusks."]
    Path("report.pdf").write_bytes(pdf_bytes(pages))
    Index().update("report.pdf")
    page = visit("#text=walrus ivory tusks&where=path:*.pdf")
    expect(page.locator(".hit h2")).to_contain_text("page 2")
    page.locator(".hit h2 a").click()
    expect(page.locator("article h2").last).to_contain_text("match on page 2")


def test_the_picture_joins_every_concept_that_is_in_both_columns(visit):
    page, joined = visit(), 0
    for id in "angina", "comets", "mortgages":
        for hit in Index().related(id, top=2):
            picture = open_view(page, f"id={id}&hit={hit.id}").locator(".picture > svg")
            names = picture.locator("text > title").all_text_contents()
            in_both = {name for name in names if names.count(name) == 2}
            assert set(picture.locator(".same title").all_text_contents()) == in_both
            joined += len(in_both)
    assert joined


def test_a_hit_from_examples_is_explained_by_its_own_score(visit):
    page = visit("#view=collection&label=space")
    button(page, "Use as examples").click()
    score = page.locator(".hit .score").first.inner_text()
    page.locator(".hit h2 a").first.click()
    expect(page.locator(".sides")).to_be_visible()
    expect(page.locator(".score").first).to_have_text(score)
    parts = page.locator(".evidence .score").all_inner_texts()
    assert not parts or sum(map(float, parts)) == pytest.approx(float(score), abs=0.03)


def test_a_corrected_query_is_named_and_explains_its_hit(visit):
    page = visit("#text=mosquitoes and malarya")
    expect(page.get_by_text("Showing results for mosquitoes and malaria")).to_be_visible()
    score = page.locator(".hit .score").first.inner_text()
    page.locator(".hit h2 a").first.click()
    expect(page.locator(".sides")).to_be_visible()
    expect(page.locator(".score").first).to_have_text(score)


def test_a_long_column_name_leaves_room_for_its_value_on_a_phone(visit):
    name = "How satisfied were you with the way in which your request was handled"
    Index().add([Document("survey", "The printer jams.", metadata={name: "Very satisfied"})])
    page = visit("#view=document&id=survey")
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.locator("dd").last.bounding_box()["width"] > 150
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_token_can_be_forgotten(visit):
    page = visit(token=TOKEN)
    page.get_by_label("This server needs its token").fill(TOKEN)
    page.keyboard.press("Enter")
    button(page, "Forget the token").click()
    expect(page.get_by_label("This server needs its token")).to_be_visible()


def test_a_hit_says_that_its_text_was_recognised(visit):
    Index().add([Document("scan", "Bees make honey.", metadata={"recognised_pages": [1]})])
    page = visit("#text=honey bees")
    expect(page.locator(".hit h2", has_text="recognised text")).to_contain_text(["scan"])


def test_a_hit_in_another_language_names_it(visit):
    text = "Die Bienen sammeln im Sommer den Nektar der Blüten und machen daraus für uns den Honig."
    Index().add([Document("bienen", f"{text} Der Imker erntet ihn, wenn die Waben voll sind.")])
    page = visit("#text=Bienen und Honig")
    expect(page.locator(".hit h2", has_text="German")).to_contain_text(["bienen"])
    expect(page.locator(".hit h2", has_text="English")).to_have_count(0)


def test_a_passage_opens_in_its_document(visit):
    sentence = "The walrus hauls itself onto pack ice."
    Index().add([Document("long", "\n\n".join([*news()[:20], sentence, *news()[20:25]]))])
    page = visit()
    search(page, "how does a walrus get onto the ice")
    page.get_by_role("link", name="Passages").click()
    expect(page.locator(".kinds [aria-current]")).to_have_text("Passages")
    page.locator(".hit", has_text=sentence).get_by_role("link").first.click()
    expect(page.locator(".match")).to_contain_text(sentence)
    expect(page.locator(".match")).to_be_in_viewport()
