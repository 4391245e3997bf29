"""The README's picture: the demo's query beside its best hit. It needs Chromium on PATH."""

import shutil
import tempfile
import threading
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.pages import CHECKOUT
from searcher import Index, Upload
from searcher.web import server

EXAMPLES = CHECKOUT / "data" / "examples"
WIDTH = 1200


def photograph(address: str, out: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 800})
        page.goto(address)
        page.get_by_label("Query text").fill((EXAMPLES / "query.txt").read_text("utf-8"))
        page.get_by_role("button", name="Find similar").click()
        page.locator(".hit h2 a").first.click()
        page.locator(".picture").wait_for()
        page.mouse.move(0, 0)
        page.screenshot(path=out, full_page=True, animations="disabled")


def read_examples() -> list[Upload]:
    """Return the example documents as uploads, so that the picture shows no local path."""
    return [
        Upload(f"{path.parent.name}/{path.name}", path.read_bytes(), path.parent.name)
        for path in sorted(EXAMPLES.glob("documents/*/*"))
    ]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, server.listen("127.0.0.1", 0) as listener:
        with Index(folder) as index:
            index.upload(*read_examples())
        running = server.server_for(folder, server.Access())
        thread = threading.Thread(target=running.run, args=[[listener]])
        thread.start()
        try:
            photograph(server.address_of(listener), CHECKOUT / "docs" / "page.png")
        finally:
            running.should_exit = True
            thread.join()


if __name__ == "__main__":
    main()
