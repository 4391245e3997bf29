import pytest

from tests.index.readers.odd_folder import site_page

PROSE = "<h1>Hills</h1><p>We walked all through the summer.</p>"
FRAMES = {
    "article": f"<main><article>{PROSE}%s</article></main>",
    "main": f"<main>{PROSE}%s</main>",
    "bare": f"{PROSE}%s",
}
JAR = "<p>The jar keeps the KEPT tokens between one request and the next.</p>"


def test_a_page_is_read_without_its_site(read):
    (document,) = read("a.html", site_page("Bees", "They <b>h</b>um,\n<a href=x>often</a>.<br>Yes"))
    assert (document.title, document.text) == ("Bees", "Bees\n\nThey hum, often.\nYes")


@pytest.mark.parametrize(
    "source",
    [
        '<ul><li><a href="a">Bees hum</a></li></ul>',
        "<form><article><header>Bees hum</header></article></form>",
        "<p>Site slogan</p><main>Bees hum</main>",
        "<body class=sidebar>Bees hum<p hidden>Secret</p>",
    ],
)
def test_content_that_looks_like_navigation_is_kept(read, source):
    assert read("a.html", source)[0].text == "Bees hum"


def test_a_declared_charset_is_used_unless_the_bytes_are_utf8(read):
    source = '<meta charset="iso-8859-5"><p>Да</p>'
    for encoding in ("iso-8859-5", "utf-8"):
        assert read("a.html", source.encode(encoding))[0].text == "Да"


def test_the_title_of_a_page_is_the_heading_that_it_repeats(read):
    source = "<title>Site - Cats</title><h2>C</h2><h1>Cats<a href=#c>¶</a></h1><p>Purr</p>"
    assert read("a.html", source)[0].title == "Cats"


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize(
    "part",
    [
        "<table><tr><td><a href=/1>KEPT</a><td>2019</table>",
        "<ul><li><p><a href=/1>KEPT</a></p></ul>",
        "<table><tr class=header><th>KEPT<tr><td>1</table>",
        "<article><h2>Next</h2>KEPT" + ", and more" * 60 + " <a href=/1>here</a></article>",
        "<dl><dt><a href=/1>KEPT</a><dd>A hill</dl>",
        "<aside class=warning>KEPT</aside>",
        "<aside role=doc-footnote>KEPT</aside>",
        "<blockquote>Go up.<footer>KEPT</footer></blockquote>",
        "<h2><button>KEPT</button></h2>",
        "<div><button aria-expanded=false>KEPT</button></div>",
        "<ul class='nav nav-tabs' role=tablist><li><button role=tab>KEPT</button></ul>",
        "<details><summary>More</summary>KEPT</details>",
        "<p hidden=until-found>KEPT</p>",
        "<div role=tabpanel hidden>KEPT</div>",
        "<div class=tab-pane style='display: none'>KEPT</div>",
        "<p><a href=#more>More</a></p><p id=more hidden>KEPT</p>",
        "<h3>Why?</h3> <div hidden>KEPT</div>",
        f"<section id=cookies><h2>Cookies</h2>{JAR}</section>",
        f"<div class=menu><h2>Lunch</h2>{JAR}</div>",
        "<section id=navigation-bar><h2>2.1 Navigation bar</h2>KEPT</section>",
        "<section id=comments><h2>Comments</h2>They start with KEPT.</section>",
        "<h2 id=share>KEPT</h2>",
        "<pre><span class=comment>KEPT</span></pre>",
        "<p>Open <span class=menu>KEPT</span>.</p>",
        "<script src='a.js'/><p>KEPT</p>",
        '<div class="sidebar"/><textarea/><p>KEPT</p>',
    ],
)
def test_what_a_page_says_is_kept(read, frame, part):
    assert "KEPT" in read("a.html", FRAMES[frame] % part)[0].text


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize(
    "part",
    [
        "<div id=comments><h2>Comments</h2><p>Visit my casino, it is the best.</p></div>",
        "<section id=comments><h2>Comments</h2><article>Visit my casino.</article></section>",
        "<ol class=commentlist><li>Visit my casino.</ol>",
        "<div id=disqus_thread>Visit my casino.</div>",
        "<div class=related-posts><h2>More</h2><p>A teaser for another story.</p></div>",
        "<div class=cookies>We use cookies to make this site better.<button>OK</button></div>",
        "<div class=share>Share on <a href=/s>Chirp</a></div>",
        "<p><a href=/more>Read more</a></p>",
        "<p hidden>Sent!</p><button>Copy</button>",
    ],
)
def test_what_its_site_and_readers_add_is_dropped(read, frame, part):
    (document,) = read("a.html", FRAMES[frame] % part)
    assert document.text == "Hills\n\nWe walked all through the summer."


def test_an_aside_belongs_to_the_article_that_holds_it(read):
    source = (
        f"<main><article>{PROSE}<aside>Take water.</aside></article><aside>Donate.</aside>"
        "<article><h2><a href=/2>Lakes</a></h2>Another story.</article></main>"
    )
    assert read("a.html", source)[0].text.split("\n\n")[2:] == ["Take water."]


def test_a_list_of_links_beside_the_column_of_text_is_a_menu(read):
    source = (
        f"<div>{PROSE}</div><div><h3><a href=/1>Lakes</a></h3><ul><li><a href=/2>Shop</a></div>"
    )
    assert read("a.html", source)[0].text == "Hills\n\nWe walked all through the summer."


def test_xhtml_keeps_what_follows_an_empty_script_and_its_character_data(read):
    source = (
        '<?xml version="1.0"?><html><head><script src="a"/></head><p><![CDATA[a < b]]><br/>c</p>'
    )
    assert read("a.xhtml", source)[0].text == "a < b\nc"


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("ISO-2022-JP", "iso2022_jp", "東京の天気"),
        ("x-sjis", "cp932", "①東京"),
        ("latin1", "cp1252", "“£5”"),
        ("windows-874", "cp874", "ไทย"),
        ("utf-16", "ascii", "plain"),
        ("base64", "ascii", "plain"),
        ("windows-1252", "utf-16", "Да"),
    ],
)
def test_a_charset_label_means_what_it_does_to_a_browser(read, label, codec, text):
    assert read("a.html", f"<meta charset='{label}'><p>{text}".encode(codec))[0].text == text


def test_a_title_that_stands_in_the_header_of_the_page_is_in_its_text(read):
    source = "<title>Hills</title><header><h1>Hills</h1>Menu</header><h2>Ben</h2>High."
    assert read("a.html", source)[0].text == "Hills\n\nBen\n\nHigh."
