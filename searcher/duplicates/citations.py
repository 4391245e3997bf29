"""Puts the fields of a citation into forms that every database's spelling of them shares."""

import html
import re
from dataclasses import dataclass
from functools import lru_cache

from searcher.duplicates.references import Reference
from searcher.duplicates.titles import MAX_LENGTH, Title, split_words

MAX_AUTHORS = 20  # Databases cut long lists at different places.
MAX_ABSTRACT_LENGTH = 2_000  # Enough to tell two abstracts apart, in bounded time and memory.
MIN_ABSTRACT_LENGTH = 150  # A shorter one is a remark, such as "No abstract is available".
MIN_JOURNAL_PREFIX = 3  # words. "Lancet" begins "Lancet Oncology", which is another journal.

_NOT_NAMES = frozenset({
    "al", "and", "anon", "anonymous", "author", "authors", "available", "da", "de", "del", "den",
    "der", "di", "dos", "du", "et", "jr", "la", "le", "listed", "name", "no", "others", "sr", "the",
    "unknown", "van", "von",
})  # fmt: skip
_NOT_IN_NAMES = re.compile("['’?\ufffd]")  # A letter that was lost leaves one of the last two.
_INITIALS = re.compile(r"\b[A-Z]{1,3}\b")
_UMLAUT = re.compile(r"(?<=[aou])e")  # Müller is also spelt Mueller and Muller.
_ORGANISATION = re.compile(
    r"(?i).{0,200}\b(?:group|investigators|collaborat\w+|committee|consortium|society|association"
    r"|team|network|force|organi[sz]ation|trialists|institute|council)\b.{0,200}"
)
"""A database lists the people, or their group, or both. Only the people can be compared."""
_COPYRIGHT = re.compile(r"Copyright of .{1,200} is the property|\(PsycI(?:NFO|nfo) Database Record")
_JOURNAL_REMARK = re.compile(r"\.\s*Conference\b.*|\[(?:electronic resource|internet)\]", re.I)
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_OTHER_JOURNAL_NAME = re.compile(r"(?:\[| [=/] )([^\[\]=/]{15,})")
_JOURNAL_SUBTITLE = re.compile(r":| [=/-] ")
_JOURNAL_FILLERS = frozenset({
    "and", "d", "da", "de", "del", "der", "des", "di", "du", "et", "for", "fuer", "fur", "in", "l",
    "la", "of", "on", "the", "und", "y", "zur",
})  # fmt: skip
_ISSN = re.compile(r"\b(\d{4})-?(\d{3}[\dxX])\b")
_NUMBER = re.compile(r"\d{1,15}")
_PAGES = re.compile(
    r"(?:pp?\.? )?\W*[a-z]{0,4}-?(\d{1,15})[a-z]?(?:\s*[-–—]+\s*[a-z]{0,4}(\d{1,15}))?"
)
_SUPPLEMENT_PAGE = re.compile(r"[AS]\d")
_MONTH = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec")
_STAGES = {
    "preprint": r"preprint|rxiv|\bssrn\b|research square|posted.content|\bunpb\b"
    r"|10\.(?:1101/\d|312(?:19|3[45])/|21203/|2139/|20944/|22541/|2196/preprints)",
    "thesis": r"\bthes\b|\b(?:phd|masters)?thesis|dissertation",
    "meeting": r"\b(?:conf|cpaper|abst)\b|conference|meeting|congress|inproceedings|suppl",
}
"""The marks of a study's reports other than its article. Each is a work of its own."""
_STAGE_PATTERNS = {stage: re.compile(marks) for stage, marks in _STAGES.items()}


@dataclass(frozen=True, slots=True)
class Citation:
    """A reference, ready to be compared. What is not known is empty or None."""

    title: Title
    names: frozenset[str]
    """The words of the authors' names, in no order, since databases part and order them anyhow."""
    first_author: str
    """The first word of the first author's name, which most databases make the family name."""
    year: int | None
    journal: str
    issns: frozenset[str]
    volume: int | None
    issue: int | None
    first_page: int | None
    last_page: int | None
    doi: str
    """Only its letters and digits, since databases escape its signs in several ways."""
    pmid: int | None
    stage: str
    """A key of `_STAGES`, or nothing."""
    abstract: str

    @classmethod
    def from_reference(cls, reference: Reference) -> "Citation":
        marks = f"{reference.type} {reference.journal} {reference.issue} {reference.doi}".lower()
        marks += " suppl" * bool(_SUPPLEMENT_PAGE.match(reference.pages))
        abstract = _COPYRIGHT.split(reference.abstract[:MAX_ABSTRACT_LENGTH])[0]
        names = _split_names(reference.authors[:MAX_AUTHORS])
        return cls(
            Title.parse(reference.title, reference.original_title),
            frozenset(names),
            names[0] if names else "",
            _read_number(reference.year),
            reference.journal[:MAX_LENGTH],
            frozenset(map("".join, _ISSN.findall(reference.issn.lower()))),
            _read_number(reference.volume),
            _read_number(reference.issue) if reference.issue.isdecimal() else None,
            *_read_pages(reference.pages),
            "".join(filter(str.isalnum, html.unescape(reference.doi).lower())),
            _read_number(reference.pmid) or None,
            next((stage for stage, each in _STAGE_PATTERNS.items() if each.search(marks)), ""),
            abstract if len(abstract) >= MIN_ABSTRACT_LENGTH else "",
        )

    @property
    def page_count(self) -> int:
        """The number of its pages, or 1 if that is not known."""
        return max((self.last_page or 0) - (self.first_page or 0), 0) + 1

    def overlaps(self, other: "Citation") -> bool:
        """Return whether both are articles of several pages, and have a page in common."""
        start = max(self.first_page or 0, other.first_page or 0)
        end = min(self.last_page or 0, other.last_page or 0)
        return start < end


@lru_cache(maxsize=65_536)
def is_same_journal(a: str, b: str) -> bool:
    """Return whether two names are one journal's, in full, abbreviated or as initials."""
    return any(
        _abbreviates(ours, theirs) or _abbreviates(theirs, ours)
        for ours in _list_journal_names(a)
        for theirs in _list_journal_names(b)
    )


def _list_journal_names(journal: str) -> list[list[str]]:
    """Return the words of the whole name, of its main part, and of its name in other languages."""
    name = _JOURNAL_REMARK.sub("", journal)
    plain = _BRACKETS.sub(" ", name)
    names = [plain, _JOURNAL_SUBTITLE.split(plain)[0], *_OTHER_JOURNAL_NAME.findall(name)]
    forms = ([x for x in split_words(each) if x not in _JOURNAL_FILLERS] for each in names)
    return [words for words in forms if words]


def _abbreviates(short: list[str], full: list[str]) -> bool:
    if "".join(short) in ("".join(full), "".join(word[0] for word in full)):
        return True
    if len(short) != len(full) and not MIN_JOURNAL_PREFIX <= len(short) < len(full):
        return False
    return all(_shortens(a, b) or _shortens(b, a) for a, b in zip(short, full, strict=False))


def _shortens(short: str, full: str) -> bool:
    """Return whether the word has the other's first letter and some of the rest, as Natl has."""
    letters = iter(full)
    return short[0] == full[0] and all(letter in letters for letter in short)


def _split_names(authors: tuple[str, ...]) -> list[str]:
    people = (
        _NOT_IN_NAMES.sub("", name[:MAX_LENGTH])
        for name in authors
        if not _ORGANISATION.fullmatch(name)
    )
    text = " ".join(name if name.isupper() else _INITIALS.sub(" ", name) for name in people)
    words = split_words(text[:MAX_LENGTH])
    kept = (x for x in words if x not in _NOT_NAMES and x.isalpha() and not _is_initial(x))
    return [_UMLAUT.sub("", word) for word in kept]


def _is_initial(word: str) -> bool:
    return len(word) == 1 and word < "\u3040"  # One Chinese character is a name.


def _read_number(text: str) -> int | None:
    return int(match[0]) if (match := _NUMBER.search(text)) else None


def _read_pages(pages: str) -> tuple[int | None, int | None]:
    """Return the first page and the last, which MEDLINE shortens: 1123-9 ends at 1129."""
    text = pages.lower()
    if _MONTH.search(text) or not (match := _PAGES.match(text)):  # Excel makes 11-15 a date.
        return None, None
    first, last = match[1], match[2] or match[1]
    return int(first), int(first[: max(len(first) - len(last), 0)] + last)
