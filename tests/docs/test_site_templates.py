"""The templates in the guide to related pages give working links in the real generators."""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote, unquote, urljoin

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.docs.test_guides import blocks
from tests.support import EXAMPLES, require

pytestmark = pytest.mark.slow

GUIDE = "related-pages"
TITLE = "{} <b> & *co*"  # must come out as text
ORIGINALS = sorted((EXAMPLES / "recipes" / "site").glob("*/*.md"))


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, "utf-8")


def write_pages(folder, pages):
    """Give the example site's nine texts these paths and fields. Return each path's title."""
    titles = {path: TITLE.format(f"Page {number}") for number, path in enumerate(pages)}
    for (path, fields), original in zip(pages.items(), ORIGINALS, strict=True):
        body = original.read_text("utf-8").split("---\n")[2]
        write(f"{folder}/{path}", f"---\ntitle: {json.dumps(titles[path])}\n{fields}\n---\n{body}")
    return titles


def write_lists(run, folder):
    """Run the guide's commands for the generator that indexes this folder, and return the map."""
    (block,) = [each for each in blocks(GUIDE) if each.startswith(f"searcher index {folder}")]
    for _, *arguments in map(shlex.split, block.splitlines()):
        assert (ran := run(*arguments)).code == 0, ran.err
    return json.loads(Path(arguments[-1]).read_text("utf-8"))


def build(*command):
    require(shutil.which(command[0]), f"{command[0]} is not installed")
    ran = subprocess.run(command, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr


def assert_links_follow(related, titles, output):
    """Each listed neighbour has a link, in order, to a built page that has its title."""
    pages = {}
    for file in Path(output).rglob("*.html"):
        address = f"/base/{file.relative_to(output).as_posix()}".removesuffix("index.html")
        pages[address] = LexborHTMLParser(file.read_text("utf-8"))
    named = {address: page.css_first("#title") for address, page in pages.items()}
    named = {address: title.text() for address, title in named.items() if title}
    linked = {}
    for address, title in named.items():
        links = pages[address].css(".related a")
        urls = [urljoin(quote(address), each.attributes["href"]) for each in links]
        targets = [named[unquote(url).removesuffix("index.html")] for url in urls]
        assert [each.text() for each in links] == targets
        if targets:
            linked[title] = targets
    assert set(titles) == set(related) and len(linked) >= len(titles) - 1
    assert linked == {
        titles[path]: [titles[each["path"]] for each in near]
        for path, near in related.items()
        if near
    }


def test_hugo(run):
    pages = {
        "posts/first-loaf.md": "date: 2020-01-02",
        "posts/Flat Bread.md": "date: 2021-03-04\nslug: pitta",
        "posts/starter/index.md": "date: 2022-05-06\nslug: starter",
        "cycling/_index.md": "",
        "cycling/chaîne.md": "",
        "cycling/v1.2/puncture.md": "url: /flat-tyre/",
        "compost.md": "",
        "garden/compost.md": "",
        "_index.md": "",
    }
    titles = write_pages("content", pages)
    write("content/draft.md", f"---\ndraft: true\n---\n{ORIGINALS[0].read_text('utf-8')}")
    config = 'baseURL = "https://example.org/base/"\n[permalinks]\nposts = "/:year/:month/:day/"'
    write("hugo.toml", config)
    for kind in "single", "list":
        layout = '<h1 id="title">{{ .Title }}</h1>{{ partial "see-also.html" . }}'
        write(f"layouts/_default/{kind}.html", layout)
    write("layouts/partials/see-also.html", *blocks(GUIDE, "go-html-template"))
    Path("assets").mkdir()
    related = write_lists(run, "content")
    build("hugo")
    assert_links_follow(related, titles, "public")


def test_jekyll(run):
    pages = {
        "_posts/2020-01-02-first-loaf.md": "permalink: /:year/:slug/",
        "_posts/2021-03-04-flat bread.md": "categories: [baking]",
        "food/_posts/2022-05-06-starter.markdown": "slug: sour",
        "_guides/brakes.md": "",
        "_guides/more/chaîne.md": "",
        "puncture.md": "permalink: /flat-tyre/",
        "garden/index.md": "",
        "garden/herbs.md": "",
        "index.md": "",
    }
    titles = write_pages(".", pages)
    config = {"baseurl": "/base", "collections": {"guides": {"output": True}}}
    config["defaults"] = [{"scope": {"path": ""}, "values": {"layout": "page"}}]
    write("_config.yml", json.dumps(config))
    layout = '<h1 id="title">{{ page.title | escape }}</h1>{% include see-also.html %}{{ content }}'
    write("_layouts/page.html", layout)
    write("_includes/see-also.html", *blocks(GUIDE, "liquid"))
    Path("_data").mkdir()
    related = write_lists(run, ".")
    build("jekyll", "build")
    assert_links_follow(related, titles, "_site")
    again = write_lists(run, ".")  # The built site and the map itself are now in the folder.
    assert again == related


@pytest.mark.parametrize("use_directory_urls", [True, False])
def test_mkdocs(run, use_directory_urls):
    names = "index", "Flat Bread", "baking/README", "a/brakes", "a/chaîne", "a/b/index"
    names += "compost", "garden/compost", "garden/c#"
    titles = write_pages("docs", {f"{name}.md": "" for name in names})
    config = {"site_name": "Site", "hooks": ["see_also.py"], "plugins": []}
    config |= {"theme": {"name": None, "custom_dir": "theme"}}
    write("mkdocs.yml", json.dumps(config | {"use_directory_urls": use_directory_urls}))
    write("theme/main.html", '<h1 id="title">{{ page.title | e }}</h1>{{ page.content }}')
    write("see_also.py", *blocks(GUIDE, "python"))
    related = write_lists(run, "docs")
    build(sys.executable, "-m", "mkdocs", "build", "--strict")
    assert_links_follow(related, titles, "site")
