"""A short tour in Firefox. Playwright drives only its own build of it, so this takes Selenium."""

import shutil

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver import Keys
from selenium.webdriver.support.wait import WebDriverWait

from searcher import Index
from tests.support import news, require, write

pytestmark = pytest.mark.slow


@pytest.fixture
def firefox():
    path, driver = (
        shutil.which("firefox-esr") or shutil.which("firefox"),
        shutil.which("geckodriver"),
    )
    require(path and driver, "no firefox or geckodriver on PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location = path
    options.add_argument("--headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        yield browser


def test_searching_rating_adding_and_every_view_work(serve, firefox):
    def shown(selector, text=""):
        def first(_):
            found = firefox.find_elements("css selector", selector)
            return next((each for each in found if text in each.text), None)

        wait = WebDriverWait(firefox, 20, 0.05, [StaleElementReferenceException])
        return wait.until(first, f"no {selector} with {text!r}")

    home = str(serve().base_url)
    firefox.get(home)
    shown("#query").send_keys("myocardial infarction", Keys.CONTROL, Keys.ENTER)
    shown(".suggestion", "health")
    shown("#label").send_keys(Keys.DOWN, Keys.DOWN)
    assert "label" not in firefox.current_url
    shown(".hit .up").click()
    shown(".hit .up[aria-pressed=true]")
    assert len(Index().ratings()) == 1
    shown(".hit h2 a").click()
    shown(".picture .across")
    firefox.back()

    long = write("long.txt", " ".join(news()[:10])).resolve()
    shown("form input[type=file]").send_keys(str(long))
    shown("form", "From long.txt")
    firefox.refresh()  # so long a query comes back from IndexedDB
    shown(".hit")

    firefox.get(f"{home}#view=add")
    shown(".dropzone input[multiple]").send_keys(str(long))
    shown("#facts", "42 documents")
    for view in "Collection", "Sources", "Examples", "Labels", "Duplicates", "Ratings":
        shown("nav a", view).click()
        shown("main h1", view)
    shown("nav a", "Screen").click()
    shown(".record")
    shown("body").send_keys("i")
    shown(".tally", "1 included")
    shown("nav a", "Map").click()
    shown(".map circle")
