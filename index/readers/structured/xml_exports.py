"""The layouts of well-known XML exports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class XmlExport:
    name: str
    roots: tuple[str, ...]
    mark: str
    """A pattern that the start of the file has, since others use the same root."""
    records: tuple[str, ...]
    """The names of the elements that are records."""
    paths: dict[str, str]
    """Each field's paths below the record, the best first. `@name` at the end is an attribute."""
    is_reference: bool = False
    id: str = "id"
    is_id_local: bool = False
    unless: str = ""
    """The paths that a record has if it is no document."""


LISTS = ("abstract", "authors", "keywords", "labels", "components", "comment")
"""The fields that take every element at their path, and not only the first."""

NAME_PARTS = ("LastName", "ForeName", "CollectiveName")

XML_EXPORTS = (
    XmlExport(
        "EndNote",
        ("xml", "records"),
        r"<(?:ref-type|titles|rec-number)[\s>]",
        ("record",),
        {
            "title": "titles/title titles/translated-title titles/short-title",
            "abstract": "abstract",
            "authors": "contributors/authors/author contributors/*/author",
            "year": "dates/year dates/pub-dates/date",
            "doi": "electronic-resource-num",
            "journal": "periodical/full-title titles/secondary-title",
            "keywords": "keywords/keyword",
            "type": "ref-type@name",
            "url": "urls/related-urls/url urls/web-urls/url",
            "volume": "volume",
            "issue": "number issue",
            "pages": "pages",
            "publisher": "publisher",
            "issn": "isbn",
            "language": "language",
            "original_title": "titles/translated-title",
        },
        is_reference=True,
    ),
    XmlExport(
        "PubMed",
        ("PubmedArticleSet",),
        "",
        ("PubmedArticle", "PubmedBookArticle"),
        {
            "pmid": "*/PMID",
            "title": ".//ArticleTitle .//BookTitle .//VernacularTitle",
            "abstract": ".//Abstract/AbstractText .//OtherAbstract/AbstractText",
            "authors": "*/Article/AuthorList/Author */AuthorList/Author",
            "year": ".//PubDate/Year .//PubDate/MedlineDate",
            "doi": ".//ELocationID[@EIdType='doi'] */ArticleIdList/ArticleId[@IdType='doi']",
            "journal": ".//Journal/Title",
            "keywords": ".//Keyword .//DescriptorName",
            "type": ".//PublicationType",
            "volume": ".//JournalIssue/Volume",
            "issue": ".//JournalIssue/Issue",
            "pages": ".//Pagination/MedlinePgn",
            "issn": ".//Journal/ISSN",
            "language": ".//Language",
            "original_title": ".//VernacularTitle",
        },
        is_reference=True,
        id="pmid",
    ),
    XmlExport(
        "RefWorks",
        ("refworks",),
        "",
        ("reference",),
        {
            "title": "t1 ot",
            "abstract": "ab",
            "authors": "a1 a2",
            "year": "yr fd",
            "doi": "do",
            "journal": "jf t2 jo",
            "keywords": "k1",
            "type": "rt",
            "url": "ul lk",
            "volume": "vo",
            "issue": "is",
            "pages": "sp",
            "last_page": "op",
            "publisher": "pb",
            "issn": "sn",
            "language": "la",
            "original_title": "ot",
        },
        is_reference=True,
    ),
    XmlExport(
        "Jira",
        ("rss",),
        r"<key id=",
        ("item",),
        {
            "id": "key",
            "title": "summary",
            "text": "description",
            "modified": "updated",
            **{name: name for name in ("type", "status", "priority", "assignee", "reporter")},
            "labels": "labels/label",
            "components": "component",
            "comment": "comments/comment",
            "url": "link",
        },
    ),
    XmlExport(
        "ServiceNow",
        ("unload", "xml", "response"),
        "<short_description",
        (
            "incident",
            "problem",
            "change_request",
            "sc_task",
            "sc_req_item",
            "kb_knowledge",
            "result",
        ),
        {
            "id": "number",
            "title": "short_description",
            "text": "description text",
            "modified": "sys_updated_on",
            **{name: name for name in ("state", "priority", "category", "close_notes")},
        },
    ),
    XmlExport(
        "RSS or WordPress",
        ("rss", "rdf-RDF"),
        r"<channel[\s>]",
        ("item",),
        {
            "id": "guid link",
            "title": "title",
            "text": "content-encoded description",
            "modified": "pubDate dc-date wp-post_date",
            "author": "dc-creator author",
            "keywords": "category",
            "status": "wp-status",
            "url": "link",
        },
        is_id_local=True,
        unless="wp-attachment_url wp-post_type[.='nav_menu_item'] wp-post_type[.='custom_css'] "
        "wp-post_type[.='wp_global_styles'] wp-status[.='trash']",
    ),
    XmlExport(
        "Atom",
        ("feed",),
        r"w3\.org/2005/Atom",
        ("entry",),
        {
            "id": "id",
            "title": "title",
            "text": "content summary",
            "modified": "updated published",
            "authors": "author/name",
            "keywords": "category@term",
            "url": "link[@rel='alternate']@href link@href",
        },
        is_id_local=True,
    ),
)
