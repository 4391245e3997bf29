"""Encodes documents as RIS or BibTeX, for reference managers and screening tools."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import PurePath
from urllib.parse import quote

from index.readers.own_output import BIBTEX_MARK, RIS_ID_PREFIX
from index.text.documents import SUGGESTED, Document
from searcher.duplicates.references import NAME_WITH_INITIALS, Reference
from searcher.duplicates.titles import split_words
from searcher.export.table import OPENING
from searcher.feedback.decisions import EXCLUDE, INCLUDE, read_decision

_TYPES = (
    ("CHAP", "incollection", r"chap|incollection|inbook|book.?section"),
    ("THES", "phdthesis", r"thes|dissertation"),
    ("CPAPER", "inproceedings", r"^conf$|cpaper|proceedings|conference.?paper|paper-conference"),
    ("BOOK", "book", r"book"),
    ("RPRT", "techreport", r"rprt|^(tech)?report"),
    ("ELEC", "online", r"elec$|web|online"),
    ("JOUR", "article", r"jour|article"),
)
"""Each type's name in RIS and in BibTeX, and the marks of its names elsewhere."""
_RIS_TYPE = re.compile(
    r"ABST|ADVS|AGGR|ANCIENT|ART|BILL|BLOG|BOOK|CASE|CHAP|CHART|CLSWK|COMP|CONF|CPAPER|CTLG|DATA"
    r"|DBASE|DICT|EBOOK|ECHAP|EDBOOK|EJOUR|ELEC|ENCYC|GEN|GOVDOC|GRANT|HEAR|ICOMM|INPR|JFULL|JOUR"
    r"|LEGAL|MANSCPT|MAP|MGZN|MPCT|MULTI|MUSIC|NEWS|PAMP|PAT|PCOMM|RPRT|SER|SLIDE|SOUND|STAND|STAT"
    r"|THES|UNBILL|UNPB|VIDEO|WEB"
)
_BIBTEX_TYPE = re.compile(
    r"article|book|booklet|conference|inbook|incollection|inproceedings|manual|mastersthesis|misc"
    r"|online|phdthesis|proceedings|techreport|unpublished"
)
_ASREVIEW_NOTES = {INCLUDE: "ASReview_relevant", EXCLUDE: "ASReview_irrelevant"}
_PAGE_RANGE = re.compile(r"(\w+) ?(?:-+|[–—]) ?(\w+)")
_UNPRINTABLE = re.compile("[\0-\x1f\x7f\ud800-\udfff\ufeff]")
_LATEX = {sign: f"\\{sign}" for sign in "#$%&_"} | {
    "\\": r"{\textbackslash}",
    "{": r"{\textbraceleft}",  # BibTeX counts even an escaped brace.
    "}": r"{\textbraceright}",
    "~": r"{\textasciitilde}",
    "^": r"{\textasciicircum}",
}
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=')(?=')|(?<=[`!?])(?=`)")


def _encode_ris(documents: Iterable[Document]) -> Iterator[bytes]:
    for number, document in enumerate(documents, 1):
        cited = _cite(document)
        pages = _PAGE_RANGE.fullmatch(cited.pages)
        decision = None if document.suggested else read_decision(document.label)
        lines = [
            ("TY", cited.type if _RIS_TYPE.fullmatch(cited.type) else _name_type(cited)[0]),
            ("ID", f"{RIS_ID_PREFIX}{number}"),
            ("TI", cited.title),
            ("TT", cited.original_title),
            *(("AU", author) for author in cited.authors),
            ("PY", cited.year),
            ("T2", cited.journal),
            ("VL", cited.volume),
            ("IS", cited.issue),
            ("SP", pages[1] if pages else cited.pages),
            ("EP", pages[2] if pages else ""),
            ("DO", cited.doi),
            ("AB", cited.abstract),
            *(("KW", keyword) for keyword in cited.keywords),
            ("PB", cited.publisher),
            ("SN", cited.issn),
            ("LA", cited.language),
            ("UR", cited.url),
            ("AN", cited.pmid),
            ("DB", "PubMed" if cited.pmid else ""),
            ("N1", _ASREVIEW_NOTES.get(decision or "", "")),
        ]
        filled = (f"{tag}  - {text}\r\n" for tag, value in lines if (text := _one_line(value)))
        yield f"{''.join(filled)}ER  - \r\n\r\n".encode()


def _encode_bibtex(documents: Iterable[Document]) -> Iterator[bytes]:
    yield f"{BIBTEX_MARK}\n\n".encode()
    keys = Counter[str]()
    for cited in map(_cite, documents):
        kind = cited.type if _BIBTEX_TYPE.fullmatch(cited.type) else _name_type(cited)[1]
        keys[key := _make_key(cited)] += 1
        pages = _PAGE_RANGE.fullmatch(cited.pages)
        has_lone_comma = len(cited.keywords) == 1 and "," in cited.keywords[0]
        fields = {
            "title": f"{{{_escape(cited.title)}}}",  # The inner braces keep its capitals.
            "origtitle": _escape(cited.original_title),
            "author": " and ".join(map(_spell_author, cited.authors)),
            "year": cited.year,
            "booktitle" if kind.startswith("in") else "journal": _escape(cited.journal),
            "volume": _escape(cited.volume),
            "number": _escape(cited.issue),
            "pages": "--".join(map(_escape, pages.groups())) if pages else _escape(cited.pages),
            "doi": _escape_address(cited.doi),
            "abstract": _escape(cited.abstract),
            "keywords": _escape("; ".join(cited.keywords)) + ";" * has_lone_comma,
            "publisher": _escape(cited.publisher),
            "issn": _escape(cited.issn),
            "language": _escape(cited.language),
            "url": _escape_address(cited.url),
            "pmid": _escape(cited.pmid),
        }
        body = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        unique = f"{key}-{keys[key]}" if keys[key] > 1 else key
        yield f"@{kind}{{{unique},\n{body}}}\n\n".encode()


def _cite(document: Document) -> Reference:
    """Return a document's reference, with its label as the last keyword."""
    cited, is_file = Reference.from_document(document), document.path == document.id
    label = f"{SUGGESTED}: {document.label}" if document.suggested else document.label
    # A file that we wrote may have been indexed again, and its earlier decision overruled.
    is_decided = read_decision(label) is not None
    keywords = [x for x in cited.keywords if not (is_decided and x in (INCLUDE, EXCLUDE))]
    is_long = is_file and len(cited.abstract) > OPENING
    return replace(
        cited,
        title=cited.title or (PurePath(document.id).name if is_file else ""),
        abstract=f"{cited.abstract[:OPENING]}…" if is_long else cited.abstract,
        keywords=tuple(dict.fromkeys([*keywords, *filter(None, [label])])),
    )


def _name_type(cited: Reference) -> tuple[str, str]:
    """Return the reference's type in RIS and in BibTeX."""
    for ris, bibtex, marks in _TYPES:
        if re.search(marks, cited.type.lower()):
            return ris, bibtex
    return ("JOUR", "article") if cited.journal else ("GEN", "misc")


def _make_key(cited: Reference) -> str:
    """Return a citation key such as smith2020gambling."""
    name, title = (
        [word for word in split_words(text) if word.isascii() and word.isalpha()]
        for text in ("".join(cited.authors[:1]), cited.title)
    )
    return "".join([*name[:1], cited.year, *[x for x in title if len(x) > 3][:1]]) or "reference"


def _spell_author(name: str) -> str:
    if NAME_WITH_INITIALS.fullmatch(name):  # BibTeX would take the JA of "Smith JA" for the family.
        name = ", ".join(name.rsplit(" ", 1))
    is_one_unit = re.search(r"\sand\s", name, re.IGNORECASE) or name.count(",") > 2
    return f"{{{_escape(name)}}}" if is_one_unit else _escape(name)


def _escape(text: str) -> str:
    return _LIGATURE.sub("{}", _one_line(text).translate(str.maketrans(_LATEX)))


def _escape_address(address: str) -> str:
    """Return a DOI or a URL, which BibTeX takes as it stands, without what would end its field."""
    return re.sub(r"[\\{}]", lambda sign: quote(sign[0]), _one_line(address))


def _one_line(text: str) -> str:
    """Return the text on one line, so that no part of it can pass for a tag or an entry."""
    return " ".join(_UNPRINTABLE.sub(" ", text).split())


REFERENCE_FORMATS: dict[str, Callable[[Iterable[Document]], Iterator[bytes]]] = {
    "ris": _encode_ris,
    "bib": _encode_bibtex,
}
