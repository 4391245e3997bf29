"""Reads references whose lines start with a tag: RIS, PubMed, EndNote and their kin."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from index.readers import limits
from index.readers.context import ReadContext
from index.readers.records.lines import Record
from index.readers.references.fields import build_documents, reference
from index.readers.skips import SkipKind, Skipped, UnreadableError
from index.readers.streams import BLOCK_BYTES, as_text, bounded_lines, record_too_large
from index.text.documents import Document


@dataclass(frozen=True)
class _Dialect:
    line: re.Pattern[str]
    """Matches the tag and the value. Any other line continues the last value."""
    first_tag: str
    tags: dict[str, str]
    """The tags of each field, the best first."""
    id: str = "id"
    last_tag: str | None = None
    list_tags: tuple[str, ...] = ()
    """The tags under which each continuation line is another value."""


_RIS = _Dialect(
    re.compile(r" ?([A-Z][A-Z\d])(?: {1,2}-|  –)(?:\s(.*)|$)"),  # Word makes the - a dash.
    "TY",
    {
        "title": "TI T1 CT BT ST",
        "abstract": "AB N2",
        "authors": "AU A1",
        "year": "PY Y1 DA",
        "doi": "DO DI M3 L3",
        "journal": "JF T2 JO JA J2",
        "keywords": "KW",
        "type": "TY",
        "url": "UR",
        "volume": "VL",
        "issue": "IS",
        "pages": "SP C7",
        "last_page": "EP",
        "publisher": "PB",
        "issn": "SN",
        "language": "LA",
        "original_title": "TT",
        "pmid": "AN",
    },
    last_tag="ER",
    list_tags=("KW", "UR"),
)
_PUBMED = _Dialect(
    re.compile(r"(?=.{4}-)([A-Z]{2,4}) *-(?:\s(.*)|$)"),
    "PMID",
    {
        "pmid": "PMID",
        "title": "TI BTI TT",
        "abstract": "AB OAB",
        "authors": "FAU AU CN",
        "year": "DP",
        "doi": "LID AID",
        "journal": "JT TA",
        "keywords": "OT MH",
        "type": "PT",
        "volume": "VI",
        "issue": "IP",
        "pages": "PG",
        "publisher": "PB",
        "issn": "IS",
        "language": "LA",
        "original_title": "TT",
    },
    id="pmid",
)
_WEB_OF_SCIENCE = _Dialect(
    re.compile(r"([A-Z][A-Z\d])(?: (.*)|$)"),
    "PT",
    {
        "id": "UT",
        "title": "TI",
        "abstract": "AB",
        "authors": "AF AU",
        "year": "PY EA",
        "doi": "DI",
        "journal": "SO",
        "keywords": "DE ID",
        "type": "DT",
        "volume": "VL",
        "issue": "IS",
        "pages": "BP AR",
        "last_page": "EP",
        "publisher": "PU",
        "issn": "SN EI",
        "language": "LA",
        "pmid": "PM",
    },
    last_tag="ER",
    list_tags=("AF", "AU"),
)
_ENDNOTE = _Dialect(
    re.compile(r"(%\S) (.*)"),
    "%0",
    {
        "title": "%T",
        "abstract": "%X",
        "authors": "%A",
        "year": "%D",
        "doi": "%R",
        "journal": "%J %B",
        "keywords": "%K",
        "type": "%0",
        "url": "%U",
        "volume": "%V",
        "issue": "%N",
        "pages": "%P",
        "publisher": "%I",
        "issn": "%@",
        "language": "%G",
        "original_title": "%Q",
    },
    list_tags=("%K", "%U"),
)
_REFWORKS = _Dialect(
    # Only its own tags count, since an abstract may go on with a line such as "UK farms were".
    re.compile(
        r"(A[1-6BDNV]|C[DLNR]|D[BOS]|ED|FD|I[DPS]|J[FO]|K1|L[AKL]|NO|O[LPT]|P[BP]|PMC?ID|"
        r"R[DT]|S[FLNPRT]|T[1-3]|U[L\d]|U1[0-5]|VO|W[PTV]|YR)(?: (.*)|$)"
    ),
    "RT",
    {
        "title": "T1 OT ST",
        "abstract": "AB",
        "authors": "A1 A2",
        "year": "YR FD",
        "doi": "DO",
        "journal": "JF T2 JO",
        "keywords": "K1",
        "type": "RT",
        "url": "UL LK",
        "volume": "VO",
        "issue": "IS",
        "pages": "SP",
        "last_page": "OP",
        "publisher": "PB",
        "issn": "SN",
        "language": "LA",
        "original_title": "OT",
        "pmid": "PMID",
    },
    list_tags=("K1", "UL", "LK"),
)


def read(stream: IO[bytes], context: ReadContext) -> Iterator[Document | Skipped]:
    text = as_text(stream)
    dialect = _detect_dialect(text.read(BLOCK_BYTES))
    return build_documents(lambda: _records(text, dialect), context, dialect.id)


def _detect_dialect(head: str) -> _Dialect:
    """Detect the dialect from the content, since Web of Science also names its own format .ris."""
    for line in head.replace("\ufeff", "").splitlines():
        for dialect in (_RIS, _PUBMED, _WEB_OF_SCIENCE, _ENDNOTE, _REFWORKS):
            if (match := dialect.line.match(line)) and match[1] == dialect.first_tag:
                return dialect
    if not head.strip():
        raise UnreadableError(SkipKind.EMPTY, "the file has no references")
    cause = "no reference starts in it with 'TY  -' or 'PMID-'. Export it again as RIS"
    raise UnreadableError(SkipKind.UNREADABLE, cause)


def _records(text: IO[str], dialect: _Dialect) -> Iterator[Record]:
    """Yield each reference. Text between two of them, such as Ovid's numbers, is ignored."""
    text.seek(0)
    values: defaultdict[str, list[list[str]]] = defaultdict(list)
    start, tag, size = 0, "", 0
    for number, line in enumerate(bounded_lines(text), 1):
        if line is None or (size := size + len(line)) > limits.MAX_RECORD_CHARACTERS:
            raise record_too_large()
        match = dialect.line.match(line.lstrip("\ufeff").replace("\xa0", " ").rstrip())
        if match and match[1] in (dialect.first_tag, dialect.last_tag):
            if start:
                yield start, _reference(values, dialect)
            values.clear()
            start, size = number if match[1] == dialect.first_tag else 0, 0
        if start and match:
            tag = match[1]
            values[tag].append([match[2] or ""])
        elif start and tag in dialect.list_tags:
            values[tag].append([line])
        elif start:
            values[tag][-1].append(line)
    if start:
        yield start, _reference(values, dialect)


def _reference(values: dict[str, list[list[str]]], dialect: _Dialect) -> object:
    fields: dict[str, list[str]] = {}
    for name, tags in dialect.tags.items():
        present = [
            texts
            for tag in tags.split()
            if any(texts := [" ".join(" ".join(lines).split()) for lines in values.get(tag, [])])
        ]
        # Two tags for the authors or the abstract hold two spellings of the same.
        chosen = present[:1] if name in ("authors", "abstract") else present
        fields[name] = [text for texts in chosen for text in texts]
    fields["keywords"] = [word.strip(" *") for x in fields["keywords"] for word in x.split(";")]
    if dialect is _RIS and not _is_from_medline(values):  # Each database has its own numbers.
        del fields["pmid"]
    if dialect is _REFWORKS:  # Some databases put all the authors on one line.
        fields["authors"] = [name.strip() for x in fields["authors"] for name in x.split(";")]
    return reference(fields)


def _is_from_medline(values: dict[str, list[list[str]]]) -> bool:
    databases = [lines[0] for lines in values.get("DB") or values.get("DP", [])]
    return bool(databases) and all(re.search("(?i)pubmed|medline|^NLM$", x) for x in databases)
