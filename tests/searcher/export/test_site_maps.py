"""A site map holds the published pages of one site, and nothing else."""

import json
from pathlib import Path

import networkx
import pytest

from searcher import Document, Index, SearcherError
from tests.support import write

SECRET = "Basil and thyme grow well in clay pots."
PAGES = {"a": SECRET, "b": "Mint needs a pot of its own.", "c": "Water the garden at dawn."}


def page(path, front_matter="title: Secret", text=SECRET):
    return write(path, f"---\n{front_matter}\n---\n{text}\n")


def publish(folder):
    for name, text in PAGES.items():
        page(f"{folder}/{name}.md", f"title: {name}\ndraft: false\ndate: 2020-01-01", text)


def assert_only_published(index, **options):
    related = list(index.related_many(top=2))
    index.write_results(related, "related.json", **options)
    index.write_results(related, "related.graphml", **options)
    found = json.loads(Path("related.json").read_text("utf-8"))
    lists = {Path(key).stem: {Path(x["path"]).stem for x in links} for key, links in found.items()}
    assert lists == {name: set(PAGES) - {name} for name in PAGES}
    assert set(networkx.read_graphml("related.graphml")) == set(found)


def test_unpublished_pages_give_up_their_places():
    publish("blog")
    marks = (
        *("draft: true", "Draft: 'yes'", "published: false", "private: true", "unlisted: true"),
        *("publishDate: 2999-01-01T10:00:00Z", "date: 2999-01-01", "expiryDate: 2001-01-01"),
        *("status: draft", "_build: {list: never}", "date: 2999-01-01 10:00:00 +0100"),
        *("tags: [garden, draft]", "tags: '#private'", "status: [Draft]", "dg-publish: false"),
        *("date: {created: 2999-01-01}", "date: 03/04/2999", "pubDatetime: 2999-01-01T10:00:00Z"),
        *("isDraft: true", "eleventyExcludeFromCollections: true", "permalink: false"),
    )
    for number, mark in enumerate(marks):
        page(f"blog/{number}.md", mark)
    write("blog/toml.md", f"+++\ndraft = true\n+++\n{SECRET}")
    write("blog/bare.md", f"Title: Secret\nStatus: draft\n\n{SECRET}")
    write("blog/robots.html", f'<meta name="robots" content="noindex"><p>{SECRET}</p>')
    page("blog/fenced.html", "published: false")
    page("blog/_drafts/x.md")
    page("blog/Draft/x.md")
    page("blog/x.draft.md")
    write("blog/later/.meta.yml", "draft: true")
    page("blog/later/x.md")
    write("blog/windows.md", f"---\r\ndraft: true\r\n---\r\n{SECRET}")
    page("blog/_posts/2999-01-01-x.md")
    page("blog/soon/_index.md", "cascade:\n  draft: true", "")
    page("blog/soon/deep/x.md")
    page("blog/withdrawn.md")
    with Index() as index:
        index.update("blog")
        page("blog/withdrawn.md", "draft: true")
        assert_only_published(index)


@pytest.mark.parametrize(
    ("config", "text", "pages", "hidden"),
    [
        ("mkdocs.yml", "x: !ENV Y\ndraft_docs: |\n  wip/\n", "docs", ["docs/wip/x.md", "x.md"]),
        ("_config.yml", "exclude: [todo.md]", "_posts", ["todo.md", "_includes/x.md"]),
        (
            "_config.yml",
            "defaults: [{scope: {path: wip}, values: {published: false}}]",
            "_posts",
            ["wip/x.md"],
        ),
        (
            "hugo.toml",
            "[[cascade]]\ndraft = true\n[cascade.target]\npath = '/wip/**'",
            "content",
            ["content/wip/x.md"],
        ),
        ("hugo.toml", "title = 'x'", "content", ["README.md", "archetypes/x.md"]),
        (
            "config/_default/hugo.yaml",
            "ignoreFiles: ['old/.*md$']",
            "content",
            ["content/old/x.md"],
        ),
        ("config.yaml", "title: x", "content", ["README.md"]),
        ("mkdocs.yml", "plugins: [search, exclude: {glob: [wip/*]}]", "docs", ["docs/wip/x.md"]),
        ("mkdocs.yml", "site_name: x", "docs", ["docs/templates/x.md"]),
        ("docusaurus.config.js", "", "docs", ["docs/_x.mdx", "docs/_wip/x.md", "README.md"]),
        ("quartz.config.ts", 'ignorePatterns: ["a", "diary"],', "content", ["content/diary/x.md"]),
    ],
)
@pytest.mark.slow
def test_what_a_generator_leaves_out_is_left_out(config, text, pages, hidden):
    write(f"project/{config}", text)
    publish(f"project/{pages}")
    for path in hidden:
        page(f"project/{path}")
    page("notes/x.md")
    with Index() as index:
        index.update("project", "notes")
        assert_only_published(index)


def test_other_sources_links_and_added_documents_are_outside_the_site():
    publish("blog")
    Path("blog/link.md").symlink_to(page("elsewhere/x.md").resolve())
    write("blog/data.csv", f"id,text\nrow,{SECRET}\n")
    with Index() as index:
        index.update("blog", write("tickets.csv", f"id,text\nt,{SECRET}\n"), page("memo.md"))
        index.add([Document("added", SECRET)])
        assert_only_published(index)
        index.update(page("diary/x.md").parent)
        with pytest.raises(SearcherError, match="--site"):
            assert_only_published(index)
        assert_only_published(index, site="blog")


def test_a_download_holds_no_draft():
    publish("blog")
    page("blog/x.md", "draft: true")
    with Index() as index:
        index.update("blog")
        for format in "json", "graphml":
            content = index.render_results(index.related_many(top=2), format)
            assert b"a.md" in content and b"x.md" not in content


def test_a_graph_of_tickets_keeps_the_pending_ones(run):
    run(
        "index",
        write("t.csv", "id,text,status\nT-1,Printer jams,pending\nT-2,Printer smokes,open\n"),
    )
    run("related", "--all", "--out", "t.graphml")
    assert "T-1" in Path("t.graphml").read_text("utf-8")


@pytest.mark.parametrize(
    ("config", "text"),
    [("content/.obsidian/app.json", "{}"), ("quartz.config.ts", "[Plugin.ExplicitPublish()]")],
)
def test_where_notes_opt_in_the_others_are_private(config, text):
    write(f"vault/{config}", text)
    for name, text in PAGES.items():
        page(f"vault/content/{name}.md", "publish: true", text)
    write("vault/content/diary.md", SECRET)
    with Index() as index:
        index.update("vault/content")
        assert_only_published(index)


@pytest.mark.parametrize(
    ("permalink", "is_kept"),
    [("/a/", True), ("https://a.org:8/", True), ("/:year/:title/", False), ("/{{ x }}/", False)],
)
def test_a_permalink_is_a_url_unless_it_is_a_pattern(permalink, is_kept):
    for name, text in PAGES.items():
        page(f"site/{name}.md", f'permalink: "{permalink}"', text)
    with Index() as index:
        index.update("site")
        related = json.loads(index.render_results(index.related_many(), "json"))
    urls = {each.get("url") for near in related.values() for each in near}
    assert urls == {permalink if is_kept else None}


def test_a_note_in_a_vault_is_titled_by_its_name():
    notes = {
        "vault/ideas/Spaced repetition.md": ("## Summary\nReview cards.", "Spaced repetition"),
        "vault/Rye v1.2.md": ("# Method\nMix the flour.", "Rye v1.2"),
        "vault/202401.md": ("---\ntitle: Kites\n---\n# Wind\nFly them.", "Kites"),
        "vault/index.md": ("# My garden\nWelcome.", "My garden"),
        "blog/post.md": ("# Comets\nIce and dust.", "Comets"),
    }
    write("vault/.obsidian/app.json", "{}")
    for path, (text, _) in notes.items():
        write(path, text)
    with Index() as index:
        index.update("vault/ideas", "vault", "blog")
        assert [index.get(path).title for path in notes] == [title for _, title in notes.values()]
