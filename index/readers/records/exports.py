"""The names that well-known programs give to the fields of their exports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Export:
    name: str
    marks: tuple[str, ...]
    """Fields that, with `title` or `text`, tell this export from others."""
    title: str
    text: str
    """The text field. It may be absent, since many exports leave the abstract out."""
    id: str = "id"
    is_id_local: bool = False
    """Whether ids start again in each file, and so need the file's path in front."""
    keywords: tuple[str, ...] = ()
    """Fields to merge into the list `keywords`."""
    lists: tuple[str, ...] = ()
    """Other fields that hold a list."""
    separator: str = ";"
    other_ids: tuple[str, ...] = ()
    """Other spellings of the id column, which only this export's id has."""


SHORT_TITLE = "short description"
"""ServiceNow's name for a title, which formats 1 and 2 did not know."""

WIKI_FIELDS = ("comment", "environment")
"""The fields that Jira writes in its wiki markup, besides the description."""

EXPORTS = (
    Export(
        "Zotero",
        ("key", "item type"),
        "title",
        "abstract note",
        "key",
        keywords=("manual tags", "automatic tags"),
        lists=("author",),
    ),
    Export(
        "Scopus",
        ("eid",),
        "title",
        "abstract",
        "eid",
        keywords=("author keywords", "index keywords"),
        lists=("authors",),
    ),
    Export(
        "Web of Science",
        ("ut (unique wos id)",),
        "article title",
        "abstract",
        "ut (unique wos id)",
        keywords=("author keywords", "keywords plus"),
        lists=("authors",),
    ),
    Export("Web of Science", ("pt",), "ti", "ab", "ut", keywords=("de", "id"), lists=("au",)),
    Export(
        "PubMed",
        ("pmid", "citation"),
        "title",
        "abstract",
        "pmid",
        lists=("authors",),
        separator=",",
    ),
    Export("PubMed", ("pmid", "abstract"), "title", "abstract", "pmid"),
    Export("Jira", ("issue key",), "summary", "description", "issue key"),
    Export("Jira", ("work item key",), "summary", "description", "work item key"),
    Export("Jira", ("key", "issue type"), "summary", "description", "key"),
    Export("ServiceNow", ("number", "short description"), SHORT_TITLE, "description", "number"),
    Export(
        "GitHub",
        ("number", "title", "body"),
        "title",
        "body",
        "number",
        is_id_local=True,
        lists=("labels",),
        separator=",",
    ),
    Export(
        "Zendesk",
        ("requester",),
        "subject",
        "description",
        lists=("tags",),
        separator=" ",
        other_ids=("#", "ticket", "nice id"),
    ),
)

IDS = (
    *("issue key", "work item key", "issue id", "work item id"),
    *("ticket id", "ticket number", "ticket no", "ticket no.", "ticket #"),
    *("issue number", "issue #", "case number", "case id", "incident id", "incident number"),
    *("eid", "ut (unique wos id)", "ut (unique id)", "pmid", "pubmed id", "message id"),
)
"""The usual names of a column that identifies a record, in order of preference."""

DOIS = ("doi", "di", "doi link")

TITLES = ("title", "article title", "document title", "headline", "subject", "summary", SHORT_TITLE)
"""The usual names of a title column, in order of preference."""

TEXTS = (
    *("abstract", "abstract note", "body", "content", "contents", "description", "full text"),
    *("message", "summary"),
)
"""The usual names of a text column. If a table has two of them, its user must choose."""

DATES = (
    *("modified", "date modified", "last modified", "updated", "updated at", "last updated"),
    "sys updated on",
)

CITING = (
    *("author", "authors", "author(s)", "journal", "source title", "publication title"),
    *("publisher", "url", "link", *DOIS),
)
"""The usual names of columns that cite a work, and say nothing about its subject."""

NO_TEXT = ("[No abstract available]", "[No title available]")
"""The placeholders that Scopus writes in empty cells."""
