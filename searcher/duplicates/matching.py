"""Decides whether two citations are of one work.

Each field agrees, differs or is unknown, and rules combine the fields, as in ASySD, Bramer's method
and BibDedupe. A false match hides a study from a review, while a missed one costs a second look. So
the less alike two titles are, the more must agree. docs/reference/duplicates.md has the rules.
"""

from functools import cached_property
from itertools import pairwise

from searcher.duplicates.citations import Citation, is_same_journal
from searcher.duplicates.titles import Likeness, split_words

Agreement = bool | None
"""True if a field agrees, False if it differs, and None if the records do not tell."""

MIN_SHARED_NAMES = 0.5  # of the shorter list, which may be cut short or have only initials
SAME_ABSTRACT, OTHER_ABSTRACT = 0.8, 0.4  # shares of the shorter one's pairs of words
MIN_TELLING_WORDS = 5  # A shorter title, such as "Editorial" or "Heart failure", names many works.
MAX_YEARS_IN_PRESS = 3  # from appearing online to appearing in an issue


class Comparison:
    """Two citations, field by field."""

    def __init__(self, a: Citation, b: Citation) -> None:
        self._a, self._b = a, b
        self.doi, self.pmid = _agree(a.doi or None, b.doi or None), _agree(a.pmid, b.pmid)
        self.volume, self.issue = _agree(a.volume, b.volume), _agree(a.issue, b.issue)
        self.year = _agree(a.year, b.year)
        self._years_apart = abs(a.year - b.year) if a.year and b.year else 0

    @cached_property
    def title(self) -> Likeness:
        return self._a.title.compare(self._b.title)

    @cached_property
    def authors(self) -> Agreement:
        ours, theirs = self._a.names, self._b.names
        if not ours or not theirs or min(ours).isascii() != min(theirs).isascii():
            return None  # Names in two scripts cannot be compared.
        return len(ours & theirs) >= MIN_SHARED_NAMES * min(len(ours), len(theirs))

    @cached_property
    def journal(self) -> Agreement:
        a, b = self._a, self._b
        if a.issns & b.issns:
            return True
        return is_same_journal(a.journal, b.journal) if a.journal and b.journal else None

    @cached_property
    def pages(self) -> Agreement:
        firsts = self._a.first_page, self._b.first_page
        if firsts[0] != firsts[1] and 1 in firsts:
            return (
                None  # Online, an article has pages 1-12 in one database and a number in another.
            )
        return _agree(*firsts)

    @cached_property
    def abstract(self) -> Agreement:
        ours, theirs = _pair_words(self._a.abstract), _pair_words(self._b.abstract)
        if not ours or not theirs:
            return None
        shared = len(ours & theirs) / min(len(ours), len(theirs))
        return True if shared >= SAME_ABSTRACT else False if shared < OTHER_ABSTRACT else None

    def list_agreeing(self) -> list[str]:
        """Return the names of the fields that agree."""
        fields = {
            "doi": self.doi,
            "pmid": self.pmid,
            "title": self.title >= Likeness.PART,
            "authors": self.authors,
            "year": self.year,
            "journal": self.journal,
            "volume": self.volume,
            "pages": self.pages,
        }
        return [name for name, agrees in fields.items() if agrees]

    @cached_property
    def is_one_work(self) -> bool:
        if self.pmid is not None and self.title >= Likeness.SIMILAR:
            return self.pmid or (self._is_exact and self.doi is not False)
        if self.doi:
            return self._confirms_doi()
        if self.doi is False:  # A few works have two DOIs, and some DOIs are mistyped.
            return self._is_exact and self._a.title.notice == self._b.title.notice
        if self._are_siblings:
            return False
        if self._has_one_place:
            return self._confirms_place()
        return self._matches_without_place()

    @property
    def is_contradictory(self) -> bool:
        """Whether they are surely two works, so that no third record may join them."""
        if self.is_one_work or self.doi:
            return not self.is_one_work and self.authors is False
        is_elsewhere = False in (self.doi, self.pmid, self.volume, self.pages)
        is_other_report = self._a.stage != self._b.stage or self._years_apart > 1
        return is_elsewhere or self._are_siblings or (is_other_report and not self.journal)

    @property
    def _has_one_place(self) -> bool:
        """Whether both start on one page of one volume."""
        is_one_volume = self.volume or (self.volume is None and self.journal and self.year)
        is_first_of_other_issue = self._a.first_page == 1 and self.issue is False
        return bool(
            is_one_volume and self.pages and self._years_apart <= 1 and not is_first_of_other_issue
        )

    @property
    def _is_exact(self) -> bool:
        is_same_title = self.title == Likeness.SAME and self.journal is not False
        return bool(self._has_one_place and self.volume and is_same_title and self.authors)

    @property
    def _are_siblings(self) -> bool:
        """Whether the titles are of a work and a notice about it, or of two parts of a series."""
        a, b = self._a.title, self._b.title
        return a.notice != b.notice or (self.title != Likeness.SAME and a.has_other_numbers(b))

    @property
    def _has_telling_title(self) -> bool:
        return min(len(self._a.title.words), len(self._b.title.words)) >= MIN_TELLING_WORDS

    def _confirms_doi(self) -> bool:
        """A DOI is not enough: a meeting's abstracts share one, as do a letter and its reply."""
        if self.title == Likeness.SAME:
            return not (self.authors is False and self.pages is False)
        if self.authors is False or self.pages is False:
            return bool(self.abstract) and self.title >= Likeness.SIMILAR
        if self._are_siblings:  # One database may call it "Erratum: ..." and another not.
            return self.title == Likeness.PART and self._has_one_place and bool(self.authors)
        return self._explains_other_title()

    def _confirms_place(self) -> bool:
        if self.title == Likeness.SAME:
            if self._has_telling_title:
                return self.authors is not False or self._a.has_several_pages or bool(self.abstract)
            return self.authors is not False and bool(self.journal or self.authors)
        if self.title == Likeness.DIFFERENT and not self.journal:
            return False
        return bool(self.authors) and self._explains_other_title()

    def _explains_other_title(self) -> bool:
        """Given one DOI or place, return whether unlike titles are one cut short or translated."""
        a, b = self._a, self._b
        if self.abstract and (self.authors or self.title >= Likeness.SIMILAR):
            return True
        is_translated = a.title.is_translated or b.title.is_translated
        has_own_pages = self.pages and a.has_several_pages and a.last_page == b.last_page
        if self.authors and (has_own_pages or (is_translated and not a.stage and not b.stage)):
            return True
        return self.title == Likeness.PART and self.abstract is not False

    def _matches_without_place(self) -> bool:
        a, b = self._a, self._b
        if self.title == Likeness.DIFFERENT or self.volume is False or self.issue is False:
            return False
        if self.journal is False and not (self.volume and self.year and self.authors):
            return False
        if self.pages is False:  # One may give an article's number, and the other its pages.
            is_same_text = self.title == Likeness.SAME and self.abstract
            return bool(is_same_text and self.volume and self.authors and a.stage == b.stage)
        if a.stage != b.stage and not (self.journal and (self.volume or self.abstract)):
            return False
        if self._years_apart > (MAX_YEARS_IN_PRESS if self._may_be_in_press else 1):
            return False
        if self.title != Likeness.SAME:
            return bool(self.authors and (self.abstract or self._lost_its_subtitle))
        if self.authors is False:
            return bool(self.abstract and self.journal)
        if not self._has_telling_title:
            is_in_one_issue = (
                self.authors and self.year and (self.journal or not a.journal + b.journal)
            )
            return bool(self.abstract or (is_in_one_issue and self.abstract is None))
        return self.abstract is not False or bool(self.journal and self.authors and self.year)

    @property
    def _may_be_in_press(self) -> bool:
        """Whether the earlier record may be the later one as it first appeared online."""
        earlier, later = sorted((self._a, self._b), key=lambda each: each.year or 0)
        has_no_issue = earlier.volume is None and earlier.issue is None and later.volume is not None
        return bool(has_no_issue and self.journal and self.authors)

    @property
    def _lost_its_subtitle(self) -> bool:
        shorter, longer = sorted((self._a.title.words, self._b.title.words), key=len)
        is_opening = "".join(longer).startswith("".join(shorter)) and self._has_telling_title
        is_in_one_volume = self.journal and self.year and self.volume and self.abstract is None
        return bool(is_opening and is_in_one_volume and "part" not in longer[len(shorter) :])


def _agree(a: object, b: object) -> Agreement:
    return None if a is None or b is None else a == b


def _pair_words(text: str) -> set[tuple[str, str]]:
    words = split_words(text)
    return set(pairwise(words))
