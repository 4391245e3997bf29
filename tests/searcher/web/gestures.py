"""What a user does to the page, and what they meet there."""

import csv
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def focused(page):
    return page.locator(":focus")


def search(page, text):
    settled(page).get_by_label("Query text").fill(text)
    page.keyboard.press("Control+Enter")


def settled(page):
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")
    return page


def open_view(page, address):
    page.evaluate(
        "address => new Promise((changed) => { onhashchange = () => changed(); location.hash = address; })",  # noqa: E501
        address,
    )
    return settled(page)


def choose(page, name, files):
    for file, content in files.items():
        Path(file).write_bytes(content)
    with page.expect_file_chooser() as chooser:
        button(page, name).click()
    chooser.value.set_files([*files])


def drop(page, *paths):
    """As from a file manager, which a script's own events cannot imitate for a folder."""
    data = {"items": [], "files": [str(Path(p).absolute()) for p in paths], "dragOperationsMask": 1}
    session = page.context.new_cdp_session(settled(page))
    for step in "dragEnter", "dragOver", "drop":
        session.send("Input.dispatchDragEvent", {"type": step, "x": 20, "y": 300, "data": data})


def downloaded(within, name):
    with getattr(within, "page", within).expect_download() as download:
        button(within, name).click()
    return download.value


def csv_rows(within):
    with downloaded(within, "CSV").path().open(encoding="utf-8-sig", newline="") as file:
        return [*csv.DictReader(file)]


def serious_faults(page):
    """Of accessibility, by axe. The themes differ only in their colours."""
    found, of_colours = [], {"runOnly": ["color-contrast", "link-in-text-block"]}
    for theme, options in ("dark", of_colours), ("light", {}):
        page.emulate_media(color_scheme=theme)
        found += Axe().run(page, options=options).response["violations"]
    serious = (each for each in found if each["impact"] in ("serious", "critical"))
    return [(each["id"], each["nodes"][0]["html"]) for each in serious]
